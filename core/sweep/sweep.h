/* One plan on many configurations of a GPU: the options to vary, and the configurations drawn. */
#ifndef TBP_SWEEP_SWEEP_H
#define TBP_SWEEP_SWEEP_H

#include "core/experiment/experiment.h"
#include "core/io/stream.h"
#include "core/plan/plan.h"

enum { TBP_SWEPT_MAX = 40, TBP_SWEEP_POINTS_MAX = 100000 };

typedef struct {
    char *name;                 /* of its column */
    char *option;               /* without the dash */
    tbp_strings values, labels; /* for the simulator, and for the table */
} tbp_swept;

typedef struct {
    uint16_t choices[TBP_SWEPT_MAX]; /* an index into each option's values */
    /* By its options, so that any draw finds it again. */
    char folder[sizeof "run-0123456789abcdef"];
    double cycles, cycles_low, cycles_high, ipc; /* by the analytical model; NaN if it cannot run */
} tbp_sweep_point;

typedef struct {
    TBP_VECTOR(tbp_swept) options;
    TBP_VECTOR(tbp_sweep_point) points;
} tbp_sweep;

/* The file that doc/spaces.md describes. Free the sweep even after a failure. */
bool tbp_sweep_read(tbp_sweep *sweep, tbp_stream *stream, tbp_diag *diag);
void tbp_sweep_free(tbp_sweep *sweep);

/* Without repeats; a larger count starts with a smaller one's. With 0, all of them in order. */
bool tbp_sweep_draw(tbp_sweep *sweep, uint64_t count, uint64_t seed, tbp_diag *diag);

static inline const char *tbp_swept_value(const tbp_sweep *sweep, const tbp_sweep_point *point,
                                          size_t option)
{
    return sweep->options.items[option].values.items[point->choices[option]];
}

/* The drawn configurations, for one benchmark that is a plan. Free it even after a failure. */
bool tbp_sweep_as_experiment(const tbp_sweep *sweep, const char *plan_path, char *const *command,
                             tbp_experiment *experiment, tbp_diag *diag);

#endif
