#include "core/plan/lookup.h"

#include "core/io/path.h"
#include "core/io/stream.h"
#include "core/plan/stamp.h"

#include <string.h>
#include <sys/stat.h>

/* Only a regular file can be looked at twice. */
bool tbp_is_plan_file(const char *path)
{
    enum { HEAD_SIZE = 1 << 16 };
    static const char format[] = "\"" TBP_PLAN_FORMAT "\"";
    tbp_diag ignored = {0};
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;

    tbp_span head;
    TBP_AUTOPTR(tbp_stream) stream = tbp_stream_open_text(path, &ignored);
    return stream && tbp_stream_peek(stream, HEAD_SIZE, &head, &ignored) &&
           memmem(head.data, head.size, format, strlen(format));
}

/* Any folder may hold a plan.json, such as one of traces, so it must have jobs too. */
char *tbp_plan_in_folder(const char *folder)
{
    static const char *const names[] = {TBP_KEPT_PLAN_FILE, TBP_RUN_PLAN_FILE,
                                        TBP_REFINED_PLAN_FILE};
    tbp_diag ignored = {0};
    bool has_jobs = tbp_has_job_folders(folder);
    for (size_t i = 0; has_jobs && i < TBP_COUNT_OF(names); i++) {
        char *path = tbp_path_join(folder, names[i], &ignored);
        if (path && tbp_is_plan_file(path))
            return path;
        free(path);
    }
    return NULL;
}

bool tbp_has_job_folders(const char *folder)
{
    TBP_AUTO(tbp_strings) jobs = {0};
    return tbp_list_folder(folder, "job-+([0-9])", &jobs, &(tbp_diag){0}) && jobs.count;
}

bool tbp_hinted_profile(const tbp_plan *plan, const char *plan_path, char **path, tbp_diag *diag)
{
    *path = NULL;
    if (!plan->profile_hint)
        return true;
    TBP_AUTOFREE char *folder = tbp_path_folder(plan_path, diag);
    *path = folder ? tbp_path_join(folder, plan->profile_hint, diag) : NULL;
    return *path != NULL;
}

bool tbp_plan_extends(const tbp_plan *later, const tbp_plan *earlier)
{
    if (later->slices.count < earlier->slices.count || later->work != earlier->work)
        return false;

    for (size_t i = 0; i < earlier->slices.count; i++)
        if (tbp_slice_key(later, i) != tbp_slice_key(earlier, i) ||
            later->slices.items[i].job != earlier->slices.items[i].job)
            return false;
    return true;
}

/* NULL if the folder has none. */
static tbp_plan *refinement_in(const char *folder, const tbp_plan *plan)
{
    tbp_diag ignored = {0};
    TBP_AUTOFREE char *path = tbp_path_join(folder, TBP_REFINED_PLAN_FILE, &ignored);
    tbp_plan *refined = path && tbp_path_exists(path) ? tbp_plan_load(path, &ignored) : NULL;
    if (refined && refined->slices.count > plan->slices.count && tbp_plan_extends(refined, plan))
        return refined;

    tbp_plan_free(refined);
    return NULL;
}

tbp_plan *tbp_load_plan_as_run(const char *path, tbp_texts folders, tbp_diag *diag)
{
    tbp_plan *plan = tbp_plan_load(path, diag), *refined = NULL;
    size_t refinements = 0, alike = 0;
    for (size_t i = 0; plan && i < folders.count; i++) {
        tbp_plan *found = refinement_in(folders.items[i], plan);
        refinements += found != NULL;
        refined = refined ? refined : found;
        alike += found && found->slices.count == refined->slices.count &&
                 tbp_plan_extends(found, refined);
        if (found != refined)
            tbp_plan_free(found);
    }

    if (refined && alike == folders.count) {
        tbp_inform(diag, "using " TBP_REFINED_PLAN_FILE " of %s, which has more slices",
                   folders.items[0]);
        free(refined->profile_hint);
        refined->profile_hint = plan->profile_hint;
        plan->profile_hint = NULL;
        tbp_plan_free(plan);
        return refined;
    }

    if (refinements)
        tbp_warn(diag, "the results were not all refined alike, so only the first round counts; to "
                       "compare more, simulate one folder's " TBP_REFINED_PLAN_FILE
                       " for every configuration, and project that");
    tbp_plan_free(refined);
    return plan;
}
