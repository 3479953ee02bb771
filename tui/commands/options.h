/* Every option of every command, so that a flag means the same wherever it is accepted. */
#ifndef TUI_COMMANDS_OPTIONS_H
#define TUI_COMMANDS_OPTIONS_H

#include "core/base/memory.h"
#include "core/base/text.h"

typedef enum {
    OPT_OUTPUT,
    OPT_JSON,
    OPT_CSV,
    OPT_PARTIAL,
    OPT_JOIN,
    OPT_PROFILE,
    OPT_TRUTH,
    OPT_GPU,
    OPT_METHOD,
    OPT_INTER,
    OPT_INTRA,
    OPT_VARIATION,
    OPT_BUDGET,
    OPT_ERROR,
    OPT_LOOPS,
    OPT_SEED,
    OPT_KERNEL,
    OPT_EXCLUDE,
    OPT_LAUNCHES,
    OPT_DEVICE, /* these six in the order of tbp_criterion */
    OPT_RANK,
    OPT_STREAM,
    OPT_RANGE,
    OPT_CONTEXT,
    OPT_CALL,
    OPT_PHASE,
    OPT_SKIP_UNSIMULABLE,
    OPT_KEEP_COMMUNICATION,
    OPT_SETTINGS,
    OPT_SEEDS,
    OPT_MODE,
    OPT_COUNT_ALL,
    OPT_GPU_CHECK,
    OPT_NO_COUNT,
    OPT_SPOOLS,
    OPT_TO,
    OPT_REPORT_TO,
    OPT_METRIC,
    OPT_TRACES,
    OPT_TRACER_LIST,
    OPT_TRACER_START,
    OPT_LEAD_INS,
    OPT_PARAMS,
    OPT_COMPRESS,
    OPT_JOBS,
    OPT_TIME_LIMIT,
    OPT_SLURM,
    OPT_SBATCH,
    OPT_WAIT,
    OPT_STATUS,
    OPT_CANCEL,
    OPT_ANY_GPU,
    OPT_COLD,
    OPT_SELF_CONTAINED,
    OPT_PREPARE,
    OPT_UNTIL_ERROR,
    OPT_VERSUS,
    OPT_STAT,
    OPT_LAUNCH_STAT,
    OPT_REFINE,
    OPT_DRAW,
    OPT_MODEL,
    OPT_RESPONSE,
    OPT_PARAMETERS,
    OPT_MAXIMIZE,
    OPT_PREDICTOR,
    OPT_TEST,
    OPT_TRAIN,
    OPT_NEXT,
    OPT_LOG,
    OPT_BINARY,
    OPT_THETA,
    OPT_PHI,
    OPT_KEEP,
    OPT_SLACK,
    OPT_REQUIRE,
    OPT_ALL_ROWS,
    OPT_FAITHFUL,
    OPT_SELECT,
    OPT_PLAN,
    OPT_RESULTS,
    OPT_RAN_ON,
    OPT_SET,
    OPT_SHOW,
    OPT_THEME,
    OPT_ASCII,
    OPT_NO_MOUSE,
    OPT_THREADS,
    OPT_HELP,
    OPTION_COUNT,
} option_id;

__extension__ typedef unsigned __int128 option_set;

#define OPTION(id) ((option_set)1 << (id))
#define FORMAT_OPTIONS (OPTION(OPT_JSON) | OPTION(OPT_CSV))
#define SOURCE_OPTIONS (OPTION(OPT_PARTIAL) | OPTION(OPT_JOIN) | OPTION(OPT_THREADS))
#define COLUMN_OPTIONS (OPTION(OPT_RESPONSE) | OPTION(OPT_PARAMETERS) | OPTION(OPT_MAXIMIZE))
#define TRACING_OPTIONS (OPTION(OPT_TRACES) | OPTION(OPT_TRACER_LIST) | OPTION(OPT_TRACER_START))
/* With all from OPT_TRUTH to OPT_SETTINGS. */
#define PLANNING_OPTIONS (SOURCE_OPTIONS | (OPTION(OPT_SETTINGS + 1) - OPTION(OPT_TRUTH)))

typedef struct {
    TBP_VECTOR(const char *) values[OPTION_COUNT]; /* in the order given; "" for a switch */
    TBP_VECTOR(char *) arguments;
    option_set accepted;
    bool prefers_paper; /* without --method or an aim, the paper's method is meant */
    char **program;     /* what follows "--", ended by NULL; NULL if there is no "--" */
} invocation;

/* argv[0] is the command's name. Values are checked for form, so a failure is wrong usage. */
bool parse_invocation(int argc, char **argv, option_set accepted, bool takes_program,
                      invocation *call, tbp_diag *diag);
void invocation_free(invocation *call);

tbp_texts option_values(const invocation *call, option_id id);
/* The last value given, or NULL. */
const char *option_value(const invocation *call, option_id id);
/* The same for an option whose form is checked, with `otherwise` when it is not given. */
uint64_t option_count(const invocation *call, option_id id, uint64_t otherwise);
double option_real(const invocation *call, option_id id, double otherwise);
/* Of --mode: a bit for each tbp_mode. */
bool parse_modes(const char *text, unsigned *modes, tbp_diag *diag);
const char *option_name(option_id id);
bool option_takes_value(option_id id);
/* For a word such as "--gpu" or "-o"; OPTION_COUNT if it is none of those accepted. */
option_id find_option(const char *word, option_set accepted);
void print_options(FILE *file, option_set accepted);

#endif
