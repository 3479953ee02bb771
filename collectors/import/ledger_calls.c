/* Joins a ledger's launches to the calls that made them, and finds calls that have lost theirs. */
#include "collectors/import/ledger.h"

#include <inttypes.h>

/* An operator's id is the link where the call is missing, but old traces repeat the call's there.
 */
static uint64_t operator_by_id(const tbp_ledger *ledger, size_t place)
{
    const tbp_ledger_entries *entries = &ledger->entries;
    uint64_t id = TBP_MEMBER(entries, place, numbers[TBP_FIELD_OPERATOR_ID]);
    if (id == TBP_MEMBER(entries, place, numbers[TBP_FIELD_CORRELATION]))
        return TBP_UNKNOWN;
    return tbp_operator_with_id(&ledger->operators,
                                TBP_MEMBER(entries, place, numbers[TBP_FIELD_PROCESS]), id);
}

static bool adopt_call(tbp_ledger *ledger, size_t place, tbp_host_call call, tbp_diag *diag)
{
    tbp_ledger_entries *entries = &ledger->entries;
    uint64_t operation = tbp_operator_at(&ledger->operators, call.process, call.thread, call.time);
    bool has_false_start =
        !TBP_MEMBER(entries, place, numbers[TBP_FIELD_START]) && tbp_known_or(call.time, 0);
    return TBP_SET_MEMBER(entries, place, operation, operation, diag) &&
           TBP_SET_MEMBER(entries, place, api, call.api, diag) &&
           TBP_SET_MEMBER(entries, place, range, call.range, diag) &&
           (!has_false_start ||
            TBP_SET_MEMBER(entries, place, numbers[TBP_FIELD_START], TBP_UNKNOWN, diag));
}

/* `waits` is by call: how long after it its last kernel ended, or 0 if that cannot be told. */
static bool has_kernels(const tbp_series *waits, size_t call)
{
    return tbp_known(tbp_series_at(waits, call));
}

static uint64_t wait_for(const tbp_ledger_entries *entries, size_t place, uint64_t called)
{
    uint64_t end = tbp_add(TBP_MEMBER(entries, place, numbers[TBP_FIELD_START]),
                           TBP_MEMBER(entries, place, numbers[TBP_FIELD_DURATION]));
    end = tbp_known_or(TBP_MEMBER(entries, place, numbers[TBP_FIELD_END]), tbp_known_or(end, 0));
    return end > called ? end - called : 0;
}

/* A call to the runtime may be listed with the one that it makes to the driver. */
static bool is_answered(const tbp_host_calls *calls, const tbp_series *waits, size_t place)
{
    tbp_host_call call = TBP_RECORD(calls, place);
    for (size_t near = place ? place - 1 : 0; near <= place + 1 && near < calls->count; near++) {
        tbp_host_call other = TBP_RECORD(calls, near);
        bool is_inside = other.thread == call.thread && other.time > call.time &&
                         other.time - call.time < tbp_known_or(call.duration, 0);
        if (has_kernels(waits, near) && other.process == call.process &&
            (other.correlation == call.correlation || is_inside))
            return true;
    }
    return !tbp_known(call.correlation);
}

typedef struct {
    size_t launches, lost, hidden_graphs;
} call_tally;

/*
 * The host runs ahead of the GPU, so a capture may end with calls still queued. Gives how many at
 * the end of a process's list are no later than its last kernel's own wait explains.
 */
static size_t count_queued(const tbp_host_calls *calls, const tbp_series *waits, size_t last)
{
    size_t answered = last;
    while (!tbp_known(tbp_series_at(waits, answered)))
        if (!answered-- || TBP_COMPARE_MEMBERS(calls, answered, last, process))
            return 0;

    uint64_t wait = tbp_series_at(waits, answered);
    bool is_queued =
        TBP_MEMBER(calls, last, time) - TBP_MEMBER(calls, answered, time) <= wait + wait / 10;
    return is_queued ? last - answered : 0;
}

/* Of one process. */
static void tally_calls(const tbp_host_calls *calls, const tbp_series *waits, size_t first,
                        size_t end, call_tally *tally)
{
    size_t captures = 0, doubtful = 0; /* those may yet turn out to lie in a capture */
    size_t queued_from = end - count_queued(calls, waits, end - 1);
    for (size_t place = first; place < end; place++) {
        uint64_t api = TBP_MEMBER(calls, place, api);
        if (api == TBP_API_END_CAPTURE && !captures)
            tally->lost -= doubtful;
        if (api == TBP_API_END_CAPTURE || has_kernels(waits, place))
            doubtful = 0;
        captures += (api == TBP_API_BEGIN_CAPTURE) - (api == TBP_API_END_CAPTURE && captures);
        tally->launches += api >= TBP_API_LAUNCH;
        if (has_kernels(waits, place) || captures || api < TBP_API_GRAPH ||
            is_answered(calls, waits, place))
            continue;

        bool is_lost = api != TBP_API_GRAPH && place < queued_from;
        tally->hidden_graphs += api == TBP_API_GRAPH;
        tally->lost += is_lost;
        doubtful += is_lost;
    }
}

bool tbp_note_hidden_graphs(uint64_t count, tbp_dialect dialect, tbp_builder *builder,
                            tbp_diag *diag)
{
    if (!count)
        return true;
    tbp_builder_mark_incomplete(builder);
    return tbp_builder_note(
        builder, diag, "%" PRIu64 " CUDA graph launches hide their kernels; %s", count,
        dialect == TBP_NSYS ? "profile again with --cuda-graph-trace=node"
                            : "profile again with graphs off, or with Nsight Systems");
}

/* Nsight Systems has a table of the graphs that hide kernels. */
static bool note_losses(const tbp_ledger *ledger, const tbp_series *waits, tbp_builder *builder,
                        tbp_diag *diag)
{
    const tbp_host_calls *calls = &ledger->annotations.calls;
    call_tally tally = {0};
    for (size_t first = 0, end = 0; first < calls->count; first = end) {
        while (end < calls->count && !TBP_COMPARE_MEMBERS(calls, first, end, process))
            end++;
        tally_calls(calls, waits, first, end, &tally);
    }

    if (ledger->dialect != TBP_NSYS &&
        !tbp_note_hidden_graphs(tally.hidden_graphs, ledger->dialect, builder, diag))
        return false;
    if (!tally.lost)
        return true;

    tbp_builder_mark_incomplete(builder);
    return tbp_builder_note(
        builder, diag,
        "%zu of %zu launch calls have no kernel, so launches are missing: the profiler dropped "
        "them, or "
        "stopped before they ran; profile a shorter part, and synchronize before its end",
        tally.lost, tally.launches);
}

bool tbp_ledger_attach_calls(tbp_ledger *ledger, tbp_builder *builder, tbp_diag *diag)
{
    tbp_annotations *host = &ledger->annotations;
    tbp_ledger_entries *entries = &ledger->entries;
    TBP_AUTO(tbp_series) waits = {0};
    bool ok = tbp_annotations_resolve(host, &ledger->texts, diag) &&
              tbp_operators_index(&ledger->operators, diag),
         any_is_linked = false;

    for (size_t place = 0, call = 0; ok && place < entries->count; place++) {
        uint64_t correlation = TBP_MEMBER(entries, place, numbers[TBP_FIELD_CORRELATION]);
        any_is_linked |= tbp_known(correlation);
        if (tbp_annotations_find(host, TBP_MEMBER(entries, place, numbers[TBP_FIELD_PROCESS]),
                                 correlation, &call))
            ok = tbp_series_set(&waits, call,
                                wait_for(entries, place, TBP_MEMBER(&host->calls, call, time)),
                                diag) &&
                 adopt_call(ledger, place, TBP_RECORD(&host->calls, call), diag);
        else if (ledger->operators.all.count)
            ok = TBP_SET_MEMBER(entries, place, operation, operator_by_id(ledger, place), diag);
    }

    ok = ok && (!any_is_linked || note_losses(ledger, &waits, builder, diag));
    tbp_records_free(&host->calls.all);
    tbp_records_free(&ledger->operators.all.all);
    return ok;
}
