/* The dialogs that one key opens, each in a file of its own. */
#ifndef TUI_BROWSER_QUESTIONS_H
#define TUI_BROWSER_QUESTIONS_H

#include "tui/widgets/actions.h"
#include "tui/workspace/workspace.h"

void ask_for_selection(workspace *work); /* selecting.c */
void ask_for_method(workspace *work);    /* methods.c */
void ask_to_refine(workspace *work);     /* refining.c; there must be results */
bool save_refinement(workspace *work);   /* the one last offered, into their folders */

/* why.c */
void show_why(workspace *work);
/* The lines of a page that compares two launches. */
void add_gap_heading(workspace *work, size_t a, size_t b);
void add_gap(workspace *work, const char *name, const short_text values[2], double gap,
             double distance);

/* why_drawn.c; the cursor's launch must be in a cluster of the default method. */
void show_why_drawn(workspace *work);

/* comparison.c */
void mark_baseline(workspace *work);
void show_comparison(workspace *work);

bool preference_event(workspace *work, const event *what); /* preferences.c */

#endif
