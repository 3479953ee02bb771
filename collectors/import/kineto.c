/*
 * PyTorch's and JAX's Chrome traces, from NVIDIA or AMD GPUs. Threads skim the ordinary events, and
 * all that lies around and between them goes through yajl.
 */
#include "collectors/import/import.h"
#include "collectors/import/json_repair.h"
#include "collectors/import/kineto_device.h"
#include "collectors/import/kineto_skim.h"
#include "collectors/import/unread.h"
#include "core/base/parallel.h"
#include "core/base/text.h"

#include <inttypes.h>
#include <yajl/yajl_parse.h>

enum { DEPTH_MAX = 256, KEY_MAX = TBP_METRIC_NAME_MAX, EVENT_MAX = 1 << 20 };
/* Reading the file and entering the launches keep no more threads busy. */
enum { USEFUL_THREADS = 6, PIECES_A_THREAD = 4 };

/* Inside the list of events, by depth. */
enum { IN_EVENT = 1, IN_ARGUMENTS, IN_SHAPE };

typedef struct {
    tbp_events events;
    tbp_diag *diag;
    int depth;
    int events_depth; /* of the list, while inside it; otherwise 0 */
    bool has_events, had_token;
    char top_key[KEY_MAX], key[KEY_MAX];
    bool in_arguments;
    int side;        /* within "grid" or "block" */
    tbp_bytes event; /* its scalars so far, as key and text, each ended by a NUL */
    size_t arguments_at, arguments_end;
    tbp_bytes shapes; /* an operator's, as far as they are read; empty outside them */
    tbp_kineto_devices devices;

    tbp_stream *stream;
    yajl_handle parser;
    tbp_json_repair repair;
    tbp_bytes mended;
    uint64_t offset; /* of the piece */
    size_t overrun;  /* how much of what comes next the repair has taken already */
    uint64_t silent; /* bytes since the last token */
    bool awaits_event;
} reader;

static const char *following(const char *text)
{
    return text + strlen(text) + 1;
}

static bool take_event(reader *in)
{
    if (!in->event.count)
        return true;

    const char *first = (const char *)in->event.items;
    tbp_event event = {.arguments = first + in->arguments_at,
                       .arguments_end = first + in->arguments_end};
    for (const char *key = first; key < first + in->event.count; key = following(following(key))) {
        tbp_event_member member = tbp_event_member_named(key, strlen(key));
        if (member < TBP_EVENT_MEMBER_COUNT && !event.members[member] &&
            (key < event.arguments || key >= event.arguments_end))
            event.members[member] = following(key);
    }

    for (int member = 0; member < TBP_EVENT_MEMBER_COUNT; member++)
        event.members[member] = event.members[member] ? event.members[member] : "";
    return tbp_event_take(&in->events, &event, in->diag);
}

static int level(const reader *in)
{
    return in->events_depth ? in->depth - in->events_depth : -1;
}

static bool keep(reader *in, const char *key, const char *text, size_t size)
{
    size = strnlen(text, size);
    if (in->event.count + size >
        EVENT_MAX) /* a host event's bulk, since a kernel's name has a lower limit */
        return true;

    bool ok = tbp_bytes_append(&in->event, key, strlen(key) + 1, in->diag) &&
              tbp_bytes_append(&in->event, text, size, in->diag) &&
              tbp_bytes_append(&in->event, "", 1, in->diag);
    if (in->in_arguments)
        in->arguments_end = in->event.count;
    return ok;
}

/* Writes the operator's shapes out again, as the skimmer finds them in the file. */
static bool spell(reader *in, const char *text, size_t size)
{
    if (in->shapes.count > EVENT_MAX)
        return true;
    bool needs_comma = in->shapes.count && TBP_END(&in->shapes)[-1] != '[' && *text != ']';
    return (!needs_comma || tbp_bytes_append(&in->shapes, ",", 1, in->diag)) &&
           tbp_bytes_append(&in->shapes, text, size, in->diag);
}

static void take_count(const reader *in, const char *text, uint64_t *count)
{
    if (tbp_parse_cell(text, &in->events.ledger.notation, count) > TBP_NUMBER_ROUNDED)
        *count = TBP_UNKNOWN;
}

static bool is_in_devices(const reader *in)
{
    return strcmp(in->top_key, "deviceProperties") == 0;
}

/* What the file says beside its events. */
static void take_fact(reader *in, const char *text, size_t size)
{
    char value[KEY_MAX];
    snprintf(value, sizeof value, "%.*s", (int)TBP_MIN(size, sizeof value), text);
    if (in->depth == 1 && strcmp(in->top_key, "baseTimeNanoseconds") == 0)
        take_count(in, value, &in->events.ledger.clock_base);
    if (in->depth == 2 && strcmp(in->top_key, "distributedInfo") == 0 &&
        strcmp(in->key, "rank") == 0)
        take_count(in, value, &in->events.ledger.rank);
    if (in->depth == 3 && is_in_devices(in))
        tbp_kineto_device_set(&in->devices, in->key, value);
}

static int on_scalar(void *context, const char *text, size_t size)
{
    reader *in = context;
    in->had_token = true;
    if (in->shapes.count)
        return !size || spell(in, text, size);
    if (level(in) == IN_EVENT || (level(in) == IN_ARGUMENTS && in->in_arguments))
        return keep(in, in->key, text, size);
    if (level(in) == IN_SHAPE && in->in_arguments && in->side < 3 &&
        (strcmp(in->key, "grid") == 0 || strcmp(in->key, "block") == 0)) {
        char key[KEY_MAX];
        snprintf(key, sizeof key, "%.5s %c", in->key, "xyz"[in->side++]);
        return keep(in, key, text, size);
    }

    if (!in->events_depth)
        take_fact(in, text, size);
    return true;
}

static int on_string(void *context, const unsigned char *text, size_t size)
{
    return on_scalar(context, (const char *)text, size);
}

static int on_key(void *context, const unsigned char *text, size_t size)
{
    reader *in = context;
    char *key = in->depth == 1 ? in->top_key : in->key;
    size = TBP_MIN(size, (size_t)KEY_MAX - 1);
    memcpy(key, text, size);
    key[size] = '\0';
    return true;
}

static bool descend(reader *in)
{
    in->had_token = true;
    return ++in->depth <= DEPTH_MAX ||
           tbp_fail(in->diag, "it is nested deeper than the limit of %d", DEPTH_MAX);
}

static int on_object(void *context)
{
    reader *in = context;
    if (level(in) == 0)
        in->event.count = in->arguments_at = in->arguments_end = 0;
    if (level(in) == IN_EVENT && strcmp(in->key, "args") == 0) {
        in->in_arguments = true;
        in->arguments_at = in->arguments_end = in->event.count;
    }
    if (in->depth == 2 && is_in_devices(in) && !tbp_kineto_device_begin(&in->devices, in->diag))
        return false;
    return descend(in);
}

static int on_object_end(void *context)
{
    reader *in = context;
    in->depth--;
    in->in_arguments &= level(in) > IN_EVENT;
    return level(in) != 0 || take_event(in);
}

static int on_list(void *context)
{
    reader *in = context;
    in->side = 0;
    if (!in->events_depth &&
        (in->depth == 0 || (in->depth == 1 && strcmp(in->top_key, "traceEvents") == 0))) {
        in->events_depth = in->depth + 1;
        in->has_events = true;
    }

    bool starts_shapes = level(in) == IN_ARGUMENTS && in->in_arguments &&
                         tbp_is_shapes_key(in->key, strlen(in->key));
    if ((starts_shapes || in->shapes.count) && !spell(in, "[", 1))
        return false;
    return descend(in);
}

static int on_list_end(void *context)
{
    reader *in = context;
    if (in->depth-- == in->events_depth)
        in->events_depth = 0;
    if (!in->shapes.count)
        return true;
    if (!spell(in, "]", 1))
        return false;
    if (level(in) > IN_ARGUMENTS)
        return true;

    size_t size = in->shapes.count;
    in->shapes.count = 0;
    return keep(in, in->key, (const char *)in->shapes.items, size);
}

static bool fail_near(const reader *in, uint64_t offset)
{
    return tbp_fail(in->diag, "%s: near byte %" PRIu64 ": %s", in->events.ledger.source,
                    in->offset + offset, in->diag->error);
}

static bool parse(reader *in, const tbp_skim *piece, size_t start, size_t end)
{
    tbp_span rest = {(char *)piece->text.items + start, piece->text.count - start};
    size_t size = end - start, used = in->overrun;
    if (!tbp_json_repair_more(&in->repair, rest, size, &used, &in->mended, in->diag))
        return false;

    in->overrun = used - size;
    in->had_token = false;
    yajl_status status = yajl_parse(in->parser, in->mended.items, in->mended.count);
    in->awaits_event = rest.data[size - 1] == ',' && !in->repair.in_string && level(in) == 0;
    in->silent = in->had_token ? 0 : in->silent + size;
    if (in->silent > TBP_LINE_MAX) {
        tbp_set_error(in->diag, "a value is longer than the limit of %d MiB", TBP_LINE_MAX >> 20);
        return fail_near(in, start);
    }

    if (status == yajl_status_error) {
        unsigned char *cause = yajl_get_error(in->parser, false, NULL, 0);
        tbp_set_error(in->diag, "not valid JSON (%s); export the trace again",
                      tbp_trim((char *)cause));
        yajl_free_error(in->parser, cause);
    }
    return status == yajl_status_ok || fail_near(in, start + yajl_get_bytes_consumed(in->parser));
}

static bool take_skimmed(reader *in, const tbp_skim *piece, size_t first, size_t end)
{
    in->silent = 0;
    for (size_t i = first; i < end; i++) {
        tbp_event event = tbp_skim_event(piece, i);
        if (!tbp_event_take(&in->events, &event, in->diag))
            return fail_near(in, piece->events.items[i].end);
    }
    return true;
}

static tbp_read take_piece(void *context, void *item, tbp_diag *diag)
{
    return tbp_skim_take(item, ((reader *)context)->stream, TBP_REPAIR_LOOK_AHEAD, diag);
}

static bool skim_piece(void *context, void *item, tbp_diag *diag)
{
    (void)context;
    return tbp_skim_read(item, diag);
}

static bool commit_piece(void *context, void *item, tbp_diag *diag)
{
    reader *in = context;
    const tbp_skim *piece = item;
    tbp_stretch_of_json before = {0};
    in->diag = diag;
    for (size_t i = 0; i < piece->stretches.count; i++) {
        tbp_stretch_of_json stretch = piece->stretches.items[i];
        if (!(stretch.is_skimmed && in->awaits_event
                  ? take_skimmed(in, piece, before.events_end, stretch.events_end)
                  : parse(in, piece, before.end, stretch.end)))
            return false;
        before = stretch;
    }
    in->offset += piece->size;
    return true;
}

static void release_piece(void *item)
{
    tbp_skim_free(item);
}

static bool read_pieces(reader *in, tbp_diag *diag)
{
    static const tbp_pipeline steps = {sizeof(tbp_skim), take_piece,    skim_piece,
                                       commit_piece,     release_piece, PIECES_A_THREAD,
                                       USEFUL_THREADS};
    bool ok = tbp_pipeline_run(&steps, in, diag);
    in->diag = diag;
    return ok;
}

static bool conclude(reader *in, tbp_builder *builder)
{
    if (!in->has_events)
        return tbp_fail(
            in->diag,
            "%s: this JSON has no \"traceEvents\", so it is no trace of PyTorch or JAX; "
            "a plan goes to `tbpoint export`, `simulate` or `project`",
            in->events.ledger.source);
    if (in->depth && !tbp_note_cut_off(builder, in->diag))
        return false;
    if (!tbp_xla_note_cap(&in->events, builder, in->diag) ||
        !tbp_separate_ranks(&in->events, builder, in->diag) ||
        !tbp_ledger_finish(&in->events.ledger, builder, in->diag))
        return false;

    tbp_gpu gpu;
    if (tbp_kineto_gpu(&in->devices, in->events.ledger.first_device, &gpu))
        tbp_builder_set_device(builder, &gpu);
    return true;
}

static bool detect(const tbp_source *source)
{
    static const char spaces[] = " \t\r\n";
    const char *first = source->head + strspn(source->head, spaces);
    if (*first != '{' && *first != '[')
        return false;
    char second = first[1 + strspn(first + 1, spaces)];
    return second == (*first == '{' ? '"' : '{') && !tbp_unread_format(source);
}

static bool read_source(const tbp_source *source, tbp_builder *builder, tbp_diag *diag)
{
    static const yajl_callbacks callbacks = {
        .yajl_number = on_scalar,
        .yajl_string = on_string,
        .yajl_start_map = on_object,
        .yajl_map_key = on_key,
        .yajl_end_map = on_object_end,
        .yajl_start_array = on_list,
        .yajl_end_array = on_list_end,
    };
    reader in = {.events.ledger = tbp_ledger_for(tbp_stream_name(source->stream), TBP_KINETO),
                 .stream = source->stream};
    in.parser = yajl_alloc(&callbacks, NULL, &in);
    yajl_config(in.parser, yajl_dont_validate_strings, true);

    bool ok = read_pieces(&in, diag) && conclude(&in, builder);
    yajl_free(in.parser);
    free(in.mended.items);
    free(in.event.items);
    free(in.shapes.items);
    free(in.devices.items);
    tbp_events_free(&in.events);
    return ok;
}

const tbp_importer tbp_kineto_importer = {"kineto", detect, read_source,
                                          .may_follow_output = false};
