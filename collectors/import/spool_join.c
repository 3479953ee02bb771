/* Matches two accounts of the same launches: calls with what ran, and one run with another. */
#include "collectors/import/spool_file.h"

#include "core/base/hash.h"

enum { CALLED, IN_GRAPH, FROM_GPU };

static uint64_t kind_of(const tbp_spooled_launches *all, size_t launch)
{
    if (TBP_MEMBER(all, launch, is_from_gpu))
        return FROM_GPU;
    return tbp_known(TBP_MEMBER(all, launch, graph_node)) ? IN_GRAPH : CALLED;
}

/* The kernels of one graph launch share its correlation number, as do those that a kernel launches.
 */
static int in_program_order(const void *context, size_t a, size_t b)
{
    const tbp_spooled_launches *all = context;
    int order = TBP_COMPARE_MEMBERS(all, a, b, correlation);
    order = order ? order : TBP_COMPARE_MEMBERS(all, a, b, is_from_gpu);
    if (!order && kind_of(all, a) != CALLED && kind_of(all, b) != CALLED)
        order = TBP_COMPARE_MEMBERS(all, a, b, start_ns);
    order = order ? order : TBP_COMPARE_MEMBERS(all, a, b, graph_node);
    return order ? order : TBP_COMPARE_MEMBERS(all, a, b, line);
}

bool tbp_sort_in_program_order(tbp_spooled_launches *launches, tbp_diag *diag)
{
    return tbp_records_sort(&launches->all, in_program_order, diag);
}

/* Launches may pair only if their kind, their shape and these are equal. */
typedef struct {
    uint64_t first, rest;
} key;

typedef key keying(const tbp_spooled_launch *launch);
typedef void pairing(tbp_spooled_launch *ours, const tbp_spooled_launch *theirs);

static key by_correlation(const tbp_spooled_launch *launch)
{
    return (key){launch->correlation, 0};
}

static key by_kernel(const tbp_spooled_launch *launch)
{
    return (key){launch->kernel, 0};
}

/* Threads that serve several GPUs need not launch in the same order twice. */
static key by_kernel_and_device(const tbp_spooled_launch *launch)
{
    return (key){launch->kernel, launch->device};
}

/* The launches of one account, which are in program order. */
typedef struct {
    const tbp_spooled_launches *launches;
    bool *is_paired;
    TBP_RECORDS(key) keys;
    uint32_t *waiting; /* those that are not paired, by key */
    size_t count, at;
} queue;

static void queue_free(queue *from)
{
    free(from->is_paired);
    tbp_records_free(&from->keys.all);
    free(from->waiting);
}

static int compare_keys(const void *context, size_t a, size_t b)
{
    const queue *from = context;
    int order = TBP_COMPARE_MEMBERS(&from->keys, a, b, first);
    return order ? order : TBP_COMPARE_MEMBERS(&from->keys, a, b, rest);
}

static bool line_up(queue *made, keying *key_of, tbp_diag *diag)
{
    size_t all = made->launches->count;
    if (!made->is_paired && !((made->is_paired = tbp_alloc(all, sizeof(bool), diag)) &&
                              (made->waiting = tbp_alloc(all, sizeof(uint32_t), diag))))
        return false;

    tbp_records_free(&made->keys.all);
    made->count = made->at = 0;
    for (uint32_t i = 0; i < all; i++) {
        if (made->is_paired[i])
            continue;
        tbp_spooled_launch launch = TBP_RECORD(made->launches, i);
        key own = key_of(&launch);
        own.rest = TBP_HASH(own.rest, kind_of(made->launches, i),
                            tbp_hash_of(launch.shape, TBP_COUNT_OF(launch.shape)));
        if (!TBP_PUT_RECORD(&made->keys, i, &own, diag))
            return false;
        made->waiting[made->count++] = i;
    }
    tbp_sort_numbers(made->waiting, made->count, compare_keys, made);
    return true;
}

static key key_at(const queue *from, size_t place)
{
    return TBP_RECORD(&from->keys, from->waiting[place]);
}

static bool is_before(key a, key b)
{
    return a.first != b.first ? a.first < b.first : a.rest < b.rest;
}

static size_t group_size(const queue *from, key least)
{
    size_t size = 0;
    while (from->at + size < from->count && !is_before(least, key_at(from, from->at + size)))
        size++;
    return size;
}

typedef struct {
    queue ours, theirs;
    uint32_t *partners; /* by our launch, where it is paired */
    size_t pairs;
} matching;

static void matching_free(matching *in)
{
    queue_free(&in->ours);
    queue_free(&in->theirs);
    free(in->partners);
}

/* Among launches with one key, pairs the first with the first, the second with the second... */
static bool match(matching *in, keying *key_of, bool needs_equal_groups, tbp_diag *diag)
{
    queue *a = &in->ours, *b = &in->theirs;
    if ((!in->partners &&
         !(in->partners = tbp_alloc(a->launches->count, sizeof(uint32_t), diag))) ||
        !line_up(a, key_of, diag) || !line_up(b, key_of, diag))
        return false;

    while (a->at < a->count && b->at < b->count) {
        key least =
            is_before(key_at(a, a->at), key_at(b, b->at)) ? key_at(a, a->at) : key_at(b, b->at);
        size_t in_a = group_size(a, least), in_b = group_size(b, least);
        size_t pairs = needs_equal_groups && in_a != in_b ? 0 : TBP_MIN(in_a, in_b);
        for (size_t i = 0; i < pairs; i++) {
            uint32_t ours = a->waiting[a->at + i], theirs = b->waiting[b->at + i];
            in->partners[ours] = theirs;
            a->is_paired[ours] = b->is_paired[theirs] = true;
        }
        in->pairs += pairs;
        a->at += in_a;
        b->at += in_b;
    }
    return true;
}

/* Written anew and in order, the launches stay packed. */
static bool apply_pairs(const matching *in, pairing *pair, tbp_spooled_launches *ours,
                        tbp_diag *diag)
{
    tbp_spooled_launches made = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < ours->count; i++) {
        tbp_spooled_launch launch = TBP_RECORD(ours, i);
        if (in->ours.is_paired[i])
            pair(&launch, &TBP_RECORD(in->theirs.launches, in->partners[i]));
        ok = TBP_ADD_RECORD(&made, &launch, diag);
    }
    tbp_records_free(&ours->all);
    *ours = made;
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
    TBP_AUTO(matching) in = {.ours = {&spool->calls}, .theirs = {&spool->runs}};
    if (!tbp_sort_in_program_order(&spool->calls, diag) ||
        !tbp_sort_in_program_order(&spool->runs, diag) ||
        !match(&in, by_correlation, false, diag) || !match(&in, by_kernel, false, diag) ||
        !apply_pairs(&in, complete_call, &spool->calls, diag))
        return false;

    size_t left = 0;
    for (uint32_t run = 0; run < spool->runs.count; run++)
        if (!in.theirs.is_paired[run])
            in.theirs.waiting[left++] = run;
    return tbp_records_choose(&spool->runs.all, in.theirs.waiting, left, diag);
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

bool tbp_spool_file_join(tbp_spool_file *main, const tbp_spool_file *other, size_t *pairs,
                         tbp_diag *diag)
{
    if (main->calls.count) /* durations of two kinds must not mix */
        tbp_series_free(TBP_SERIES_OF(&main->calls, duration_ns));

    /* If one run has more launches of a shape, there is no telling which is which. */
    TBP_AUTO(matching) in = {.ours = {&main->calls}, .theirs = {&other->calls}};
    bool ok = match(&in, by_kernel_and_device, true, diag) &&
              apply_pairs(&in, other->mode == TBP_MODE_TIME ? take_times : take_counters,
                          &main->calls, diag);
    *pairs = in.pairs;
    return ok;
}
