/* All that follows from a document and settings. Commands print it, and views draw it. */
#ifndef TBP_SESSION_ANALYSIS_H
#define TBP_SESSION_ANALYSIS_H

#include "core/evaluate/verdict.h"
#include "core/sampling/kernels.h"
#include "core/session/document.h"

typedef enum { TBP_UNJUDGED, TBP_JUDGED_ON_DURATIONS, TBP_JUDGED_ON_TRUTH } tbp_judgement;

typedef struct {
    const tbp_document *doc;
    tbp_settings settings;
    tbp_study *study;
    bool owns_study;
    tbp_sample *sample;
    tbp_kernel_summaries kernels;
    tbp_plan *plan; /* NULL if there can be none; `obstacle` then says why */
    char obstacle[TBP_MESSAGE_MAX];
    tbp_judgement judged;
    tbp_verdict verdict;
    char unjudged_because[TBP_MESSAGE_MAX]; /* when a full run is at hand but does not fit */
} tbp_analysis;

/* Borrows the study of `previous`, which may be NULL, if that is for the same GPU and launches. */
tbp_analysis *tbp_analysis_new(const tbp_document *doc, const tbp_settings *settings,
                               const tbp_analysis *previous, tbp_diag *diag);
/* Only as far as its study: it has no sample, kernels or plan. */
tbp_analysis *tbp_analysis_of_study(const tbp_document *doc, const tbp_settings *settings,
                                    tbp_diag *diag);
void tbp_analysis_free(tbp_analysis *state);
TBP_DEFINE_AUTOPTR(tbp_analysis, tbp_analysis_free)

/* Frees *current, handing its study on if `next` borrowed it. */
void tbp_analysis_replace(tbp_analysis **current, tbp_analysis *next);

/* Both save the plan with a path hint for that place. */
bool tbp_save_plan_of(const tbp_document *doc, const tbp_plan *plan, const char *path,
                      tbp_diag *diag);
bool tbp_analysis_save_plan(const tbp_analysis *state, const char *path, tbp_diag *diag);

/* The first selected launch of the costliest kernel. */
size_t tbp_costliest_launch(const tbp_analysis *state);

#endif
