/* Keeps the Explain view's findings in step with the cursor, the GPU and the assumptions. */
#include "tui/views/explain.h"

#include "tui/workspace/status.h"
#include "tui/workspace/tasks.h"

static const explain_part parts[PAGE_COUNT] = {
    [PAGE_MODEL] = PART_PREDICTION, [PAGE_THREADS] = PART_PREDICTION, [PAGE_REGIONS] = PART_SPREADS,
    [PAGE_LOADS] = PART_CACHES,     [PAGE_MRPB] = PART_CACHES,        [PAGE_HOTSPOTS] = PART_COUNT,
};

static void free_finding(finding *found)
{
    if (!found)
        return;
    tbp_outlook_free(&found->about.outlook);
    free(found->spreads.items);
    cache_studies_free(&found->caches);
    free(found);
}

void forget_explanations(void *own)
{
    explain_state *state = own;
    for (explain_part part = 0; part < PART_COUNT; part++)
        free_finding(state->findings[part]);
    tbp_hotspots_free(&state->kernels.ranked);
    tbp_hotspots_free(&state->functions.ranked);
    free(state->gpu_file);
}

void remember_gpu_file(workspace *work, const char *description)
{
    explain_state *state = explain_of(work);
    free(state->gpu_file);
    state->gpu_file = tbp_format(&work->diag, "%s", description);
    state->gpu = (tbp_gpu){0}; /* two files may differ in timing alone */
    state->is_current = false;
}

const finding *page_finding(const workspace *work)
{
    const explain_state *state = explain_of(work);
    const finding *found =
        parts[state->page] < PART_COUNT ? state->findings[parts[state->page]] : NULL;
    return found && found->launch == work->launch ? found : NULL;
}

/* Undo can bring back the command line's GPU after another was chosen. */
static const char *description_of_gpu(const workspace *work)
{
    const char *chosen = explain_of(work)->gpu_file;
    tbp_gpu gpu;
    return chosen && tbp_gpu_load(chosen, &gpu, &(tbp_diag){0}) &&
                   tbp_gpu_equal(&gpu, &work->state->settings.gpu)
               ? chosen
               : work->options->choices.gpu;
}

void reset_parameters(workspace *work, bool keeps_assumptions)
{
    explain_state *state = explain_of(work);
    tbp_parameters before = state->parameters, *now = &state->parameters;
    if (!tbp_parameters_for(work->state, description_of_gpu(work), now, &work->diag) ||
        !tbp_assume(now, work->options->assumptions, &work->diag)) {
        complain(work, "%s", work->diag.error);
        tbp_parameters_of_gpu(&work->state->settings.gpu, now, &work->diag);
    }

    for (int i = TBP_FIRST_ASSUMPTION; keeps_assumptions && i < TBP_PARAMETER_COUNT; i++)
        if (before.origins[i] == TBP_SET)
            tbp_change_parameter(now, i, before.values[i], TBP_SET);
    state->gpu = work->state->settings.gpu;
    state->revision++;
    work->list_is_stale = true;
}

static void rank_again(workspace *work)
{
    explain_state *state = explain_of(work);
    tbp_hotspots before = state->kernels.ranked, *now = &state->kernels.ranked;
    if (!tbp_kernel_hotspots(work->state, now, &work->diag))
        complain(work, "%s", work->diag.error);
    for (size_t old = 0; old < before.items.count; old++)
        for (size_t i = 0; before.items.items[old].is_selected && i < now->items.count; i++)
            now->items.items[i].is_selected |=
                now->items.items[i].name == before.items.items[old].name;

    tbp_hotspots_free(&before);
    state->kernels.doc = work->doc;
    state->kernels.parameters = state->functions.parameters = &state->parameters;
}

static void follow_analysis(workspace *work)
{
    explain_state *state = explain_of(work);
    if (state->is_current)
        return;

    if (!tbp_gpu_equal(&state->gpu, &work->state->settings.gpu))
        reset_parameters(work, true);
    rank_again(work);
    state->is_current = true;
    state->revision++;
    work->list_is_stale = true;
}

typedef struct {
    const tbp_analysis *state;
    tbp_parameters parameters;
    tbp_model_mode mode;
    const finding *earlier; /* is only replaced once this task is over */
    finding *result;
} explaining;

static bool explain(void *data, tbp_diag *diag)
{
    explaining *task = data;
    finding *made = task->result;
    const tbp_document *doc = task->state->doc;
    if (made->part == PART_SPREADS)
        return tbp_find_spreads(task->state, made->launch, &task->parameters, &made->spreads, diag);
    if (made->part == PART_PREDICTION) {
        made->launch_row = (forecasts){doc, &made->about.modelled, 1};
        return tbp_explain_launch(doc, made->launch, &task->parameters, task->mode, NULL,
                                  task->earlier && !*task->earlier->failure ? &task->earlier->about
                                                                            : NULL,
                                  &made->about, diag);
    }

    kernel_caches one = {.kernel = tbp_value(doc->profile, made->launch, TBP_KERNEL)};
    made->caches.doc = doc;
    return TBP_PUSH(&made->caches.kernels, one, diag) &&
           tbp_cache_study_add(&made->caches.kernels.items->study, doc->profile, made->launch, NULL,
                               0, &task->parameters, diag);
}

/* A failure is kept too, or it would be tried again at once. */
static void finish_explaining(workspace *work, void *data, task_outcome outcome, const char *error)
{
    explaining *task = data;
    explain_state *state = explain_of(work);
    finding *made = task->result;
    state->awaited = NULL;
    free(task);
    if (outcome == TASK_SUPERSEDED) {
        free_finding(made);
        return;
    }

    if (outcome != TASK_DONE)
        snprintf(made->failure, sizeof made->failure, "%s",
                 outcome == TASK_FAILED ? error : "cancelled; change an assumption to try again");
    free_finding(state->findings[made->part]);
    state->findings[made->part] = made;
    work->list_is_stale = true;
}

static bool is_wanted(const workspace *work, const finding *found)
{
    const explain_state *state = explain_of(work);
    return found && found->part == parts[state->page] && found->launch == work->launch &&
           found->revision == state->revision;
}

void prepare_explanation(workspace *work)
{
    static const task_kind kind = {"Modelling", false, explain, finish_explaining};
    explain_state *state = explain_of(work);
    explain_part part = parts[state->page];
    follow_analysis(work);
    if (part == PART_COUNT || is_wanted(work, state->findings[part]) ||
        is_wanted(work, state->awaited))
        return;

    stop_task(work, TASK_SUPERSEDED);
    explaining *task = tbp_alloc(1, sizeof *task, &work->diag);
    finding *made = task ? tbp_alloc(1, sizeof *made, &work->diag) : NULL;
    if (!made) {
        free(task);
        return;
    }

    *made = (finding){part, work->launch, .revision = state->revision};
    *task = (explaining){work->state, state->parameters, state->mode, state->findings[part], made};
    state->awaited = made;
    start_task(work, &kind, task);
}
