/* The user's config.ini. The program never writes to it. */
#ifndef TUI_WORKSPACE_CONFIG_H
#define TUI_WORKSPACE_CONFIG_H

#include "tui/base/user_path.h"
#include "tui/widgets/actions.h"

/* About what one core gets from Accel-Sim on a whole GPU. */
enum { DEFAULT_SPEED = 10000 };

typedef struct user_config {
    keymap keys;
    short_text theme;    /* empty if none was chosen */
    char simulator[512]; /* the command that a run starts from */
    bool mouse, ascii;
    double speed; /* of the simulator, in warp instructions a second */
} user_config;

/* A bad line, or a file that cannot be read, is a warning. */
bool user_config_load(user_config *loaded, tbp_diag *diag);
void user_config_free(user_config *loaded);

#endif
