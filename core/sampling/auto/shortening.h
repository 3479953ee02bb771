/* Sampling inside a block: which of a launch's loops to cut, and to how many iterations. */
#ifndef TBP_SAMPLING_AUTO_SHORTENING_H
#define TBP_SAMPLING_AUTO_SHORTENING_H

#include "core/sampling/sample.h"

/* The share of a launch's work that is left, and the deviation of its time that comes of that. */
typedef struct {
    double share, deviation;
} tbp_loop_quote;

/* Each loop's longest pass keeps `iterations`, where that pays and the user has not chosen others.
 */
typedef struct {
    const tbp_study *study;
    const tbp_settings *settings;
    uint64_t iterations;
} tbp_shortening;

/* With the fewest iterations that can be projected. */
tbp_shortening tbp_shortening_of(const tbp_study *study, const tbp_settings *settings);
tbp_shortening tbp_lengthened(tbp_shortening shortening);

tbp_loop_quote tbp_quote_loops(tbp_shortening shortening, size_t launch);

/* *cuts is NULL if all loops stay whole, and otherwise for the caller to free. */
bool tbp_cut_loops(tbp_shortening shortening, size_t launch, tbp_loop_cuts **cuts, tbp_diag *diag);

/* Fails, and says why, if a loop that would be worth cutting cannot be. The user knows the launch
 * by `number`. */
bool tbp_check_long_loops(const tbp_profile *profile, size_t launch, size_t number, tbp_diag *diag);
/* The same as warnings, for the sample's representatives. */
void tbp_review_loops(const tbp_sample *sample, tbp_diag *diag);

#endif
