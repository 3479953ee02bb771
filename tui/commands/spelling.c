#include "tui/commands/spelling.h"

#include "core/base/memory.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_WORD = 32 };

/* How many letters must be added, dropped, changed or swapped with a neighbour. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t rows = strlen(a), columns = strlen(b), edits[LONGEST_WORD + 1][LONGEST_WORD + 1];
    if (rows > LONGEST_WORD || columns > LONGEST_WORD)
        return LONGEST_WORD;
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            size_t least = i + j;
            if (i && j)
                least =
                    TBP_MIN(TBP_MIN(edits[i - 1][j], edits[i][j - 1]) + 1,
                            edits[i - 1][j - 1] + (tolower((unsigned char)a[i - 1]) != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                least = TBP_MIN(least, edits[i - 2][j - 2] + 1);
            edits[i][j] = least;
        }
    }
    return edits[rows][columns];
}

void consider_word(guess *so_far, const char *candidate)
{
    size_t typed = strlen(so_far->typed), distance = edit_distance(so_far->typed, candidate);
    if (typed >= 3 && strncmp(so_far->typed, candidate, typed) == 0)
        distance = 1;
    if (distance <= 1 + typed / 5 && (!so_far->nearest || distance < so_far->distance)) {
        so_far->nearest = candidate;
        so_far->distance = distance;
    }
}
