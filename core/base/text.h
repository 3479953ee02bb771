/* Text from users' files, which may hold any bytes. */
#ifndef TBP_BASE_TEXT_H
#define TBP_BASE_TEXT_H

#include "core/base/diag.h"

#include <stdio.h>

typedef struct {
    const char *const *items;
    size_t count;
} tbp_texts;

enum { TBP_BAD_CHARACTER = -1 };

/* Decodes one character and steps past it. A byte that is not UTF-8 is TBP_BAD_CHARACTER. */
int32_t tbp_next_character(const char **text);

/* Whether a terminal would act on it, or reorder text for it, rather than show it. */
bool tbp_is_control(int32_t character);

/* Writes `text` with '?' for every control character and bad byte. */
void tbp_print_safely(FILE *file, const char *text);

/* Writes one word of a shell command, quoted if need be. */
void tbp_print_shell_word(FILE *file, const char *word);

/* Of the space, tab, line end or no-break space that the text starts with; 0 for anything else. */
size_t tbp_blank_size(const char *text);

/* Cuts those off both ends, in place. */
char *tbp_trim(char *text);

bool tbp_starts_with(const char *text, const char *prefix);
bool tbp_ends_with(const char *text, const char *suffix);

/* Equal but for letter case, spaces and punctuation: "Grid X" is "grid_x". */
bool tbp_same_key(const char *a, const char *b);

bool tbp_key_starts_with(const char *key, const char *start);

#endif
