/* Makes a profile of one process's spools: one for each mode in which it ran. */
#include "collectors/import/spool.h"

#include "collectors/import/spool_file.h"
#include "core/base/keys.h"
#include "core/base/text.h"

#include <string.h>

typedef struct {
    const char *name;
    tbp_pool texts;
    tbp_spool_file runs[TBP_MODES]; /* in the order of their modes; the first gives the launches */
    size_t run_count;
    const tbp_spool_file *profiled; /* the one with the hardware's counters, or NULL */
    bool *by_hardware;              /* by kernel: whose counts it gets */
    uint64_t origin_ns;
    tbp_builder *builder;
} process_data;

static void process_data_free(process_data *data)
{
    for (size_t i = 0; i < data->run_count; i++)
        tbp_spool_file_free(&data->runs[i]);
    tbp_pool_free(&data->texts);
    free(data->by_hardware);
}

static bool load(process_data *data, tbp_stream *stream, const tbp_import_options *options,
                 tbp_diag *diag)
{
    tbp_spool_file *spool = &data->runs[data->run_count++];
    if (!tbp_spool_file_read(stream, TBP_SPOOL_WHOLE, &data->texts, spool, diag))
        return false;
    if (spool->failure)
        return tbp_fail(diag, "%s: the collector could not start: %s", tbp_stream_name(stream),
                        spool->failure);
    if (!spool->has_ended && !options->partial)
        return tbp_fail(diag, "%s: the recording was interrupted; --partial loads what it holds",
                        tbp_stream_name(stream));

    if (spool->counters.count)
        data->profiled = spool;
    return tbp_spool_file_merge(spool, &data->texts, diag) && tbp_spool_file_review(spool, diag);
}

static bool load_path(process_data *data, const char *path, const tbp_import_options *options,
                      tbp_diag *diag)
{
    TBP_AUTOPTR(tbp_stream) stream = tbp_stream_open(path, diag);
    data->name = data->name ? data->name : path;
    return stream && load(data, stream, options, diag);
}

static const char *text_of(const process_data *data, uint64_t number)
{
    return tbp_known(number) ? data->texts.strings.items[number] : NULL;
}

static uint64_t counter_of(const process_data *data, const tbp_spooled_launch *launch, int counter)
{
    if (!data->profiled || !tbp_known(launch->counters))
        return TBP_UNKNOWN;
    return tbp_series_at(TBP_SERIES_OF(&data->profiled->counters, values) + counter,
                         launch->counters);
}

static const char *remark_on(const process_data *data, const tbp_spooled_launch *launch)
{
    if (tbp_known(launch->rows) && data->by_hardware[launch->kernel])
        return "other launches of its kernel have no block counts, so all have the hardware's";
    if (launch->flags & TBP_CALL_PASSED_OVER)
        return "it was passed over, and has the counts of the like launches around it";
    if (launch->flags & TBP_CALL_MEMORY_INCOMPLETE)
        return "its texture, matrix or bulk accesses are not counted";
    return text_of(data, launch->remark);
}

static tbp_launch convert(const process_data *data, const tbp_spooled_launch *from)
{
    tbp_launch launch = tbp_launch_of(text_of(data, from->kernel));
    uint64_t *values = launch.values;
    launch.range = text_of(data, from->range);
    launch.remark = remark_on(data, from);
    memcpy(&values[TBP_GRID_X], from->shape, sizeof from->shape);
    values[TBP_REGS] = from->registers;
    values[TBP_SMEM] = from->shared_bytes;
    values[TBP_STREAM] = from->stream;
    values[TBP_DEVICE] = from->device;
    values[TBP_CONTEXT] = from->context;
    values[TBP_GRAPH_NODE] = from->graph_node;
    values[TBP_RANK] = data->runs->rank;
    values[TBP_DURATION_NS] = from->duration_ns;
    if (tbp_known(from->start_ns))
        values[TBP_START_NS] = from->start_ns - data->origin_ns;

    bool by_hardware = data->by_hardware[from->kernel];
    if (by_hardware) {
        values[TBP_WARP_INSTS] = counter_of(data, from, TBP_HARDWARE_WARP_INSTS);
        values[TBP_THREAD_INSTS] = counter_of(data, from, TBP_HARDWARE_THREAD_INSTS);
        values[TBP_MEM_REQUESTS] = counter_of(data, from, TBP_HARDWARE_SECTORS);
    }

    unsigned flags =
        (from->flags & TBP_CALL_MEMORY_INCOMPLETE && !by_hardware ? TBP_FLAG_MEMORY_INCOMPLETE
                                                                  : 0) |
        (from->flags & TBP_CALL_EXTENDED ? TBP_FLAG_EXTENDED_CALL : 0) |
        (from->is_from_gpu ? TBP_FLAG_UNSIMULABLE : 0) |
        (from->correlation > data->runs->first_capture ? TBP_FLAG_AFTER_CAPTURE : 0) |
        (tbp_known(from->graph_node) ? TBP_FLAG_FROM_GRAPH : 0);
    if (flags)
        values[TBP_FLAGS] = flags;
    return launch;
}

static bool add_metrics(const process_data *data, const tbp_spooled_launch *from, tbp_diag *diag)
{
#define TITLE(id, name, unit) name " (" unit ")",
    static const char *const titles[] = {TBP_HARDWARE_COUNTERS(TITLE)};
    for (int i = 0; i < TBP_HARDWARE_COUNT; i++)
        if (!tbp_builder_set_metric(data->builder, titles[i], tbp_real(counter_of(data, from, i)),
                                    diag))
            return false;
    return true;
}

static bool add_launch(process_data *data, const tbp_spooled_launch *from, uint64_t number,
                       uint64_t call, tbp_diag *diag)
{
    tbp_launch launch = convert(data, from);
    launch.values[TBP_SOURCE_ID] = number;
    launch.values[TBP_CALL] = call;

    TBP_AUTO(tbp_blocks) blocks = {0};
    bool counted = tbp_known(from->rows) && !data->by_hardware[from->kernel];
    bool ok = (!counted || tbp_spool_file_blocks(data->runs, from, &blocks, diag)) &&
              tbp_builder_add(data->builder, &launch, counted ? &blocks : NULL, diag) &&
              add_metrics(data, from, diag);
    return ok || tbp_fail(diag, "%s:%zu: %s", data->name, (size_t)from->line, diag->error);
}

/*
 * A launch from the GPU has the place of the call that led to it. A spool of version 1 names no
 * contexts, and a program has one for each device unless it makes its own.
 */
static bool number_calls(const tbp_spooled_launches *calls, tbp_series *places, tbp_diag *diag)
{
    TBP_AUTO(tbp_keys) contexts = {0};
    TBP_AUTOFREE TBP_VECTOR(uint64_t) latest = {0};
    for (size_t i = 0, context; i < calls->count; i++) {
        if (!tbp_keys_add(&contexts,
                          tbp_known_or(TBP_MEMBER(calls, i, context), TBP_MEMBER(calls, i, device)),
                          &context, diag))
            return false;
        if (context < latest.count)
            latest.items[context] += !TBP_MEMBER(calls, i, is_from_gpu);
        else if (!TBP_PUSH(&latest, 0, diag))
            return false;
        if (!tbp_series_set(places, i, latest.items[context], diag))
            return false;
    }
    return true;
}

static bool is_kept(const process_data *data, const tbp_spooled_launch *launch, uint64_t number)
{
    const tbp_filters *filters = &data->runs->filters;
    return number >= filters->first && number <= filters->last &&
           tbp_filters_keep_kernel(filters, text_of(data, launch->kernel));
}

/* Of the launch after one with that number; they too count calls alone. */
static uint64_t next_number(const tbp_spooled_launches *calls, size_t i, uint64_t before)
{
    return i ? before + !TBP_MEMBER(calls, i, is_from_gpu) : 0;
}

/* Counts of PTX and of SASS differ, so a kernel gets those that more of its launches have. */
static bool choose_counts(process_data *data, tbp_diag *diag)
{
    const tbp_spooled_launches *calls = &data->runs->calls;
    size_t kernels = data->texts.strings.count, of_ptx = 0, of_sass = 0, passed_over = 0;
    TBP_AUTOFREE size_t(*counted)[2] = tbp_alloc(kernels, sizeof *counted, diag);
    if (!counted || !(data->by_hardware = tbp_alloc(kernels, sizeof(bool), diag)))
        return false;

    for (size_t i = 0; i < calls->count; i++) {
        size_t *own = counted[TBP_MEMBER(calls, i, kernel)];
        own[0] += tbp_known(TBP_MEMBER(calls, i, rows));
        own[1] += tbp_known(TBP_MEMBER(calls, i, counters));
    }
    for (size_t kernel = 0; kernel < kernels; kernel++) {
        of_sass += data->by_hardware[kernel] = counted[kernel][1] > counted[kernel][0];
        of_ptx += counted[kernel][0] && !data->by_hardware[kernel];
    }

    for (size_t i = 0; i < calls->count; i++)
        passed_over += TBP_MEMBER(calls, i, flags) & TBP_CALL_PASSED_OVER &&
                       !data->by_hardware[TBP_MEMBER(calls, i, kernel)];

    return (!of_ptx || !of_sass ||
            tbp_builder_note(data->builder, diag,
                             "the counts are of PTX for %zu of its kernels, and of SASS for %zu; "
                             "do not compare the two kinds closely",
                             of_ptx, of_sass)) &&
           (!passed_over ||
            tbp_builder_note(
                data->builder, diag,
                "%zu launches were not counted, but given the counts that their kernel "
                "had had a thousand times running; --count-all counts every one",
                passed_over));
}

static bool add_launches(process_data *data, tbp_diag *diag)
{
    const tbp_spooled_launches *calls = &data->runs->calls;
    data->origin_ns = TBP_UNKNOWN;
    for (size_t i = 0; i < calls->count; i++)
        data->origin_ns = TBP_MIN(data->origin_ns, TBP_MEMBER(calls, i, start_ns));

    TBP_AUTO(tbp_series) places = {0};
    bool ok = number_calls(calls, &places, diag), hides_graphs = false;
    for (uint64_t i = 0, number = 0; ok && i < calls->count; i++) {
        const tbp_spooled_launch *launch = &TBP_RECORD(calls, i);
        if (is_kept(data, launch, number = next_number(calls, i, number)))
            ok = add_launch(data, launch, number, tbp_series_at(&places, i), diag);
        else
            hides_graphs |= tbp_known(launch->graph_node);
    }

    size_t kept = tbp_builder_launch_count(data->builder);
    return ok &&
           (kept == calls->count ||
            tbp_builder_note(data->builder, diag, "the filters kept %zu of %zu launches%s", kept,
                             calls->count,
                             hides_graphs ? "; some of the others are graph launches, which the "
                                            "tracer numbers otherwise, so trace with --tracer-list"
                                          : ""));
}

/* A profile has one device: that of the first launch. */
static bool add_device(process_data *data, tbp_diag *diag)
{
    const tbp_spool_file *spool = data->runs;
    if (!spool->devices.count || !spool->calls.count)
        return true;

    const tbp_spooled_device *chosen = spool->devices.items;
    for (size_t i = 0; i < spool->devices.count; i++)
        if (spool->devices.items[i].ordinal == TBP_MEMBER(&spool->calls, 0, device))
            chosen = &spool->devices.items[i];
    tbp_builder_set_device(data->builder, &chosen->gpu);

    for (size_t i = 0; i < spool->devices.count; i++)
        if (strcmp(spool->devices.items[i].gpu.name, chosen->gpu.name) != 0)
            return tbp_builder_note(data->builder, diag,
                                    "the machine's GPUs differ; the profile names %s",
                                    chosen->gpu.name);
    return true;
}

static bool join(process_data *data, tbp_spool_file *other, tbp_diag *diag)
{
    size_t pairs;
    if (!tbp_spool_file_join(data->runs, other, &pairs, diag))
        return false;

    size_t ours = data->runs->calls.count - pairs, theirs = other->calls.count - pairs;
    tbp_records_free(&other->calls.all);
    bool is_timed = other->mode == TBP_MODE_TIME;
    return ours + theirs == 0 ||
           tbp_builder_note(
               data->builder, diag,
               "the two runs differ: %zu counted and %zu %s launches have no match, and give no %s",
               ours, theirs, is_timed ? "timed" : "profiled", is_timed ? "duration" : "counters");
}

static bool build(process_data *data, tbp_diag *diag)
{
    if (!tbp_spool_file_is_whole(data->runs) || (data->profiled && data->profiled->lost_ranges))
        tbp_builder_mark_incomplete(data->builder);

    for (tbp_spool_file *run = data->runs; run < data->runs + data->run_count; run++) {
        for (size_t i = 0; i < run->notes.strings.count; i++)
            if (!tbp_builder_note(data->builder, diag, "%s", run->notes.strings.items[i]))
                return false;
        if (run > data->runs && !join(data, run, diag))
            return false;
    }
    return add_device(data, diag) && choose_counts(data, diag) && add_launches(data, diag);
}

bool tbp_recorded_process_read(const tbp_recorded_process *process,
                               const tbp_import_options *options, tbp_builder *builder,
                               tbp_diag *diag)
{
    TBP_AUTO(process_data) data = {.builder = builder};
    for (tbp_mode mode = 0; mode < TBP_MODES; mode++)
        if (process->paths[mode] && !load_path(&data, process->paths[mode], options, diag))
            return false;
    return build(&data, diag);
}

bool tbp_recorded_process_lacks_counts(const tbp_recorded_process *process)
{
    TBP_AUTO(process_data) data = {0};
    const char *path = process->paths[TBP_MODE_COUNT];
    if (!path || !load_path(&data, path, &(tbp_import_options){.partial = true}, &(tbp_diag){0}))
        return false;

    const tbp_spooled_launches *calls = &data.runs->calls;
    for (uint64_t i = 0, number = 0; i < calls->count; i++) {
        const tbp_spooled_launch *launch = &TBP_RECORD(calls, i);
        if (is_kept(&data, launch, number = next_number(calls, i, number)) &&
            tbp_known(launch->remark) && !launch->is_from_gpu &&
            !tbp_kernel_communicates(text_of(&data, launch->kernel)) &&
            strcmp(text_of(&data, launch->remark), TBP_REMARK_NO_COUNT) != 0)
            return true;
    }
    return false;
}

static bool read_folder(const tbp_source *source, tbp_builder *builder, tbp_diag *diag)
{
    TBP_AUTO(tbp_recording) recording = {0};
    if (!tbp_recording_scan(source->path, &recording, diag))
        return false;

    if (recording.damage.strings.count)
        return tbp_fail(diag, "%s", recording.damage.strings.items[0]);
    if (recording.processes.count > 1)
        return tbp_fail(
            diag,
            "%s: it holds the spools of %zu processes; name one spool, or a folder with "
            "one process's runs",
            source->path, recording.processes.count);
    if (recording.processes.count)
        return tbp_recorded_process_read(recording.processes.items, source->options, builder, diag);
    if (recording.failures.strings.count)
        return tbp_fail(diag, "%s: the collector could not start: %s", source->path,
                        recording.failures.strings.items[0]);
    return true;
}

static bool read_source(const tbp_source *source, tbp_builder *builder, tbp_diag *diag)
{
    if (!source->stream)
        return read_folder(source, builder, diag);
    TBP_AUTO(process_data) data = {.name = source->path, .builder = builder};
    return load(&data, source->stream, source->options, diag) && build(&data, diag);
}

static bool detect(const tbp_source *source)
{
    return source->stream ? tbp_starts_with(source->head, TBP_SPOOL_MAGIC)
                          : tbp_folder_has_spools(source->path);
}

const tbp_importer tbp_spool_importer = {TBP_RECORDED_FORMAT, detect, read_source,
                                         .may_follow_output = false};
