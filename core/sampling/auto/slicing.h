/*
 * Sampling inside one launch: its first epochs, which warm the GPU, its last, on which the GPU
 * drains, and between them windows, drawn one by one where they cut the error most.
 */
#ifndef TBP_SAMPLING_AUTO_SLICING_H
#define TBP_SAMPLING_AUTO_SLICING_H

#include "core/sampling/auto/shortening.h"
#include "core/sampling/auto/survey.h"

/* What simulating a launch, or more of it, would cost in work, and its slice_variance afterwards.
 */
typedef struct {
    double cost, slice_variance;
} tbp_tradeoff;

typedef struct {
    const tbp_study *study;
    size_t launch;
    tbp_tradeoff now;
    tbp_tradeoff next; /* with one more window; its cost is only the added one, or INFINITY */
    /* Those two are as if loops were whole. These are its loops now, and were they lengthened. */
    tbp_shortening shortening;
    tbp_loop_quote loops, longer_loops;

    /* The rest is zero for a launch that is simulated whole from the start. */
    tbp_layout layout;
    tbp_survey survey;
    tbp_unit *units;        /* the survey's */
    size_t *units_in_order; /* the survey's units, by their place in the launch */
    size_t next_unit, epochs_kept;
    double size, size_kept, filling;
} tbp_slicing;

/* A guess at `now` that reads no blocks. */
tbp_tradeoff tbp_guess_slicing(const tbp_study *study, size_t launch);

/* Starts with the least slice that can be projected. Free it even after a failure. */
bool tbp_slicing_init(tbp_slicing *slicing, tbp_shortening shortening, size_t launch,
                      gsl_rng *random, tbp_diag *diag);
void tbp_slicing_free(tbp_slicing *slicing);

/* Takes up the `next` quote. */
bool tbp_slicing_extend(tbp_slicing *slicing, tbp_diag *diag);

void tbp_slicing_shorten(tbp_slicing *slicing, tbp_shortening shortening);

/* The work that it simulates, and what one more window or longer loops would add to that. */
static inline double tbp_slicing_cost(const tbp_slicing *slicing)
{
    return slicing->now.cost * slicing->loops.share;
}

static inline double tbp_window_cost(const tbp_slicing *slicing)
{
    return slicing->next.cost * slicing->loops.share;
}

static inline double tbp_lengthening_cost(const tbp_slicing *slicing)
{
    return slicing->now.cost * (slicing->longer_loops.share - slicing->loops.share);
}

/* The share by which its time may be off if it is not primed. */
double tbp_slicing_cold_start(const tbp_slicing *slicing);

/* Weighs the windows, cuts the loops, and moves the layout out. */
bool tbp_slicing_finish(tbp_slicing *slicing, tbp_layout *layout, tbp_diag *diag);

#endif
