/* The Range Profiler names no range, so those of a batch go to its launches by order, if they fit.
 */
#include "collectors/import/spool_file.h"

typedef struct {
    tbp_spool_file *spool;
    size_t unmatched, surplus_blocks; /* launches */
} sharing;

/* A graph has a batch to itself, and its nodes have no calls. */
static int in_running_order(const void *left, const void *right)
{
    const tbp_spooled_launch *a = *(void *const *)left, *b = *(void *const *)right;
    if (a->batch != b->batch)
        return TBP_COMPARE(a->batch, b->batch);
    if (tbp_known(a->graph_node) && tbp_known(b->graph_node) && a->start_ns != b->start_ns)
        return TBP_COMPARE(a->start_ns, b->start_ns);
    return TBP_COMPARE(a->line, b->line);
}

static const uint64_t *values_of(const tbp_spool_file *spool, size_t counters)
{
    return spool->counters.items[counters].values;
}

/* Preemption and launches from the GPU add blocks to a range, but nothing takes any away. */
static const char *find_misfit(const tbp_spool_file *spool, const tbp_spooled_batch *batch,
                               tbp_spooled_launch *const *launches, size_t count)
{
    if (!batch)
        return "its counters were not read before the program ended";
    if (batch->dropped)
        return "CUPTI dropped ranges of its batch";
    if (batch->count != count)
        return "its batch has more or fewer ranges than launches";

    for (size_t i = 0; i < count; i++)
        if (tbp_known_or(values_of(spool, batch->first + i)[TBP_HARDWARE_BLOCKS], 0) <
            tbp_spooled_blocks(launches[i]))
            return "the ranges of its batch do not fit the launches' grids";
    return NULL;
}

static bool share_batch(sharing *in, tbp_spooled_launch *const *launches, size_t count,
                        tbp_pool *texts, tbp_diag *diag)
{
    tbp_spool_file *spool = in->spool;
    const tbp_spooled_batch *batch =
        !spool->batches.count ? NULL
                              : bsearch(&launches[0]->batch, spool->batches.items,
                                        spool->batches.count, sizeof *batch, tbp_compare_counts);
    const char *misfit = find_misfit(spool, batch, launches, count);
    size_t remark = 0;
    if (misfit && !tbp_pool_add(texts, misfit, &remark, diag))
        return false;

    spool->lost_ranges |= batch && batch->dropped;
    for (size_t i = 0; i < count; i++) {
        if (misfit || !batch) {
            launches[i]->remark = remark;
            in->unmatched++;
            continue;
        }

        const uint64_t *values = values_of(spool, launches[i]->counters = batch->first + i);
        launches[i]->duration_ns =
            tbp_known_or(values[TBP_HARDWARE_DURATION], launches[i]->duration_ns);
        in->surplus_blocks += values[TBP_HARDWARE_BLOCKS] > tbp_spooled_blocks(launches[i]);
    }
    return true;
}

bool tbp_spool_file_share_counters(tbp_spool_file *spool, tbp_pool *texts, tbp_diag *diag)
{
    TBP_AUTOFREE TBP_VECTOR(tbp_spooled_launch *) measured = {0};
    for (tbp_spooled_launch *call = spool->calls.items; call < TBP_END(&spool->calls); call++)
        if (tbp_known(call->batch) && !TBP_PUSH(&measured, call, diag))
            return false;
    tbp_sort(measured.items, measured.count, sizeof *measured.items, in_running_order);
    tbp_sort(spool->batches.items, spool->batches.count, sizeof *spool->batches.items,
             tbp_compare_counts);

    sharing in = {.spool = spool};
    for (size_t first = 0, end = 0; first < measured.count; first = end) {
        while (end < measured.count && measured.items[end]->batch == measured.items[first]->batch)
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
