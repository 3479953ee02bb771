#include "collectors/import/json_items.h"

#include "core/base/text.h"

#include <inttypes.h>
#include <string.h>
#include <yajl/yajl_parse.h>

enum { DEPTH_MAX = 64, KEY_MAX = 128, PIECE = 64 << 10 };

typedef struct {
    const tbp_json_taker *takers, *taker; /* the second is that of the open item, or NULL */
    size_t taker_count;
    void *context;
    tbp_diag *diag;

    char path[DEPTH_MAX * (KEY_MAX + 1)];
    size_t starts[DEPTH_MAX + 1]; /* by depth: the path's length outside that list or object */
    int depth, item_depth;
    bool has_ended;
    uint64_t silent; /* bytes since the last token */

    tbp_bytes texts; /* the item's names and texts in turn, each ended by a NUL */
    TBP_VECTOR(tbp_json_member) members;
} reader;

const char *tbp_json_item_text(tbp_json_item item, const char *name)
{
    for (size_t i = 0; i < item.count; i++)
        if (strcmp(item.members[i].name, name) == 0)
            return item.members[i].text;
    return "";
}

static int on_scalar(void *context, const char *text, size_t size)
{
    reader *in = context;
    in->silent = 0;
    if (!in->taker)
        return true;

    const char *name = in->path + in->starts[in->item_depth];
    name += *name == '.';
    if (in->texts.count > TBP_LINE_MAX)
        return tbp_fail(in->diag, "a record is longer than the limit of %d MiB",
                        TBP_LINE_MAX >> 20);
    return tbp_bytes_append(&in->texts, name, strlen(name) + 1, in->diag) &&
           tbp_bytes_append(&in->texts, text, strnlen(text, size), in->diag) &&
           tbp_bytes_append(&in->texts, "", 1, in->diag);
}

static int on_string(void *context, const unsigned char *text, size_t size)
{
    return on_scalar(context, (const char *)text, size);
}

static int on_key(void *context, const unsigned char *key, size_t size)
{
    reader *in = context;
    char *end = in->path + in->starts[in->depth];
    if (end > in->path)
        *end++ = '.';
    *(char *)mempcpy(end, key, TBP_MIN(size, (size_t)KEY_MAX - 1)) = '\0';
    in->silent = 0;
    return true;
}

static int on_list(void *context)
{
    reader *in = context;
    if (in->depth == DEPTH_MAX)
        return tbp_fail(in->diag, "it is nested deeper than the limit of %d", DEPTH_MAX);
    in->starts[++in->depth] = strlen(in->path);
    return true;
}

static int on_object(void *context)
{
    reader *in = context;
    if (!on_list(in))
        return false;

    for (size_t i = 0; !in->taker && i < in->taker_count; i++) {
        if (strcmp(in->path, in->takers[i].path) == 0) {
            in->taker = &in->takers[i];
            in->item_depth = in->depth;
        }
    }
    return true;
}

static bool hand_over(reader *in)
{
    const tbp_json_taker *taker = in->taker;
    const char *at = (const char *)in->texts.items, *end = (const char *)TBP_END(&in->texts);
    in->taker = NULL;
    in->members.count = in->texts.count = 0;
    while (at < end) {
        tbp_json_member member = {at, at + strlen(at) + 1};
        if (!TBP_PUSH(&in->members, member, in->diag))
            return false;
        at = member.text + strlen(member.text) + 1;
    }
    return taker->take(in->context, (tbp_json_item){in->members.items, in->members.count},
                       in->diag);
}

static int on_end(void *context)
{
    reader *in = context;
    bool ends_item = in->taker && in->depth == in->item_depth;
    in->path[in->starts[in->depth--]] = '\0';
    in->has_ended = !in->depth;
    return !ends_item || hand_over(in);
}

static bool parse(reader *in, yajl_handle parser, tbp_stream *stream)
{
    tbp_span ahead;
    for (uint64_t offset = 0; !in->has_ended; offset += ahead.size) {
        if (!tbp_stream_progress(stream, in->diag) ||
            !tbp_stream_peek(stream, PIECE, &ahead, in->diag))
            return false;
        if (!ahead.size)
            break;

        in->silent += ahead.size;
        yajl_status status = yajl_parse(parser, (const unsigned char *)ahead.data, ahead.size);
        if (status == yajl_status_error) {
            unsigned char *cause = yajl_get_error(parser, false, NULL, 0);
            tbp_set_error(in->diag, "not valid JSON (%s); export it again",
                          tbp_trim((char *)cause));
            yajl_free_error(parser, cause);
        }
        if (in->silent > TBP_LINE_MAX)
            tbp_set_error(in->diag, "a value is longer than the limit of %d MiB",
                          TBP_LINE_MAX >> 20);
        if (status != yajl_status_ok || in->silent > TBP_LINE_MAX)
            return tbp_fail(in->diag, "%s: near byte %" PRIu64 ": %s", tbp_stream_name(stream),
                            offset + yajl_get_bytes_consumed(parser), in->diag->error);
        tbp_stream_skip(stream, in->has_ended ? yajl_get_bytes_consumed(parser) : ahead.size);
    }
    return true;
}

bool tbp_read_json_items(tbp_stream *stream, const tbp_json_taker *takers, size_t count,
                         void *context, bool *is_whole, tbp_diag *diag)
{
    static const yajl_callbacks callbacks = {
        .yajl_number = on_scalar,
        .yajl_string = on_string,
        .yajl_start_map = on_object,
        .yajl_map_key = on_key,
        .yajl_end_map = on_end,
        .yajl_start_array = on_list,
        .yajl_end_array = on_end,
    };
    reader in = {.takers = takers, .taker_count = count, .context = context, .diag = diag};
    yajl_handle parser = yajl_alloc(&callbacks, NULL, &in);
    yajl_config(parser, yajl_dont_validate_strings, true);
    yajl_config(parser, yajl_allow_trailing_garbage, true);

    bool ok = parse(&in, parser, stream);
    *is_whole = in.has_ended;
    yajl_free(parser);
    free(in.texts.items);
    free(in.members.items);
    return ok;
}

bool tbp_json_goes_on_with(tbp_stream *stream, const char *key)
{
    enum { NEAR = 4096 };
    tbp_span ahead;
    return tbp_stream_peek(stream, NEAR, &ahead, &(tbp_diag){0}) &&
           memmem(ahead.data, TBP_MIN(ahead.size, (size_t)NEAR), key, strlen(key));
}
