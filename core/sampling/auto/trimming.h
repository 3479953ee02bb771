/*
 * The automatic method's second stage: launches and weights are fixed, and only windows and
 * iterations are chosen.
 * The variance of the total is the sum over launches of (weight x time)^2 x the launch's own.
 */
#ifndef TBP_SAMPLING_AUTO_TRIMMING_H
#define TBP_SAMPLING_AUTO_TRIMMING_H

#include "core/sampling/layout.h"

typedef struct {
    double work; /* in the unit of the first stage, which a budget is a share of */
    double weight;
    double deviation; /* of the first stage, over its own time */

    /* Filled in. The caller frees the layout, even after a failure. */
    tbp_layout layout;
    double cold_start;
} tbp_trimmed_launch;

typedef struct {
    uint64_t launches;
    double work;
} tbp_program_size;

/*
 * For a study of only the chosen launches, all with block counts, which stand for so many of the
 * program's. Gives the predicted half-width of both stages together, in percent.
 */
bool tbp_trim_launches(const tbp_study *study, const tbp_settings *settings,
                       tbp_program_size program, tbp_trimmed_launch *launches,
                       double *predicted_width, tbp_diag *diag);

#endif
