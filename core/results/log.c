#include "core/results/log.h"

#include "core/base/text.h"
#include "core/io/encoding.h"
#include "core/io/path.h"
#include "core/model/geometry.h"
#include "core/plan/target.h"
#include "core/trace/scan.h"
#include "core/trace/slicer.h"

#include <string.h>

enum { HEAD_SIZE = 1 << 20, CORES_MAX = 4096, SLOTS_PER_CORE = 256, LAST_LINE_MAX = 120 };

typedef struct {
    tbp_stream *stream;
    tbp_log *log;
    tbp_statistics *statistics;
    enum { IN_OPTIONS, RUNNING, IN_STATISTICS, FINISHED } phase;
    tbp_logged_launch launch; /* the current one; its counters are still running totals */
    tbp_counters totals;      /* before it */
    uint64_t cycles_before;
    tbp_trace_header widened;    /* only its grid, if the launch is widened */
    uint64_t announced_block;    /* by the last "thread block" line */
    TBP_VECTOR(size_t) occupant; /* by core and slot: a block's index plus one */
    char last_line[LAST_LINE_MAX];
} parser;

bool tbp_log_detect(tbp_stream *stream, bool *is_log, tbp_diag *diag)
{
    static const char *const signs[] = {"GPGPU-Sim", "Accel-Sim [", "gpu_sim_cycle"};
    tbp_span head;
    if (!tbp_stream_as_text(stream, diag) || !tbp_stream_peek(stream, HEAD_SIZE, &head, diag))
        return false;
    *is_log = false;
    for (size_t i = 0; i < TBP_COUNT_OF(signs); i++)
        *is_log |= memmem(head.data, head.size, signs[i], strlen(signs[i])) != NULL;
    return true;
}

/* The text after `prefix` and any blanks, or NULL if the line starts otherwise. */
static const char *after(const char *line, const char *prefix)
{
    return tbp_starts_with(line, prefix) ? tbp_scan_blanks(line + strlen(prefix)) : NULL;
}

static const char *value_of(const char *line, const char *name)
{
    const char *rest = after(line, name);
    return rest ? after(rest, "=") : NULL;
}

static bool number_after(const char *line, const char *mark, uint64_t *value)
{
    const char *at = strstr(line, mark);
    if (at)
        at = after(at, mark);
    return at && tbp_scan_digits(&at, value);
}

static bool only_affects_output(const char *name)
{
    static const char *const prefixes[] = {"-trace ",         "-trace_enabled", "-trace_components",
                                           "-trace_sampling", "-visualizer",    "-liveness"};
    for (size_t i = 0; i < TBP_COUNT_OF(prefixes); i++)
        if (tbp_starts_with(name, prefixes[i]))
            return true;
    return false;
}

/* A value that spans lines of a config file is logged with a blank at each break. */
static const char *without_blanks(char *text)
{
    char *end = text;
    for (const char *at = text; *at; at++)
        if (*at != ' ' && *at != '\t')
            *end++ = *at;
    *end = '\0';
    return text;
}

/* "-name      value # help" */
static bool take_option(parser *in, char *line, tbp_diag *diag)
{
    size_t name_size = strcspn(line, " \t"), number;
    if (only_affects_output(line) || !line[name_size])
        return true;

    line[name_size] = '\0';
    char *rest = line + name_size + 1;
    rest[strcspn(rest, "#")] = '\0';
    const char *value = without_blanks(rest), *digits = value;
    uint64_t count;
    if (tbp_scan_decimal(&digits, &count) && count <= UINT32_MAX) {
        if (strcmp(line, "-gpgpu_concurrent_kernel_sm") == 0 && count)
            return tbp_stream_fail(in->stream, diag,
                                   "launches ran concurrently, so their statistics are merged; "
                                   "simulate with -gpgpu_concurrent_kernel_sm 0");
        if (strcmp(line, "-gpgpu_kernel_launch_latency") == 0)
            in->log->latency = (tbp_latency){true, count, in->log->latency.per_block};
        if (strcmp(line, "-gpgpu_TB_launch_latency") == 0)
            in->log->latency.per_block = count;
    }
    TBP_AUTOFREE char *option = tbp_format(diag, "%s %s", line, value);
    return option && tbp_pool_add(&in->log->options, option, &number, diag);
}

/* Accel-Sim and GPGPU-Sim each have a banner with "[build ...]". */
static bool take_build(tbp_log *log, const char *build, tbp_diag *diag)
{
    char *both =
        tbp_format(diag, "%s%s%.*s", log->build ? log->build : "", log->build ? " with " : "",
                   (int)TBP_MIN(strcspn(build, "]"), LAST_LINE_MAX), build);
    free(log->build);
    return (log->build = both) != NULL;
}

static void clear_launch(parser *in)
{
    in->launch = (tbp_logged_launch){
        .id = TBP_UNKNOWN, .counters = tbp_unknown_counters(), .timing.end = TBP_UNKNOWN};
    in->occupant.count = 0;
}

static void free_launch(tbp_logged_launch *launch)
{
    free(launch->kernel);
    tbp_timing_free(&launch->timing);
}

/* Some counters are 32 bits wide in the simulator, and are of no use once they have wrapped. */
static void subtract_earlier_launches(parser *in)
{
    for (int counter = 0; counter < TBP_COUNTER_COUNT; counter++) {
        uint64_t *value = &in->launch.counters.values[counter];
        uint64_t total = *value, before = in->totals.values[counter];
        *value = tbp_known(total) && total >= before ? total - before : TBP_UNKNOWN;
        in->totals.values[counter] = total;
    }
}

static bool has_all_block_times(const tbp_logged_launch *launch)
{
    const tbp_timing *timing = &launch->timing;
    for (size_t i = 0; i < timing->blocks.count; i++)
        if (timing->blocks.items[i].end > timing->end)
            return false;
    return timing->blocks.count == launch->counters.values[TBP_COUNTER_BLOCKS];
}

static bool expect_statistics(parser *in, tbp_diag *diag)
{
    for (size_t i = 0; i < in->statistics->count; i++)
        if (!TBP_PUSH(&in->log->statistics, NAN, diag))
            return false;
    return true;
}

static bool scan_statistics(parser *in, const char *line, tbp_diag *diag)
{
    if (!in->statistics->count || in->phase == FINISHED)
        return true;

    double *sums = TBP_END(&in->log->statistics) - in->statistics->count;
    return tbp_statistics_scan(in->statistics, line, sums, diag) ||
           tbp_stream_fail(in->stream, diag, "%s", diag->error);
}

static bool end_statistics(parser *in, tbp_diag *diag)
{
    if (in->phase != IN_STATISTICS) {
        in->phase = RUNNING;
        return true;
    }

    in->phase = RUNNING;
    subtract_earlier_launches(in);
    if (!tbp_known(in->launch.timing.end) ||
        !tbp_known(in->launch.counters.values[TBP_COUNTER_BLOCKS]) ||
        !tbp_known(in->launch.counters.values[TBP_COUNTER_THREAD_INSTS]))
        return tbp_stream_fail(in->stream, diag,
                               "the statistics above lack gpu_sim_cycle, gpu_tot_sim_insn or "
                               "gpu_tot_issued_cta; give the simulator's whole output");

    tbp_progress_point end = {in->launch.timing.end,
                              in->launch.counters.values[TBP_COUNTER_THREAD_INSTS]};
    if (in->launch.timing.progress.count && !TBP_PUSH(&in->launch.timing.progress, end, diag))
        return false;
    if (!has_all_block_times(&in->launch))
        in->launch.timing.blocks.count = 0;
    if (!TBP_PUSH(&in->log->launches, in->launch, diag))
        return false;
    in->cycles_before += in->launch.timing.end;
    clear_launch(in);
    return expect_statistics(in, diag);
}

static bool start_block(parser *in, size_t slot, uint64_t cycle, tbp_diag *diag)
{
    tbp_timing *timing = &in->launch.timing;
    uint64_t number = in->launch.timing.is_widened ? in->announced_block : timing->blocks.count;
    while (in->occupant.count <= slot)
        if (!TBP_PUSH(&in->occupant, 0, diag))
            return false;
    in->occupant.items[slot] = timing->blocks.count + 1;
    return TBP_PUSH(&timing->blocks, ((tbp_block_time){number, cycle, TBP_UNKNOWN}), diag);
}

static void end_block(parser *in, size_t slot, uint64_t cycle)
{
    if (slot >= in->occupant.count || !in->occupant.items[slot])
        return;
    tbp_block_time *time = &in->launch.timing.blocks.items[in->occupant.items[slot] - 1];
    time->end = cycle >= time->start ? cycle : TBP_UNKNOWN;
    in->occupant.items[slot] = 0;
}

/* These lines name a hardware slot, not the block, so starts and ends are paired by that. */
static bool take_block_event(parser *in, const char *line, tbp_diag *diag)
{
    uint64_t core, slot, cycle;
    bool starts = number_after(line, "uArch: cta:", &slot) && number_after(line, "@(", &cycle);
    bool ends = number_after(line, "Finished CTA #", &slot) && number_after(line, " (", &cycle);
    if (starts == ends || !number_after(line, "LIVENESS - Core", &core) || core >= CORES_MAX ||
        slot >= SLOTS_PER_CORE)
        return true;

    if (ends)
        end_block(in, core * SLOTS_PER_CORE + slot, cycle);
    return ends ||
           (end_statistics(in, diag) && start_block(in, core * SLOTS_PER_CORE + slot, cycle, diag));
}

/* As in "Cycle 5500: LIVENESS - uArch: inst.: 1024", with totals over all launches. */
static bool take_progress(parser *in, const char *line, tbp_diag *diag)
{
    tbp_progress_curve *curve = &in->launch.timing.progress;
    uint64_t cycle, insts;
    if (in->phase != RUNNING || !in->launch.is_stamped || !number_after(line, "Cycle", &cycle) ||
        !number_after(line, "uArch: inst.:", &insts))
        return true;

    uint64_t insts_before = in->totals.values[TBP_COUNTER_THREAD_INSTS];
    tbp_progress_point point = {cycle - in->cycles_before, insts - insts_before};
    tbp_progress_point last = curve->count ? TBP_END(curve)[-1] : (tbp_progress_point){0};
    bool rises = cycle > in->cycles_before && insts >= insts_before && point.cycle > last.cycle &&
                 point.insts >= last.insts;
    return !rises || TBP_PUSH(curve, point, diag);
}

static void take_header_line(parser *in, const char *line)
{
    tbp_logged_launch *launch = &in->launch;
    const char *value;
    tbp_stamp stamp;
    if ((value = tbp_trace_header_value(line, "kernel id")) &&
        !tbp_scan_decimal(&value, &launch->id))
        launch->id = TBP_UNKNOWN;
    if ((value = tbp_trace_header_value(line, TBP_WIDENED_KEY)))
        launch->timing.is_widened = tbp_scan_triple(value, in->widened.grid);

    /* A link's name has come first, and wins: its target may be some earlier plan's slice. */
    if ((value = tbp_trace_header_value(line, TBP_STAMP_KEY)) && !launch->is_stamped &&
        tbp_stamp_find(value, &stamp)) {
        launch->stamp = stamp;
        launch->is_stamped = true;
    }
}

static bool take_statistic(parser *in, const char *line, tbp_diag *diag)
{
    const char *value;
    uint64_t number;
    if ((value = value_of(line, "kernel_launch_uid")) &&
        (!tbp_scan_decimal(&value, &number) || *value))
        return tbp_stream_fail(in->stream, diag,
                               "these statistics merge several launches, or belong to none "
                               "(\"%.60s\"); simulate one launch at a time, with "
                               "-gpgpu_concurrent_kernel_sm 0",
                               line);

    if ((value = value_of(line, "gpu_sim_cycle")) && tbp_scan_decimal(&value, &number) &&
        number <= TBP_COUNT_MAX)
        in->launch.timing.end = number;
    for (int counter = 0; counter < TBP_COUNTER_COUNT; counter++)
        if ((value = value_of(line, tbp_counter_log_name(counter))) &&
            tbp_scan_decimal(&value, &number) && number <= TBP_COUNT_MAX)
            in->launch.counters.values[counter] = number;
    return true;
}

static bool check_for_failure(const parser *in, const char *line, tbp_diag *diag)
{
    static const struct {
        const char *sign, *meaning;
    } failures[] = {
        {"unsupported binary version",
         "this simulator does not know the trace's architecture or, with 0, could not read it"},
        {"break due to reaching the maximum", "a limit cut the run short; set -gpgpu_max_cycle, "
                                              "-gpgpu_max_insn and -gpgpu_max_cta to 0"},
        {"GPGPU-Sim ** ERROR", "the simulator stopped; check its options"},
        {"deadlock detected", "the simulator aborted on a deadlock"},
        {"Assertion `", "the simulator aborted"},
    };
    for (size_t i = 0; i < TBP_COUNT_OF(failures); i++)
        if (strstr(line, failures[i].sign))
            return tbp_stream_fail(in->stream, diag, "%s (\"%.300s\")", failures[i].meaning, line);
    if (in->phase != IN_OPTIONS && strstr(line, "GPGPU-Sim: Configuration options"))
        return tbp_stream_fail(in->stream, diag,
                               "a second run starts here; give each its own file");
    return true;
}

static bool take_line(parser *in, char *line, tbp_diag *diag)
{
    const char *rest;
    uint64_t id[3];
    if (tbp_starts_with(line, "GPGPU-Sim Cycle"))
        return take_block_event(in, line, diag) && take_progress(in, line, diag);

    if ((rest = after(line, "Processing kernel "))) {
        if (!end_statistics(in, diag))
            return false;
        in->launch.is_stamped = tbp_stamp_find(tbp_path_name(rest), &in->launch.stamp);
    } else if ((rest = value_of(line, "kernel_name"))) {
        if (!end_statistics(in, diag))
            return false;
        in->phase = IN_STATISTICS;
        return (in->launch.kernel = tbp_to_utf8(rest, diag)) != NULL;
    } else if (strstr(line, "*** exit detected ***")) {
        if (!end_statistics(in, diag))
            return false;
        in->phase = FINISHED;
    } else if (line[0] == '-' && in->phase == IN_OPTIONS) {
        return !strchr(line, '#') || take_option(in, line, diag);
    } else if (in->phase == IN_OPTIONS && (rest = strstr(line, "[build "))) {
        return take_build(in->log, after(rest, "[build "), diag);
    } else if (line[0] == '-') {
        take_header_line(in, line);
    } else if ((rest = value_of(line, "thread block"))) {
        in->announced_block =
            tbp_scan_triple(rest, id) ? tbp_trace_block_number(&in->widened, id) : TBP_UNKNOWN;
    } else {
        return check_for_failure(in, line, diag) && scan_statistics(in, line, diag) &&
               (in->phase != IN_STATISTICS || take_statistic(in, line, diag));
    }
    return true;
}

static bool read_lines(parser *in, tbp_diag *diag)
{
    tbp_span line;
    tbp_read read;
    while ((read = tbp_stream_line(in->stream, &line, diag)) == TBP_READ_OK) {
        char *text = tbp_trim(line.data);
        if (*text)
            *stpncpy(in->last_line, text, TBP_MIN(strlen(text), LAST_LINE_MAX - 1U)) = '\0';
        if (*text && !take_line(in, text, diag))
            return false;
    }
    if (read == TBP_READ_END && in->phase != FINISHED)
        return tbp_fail(diag,
                        "%s: the run is cut off or aborted after %zu launches, at \"%s\"; simulate "
                        "it again",
                        in->log->name, in->log->launches.count + (in->phase == IN_STATISTICS),
                        in->last_line);

    return read == TBP_READ_END &&
           (in->log->launches.count ||
            tbp_fail(diag, "%s: no launch was simulated; is its kernelslist.g empty?",
                     in->log->name));
}

/* A log whose options were trimmed away is still of use, but cannot be checked against a plan. */
static bool derive_gpu(tbp_log *log, tbp_diag *diag)
{
    TBP_AUTOFREE tbp_bytes text = {0};
    bool ok = tbp_pool_lines(&log->options, &text, diag);
    if (!ok || !text.count)
        return ok;

    tbp_geometry geometry;
    log->has_gpu = tbp_gpu_of_options(&text, log->name, &log->gpu);
    if (tbp_geometry_read(&text, &geometry, &(tbp_diag){0}))
        log->geometry_key = tbp_geometry_key(&geometry);
    return true;
}

bool tbp_log_read(tbp_stream *stream, tbp_statistics *statistics, tbp_log *log, tbp_diag *diag)
{
    parser in = {
        .stream = stream, .log = log, .statistics = statistics ? statistics : &(tbp_statistics){0}};
    *log = (tbp_log){.name = tbp_format(diag, "%s", tbp_stream_name(stream)),
                     .geometry_key = TBP_UNKNOWN};
    clear_launch(&in);
    bool ok =
        log->name && expect_statistics(&in, diag) && read_lines(&in, diag) && derive_gpu(log, diag);
    free_launch(&in.launch);
    free(in.occupant.items);
    return ok;
}

void tbp_log_free(tbp_log *log)
{
    for (size_t i = 0; i < log->launches.count; i++)
        free_launch(&log->launches.items[i]);
    free(log->launches.items);
    free(log->statistics.items);
    tbp_pool_free(&log->options);
    free(log->build);
    free(log->name);
}
