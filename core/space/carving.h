/* Optimization carving (Ryoo et al., CGO 2008): the configurations that are worth timing. */
#ifndef TBP_SPACE_CARVING_H
#define TBP_SPACE_CARVING_H

#include "core/gpu/gpu.h"
#include "core/space/space.h"

typedef enum {
    TBP_FATE_UNRATED, /* it failed, or lacks an input */
    TBP_FATE_CUT,     /* by a threshold */
    TBP_FATE_DOMINATED,
    TBP_FATE_WITHIN_SLACK,
    TBP_FATE_FRONT,
    TBP_FATE_COUNT,
} tbp_fate;

/* Any number may be NaN, but for the first two in a rated configuration. */
typedef struct {
    double efficiency, utilization;
    double instructions, regions; /* for one thread */
    double blocks_per_sm;
    double bytes_per_instruction; /* its demand on off-chip bandwidth */
    tbp_fate fate;
    double margin; /* the largest share by which another beats it in both metrics */
} tbp_rating;

typedef struct {
    const tbp_design_space *space;
    tbp_rating *ratings; /* by row */

    /* As tbp_carve left them: */
    size_t counts[TBP_FATE_COUNT], rated, kept;
    double slack_percent;
    /* By how much the best kept response, and the median best of as many rows drawn at random, fall
     * short of the best of all. NaN unless every kept row has been measured. */
    double gap_percent, random_gap_percent;
} tbp_carving;

/* Whether the table has columns to rate from; if not, the error names those that would do. */
bool tbp_can_rate(const tbp_space_table *table, tbp_diag *diag);

/* Cuts what does not fit the GPU. `faithful` leaves shared memory's traffic out of efficiency. */
tbp_carving *tbp_carving_new(const tbp_design_space *space, const tbp_gpu *gpu, bool faithful,
                             tbp_diag *diag);
void tbp_carving_free(tbp_carving *carving);

/* With both at 0, only the Pareto front is kept. */
typedef struct {
    double slack_percent;
    double keep_percent; /* asks for the largest slack that keeps no more of the rated rows */
} tbp_leniency;

/* Rows whose fate the caller has set to TBP_FATE_CUT stay cut. May be called again. */
bool tbp_carve(tbp_carving *carving, tbp_leniency leniency, tbp_diag *diag);

static inline bool tbp_is_kept(const tbp_carving *carving, size_t row)
{
    return carving->ratings[row].fate >= TBP_FATE_WITHIN_SLACK;
}

const char *tbp_fate_name(tbp_fate fate);

#endif
