/*
 * The default method's predicted error against its sample. A plan for a smaller error goes on from
 * that for a larger one, so one spending passes through all the stops.
 */
#ifndef TBP_SAMPLING_AUTO_CURVE_H
#define TBP_SAMPLING_AUTO_CURVE_H

#include "core/sampling/sample.h"

enum { TBP_STOPS_MAX = 32 };

typedef struct {
    double aim;            /* the error to ask for */
    tbp_prospect *kernels; /* of the whole plan */
    tbp_prospect own;      /* of the kernel that is tuned, or of all */
} tbp_stop;

/* From the least plan on, until more samples would hardly show. */
typedef struct {
    tbp_stop stops[TBP_STOPS_MAX];
    size_t count;
    bool is_exact; /* otherwise, clusters that were split or merged by hand change each a little */
} tbp_error_curve;

/*
 * For one kernel's own error or, with TBP_NONE, the plan's. `current` is by kernel, and has the
 * prospects of these settings under the default method. Free the curve even after a failure.
 */
bool tbp_trace_curve(const tbp_study *study, const tbp_settings *settings, size_t kernel,
                     const tbp_prospect *current, tbp_error_curve *curve, tbp_diag *diag);
void tbp_error_curve_free(tbp_error_curve *curve);

/* The error that is asked of the kernel, or of the plan; 0 if none is. */
double tbp_asked_error(const tbp_settings *settings, size_t kernel);
/* This also switches to the default method. With 0, a kernel follows the plan again. */
bool tbp_ask_for_error(tbp_settings *settings, size_t kernel, double error, tbp_diag *diag);

#endif
