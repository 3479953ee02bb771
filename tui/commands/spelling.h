/* Finds what a mistyped word was meant to be. */
#ifndef TUI_COMMANDS_SPELLING_H
#define TUI_COMMANDS_SPELLING_H

#include <stddef.h>

typedef struct {
    const char *typed;
    const char *nearest; /* NULL until a candidate is near enough */
    size_t distance;
} guess;

void consider_word(guess *so_far, const char *candidate);

#endif
