#include "collectors/import/kineto_skim.h"

#include "collectors/import/json_skip.h"

enum { PIECE = 192 << 10, KEY_MAX = 128, PADDING = 16 };

/* Past the comma, if the brace is followed by a comma and another object; otherwise NULL. */
static const char *boundary_after(const char *brace)
{
    const char *comma = tbp_json_skip_spaces(brace + 1);
    return *comma == ',' && *tbp_json_skip_spaces(comma + 1) == '{' ? comma + 1 : NULL;
}

tbp_read tbp_skim_take(tbp_skim *skim, tbp_stream *stream, size_t look_ahead, tbp_diag *diag)
{
    tbp_span ahead;
    skim->text.count = 0;
    if (!tbp_stream_progress(stream, diag) ||
        !tbp_stream_peek(stream, PIECE + look_ahead, &ahead, diag) ||
        !TBP_RESERVE(&skim->text, PIECE + look_ahead + PADDING, diag) ||
        !tbp_bytes_append(&skim->text, ahead.data, TBP_MIN(ahead.size, PIECE + look_ahead), diag))
        return TBP_READ_FAILED;

    memset(skim->text.items + skim->text.count, 0, PADDING);
    const char *text = (const char *)skim->text.items, *end = text + TBP_MIN(ahead.size, PIECE);
    const char *brace = end, *boundary = NULL;
    while (!boundary && (brace = memrchr(text, '}', (size_t)(brace - text))))
        boundary = boundary_after(brace);
    skim->size = (size_t)((boundary && boundary <= end ? boundary : end) - text);
    tbp_stream_skip(stream, skim->size);
    return skim->size ? TBP_READ_OK : TBP_READ_END;
}

/* Like those of json_skip.h, the functions below give the place after what they read, or NULL. */

typedef struct {
    const char *start;
    size_t size;
} token;

typedef struct {
    token members[TBP_EVENT_MEMBER_COUNT];
    bool has_category, matters, has_arguments;
    const char *arguments_later; /* in the text, if they came before the category */
    char *out, *out_end;
} event_reader;

/* Only a string without escapes, whose text is as it stands. */
static inline const char *read_string(const char *at, token *text)
{
    if (*at != '"')
        return NULL;
    const char *end = tbp_json_string_stop(at + 1);
    *text = (token){at + 1, (size_t)(end - at - 1)};
    return *end == '"' ? end + 1 : NULL;
}

static inline const char *read_key(const char *at, token *key)
{
    at = read_string(at, key);
    return at ? tbp_json_skip_colon(at) : NULL;
}

static inline bool starts_scalar(const char *at)
{
    return *at == '"' || *at == '-' || (*at >= '0' && *at <= '9');
}

static inline const char *read_scalar(const char *at, token *text)
{
    if (*at == '"')
        return read_string(at, text);
    const char *end = tbp_json_skip_number(at);
    *text = (token){at, end ? (size_t)(end - at) : 0};
    return end;
}

static inline bool emit(event_reader *in, token text)
{
    if (text.size + PADDING > (size_t)(in->out_end - in->out))
        return false;
    in->out = mempcpy(in->out, text.start, text.size);
    *in->out++ = '\0';
    return true;
}

static const char *read_shape(event_reader *in, const char *at, token key)
{
    for (const char *side = "xyz"; *side && *at != ']'; side++) {
        token number;
        if (!(at = read_scalar(tbp_json_skip_spaces(at + 1), &number)) || !emit(in, key))
            return NULL;
        in->out[-1] = ' ';
        at = tbp_json_skip_spaces(at);
        if (!emit(in, (token){side, 1}) || !emit(in, number) || (*at != ',' && *at != ']'))
            return NULL;
    }
    return *at == ']' ? at + 1 : NULL;
}

static const char *read_argument(event_reader *in, const char *at)
{
    token key, text;
    if (!(at = read_key(at, &key)) || key.size > KEY_MAX || *at == '{')
        return NULL;
    if (starts_scalar(at))
        return (at = read_scalar(at, &text)) && emit(in, key) && emit(in, text) ? at : NULL;
    if (*at == '[' && tbp_is_shapes_key(key.start, key.size)) {
        const char *end = tbp_json_skip_value(at);
        return end && emit(in, key) && emit(in, (token){at, (size_t)(end - at)}) ? end : NULL;
    }

    bool is_shape = *at == '[' && (tbp_is_word(key.start, key.size, "grid") ||
                                   tbp_is_word(key.start, key.size, "block"));
    return is_shape ? read_shape(in, at, key) : tbp_json_skip_value(at);
}

static const char *read_arguments(event_reader *in, const char *at)
{
    if (*tbp_json_skip_spaces(at + 1) == '}')
        return tbp_json_skip_spaces(at + 1) + 1;
    do {
        if (!(at = read_argument(in, tbp_json_skip_spaces(at + 1))))
            return NULL;
    } while (*(at = tbp_json_skip_spaces(at)) == ',');
    return *at == '}' ? at + 1 : NULL;
}

static inline const char *read_member(event_reader *in, const char *at)
{
    token key;
    if (!(at = read_key(at, &key)))
        return NULL;
    if (in->has_category && !in->matters)
        return tbp_json_skip_value(at);
    if (*at == '{' && tbp_is_word(key.start, key.size, "args")) {
        if (in->has_arguments)
            return NULL;
        in->has_arguments = true;
        return in->matters ? read_arguments(in, at) : tbp_json_skip_value(in->arguments_later = at);
    }

    tbp_event_member member = tbp_event_member_named(key.start, key.size);
    if (member == TBP_EVENT_MEMBER_COUNT || in->members[member].start || !starts_scalar(at))
        return tbp_json_skip_value(at);

    at = read_scalar(at, &in->members[member]);
    if (at && member == TBP_EVENT_CATEGORY) {
        in->has_category = true;
        in->matters =
            tbp_event_category_matters(in->members[member].start, in->members[member].size);
    }
    return at;
}

/* With the comma after it. */
static const char *read_event(event_reader *in, const char *at)
{
    if (*(at = tbp_json_skip_spaces(at)) != '{')
        return NULL;

    do {
        if (!(at = read_member(in, tbp_json_skip_spaces(at + 1))))
            return NULL;
    } while (*(at = tbp_json_skip_spaces(at)) == ',');

    in->matters |= !in->has_category; /* XLA's have none */
    if (*at != '}' || *(at = tbp_json_skip_spaces(at + 1)) != ',' ||
        (in->matters && in->arguments_later && !read_arguments(in, in->arguments_later)))
        return NULL;
    return at + 1;
}

static bool keep_event(tbp_skim *skim, event_reader *in, size_t end)
{
    const char *strings = (const char *)skim->strings.items;
    tbp_skimmed_event *event = &skim->events.items[skim->events.count];
    event->end = (uint32_t)end;
    event->arguments = (uint32_t)skim->strings.count; /* nothing else has been put out yet */
    event->arguments_end = (uint32_t)(in->out - strings);

    for (int member = 0; member < TBP_EVENT_MEMBER_COUNT; member++) {
        event->members[member] = (uint32_t)(in->out - strings);
        if (!emit(in, in->members[member].start ? in->members[member] : (token){"", 0}))
            return false;
    }

    skim->strings.count = (size_t)(in->out - strings);
    skim->events.count++;
    return true;
}

/* Needs room for one more event. */
static const char *skim_event(tbp_skim *skim, const char *at)
{
    const char *text = (const char *)skim->text.items;
    char *strings = (char *)skim->strings.items;
    event_reader in = {.out = strings + skim->strings.count,
                       .out_end = strings + skim->strings.capacity};
    at = read_event(&in, at);
    if (!at || at > text + skim->size)
        return NULL;
    return !in.matters || keep_event(skim, &in, (size_t)(at - text)) ? at : NULL;
}

static const char *next_boundary(const char *at, const char *end)
{
    for (; (at = memchr(at, '}', (size_t)(end - at))); at++) {
        const char *boundary = boundary_after(at);
        if (boundary)
            return TBP_MIN(boundary, end);
    }
    return end;
}

bool tbp_skim_read(tbp_skim *skim, tbp_diag *diag)
{
    const char *text = (const char *)skim->text.items, *end = text + skim->size;
    skim->stretches.count = skim->events.count = skim->strings.count = 0;
    if (!TBP_RESERVE(&skim->strings, PIECE, diag))
        return false;

    for (const char *at = text, *next; at < end; at = next) {
        if (skim->events.count == skim->events.capacity &&
            !TBP_RESERVE(&skim->events, skim->events.count + 1, diag))
            return false;

        bool is_skimmed = (next = skim_event(skim, at)) != NULL;
        if (!is_skimmed)
            next = next_boundary(at, end);
        tbp_stretch_of_json stretch = {(size_t)(next - text), skim->events.count, is_skimmed};
        if (skim->stretches.count && TBP_END(&skim->stretches)[-1].is_skimmed == is_skimmed)
            TBP_END(&skim->stretches)[-1] = stretch;
        else if (!TBP_PUSH(&skim->stretches, stretch, diag))
            return false;
    }
    return true;
}

tbp_event tbp_skim_event(const tbp_skim *skim, size_t index)
{
    const char *strings = (const char *)skim->strings.items;
    const tbp_skimmed_event *kept = &skim->events.items[index];
    tbp_event event = {.arguments = strings + kept->arguments,
                       .arguments_end = strings + kept->arguments_end};
    for (int member = 0; member < TBP_EVENT_MEMBER_COUNT; member++)
        event.members[member] = strings + kept->members[member];
    return event;
}

void tbp_skim_free(tbp_skim *skim)
{
    free(skim->text.items);
    free(skim->stretches.items);
    free(skim->events.items);
    free(skim->strings.items);
}
