#include "core/results/truth.h"

#include "core/io/csv.h"
#include "core/io/path.h"
#include "core/profile/calls.h"
#include "core/profile/names.h"
#include "core/results/log.h"

#include <inttypes.h>
#include <string.h>

static bool take_launch(tbp_timings *truth, const tbp_csv *csv, const tbp_stream *stream,
                        tbp_diag *diag)
{
    uint64_t launch, cycles;
    if (!tbp_csv_count(csv, tbp_csv_column(csv, "launch"), TBP_CELL_NEEDED, &launch, diag) ||
        !tbp_csv_count(csv, tbp_csv_column(csv, "cycles"), TBP_CELL_NEEDED, &cycles, diag))
        return false;
    if (launch >= truth->count || tbp_known(truth->items[launch].end))
        return tbp_stream_fail(stream, diag,
                               "launch %" PRIu64 " %s; is this another program's run?", launch,
                               launch < truth->count ? "is repeated" : "is not in the profile");
    truth->items[launch].end = cycles;
    return true;
}

static bool read_launches(tbp_timings *truth, tbp_stream *stream, tbp_diag *diag)
{
    TBP_AUTOPTR(tbp_csv) csv =
        tbp_csv_open(stream, (const char *const[]){"launch", "cycles", NULL}, diag);
    tbp_read read = TBP_READ_FAILED;
    while (csv && (read = tbp_csv_next(csv, diag)) == TBP_READ_OK &&
           take_launch(truth, csv, stream, diag))
        ;
    for (size_t launch = 0; read == TBP_READ_END && launch < truth->count; launch++)
        if (!tbp_known(truth->items[launch].end))
            return tbp_fail(diag, "%s: launch %zu is missing; a full run is needed",
                            tbp_stream_name(stream), launch);
    return read == TBP_READ_END;
}

static bool check_blocks(const tbp_timings *truth, const tbp_profile *profile, const char *name,
                         tbp_diag *diag)
{
    for (size_t launch = 0; launch < truth->count; launch++) {
        const tbp_timing *timing = &truth->items[launch];
        size_t count = timing->blocks.count;
        bool sound = !count || count == tbp_known_or(tbp_value(profile, launch, TBP_BLOCKS), count);
        for (size_t i = 0; sound && i < count; i++)
            sound =
                timing->blocks.items[i].block == i && timing->blocks.items[i].end <= timing->end;
        if (!sound)
            return tbp_fail(
                diag,
                "%s: launch %zu needs one row for each of its blocks, ending within its "
                "cycles; is this another program's run?",
                name, launch);
    }
    return true;
}

bool tbp_truth_read(tbp_timings *truth, tbp_stream *launches, tbp_stream *blocks,
                    const tbp_profile *profile, tbp_diag *diag)
{
    if (!tbp_timings_init(truth, profile->launch_count, diag) ||
        !read_launches(truth, launches, diag) ||
        (blocks && !tbp_timings_read_csv(truth, blocks, "launch", NULL, diag)))
        return false;
    tbp_timings_sort(truth);
    return !blocks || check_blocks(truth, profile, tbp_stream_name(blocks), diag);
}

/* *found is NULL when there is none. */
static bool find_blocks_beside(const char *path, char **found, tbp_diag *diag)
{
    const char *suffix = strcasestr(tbp_path_name(path), ".launches.csv");
    *found = NULL;
    if (!suffix)
        return true;
    TBP_AUTOFREE char *name = tbp_format(diag, "%.*s.blocks.csv", (int)(suffix - path), path);
    return name && tbp_path_find("", name, found, diag);
}

static bool read_tables(tbp_timings *truth, tbp_stream *launches, const char *path,
                        const tbp_profile *profile, tbp_diag *diag)
{
    TBP_AUTOFREE char *blocks_path = NULL;
    bool ok = find_blocks_beside(path, &blocks_path, diag);
    TBP_AUTOPTR(tbp_stream) blocks = blocks_path ? tbp_stream_open(blocks_path, diag) : NULL;
    return ok && (blocks || !blocks_path) && tbp_truth_read(truth, launches, blocks, profile, diag);
}

/* Only traces fix the instruction count; PTX, SASS and a rerun on another GPU all differ in it. */
static const char *difference(const tbp_logged_launch *logged, const tbp_profile *profile,
                              size_t launch)
{
    const uint64_t *counted = logged->counters.values;
    if (!tbp_same_kernel(logged->kernel, tbp_text(profile, launch, TBP_KERNEL)))
        return "kernel";
    if (tbp_known_or(tbp_value(profile, launch, TBP_BLOCKS), counted[TBP_COUNTER_BLOCKS]) !=
        counted[TBP_COUNTER_BLOCKS])
        return "number of blocks";
    if (tbp_profile_is_traced(profile) &&
        !tbp_range_holds(tbp_reported_insts(profile, launch), counted[TBP_COUNTER_THREAD_INSTS]))
        return "number of instructions";
    return NULL;
}

static bool take_launches(tbp_timings *truth, tbp_log *log, const tbp_profile *profile,
                          const size_t *called, tbp_diag *diag)
{
    size_t count = profile->launch_count;
    if (log->launches.count != count)
        return tbp_fail(diag, "%s: it has %zu launches and the profile %zu; a full run is needed",
                        log->name, log->launches.count, count);
    if (!tbp_timings_init(truth, count, diag) ||
        !(truth->counters = tbp_alloc(count, sizeof *truth->counters, diag)))
        return false;

    truth->latency = log->latency;
    truth->options = log->options;
    log->options = (tbp_pool){0};
    for (size_t place = 0; place < count; place++) {
        tbp_logged_launch *logged = &log->launches.items[place];
        size_t launch = tbp_counts_from_start(profile) ? place : called[place];
        const char *differs = difference(logged, profile, launch);
        if (differs)
            return tbp_fail(diag,
                            "%s: launch %zu has another %s than in the profile; is this another "
                            "program's run?",
                            log->name, launch, differs);

        truth->counters[launch] = logged->counters;
        truth->items[launch] = logged->timing;
        logged->timing = (tbp_timing){0};
    }
    return true;
}

/* A simulator runs launches as they were called. */
static bool take_log(tbp_timings *truth, tbp_log *log, const tbp_profile *profile, tbp_diag *diag)
{
    TBP_AUTOFREE size_t *called = tbp_call_order(profile, diag);
    return called && take_launches(truth, log, profile, called, diag);
}

bool tbp_truth_load(tbp_timings *truth, const char *path, const tbp_profile *profile,
                    tbp_diag *diag)
{
    TBP_AUTO(tbp_log) log = {0};
    bool is_log;
    TBP_AUTOPTR(tbp_stream) stream = tbp_stream_open(path, diag);
    return stream && tbp_log_detect(stream, &is_log, diag) &&
           (is_log ? tbp_log_read(stream, NULL, &log, diag) && take_log(truth, &log, profile, diag)
                   : read_tables(truth, stream, path, profile, diag));
}

static void add_launch(const tbp_timings *truth, const tbp_profile *profile, size_t launch,
                       tbp_actual *sum)
{
    double idle = (double)truth->latency.per_launch;
    if (truth->latency.per_block)
        idle += (double)truth->latency.per_block * tbp_real(tbp_value(profile, launch, TBP_BLOCKS));
    sum->cycles += (double)tbp_timing_cycles(&truth->items[launch]);
    sum->activity.latency_cycles += truth->latency.is_known ? idle : NAN;
    for (int counter = 0; counter < TBP_COUNTER_COUNT; counter++)
        sum->activity.counters[counter] +=
            truth->counters ? tbp_real(truth->counters[launch].values[counter]) : NAN;
}

bool tbp_truth_total(const tbp_timings *truth, const tbp_profile *profile, const tbp_plan *plan,
                     tbp_actual *sum, tbp_diag *diag)
{
    TBP_AUTO(tbp_pool) planned = {0};
    uint64_t expected = 0, found = 0;
    size_t number;
    *sum = (tbp_actual){0};
    for (size_t i = 0; i < plan->kernels.count; i++) {
        if (!tbp_pool_add(&planned, plan->kernels.items[i].name, &number, diag))
            return false;
        expected += plan->kernels.items[i].launches;
    }

    for (size_t launch = plan->launches.first; launch <= plan->launches.last; launch++)
        if (tbp_pool_find(&planned, tbp_text(profile, launch, TBP_KERNEL), &number)) {
            add_launch(truth, profile, launch, sum);
            found++;
        }

    return found == expected ||
           tbp_fail(diag, "the plan leaves out single clusters, so a full run cannot judge "
                          "it; exclude whole kernels instead");
}
