/* What the models say about a launch. Commands print it, and the Explain view draws it. */
#ifndef TBP_SESSION_EXPLANATION_H
#define TBP_SESSION_EXPLANATION_H

#include "core/base/text.h"
#include "core/model/hotspots.h"
#include "core/model/markov.h"
#include "core/model/threads.h"
#include "core/session/analysis.h"

/* For the analysis's GPU. `description`, which may be NULL, counts if it is of that GPU. */
bool tbp_parameters_for(const tbp_analysis *state, const char *description,
                        tbp_parameters *parameters, tbp_diag *diag);

/* Each is "key=value". */
bool tbp_assume(tbp_parameters *parameters, tbp_texts assumptions, tbp_diag *diag);

/* Selected, and of a kernel that is not left out. */
bool tbp_is_in_question(const tbp_analysis *state, size_t launch);

typedef struct {
    size_t launch;
    tbp_prediction model;
    double measured; /* cycles, from the full run or else the profile; may be NaN */
} tbp_modelled_launch;

typedef struct {
    tbp_outlook outlook;
    tbp_parameters parameters;
    tbp_model_mode mode;
    tbp_modelled_launch modelled;
    tbp_thread_advice threads;
} tbp_explanation;

/* `lessons` is by kernel, or NULL. */
bool tbp_model_launch(const tbp_document *doc, size_t launch, const tbp_parameters *parameters,
                      tbp_model_mode mode, const tbp_lesson *lessons, tbp_modelled_launch *made,
                      tbp_diag *diag);

/*
 * `earlier` may be NULL. What it read from a trace is used again, if that still holds.
 * Free the outlook even after a failure.
 */
bool tbp_explain_launch(const tbp_document *doc, size_t launch, const tbp_parameters *parameters,
                        tbp_model_mode mode, const tbp_lesson *lessons,
                        const tbp_explanation *earlier, tbp_explanation *made, tbp_diag *diag);

/* The tbp_use of a prediction. */
unsigned tbp_use_of(const tbp_prediction *prediction, tbp_model_mode mode);

typedef struct {
    size_t region;
    tbp_range blocks;
    tbp_markov_setting setting;
    tbp_ipc_spread ipc;
} tbp_region_spread;

typedef TBP_VECTOR(tbp_region_spread) tbp_region_spreads;

/* Leaves it empty for a launch without block counts. */
bool tbp_find_spreads(const tbp_analysis *state, size_t launch, const tbp_parameters *parameters,
                      tbp_region_spreads *spreads, tbp_diag *diag);

/* By duration, or else by the full run's cycles, or else by work. */
bool tbp_kernel_hotspots(const tbp_analysis *state, tbp_hotspots *hotspots, tbp_diag *diag);

#endif
