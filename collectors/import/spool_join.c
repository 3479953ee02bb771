/* Matches two accounts of the same launches: calls with what ran, and one run with another. */
#include "collectors/import/spool_file.h"

#include <string.h>

typedef int ordering(const tbp_spooled_launch *a, const tbp_spooled_launch *b);
typedef void pairing(tbp_spooled_launch *ours, const tbp_spooled_launch *theirs);

/* The kernels of one graph launch share its correlation number. */
static int in_program_order(const void *left, const void *right)
{
    const tbp_spooled_launch *a = left, *b = right;
    if (a->correlation != b->correlation)
        return TBP_COMPARE(a->correlation, b->correlation);
    if (a->start_ns != b->start_ns && tbp_known(a->graph_node) && tbp_known(b->graph_node))
        return TBP_COMPARE(a->start_ns, b->start_ns);
    return a->graph_node != b->graph_node ? TBP_COMPARE(a->graph_node, b->graph_node)
                                          : TBP_COMPARE(a->line, b->line);
}

static int by_shape(const tbp_spooled_launch *a, const tbp_spooled_launch *b)
{
    if (a->kernel != b->kernel)
        return TBP_COMPARE(a->kernel, b->kernel);
    if (tbp_known(a->graph_node) != tbp_known(b->graph_node))
        return tbp_known(a->graph_node) ? 1 : -1;
    return memcmp(a->shape, b->shape, sizeof a->shape);
}

static int by_correlation(const tbp_spooled_launch *a, const tbp_spooled_launch *b)
{
    if (a->correlation != b->correlation)
        return TBP_COMPARE(a->correlation, b->correlation);
    if (tbp_known(a->graph_node) != tbp_known(b->graph_node))
        return tbp_known(a->graph_node) ? 1 : -1;
    return memcmp(a->shape, b->shape, sizeof a->shape);
}

typedef struct {
    ordering *key;
    pairing *pair;
    bool needs_equal_groups;
} matching;

static int by_key_then_order(const void *left, const void *right, void *rule)
{
    const tbp_spooled_launch *a = *(void *const *)left, *b = *(void *const *)right;
    int order = ((const matching *)rule)->key(a, b);
    return order ? order : in_program_order(a, b);
}

typedef struct {
    tbp_spooled_launch **items;
    size_t count, at;
} queue;

static bool queue_unpaired(tbp_spooled_launches *launches, matching *rule, queue *made,
                           tbp_diag *diag)
{
    made->items = tbp_alloc(launches->count, sizeof *made->items, diag);
    if (!made->items)
        return false;
    for (size_t i = 0; i < launches->count; i++)
        if (!launches->items[i].paired)
            made->items[made->count++] = &launches->items[i];
    qsort_r(made->items, made->count, sizeof *made->items, by_key_then_order, rule);
    return true;
}

static size_t group_size(const queue *from, const tbp_spooled_launch *like, ordering *key)
{
    size_t size = 0;
    while (from->at + size < from->count && key(from->items[from->at + size], like) == 0)
        size++;
    return size;
}

/* Among launches with one key, pairs the first with the first, the second with the second... */
static bool match(tbp_spooled_launches *ours, tbp_spooled_launches *theirs, matching rule,
                  tbp_diag *diag)
{
    queue a = {0}, b = {0};
    bool ok = queue_unpaired(ours, &rule, &a, diag) && queue_unpaired(theirs, &rule, &b, diag);
    while (ok && a.at < a.count && b.at < b.count) {
        const tbp_spooled_launch *least =
            rule.key(a.items[a.at], b.items[b.at]) <= 0 ? a.items[a.at] : b.items[b.at];
        size_t in_a = group_size(&a, least, rule.key), in_b = group_size(&b, least, rule.key);
        size_t pairs = rule.needs_equal_groups && in_a != in_b ? 0 : TBP_MIN(in_a, in_b);
        for (size_t i = 0; i < pairs; i++) {
            rule.pair(a.items[a.at + i], b.items[b.at + i]);
            a.items[a.at + i]->paired = b.items[b.at + i]->paired = true;
        }
        a.at += in_a;
        b.at += in_b;
    }
    free(a.items);
    free(b.items);
    return ok;
}

/* The run of a counted launch is its twin's, whose resources are not the kernel's. */
static void complete_call(tbp_spooled_launch *call, const tbp_spooled_launch *run)
{
    call->stream = run->stream;
    call->device = tbp_known_or(call->device, run->device);
    if (tbp_known(call->rows))
        return;
    call->registers = tbp_known_or(call->registers, run->registers);
    call->shared_bytes = tbp_known_or(call->shared_bytes, run->shared_bytes);
}

static bool adopt_unpaired_runs(tbp_spool_file *spool, tbp_pool *texts, tbp_diag *diag)
{
    size_t from_graph, unseen;
    if (!tbp_pool_add(texts, "it is part of a graph", &from_graph, diag) ||
        !tbp_pool_add(texts, "it was launched from the GPU, or by an obsolete call", &unseen, diag))
        return false;
    for (size_t i = 0; i < spool->runs.count; i++) {
        tbp_spooled_launch run = spool->runs.items[i];
        if (spool->counts)
            run.remark = tbp_known(run.graph_node) ? from_graph : unseen;
        if (!run.paired && !TBP_PUSH(&spool->calls, run, diag))
            return false;
    }
    return true;
}

bool tbp_spool_file_merge(tbp_spool_file *spool, tbp_pool *texts, tbp_diag *diag)
{
    tbp_spooled_launches *calls = &spool->calls;
    /* The second pass is in case the collector's own driver calls disturb CUPTI's numbers. */
    if (!match(calls, &spool->runs, (matching){by_correlation, complete_call, false}, diag) ||
        !match(calls, &spool->runs, (matching){by_shape, complete_call, false}, diag) ||
        !adopt_unpaired_runs(spool, texts, diag))
        return false;
    tbp_sort(calls->items, calls->count, sizeof *calls->items, in_program_order);
    for (size_t i = 0; i < calls->count; i++)
        calls->items[i].paired = false;
    return true;
}

static void take_times(tbp_spooled_launch *counted, const tbp_spooled_launch *timed)
{
    counted->start_ns = timed->start_ns;
    counted->end_ns = timed->end_ns;
}

bool tbp_spool_file_join(tbp_spool_file *counted, tbp_spool_file *timed, tbp_diag *diag)
{
    /* If one run has more launches of a shape, there is no telling which is which. */
    return match(&counted->calls, &timed->calls, (matching){by_shape, take_times, true}, diag);
}
