/* How text is shown on this terminal. Needs LC_CTYPE to be set. */
#ifndef TUI_TEXT_WIDTH_H
#define TUI_TEXT_WIDTH_H

#include <stdbool.h>
#include <wchar.h>

bool locale_is_utf8(void);

/* Steps past one character of UTF-8. One that is a control, or cannot be shown, comes back as '?'.
 */
wchar_t next_glyph(const char **text, bool unicode, int *width);

int text_width(const char *text, bool unicode);

#endif
