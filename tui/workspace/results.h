/* What is open beside a profile, or in place of one: a plan with its results, and an experiment. */
#ifndef TUI_WORKSPACE_RESULTS_H
#define TUI_WORKSPACE_RESULTS_H

#include "collectors/import/import.h"
#include "core/experiment/comparison.h"
#include "core/session/document.h"
#include "core/session/inspection.h"
#include "tui/tables/phase_cycles.h"

/* What the results gain from the plan's profile, which is read after they are shown. */
typedef struct {
    tbp_document *doc; /* NULL if it is the workspace's own, or is not to be had */
    tbp_phases *phases;
    phase_cycles cycles;
    char lack[TBP_MESSAGE_MAX]; /* why there are none */
} run_phases;

typedef struct opened_run {
    short_text title;
    char *plan_path, *profile_path; /* the second is NULL for the demo */
    tbp_strings paths;              /* of the baseline's results and the variant's, if any */
    tbp_plan *plans[TBP_DESIGNS];   /* the second only if it is another */
    tbp_inspection seen;
    char problem[TBP_MESSAGE_MAX]; /* why they give no projection, or only an earlier round's */
    tbp_pool warnings;
    run_phases *by_phase; /* NULL until the profile has been looked for */
} opened_run;

typedef struct opened_experiment {
    char *folder;
    tbp_experiment asked;
    tbp_grid grid;
    tbp_comparison found;
    tbp_pool warnings;
} opened_experiment;

/* Whether it is a plan or the folder of a run, and whether it is that of an experiment. */
bool is_plan_or_run(const char *path);
bool is_experiment_folder(const char *path);

/*
 * `first` is a plan or a run's folder, and `more` are results. Those that cannot be projected are
 * no failure. `profile` may be NULL.
 */
opened_run *open_run(const char *first, tbp_texts more, const char *profile, tbp_diag *diag);
/* One configuration of a benchmark, against the baseline. It keeps nothing of the experiment. */
opened_run *open_experiment_run(const opened_experiment *experiment, size_t run, tbp_diag *diag);
void opened_run_free(opened_run *run);
TBP_DEFINE_AUTOPTR(opened_run, opened_run_free)

opened_experiment *open_experiment(const char *folder, tbp_diag *diag);
void opened_experiment_free(opened_experiment *experiment);
TBP_DEFINE_AUTOPTR(opened_experiment, opened_experiment_free)

/* Whether it is the one that the plan was made from. `doc` may be NULL. */
bool is_profile_of(const opened_run *run, const tbp_document *doc);
tbp_document *open_run_profile(const opened_run *run, tbp_import_options options, tbp_diag *diag);

/* `doc` is the open profile, or NULL. It fails only if it is cancelled, or short of memory. */
run_phases *find_run_phases(const opened_run *run, const tbp_document *doc,
                            tbp_import_options options, tbp_diag *diag);
void run_phases_free(run_phases *found);

#endif
