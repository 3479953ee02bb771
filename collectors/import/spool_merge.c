/* Makes one list of launches from a spool's calls, graphs and records of what ran. */
#include "collectors/import/spool_file.h"

#include <string.h>

typedef struct {
    tbp_spool_file *spool;
    tbp_pool *texts;
    tbp_diag *diag;
} merging;

static bool number_text(const merging *in, const char *text, uint64_t *number)
{
    size_t found = 0;
    bool ok = tbp_pool_add(in->texts, text, &found, in->diag);
    *number = found;
    return ok;
}

static void sort_pairs(tbp_spooled_pairs *pairs)
{
    tbp_sort(pairs->items, pairs->count, sizeof *pairs->items, tbp_compare_counts);
}

static uint64_t look_up(const tbp_spooled_pairs *pairs, uint64_t key)
{
    const tbp_spooled_pair *found =
        pairs->count ? bsearch(&key, pairs->items, pairs->count, sizeof *found, tbp_compare_counts)
                     : NULL;
    return found ? found->value : TBP_UNKNOWN;
}

/* CUPTI need not number the GPUs as the program sees them. */
static void identify_devices(tbp_spool_file *spool)
{
    sort_pairs(&spool->identities);
    for (tbp_spooled_launch *run = spool->runs.items; run < TBP_END(&spool->runs); run++) {
        uint64_t uuid = look_up(&spool->identities, run->device);
        for (size_t i = 0; i < spool->uuids.count; i++)
            if (spool->uuids.items[i].value == uuid)
                run->device = spool->uuids.items[i].key;
    }
}

/* A call during a capture that never ran went into the graph. An interrupted run's last calls have
 * no times. */
static void drop_unrun_calls(tbp_spool_file *spool)
{
    tbp_spooled_launches *calls = &spool->calls;
    while (spool->mode != TBP_MODE_COUNT && !spool->has_ended && calls->count &&
           !TBP_END(calls)[-1].has_run && (spool->mode == TBP_MODE_TIME || !spool->counters.count))
        calls->count--;

    size_t kept = 0;
    for (const tbp_spooled_launch *call = calls->items; call < TBP_END(calls); call++)
        if (call->has_run || !(call->flags & TBP_CALL_DURING_CAPTURE))
            calls->items[kept++] = *call;
    calls->count = kept;
}

static uint64_t original_node(const tbp_spool_file *spool, uint64_t node)
{
    enum { MOST_COPIES = 1000 };
    for (int i = 0; i < MOST_COPIES && tbp_known(look_up(&spool->originals, node)); i++)
        node = look_up(&spool->originals, node);
    return node;
}

static bool nest_ranges(const merging *in, uint64_t outer, uint64_t inner, uint64_t *range)
{
    *range = tbp_known_or(outer, inner);
    if (!tbp_known(outer) || !tbp_known(inner))
        return true;

    char *const *texts = in->texts->strings.items;
    TBP_AUTOFREE char *path =
        tbp_format(in->diag, "%s" TBP_RANGE_SEPARATOR "%s", texts[outer], texts[inner]);
    return path && (strlen(path) >= TBP_RANGE_PATH_MAX || number_text(in, path, range));
}

static bool adopt_node(const merging *in, tbp_spooled_launch *run)
{
    const tbp_spool_file *spool = in->spool;
    const tbp_spooled_launch *replay =
        !spool->replays.count ? NULL
                              : bsearch(&run->correlation, spool->replays.items,
                                        spool->replays.count, sizeof *replay, tbp_compare_counts);
    run->graph_node = original_node(spool, run->graph_node);
    if (replay) {
        run->batch = replay->batch;
        run->remark = replay->remark;
    }
    return nest_ranges(in, replay ? replay->range : TBP_UNKNOWN,
                       look_up(&spool->captured, run->graph_node), &run->range) &&
           (spool->mode != TBP_MODE_COUNT ||
            number_text(in, "it is part of a graph", &run->remark));
}

static bool adopt(const merging *in, tbp_spooled_launch run)
{
    bool ok = true;
    if (run.is_from_gpu)
        ok = number_text(in, "it was launched from the GPU, where the tracer does not follow",
                         &run.remark);
    else if (tbp_known(run.graph_node))
        ok = adopt_node(in, &run);
    else if (in->spool->mode != TBP_MODE_TIME)
        ok = number_text(in, "its call was not seen", &run.remark);
    return ok && TBP_PUSH(&in->spool->calls, run, in->diag);
}

static bool adopt_unpaired_runs(const merging *in)
{
    tbp_spool_file *spool = in->spool;
    sort_pairs(&spool->originals);
    sort_pairs(&spool->captured);
    tbp_sort(spool->replays.items, spool->replays.count, sizeof *spool->replays.items,
             tbp_compare_counts);
    for (const tbp_spooled_launch *run = spool->runs.items; run < TBP_END(&spool->runs); run++)
        if (!run->paired && !adopt(in, *run))
            return false;

    free(spool->runs.items);
    spool->runs = (tbp_spooled_launches){0};
    return true;
}

/* Those since the last launch that confirmed the counts may have changed too. */
static bool doubt_passed_over(const merging *in)
{
    tbp_spool_file *spool = in->spool;
    for (size_t i = spool->calls.count; i--;) {
        tbp_spooled_launch *call = &spool->calls.items[i];
        if (!tbp_known(call->rows))
            continue;

        bool *have_changed = &spool->rows.items[call->rows].have_changed;
        *have_changed &= (call->flags & TBP_CALL_PASSED_OVER) != 0;
        if (!*have_changed)
            continue;

        call->rows = TBP_UNKNOWN;
        call->flags &= ~(unsigned)(TBP_CALL_PASSED_OVER | TBP_CALL_MEMORY_INCOMPLETE);
        if (!number_text(in,
                         "it was passed over just as its kernel's counts changed; give --count-all",
                         &call->remark))
            return false;
    }
    return true;
}

/* A call without a record still ran where the others of its context did. */
static bool fill_gaps(const merging *in)
{
    tbp_spool_file *spool = in->spool;
    TBP_AUTOFREE tbp_spooled_pairs devices = {0};
    for (const tbp_spooled_launch *call = spool->calls.items; call < TBP_END(&spool->calls);
         call++) {
        if (!call->has_run || tbp_known(look_up(&devices, call->context)))
            continue;
        if (!TBP_PUSH(&devices, ((tbp_spooled_pair){call->context, call->device}), in->diag))
            return false;
        sort_pairs(&devices);
    }

    for (tbp_spooled_launch *call = spool->calls.items; call < TBP_END(&spool->calls); call++) {
        call->paired = false;
        call->device = tbp_known_or(call->device, look_up(&devices, call->context));
        if (call->is_from_gpu && call > spool->calls.items &&
            call[-1].correlation == call->correlation)
            call->range = call[-1].range;
        if (!tbp_known(call->kernel) && !number_text(in, "(unnamed)", &call->kernel))
            return false;
    }
    return true;
}

/* Counting slows its twins, and the Range Profiler runs one launch at a time. */
static void forget_false_times(tbp_spool_file *spool)
{
    for (tbp_spooled_launch *call = spool->calls.items; call < TBP_END(&spool->calls); call++) {
        if (spool->mode != TBP_MODE_TIME)
            call->start_ns = TBP_UNKNOWN;
        if (spool->mode == TBP_MODE_COUNT)
            call->duration_ns = TBP_UNKNOWN;
    }
}

bool tbp_spool_file_merge(tbp_spool_file *spool, tbp_pool *texts, tbp_diag *diag)
{
    const merging in = {spool, texts, diag};
    identify_devices(spool);
    if (!tbp_pair_calls_with_runs(spool, diag))
        return false;

    drop_unrun_calls(spool);
    if (!adopt_unpaired_runs(&in))
        return false;

    tbp_sort(spool->calls.items, spool->calls.count, sizeof *spool->calls.items,
             tbp_in_program_order);
    if (!doubt_passed_over(&in) || !fill_gaps(&in) ||
        !tbp_spool_file_share_counters(spool, texts, diag))
        return false;
    forget_false_times(spool);
    return true;
}
