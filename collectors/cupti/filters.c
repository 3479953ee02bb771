/* SPDX-License-Identifier: BSD-2-Clause */
#include "collectors/cupti/filters.h"

#include "collectors/cupti/protocol.h"

#include <fnmatch.h>
#include <string.h>

bool tbp_patterns_add(tbp_patterns *patterns, const char *lines, tbp_diag *diag)
{
    while (lines && *lines) {
        size_t size = strcspn(lines, "\n");
        char *pattern = tbp_format(diag, "%.*s", (int)size, lines);
        if (!pattern || !TBP_PUSH(patterns, pattern, diag)) {
            free(pattern);
            return false;
        }
        lines += size + (lines[size] == '\n');
    }
    return true;
}

bool tbp_patterns_match(const tbp_patterns *patterns, const char *kernel)
{
    for (size_t i = 0; i < patterns->count; i++)
        if (strstr(kernel, patterns->items[i]) || fnmatch(patterns->items[i], kernel, 0) == 0)
            return true;
    return false;
}

bool tbp_filters_from_environment(tbp_filters *filters, tbp_diag *diag)
{
    const char *first = getenv(TBP_ENV_FIRST), *last = getenv(TBP_ENV_LAST);
    *filters = (tbp_filters){.first = first ? strtoull(first, NULL, 10) : 0,
                             .last = last ? strtoull(last, NULL, 10) : INT64_MAX};
    return tbp_patterns_add(&filters->only, getenv(TBP_ENV_KERNEL), diag) &&
           tbp_patterns_add(&filters->except, getenv(TBP_ENV_EXCLUDE), diag) &&
           tbp_patterns_add(&filters->uncounted, getenv(TBP_ENV_NO_COUNT), diag);
}

bool tbp_filters_keep_kernel(const tbp_filters *filters, const char *kernel)
{
    return (!filters->only.count || tbp_patterns_match(&filters->only, kernel)) &&
           !tbp_patterns_match(&filters->except, kernel);
}

bool tbp_kernel_communicates(const char *kernel)
{
    return strstr(kernel, "nccl") || strstr(kernel, "nvshmem") ||
           strstr(kernel, "cross_device_reduce") || strstr(kernel, "multimem_");
}

bool tbp_must_not_wait_for(const tbp_filters *filters, const char *kernel)
{
    return tbp_kernel_communicates(kernel) || tbp_patterns_match(&filters->uncounted, kernel);
}

static void free_patterns(tbp_patterns *patterns)
{
    for (size_t i = 0; i < patterns->count; i++)
        free(patterns->items[i]);
    free(patterns->items);
}

void tbp_filters_free(tbp_filters *filters)
{
    free_patterns(&filters->only);
    free_patterns(&filters->except);
    free_patterns(&filters->uncounted);
}
