/* Runs the user's program as though tbpoint were not there: same streams, signals and status. */
#ifndef TUI_COMMANDS_CHILD_H
#define TUI_COMMANDS_CHILD_H

#include "core/base/diag.h"

typedef struct {
    int status;       /* as a shell would give it, also when the program cannot be started */
    int signal;       /* that ended it, or 0 */
    bool interrupted; /* the user asked us to stop, whatever the program made of it */
} child_outcome;

/* Calls `tick` a few times a second while it waits. */
bool run_child(char **program, void (*tick)(void *context), void *context, child_outcome *outcome,
               tbp_diag *diag);

/* Ends this process by the signal that ended the child, if one did. */
void die_like_child(const child_outcome *outcome);

#endif
