/* The Range Profiler names no range, so those of a batch go to its launches by order, if they fit.
 */
#include "collectors/import/spool_file.h"

typedef struct {
    tbp_spool_file *spool;
    size_t unmatched, surplus_blocks; /* launches */
} sharing;

/* A graph has a batch to itself, and its nodes have no calls. */
static int in_running_order(const void *context, size_t a, size_t b)
{
    const tbp_spooled_launches *all = context;
    int order = TBP_COMPARE_MEMBERS(all, a, b, batch);
    if (!order && tbp_known(TBP_MEMBER(all, a, graph_node)) &&
        tbp_known(TBP_MEMBER(all, b, graph_node)))
        order = TBP_COMPARE_MEMBERS(all, a, b, start_ns);
    return order ? order : TBP_COMPARE_MEMBERS(all, a, b, line);
}

static uint64_t blocks_run(const tbp_spool_file *spool, size_t counters)
{
    return TBP_MEMBER(&spool->counters, counters, values[TBP_HARDWARE_BLOCKS]);
}

/* Preemption and launches from the GPU add blocks to a range, but nothing takes any away. */
static const char *find_misfit(const tbp_spool_file *spool, const tbp_spooled_batch *batch,
                               const uint32_t *launches, size_t count)
{
    if (!batch)
        return "its counters were not read before the program ended";
    if (batch->dropped)
        return "CUPTI dropped ranges of its batch";
    if (batch->count != count)
        return "its batch has more or fewer ranges than launches";

    for (size_t i = 0; i < count; i++)
        if (tbp_known_or(blocks_run(spool, batch->first + i), 0) <
            tbp_spooled_blocks(&TBP_RECORD(&spool->calls, launches[i])))
            return "the ranges of its batch do not fit the launches' grids";
    return NULL;
}

static bool share_batch(sharing *in, const uint32_t *launches, size_t count, tbp_pool *texts,
                        tbp_diag *diag)
{
    tbp_spool_file *spool = in->spool;
    const tbp_spooled_batch *batch =
        TBP_FIND(&spool->batches, TBP_MEMBER(&spool->calls, *launches, batch));
    const char *misfit = find_misfit(spool, batch, launches, count);
    size_t remark = 0;
    if (misfit && !tbp_pool_add(texts, misfit, &remark, diag))
        return false;

    spool->lost_ranges |= batch && batch->dropped;
    for (size_t i = 0; i < count; i++) {
        tbp_spooled_launch launch = TBP_RECORD(&spool->calls, launches[i]);
        if (misfit || !batch) {
            launch.remark = remark;
            in->unmatched++;
        } else {
            launch.counters = batch->first + i;
            launch.duration_ns = tbp_known_or(
                TBP_MEMBER(&spool->counters, launch.counters, values[TBP_HARDWARE_DURATION]),
                launch.duration_ns);
            in->surplus_blocks += blocks_run(spool, launch.counters) > tbp_spooled_blocks(&launch);
        }
        if (!TBP_PUT_RECORD(&spool->calls, launches[i], &launch, diag))
            return false;
    }
    return true;
}

bool tbp_spool_file_share_counters(tbp_spool_file *spool, tbp_pool *texts, tbp_diag *diag)
{
    const tbp_spooled_launches *calls = &spool->calls;
    TBP_AUTOFREE TBP_VECTOR(uint32_t) measured = {0};
    for (uint32_t call = 0; call < calls->count; call++)
        if (tbp_known(TBP_MEMBER(calls, call, batch)) && !TBP_PUSH(&measured, call, diag))
            return false;
    tbp_sort_numbers(measured.items, measured.count, in_running_order, calls);
    tbp_sort(spool->batches.items, spool->batches.count, sizeof *spool->batches.items,
             tbp_compare_counts);

    sharing in = {.spool = spool};
    for (size_t first = 0, end = 0; first < measured.count; first = end) {
        while (end < measured.count &&
               !TBP_COMPARE_MEMBERS(calls, measured.items[first], measured.items[end], batch))
            end++;
        if (!share_batch(&in, measured.items + first, end - first, texts, diag))
            return false;
    }

    return (!in.unmatched ||
            tbp_spool_file_note(spool, diag,
                                "%zu launches have no counters, as the profiler's ranges %s",
                                in.unmatched,
                                spool->lost_ranges ? "overflowed and were dropped"
                                                   : "could not be matched with them")) &&
           (!in.surplus_blocks ||
            tbp_spool_file_note(
                spool, diag,
                "%zu launches ran more blocks than their grids have: they were preempted, "
                "or their counters include what they launched",
                in.surplus_blocks));
}
