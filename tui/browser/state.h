/* What the browser's handlers remember, beside the workspace that views see too. */
#ifndef TUI_BROWSER_STATE_H
#define TUI_BROWSER_STATE_H

#include "core/sampling/auto/curve.h"
#include "core/sampling/methods/thresholds.h"
#include "tui/browser/theme.h"
#include "tui/tables/sentences.h"
#include "tui/views/view.h"
#include "tui/widgets/editor.h"
#include "tui/widgets/slider.h"
#include "tui/workspace/workspace.h"

#include <time.h>

typedef struct {
    bool active, is_on_dial;
    tbp_knob knob; /* its kernel is the dial's too */
    enum { CURVES_STALE, CURVES_TRACING, CURVES_READY, CURVES_FAILED } curves_state;
    double curves[TBP_THRESHOLD_COUNT][SLIDER_STOPS];
    double before_typing;
} tuner;

/* The dial's curve, and the settings and kernel that it is for. */
typedef struct {
    tbp_settings basis;
    size_t kernel;
    tbp_error_curve curve;
} traced_curve;

/* What some thresholds would give. */
typedef struct {
    tbp_settings settings;
    tbp_prospect *kernels; /* NULL if there is none */
} preview;

/* What is remembered of marked settings. */
typedef struct {
    bool set;
    tbp_settings settings;
    double sample_percent;
    size_t slices;
    char error[SENTENCE_MAX];
} baseline;

/* What the dialogs for exporting and simulating have been told; the next ones start from it. */
typedef struct {
    const struct tbp_exporter *exporter;
    void (*then)(workspace *work);
    char folder[EDITOR_MAX], traces[EDITOR_MAX], list[EDITOR_MAX];
    char command[EDITOR_MAX], sbatch[EDITOR_MAX];
    bool trims, on_slurm;
    bool is_of_results; /* their plan is to be run as it is */
    bool refines;       /* after the refinement has been saved */
    size_t most_at_once;
} run_request;

/* Where the open profile's tuning has been kept. */
typedef struct {
    char *path, *recovered_from;
    struct timespec time;
} saved_tuning;

enum { KEYS_KEPT = 64 };

typedef struct {
    workspace work;
    const open_options *options; /* for the first file opened */
    theme theme;
    bool panel_shown, thresholds_shown, repaint;
    run_request request;
    char remembered[EDITOR_MAX]; /* what one dialog hands to the next */
    place wanted_place;
    void (*leave)(workspace *work); /* what follows the question about unsaved tuning */

    struct glimpse *glimpse; /* only while a large profile opens */
    int kept_keys[KEYS_KEPT],
        kept_key_count; /* typed meanwhile, or before the dial has its curve */

    /* Of the open profile. */
    tuner tuner;
    traced_curve traced;
    preview preview;
    tbp_plan *refinement; /* of the results, while the user is asked what to do with it */
    baseline baseline;
    saved_tuning saved;
} browser;

/* Every workspace is a browser's first member. */
static inline browser *browser_of(const workspace *work)
{
    return (browser *)work;
}

#endif
