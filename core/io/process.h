/* Other programs, started from a list of words and never through a shell. */
#ifndef TBP_IO_PROCESS_H
#define TBP_IO_PROCESS_H

#include "core/base/diag.h"

#include <signal.h>
#include <sys/types.h>

typedef struct {
    char *const *words;
    const char *folder;   /* to run in; NULL for this one */
    int output;           /* takes its standard output and error; -1 leaves it all three of ours */
    int inherited;        /* a descriptor that it keeps open, or -1 */
    const char *hidden;   /* it gets no variable whose name starts so; may be NULL */
    bool in_foreground;   /* it shares our process group, and so gets Ctrl-C */
    const sigset_t *mask; /* NULL blocks no signal */
} tbp_process_order;

/* On failure gives -1, with errno set too. */
pid_t tbp_process_start(const tbp_process_order *order, tbp_diag *diag);

/*
 * A pipe that closes when this process ends, however it does. Zeroed, it is not open yet.
 */
typedef struct {
    bool is_open;
    int ends[2];
} tbp_lifeline;

/* For one in a group of its own: has the group killed once the lifeline closes. */
bool tbp_process_tie(pid_t process, tbp_lifeline *lifeline, tbp_diag *diag);
void tbp_lifeline_close(tbp_lifeline *lifeline);

/* These two are for one in a group of its own. If it has ended, this kills what it left running and
 * gives its wait status. */
bool tbp_process_reap(pid_t process, bool blocks, int *status);

/* Asks them to end, and after a second kills them and all that they started. */
void tbp_processes_stop(const pid_t *processes, size_t count);

#endif
