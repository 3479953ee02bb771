/*
 * PyTorch traces one process, and files its kernels under their GPU's number. In a trace that was
 * merged from several, correlation ids repeat, so each kernel must be given back to its own
 * process.
 */
#include "collectors/import/kineto_event.h"

#include <ctype.h>

/* By the number of an id in the file. */
typedef struct {
    bool calls, runs_kernels;
    uint64_t host; /* of the kernels that are filed under it, where nothing else tells */
} process;

typedef struct {
    tbp_ledger *ledger;
    const tbp_pool *names;
    process *processes;
    uint32_t *calls; /* by correlation */
} separation;

static void separation_free(separation *in)
{
    free(in->processes);
    free(in->calls);
}

static uint64_t filed_under(const separation *in, size_t launch)
{
    return TBP_MEMBER(&in->ledger->entries, launch, numbers[TBP_FIELD_PROCESS]);
}

static bool is_label(const char *name)
{
    return !isdigit((unsigned char)*name) && strpbrk(name, "0123456789");
}

static bool is_merged(const separation *in)
{
    const tbp_host_calls *calls = &in->ledger->annotations.calls;
    for (size_t call = 0; call < calls->count; call++)
        in->processes[TBP_MEMBER(calls, call, process)].calls = true;
    for (size_t launch = 0; launch < in->ledger->count; launch++)
        in->processes[filed_under(in, launch)].runs_kernels = true;

    size_t hosts = 0, labelled = 0;
    for (size_t i = 0; i < in->names->strings.count; i++) {
        hosts += in->processes[i].calls;
        labelled += in->processes[i].runs_kernels && is_label(in->names->strings.items[i]);
    }
    return hosts > 1 || labelled > 1;
}

static void forget_processes(tbp_ledger *ledger)
{
    tbp_series_free(TBP_SERIES_OF(&ledger->entries, numbers[TBP_FIELD_PROCESS]));
    tbp_annotations_forget_processes(&ledger->annotations);
    if (ledger->operators.all.count)
        tbp_series_free(TBP_SERIES_OF(&ledger->operators.all, process));
}

static int compare_correlations(const void *context, size_t a, size_t b)
{
    const tbp_host_calls *calls = context;
    int order = TBP_COMPARE_MEMBERS(calls, a, b, correlation);
    return order ? order : TBP_COMPARE_MEMBERS(calls, a, b, process);
}

/* How many calls have an id below that. */
static size_t count_before(const separation *in, uint64_t correlation)
{
    const tbp_host_calls *calls = &in->ledger->annotations.calls;
    size_t low = 0;
    for (size_t high = calls->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (TBP_MEMBER(calls, in->calls[middle], correlation) < correlation)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Its label tells, or else an id that only one process has. Unknown if neither does. */
static uint64_t certain_host(const separation *in, size_t launch)
{
    uint64_t own = filed_under(in, launch);
    if (is_label(in->names->strings.items[own]))
        return own;

    const tbp_host_calls *calls = &in->ledger->annotations.calls;
    uint64_t correlation = TBP_MEMBER(&in->ledger->entries, launch, numbers[TBP_FIELD_CORRELATION]);
    size_t first = count_before(in, correlation), end = count_before(in, correlation + 1);
    if (first >= end || TBP_COMPARE_MEMBERS(calls, in->calls[first], in->calls[end - 1], process))
        return TBP_UNKNOWN;
    return TBP_MEMBER(calls, in->calls[first], process);
}

/* Mergers add file to file, so where GPUs and hosts are as many, they come in the same order. */
static bool pair_in_order(const separation *in)
{
    size_t count = in->names->strings.count, hosts = 0, gpus = 0;
    for (size_t i = 0; i < count; i++) {
        hosts += in->processes[i].calls;
        gpus += in->processes[i].runs_kernels;
        in->processes[i].host = i;
    }

    for (size_t gpu = 0, host = 0; hosts == gpus && gpu < count; gpu++) {
        if (!in->processes[gpu].runs_kernels)
            continue;
        while (!in->processes[host].calls)
            host++;
        in->processes[gpu].host = host++;
    }
    return hosts == gpus;
}

static bool assign_hosts(const separation *in, tbp_builder *builder, tbp_diag *diag)
{
    TBP_AUTO(tbp_series) hosts = {0};
    bool are_paired = pair_in_order(in), ok = true;
    for (size_t launch = 0; ok && launch < in->ledger->count; launch++) {
        uint64_t host = certain_host(in, launch);
        if (tbp_known(host))
            in->processes[filed_under(in, launch)].host = host;
        ok = tbp_series_set(&hosts, launch, host, diag);
    }

    size_t unsure = 0;
    tbp_series made = {0};
    for (size_t launch = 0; ok && launch < in->ledger->count; launch++) {
        uint64_t host = tbp_series_at(&hosts, launch);
        unsure += !tbp_known(host) && !are_paired;
        ok = tbp_series_set(&made, launch,
                            tbp_known_or(host, in->processes[filed_under(in, launch)].host), diag);
    }

    tbp_series *kept = TBP_SERIES_OF(&in->ledger->entries, numbers[TBP_FIELD_PROCESS]);
    tbp_series_free(kept);
    *kept = made;
    return ok &&
           (!unsure ||
            tbp_builder_note(
                builder, diag,
                "it is merged from several processes, and %zu launches do not show which is "
                "theirs, so "
                "their ranks and ranges may be wrong; open the folder of the ranks' own files",
                unsure));
}

static int compare_names(const void *context, size_t a, size_t b)
{
    char *const *names = ((const tbp_pool *)context)->strings.items;
    return strverscmp(names[a], names[b]);
}

/* In the names' order, from the first number in a label, as in "[TP02]", unless that is taken. */
static bool number_ranks(const separation *in, tbp_diag *diag)
{
    size_t count = in->names->strings.count;
    TBP_AUTOFREE uint32_t *order = tbp_order_by(count, compare_names, in->names, diag);
    TBP_AUTOFREE bool *is_rank = tbp_alloc(count, sizeof *is_rank, diag);
    if (!order || !is_rank)
        return false;
    for (size_t launch = 0; launch < in->ledger->count; launch++)
        is_rank[filed_under(in, launch)] = true;

    uint64_t next = 0;
    for (const uint32_t *one = order; one < order + count; one++) {
        const char *name = in->names->strings.items[*one];
        uint64_t labelled =
            is_label(name) ? strtoull(strpbrk(name, "0123456789"), NULL, 10) & UINT32_MAX : 0;
        if (!is_rank[*one])
            continue;
        next = TBP_MAX(next, labelled);
        if (!tbp_series_set(&in->ledger->ranks, *one, next++, diag) ||
            !tbp_annotations_share_main_thread(&in->ledger->annotations, *one, diag))
            return false;
    }
    return true;
}

bool tbp_separate_ranks(tbp_events *events, tbp_builder *builder, tbp_diag *diag)
{
    tbp_ledger *ledger = &events->ledger;
    if (!ledger->count || ledger->dialect != TBP_KINETO)
        return true;

    TBP_AUTO(separation) in = {
        ledger, &events->processes,
        .processes = tbp_alloc(events->processes.strings.count, sizeof(process), diag)};
    if (!in.processes || !tbp_ledger_close(ledger, diag))
        return false;
    if (!is_merged(&in)) {
        forget_processes(ledger);
        return tbp_annotations_share_main_thread(&ledger->annotations, TBP_UNKNOWN, diag);
    }

    const tbp_host_calls *calls = &ledger->annotations.calls;
    in.calls = tbp_order_by(calls->count, compare_correlations, calls, diag);
    return in.calls && assign_hosts(&in, builder, diag) && number_ranks(&in, diag);
}
