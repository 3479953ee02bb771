/* Benchmarks, and the configurations of a simulator to run each of them on. */
#ifndef TBP_EXPERIMENT_EXPERIMENT_H
#define TBP_EXPERIMENT_EXPERIMENT_H

#include "core/base/strings.h"
#include "core/results/statistics.h"
#include "core/tracer/numbering.h"

/* The copy of its file that an experiment's folder keeps. */
#define TBP_EXPERIMENT_FILE "experiment.ini"
#define TBP_GEOMEAN "geomean"

typedef struct {
    char *name;
    char *folder;       /* in the experiment's */
    char *source;       /* a profile or a plan */
    char *profile;      /* a plan's, if it has moved; may be NULL */
    tbp_strings traces; /* which the tracing points to */
    tbp_tracing tracing;
} tbp_benchmark;

typedef struct {
    char *name;
    char *folder;        /* in each benchmark's */
    tbp_strings options; /* added to the command */
} tbp_config;

/* Zeroed, it is empty. */
typedef struct {
    tbp_bytes text; /* of its file, if it has one */
    char *home;     /* of the command's relative paths; NULL for the current folder */
    tbp_strings command, sbatch_options;
    double time_limit;

    char *gpu, *method, *loops; /* each may be NULL */
    double budget, error;       /* 0 if not given */
    uint64_t seed;
    bool has_seed;

    TBP_VECTOR(tbp_benchmark) benchmarks;
    TBP_VECTOR(tbp_config) configs; /* the first is the baseline */
    tbp_strings statistics[2];      /* as NAME=REGEX: running totals, and counts of one launch */
} tbp_experiment;

/*
 * The file that doc/experiments.md describes. Its paths start at `home` or, if that is NULL, at its
 * own folder. Free the experiment even after a failure.
 */
bool tbp_experiment_load(tbp_experiment *experiment, const char *path, const char *home,
                         tbp_diag *diag);
void tbp_experiment_free(tbp_experiment *experiment);

bool tbp_experiment_statistics(const tbp_experiment *experiment, tbp_statistics *statistics,
                               tbp_diag *diag);

#endif
