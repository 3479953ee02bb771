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
    const tbp_spooled_pair *found = TBP_FIND(pairs, key);
    return found ? found->value : TBP_UNKNOWN;
}

/* CUPTI need not number the GPUs as the program sees them. */
static bool identify_devices(const merging *in)
{
    tbp_spool_file *spool = in->spool;
    sort_pairs(&spool->identities);
    for (size_t run = 0; run < spool->runs.count; run++) {
        uint64_t uuid = look_up(&spool->identities, TBP_MEMBER(&spool->runs, run, device));
        for (const tbp_spooled_pair *own = spool->uuids.items; own < TBP_END(&spool->uuids); own++)
            if (own->value == uuid &&
                !TBP_SET_MEMBER(&spool->runs, run, device, own->key, in->diag))
                return false;
    }
    tbp_records_pack(&spool->runs.all);
    return true;
}

/* A call during a capture that never ran went into the graph. An interrupted run's last calls have
 * no times. */
static bool drop_unrun_calls(const merging *in)
{
    tbp_spool_file *spool = in->spool;
    tbp_spooled_launches *calls = &spool->calls;
    while (spool->mode != TBP_MODE_COUNT && !spool->has_ended && calls->count &&
           !TBP_MEMBER(calls, calls->count - 1, has_run) &&
           (spool->mode == TBP_MODE_TIME || !spool->counters.count))
        calls->count--;

    TBP_AUTOFREE uint32_t *kept = tbp_alloc(calls->count, sizeof *kept, in->diag);
    size_t count = 0;
    for (uint32_t call = 0; kept && call < calls->count; call++)
        if (TBP_MEMBER(calls, call, has_run) ||
            !(TBP_MEMBER(calls, call, flags) & TBP_CALL_DURING_CAPTURE))
            kept[count++] = call;
    return kept && tbp_records_choose(&calls->all, kept, count, in->diag);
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
    const tbp_spooled_launch *replay = TBP_FIND(&spool->replays, run->correlation);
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
    return ok && TBP_ADD_RECORD(&in->spool->calls, &run, in->diag);
}

static bool adopt_unpaired_runs(const merging *in)
{
    tbp_spool_file *spool = in->spool;
    sort_pairs(&spool->originals);
    sort_pairs(&spool->captured);
    tbp_sort(spool->replays.items, spool->replays.count, sizeof *spool->replays.items,
             tbp_compare_counts);
    for (size_t run = 0; run < spool->runs.count; run++)
        if (!adopt(in, TBP_RECORD(&spool->runs, run)))
            return false;

    tbp_records_free(&spool->runs.all);
    return true;
}

/* Those since the last launch that confirmed the counts may have changed too. */
static bool doubt_passed_over(const merging *in)
{
    tbp_spool_file *spool = in->spool;
    for (size_t i = spool->calls.count; i--;) {
        if (!tbp_known(TBP_MEMBER(&spool->calls, i, rows)))
            continue;

        tbp_spooled_launch call = TBP_RECORD(&spool->calls, i);
        bool *have_changed = &spool->rows.items[call.rows].have_changed;
        *have_changed &= (call.flags & TBP_CALL_PASSED_OVER) != 0;
        if (!*have_changed)
            continue;

        call.rows = TBP_UNKNOWN;
        call.flags &= ~(uint64_t)(TBP_CALL_PASSED_OVER | TBP_CALL_MEMORY_INCOMPLETE);
        if (!number_text(in,
                         "it was passed over just as its kernel's counts changed; give --count-all",
                         &call.remark) ||
            !TBP_PUT_RECORD(&spool->calls, i, &call, in->diag))
            return false;
    }
    return true;
}

/* A call without a record still ran where the others of its context did. */
static bool fill_gaps(const merging *in)
{
    tbp_spooled_launches *calls = &in->spool->calls;
    TBP_AUTOFREE tbp_spooled_pairs devices = {0};
    for (size_t i = 0; i < calls->count; i++) {
        tbp_spooled_pair seen = {TBP_MEMBER(calls, i, context), TBP_MEMBER(calls, i, device)};
        if (!TBP_MEMBER(calls, i, has_run) || !tbp_known(seen.value) ||
            tbp_known(look_up(&devices, seen.key)))
            continue;
        if (!TBP_PUSH(&devices, seen, in->diag))
            return false;
        sort_pairs(&devices);
    }

    for (size_t i = 0; i < calls->count; i++) {
        tbp_spooled_launch call = TBP_RECORD(calls, i);
        call.device = tbp_known_or(call.device, look_up(&devices, call.context));
        if (call.is_from_gpu && i && TBP_MEMBER(calls, i - 1, correlation) == call.correlation)
            call.range = TBP_MEMBER(calls, i - 1, range);
        if ((!tbp_known(call.kernel) && !number_text(in, "(unnamed)", &call.kernel)) ||
            !TBP_PUT_RECORD(calls, i, &call, in->diag))
            return false;
    }
    return true;
}

/* Counting slows its twins, and the Range Profiler runs one launch at a time. */
static void forget_false_times(tbp_spool_file *spool)
{
    if (spool->calls.count && spool->mode != TBP_MODE_TIME)
        tbp_series_free(TBP_SERIES_OF(&spool->calls, start_ns));
    if (spool->calls.count && spool->mode == TBP_MODE_COUNT)
        tbp_series_free(TBP_SERIES_OF(&spool->calls, duration_ns));
}

bool tbp_spool_file_merge(tbp_spool_file *spool, tbp_pool *texts, tbp_diag *diag)
{
    const merging in = {spool, texts, diag};
    if (!identify_devices(&in) || !tbp_pair_calls_with_runs(spool, diag) ||
        !drop_unrun_calls(&in) || !adopt_unpaired_runs(&in) ||
        !tbp_sort_in_program_order(&spool->calls, diag) || !doubt_passed_over(&in) ||
        !fill_gaps(&in) || !tbp_spool_file_share_counters(spool, texts, diag))
        return false;

    forget_false_times(spool);
    tbp_records_pack(&spool->calls.all);
    return true;
}
