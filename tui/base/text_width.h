/* How text is shown on this terminal. Needs LC_CTYPE to be set. */
#ifndef TUI_BASE_TEXT_WIDTH_H
#define TUI_BASE_TEXT_WIDTH_H

#include <stdbool.h>
#include <stdio.h>
#include <wchar.h>

bool locale_is_utf8(void);

/* Both step past one character of UTF-8, and give '?' for a control or a bad byte. */
wchar_t next_character(const char **text);
wchar_t next_glyph(const char **text, int *width);

int text_width(const char *text);

/* Prints a text that is wider than `width` without its middle, since names may differ at either
 * end. */
void print_abridged(FILE *file, const char *text, int width);

/* That of the file's terminal, or else $COLUMNS; 0 if there is neither. */
int terminal_width(FILE *file);

#endif
