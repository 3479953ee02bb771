/* Finding what belongs together on disk: a plan, its profile, and the folders that it was run in.
 */
#ifndef TBP_PLAN_LOOKUP_H
#define TBP_PLAN_LOOKUP_H

#include "core/base/text.h"
#include "core/plan/plan.h"

/* In a run's folder: the plan that it was last given; an experiment's; and what rounds made of
 * either. */
#define TBP_KEPT_PLAN_FILE "tbpoint-plan.json"
#define TBP_RUN_PLAN_FILE "plan.json"
#define TBP_REFINED_PLAN_FILE "refined-plan.json"

/* Whether the file starts as a plan does. */
bool tbp_is_plan_file(const char *path);

bool tbp_has_job_folders(const char *folder);
/* The plan that a run's folder keeps, for the caller to free; NULL if it is no such folder. */
char *tbp_plan_in_folder(const char *folder);

/* Where the hint of a plan that lies at `plan_path` leads; *path is NULL if it has none. */
bool tbp_hinted_profile(const tbp_plan *plan, const char *plan_path, char **path, tbp_diag *diag);

/* Whether `later` has all of the slices of `earlier`, at the same indexes. */
bool tbp_plan_extends(const tbp_plan *later, const tbp_plan *earlier);

/*
 * Loads the plan or, if it has been refined alike in all of these folders, that refinement. Its
 * hint stays relative to `path`.
 */
tbp_plan *tbp_load_plan_as_run(const char *path, tbp_texts folders, tbp_diag *diag);

#endif
