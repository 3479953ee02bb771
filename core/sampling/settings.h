/* Everything that a user decides about a plan. With a profile, it fixes the plan byte for byte. */
#ifndef TBP_SAMPLING_SETTINGS_H
#define TBP_SAMPLING_SETTINGS_H

#include "core/sampling/selection.h"

typedef enum { TBP_INTER, TBP_INTRA, TBP_VARIATION, TBP_THRESHOLD_COUNT } tbp_threshold;

/* For inter and intra, that level is not sampled; for variation, no epoch is an outlier. */
#define TBP_OFF (-1.0)
#define TBP_THRESHOLD_MAX 1e6

typedef enum {
    TBP_PIN,          /* `subject` represents its cluster */
    TBP_FORCE,        /* `subject` is a cluster of its own, simulated whole */
    TBP_FORCE_BLOCKS, /* `blocks` of `subject` are simulated, so it represents a cluster */
    TBP_ITERATIONS,   /* the same, of the iterations `blocks` of its loop with the head `other` */
    TBP_SPLIT,        /* the dendrogram is cut between `subject` and `other` */
    TBP_MERGE,        /* their clusters are joined */
    TBP_DRAW,         /* the default method draws `subject` too, on top of what it has chosen */
    TBP_JOIN,         /* after that, the cluster of `subject` takes in that of `other` */
    /* For the rest, `subject` is a kernel. */
    TBP_EXCLUDE,
    TBP_KERNEL_ERROR,     /* the default method samples it until its own error is within `value` */
    TBP_KERNEL_THRESHOLD, /* plus a tbp_threshold: that one is `value` */
    TBP_OVERRIDE_KIND_COUNT = TBP_KERNEL_THRESHOLD + TBP_THRESHOLD_COUNT,
} tbp_override_kind;

typedef struct {
    tbp_override_kind kind;
    uint64_t subject, other;
    tbp_range blocks;
    double value;
} tbp_override;

enum { TBP_SETTING_TEXT_MAX = 160 };

typedef struct {
    char method[TBP_SETTING_TEXT_MAX];
    double thresholds[TBP_THRESHOLD_COUNT];
    double budget; /* the sample to spend, in percent; 0 leaves it to the method */
    double error;  /* the half-width of the 95% interval to reach, in percent; or 0 */
    uint64_t seed;
    tbp_selection selection;
    bool skip_unsimulable;
    bool keep_communication; /* otherwise NCCL's and RCCL's kernels are left out */
    bool keeps_loops;        /* otherwise `auto` shortens them where that pays */
    tbp_gpu gpu;
    TBP_VECTOR(tbp_override) overrides; /* sorted, so that equal choices are equal settings */
} tbp_settings;

/* The paper's thresholds, on the profile's own device or else the default GPU. */
bool tbp_settings_init(tbp_settings *settings, const tbp_profile *profile, tbp_diag *diag);
bool tbp_settings_copy(tbp_settings *copy, const tbp_settings *settings, tbp_diag *diag);
bool tbp_settings_equal(const tbp_settings *a, const tbp_settings *b);
void tbp_settings_free(tbp_settings *settings);

const char *tbp_threshold_key(tbp_threshold threshold);
double tbp_kernel_threshold(const tbp_settings *settings, size_t kernel, tbp_threshold threshold);

/* A number or "off". Keeps the 15 digits that tbp_threshold_text gives back. */
bool tbp_parse_threshold(const char *text, double *value, tbp_diag *diag);
void tbp_threshold_text(double value, char text[TBP_SETTING_TEXT_MAX]);
double tbp_round_threshold(double value, int significant_digits);

/* For a budget or an error. */
bool tbp_parse_percent(const char *text, double *value, tbp_diag *diag);

/* "auto" or "off". */
bool tbp_parse_loops(const char *text, bool *keeps_loops, tbp_diag *diag);

/* Replaces an earlier override that differs only in `value`, or that is of the same loop. */
bool tbp_override_add(tbp_settings *settings, tbp_override added, tbp_diag *diag);
void tbp_override_remove(tbp_settings *settings, const tbp_override *removed);

/* The first of that kind for that subject, or NULL. Any others follow it. */
const tbp_override *tbp_override_find(const tbp_settings *settings, tbp_override_kind kind,
                                      uint64_t subject);

/* Whether the user wants the launch simulated, whole or in part. */
bool tbp_is_pinned(const tbp_settings *settings, size_t launch);

/* The iterations that the user wants of a loop, or NULL. */
const tbp_override *tbp_find_iterations(const tbp_settings *settings, size_t launch, uint64_t head);

bool tbp_forces_blocks(const tbp_settings *settings, size_t launch, tbp_range blocks);

/*
 * `pattern` is a kernel's name in any spelling; if it is none, part of a name or a shell pattern.
 * Unless it must match, no match is only a warning.
 */
bool tbp_mark_kernels(const tbp_profile *profile, const char *pattern, bool must_match, bool *marks,
                      tbp_diag *diag);

#endif
