/* Records a kernel of known counts in each mode, and says which modes work on this machine. */
#ifndef TUI_COMMANDS_GPU_CHECK_H
#define TUI_COMMANDS_GPU_CHECK_H

#include "tui/commands/command.h"

/* Gives the exit status. This process must not have started CUDA. */
int check_gpu(const invocation *call, tbp_diag *diag);

#endif
