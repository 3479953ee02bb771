/* Accel-Sim traces: a folder, its list, or the trace of one launch. */
#include "collectors/import/import.h"

#include "core/base/parallel.h"
#include "core/io/path.h"
#include "core/trace/launch.h"
#include "core/trace/list.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

enum { NAMES_SHOWN = 12, EXAMPLE_MAX = 512, LAUNCHES_A_THREAD = 8 };

/* One warning for all the launches that share a problem. */
typedef struct {
    size_t count;
    char first[EXAMPLE_MAX];
} finding;

typedef struct {
    const tbp_source *source;
    tbp_builder *builder;
    const tbp_trace_list *list;
    size_t next; /* in the list */
    unsigned threads;
    uint64_t bytes;
    atomic_uint_least64_t bytes_done;
    uint64_t last_id;
    finding unreadable, incomplete, unsimulable, false_exits, spinning, untraced, false_addresses;
} reading;

/* One trace, from when a thread takes it until it is added to the profile. */
typedef struct {
    reading *all;
    const tbp_listed_launch *listed;
    tbp_diag *caller;
    uint64_t bytes_done;
    bool is_sound, is_cancelled;
    tbp_diag diag;
    char *name, *kernel;
    tbp_launch launch;
    tbp_tally tally;
} counted;

static void record(finding *found, const char *file, const char *detail)
{
    if (!found->count++)
        snprintf(found->first, sizeof found->first, "%.200s%s%.300s", file,
                 *file && *detail ? ": " : "", detail);
}

static void release_counted(void *item)
{
    counted *one = item;
    tbp_tally_free(&one->tally);
    free(one->name);
    free(one->kernel);
    *one = (counted){0};
}

/* Closes the trace, which may be NULL. */
static bool count_trace(counted *one, tbp_trace *trace, const char *file, tbp_diag *diag)
{
    bool ok = trace && tbp_trace_tally(trace, &one->tally, diag) &&
              (one->name = tbp_format(diag, "%s", tbp_trace_name(trace))) &&
              (one->kernel = tbp_format(diag, "%s", tbp_trace_header_of(trace)->kernel));
    if (ok) {
        one->launch = tbp_launch_of_header(tbp_trace_header_of(trace), file);
        tbp_add_tally(&one->launch, &one->tally);
        one->launch.kernel = one->kernel;
    }
    tbp_trace_close(trace);
    return ok;
}

static bool add_launch(reading *in, const counted *one, tbp_diag *diag)
{
    const tbp_tally *tally = &one->tally;
    const char *file = one->launch.file;
    uint64_t id = one->launch.values[TBP_SOURCE_ID];
    if (tally->is_incomplete)
        record(&in->incomplete, file, tally->flaw[0] ? tally->flaw : "a warp never exits");
    if (tally->flaw[0])
        record(&in->unsimulable, file, tally->flaw);
    if (tally->quirks.false_exits && !tally->flaw[0])
        record(&in->false_exits, file, "");
    if (tbp_has_false_addresses(tally))
        record(&in->false_addresses, file, "");
    if (tally->quirks.has_spin_loops)
        record(&in->spinning, file, "");
    if (tbp_known(id) && id > tbp_add(in->last_id, 1))
        record(&in->untraced, file, "");
    in->last_id = id;
    return tbp_builder_add(in->builder, &one->launch, &tally->blocks, diag) ||
           tbp_fail(diag, "%s: %s", one->name, diag->error);
}

static bool report_overall(void *listener, const char *stage, uint64_t done, uint64_t total)
{
    counted *one = listener;
    (void)stage, (void)total;
    uint64_t more = done - one->bytes_done;
    uint64_t overall = atomic_fetch_add(&one->all->bytes_done, more) + more;
    one->bytes_done = done;
    one->is_cancelled |= !tbp_progress(one->caller, "reading traces", overall, one->all->bytes);
    return !one->is_cancelled;
}

/* Files are read side by side, but one that is much of the whole gets as much of the threads. */
static unsigned threads_for(const reading *in, const tbp_listed_launch *listed)
{
    double share = (double)tbp_known_or(listed->size, 0) / ((double)in->bytes + 1);
    return (unsigned)fmax(1, round(share * in->threads));
}

static tbp_read take_listed(void *context, void *item, tbp_diag *diag)
{
    (void)diag;
    reading *in = context;
    while (in->next < in->list->launches.count) {
        const tbp_listed_launch *listed = &in->list->launches.items[in->next++];
        if (tbp_known(listed->size)) {
            *(counted *)item = (counted){.all = in, .listed = listed};
            return TBP_READ_OK;
        }
    }
    return TBP_READ_END;
}

/* Fails only when it is cancelled, since --partial may forgive an unreadable trace. */
static bool count_listed(void *context, void *item, tbp_diag *diag)
{
    const reading *in = context;
    counted *one = item;
    one->caller = diag;
    one->diag = (tbp_diag){
        .progress = report_overall, .listener = one, .threads = threads_for(in, one->listed)};

    TBP_AUTOFREE char *path = tbp_path_join(in->list->folder, one->listed->file, &one->diag);
    one->is_sound =
        path && count_trace(one, tbp_trace_open(path, &one->diag), one->listed->file, &one->diag);
    return report_overall(one, "", one->listed->size, 0);
}

static bool add_counted(void *context, void *item, tbp_diag *diag)
{
    reading *in = context;
    counted *one = item;
    if (!one->is_sound || !add_launch(in, one, &one->diag)) {
        if (!in->source->options->partial)
            return tbp_fail(diag, "%s (--partial loads the other launches)", one->diag.error);
        record(&in->unreadable, "", one->diag.error);
    }
    release_counted(one);
    return true;
}

static bool add_present(reading *in, tbp_diag *diag)
{
    tbp_pipeline steps = {sizeof(counted), take_listed,       count_listed,           add_counted,
                          release_counted, LAUNCHES_A_THREAD, TBP_MAX(in->threads, 1)};
    const tbp_listed_launch *first = in->list->launches.items, *end = TBP_END(&in->list->launches);
    for (const tbp_listed_launch *listed = first; listed < end; listed++)
        in->bytes += tbp_known_or(listed->size, 0);
    for (const tbp_listed_launch *listed = first; listed < end; listed++)
        steps.most_threads -= TBP_MIN(threads_for(in, listed), steps.most_threads) - 1;
    return tbp_pipeline_run(&steps, in, diag);
}

/* Gives how many are missing, and names the first few and the last. */
static size_t name_missing(const tbp_trace_list *list, char *names, size_t size)
{
    size_t count = 0, used = 0;
    const char *last = "";
    for (size_t i = 0; i < list->launches.count; i++) {
        if (tbp_known(list->launches.items[i].size))
            continue;
        last = list->launches.items[i].file;
        if (count++ < NAMES_SHOWN && used < size)
            used += (size_t)snprintf(names + used, size - used, "%s%.60s", used ? ", " : "", last);
    }

    if (count > NAMES_SHOWN && used < size)
        snprintf(names + used, size - used, " and so on to %.60s", last);
    return count;
}

/* The tracer was stopped in the last file that it wrote, so only that one is read. */
static bool refuse_interrupted(reading *in, const tbp_trace_list *list, const char *missing,
                               tbp_diag *diag)
{
    size_t written = list->launches.count;
    while (written && !tbp_known(list->launches.items[written - 1].size))
        written--;
    counted last = {.all = in, .is_sound = !written};
    if (written)
        in->bytes = (last.listed = &list->launches.items[written - 1])->size;
    if (!written || count_listed(in, &last, diag))
        tbp_set_error(diag, "%s: %s%s%s. Trace again, or load the whole launches with --partial",
                      list->source, missing, last.is_sound ? "" : "; ",
                      last.is_sound ? "" : last.diag.error);
    release_counted(&last);
    return false;
}

/* Leaves the text empty if all is there. */
static void describe_missing(const tbp_trace_list *list, char *text, size_t size)
{
    char names[TBP_MESSAGE_MAX / 2] = "";
    size_t count = name_missing(list, names, sizeof names);
    text[0] = '\0';
    if (count)
        snprintf(text, size, "%zu of the %zu listed traces %s missing (%s)%s", count,
                 list->launches.count, count == 1 ? "is" : "are", names,
                 list->is_cut ? ", and the list is cut off" : "");
    else if (list->is_cut)
        snprintf(text, size, "the list is cut off in its last line");
}

static bool add_list(reading *in, const tbp_trace_list *list, tbp_diag *diag)
{
    char missing[TBP_MESSAGE_MAX];
    in->list = list;
    describe_missing(list, missing, sizeof missing);
    if (missing[0] && !in->source->options->partial)
        return refuse_interrupted(in, list, missing, diag);

    if (missing[0])
        tbp_builder_mark_incomplete(in->builder);
    return add_present(in, diag) &&
           (!missing[0] || tbp_builder_note(in->builder, diag, "incomplete: %s", missing)) &&
           (list->contexts < 2 ||
            tbp_builder_note(in->builder, diag,
                             "it has %zu CUDA contexts, whose order is not recorded; they are "
                             "taken one after the other",
                             list->contexts)) &&
           (!list->unusual_lines ||
            tbp_builder_note(in->builder, diag,
                             "%zu of the list's launches do not start with \"kernel\"; tbpoint "
                             "reads them, but the simulator would skip them silently",
                             list->unusual_lines));
}

static bool note_findings(const reading *in, tbp_diag *diag)
{
    const struct {
        const finding *found;
        const char *what;
    } notes[] = {
        {&in->unreadable, "incomplete: unreadable launches were left out"},
        {&in->incomplete, "incomplete: launches lack warps or blocks, so their counts are too low"},
        {&in->unsimulable, "the simulator would abort on some launches, which plans will avoid"},
        {&in->false_exits,
         "launches have lanes that run on after an EXIT, which is mended in exported copies"},
        {&in->false_addresses, "launches have active loads or stores at address 0, or at none that "
                               "a GPU has, so their memory requests and any simulation of them are "
                               "wrong; trace them again with a newer tracer"},
        {&in->spinning, "launches have marked spin loops, which are counted once"},
        {&in->untraced, "the launch ids have gaps, and a projection covers only what was traced"},
    };
    if (in->unreadable.count || in->incomplete.count)
        tbp_builder_mark_incomplete(in->builder);

    for (size_t i = 0; i < TBP_COUNT_OF(notes); i++)
        if (notes[i].found->count &&
            !tbp_builder_note(in->builder, diag, "%s (%zu in all; first %s)", notes[i].what,
                              notes[i].found->count, notes[i].found->first))
            return false;
    return true;
}

/* Standard input has no path to come back to. */
static bool keep_source(reading *in, const char *path, tbp_diag *diag)
{
    return strcmp(path, "-") == 0 || tbp_builder_set_source(in->builder, path, diag);
}

static bool read_one_trace(reading *in, tbp_diag *diag)
{
    const char *path = in->source->path;
    tbp_stream *stream = in->source->stream;
    counted one = {0};

    /* Known to be a trace, a file can be unpacked on several threads. */
    bool reopens = tbp_stream_is_file(stream) && !tbp_stream_is_text(stream);
    tbp_trace *trace = reopens ? tbp_trace_open(path, diag) : tbp_trace_open_stream(stream, diag);
    bool ok = count_trace(&one, trace, tbp_path_name(path), diag) && add_launch(in, &one, diag);
    release_counted(&one);
    return ok && keep_source(in, path, diag);
}

static bool read_list(reading *in, tbp_diag *diag)
{
    const tbp_source *source = in->source;
    TBP_AUTO(tbp_trace_list) list = {0};
    return (source->stream ? tbp_trace_list_read(source->stream, source->path, &list, diag)
                           : tbp_trace_list_open(source->path, &list, diag)) &&
           add_list(in, &list, diag) && keep_source(in, list.source, diag);
}

static bool read_traces(const tbp_source *source, tbp_builder *builder, tbp_diag *diag)
{
    reading in = {
        .source = source, .builder = builder, .threads = diag->threads, .last_id = TBP_UNKNOWN};
    return (tbp_trace_header_detect(source->head) ? read_one_trace : read_list)(&in, diag) &&
           note_findings(&in, diag);
}

static bool detect_traces(const tbp_source *source)
{
    if (!source->stream)
        return tbp_trace_folder_detect(source->path);
    return tbp_trace_header_detect(source->head) ||
           tbp_trace_list_detect(source->head, source->head_size);
}

/* By what the list says and the traces that it names, so that other files may come and go. */
static bool identify_traces(const tbp_source *source, tbp_identity *identity)
{
    TBP_AUTO(tbp_trace_list) list = {0};
    if (!tbp_trace_list_open(source->path, &list, &(tbp_diag){0}))
        return false;
    TBP_AUTOFREE char *folder = realpath(list.folder, NULL);
    if (!folder || (source->stream && !tbp_identity_add_path(identity, source->path)))
        return false;

    const size_t facts[] = {list.contexts, list.unusual_lines, list.is_cut};
    tbp_identity_add(identity, facts, sizeof facts);
    tbp_identity_add_text(identity, folder);
    if (!tbp_path_is_folder(list.source))
        tbp_identity_add_text(identity, tbp_path_name(list.source));

    for (size_t i = 0; i < list.launches.count; i++)
        if (!tbp_identity_add_file(identity, folder, list.launches.items[i].file))
            return false;
    return true;
}

const tbp_importer tbp_accel_sim_importer = {TBP_TRACED_FORMAT, detect_traces, read_traces,
                                             .identify = identify_traces};
