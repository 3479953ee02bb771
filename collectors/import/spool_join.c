/* Matches two accounts of the same launches: calls with what ran, and one run with another. */
#include "collectors/import/spool_file.h"

#include <string.h>

typedef int ordering(const tbp_spooled_launch *a, const tbp_spooled_launch *b);
typedef void pairing(tbp_spooled_launch *ours, const tbp_spooled_launch *theirs);

enum { CALLED, IN_GRAPH, FROM_GPU };

static int kind_of(const tbp_spooled_launch *launch)
{
    if (launch->is_from_gpu)
        return FROM_GPU;
    return tbp_known(launch->graph_node) ? IN_GRAPH : CALLED;
}

/* The kernels of one graph launch share its correlation number, as do those that a kernel launches.
 */
int tbp_in_program_order(const void *left, const void *right)
{
    const tbp_spooled_launch *a = left, *b = right;
    if (a->correlation != b->correlation)
        return TBP_COMPARE(a->correlation, b->correlation);
    if (a->is_from_gpu != b->is_from_gpu)
        return a->is_from_gpu ? 1 : -1;
    if (a->start_ns != b->start_ns && kind_of(a) != CALLED && kind_of(b) != CALLED)
        return TBP_COMPARE(a->start_ns, b->start_ns);
    return a->graph_node != b->graph_node ? TBP_COMPARE(a->graph_node, b->graph_node)
                                          : TBP_COMPARE(a->line, b->line);
}

static int by_shape(const tbp_spooled_launch *a, const tbp_spooled_launch *b)
{
    if (a->kernel != b->kernel)
        return TBP_COMPARE(a->kernel, b->kernel);
    if (kind_of(a) != kind_of(b))
        return TBP_COMPARE(kind_of(a), kind_of(b));
    return memcmp(a->shape, b->shape, sizeof a->shape);
}

/* Threads that serve several GPUs need not launch in the same order twice. */
static int by_device_and_shape(const tbp_spooled_launch *a, const tbp_spooled_launch *b)
{
    return a->device != b->device ? TBP_COMPARE(a->device, b->device) : by_shape(a, b);
}

static int by_correlation(const tbp_spooled_launch *a, const tbp_spooled_launch *b)
{
    if (a->correlation != b->correlation)
        return TBP_COMPARE(a->correlation, b->correlation);
    if (kind_of(a) != kind_of(b))
        return TBP_COMPARE(kind_of(a), kind_of(b));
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
    return order ? order : tbp_in_program_order(a, b);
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
    call->has_run = true;
    call->kernel = tbp_known_or(run->kernel, call->kernel);
    call->context = tbp_known_or(run->context, call->context);
    call->stream = run->stream;
    call->start_ns = run->start_ns;
    call->duration_ns = run->duration_ns;
    call->device = tbp_known_or(call->device, run->device);
    if (tbp_known(call->rows))
        return;
    call->registers = tbp_known_or(call->registers, run->registers);
    call->shared_bytes = tbp_known_or(call->shared_bytes, run->shared_bytes);
}

/* The second pass is in case the collector's own driver calls disturb CUPTI's numbers. */
bool tbp_pair_calls_with_runs(tbp_spool_file *spool, tbp_diag *diag)
{
    return match(&spool->calls, &spool->runs, (matching){by_correlation, complete_call, false},
                 diag) &&
           match(&spool->calls, &spool->runs, (matching){by_shape, complete_call, false}, diag);
}

static void take_counters(tbp_spooled_launch *ours, const tbp_spooled_launch *theirs)
{
    ours->counters = theirs->counters;
    ours->duration_ns = theirs->duration_ns;
}

static void take_times(tbp_spooled_launch *ours, const tbp_spooled_launch *theirs)
{
    ours->start_ns = theirs->start_ns;
    ours->duration_ns = theirs->duration_ns;
}

bool tbp_spool_file_join(tbp_spool_file *main, tbp_spool_file *other, tbp_diag *diag)
{
    /* Durations of two kinds must not mix. */
    for (tbp_spooled_launch *call = main->calls.items; call < TBP_END(&main->calls); call++) {
        call->paired = false;
        call->duration_ns = TBP_UNKNOWN;
    }

    /* If one run has more launches of a shape, there is no telling which is which. */
    pairing *take = other->mode == TBP_MODE_TIME ? take_times : take_counters;
    return match(&main->calls, &other->calls, (matching){by_device_and_shape, take, true}, diag);
}
