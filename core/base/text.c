#include "core/base/text.h"

#include "core/base/memory.h"
#include "core/base/swar.h"

#include <ctype.h>
#include <iconv.h>
#include <string.h>

int32_t tbp_next_character(const char **text)
{
    static const int32_t least[] = {0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)*text;
    ++*text;
    if (bytes[0] < 0x80)
        return bytes[0];
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
        return TBP_BAD_CHARACTER;
    int following = 1 + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    int32_t character = bytes[0] & (0x3f >> following);
    for (int i = 1; i <= following; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return TBP_BAD_CHARACTER;
        character = character << 6 | (bytes[i] & 0x3f);
    }
    bool surrogate = character >= 0xd800 && character <= 0xdfff;
    if (character < least[following] || character > 0x10ffff || surrogate)
        return TBP_BAD_CHARACTER;
    *text += following;
    return character;
}

bool tbp_is_utf8(const char *text)
{
    for (const char *end = text + strlen(text);
         end - text >= 8 && !(tbp_load_word(text) & TBP_EACH_BYTE(0x80));)
        text += 8;
    while (*text)
        if (tbp_next_character(&text) == TBP_BAD_CHARACTER)
            return false;
    return true;
}

bool tbp_is_control(int32_t character)
{
    return character < ' ' || (character >= 0x7f && character < 0xa0) ||
           (character >= 0x2028 && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

char *tbp_to_utf8(const char *text, tbp_diag *diag)
{
    if (tbp_is_utf8(text))
        return tbp_format(diag, "%s", text);
    size_t in_size = strlen(text), out_size = 3 * in_size;
    char *converted = tbp_alloc(out_size + 1, 1, diag), *out = converted;
    if (!converted)
        return NULL;
    iconv_t converter = iconv_open("UTF-8", "WINDOWS-1252");
    bool opened = (intptr_t)converter != -1;
    while (in_size) {
        if (opened && iconv(converter, (char **)&text, &in_size, &out, &out_size) != (size_t)-1)
            break;
        *out++ = (char)(isascii(*text) ? *text : '?');
        text++, in_size--, out_size--;
    }
    if (opened)
        iconv_close(converter);
    return converted;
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

char *tbp_trim(char *text)
{
    static const char spaces[] = " \t\r\n";
    text += strspn(text, spaces);
    size_t length = strlen(text);
    while (length && strchr(spaces, text[length - 1]))
        length--;
    text[length] = '\0';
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
