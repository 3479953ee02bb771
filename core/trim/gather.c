#include "core/trim/gather.h"

#include "core/plan/recall.h"
#include "core/trace/launch.h"
#include "core/trim/located.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* The share by which a stand-in's rate may differ when its size does so e-fold. */
static const double SIZE_SENSITIVITY = 0.1;

enum { REPLACEMENTS_NAMED = 5, NUMBERS_NAMED = 40 };

typedef struct {
    tbp_plan *plan;
    const tbp_profile *profile;
    const tbp_trim_order *order;
    tbp_located found;
    tbp_builder *counted;

    /* For replacing launches; made when the first has to be. */
    tbp_recalled clusters;
    bool *is_traced, *is_traceable; /* by launch, of those that are neither planned nor unusable */

    size_t replaced;
    TBP_VECTOR(size_t) lost; /* slices */
    TBP_VECTOR(uint64_t) to_trace;
    char first_loss[TBP_MESSAGE_MAX / 2];
} gatherer;

static bool add_counts(gatherer *in, const tbp_slice *slice, size_t trace, const tbp_trace *opened,
                       const tbp_tally *tally, tbp_diag *diag)
{
    tbp_launch launch = tbp_launch_of_header(tbp_trace_header_of(opened),
                                             tbp_shelf_entry(&in->found.shelf, trace)->file);
    tbp_add_tally(&launch, tally);
    launch.values[TBP_CALL] = slice->launch;
    return tbp_builder_add(in->counted, &launch, &tally->blocks, diag);
}

/* Fails, with the cause in the error, if the trace is of no use. */
static bool count_trace(gatherer *in, const tbp_slice *slice, size_t trace, tbp_diag *diag)
{
    TBP_AUTO(tbp_tally) tally = {0};
    TBP_AUTOFREE char *path = tbp_shelf_path(&in->found.shelf, trace, diag);
    TBP_AUTOPTR(tbp_trace) opened = path ? tbp_trace_open(path, diag) : NULL;
    if (!opened || !tbp_trace_tally(opened, &tally, diag))
        return false;

    if (tally.flaw[0])
        return tbp_fail(diag, "%s: the simulator would abort on it: %s", path, tally.flaw);
    if (tally.is_incomplete)
        return tbp_fail(diag, "%s: it is cut off, since a warp never exits", path);
    return add_counts(in, slice, trace, opened, &tally, diag);
}

static bool record_trace(gatherer *in, tbp_slice *slice, size_t trace, tbp_diag *diag)
{
    const tbp_shelf *shelf = &in->found.shelf;
    return tbp_slice_set_trace(slice, in->plan, tbp_shelf_list(shelf, trace)->source,
                               tbp_shelf_entry(shelf, trace)->file, diag);
}

static bool prepare_stand_ins(gatherer *in, tbp_diag *diag)
{
    const tbp_matching *matching = &in->found.matching;
    size_t count = in->profile->launch_count;
    if (in->is_traceable)
        return true;

    in->is_traced = tbp_alloc(count, sizeof *in->is_traced, diag);
    in->is_traceable = tbp_mark_planned(in->plan, diag);
    if (!in->is_traced || !in->is_traceable)
        return false;

    for (size_t launch = 0; launch < count; launch++) {
        bool is_planned = in->is_traceable[launch];
        in->is_traced[launch] = !is_planned && matching->traces[launch] != TBP_NONE;
        in->is_traceable[launch] = !is_planned && tbp_known(matching->numbering.numbers[launch]);
    }
    return tbp_recall(in->plan, in->profile, &in->clusters, diag);
}

/* The stand-in is weighted to stand for the same work. */
static void replace_launch(gatherer *in, size_t index, size_t stand_in)
{
    tbp_plan *plan = in->plan;
    tbp_slice *slice = &plan->slices.items[index];
    double ratio = tbp_recalled_size(&in->clusters, slice->launch) /
                   tbp_recalled_size(&in->clusters, stand_in);
    for (tbp_slice *other = plan->slices.items; other < TBP_END(&plan->slices); other++)
        if (other->doubt.like == index)
            other->doubt.ratio *= ratio;
    slice->doubt.ratio /= ratio;
    slice->weight *= ratio;
    slice->doubt.deviation =
        hypot(slice->doubt.deviation * ratio, slice->weight * SIZE_SENSITIVITY * log(ratio));

    slice->work = (double)tbp_work(in->clusters.study, stand_in);
    tbp_slice_describe(slice, in->profile, stand_in, &plan->gpu);
}

/* A traced member if there is one, or else one that can be traced. TBP_NONE if there is neither. */
static size_t take_stand_in(gatherer *in, size_t launch)
{
    size_t stand_in = tbp_find_stand_in(&in->clusters, launch, in->is_traced);
    if (stand_in == TBP_NONE)
        stand_in = tbp_find_stand_in(&in->clusters, launch, in->is_traceable);
    if (stand_in != TBP_NONE)
        in->is_traced[stand_in] = in->is_traceable[stand_in] = false;
    return stand_in;
}

/*
 * Asks for a launch to be traced next. The plan keeps its number, so that an export asks for the
 * same.
 */
static bool ask_for(gatherer *in, tbp_slice *slice, tbp_diag *diag)
{
    slice->source_id = in->found.matching.numbering.numbers[slice->launch];
    return TBP_PUSH(&in->to_trace, slice->source_id, diag);
}

/* A launch that has no stand-in is traced again, unless the tracer gives it no number. */
static bool give_up(gatherer *in, size_t index, const char *cause, bool was_traced, tbp_diag *diag)
{
    size_t launch = in->plan->slices.items[index].launch;
    uint64_t number = in->found.matching.numbering.numbers[launch];
    if (tbp_known(number) && !in->order->skip_unsimulable) {
        if (was_traced)
            tbp_warn(diag,
                     "%s; no other launch is like it, so trace it again or give --skip-unsimulable",
                     cause);
        return ask_for(in, &in->plan->slices.items[index], diag);
    }

    if (!in->lost.count)
        snprintf(in->first_loss, sizeof in->first_loss, "%.1000s", cause);
    return TBP_PUSH(&in->lost, index, diag);
}

static bool gather_slice(gatherer *in, size_t index, tbp_diag *diag)
{
    const tbp_matching *matching = &in->found.matching;
    tbp_slice *slice = &in->plan->slices.items[index];
    for (size_t trace = in->found.traces[index];;) {
        if (trace != TBP_NONE && count_trace(in, slice, trace, diag))
            return record_trace(in, slice, trace, diag);

        char cause[TBP_MESSAGE_MAX];
        if (trace == TBP_NONE)
            tbp_explain_missing(matching, in->profile, slice->launch, diag);
        memcpy(cause, diag->error, sizeof cause);
        if (!tbp_progress(diag, "replacing launches", 0, 0) || !prepare_stand_ins(in, diag))
            return false;

        size_t stand_in = slice->warmup ? TBP_NONE : take_stand_in(in, slice->launch);
        if (stand_in == TBP_NONE)
            return give_up(in, index, cause, trace != TBP_NONE, diag);
        if (++in->replaced <= REPLACEMENTS_NAMED)
            tbp_warn(diag, "%s; launch %zu of the same cluster takes its place", cause, stand_in);
        replace_launch(in, index, stand_in);

        trace = matching->traces[stand_in];
        if (trace == TBP_NONE)
            return ask_for(in, slice, diag);
    }
}

static void leave_out(tbp_plan *plan, size_t index)
{
    tbp_slice *slice = &plan->slices.items[index];
    if (!slice->warmup) {
        tbp_plan_kernel *kernel = &plan->kernels.items[slice->kernel];
        uint64_t work = TBP_MIN((uint64_t)(slice->weight * slice->work), plan->work);
        kernel->launches -= TBP_MIN(slice->cluster_launches, kernel->launches);
        kernel->thread_insts = kernel->warp_insts = TBP_UNKNOWN;
        plan->work -= work;
        plan->left_out_work += work;
    }

    tbp_slice_free(slice);
    memmove(slice, slice + 1, (--plan->slices.count - index) * sizeof *slice);
    for (tbp_slice *other = plan->slices.items; other < TBP_END(&plan->slices); other++) {
        if (other->doubt.like == index)
            other->doubt = (tbp_doubt){.deviation = other->doubt.deviation};
        other->doubt.like -= other->doubt.like > index;
    }
}

static bool leave_out_lost(gatherer *in, tbp_diag *diag)
{
    tbp_plan *plan = in->plan;
    double work = 0;
    bool is_mixed = false;
    for (size_t i = 0; i < in->lost.count; i++) {
        const tbp_slice *slice = &plan->slices.items[in->lost.items[i]];
        work += slice->weight * slice->work;
        is_mixed |= plan->kernels.items[slice->kernel].mixed;
    }

    char loss[TBP_MESSAGE_MAX];
    snprintf(loss, sizeof loss, "no launch can be simulated of %zu clusters, %.1f%% of the work",
             in->lost.count, 100 * work / fmax((double)plan->work, 1));
    if (is_mixed || in->lost.count == plan->slices.count)
        return tbp_fail(diag, "%s (%s); trace again, or plan without those kernels", loss,
                        in->first_loss);
    if (!in->order->skip_unsimulable)
        return tbp_fail(diag, "%s (%s); --skip-unsimulable leaves them out", loss, in->first_loss);

    for (size_t i = in->lost.count; i--;)
        leave_out(plan, in->lost.items[i]);
    tbp_set_error(diag, "%s, so they are left out and will not be projected", loss);
    return tbp_pool_add(&plan->warnings, diag->error, &(size_t){0}, diag);
}

static char *list_next(gatherer *in, tbp_diag *diag)
{
    char text[NUMBERS_NAMED * 24] = "", *end = text;
    size_t count = in->to_trace.count;
    tbp_sort(in->to_trace.items, count, sizeof(uint64_t), tbp_compare_counts);
    for (size_t i = 0; i < count && i < NUMBERS_NAMED; i++)
        end += sprintf(end, "%s%" PRIu64, i ? " " : "", in->to_trace.items[i]);
    if (count > NUMBERS_NAMED)
        return tbp_format(diag, "%s and %zu more", text, count - NUMBERS_NAMED);
    return tbp_format(diag, "%s", text);
}

/* Traces are recorded anew, so that a plan names only the lists that it needs. */
static void forget_traces(tbp_plan *plan)
{
    tbp_pool_free(&plan->trace_lists);
    tbp_pool_free(&plan->trace_files);
    plan->trace_lists = plan->trace_files = (tbp_pool){0};
    for (size_t i = 0; i < plan->slices.count; i++)
        plan->slices.items[i].has_trace = false;
}

static bool gather(gatherer *in, char **next, tbp_diag *diag)
{
    tbp_plan *plan = in->plan;
    if (!tbp_locate_traces(plan, in->profile, &in->order->tracing, true, &in->found, diag))
        return false;

    forget_traces(plan);
    for (size_t index = 0; index < plan->slices.count; index++)
        if (!gather_slice(in, index, diag))
            return false;
    if (in->replaced > REPLACEMENTS_NAMED)
        tbp_warn(diag, "%zu more launches were replaced so", in->replaced - REPLACEMENTS_NAMED);

    if (in->lost.count && !leave_out_lost(in, diag))
        return false;
    return !in->to_trace.count || (*next = list_next(in, diag)) != NULL;
}

tbp_profile *tbp_gather_traces(tbp_plan *plan, const tbp_profile *profile,
                               const tbp_trim_order *order, char **next, tbp_diag *diag)
{
    gatherer in = {.plan = plan,
                   .profile = profile,
                   .order = order,
                   .counted = tbp_builder_new(TBP_TRACED_FORMAT, diag)};
    bool ok = in.counted && gather(&in, next, diag);
    tbp_located_free(&in.found);
    tbp_recalled_free(&in.clusters);
    free(in.is_traced);
    free(in.is_traceable);
    free(in.lost.items);
    free(in.to_trace.items);
    if (ok)
        return tbp_builder_finish(in.counted);

    tbp_builder_free(in.counted);
    return NULL;
}
