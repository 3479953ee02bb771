#include "collectors/import/json_repair.h"

#include <ctype.h>
#include <string.h>

static const char name_key[] = "\"name\"";

static const char *skip_spaces(const char *at, const char *end)
{
    while (at < end && isspace((unsigned char)*at))
        at++;
    return at;
}

static bool is_at(const char *at, const char *end, const char *any_of)
{
    return at < end && *at && strchr(any_of, *at);
}

static bool is_event_key(const char *key, const char *end)
{
    static const char *const keys[] = {"pid", "tid", "ts", "dur", "ph", "cat", "args", "id", "s"};
    for (size_t i = 0; i < TBP_COUNT_OF(keys); i++)
        if ((size_t)(end - key) == strlen(keys[i]) && memcmp(key, keys[i], strlen(keys[i])) == 0)
            return true;
    return false;
}

/* Whether what follows a quote is the rest of an object: `, "key":` or the closing brace. */
static bool object_goes_on(const char *at, const char *end, bool only_as_event)
{
    at = skip_spaces(at, end);
    if (is_at(at, end, "}"))
        return skip_spaces(at + 1, end) == end || is_at(skip_spaces(at + 1, end), end, ",]}");
    if (!is_at(at, end, ","))
        return at == end;
    at = skip_spaces(at + 1, end);
    if (!is_at(at, end, "\""))
        return at == end;
    const char *close = memchr(at + 1, '"', (size_t)(end - at - 1));
    if (close && only_as_event) /* the name may hold JSON of its own */
        return is_event_key(at + 1, close);
    return !close || skip_spaces(close + 1, end) == end ||
           is_at(skip_spaces(close + 1, end), end, ":");
}

/* A path that ends in a backslash seems to escape the quote after it. */
static bool ends_after_backslash(const char *at, const char *end)
{
    const char *after = at + is_at(at, end, ",");
    if (is_at(after, end, "\r\n"))
        return true;
    after = skip_spaces(after, end);
    return after > at && *at == ',' && is_at(after, end, "\"") && after + 1 < end &&
           isalpha((unsigned char)after[1]);
}

/* How many bytes the escape at `at` takes; 0 if it is none. */
static size_t escape_size(const char *at, const char *end)
{
    if (is_at(at + 1, end, "\""))
        return ends_after_backslash(at + 2, end) ? 0 : 2;
    if (!is_at(at + 1, end, "u"))
        return is_at(at + 1, end, "\\/bfnrt") ? 2 : 0;
    for (int digit = 2; digit < 6; digit++)
        if (at + digit >= end || !isxdigit((unsigned char)at[digit]))
            return 0;
    return 6;
}

static const char *mend_in_string(tbp_json_repair *state, const char *at, const char *end,
                                  char **out)
{
    size_t escape = *at == '\\' ? escape_size(at, end) : 0;
    if (escape) {
        *out = mempcpy(*out, at, escape);
        return at + escape;
    }
    bool closes =
        *at == '"' && (!state->in_name || object_goes_on(at + 1, end, state->had_bare_quote));
    if (*at == '"')
        state->had_bare_quote = !closes;
    if (*at == '\\' || (*at == '"' && !closes))
        *(*out)++ = '\\';
    *(*out)++ = (char)((unsigned char)*at < ' ' ? ' ' : *at);
    state->in_string = !closes;
    return at + 1;
}

static const char *pass_outside(tbp_json_repair *state, const char *at, const char *end, char **out)
{
    state->in_member =
        *at == ':' || (state->in_member && (*at == '-' || isspace((unsigned char)*at)));
    static const char *const not_numbers[] = {"-inf",      "inf",      "-nan", "nan",
                                              "-Infinity", "Infinity", "NaN",  "N/A"};
    for (size_t i = 0; i < TBP_COUNT_OF(not_numbers); i++) {
        size_t length = strlen(not_numbers[i]);
        if (*at == *not_numbers[i] && (size_t)(end - at) >= length &&
            memcmp(at, not_numbers[i], length) == 0) {
            *out = mempcpy(*out, "null", strlen("null"));
            return at + length;
        }
    }
    size_t size = strlen(name_key);
    if (!state->name_follows && (size_t)(end - at) > size && memcmp(at, name_key, size) == 0 &&
        is_at(skip_spaces(at + size, end), end, ":")) {
        state->name_follows = true;
        *out = mempcpy(*out, at, size);
        return at + size;
    }
    state->in_string = *at == '"';
    state->in_name = state->name_follows;
    state->name_follows = state->name_follows && (*at == ':' || isspace((unsigned char)*at));
    *(*out)++ = *at;
    return at + 1;
}

/* After a member's number, a comma can only be followed by a key. One before a digit is decimal. */
static char pass_plain(tbp_json_repair *state, const char *at, const char *end)
{
    bool is_decimal =
        *at == ',' && state->in_member && at + 1 < end && isdigit((unsigned char)at[1]);
    state->in_member = *at == ':' || (state->in_member &&
                                      (isdigit((unsigned char)*at) || isspace((unsigned char)*at)));
    return (char)(is_decimal ? '.' : *at);
}

bool tbp_json_repair_more(tbp_json_repair *state, tbp_span text, size_t size, size_t *used,
                          tbp_bytes *mended, tbp_diag *diag)
{
    if (!TBP_RESERVE(mended, 2 * size + TBP_REPAIR_LOOK_AHEAD, diag))
        return false;
    const char *at = text.data + *used, *stop = text.data + size, *last = text.data + text.size;
    char *out = (char *)mended->items;
    while (at < stop) {
        const char *end = at + TBP_MIN(last - at, TBP_REPAIR_LOOK_AHEAD);
        bool is_plain = *at != '"' && (state->in_string ? *at != '\\' && (unsigned char)*at >= ' '
                                                        : !state->name_follows && *at != '-' &&
                                                              !isalpha((unsigned char)*at));
        if (is_plain && state->in_string)
            *out++ = *at++;
        else if (is_plain)
            *out++ = pass_plain(state, at++, end);
        else
            at = (state->in_string ? mend_in_string : pass_outside)(state, at, end, &out);
    }
    mended->count = (size_t)(out - (char *)mended->items);
    *used = (size_t)(at - text.data);
    return true;
}
