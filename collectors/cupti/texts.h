/* SPDX-License-Identifier: BSD-2-Clause */
/* Copies of names that outlive their owners, one of each, so that a pointer can stand for a name.
 */
#ifndef TBP_CUPTI_TEXTS_H
#define TBP_CUPTI_TEXTS_H

#include <stdint.h>

typedef struct {
    int64_t number; /* in the spool, which alone touches it; -1 until it is written there */
    char text[];
} tbp_kept_text;

/* For any thread. NULL for a NULL or empty text, and without memory. */
tbp_kept_text *tbp_keep_text(const char *text);

/* Call it once, if a forked child may keep texts. */
void tbp_texts_guard_forks(void);

#endif
