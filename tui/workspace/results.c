#include "tui/workspace/results.h"

#include "core/io/inputs.h"
#include "core/io/path.h"
#include "tui/base/open.h"

#include <string.h>

bool is_plan_or_run(const char *path)
{
    return tbp_is_plan_file(path) || (tbp_path_is_folder(path) && tbp_has_job_folders(path));
}

bool is_experiment_folder(const char *path)
{
    TBP_AUTOFREE char *file = tbp_path_join(path, TBP_EXPERIMENT_FILE, &(tbp_diag){0});
    return file && tbp_path_exists(file) && !tbp_folder_is_source(path);
}

typedef struct {
    tbp_pool *warnings;
    tbp_diag *caller;
} keeper;

static void relay_warning(void *listener, const char *message)
{
    tbp_pool_add(((keeper *)listener)->warnings, message, &(size_t){0}, &(tbp_diag){0});
}

static bool relay_progress(void *listener, const char *stage, uint64_t done, uint64_t total)
{
    return tbp_progress(((keeper *)listener)->caller, stage, done, total);
}

static tbp_diag keeping_warnings(keeper *into)
{
    return (tbp_diag){.warn = relay_warning,
                      .progress = relay_progress,
                      .listener = into,
                      .threads = into->caller->threads};
}

/* Fails only if it is cancelled, or short of memory. */
static bool inspect(opened_run *run, tbp_diag *diag)
{
    keeper into = {&run->warnings, diag};
    tbp_diag own = keeping_warnings(&into);
    run->seen.plans[0] = run->plans[0];
    run->seen.plans[1] = run->plans[1] ? run->plans[1] : run->plans[0];
    if (!tbp_inspect(&run->seen,
                     (tbp_texts){(const char *const *)run->paths.items, run->paths.count}, &own))
        memcpy(run->problem, own.error, sizeof own.error);

    if (!run->seen.ranking || !run->seen.kernels)
        return tbp_fail(diag, "%s", own.error);
    return tbp_progress(diag, "projecting", 0, 0) &&
           tbp_pool_add_all(&run->warnings, &run->plans[0]->warnings, diag);
}

/* A refinement that has not run yet must not hide the round that has. */
static bool inspect_latest_round(opened_run *run, tbp_diag *diag)
{
    if (!inspect(run, diag))
        return false;
    if (!*run->problem)
        return true;

    tbp_plan *first = tbp_plan_load(run->plan_path, diag);
    size_t added = first ? run->plans[0]->slices.count - first->slices.count : 0;
    if (!added) {
        bool has_loaded = first != NULL;
        tbp_plan_free(first);
        return has_loaded;
    }

    tbp_inspection_free(&run->seen);
    tbp_pool_free(&run->warnings);
    tbp_plan_free(run->plans[0]);
    run->plans[0] = first;

    snprintf(run->problem, sizeof run->problem, TBP_REFINED_PLAN_FILE " adds %zu %s not all run.",
             added, plural(added, "slice, which has", "slices, which have"));
    return inspect(run, diag);
}

static bool locate(opened_run *run, const char *first, tbp_texts more, tbp_diag *diag)
{
    bool is_folder = tbp_path_is_folder(first);
    run->plan_path = is_folder ? tbp_plan_in_folder(first) : tbp_format(diag, "%s", first);
    if (!run->plan_path)
        return is_folder && tbp_fail(diag,
                                     "%s: it keeps no copy of its plan; name that first, as in "
                                     "`tbpoint plan.json %s`",
                                     first, first);
    if (is_folder && !tbp_strings_add(&run->paths, diag, "%s", first))
        return false;

    for (size_t i = 0; i < more.count; i++) {
        if (!tbp_path_exists(more.items[i]))
            return tbp_fail(diag, "%s: there is no such file or folder", more.items[i]);
        if (!tbp_strings_add(&run->paths, diag, "%s", more.items[i]))
            return false;
    }
    return run->paths.count <= TBP_DESIGNS ||
           tbp_fail(diag, "the browser compares two sets of results; `tbpoint project` takes more");
}

static short_text name_of(const char *path)
{
    TBP_AUTOFREE char *real = realpath(path, NULL);
    return format_short("%s", tbp_path_name(real ? real : path));
}

/* A variant of another size, as in a sweep, has a plan of its own. */
static bool load_variants_plan(opened_run *run, tbp_diag *diag)
{
    const char *folder = run->paths.count == TBP_DESIGNS ? run->paths.items[1] : NULL;
    TBP_AUTOFREE char *path = folder ? tbp_plan_in_folder(folder) : NULL;
    if (!path)
        return true;

    TBP_AUTOPTR(tbp_plan) own = tbp_load_plan_as_run(path, (tbp_texts){&folder, 1}, diag);
    const tbp_plan *baseline = run->plans[0];
    if (!own || own->profile_checksum != baseline->profile_checksum ||
        own->work != baseline->work || tbp_plan_extends(own, baseline) ||
        tbp_plan_extends(baseline, own))
        return own != NULL;

    run->plans[1] = own;
    own = NULL;
    return true;
}

static bool load_run(opened_run *run, const char *first, tbp_texts more, const char *profile,
                     tbp_diag *diag)
{
    if (!locate(run, first, more, diag) || !tbp_mark_input(run->plan_path, diag))
        return false;

    char *const *paths = run->paths.items;
    run->title = name_of(run->paths.count ? paths[0] : first);
    if (run->paths.count == TBP_DESIGNS)
        run->title =
            format_short("%.26s against %.26s", name_of(paths[1]).text, name_of(paths[0]).text);

    run->plans[0] = tbp_load_plan_as_run(
        run->plan_path, (tbp_texts){(const char *const *)paths, run->paths.count}, diag);
    if (!run->plans[0] || !load_variants_plan(run, diag))
        return false;
    if (profile ? !(run->profile_path = tbp_format(diag, "%s", profile))
                : !tbp_hinted_profile(run->plans[0], run->plan_path, &run->profile_path, diag))
        return false;
    return inspect_latest_round(run, diag);
}

opened_run *open_run(const char *first, tbp_texts more, const char *profile, tbp_diag *diag)
{
    opened_run *run = tbp_alloc(1, sizeof *run, diag);
    if (run && load_run(run, first, more, profile, diag))
        return run;
    opened_run_free(run);
    return NULL;
}

static bool load_experiment_run(opened_run *run, const opened_experiment *experiment, size_t index,
                                tbp_diag *diag)
{
    const tbp_run *own = &experiment->grid.items[index],
                  *baseline = own - index % experiment->asked.configs.count;
    if (!own->plan)
        return tbp_fail(diag, "%s has no plan on %s yet", own->benchmark->name, own->config->name);
    if (baseline->state != TBP_RUN_DONE || own->state != TBP_RUN_DONE)
        baseline = own;

    run->title = baseline == own
                     ? format_short("%.30s on %.28s", own->benchmark->name, own->config->name)
                     : format_short("%.22s: %.15s against %.15s", own->benchmark->name,
                                    own->config->name, baseline->config->name);
    run->plan_path = tbp_path_join(baseline->folder, TBP_RUN_PLAN_FILE, diag);
    run->plans[0] = tbp_plan_copy(baseline->plan, diag);
    if (!run->plan_path || !run->plans[0] || !tbp_mark_input(run->plan_path, diag) ||
        (own->plan != baseline->plan && !(run->plans[1] = tbp_plan_copy(own->plan, diag))))
        return false;

    return tbp_strings_add(&run->paths, diag, "%s", baseline->folder) &&
           (baseline == own || tbp_strings_add(&run->paths, diag, "%s", own->folder)) &&
           tbp_hinted_profile(baseline->plan, run->plan_path, &run->profile_path, diag) &&
           tbp_experiment_statistics(&experiment->asked, &run->seen.statistics, diag) &&
           inspect(run, diag);
}

opened_run *open_experiment_run(const opened_experiment *experiment, size_t run, tbp_diag *diag)
{
    opened_run *opened = tbp_alloc(1, sizeof *opened, diag);
    if (opened && load_experiment_run(opened, experiment, run, diag))
        return opened;
    opened_run_free(opened);
    return NULL;
}

void opened_run_free(opened_run *run)
{
    if (!run)
        return;

    run_phases_free(run->by_phase);
    tbp_inspection_free(&run->seen);
    tbp_plan_free(run->plans[0]);
    tbp_plan_free(run->plans[1]);
    tbp_strings_free(&run->paths);
    tbp_pool_free(&run->warnings);
    free(run->plan_path);
    free(run->profile_path);
    free(run);
}

opened_experiment *open_experiment(const char *folder, tbp_diag *diag)
{
    opened_experiment *made = tbp_alloc(1, sizeof *made, diag);
    TBP_AUTOFREE char *file = made ? tbp_path_join(folder, TBP_EXPERIMENT_FILE, diag) : NULL;
    if (!file || !(made->folder = tbp_format(diag, "%s", folder))) {
        free(made);
        return NULL;
    }

    keeper into = {&made->warnings, diag};
    tbp_diag own = keeping_warnings(&into);
    if (tbp_experiment_load(&made->asked, file, NULL, &own) &&
        tbp_grid_open(&made->grid, &made->asked, made->folder, &(tbp_placement){0}, &own) &&
        tbp_compare(&made->found, &made->grid, &own))
        return made;

    tbp_set_error(diag, "%s", own.error);
    opened_experiment_free(made);
    return NULL;
}

void opened_experiment_free(opened_experiment *experiment)
{
    if (!experiment)
        return;

    tbp_comparison_free(&experiment->found);
    tbp_grid_free(&experiment->grid);
    tbp_experiment_free(&experiment->asked);
    tbp_pool_free(&experiment->warnings);
    free(experiment->folder);
    free(experiment);
}

bool is_profile_of(const opened_run *run, const tbp_document *doc)
{
    return doc && tbp_plan_check_profile(run->plans[0], doc->profile, "", &(tbp_diag){0});
}

tbp_document *open_run_profile(const opened_run *run, tbp_import_options options, tbp_diag *diag)
{
    const char *path = run->profile_path;
    if (path && !tbp_path_exists(path) && !names_demo(path)) {
        tbp_set_error(diag, "%s: the plan's profile is no longer there; name it with --profile",
                      path);
        return NULL;
    }

    tbp_document *doc = open_path(path, options, NULL, diag);
    if (doc && !path && !is_profile_of(run, doc))
        tbp_set_error(diag, "the plan does not say where its profile is; name it with --profile");
    else if (doc &&
             tbp_plan_check_profile(run->plans[0], doc->profile, path ? path : doc->title, diag))
        return doc;
    tbp_document_free(doc);
    return NULL;
}

static bool fill_in_phases(run_phases *found, const opened_run *run, const tbp_document *doc,
                           tbp_import_options options, tbp_diag *diag)
{
    const tbp_inspection *seen = &run->seen;
    if (!is_profile_of(run, doc) && !(doc = found->doc = open_run_profile(run, options, diag)))
        return false;

    const tbp_plan *plans[] = {seen->plans[0], seen->plans[1]};
    const tbp_projection *projections[] = {
        seen->projections, seen->design_count == TBP_DESIGNS ? &seen->projections[1] : NULL};
    found->phases = tbp_find_phases(doc->profile, diag);
    return found->phases &&
           phase_cycles_init(&found->cycles, found->phases, plans, projections, diag);
}

run_phases *find_run_phases(const opened_run *run, const tbp_document *doc,
                            tbp_import_options options, tbp_diag *diag)
{
    run_phases *found = tbp_alloc(1, sizeof *found, diag);
    if (!found || fill_in_phases(found, run, doc, options, diag))
        return found;

    memcpy(found->lack, diag->error, sizeof found->lack);
    phase_cycles_free(&found->cycles);
    if (tbp_progress(diag, "", 0, 0))
        return found;
    run_phases_free(found);
    return NULL;
}

void run_phases_free(run_phases *found)
{
    if (!found)
        return;
    phase_cycles_free(&found->cycles);
    tbp_phases_free(found->phases);
    tbp_document_free(found->doc);
    free(found);
}
