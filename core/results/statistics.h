/* Counts of the user's own simulator, found in its logs by regular expressions. */
#ifndef TBP_RESULTS_STATISTICS_H
#define TBP_RESULTS_STATISTICS_H

#include "core/base/memory.h"

typedef struct {
    char *name;
    struct tbp_pattern_code *code;
    bool is_per_launch; /* otherwise it is a running total, as most of GPGPU-Sim's are */
    bool is_absent;     /* from every log, where that is allowed */
} tbp_statistic;

/* Zeroed, it is empty. */
typedef TBP_VECTOR(tbp_statistic) tbp_statistics;

/* From NAME=REGEX, where the first group, or else the first number after the match, is the count.
 */
bool tbp_statistics_add(tbp_statistics *statistics, const char *assignment, bool is_per_launch,
                        tbp_diag *diag);
void tbp_statistics_free(tbp_statistics *statistics);

/* Adds the line's counts to `sums`, in which a statistic that has not come yet is NaN. */
bool tbp_statistics_scan(tbp_statistics *statistics, const char *line, double *sums,
                         tbp_diag *diag);

#endif
