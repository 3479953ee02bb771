#include "core/base/text.h"
#include "core/io/path.h"
#include "core/results/truth.h"
#include "tui/commands/command.h"
#include "tui/tables/scores.h"

#include <string.h>

typedef struct {
    const char *truth, *gpu; /* either may be NULL */
    char *name;
    tbp_score own;
    tbp_scores scores;
} target;

typedef struct {
    const invocation *call;
    tbp_document *doc;
    TBP_VECTOR(target) targets;
    TBP_VECTOR(double) budgets;
} request;

/* One --gpu is for all; otherwise they go with the full runs in order. */
static bool read_targets(request *asked, tbp_diag *diag)
{
    tbp_texts truths = option_values(asked->call, OPT_TRUTH),
              gpus = option_values(asked->call, OPT_GPU);
    if (!truths.count && !names_demo(asked->call->arguments.items[0]))
        return tbp_fail(diag, "--truth is needed: the log or the timings of a full run");

    size_t count = TBP_MAX(truths.count, 1);
    if (gpus.count > 1 && gpus.count != count)
        return tbp_fail(diag,
                        "there are %zu of --gpu and %zu of --truth; give one --gpu for each, or "
                        "one for all",
                        gpus.count, count);

    for (size_t i = 0; i < count; i++) {
        target one = {.truth = truths.count ? truths.items[i] : NULL,
                      .gpu = gpus.count ? gpus.items[i % gpus.count] : NULL};
        if (!TBP_PUSH(&asked->targets, one, diag))
            return false;
    }
    return true;
}

static bool read_budgets(request *asked, tbp_diag *diag)
{
    tbp_texts budgets = option_values(asked->call, OPT_BUDGET);
    for (size_t i = 0; i < budgets.count; i++) {
        double budget;
        if (!tbp_parse_percent(budgets.items[i], &budget, diag) ||
            !TBP_PUSH(&asked->budgets, budget, diag))
            return false;
    }
    return true;
}

static bool load_truth(const request *asked, target *one, tbp_diag *diag)
{
    tbp_document *doc = asked->doc;
    if (!one->truth)
        return true;

    tbp_timings_free(&doc->truth);
    if (!tbp_truth_load(&doc->truth, one->truth, doc->profile, diag))
        return false;

    /* A log lists the simulator's options, which describe its GPU. */
    if (!one->gpu && doc->truth.options.strings.count && strcmp(one->truth, "-") != 0)
        one->gpu = one->truth;
    return true;
}

static tbp_analysis *analyse_target(const request *asked, const target *one, tbp_diag *diag)
{
    tbp_choices choices = choices_as_asked(asked->call);
    choices.gpu = one->gpu;
    choices.loops = "off";       /* only a simulator shows the error of a loop cut */
    choices.expects_gpu = false; /* a full run that does not fit the default one is an error */
    return tbp_analyse(asked->doc, &choices, diag);
}

static bool evaluate_target(const request *asked, target *one, tbp_diag *diag)
{
    TBP_AUTOPTR(tbp_analysis) state =
        load_truth(asked, one, diag) ? analyse_target(asked, one, diag) : NULL;
    if (!state)
        return false;

    tbp_evaluation wanted = {
        state->study,         &state->settings,
        &asked->doc->truth,   option_count(asked->call, OPT_SEEDS, TBP_DEFAULT_SEEDS),
        asked->budgets.items, asked->budgets.count};
    one->own = own_score(state);
    return (state->plan || tbp_fail(diag, "%s", state->obstacle)) &&
           (state->judged == TBP_JUDGED_ON_TRUTH ||
            tbp_fail(diag, "%s: %s; name its GPU with --gpu", one->truth ? one->truth : DEMO_NAME,
                     state->unjudged_because)) &&
           tbp_evaluate(&wanted, &one->scores, diag);
}

/* A full run's file name without its endings; its whole path if another has that name too. */
static bool name_target(const request *asked, target *one, tbp_diag *diag)
{
    const char *path = one->truth ? one->truth : DEMO_NAME, *name = tbp_path_name(path);
    const char *ending = strstr(name, ".launches.csv");
    int length = (int)(ending ? (size_t)(ending - name) : strlen(name));
    bool is_shared = false;
    for (const target *other = asked->targets.items; other < TBP_END(&asked->targets); other++)
        is_shared |= other != one && strcmp(tbp_path_name(other->truth), name) == 0;
    one->name = is_shared ? tbp_format(diag, "%s", path) : tbp_format(diag, "%.*s", length, name);
    return one->name != NULL;
}

static bool print_notes(const score_rows *rows, tbp_diag *diag)
{
    TBP_AUTO(tbp_pool) notes = {0};
    bool ok = true;
    for (size_t i = 0, number; ok && i < rows->count; i++) {
        const tbp_score *score = &rows->items[i].score;
        ok = !*score_note(score) || tbp_pool_add(&notes, score_note(score), &number, diag);
    }

    for (size_t i = 0; ok && i < notes.strings.count; i++) {
        fputs(i ? "" : "\n", stdout);
        tbp_print_safely(stdout, notes.strings.items[i]);
        putchar('\n');
    }
    return ok;
}

static bool evaluate_all(request *asked, tbp_diag *diag)
{
    const invocation *call = asked->call;
    TBP_AUTOFREE score_rows rows = {0};
    bool ok = true;
    for (target *one = asked->targets.items; ok && one < TBP_END(&asked->targets); one++)
        ok = evaluate_target(asked, one, diag) && name_target(asked, one, diag) &&
             add_score_rows(&rows, &one->own, &one->scores, one->name, diag);

    table scores = scores_table(&rows);
    return ok && print_table(call, &scores, diag) &&
           (option_value(call, OPT_JSON) || option_value(call, OPT_CSV) ||
            print_notes(&rows, diag));
}

static int run(const invocation *call, tbp_diag *diag)
{
    request asked = {.call = call};
    int status = EXIT_USAGE;
    if (read_targets(&asked, diag) && read_budgets(&asked, diag)) {
        asked.doc = open_path(call->arguments.items[0], import_options(call), NULL, diag);
        status = exit_status(asked.doc && evaluate_all(&asked, diag));
    }

    for (size_t i = 0; i < asked.targets.count; i++) {
        tbp_scores_free(&asked.targets.items[i].scores);
        free(asked.targets.items[i].name);
    }

    free(asked.targets.items);
    free(asked.budgets.items);
    tbp_document_free(asked.doc);
    return status;
}

const command evaluate_command = {
    .name = "evaluate",
    .usage = "PROFILE --truth FILE",
    .summary = "compare every method's error and sample on full runs",
    .example = "evaluate app.tbp --truth v100.log --truth a100.log --budget 1 --budget 5",
    .options = FORMAT_OPTIONS | (PLANNING_OPTIONS & ~OPTION(OPT_LOOPS)) | OPTION(OPT_SEEDS),
    .least_arguments = 1,
    .most_arguments = 1,
    .run = run,
};
