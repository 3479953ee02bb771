#include "core/base/strings.h"

#include "core/base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool tbp_strings_add(tbp_strings *strings, tbp_diag *diag, const char *format, ...)
{
    if (!TBP_RESERVE(strings, strings->count + 2, diag))
        return false;

    char *text;
    va_list arguments;
    va_start(arguments, format);
    int size = vasprintf(&text, format, arguments);
    va_end(arguments);

    if (size >= 0)
        strings->items[strings->count++] = text;
    strings->items[strings->count] = NULL;
    return size >= 0 || tbp_fail(diag, "out of memory");
}

bool tbp_strings_add_all(tbp_strings *strings, char *const *texts, tbp_diag *diag)
{
    for (; texts && *texts; texts++)
        if (!tbp_strings_add(strings, diag, "%s", *texts))
            return false;
    return true;
}

bool tbp_strings_add_words(tbp_strings *strings, const char *text, tbp_diag *diag)
{
    TBP_AUTOFREE char *word = tbp_alloc(strlen(text) + 1, 1, diag);
    if (!word)
        return false;

    for (const char *at = text; *at;) {
        if (tbp_blank_size(at)) {
            at += tbp_blank_size(at);
            continue;
        }

        size_t size = 0;
        char quote = '\0';
        for (; *at && (quote || !tbp_blank_size(at)); at++)
            if (quote ? *at == quote : *at == '"' || *at == '\'')
                quote = (char)(quote ? '\0' : *at);
            else
                word[size++] = *at;

        if (quote)
            return tbp_fail(diag, "a quote is left open in: %s", text);
        if (!tbp_strings_add(strings, diag, "%.*s", (int)size, word))
            return false;
    }
    return true;
}

void tbp_strings_truncate(tbp_strings *strings, size_t count)
{
    while (strings->count > count) {
        free(strings->items[--strings->count]);
        strings->items[strings->count] = NULL;
    }
}

void tbp_strings_free(tbp_strings *strings)
{
    tbp_strings_truncate(strings, 0);
    free(strings->items);
    *strings = (tbp_strings){0};
}
