#include "tui/base/text_width.h"

#include "core/base/memory.h"
#include "core/base/text.h"

#include <langinfo.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

bool locale_is_utf8(void)
{
    return strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
}

wchar_t next_character(const char **text)
{
    int32_t character = tbp_next_character(text);
    return tbp_is_control(character) ? L'?' : (wchar_t)character;
}

wchar_t next_glyph(const char **text, int *width)
{
    wchar_t glyph = next_character(text);
    *width = wcwidth(glyph);
    if (*width >= 0)
        return glyph;
    *width = 1;
    return L'?';
}

int text_width(const char *text)
{
    int total = 0;
    for (int width; *text; total += width)
        next_glyph(&text, &width);
    return total;
}

/* Steps over as much as fits in `width`, and gives the width of that. */
static int skip_up_to(const char **text, int width)
{
    int used = 0;
    for (const char *next = *text; *next; *text = next) {
        int more;
        next_glyph(&next, &more);
        if (used + more > width)
            break;
        used += more;
    }
    return used;
}

void print_abridged(FILE *file, const char *text, int width)
{
    enum { DOTS = 3 };
    const char *head_end = text, *tail = text;
    int head = skip_up_to(&head_end, (width - DOTS) * 3 / 4);
    char *start = strndup(text, (size_t)(head_end - text));
    tbp_print_safely(file, start ? start : "");
    free(start);

    int left = text_width(text);
    for (int skipped; left > width - DOTS - head && *tail; left -= skipped)
        next_glyph(&tail, &skipped);
    fprintf(file, "%.*s", width - head - left, "....");
    tbp_print_safely(file, tail);
}

int terminal_width(FILE *file)
{
    enum { WIDEST = 10000 };
    struct winsize size;
    if (ioctl(fileno(file), TIOCGWINSZ, &size) == 0 && size.ws_col)
        return size.ws_col;

    const char *columns = getenv("COLUMNS");
    long width = columns ? strtol(columns, NULL, 10) : 0;
    return width > 0 && width <= WIDEST ? (int)width : 0;
}
