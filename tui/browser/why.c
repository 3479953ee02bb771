/* Answers "why are these two launches apart?", feature by feature. */
#include "tui/browser/questions.h"

#include "core/sampling/method.h"
#include "tui/browser/overrides.h"
#include "tui/workspace/dialog.h"
#include "tui/workspace/status.h"
#include "tui/workspace/tasks.h"

#include <string.h>

static short_text feature_text(const tbp_profile *profile, size_t launch, tbp_feature feature)
{
    return format_feature(feature, tbp_feature_value(profile, launch, feature));
}

void add_gap_heading(workspace *work, size_t a, size_t b)
{
    add_line(work, ROLE_TITLE, "", "%12s %12s %8s  share of distance",
             format_short("launch %zu", a).text, format_short("launch %zu", b).text, "gap");
}

void add_gap(workspace *work, const char *name, const short_text values[2], double gap,
             double distance)
{
    enum { BAR_STEPS = 10 };
    static const char bar[] = "██████████";
    double share = distance > 0 ? gap * gap / (distance * distance) : 0;
    add_line(work, ROLE_TEXT, name, "%12s %12s %8.3f  %3.0f%% %.*s", values[0].text, values[1].text,
             gap, 100 * share, (int)(lround(share * BAR_STEPS) * (long)strlen(bar) / BAR_STEPS),
             bar);
}

static void add_features(workspace *work, size_t a, size_t b, double distance)
{
    const tbp_study *study = work->state->study;
    const tbp_group *group = tbp_group_of(study, a);
    add_gap_heading(work, a, b);
    for (int axis = 0; axis < group->feature_count; axis++) {
        tbp_feature feature = group->features[axis];
        short_text values[] = {feature_text(study->profile, a, feature),
                               feature_text(study->profile, b, feature)};
        add_gap(work, tbp_feature_name(feature), values,
                fabs(tbp_point_of(study, a).at[axis] - tbp_point_of(study, b).at[axis]), distance);
    }

    add_line(work, ROLE_QUIET, NULL,
             "A gap is a fraction of the kernel's mean, except that of the CoV.");
    add_line(work, ROLE_TEXT, NULL, "%s", "");
}

static void add_verdict(workspace *work, size_t a, size_t b, double distance)
{
    const tbp_analysis *state = work->state;
    const tbp_group *group = tbp_group_of(state->study, a);
    double joined_at = group->tree.heights[tbp_common_merge(
        &group->tree, tbp_seat_of(state->study, a), tbp_seat_of(state->study, b))];
    double threshold = tbp_kernel_threshold(&state->settings, group->kernel, TBP_INTER);
    bool together = state->sample->cluster_of[a] == state->sample->cluster_of[b];
    short_text limit = format_threshold(threshold);
    if (together != (joined_at <= threshold))
        add_line(work, ROLE_TITLE, NULL, "They are %.3f apart, and an override keeps them %s.",
                 distance, together ? "together" : "in different clusters");
    else if (together)
        add_line(work, ROLE_TITLE, NULL, "They are in one cluster: %.3f apart, within inter %s.",
                 distance, limit.text);
    else if (threshold == TBP_OFF)
        add_line(work, ROLE_TITLE, NULL, "They are %.3f apart, but inter-launch sampling is off.",
                 distance);
    else if (distance > threshold)
        add_line(work, ROLE_TITLE, NULL, "They are %.3f apart, which is more than inter %s.",
                 distance, limit.text);
    else
        add_line(
            work, ROLE_TITLE, NULL,
            "They are only %.3f apart, but every pair in a cluster must be within inter %s, and "
            "other members of theirs are not.",
            distance, limit.text);
    add_line(work, ROLE_TEXT, NULL, "The dendrogram joins them at %.4g.", joined_at);
}

void show_why(workspace *work)
{
    stop_task(work, TASK_SUPERSEDED); /* which may replace the analysis */
    const tbp_analysis *state = work->state;
    if (tbp_is_automatic(&state->settings) && current_cluster(work)) {
        show_why_drawn(work);
        return;
    }

    size_t a = work->launch, b = other_launch(work);
    if (b == TBP_NONE) {
        complain(work, "No other cluster of this kernel is near; %s selects a launch to compare",
                 key_for(work, ACT_SELECT).text);
        return;
    }

    open_page(work, format_short("Launches %zu and %zu", a, b).text, NULL);
    if (!tbp_cluster_of(state->sample, a) || !tbp_cluster_of(state->sample, b)) {
        add_line(work, ROLE_TEXT, NULL,
                 "One of them is left out of the plan, so it is in no cluster.");
    } else if (state->sample->picked_on) {
        add_line(work, ROLE_TEXT, NULL, "The %s method, which looks at %s, put them in %s.",
                 state->settings.method, state->sample->picked_on,
                 state->sample->cluster_of[a] == state->sample->cluster_of[b]
                     ? "one cluster"
                     : "different clusters");
    } else if (tbp_group_of(state->study, a) != tbp_group_of(state->study, b)) {
        add_line(work, ROLE_TEXT, NULL, "They are %s, and those never share a cluster.",
                 tbp_group_of(state->study, a)->kernel != tbp_group_of(state->study, b)->kernel
                     ? "launches of different kernels"
                     : "measured in different ways");
    } else {
        double distance = tbp_launch_distance(state->study, a, b);
        add_features(work, a, b, distance);
        add_verdict(work, a, b, distance);
    }
}
