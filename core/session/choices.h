/* What a user asks of a plan, on top of the defaults and of a settings file. */
#ifndef TBP_SESSION_CHOICES_H
#define TBP_SESSION_CHOICES_H

#include "core/base/text.h"
#include "core/session/analysis.h"

/* Whatever is zero was not asked for. */
typedef struct {
    const char *settings_file, *gpu, *method, *loops, *phase;
    const tbp_gpu *target; /* in place of `gpu` */
    bool prefers_paper;    /* without a method or an aim, the paper's method is meant */
    bool needs_no_sample;  /* so the analysis ends with its study */
    bool expects_gpu;      /* so that falling back on the default one is worth a warning */

    bool has_threshold[TBP_THRESHOLD_COUNT], has_seed, has_launches;
    double thresholds[TBP_THRESHOLD_COUNT];
    uint64_t seed;
    tbp_range launches;
    double budget, error;

    const char *wanted[TBP_CRITERION_COUNT];
    tbp_texts kernels, excluded_kernels; /* patterns */
    bool skip_unsimulable, keep_communication;
} tbp_choices;

/* All but the settings file. */
bool tbp_apply_choices(const tbp_choices *choices, const tbp_profile *profile,
                       tbp_settings *settings, tbp_diag *diag);

tbp_analysis *tbp_analyse(const tbp_document *doc, const tbp_choices *choices, tbp_diag *diag);

#endif
