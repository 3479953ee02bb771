#include "core/plan/refine.h"

#define COPY_VECTOR(vector, diag)          \
    ((vector)->capacity = (vector)->count, \
     ((vector)->items =                    \
          tbp_copy((vector)->items, (vector)->count, sizeof *(vector)->items, diag)))

static bool append_copy(tbp_plan *plan, size_t index, uint64_t job, tbp_diag *diag)
{
    tbp_slice copy = plan->slices.items[index];
    copy.job = job;
    /* No short cut: whatever fails, none of the three may still point at the original's. */
    bool ok = COPY_VECTOR(&copy.blocks, diag) != NULL;
    ok &= COPY_VECTOR(&copy.regions, diag) != NULL;
    ok &= COPY_VECTOR(&copy.epoch_insts, diag) != NULL;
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

bool tbp_plan_refine(tbp_plan *plan, const tbp_projection *projection, tbp_diag *diag)
{
    uint64_t job = 0;
    for (size_t i = 0; i < plan->slices.count; i++)
        job = TBP_MAX(job, plan->slices.items[i].job + 1);
    const tbp_unsettled *unsettled = projection->unsettled.items;
    for (size_t next = 0; next < projection->unsettled.count;) {
        size_t index = unsettled[next].slice;
        if (!append_job(plan, index, job++, diag))
            return false;
        tbp_slice *slice = &plan->slices.items[plan->slices.count - 1];
        double launch_work = slice->work / tbp_slice_share(slice);
        for (; next < projection->unsettled.count && unsettled[next].slice == index; next++)
            if (!lengthen(slice, &slice->regions.items[unsettled[next].region], diag))
                return false;
        slice->blocks.count = tbp_join_ranges(slice->blocks.items, slice->blocks.count);
        if (tbp_slice_block_count(slice) == slice->launch_blocks)
            slice->blocks.count = slice->epoch_insts.count = 0;
        slice->work = launch_work * tbp_slice_share(slice);
    }
    return true;
}
