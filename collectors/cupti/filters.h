/* SPDX-License-Identifier: BSD-2-Clause */
/* Which launches the user wants. The collector counts by these, and the importer keeps by them. */
#ifndef TBP_CUPTI_FILTERS_H
#define TBP_CUPTI_FILTERS_H

#include "core/base/memory.h"

/* Each is part of a mangled name, or a shell pattern for the whole. */
typedef TBP_VECTOR(char *) tbp_patterns;

bool tbp_patterns_add(tbp_patterns *patterns, const char *lines, tbp_diag *diag);
bool tbp_patterns_match(const tbp_patterns *patterns, const char *kernel);

typedef struct {
    tbp_patterns only, except, uncounted;
    uint64_t first, last; /* launch numbers */
} tbp_filters;

bool tbp_filters_from_environment(tbp_filters *filters, tbp_diag *diag);
bool tbp_filters_keep_kernel(const tbp_filters *filters, const char *kernel);
/* Such a kernel waits for others, so waiting for it alone could deadlock. */
bool tbp_kernel_communicates(const char *kernel);
/* That, or the user has asked that it be left alone. */
bool tbp_must_not_wait_for(const tbp_filters *filters, const char *kernel);
void tbp_filters_free(tbp_filters *filters);

#endif
