/* The only part that knows curses: keys and signals in, the canvas out. */
#ifndef TUI_BROWSER_TERMINAL_H
#define TUI_BROWSER_TERMINAL_H

#include "tui/browser/browser.h"

enum {
    FRAME_WAIT_MS = 15, /* quicker work lands in the frame of the key that asked for it */
    PROGRESS_MS = 100,
};

/* Whether standard output is a terminal that can be drawn on, with a keyboard to go with it. */
bool terminal_is_usable(void);

/*
 * Runs until the browser quits, and restores the terminal. If a signal or a lost terminal ended it,
 * *fatal_signal is set, for the caller to raise once it has tidied up.
 */
bool terminal_run(browser *app, int *fatal_signal, tbp_diag *diag);

#endif
