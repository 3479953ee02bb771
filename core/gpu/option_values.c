#include "core/gpu/option_values.h"

#include <ctype.h>

enum { VALUE_MAX = 4096 };

/* Leaves out comments. Quotes hold a value together, over lines too, and it loses its blanks. */
static bool split_options(const tbp_bytes *text, tbp_strings *words, tbp_diag *diag)
{
    TBP_AUTOFREE char *word = tbp_alloc(text->count + 1, 1, diag);
    bool in_comment = false, in_quotes = false, ok = word != NULL;
    for (size_t i = 0, size = 0; ok && i <= text->count; i++) {
        unsigned char letter = i < text->count ? text->items[i] : '\n';
        in_comment = letter == '#' || (in_comment && letter != '\n');
        in_quotes ^= letter == '"' && !in_comment;
        if (!in_comment && letter != '"' && !isspace(letter)) {
            word[size++] = (char)letter;
        } else if (!in_quotes && (size || (letter == '"' && !in_comment))) {
            ok = tbp_strings_add(words, diag, "%.*s", (int)size, word);
            size = 0;
        }
    }
    return ok;
}

bool tbp_option_values_read(tbp_option_values *options, const tbp_bytes *text, tbp_diag *diag)
{
    TBP_AUTO(tbp_strings) words = {0};
    *options = (tbp_option_values){0};
    if (!split_options(text, &words, diag))
        return false;

    /* From the end. A value that was one word of a command may be several here. */
    TBP_AUTOFREE char *value = NULL;
    for (size_t i = words.count, number; i--;) {
        const char *word = words.items[i];
        TBP_AUTOFREE char *rest = value;
        value = NULL;
        if (!rest || word[0] != '-' || !isalpha((unsigned char)word[1])) {
            if (!(value = tbp_format(diag, "%s%.*s", word, VALUE_MAX, rest ? rest : "")))
                return false;
        } else if (!tbp_pool_add(&options->names, word, &number, diag) ||
                   (number == options->values.count &&
                    !tbp_strings_add(&options->values, diag, "%s", rest))) {
            return false;
        }
    }
    return true;
}

void tbp_option_values_free(tbp_option_values *options)
{
    tbp_pool_free(&options->names);
    tbp_strings_free(&options->values);
}

const char *tbp_option_value(const tbp_option_values *options, const char *name)
{
    size_t number;
    return tbp_pool_find(&options->names, name, &number) ? options->values.items[number] : NULL;
}
