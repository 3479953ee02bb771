#include "tui/browser/overrides.h"

#include "core/base/text.h"
#include "core/sampling/auto/by_hand.h"
#include "core/sampling/method.h"
#include "core/session/reasons.h"
#include "tui/base/user_path.h"
#include "tui/browser/questions.h"
#include "tui/views/explain.h"
#include "tui/views/listing.h"
#include "tui/workspace/dialog.h"
#include "tui/workspace/status.h"

static tbp_settings *draft_of(workspace *work)
{
    return &work->history.draft;
}

static bool add(workspace *work, tbp_override added)
{
    return tbp_override_add(draft_of(work), added, &work->diag);
}

static bool remove_if_there(workspace *work, tbp_override_kind kind, size_t subject)
{
    const tbp_override *found = tbp_override_find(draft_of(work), kind, subject);
    if (found)
        tbp_override_remove(draft_of(work), found);
    return found != NULL;
}

static bool is_in(const workspace *work, uint64_t launch, const tbp_cluster *a,
                  const tbp_cluster *b)
{
    const tbp_cluster *own = tbp_cluster_of(work->state->sample, launch);
    return own && (own == a || own == b);
}

/* Removes the overrides of one kind that lie within two clusters; returns how many. */
static size_t remove_within(workspace *work, tbp_override_kind kind, const tbp_cluster *a,
                            const tbp_cluster *b)
{
    tbp_settings *draft = draft_of(work);
    size_t before = draft->overrides.count;
    for (size_t i = before; i--;) {
        const tbp_override *override = &draft->overrides.items[i];
        bool is_pair = kind == TBP_SPLIT || kind == TBP_MERGE || kind == TBP_JOIN;
        if (override->kind == kind && is_in(work, override->subject, a, b) &&
            (!is_pair || is_in(work, override->other, a, b)))
            tbp_override_remove(draft, override);
    }
    return before - draft->overrides.count;
}

static void toggle_pin(workspace *work, const tbp_cluster *cluster)
{
    size_t launch = work->launch;
    if (remove_if_there(work, TBP_PIN, launch)) {
        say(work, "Launch %zu is no longer pinned", launch);
        keep_change(work, true);
    } else if (!refuse_unsimulable(work)) {
        remove_within(work, TBP_PIN, cluster, cluster);
        say(work, "Launch %zu is pinned", launch);
        keep_change(work, add(work, (tbp_override){TBP_PIN, .subject = launch}));
    }
}

/* Returns whether it is now there. */
static bool toggle(workspace *work, tbp_override_kind kind, size_t subject)
{
    bool removed = remove_if_there(work, kind, subject);
    keep_change(work, removed || add(work, (tbp_override){kind, .subject = subject}));
    return !removed;
}

static void toggle_communication(workspace *work)
{
    bool keeps = draft_of(work)->keep_communication ^= true;
    keep_change(work, true);
    say(work, "NCCL's and RCCL's kernels are %s; %s undoes that",
        keeps ? "in the plan" : "left out", key_for(work, ACT_UNDO).text);
}

static void toggle_exclusion(workspace *work)
{
    size_t kernel = current_kernel(work);
    if (work->state->study->communicates[kernel] &&
        !tbp_override_find(draft_of(work), TBP_EXCLUDE, kernel)) {
        toggle_communication(work);
        return;
    }

    bool excluded = toggle(work, TBP_EXCLUDE, kernel);
    say(work, "%s is %s; %s undoes that", work->doc->names[kernel].shortened,
        excluded ? "left out" : "back in the plan", key_for(work, ACT_UNDO).text);
}

/* Along the highest merge inside the cluster; one that was merged by hand falls apart instead. */
static void split(workspace *work, const tbp_cluster *cluster)
{
    const tbp_study *study = work->state->study;
    const tbp_dendrogram *tree = &tbp_group_of(study, cluster->members[0])->tree;
    size_t first = cluster->members[0], farthest = first;
    size_t own = tbp_seat_of(study, first), low = own, high = own;
    for (size_t i = 1; i < cluster->count; i++) {
        low = TBP_MIN(low, tbp_seat_of(study, cluster->members[i]));
        high = TBP_MAX(high, tbp_seat_of(study, cluster->members[i]));
    }

    size_t highest = tbp_common_merge(tree, low, high);
    for (size_t i = 1; farthest == first && i < cluster->count; i++)
        if ((tbp_seat_of(study, cluster->members[i]) < highest) != (own < highest))
            farthest = cluster->members[i];

    bool unmerged = remove_within(work, TBP_MERGE, cluster, cluster) > 0;
    if (!unmerged && farthest == first) {
        complain(work, "%s; %s forces one launch apart",
                 cluster->count > 1 ? "Its launches are all alike" : "It has one launch only",
                 key_for(work, ACT_FORCE).text);
        return;
    }

    say(work, "Cluster %zu is split", first);
    double threshold = tbp_kernel_threshold(draft_of(work), cluster->kernel, TBP_INTER);
    bool falls_apart = unmerged && (farthest == first || tree->heights[highest] > threshold);
    keep_change(work,
                falls_apart || add(work, (tbp_override){TBP_SPLIT, first, .other = farthest}));
}

/* The default method draws one more launch, and makes a cluster around it. */
static void split_by_drawing(workspace *work, const tbp_cluster *cluster)
{
    size_t drawn = tbp_launch_to_split(work->state->study, cluster);
    bool unjoined = remove_within(work, TBP_JOIN, cluster, cluster) > 0;
    if (!unjoined && drawn == TBP_NONE) {
        complain(work, "It has no other launch that could be simulated");
        return;
    }

    say(work, "Cluster %zu is split", (size_t)cluster->members[0]);
    keep_change(work, unjoined || add(work, (tbp_override){TBP_DRAW, .subject = drawn}));
}

size_t other_launch(const workspace *work)
{
    const tbp_cluster *own = current_cluster(work);
    if (work->selected != TBP_NONE && work->selected != work->launch &&
        tbp_is_studied(work->state->study, work->selected))
        return work->selected;

    const tbp_sample *sample = work->state->sample;
    if (own && tbp_is_automatic(&work->state->settings))
        return tbp_nearest_drawn(sample, work->launch);

    size_t nearest = TBP_NONE;
    double least = INFINITY;
    for (size_t i = 0; own && i < sample->clusters.count; i++) {
        size_t other = sample->clusters.items[i].representative;
        if (other == own->representative ||
            tbp_group_of(sample->study, other) != tbp_group_of(sample->study, work->launch))
            continue;
        double distance = tbp_launch_distance(sample->study, other, work->launch);
        if (distance < least) {
            least = distance;
            nearest = other;
        }
    }
    return nearest;
}

static void merge(workspace *work, const tbp_cluster *cluster)
{
    size_t other = other_launch(work);
    const tbp_cluster *partner =
        other == TBP_NONE ? NULL : tbp_cluster_of(work->state->sample, other);
    if (!partner || partner == cluster ||
        tbp_group_of(work->state->study, other) != tbp_group_of(work->state->study, work->launch)) {
        complain(work, "Merging needs another cluster of the same kernel; %s selects one",
                 key_for(work, ACT_SELECT).text);
        return;
    }

    /* Each of these would keep the two apart. */
    size_t dropped = remove_within(work, TBP_FORCE, cluster, partner);
    dropped += remove_within(work, TBP_PIN, partner, partner);
    dropped += remove_within(work, TBP_FORCE_BLOCKS, partner, partner);
    dropped += remove_within(work, TBP_ITERATIONS, partner, partner);
    say(work, "%zu and %zu are merged%s", (size_t)cluster->members[0], (size_t)partner->members[0],
        dropped ? ", without their pins" : "");

    tbp_override added = {TBP_MERGE, TBP_MIN(work->launch, other),
                          .other = TBP_MAX(work->launch, other)};
    if (tbp_is_automatic(&work->state->settings))
        added = (tbp_override){TBP_JOIN, work->launch, .other = other};
    work->selected = TBP_NONE;
    keep_change(work, add(work, added));
}

static void use_gpu(workspace *work, const char *description)
{
    tbp_gpu gpu = work->doc->profile->device;
    TBP_AUTOFREE char *expanded = expand_home(description, &work->diag);
    if (expanded && (!*description || tbp_gpu_load(expanded, &gpu, &work->diag))) {
        draft_of(work)->gpu = gpu;
        remember_gpu_file(work, expanded);
        keep_change(work, true);
    } else {
        show_error(work, work->diag.error);
    }
}

static void use_gpu_file(workspace *work, const char *path)
{
    if (*path)
        use_gpu(work, path);
}

static const char from_file[] = "/";

static void choose_gpu(workspace *work, const char *value)
{
    if (tbp_starts_with(value, from_file))
        open_prompt(work, "INI file, gpgpusim.config or log", "",
                    (dialog_handlers){.accept = use_gpu_file});
    else
        use_gpu(work, value);
}

static void add_gpu_item(workspace *work, const tbp_gpu *gpu, const char *remark, const char *value)
{
    add_item(work, 0, gpu->name,
             format_short("%3s SMs, %g MiB of L2%s", format_count(gpu->limits[TBP_GPU_SMS]).text,
                          (double)gpu->limits[TBP_GPU_L2_BYTES] / (1 << 20), remark)
                 .text,
             value);
}

static void ask_for_gpu(workspace *work)
{
    const tbp_profile *profile = work->doc->profile;
    open_menu(work, "Target GPU", (dialog_handlers){.accept = choose_gpu});
    if (profile->has_device)
        add_gpu_item(work, &profile->device, "; the profile's own", "");
    for (const tbp_resource *preset = tbp_gpu_presets; preset->name; preset++) {
        tbp_gpu gpu;
        if (tbp_gpu_load_resource(preset, &gpu, &work->diag))
            add_gpu_item(work, &gpu, "", gpu.name);
    }
    add_item(work, 0, "other", "from a file", from_file);
    select_item(work, draft_of(work)->gpu.name);
}

static void toggle_skipping(workspace *work)
{
    bool skips = draft_of(work)->skip_unsimulable ^= true;
    say(work, "Clusters on which the simulator would abort %s",
        skips ? "are left out" : "stop the plan");
    keep_change(work, true);
}

static void travel(workspace *work, int direction)
{
    history *past = &work->history;
    if (history_travel(past, direction, &work->diag))
        say(work, "%s; at step %zu of %zu", direction < 0 ? "Undone" : "Redone", past->position,
            past->steps.count - 1);
    else
        say(work, "Nothing to %s", direction < 0 ? "undo" : "redo");
}

static void cluster_event(workspace *work, action_id id)
{
    const tbp_cluster *cluster = current_cluster(work);
    bool is_automatic = tbp_is_automatic(&work->state->settings);
    if (!cluster)
        complain(work, "Launch %zu is left out of the plan", work->launch);
    else if (id == ACT_PIN)
        toggle_pin(work, cluster);
    else if (id != ACT_FORCE && !is_automatic && !tbp_uses_thresholds(&work->state->settings))
        complain(work, "The %s method forms its own clusters; %s chooses auto or tbpoint",
                 work->state->settings.method, key_for(work, ACT_METHOD).text);
    else if (id == ACT_SPLIT)
        (is_automatic ? split_by_drawing : split)(work, cluster);
    else if (id == ACT_MERGE)
        merge(work, cluster);
    else if (!refuse_unsimulable(work))
        say(work,
            toggle(work, TBP_FORCE, work->launch) ? "Launch %zu is forced"
                                                  : "Launch %zu is no longer forced",
            work->launch);
    work->awaits_cost = work->message_look != ROLE_WARNING;
}

bool override_event(workspace *work, const event *what)
{
    if (what->action >= ACT_PIN && what->action <= ACT_EXCLUDE && !current_list(work)->rows.count &&
        current_place(work)->view != VIEW_BLOCKS)
        complain(work, "No row is under the cursor");
    else if (what->action >= ACT_PIN && what->action <= ACT_FORCE)
        cluster_event(work, what->action);
    else if (what->action == ACT_EXCLUDE)
        toggle_exclusion(work);
    else if (what->action == ACT_SKIP_UNSIMULABLE)
        toggle_skipping(work);
    else if (what->action == ACT_ONLY)
        ask_for_selection(work);
    else if (what->action == ACT_METHOD)
        ask_for_method(work);
    else if (what->action == ACT_GPU)
        ask_for_gpu(work);
    else if (what->action == ACT_UNDO || what->action == ACT_REDO)
        travel(work, what->action == ACT_UNDO ? -1 : 1);
    else if (what->action == ACT_SELECT)
        work->selected = work->selected == work->launch ? TBP_NONE : work->launch;
    else
        return false;
    return true;
}
