/* SPDX-License-Identifier: BSD-2-Clause */
#include "core/ptx/token.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

tbp_ptx_text tbp_ptx_text_of(const char *string)
{
    return (tbp_ptx_text){string, strlen(string)};
}

tbp_ptx_text tbp_ptx_span(tbp_ptx_text first, tbp_ptx_text last)
{
    return (tbp_ptx_text){first.start, (size_t)(last.start - first.start) + last.size};
}

int tbp_ptx_compare(tbp_ptx_text a, tbp_ptx_text b)
{
    if (a.size != b.size)
        return a.size < b.size ? -1 : 1;
    return a.size ? memcmp(a.start, b.start, a.size) : 0;
}

/* How far the two agree. Most words differ at once, so this beats measuring `string` first. */
static size_t common_size(tbp_ptx_text text, const char *string)
{
    size_t size = 0;
    while (size < text.size && string[size] && text.start[size] == string[size])
        size++;
    return size;
}

bool tbp_ptx_is(tbp_ptx_text text, const char *string)
{
    return common_size(text, string) == text.size && !string[text.size];
}

bool tbp_ptx_starts(tbp_ptx_text text, const char *prefix)
{
    return !prefix[common_size(text, prefix)];
}

bool tbp_ptx_is_one_of(tbp_ptx_text text, const char *words)
{
    while (*words) {
        size_t size = 0;
        while (words[size] && words[size] != ' ')
            size++;
        if (size == text.size && common_size(text, words) == size)
            return true;
        words += size + (words[size] == ' ');
    }
    return false;
}

/* Not <ctype.h>: the collector runs in whatever locale its host has chosen. */
static bool is_among(char c, const char *characters)
{
    while (*characters && *characters != c)
        characters++;
    return *characters;
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool starts_name(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_among(c, "_$%");
}

static void skip(tbp_ptx_text *text, size_t size)
{
    if (size)
        *text = (tbp_ptx_text){text->start + size, text->size - size};
}

static size_t word_size(tbp_ptx_text text)
{
    size_t size = 0;
    while (size < text.size) {
        char c = text.start[size];
        if (c == ':' && size && size + 1 < text.size && text.start[size + 1] == ':')
            size += 2;
        else if (c == '%' ? size == 0 : starts_name(c) || is_digit(c) || c == '.')
            size++;
        else
            break;
    }
    return size;
}

static size_t string_size(tbp_ptx_text text)
{
    size_t size = 1;
    while (size < text.size && !is_among(text.start[size], "\"\n"))
        size += text.start[size] == '\\' ? 2 : 1;
    return size < text.size ? size + 1 : text.size;
}

tbp_ptx_text tbp_ptx_next(tbp_ptx_text *rest)
{
    while (rest->size && is_among(*rest->start, " \t\r\n\f\v"))
        skip(rest, 1);
    tbp_ptx_text token = {rest->start, 0};
    if (!rest->size)
        return token;
    token.size = *rest->start == '"' ? string_size(*rest) : word_size(*rest);
    token.size += !token.size;
    skip(rest, token.size);
    return token;
}

tbp_ptx_text tbp_ptx_peek(tbp_ptx_text rest)
{
    return tbp_ptx_next(&rest);
}

bool tbp_ptx_accept(tbp_ptx_text *rest, const char *token)
{
    if (!tbp_ptx_is(tbp_ptx_peek(*rest), token))
        return false;
    tbp_ptx_next(rest);
    return true;
}

tbp_ptx_text tbp_ptx_until(tbp_ptx_text *rest, const char *stops)
{
    tbp_ptx_text taken = {tbp_ptx_peek(*rest).start, 0};
    for (size_t depth = 0;;) {
        tbp_ptx_text after = *rest, token = tbp_ptx_next(&after);
        if (!token.size)
            return taken;
        bool closes = is_among(*token.start, ")]}");
        if (!depth && (closes || is_among(*token.start, stops)))
            return taken;
        depth = depth + is_among(*token.start, "([{") - closes;
        taken = tbp_ptx_span(taken, token);
        *rest = after;
    }
}

tbp_ptx_text tbp_ptx_next_item(tbp_ptx_text *list)
{
    tbp_ptx_text item = tbp_ptx_until(list, ",");
    tbp_ptx_accept(list, ",");
    return item;
}

tbp_ptx_text tbp_ptx_inside(tbp_ptx_text text)
{
    if (text.size < 2 || !is_among(*text.start, "([{"))
        return text;
    skip(&text, 1);
    return tbp_ptx_until(&text, "");
}

tbp_ptx_text tbp_ptx_next_part(tbp_ptx_text *word)
{
    if (word->size && *word->start == '.')
        skip(word, 1);
    tbp_ptx_text part = {word->start, 0};
    while (part.size < word->size && part.start[part.size] != '.')
        part.size++;
    skip(word, part.size);
    return part;
}

bool tbp_ptx_is_name(tbp_ptx_text token)
{
    return token.size && starts_name(*token.start);
}

bool tbp_ptx_integer(tbp_ptx_text text, int64_t *value)
{
    bool negative = false;
    tbp_ptx_text token;
    while (tbp_ptx_is_one_of(token = tbp_ptx_next(&text), "+ -"))
        negative ^= *token.start == '-';
    char digits[32] = "", *end;
    if (!token.size || token.size >= sizeof digits || !is_digit(*token.start) ||
        tbp_ptx_peek(text).size)
        return false;
    memcpy(digits, token.start, token.size);
    errno = 0;
    uint64_t magnitude = strtoull(digits, &end, 0);
    *value = (int64_t)(negative ? -magnitude : magnitude);
    return !errno && (!*end || strcmp(end, "U") == 0);
}

static size_t comment_size(const char *at)
{
    if (at[0] != '/' || !is_among(at[1], "/*"))
        return 0;
    if (at[1] == '/')
        return strcspn(at, "\n");
    size_t size = 2;
    while (at[size] && (at[size] != '*' || at[size + 1] != '/'))
        size++;
    return at[size] ? size + 2 : size;
}

void tbp_ptx_blank_comments(char *source)
{
    for (char *at = source, *end = source + strlen(source); at < end;) {
        size_t size = comment_size(at);
        if (!size)
            at += *at == '"' ? string_size((tbp_ptx_text){at, (size_t)(end - at)}) : 1;
        for (; size; size--, at++)
            *at = *at == '\n' ? '\n' : ' ';
    }
}
