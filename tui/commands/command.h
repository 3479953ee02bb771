/* The batch commands: one file each, and a row in the table of main.c. */
#ifndef TUI_COMMANDS_COMMAND_H
#define TUI_COMMANDS_COMMAND_H

#include "core/session/choices.h"
#include "core/space/space.h"
#include "tui/base/open.h"
#include "tui/commands/options.h"
#include "tui/tables/sentences.h"
#include "tui/tables/table.h"

enum { EXIT_USAGE = 2, ANY_NUMBER = 1 << 30 };

typedef bool analysis_report(const invocation *call, const tbp_analysis *state, tbp_diag *diag);

typedef struct {
    const char *name, *usage, *summary, *example;
    option_set options, needed;
    size_t least_arguments, most_arguments;
    bool takes_program; /* after "--" */
    option_set instead_of_program;
    bool extends_plan;  /* its first argument, which an output may replace since it loses nothing */
    bool prefers_paper; /* its default method is the paper's */
    /* Returns the exit status. A message left in diag->error is printed unless that is 0. */
    int (*run)(const invocation *call, tbp_diag *diag);
    analysis_report *report; /* in place of `run`: see report_on_profile */
} command;

extern const command blocks_command;
extern const command browse_command;
extern const command cache_command;
extern const command carve_command;
extern const command clusters_command;
extern const command completion_command;
extern const command demo_command;
extern const command diff_command;
extern const command doctor_command;
extern const command evaluate_command;
extern const command experiment_command;
extern const command explore_command;
extern const command export_command;
extern const command hotspots_command;
extern const command import_command;
extern const command info_command;
extern const command kernels_command;
extern const command keys_command;
extern const command launches_command;
extern const command model_command;
extern const command phases_command;
extern const command plan_command;
extern const command project_command;
extern const command record_command;
extern const command loops_command;
extern const command regions_command;
extern const command report_command;
extern const command simulate_command;
extern const command sweep_command;
extern const command trim_command;

/* In the order of --help; NULL past the last, or for an unknown name. */
const command *command_at(size_t index);
const command *find_command(const char *name);

static inline int exit_status(bool ok)
{
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* Marks every file that the command line names as an input, and refuses an output that is one. */
bool protect_inputs(const command *chosen, const invocation *call, tbp_diag *diag);

tbp_import_options import_options(const invocation *call);
tbp_choices choices_as_asked(const invocation *call);
tbp_column_choice columns_as_asked(const invocation *call);

/* Obeys --partial and --truth. A NULL path is the demo. */
tbp_document *open_document(const invocation *call, const char *path, tbp_diag *diag);

/* Opens the first argument, analyses it and calls `report`. */
int report_on_profile(const invocation *call, analysis_report *report, tbp_diag *diag);
/* The same for a report that needs no sample. */
int report_on_study(const invocation *call, analysis_report *report, tbp_diag *diag);

/* To standard output, in the format asked for. */
bool print_table(const invocation *call, const table *source, tbp_diag *diag);

/* As text, after an empty line and `heading`; nothing for a table without rows. */
void print_section(const char *heading, table source);

/* A few lines on the sample and its error. */
void print_summary(FILE *file, const tbp_analysis *state);

/* Fails for a launch that does not exist or has no block counts. */
bool parse_counted_launch(const char *text, const tbp_profile *profile, size_t *launch,
                          tbp_diag *diag);

#endif
