/* Answers "why?" under the default method: for a launch's being drawn or not, and trait by trait.
 */
#include "tui/browser/questions.h"

#include "core/sampling/auto/forecast.h"
#include "core/session/reasons.h"
#include "tui/workspace/dialog.h"
#include "tui/workspace/status.h"
#include "tui/workspace/tasks.h"

typedef struct {
    const tbp_analysis *state;
    tbp_reasons found;
} reasoning;

static const char *why_drawn(const tbp_analysis *state, const tbp_cluster *cluster)
{
    size_t launch = cluster->representative;
    if (tbp_is_pinned(&state->settings, launch))
        return "you have pinned or forced it";
    if (tbp_override_find(&state->settings, TBP_DRAW, launch))
        return "you have split a cluster";
    if (state->kernels.items[cluster->kernel].clusters == 1)
        return "every kernel needs one, and it is typical of this kernel";
    return "it was the typical launch of a kind that cut the error most for its work";
}

static const char *why_no_more(const tbp_analysis *state, size_t kernel)
{
    if (tbp_override_find(&state->settings, TBP_KERNEL_ERROR, kernel))
        return "its kernel reached the error that you dialled without it";
    if (state->sample->ran_out)
        return "the budget went to draws that bought more";
    return "other draws bought more, and reached the error that is aimed at";
}

static void add_decision(workspace *work, const tbp_analysis *state, size_t launch)
{
    const tbp_cluster *cluster = tbp_cluster_of(state->sample, launch);
    if (cluster->representative == launch) {
        add_line(work, ROLE_TITLE, NULL, "Launch %zu is drawn: %s.", launch,
                 why_drawn(state, cluster));
        add_line(work, ROLE_TEXT, NULL, "It stands for %s %s, with a weight of %s.",
                 format_count(cluster->count).text, plural(cluster->count, "launch", "launches"),
                 format_real(cluster->weight).text);
        return;
    }

    bool aborts = tbp_has_flag(state->doc->profile, launch, TBP_FLAG_UNSIMULABLE);
    add_line(work, ROLE_TITLE, NULL, "Launch %zu is not drawn: %s.", launch,
             aborts ? "the simulator would abort on it" : why_no_more(state, cluster->kernel));
    add_line(work, ROLE_TEXT, NULL, "Launch %zu stands for it.", cluster->representative);
}

static void add_change(workspace *work, const char *label, const tbp_prospect *now,
                       const tbp_prospect *otherwise)
{
    add_line(work, ROLE_TEXT, label, "sample %s, error %s",
             format_change(tbp_prospect_sample(now), tbp_prospect_sample(otherwise)).text,
             format_change(tbp_prospect_error(now), tbp_prospect_error(otherwise)).text);
}

static void add_alternative(workspace *work, const tbp_analysis *state, const tbp_reasons *found)
{
    const tbp_cluster *cluster = tbp_cluster_of(state->sample, found->launch);
    const tbp_prospect *kernels = state->sample->prospects;
    tbp_prospect total = tbp_prospect_total(kernels, state->doc->profile->kernels.strings.count);
    add_line(work, ROLE_TEXT, NULL, "%s",
             cluster->representative == found->launch ? "Were its cluster merged with the nearest:"
                                                      : "Were it drawn too:");
    add_change(work, "  its kernel", &kernels[cluster->kernel], &found->kernel_otherwise);
    add_change(work, "  the plan", &total, &found->plan_otherwise);
}

/* Where work is measured in durations, the operator's input shapes take the place of a block's
 * work. */
static const char *trait_name(const tbp_study *study, tbp_trait trait)
{
    static const char *const names[TBP_TRAIT_COUNT] = {
        "expected time", "blocks",   "work a block",   "requests an inst",
        "block CoV",     "position", "first of kernel"};
    bool is_operator =
        trait == TBP_TRAIT_BLOCK_WORK && !tbp_has_column(study->profile, TBP_WARP_INSTS);
    return is_operator ? "operator" : names[trait];
}

static short_text trait_text(const tbp_study *study, const tbp_unit *unit, tbp_trait trait)
{
    const tbp_profile *profile = study->profile;
    double insts = tbp_real(tbp_value(profile, unit->id, TBP_WARP_INSTS));
    const char *operation = tbp_text(profile, unit->id, TBP_OPERATOR);
    switch (trait) {
    case TBP_TRAIT_SIZE:
        return study->work_unit == TBP_WORK_DURATION ? format_seconds(unit->size * 1e-9)
                                                     : format_amount(round(unit->size));
    case TBP_TRAIT_BLOCKS:
        return format_count(tbp_value(profile, unit->id, TBP_BLOCKS));
    case TBP_TRAIT_BLOCK_WORK:
        if (isnan(insts))
            return format_short("%.12s", operation ? operation : "-");
        return format_amount(round(insts / tbp_real(tbp_value(profile, unit->id, TBP_BLOCKS))));
    case TBP_TRAIT_MEMORY:
        return format_real(tbp_real(tbp_value(profile, unit->id, TBP_MEM_REQUESTS)) / insts);
    case TBP_TRAIT_VARIATION:
        return format_real(tbp_feature_value(profile, unit->id, TBP_FEATURE_BLOCK_VARIATION));
    case TBP_TRAIT_POSITION:
        return format_percent(100 * (double)unit->id / (double)profile->launch_count);
    default:
        return format_short("%s", tbp_place_of(study, unit->id) ? "no" : "yes");
    }
}

static void add_traits(workspace *work, const tbp_analysis *state, const tbp_reasons *found)
{
    const tbp_unit *a = found->units, *b = a + 1;
    double squared_distance = tbp_squared_gap(&a->traits, &b->traits);
    add_gap_heading(work, a->id, b->id);
    for (tbp_trait trait = 0; (int)trait < TBP_TRAIT_COUNT; trait++) {
        short_text texts[] = {trait_text(state->study, a, trait),
                              trait_text(state->study, b, trait)};
        double gap = fabs((double)a->traits.at[trait] - b->traits.at[trait]);
        if (gap > 0 || *texts[0].text != '-')
            add_gap(work, trait_name(state->study, trait), texts, gap, sqrt(squared_distance));
    }

    add_line(work, ROLE_TEXT, NULL,
             "They are in %s. Time over expected time should differ by about %s.",
             tbp_cluster_of(state->sample, a->id) == tbp_cluster_of(state->sample, b->id)
                 ? "one cluster"
                 : "different clusters",
             format_percent(100 * found->difference).text);
}

static bool reason(void *data, tbp_diag *diag)
{
    reasoning *task = data;
    return tbp_find_reasons(task->state, &task->found, diag);
}

static void finish_reasoning(workspace *work, void *data, task_outcome outcome, const char *error)
{
    TBP_AUTOFREE reasoning *task = data;
    if (outcome == TASK_FAILED)
        show_error(work, error);
    if (outcome != TASK_DONE)
        return;

    const tbp_reasons *found = &task->found;
    open_page(work, format_short("Launch %zu", found->launch).text, NULL);
    add_decision(work, task->state, found->launch);
    if (found->has_alternative)
        add_alternative(work, task->state, found);
    if (found->other == TBP_NONE)
        return;

    add_line(work, ROLE_TEXT, NULL, "%s", "");
    if (tbp_group_of(task->state->study, found->launch) ==
        tbp_group_of(task->state->study, found->other))
        add_traits(work, task->state, found);
    else
        add_line(work, ROLE_TEXT, NULL,
                 "Launch %zu is of another kernel, or measured otherwise, so the two never share a "
                 "cluster.",
                 found->other);
}

void show_why_drawn(workspace *work)
{
    static const task_kind kind = {"Trying the other choice", true, reason, finish_reasoning};
    const tbp_sample *sample = work->state->sample;
    size_t other = current_cluster(work)->representative;
    if (work->selected != TBP_NONE && work->selected != work->launch &&
        tbp_cluster_of(sample, work->selected))
        other = work->selected;
    else if (other == work->launch)
        other = tbp_nearest_drawn(sample, work->launch);

    reasoning asked = {work->state, {.launch = work->launch, .other = other}};
    reasoning *task = tbp_copy(&asked, 1, sizeof asked, &work->diag);
    if (task)
        start_task(work, &kind, task);
}
