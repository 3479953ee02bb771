/* A look for each role, read from a data file. */
#ifndef TUI_BROWSER_THEME_H
#define TUI_BROWSER_THEME_H

#include "core/base/pool.h"
#include "tui/widgets/canvas.h"

enum { OWN_COLOUR = -1, BASIC_COLOURS = 8 };
enum { STYLE_BOLD = 1, STYLE_DIM = 2, STYLE_REVERSE = 4, STYLE_UNDERLINE = 8 };

typedef struct {
    short rich, basic; /* for terminals with 256 colours, and for the rest */
} colour;

typedef struct {
    colour foreground, background;
    int attributes;
} role_style;

typedef struct {
    char name[64];
    role_style styles[ROLE_COUNT];
} theme;

/* The user's theme of that name, or else the built-in one. A bad line is a warning. */
bool theme_load(theme *loaded, const char *name, tbp_diag *diag);

/* The built-in themes, then the user's. */
bool list_themes(tbp_pool *names, tbp_diag *diag);

#endif
