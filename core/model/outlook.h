/*
 * A launch's workload in the likely case, and in the best and worst that its profile allows.
 *
 *     tbp_parameters_load("gpgpusim.config", &parameters, diag);
 *     tbp_parameters_set(&parameters, "-gpgpu_n_mem", "16", diag);
 *     tbp_predict_launch(profile, launch, &parameters, TBP_MODERN, NULL, &prediction, diag);
 */
#ifndef TBP_MODEL_OUTLOOK_H
#define TBP_MODEL_OUTLOOK_H

#include "core/model/model.h"

typedef enum { TBP_LIKELY, TBP_BEST, TBP_WORST, TBP_CASE_COUNT } tbp_case;

/* What simulated results have taught about a kernel. Zeroed, it is nothing. */
typedef struct {
    bool is_learned;
    tbp_premise premises[TBP_CASE_COUNT];
    double scales[TBP_CASE_COUNT]; /* with which each case gives the simulated cycles */
    double l1_bytes, l2_bytes;     /* of the GPU that was simulated */
    double sampling_error;         /* the half-width of the projection's interval, as a share */
} tbp_lesson;

typedef struct {
    tbp_workload cases[TBP_CASE_COUNT]; /* only the likely one has waves, where a trace leaves
                                           nothing open */
    tbp_lesson lesson;
} tbp_outlook;

/* `lesson` may be NULL. A profile that lacks an input is no failure. Free it even after one. */
bool tbp_outlook_of(const tbp_profile *profile, size_t launch, const tbp_parameters *parameters,
                    tbp_model_mode mode, const tbp_lesson *lesson, tbp_outlook *outlook,
                    tbp_diag *diag);
void tbp_outlook_free(tbp_outlook *outlook);

/* Where a case is not kept apart, it is the likely one. */
const tbp_workload *tbp_case_of(const tbp_outlook *outlook, tbp_case which);

/* The likely case, with a range unless it is the paper's model. */
tbp_prediction tbp_foresee(const tbp_outlook *outlook, const tbp_parameters *parameters,
                           tbp_model_mode mode, double warps_per_sm);

/* Both steps. */
bool tbp_predict_launch(const tbp_profile *profile, size_t launch, const tbp_parameters *parameters,
                        tbp_model_mode mode, const tbp_lesson *lesson, tbp_prediction *prediction,
                        tbp_diag *diag);

/* A launch's cycles, with all but its launch latency scaled. */
double tbp_scaled_cycles(const tbp_workload *workload, const tbp_parameters *parameters,
                         double warps_per_sm, double scale);

double tbp_l1_bytes(const tbp_parameters *parameters);
/* In the size of L1 or of L2. */
bool tbp_caches_differ(const tbp_parameters *a, const tbp_parameters *b);

bool tbp_expects_traces(const tbp_profile *profile, const tbp_parameters *parameters);

#endif
