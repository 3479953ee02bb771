#include "core/estimate/refine.h"

#include "core/sampling/auto/constants.h"

static bool append_copy(tbp_plan *plan, size_t index, uint64_t job, tbp_diag *diag)
{
    tbp_slice copy;
    bool ok = tbp_slice_copy(&copy, &plan->slices.items[index], diag);
    copy.job = job;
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

static void make_whole(tbp_slice *slice)
{
    slice->blocks.count = slice->epoch_insts.count = slice->windows.count = 0;
}

static void join_blocks(tbp_slice *slice)
{
    slice->blocks.count = tbp_join_ranges(slice->blocks.items, slice->blocks.count);
    if (tbp_slice_block_count(slice) == slice->launch_blocks)
        make_whole(slice);
}

/*
 * The predictor of a range's time: its instructions, plus one a block, since a block may have none.
 */
static double load_of(const tbp_slice *slice, tbp_range blocks)
{
    return tbp_slice_insts_of(slice, blocks) + (double)tbp_range_size(blocks);
}

static double skipped_load(const tbp_slice *slice, tbp_range blocks)
{
    double load = load_of(slice, blocks);
    for (const tbp_range *kept = slice->blocks.items; kept < TBP_END(&slice->blocks); kept++) {
        tbp_range both = {TBP_MAX(kept->first, blocks.first), TBP_MIN(kept->last, blocks.last)};
        load -= both.first <= both.last ? load_of(slice, both) : 0;
    }
    return fmax(load, 0);
}

/* The load that the windows from `first` on stand for. */
static double load_stood_for(const tbp_slice *slice, size_t first)
{
    double load = 0;
    for (size_t i = first; i < slice->windows.count; i++)
        load += slice->windows.items[i].weight * load_of(slice, slice->windows.items[i].blocks);
    return load;
}

static void scale_windows(tbp_slice *slice, size_t first, double factor)
{
    for (size_t i = first; i < slice->windows.count; i++) {
        slice->windows.items[i].weight *= factor;
        slice->windows.items[i].doubt.deviation *= factor;
    }
}

/*
 * Adds a window after a run of adjoining ones, and shares the run's weight by load. The run stood
 * for the added blocks, being nearest to them, and no longer does. Gives the load that it had no
 * weight left for, which the next run stood for and is `owed` to that.
 */
static double extend_run(tbp_slice *slice, size_t first, tbp_range added, double owed)
{
    /* Should every run be used up, they still stand for what is skipped elsewhere. */
    static const double LEAST_LEFT = 1e-6;
    tbp_window *windows = slice->windows.items;
    double load = load_of(slice, added), stood_for = load_stood_for(slice, first), variance = 0;
    double part = load / load_of(slice, (tbp_range){windows[first].blocks.first, added.last});
    for (size_t i = first; i < slice->windows.count; i++)
        variance += pow(windows[i].doubt.deviation * load_of(slice, windows[i].blocks), 2);
    scale_windows(slice, first, 1 - part);
    windows[slice->windows.count++] = (tbp_window){
        added, part * stood_for / load, {.deviation = sqrt(part * (1 - part) * variance) / load}};

    owed += skipped_load(slice, added);
    if (stood_for > 0)
        scale_windows(slice, first, fmax(1 - owed / stood_for, LEAST_LEFT));
    return fmax(owed - stood_for, 0);
}

/* The block at which a window must stop growing: the next one's first, or the closing epoch's. */
static uint64_t limit_of(const tbp_slice *slice, const tbp_window *window, const tbp_window *end)
{
    return window + 1 < end
               ? window[1].blocks.first
               : (slice->launch_blocks / slice->epoch_blocks - 1) * slice->epoch_blocks;
}

static bool can_widen(const tbp_slice *slice)
{
    const tbp_window *end = TBP_END(&slice->windows);
    for (const tbp_window *window = slice->windows.items; window < end; window++) {
        uint64_t next = window->blocks.last + 1, limit = limit_of(slice, window, end);
        if (next < limit && skipped_load(slice, (tbp_range){next, limit - 1}) > 0)
            return true;
    }
    return false;
}

/* Each run of windows grows to twice its length, as far as the next and the closing epoch allow. */
static bool widen_windows(tbp_slice *slice, tbp_diag *diag)
{
    size_t count = slice->windows.count, run = 0;
    tbp_range launch = {0, slice->launch_blocks - 1};
    double coverage = load_stood_for(slice, 0) / fmax(skipped_load(slice, launch), 1);
    TBP_AUTOFREE tbp_window *old = tbp_copy(slice->windows.items, count, sizeof *old, diag);
    TBP_AUTOFREE size_t *moved_to = tbp_alloc(count, sizeof *moved_to, diag);
    bool ok = old && moved_to && TBP_RESERVE(&slice->windows, 2 * count, diag);
    slice->windows.count = 0;

    double owed = 0;
    for (size_t i = 0; ok && i < count; i++) {
        uint64_t next = old[i].blocks.last + 1, limit = limit_of(slice, old + i, old + count);
        slice->windows.items[moved_to[i] = slice->windows.count++] = old[i];
        if (next >= limit)
            continue;
        tbp_range added = {next, TBP_MIN(2 * next - old[run].blocks.first, limit) - 1};
        owed = extend_run(slice, moved_to[run], added, owed);
        ok = TBP_PUSH(&slice->blocks, added, diag);
        run = i + 1;
    }

    join_blocks(slice);
    double stood_for = load_stood_for(slice, 0);
    if (stood_for > 0)
        scale_windows(slice, 0, coverage * skipped_load(slice, launch) / stood_for);
    for (size_t i = 0; ok && i < slice->windows.count; i++)
        slice->windows.items[i].doubt.like = moved_to[slice->windows.items[i].doubt.like];
    return ok;
}

/* About its middle, as far as the first and last iterations allow. Gives the iterations now left
 * out. */
static uint64_t lengthen_cut(tbp_loop_cut *cut, uint64_t factor)
{
    uint64_t before = tbp_cut_iterations(cut);
    uint64_t iterations = TBP_MIN(tbp_multiply(before, factor), cut->trips);
    uint64_t earlier = TBP_MIN((iterations - before) / 2, cut->kept.first - 1);
    cut->kept.last = TBP_MIN(cut->kept.first - earlier + iterations - 3, cut->trips - 2);
    cut->kept.first = cut->kept.last - (iterations - 3);
    return cut->trips - iterations;
}

/* A cut that had not settled is seldom cured by twice the length. */
static void lengthen_loops(tbp_slice *slice, const tbp_loop_fit *fit)
{
    tbp_loop_cuts *cuts = slice->loops;
    double skipped_before = 0, skipped = 0;
    size_t count = 0;
    for (size_t i = 0; i < cuts->count; i++) {
        tbp_loop_cut cut = cuts->items[i];
        skipped_before += (double)(cut.trips - tbp_cut_iterations(&cut));
        uint64_t left_out = lengthen_cut(&cut, tbp_loop_fit_doubt(fit) ? 4 : 2);
        skipped += (double)left_out;
        if (left_out)
            cuts->items[count++] = cut;
    }

    cuts->count = count;
    cuts->share = 1 - (1 - fit->share) * skipped / skipped_before;
    if (cuts->share > MOST_KEPT) {
        free(cuts);
        slice->loops = NULL;
    }
}

typedef struct {
    bool windows, loops;
} growth;

/* Appends a copy that looks longer at its unsettled regions, and perhaps at its windows and loops.
 */
static bool refine_slice(tbp_plan *plan, size_t index, const tbp_projection *projection,
                         growth grows, uint64_t job, tbp_diag *diag)
{
    if (!append_job(plan, index, job, diag))
        return false;

    tbp_slice *slice = &plan->slices.items[plan->slices.count - 1];
    double launch_work = slice->work / tbp_slice_share(slice);
    bool ok = !grows.windows || widen_windows(slice, diag);
    for (const tbp_unsettled *found = projection->unsettled.items;
         ok && found < TBP_END(&projection->unsettled); found++)
        ok = found->slice != index || lengthen(slice, &slice->regions.items[found->region], diag);
    join_blocks(slice);

    /* Each round simulates it anew, so one more would cost more than the rest of the launch. */
    if (grows.windows && tbp_slice_block_share(slice) > MOST_KEPT)
        make_whole(slice);
    if (grows.loops)
        lengthen_loops(slice, &projection->loop_fits[index]);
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
            !refine_slice(plan, unsettled[i].slice, projection, (growth){0}, job++, diag))
            return false;

    for (const tbp_error_source *source = projection->sources.items;
         source < TBP_END(&projection->sources); source++) {
        const tbp_slice *slice = &plan->slices.items[source->slice];
        growth grows = {source->blocks >= WORTH_WIDENING && can_widen(slice),
                        source->loops >= WORTH_WIDENING};
        if ((grows.windows || grows.loops) &&
            !refine_slice(plan, source->slice, projection, grows, job++, diag))
            return false;
    }
    return true;
}
