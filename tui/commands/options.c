#include "tui/commands/options.h"

#include "collectors/cupti/protocol.h"
#include "core/io/number.h"
#include "core/model/parameters.h"
#include "core/run/scheduler.h"
#include "core/sampling/method.h"
#include "core/space/predictor.h"
#include "tui/base/format.h"
#include "tui/commands/spelling.h"

#include <getopt.h>
#include <string.h>

_Static_assert(OPTION_COUNT <= 8 * sizeof(option_set), "an option_set has a bit for each");

static bool is_threshold(const char *text, tbp_diag *diag)
{
    double value;
    return tbp_parse_threshold(text, &value, diag);
}

static bool is_count(const char *text, tbp_diag *diag)
{
    uint64_t value;
    return tbp_parse_count(text, &value) || tbp_fail(diag, "\"%s\" is no whole number", text);
}

static bool is_positive(const char *text, tbp_diag *diag)
{
    uint64_t value;
    return (tbp_parse_count(text, &value) && value > 0) ||
           tbp_fail(diag, "\"%s\" is no whole number above 0", text);
}

static bool is_percent(const char *text, tbp_diag *diag)
{
    double value;
    return tbp_parse_percent(text, &value, diag);
}

static bool is_loops(const char *text, tbp_diag *diag)
{
    return tbp_parse_loops(text, &(bool){false}, diag);
}

static bool is_range(const char *text, tbp_diag *diag)
{
    tbp_range range;
    return tbp_parse_range(text, &range) ||
           tbp_fail(diag, "\"%s\" is no range; write 10-99, 10- or -99", text);
}

static bool is_list(const char *text, tbp_diag *diag)
{
    return tbp_select(&(tbp_selection){0}, TBP_BY_DEVICE, text, diag);
}

static bool is_method(const char *text, tbp_diag *diag)
{
    return tbp_find_method(text, diag) != NULL;
}

static bool is_predictor(const char *text, tbp_diag *diag)
{
    return tbp_find_space_method(text, diag) != NULL;
}

static bool is_not_negative(const char *text, tbp_diag *diag)
{
    double value;
    return (tbp_parse_real(text, &value) && value >= 0) ||
           tbp_fail(diag, "\"%s\" is no number of 0 or more", text);
}

static bool is_assignment(const char *text, tbp_diag *diag)
{
    tbp_parameters trial = tbp_default_parameters();
    return tbp_parameters_assign(&trial, text, diag);
}

bool parse_modes(const char *text, unsigned *modes, tbp_diag *diag)
{
    TBP_AUTOFREE char *copy = tbp_format(diag, "%s", text);
    *modes = strcmp(text, "both") == 0 ? (1U << TBP_MODES) - 1 : 0;
    for (char *rest = *modes ? NULL : copy; rest;) {
        tbp_mode mode = tbp_mode_named(strsep(&rest, ","));
        if (mode == TBP_MODES)
            return tbp_fail(
                diag,
                "\"%s\" is no mode; choose count, launches, time, several with commas, or both",
                text);
        *modes |= 1U << mode;
    }
    return copy != NULL;
}

static bool is_mode(const char *text, tbp_diag *diag)
{
    return parse_modes(text, &(unsigned){0}, diag);
}

static bool is_time_limit(const char *text, tbp_diag *diag)
{
    return tbp_parse_time_limit(text, &(double){0}, diag);
}

static bool is_report_format(const char *text, tbp_diag *diag)
{
    return strcmp(text, "latex") == 0 || strcmp(text, "pdf") == 0 || strcmp(text, "svg") == 0 ||
           tbp_fail(diag, "\"%s\" is no format; choose latex, pdf or svg", text);
}

static const struct {
    const char *name;
    char letter;
    const char *value; /* NULL for a switch */
    bool (*check)(const char *text, tbp_diag *diag);
    const char *help;
} options[OPTION_COUNT] = {
    [OPT_OUTPUT] = {"output", 'o', "PATH", NULL, "where to write"},
    [OPT_JSON] = {"json", 0, NULL, NULL, "print JSON"},
    [OPT_CSV] = {"csv", 0, NULL, NULL, "print CSV"},
    [OPT_PARTIAL] = {"partial", 0, NULL, NULL, "load the whole launches of an interrupted trace"},
    [OPT_JOIN] = {"join", 0, "PROFILE", NULL, "take durations from this run of the program"},
    [OPT_PROFILE] = {"profile", 0, "PROFILE", NULL, "the plan's profile, if it has moved"},
    [OPT_TRUTH] = {"truth", 0, "FILE", NULL, "a full run, to show the true error"},
    [OPT_GPU] = {"gpu", 0, "GPU", NULL, "a preset, INI file, gpgpusim.config or log"},
    [OPT_METHOD] = {"method", 0, "NAME", is_method, "one of the sampling methods below"},
    [OPT_INTER] = {"inter", 0, "X|off", is_threshold,
                   "how far apart a cluster's launches may be (0.1)"},
    [OPT_INTRA] = {"intra", 0, "X|off", is_threshold,
                   "how far apart a region's epochs may be (0.2)"},
    [OPT_VARIATION] = {"variation", 0, "X|off", is_threshold,
                       "above this an epoch is an outlier (0.3)"},
    [OPT_BUDGET] = {"budget", 0, "PERCENT", is_percent, "simulate at most this much of the work"},
    [OPT_ERROR] = {"error", 0, "PERCENT", is_percent,
                   "sample until the 95% interval is within this"},
    [OPT_LOOPS] = {"loops", 0, "auto|off", is_loops,
                   "whether long loops are cut where that pays (auto)"},
    [OPT_SEED] = {"seed", 0, "N", is_count, "for whatever is drawn at random (1)"},
    [OPT_KERNEL] = {"kernel", 0, "PATTERN", NULL, "only these kernels; may be repeated"},
    [OPT_EXCLUDE] = {"exclude", 0, "PATTERN", NULL, "not these kernels; may be repeated"},
    [OPT_LAUNCHES] = {"launches", 0, "FIRST-LAST", is_range, "only these launches, counted from 0"},
    [OPT_DEVICE] = {"device", 0, "LIST", is_list, "only launches on these devices, as in 0,2-3"},
    [OPT_RANK] = {"rank", 0, "LIST", is_list, "only those of these ranks or processes"},
    [OPT_STREAM] = {"stream", 0, "LIST", is_list, "only those in these streams"},
    [OPT_RANGE] = {"range", 0, "PATTERN", NULL, "only those inside this NVTX or PyTorch range"},
    [OPT_CONTEXT] = {"context", 0, "LIST", is_list, "only those in these CUDA contexts"},
    [OPT_CALL] = {"call", 0, "LIST", is_list, "only those at these places in call order"},
    [OPT_PHASE] = {"phase", 0, "ID", NULL, "only this phase, such as A3; see `tbpoint phases`"},
    [OPT_SKIP_UNSIMULABLE] = {"skip-unsimulable", 0, NULL, NULL,
                              "leave out clusters that would abort"},
    [OPT_KEEP_COMMUNICATION] = {"keep-communication", 0, NULL, NULL,
                                "plan NCCL's and RCCL's kernels too"},
    [OPT_SETTINGS] = {"settings", 0, "FILE", NULL,
                      "tuning saved by the browser; options override it"},
    [OPT_SEEDS] = {"seeds", 0, "N", is_positive, "how many seeds to try, from --seed on (10)"},
    [OPT_MODE] = {"mode", 0, "MODE", is_mode, "count (blocks; default), launches, time, or both"},
    [OPT_COUNT_ALL] = {"count-all", 0, NULL, NULL,
                       "count even the thousandth launch that is alike"},
    [OPT_GPU_CHECK] = {"gpu-check", 0, NULL, NULL, "try each mode of recording on a known kernel"},
    [OPT_NO_COUNT] = {"no-count", 0, "PATTERN", NULL, "list these kernels but run them untouched"},
    [OPT_SPOOLS] = {"spools", 0, "FOLDER", NULL, "keep the collector's raw files there"},
    [OPT_TO] = {"to", 0, "FORMAT", NULL, "accel-sim, macsim, simpoint, csv, tracer or ncu"},
    [OPT_REPORT_TO] = {"to", 0, "FORMAT", is_report_format,
                       "a latex table, or a pdf or svg figure"},
    [OPT_METRIC] = {"metric", 0, "NAME", NULL, "what the chart or that table shows (speedup)"},
    [OPT_TRACES] = {"traces", 0, "DIR", NULL, "the planned launches' traces; may be repeated"},
    [OPT_TRACER_LIST] = {"tracer-list", 0, "STATS", NULL,
                         "the tracer's stats.csv, to number launches by"},
    [OPT_TRACER_START] = {"tracer-start", 0, "N", is_positive,
                          "the tracer's number for the profile's first launch"},
    [OPT_LEAD_INS] = {"lead-ins", 0, NULL, NULL,
                      "also trace the launch before a short one, to prime L2"},
    [OPT_PARAMS] = {"params", 0, "FILE", NULL, "MacSim's parameters, for every job (params.in)"},
    [OPT_COMPRESS] = {"compress", 0, NULL, NULL, "write slices as xz, even of plain traces"},
    [OPT_JOBS] = {"jobs", 'j', "N", is_positive, "how many jobs to run at once (1)"},
    [OPT_TIME_LIMIT] = {"time-limit", 0, "TIME", is_time_limit,
                        "stop a job after 90s, 30m, 12h or the like"},
    [OPT_SLURM] = {"slurm", 0, NULL, NULL, "submit the jobs as a Slurm array"},
    [OPT_SBATCH] = {"sbatch", 0, "'OPTIONS'", NULL, "passed on to sbatch; may be repeated"},
    [OPT_WAIT] = {"wait", 0, NULL, NULL, "wait for submitted jobs to end"},
    [OPT_STATUS] = {"status", 0, NULL, NULL, "only show how the jobs stand"},
    [OPT_CANCEL] = {"cancel", 0, NULL, NULL, "only take the jobs out of Slurm's queue"},
    [OPT_ANY_GPU] = {"any-gpu", 0, NULL, NULL, "accept another GPU than the plan's"},
    [OPT_COLD] = {"cold", 0, NULL, NULL, "do not model the caches, nor prime L2"},
    [OPT_SELF_CONTAINED] = {"self-contained", 0, NULL, NULL,
                            "copy traces in, so that the folder can be moved"},
    [OPT_PREPARE] = {"prepare", 0, NULL, NULL, "only export and prime the jobs"},
    [OPT_UNTIL_ERROR] = {"until-error", 0, "PERCENT", is_percent,
                         "simulate more until the interval is that narrow"},
    [OPT_VERSUS] = {"versus", 0, "RESULTS", NULL, "another configuration's, for the speed-up"},
    [OPT_STAT] = {"stat", 0, "NAME=REGEX", NULL,
                  "project a running total of the logs too; may be repeated"},
    [OPT_LAUNCH_STAT] = {"launch-stat", 0, "NAME=REGEX", NULL,
                         "the same for a count that each launch starts anew"},
    [OPT_REFINE] = {"refine", 0, "NEXT", NULL, "write a plan that looks longer where in doubt"},
    [OPT_DRAW] = {"draw", 0, "N", is_positive, "so many configurations, at random (all)"},
    [OPT_MODEL] = {"model", 0, NULL, NULL, "use the analytical model, not a simulator"},
    [OPT_RESPONSE] = {"response", 0, "COLUMN", NULL, "what was measured; may be repeated"},
    [OPT_PARAMETERS] = {"parameters", 0, "A,B", NULL,
                        "what was set (the columns before the response)"},
    [OPT_MAXIMIZE] = {"maximize", 0, NULL, NULL, "a higher response is better"},
    [OPT_PREDICTOR] = {"method", 0, "NAME", is_predictor, "auto (default), stargazer or starchart"},
    [OPT_TEST] = {"test", 0, "TABLE", NULL, "predict these configurations"},
    [OPT_TRAIN] = {"train", 0, "N", is_positive, "fit so many rows, and hold out the rest (4000)"},
    [OPT_NEXT] = {"next", 0, "N", is_count, "suggest so many configurations to measure (5)"},
    [OPT_LOG] = {"log", 0, NULL, NULL, "fit the logarithm of the response"},
    [OPT_BINARY] = {"binary", 0, NULL, NULL, "let Stargazer use two-valued and named parameters"},
    [OPT_THETA] = {"theta", 0, "X", is_not_negative,
                   "gain in R2 that Stargazer asks of a parameter (0)"},
    [OPT_PHI] = {"phi", 0, "X", is_not_negative, "gain in R2 that it asks of a pair (0)"},
    [OPT_KEEP] = {"keep", 0, "PERCENT", is_percent,
                  "keep at most this share, by choosing the slack"},
    [OPT_SLACK] = {"slack", 0, "PERCENT", is_not_negative,
                   "also keep what is this near the Pareto front (0)"},
    [OPT_REQUIRE] = {"require", 0, "'CONDITION'", NULL,
                     "first cut the rows that fail it; may be repeated"},
    [OPT_ALL_ROWS] = {"all", 0, NULL, NULL, "list every row, not just the main ones"},
    [OPT_FAITHFUL] = {"faithful", 0, NULL, NULL, "use the paper's formulas unchanged"},
    [OPT_SELECT] = {"select", 0, "PATTERN", NULL,
                    "what to speed up (the costliest); may be repeated"},
    [OPT_PLAN] = {"plan", 0, "PLAN", NULL, "the plan whose slices are meant"},
    [OPT_RESULTS] = {"results", 0, "RESULTS", NULL,
                     "calibrate the model on these; may be repeated"},
    [OPT_RAN_ON] = {"ran-on", 0, "GPU", NULL, "the GPU of those results, if they are no logs"},
    [OPT_SET] = {"set", 0, "KEY=VALUE", is_assignment,
                 "change an assumption or the GPU; may be repeated"},
    [OPT_SHOW] = {"show", 0, "TABLE", NULL, "print only this table, such as assumptions"},
    [OPT_THEME] = {"theme", 0, "NAME", NULL, "the colours, even if NO_COLOR is set"},
    [OPT_ASCII] = {"ascii", 0, NULL, NULL, "draw with ASCII only"},
    [OPT_NO_MOUSE] = {"no-mouse", 0, NULL, NULL, "leave the mouse to the terminal"},
    [OPT_THREADS] = {"threads", 0, "N", is_positive, "how many CPU cores to use (all)"},
    [OPT_HELP] = {"help", 'h', NULL, NULL, "show this help"},
};

enum { FIRST_CODE = 256, ARGUMENT_CODE = 1 };

typedef struct {
    struct option words[OPTION_COUNT + 1];
    char letters[2 * OPTION_COUNT + 3];
} syntax;

static int code_of(option_id id)
{
    return options[id].letter ? options[id].letter : FIRST_CODE + (int)id;
}

/* "-" hands over arguments in order, and ":" keeps getopt from printing. */
static syntax syntax_of(option_set accepted)
{
    syntax made = {.letters = "-:"};
    struct option *word = made.words;
    char *letter = made.letters + strlen(made.letters);
    for (option_id id = 0; id < OPTION_COUNT; id++) {
        if (!(accepted & OPTION(id)))
            continue;
        *word++ = (struct option){options[id].name, options[id].value != NULL, NULL, code_of(id)};
        if (options[id].letter)
            *letter++ = options[id].letter;
        if (options[id].letter && options[id].value)
            *letter++ = ':';
    }
    return made;
}

static bool take_option(invocation *call, int code, const char *value, tbp_diag *diag)
{
    option_id id = 0;
    while (code_of(id) != code)
        id++;
    if (value && !*value)
        return tbp_fail(diag, "--%s needs a value", options[id].name);
    if (options[id].check && !options[id].check(value, diag))
        return tbp_fail(diag, "--%s: %s", options[id].name, diag->error);
    return TBP_PUSH(&call->values[id], value ? value : "", diag);
}

static bool refuse_option(const char *word, option_set accepted, tbp_diag *diag)
{
    const char *name = word + strspn(word, "-");
    short_text bare = format_short("%.*s", (int)strcspn(name, "="), name);
    guess meant = {.typed = bare.text};
    for (option_id id = 0; id < OPTION_COUNT; id++)
        if (accepted & OPTION(id))
            consider_word(&meant, options[id].name);
    return meant.nearest
               ? tbp_fail(diag, "%s is no option here; did you mean --%s?", word, meant.nearest)
               : tbp_fail(diag, "%s is no option here", word);
}

bool parse_invocation(int argc, char **argv, option_set accepted, bool takes_program,
                      invocation *call, tbp_diag *diag)
{
    syntax known = syntax_of(accepted);
    *call = (invocation){.accepted = accepted};
    optind = 0;
    for (int code, at = 1; (code = getopt_long(argc, argv, known.letters, known.words, NULL)) != -1;
         at = optind) {
        if (code == '?')
            return refuse_option(argv[at], accepted, diag);
        if (code == ':')
            return tbp_fail(diag, "%s needs a value", argv[at]);
        if (!(code == ARGUMENT_CODE ? TBP_PUSH(&call->arguments, optarg, diag)
                                    : take_option(call, code, optarg, diag)))
            return false;
    }

    if (takes_program && optind < argc)
        call->program = argv + optind;
    for (; !takes_program && optind < argc; optind++)
        if (!TBP_PUSH(&call->arguments, argv[optind], diag))
            return false;
    if (call->values[OPT_PHASE].count > 1)
        return tbp_fail(diag, "give one --phase; --call and --range can choose more");
    return !option_value(call, OPT_JSON) || !option_value(call, OPT_CSV) ||
           tbp_fail(diag, "choose one of --json and --csv");
}

void invocation_free(invocation *call)
{
    for (option_id id = 0; id < OPTION_COUNT; id++)
        free((void *)call->values[id].items);
    free(call->arguments.items);
}

tbp_texts option_values(const invocation *call, option_id id)
{
    return (tbp_texts){call->values[id].items, call->values[id].count};
}

const char *option_value(const invocation *call, option_id id)
{
    return call->values[id].count ? TBP_END(&call->values[id])[-1] : NULL;
}

uint64_t option_count(const invocation *call, option_id id, uint64_t otherwise)
{
    uint64_t count;
    const char *text = option_value(call, id);
    return text && tbp_parse_count(text, &count) ? count : otherwise;
}

double option_real(const invocation *call, option_id id, double otherwise)
{
    double value;
    const char *text = option_value(call, id);
    return text && tbp_parse_real(text, &value) ? value : otherwise;
}

const char *option_name(option_id id)
{
    return options[id].name;
}

bool option_takes_value(option_id id)
{
    return options[id].value != NULL;
}

option_id find_option(const char *word, option_set accepted)
{
    option_id id = 0;
    for (; id < OPTION_COUNT; id++)
        if (accepted & OPTION(id) &&
            (strcmp(word, format_short("--%s", options[id].name).text) == 0 ||
             (options[id].letter &&
              strcmp(word, format_short("-%c", options[id].letter).text) == 0)))
            break;
    return id;
}

void print_options(FILE *file, option_set accepted)
{
    for (option_id id = 0; id < OPTION_COUNT; id++) {
        if (!(accepted & OPTION(id)))
            continue;
        short_text letter =
            options[id].letter ? format_short("-%c,", options[id].letter) : (short_text){""};
        short_text form =
            format_short("--%s %s", options[id].name, options[id].value ? options[id].value : "");
        fprintf(file, "  %-3s %-22s %s\n", letter.text, form.text, options[id].help);
    }
}
