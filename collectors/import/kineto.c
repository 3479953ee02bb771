/* PyTorch's Chrome traces, from NVIDIA or AMD GPUs, as a stream through yajl. */
#include "collectors/import/import.h"
#include "collectors/import/json_repair.h"
#include "collectors/import/ledger.h"
#include "core/base/text.h"

#include <inttypes.h>
#include <lzma.h>
#include <string.h>
#include <strings.h>
#include <yajl/yajl_parse.h>

enum { DEPTH_MAX = 256, KEY_MAX = TBP_METRIC_NAME_MAX, EVENT_MAX = 1 << 20, MICROSECONDS = 3 };

/* Inside the list of events, by depth. */
enum { IN_EVENT = 1, IN_ARGUMENTS, IN_SHAPE };

typedef struct {
    tbp_ledger ledger;
    tbp_diag *diag;
    int depth;
    int events_depth; /* of the list, while inside it; otherwise 0 */
    bool has_events, had_token;
    char top_key[KEY_MAX], key[KEY_MAX];
    bool in_arguments;
    int side;        /* within "grid" or "block" */
    tbp_bytes event; /* its scalars so far, as key and text, each ended by a NUL */
    size_t arguments_at, arguments_end;
} reader;

static const char *following(const char *text)
{
    return text + strlen(text) + 1;
}

static const char *find_value(const reader *in, const char *key, bool in_arguments)
{
    const char *first = (const char *)in->event.items;
    for (size_t at = 0; at < in->event.count;
         at = (size_t)(following(following(first + at)) - first))
        if ((at >= in->arguments_at && at < in->arguments_end) == in_arguments &&
            strcmp(first + at, key) == 0)
            return following(first + at);
    return "";
}

static const char *member(const reader *in, const char *key)
{
    return find_value(in, key, false);
}

static uint64_t number_in(const reader *in, const char *text, int power)
{
    uint64_t number;
    return tbp_parse_scaled(text, &in->ledger.notation, power, &number) <= TBP_NUMBER_ROUNDED
               ? number
               : TBP_UNKNOWN;
}

/* Old traces name threads by text. */
static uint64_t thread_of(const reader *in)
{
    const char *thread = member(in, "tid");
    return lzma_crc64((const uint8_t *)thread, strlen(thread), 0) >> 1;
}

static bool put(reader *in, tbp_field field, const char *name, const char *unit, const char *text)
{
    return tbp_ledger_put(&in->ledger, (tbp_reading){field, name, unit, text, NULL}, in->diag);
}

/* In counter mode every range gets the same made-up duration. */
static bool take_launch(reader *in, bool is_timed)
{
    bool ok = tbp_ledger_begin(&in->ledger, in->diag) &&
              put(in, TBP_FIELD_KERNEL, "name", "", member(in, "name")) &&
              (!is_timed || (put(in, TBP_FIELD_START, "ts", "us", member(in, "ts")) &&
                             put(in, TBP_FIELD_DURATION, "dur", "us", member(in, "dur"))));
    const char *first = (const char *)in->event.items;
    for (const char *key = first + in->arguments_at; ok && key < first + in->arguments_end;
         key = following(following(key)))
        ok = put(in, tbp_field_named(key, TBP_KINETO), key, "", following(key));
    return ok;
}

static bool take_range(reader *in)
{
    const char *name = member(in, "name");
    /* A step also holds what other threads launch, such as the backward pass. */
    tbp_host_range range = {.process = TBP_UNKNOWN,
                            .start = number_in(in, member(in, "ts"), MICROSECONDS),
                            .thread = tbp_starts_with(name, "ProfilerStep#") ? TBP_UNKNOWN
                                                                             : thread_of(in)};
    range.end = tbp_add(range.start, number_in(in, member(in, "dur"), MICROSECONDS));
    return !tbp_known(range.end) ||
           tbp_annotations_add_range(&in->ledger.annotations, range, name, in->diag);
}

static bool take_call(reader *in)
{
    const char *name = member(in, "name");
    tbp_host_call call = {TBP_UNKNOWN, thread_of(in), number_in(in, member(in, "ts"), MICROSECONDS),
                          number_in(in, find_value(in, "correlation", true), 0),
                          .is_graph = strstr(name, "GraphLaunch")};
    return !strstr(name, "Launch") || TBP_PUSH(&in->ledger.annotations.calls, call, in->diag);
}

static bool take_event(reader *in)
{
    const char *category = member(in, "cat");
    if (strcmp(member(in, "ph"), "X") != 0)
        return true;
    if (strcasecmp(category, "kernel") == 0 || strcmp(category, "cuda_profiler_range") == 0)
        return take_launch(in, *category != 'c');
    if (strcmp(category, "user_annotation") == 0 ||
        (*category == 'O' && tbp_starts_with(member(in, "name"), "ProfilerStep#")))
        return take_range(in);
    bool is_call = strcmp(category, "cuda_runtime") == 0 || strcmp(category, "cuda_driver") == 0 ||
                   strcmp(category, "Runtime") == 0;
    return !is_call || take_call(in);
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

static int on_scalar(void *context, const char *text, size_t size)
{
    reader *in = context;
    in->had_token = true;
    if (level(in) == IN_EVENT || (level(in) == IN_ARGUMENTS && in->in_arguments))
        return keep(in, in->key, text, size);
    if (level(in) == IN_SHAPE && in->in_arguments && in->side < 3 &&
        (strcmp(in->key, "grid") == 0 || strcmp(in->key, "block") == 0)) {
        char key[KEY_MAX];
        snprintf(key, sizeof key, "%.5s %c", in->key, "xyz"[in->side++]);
        return keep(in, key, text, size);
    }
    if (in->depth == 2 && strcmp(in->top_key, "distributedInfo") == 0 &&
        strcmp(in->key, "rank") == 0) {
        char rank[24];
        snprintf(rank, sizeof rank, "%.*s", (int)TBP_MIN(size, sizeof rank), text);
        in->ledger.rank = number_in(in, rank, 0);
    }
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
    return descend(in);
}

static int on_list_end(void *context)
{
    reader *in = context;
    if (in->depth-- == in->events_depth)
        in->events_depth = 0;
    return true;
}

static bool report(yajl_handle parser, yajl_status status, const char *name, uint64_t offset,
                   tbp_diag *diag)
{
    if (status == yajl_status_error) {
        unsigned char *cause = yajl_get_error(parser, false, NULL, 0);
        tbp_set_error(diag, "not valid JSON (%s); export the trace again", tbp_trim((char *)cause));
        yajl_free_error(parser, cause);
    }
    return tbp_fail(diag, "%s: near byte %" PRIu64 ": %s", name,
                    offset + yajl_get_bytes_consumed(parser), diag->error);
}

static bool parse(reader *in, yajl_handle parser, tbp_stream *stream, tbp_bytes *piece)
{
    tbp_json_repair repair = {0};
    for (uint64_t offset = 0, silent = 0;; offset += piece->count) {
        if (!tbp_stream_progress(stream, in->diag) ||
            !tbp_json_repair_next(&repair, stream, piece, in->diag))
            return false;
        if (!piece->count)
            return true;
        in->had_token = false;
        yajl_status status = yajl_parse(parser, piece->items, piece->count);
        silent = in->had_token ? 0 : silent + piece->count;
        if (silent > TBP_LINE_MAX)
            return tbp_fail(in->diag,
                            "%s: near byte %" PRIu64 ": a value is longer than the limit of %d MiB",
                            tbp_stream_name(stream), offset, TBP_LINE_MAX >> 20);
        if (status != yajl_status_ok)
            return report(parser, status, tbp_stream_name(stream), offset, in->diag);
    }
}

static bool conclude(reader *in, tbp_builder *builder)
{
    if (!in->has_events)
        return tbp_fail(in->diag, "%s: this JSON has no \"traceEvents\", so it is not a profile",
                        in->ledger.source);
    return (!in->depth || tbp_note_cut_off(builder, in->diag)) &&
           tbp_ledger_finish(&in->ledger, builder, in->diag);
}

static bool detect(const tbp_source *source)
{
    static const char spaces[] = " \t\r\n";
    const char *first = source->head + strspn(source->head, spaces);
    if (*first != '{' && *first != '[')
        return false;
    char second = first[1 + strspn(first + 1, spaces)];
    return second == (*first == '{' ? '"' : '{');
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
    reader in = {.ledger = tbp_ledger_for(tbp_stream_name(source->stream), TBP_KINETO),
                 .diag = diag};
    tbp_bytes piece = {0};
    yajl_handle parser = yajl_alloc(&callbacks, NULL, &in);
    yajl_config(parser, yajl_dont_validate_strings, true);
    bool ok = parse(&in, parser, source->stream, &piece) && conclude(&in, builder);
    yajl_free(parser);
    free(piece.items);
    free(in.event.items);
    tbp_ledger_free(&in.ledger);
    return ok;
}

const tbp_importer tbp_kineto_importer = {"kineto", detect, read_source,
                                          .may_follow_output = false};
