/* One line of text being typed, with the usual shell keys. */
#ifndef TUI_WIDGETS_EDITOR_H
#define TUI_WIDGETS_EDITOR_H

#include "tui/widgets/canvas.h"

enum { EDITOR_MAX = 1024 };

typedef struct {
    char text[EDITOR_MAX]; /* UTF-8 */
    size_t cursor;
} editor;

void editor_set(editor *line, const char *text);
/* Returns whether the text changed. */
bool editor_key(editor *line, int key);
void editor_draw(const editor *line, area in);

#endif
