#include "core/base/text.h"

#include <ctype.h>
#include <string.h>
#include <unistr.h>

int32_t tbp_next_character(const char **text)
{
    ucs4_t character;
    int size = u8_strmbtouc(&character, (const uint8_t *)*text);
    *text += size > 0 ? size : 1;
    return size < 0 ? TBP_BAD_CHARACTER : (int32_t)character;
}

bool tbp_is_control(int32_t character)
{
    return character < ' ' || (character >= 0x7f && character < 0xa0) ||
           (character >= 0x2028 && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

void tbp_print_safely(FILE *file, const char *text)
{
    while (*text) {
        const char *start = text;
        if (tbp_is_control(tbp_next_character(&text)))
            fputc('?', file);
        else
            fwrite(start, 1, (size_t)(text - start), file);
    }
}

void tbp_print_shell_word(FILE *file, const char *word)
{
    const char *at = word;
    while (isascii(*at) && (isalnum((unsigned char)*at) || (*at && strchr("_-./:,+", *at))))
        at++;
    if (*word && !*at) {
        fputs(word, file);
        return;
    }

    fputc('\'', file);
    for (; *word; word++) {
        if (*word == '\'')
            fputs("'\\'", file);
        fputc(*word, file);
    }
    fputc('\'', file);
}

static const char no_break_space[] = "\u00a0";

size_t tbp_blank_size(const char *text)
{
    if (*text == *no_break_space && tbp_starts_with(text, no_break_space))
        return strlen(no_break_space);
    return *text && strchr(" \t\r\n", *text);
}

char *tbp_trim(char *text)
{
    while (tbp_blank_size(text))
        text += tbp_blank_size(text);

    char *end = text + strlen(text);
    while (end > text &&
           (tbp_blank_size(end - 1) == 1 || (end - text > 1 && tbp_blank_size(end - 2) == 2)))
        end -= tbp_blank_size(end - 1) == 1 ? 1 : 2;
    *end = '\0';
    return text;
}

bool tbp_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool tbp_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text), tail = strlen(suffix);
    return length >= tail && strcmp(text + length - tail, suffix) == 0;
}

/* The next ASCII letter or digit, in lower case; 0 at the end. */
static int next_key_letter(const char **text)
{
    while (**text && !(isascii(**text) && isalnum((unsigned char)**text)))
        ++*text;
    return **text ? *(*text)++ | 0x20 : 0;
}

bool tbp_same_key(const char *a, const char *b)
{
    for (;;) {
        int letter = next_key_letter(&a);
        if (letter != next_key_letter(&b))
            return false;
        if (!letter)
            return true;
    }
}

bool tbp_key_starts_with(const char *key, const char *start)
{
    for (int letter; (letter = next_key_letter(&start));)
        if (letter != next_key_letter(&key))
            return false;
    return true;
}
