#include "tui/text_width.h"

#include "core/base/text.h"

#include <langinfo.h>
#include <string.h>

bool locale_is_utf8(void)
{
    return strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
}

wchar_t next_glyph(const char **text, bool unicode, int *width)
{
    int32_t character = tbp_next_character(text);
    bool shown = !tbp_is_control(character) && (unicode || character < 0x80);
    *width = shown ? wcwidth((wchar_t)character) : -1;
    if (*width >= 0)
        return (wchar_t)character;
    *width = 1;
    return L'?';
}

int text_width(const char *text, bool unicode)
{
    int total = 0;
    for (int width; *text; total += width)
        next_glyph(&text, unicode, &width);
    return total;
}
