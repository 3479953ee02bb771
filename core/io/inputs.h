/* The files that this process was given to read, which no output of it may replace. */
#ifndef TBP_IO_INPUTS_H
#define TBP_IO_INPUTS_H

#include "core/base/diag.h"

/* Anything but a regular file is passed over. Threads may call both. */
bool tbp_mark_input(const char *path, tbp_diag *diag);

/* Under whatever name or link. */
bool tbp_check_not_input(const char *path, tbp_diag *diag);

#endif
