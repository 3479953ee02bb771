#include "core/plan/refine.h"

#define COPY_VECTOR(vector, diag)          \
    ((vector)->capacity = (vector)->count, \
     ((vector)->items =                    \
          tbp_copy((vector)->items, (vector)->count, sizeof *(vector)->items, diag)))

static bool append_copy(tbp_plan *plan, size_t index, uint64_t job, tbp_diag *diag)
{
    tbp_slice copy = plan->slices.items[index];
    copy.job = job;
    /* No short cut: whatever fails, none of them may still point at the original's. */
    bool ok = COPY_VECTOR(&copy.blocks, diag) != NULL;
    ok &= COPY_VECTOR(&copy.regions, diag) != NULL;
    ok &= COPY_VECTOR(&copy.epoch_insts, diag) != NULL;
    ok &= COPY_VECTOR(&copy.windows, diag) != NULL;
    if (ok && TBP_PUSH(&plan->slices, copy, diag))
        return true;
    tbp_slice_free(&copy);
    return false;
}

/* The slices that ran before it in its job come along, as they warmed its caches. */
static bool append_job(tbp_plan *plan, size_t index, uint64_t job, tbp_diag *diag)
{
    for (size_t i = 0; i <= index; i++) {
        if (plan->slices.items[i].job != plan->slices.items[index].job)
            continue;
        if (!append_copy(plan, i, job, diag))
            return false;
        plan->slices.items[plan->slices.count - 1].warmup = i < index;
    }
    plan->slices.items[index].warmup = true;
    for (tbp_slice *slice = plan->slices.items; slice < TBP_END(&plan->slices); slice++)
        if (slice->doubt.like == index)
            slice->doubt.like = plan->slices.count - 1;
    return true;
}

static bool lengthen(tbp_slice *slice, tbp_plan_region *region, tbp_diag *diag)
{
    uint64_t epoch = slice->epoch_blocks, so_far = region->measured.last + 1;
    tbp_range kept = region->blocks;
    uint64_t more = so_far > kept.first ? tbp_divide_up(so_far - kept.first, epoch) * epoch : 0;
    /* The region's last epoch is simulated in any case. */
    region->sampled = more && so_far + more + epoch <= kept.last;
    if (region->sampled) {
        region->measured = (tbp_range){region->measured.first + more, region->measured.last + more};
        kept.last = region->measured.last;
    }
    return TBP_PUSH(&slice->blocks, kept, diag);
}

static void join_blocks(tbp_slice *slice)
{
    slice->blocks.count = tbp_join_ranges(slice->blocks.items, slice->blocks.count);
    if (tbp_slice_block_count(slice) == slice->launch_blocks)
        slice->blocks.count = slice->epoch_insts.count = slice->windows.count = 0;
}

/* Adds a window after a run of adjoining ones, which hands it its share of the run's weight. */
static void extend_run(tbp_slice *slice, size_t first, tbp_range added)
{
    tbp_window *windows = slice->windows.items;
    size_t last = slice->windows.count - 1;
    double insts = fmax(tbp_slice_insts_of(slice, added), 1), stood_for = 0, variance = 0;
    double part =
        (double)tbp_range_size(added) / (double)(added.last + 1 - windows[first].blocks.first);
    for (size_t i = first; i <= last; i++) {
        double own = fmax(tbp_slice_insts_of(slice, windows[i].blocks), 1);
        stood_for += windows[i].weight * own;
        variance += pow(windows[i].doubt.deviation * own, 2);
        windows[i].weight *= 1 - part;
        windows[i].doubt.deviation *= 1 - part;
    }
    windows[slice->windows.count++] = (tbp_window){
        added, part * stood_for / insts, {.deviation = sqrt(part * (1 - part) * variance) / insts}};
}

/* Each run of windows grows to twice its length, as far as the next and the closing epoch allow. */
static bool widen_windows(tbp_slice *slice, tbp_diag *diag)
{
    size_t count = slice->windows.count, run = 0;
    double skipped = 1 - tbp_slice_share(slice);
    uint64_t closing = (slice->launch_blocks / slice->epoch_blocks - 1) * slice->epoch_blocks;
    tbp_window *old = tbp_copy(slice->windows.items, count, sizeof *old, diag);
    size_t *moved_to = tbp_alloc(count, sizeof *moved_to, diag);
    bool ok = old && moved_to && TBP_RESERVE(&slice->windows, 2 * count, diag);
    slice->windows.count = 0;
    for (size_t i = 0; ok && i < count; i++) {
        uint64_t next = old[i].blocks.last + 1,
                 end = i + 1 < count ? old[i + 1].blocks.first : closing;
        slice->windows.items[moved_to[i] = slice->windows.count++] = old[i];
        if (next >= TBP_MIN(end, slice->launch_blocks))
            continue;
        tbp_range added = {
            next,
            TBP_MIN(2 * next - old[run].blocks.first, TBP_MIN(end, slice->launch_blocks)) - 1};
        extend_run(slice, moved_to[run], added);
        ok = TBP_PUSH(&slice->blocks, added, diag);
        run = i + 1;
    }
    join_blocks(slice);
    double left = skipped > 0 ? (1 - tbp_slice_share(slice)) / skipped : 0;
    for (tbp_window *window = slice->windows.items; ok && window < TBP_END(&slice->windows);
         window++) {
        window->weight *= left;
        window->doubt.deviation *= left;
        window->doubt.like = moved_to[window->doubt.like];
    }
    free(old);
    free(moved_to);
    return ok;
}

/* Appends a copy that looks longer at its unsettled regions or, with `widen`, through its windows.
 */
static bool refine_slice(tbp_plan *plan, size_t index, const tbp_projection *projection, bool widen,
                         uint64_t job, tbp_diag *diag)
{
    if (!append_job(plan, index, job, diag))
        return false;
    tbp_slice *slice = &plan->slices.items[plan->slices.count - 1];
    double launch_work = slice->work / tbp_slice_share(slice);
    bool ok = !widen || widen_windows(slice, diag);
    for (const tbp_unsettled *found = projection->unsettled.items;
         ok && found < TBP_END(&projection->unsettled); found++)
        ok = found->slice != index || lengthen(slice, &slice->regions.items[found->region], diag);
    join_blocks(slice);
    slice->work = launch_work * tbp_slice_share(slice);
    return ok;
}

bool tbp_plan_refine(tbp_plan *plan, const tbp_projection *projection, tbp_diag *diag)
{
    /* Of the variance, in percent: less is not worth simulating a slice again. */
    static const double WORTH_WIDENING = 5;
    uint64_t job = 0;
    for (size_t i = 0; i < plan->slices.count; i++)
        job = TBP_MAX(job, plan->slices.items[i].job + 1);
    const tbp_unsettled *unsettled = projection->unsettled.items;
    for (size_t i = 0; i < projection->unsettled.count; i++)
        if ((!i || unsettled[i].slice != unsettled[i - 1].slice) &&
            !refine_slice(plan, unsettled[i].slice, projection, false, job++, diag))
            return false;
    for (const tbp_error_source *source = projection->sources.items;
         source < TBP_END(&projection->sources); source++)
        if (source->blocks >= WORTH_WIDENING &&
            !refine_slice(plan, source->slice, projection, true, job++, diag))
            return false;
    return true;
}
