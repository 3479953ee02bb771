#include "core/estimate/metrics.h"
#include "core/estimate/refine.h"
#include "core/io/inputs.h"
#include "core/io/path.h"
#include "tui/commands/console.h"
#include "tui/commands/planned.h"
#include "tui/tables/projection.h"

enum { SOURCES_SHOWN = 5 };

/* The totals need no profile, unless it is to be checked or a full run is to be read. */
static bool consult_profile(const invocation *call, projected *answer, tbp_document **doc,
                            tbp_diag *diag)
{
    answer->has_actual = option_value(call, OPT_TRUTH);
    if (!option_value(call, OPT_PROFILE) && !answer->has_actual) {
        *doc = planned_profile_if_at_hand(call, answer->plan, diag);
        return true;
    }

    *doc = open_planned_profile(call, answer->plan, diag);
    return *doc && (!answer->has_actual || tbp_truth_total(&(*doc)->truth, (*doc)->profile,
                                                           answer->plan, &answer->actual, diag));
}

/* Leaves the reason in `why` if there are to be none. */
static void project_phases(const tbp_phases *phases, projected *answer, tbp_diag *why)
{
    const tbp_plan *plans[] = {answer->plan, answer->plan};
    const tbp_projection *projections[] = {&answer->projection, answer->variants.items};
    if (!phases)
        tbp_set_error(why, "they need the plan's profile; name it with --profile");
    else if (!phase_cycles_init(&answer->by_phase, phases, plans, projections, why))
        phase_cycles_free(&answer->by_phase);
}

static bool add_statistics(const invocation *call, tbp_statistics *statistics, tbp_diag *diag)
{
    for (option_id id = OPT_STAT; id <= OPT_LAUNCH_STAT; id++)
        for (size_t i = 0; i < call->values[id].count; i++)
            if (!tbp_statistics_add(statistics, call->values[id].items[i], id == OPT_LAUNCH_STAT,
                                    diag))
                return tbp_fail(diag, "--%s: %s", option_name(id), diag->error);

    for (const tbp_statistic *one = statistics->items; one < TBP_END(statistics); one++)
        if (tbp_is_metric_key(one->name))
            return tbp_fail(diag, "%s is projected anyway; give the statistic another name",
                            one->name);
    return true;
}

static bool gather(const invocation *call, tbp_results *results, tbp_diag *diag)
{
    bool ok = true;
    for (size_t i = 1; ok && i < call->arguments.count; i++)
        ok = tbp_results_add(results, call->arguments.items[i], TBP_BASELINE, diag);
    for (size_t i = 0; ok && i < call->values[OPT_VERSUS].count; i++)
        ok = tbp_results_add(results, call->values[OPT_VERSUS].items[i], TBP_FIRST_VARIANT, diag);
    return ok && tbp_results_finish(results, diag);
}

static bool project(const invocation *call, projected *answer, tbp_diag *diag)
{
    const tbp_results *results = answer->results;
    if (!tbp_results_project(results, TBP_BASELINE, &answer->projection, diag))
        return tbp_fail(diag, "%s: %s", call->arguments.items[1], diag->error);

    const char *variant = option_value(call, OPT_VERSUS);
    if (!variant)
        variant = call->arguments.items[call->arguments.count - 1];
    for (size_t which = TBP_FIRST_VARIANT; which < results->sets.count; which++) {
        const tbp_result_set *set = &results->sets.items[which];
        if (!TBP_PUSH(&answer->variants, (tbp_projection){0}, diag))
            return false;
        if (!tbp_results_project(results, which, TBP_END(&answer->variants) - 1, diag))
            return tbp_fail(diag, "%s: %s",
                            results->sets.count > 2 && set->first_log ? set->first_log : variant,
                            diag->error);
        if (*set->difference)
            console_say("comparing two configurations: %s", set->difference);
    }
    return true;
}

static bool print_json(projected *answer, tbp_diag *diag)
{
    table program = program_table(answer);
    table lists[] = {projected_kernels_table(answer),
                     counters_table(answer),
                     rates_table(answer),
                     variants_table(answer),
                     comparisons_table(answer),
                     unsettled_table(answer),
                     loop_cuts_table(answer),
                     error_sources_table(answer, SIZE_MAX),
                     {0} /* the phases */};
    size_t count = TBP_COUNT_OF(lists) - 1;
    if (answer->by_phase.tree.phases) {
        unfold_all(&answer->by_phase.tree);
        if (!list_projected_phases(&answer->by_phase, diag))
            return false;
        lists[count++] = phase_cycles_table(&answer->by_phase);
    }

    json_t *root = record_json(&program, 0);
    for (size_t i = 0; i + 1 < TBP_COUNT_OF(lists); i++)
        root = tbp_json_with(root, lists[i].kind->name, json_null());
    root = tbp_json_with(root, "plan_warnings", tbp_json_texts(&answer->plan->warnings));
    return print_json_with_tables(stdout, tbp_json_with(root, "phases", json_null()), lists, count,
                                  diag);
}

static bool print_phases(const invocation *call, projected *answer, const char *why_not,
                         tbp_diag *diag)
{
    phase_cycles *by_phase = &answer->by_phase;
    if (!by_phase->tree.phases) {
        printf("\nThere are no cycles by phase or on the timeline: %s.\n", why_not);
        return true;
    }

    if (option_value(call, OPT_ALL_ROWS))
        unfold_all(&by_phase->tree);
    if (!list_projected_phases(by_phase, diag))
        return false;
    if (by_phase->tree.rows.count > 1)
        print_section("Phases, which have no intervals of their own:\n",
                      phase_cycles_table(by_phase));

    if (!isnan(by_phase->baseline.timeline_cycles))
        printf("\n" TIMELINE_ASSUMPTIONS ", at %s GHz: %s.\n",
               format_real(by_phase->baseline.clock_ghz).text,
               isnan(answer->projection.clock_ghz)
                   ? "the launches' mean, since the results name no clock"
                   : "the simulator's clock");
    return true;
}

static bool print(const invocation *call, projected *answer, const tbp_phases *phases,
                  tbp_diag *diag)
{
    tbp_diag why = {0};
    project_phases(phases, answer, &why);

    table program = program_table(answer);
    size_t unsettled = answer->projection.unsettled.count;
    console_end_progress();
    if (unsettled)
        tbp_warn(diag,
                 "%zu %s not settled: IPC still changed by 10%% or more between the last two "
                 "measured epochs%s",
                 unsettled, plural(unsettled, "region had", "regions had"),
                 option_value(call, OPT_REFINE) ? "" : "; --refine NEXT plans a longer look");
    if (option_value(call, OPT_CSV) &&
        (answer->results->statistics.count || answer->variants.count > 1))
        tbp_warn(diag, "--csv has no statistics, and only the first speed-up; --json has them all");
    if (option_value(call, OPT_CSV))
        return print_table(call, &program, diag);
    if (option_value(call, OPT_JSON))
        return print_json(answer, diag);

    print_record_text(stdout, &program, 0);
    print_section("", projected_kernels_table(answer));
    print_section("", counters_table(answer));
    print_section("", rates_table(answer));
    if (answer->variants.count > 1)
        print_section("", variants_table(answer));
    print_section("", comparisons_table(answer));
    print_section("Clusters that add most to the interval:\n",
                  error_sources_table(answer, SOURCES_SHOWN));
    print_section("Regions that had not settled:\n", unsettled_table(answer));
    print_section("Launches whose loops were cut:\n", loop_cuts_table(answer));
    if (!print_phases(call, answer, why.error, diag))
        return false;

    size_t warnings = answer->plan->warnings.strings.count;
    if (warnings)
        printf("\nThe plan was made with %zu %s, which --json lists.\n", warnings,
               plural(warnings, "warning", "warnings"));
    return true;
}

/* The hint is relative to the plan, and the next plan may lie elsewhere. */
static bool move_hint(const invocation *call, tbp_plan *plan, const char *next, tbp_diag *diag)
{
    TBP_AUTOFREE char *profile = NULL, *folder = tbp_path_folder(next, diag);
    bool ok = folder && tbp_hinted_profile(plan, call->arguments.items[0], &profile, diag) &&
              (!profile || !tbp_path_exists(profile) ||
               tbp_plan_point_to_profile(plan, folder, profile, diag));
    return ok && (!profile || tbp_mark_input(profile, diag)) && tbp_check_not_input(next, diag);
}

static bool refine(const invocation *call, tbp_plan *plan, const tbp_projection *projection,
                   tbp_diag *diag)
{
    const char *next = option_value(call, OPT_REFINE);
    size_t before = plan->slices.count;
    if (!move_hint(call, plan, next, diag) || !check_replaceable(next, diag) ||
        !tbp_plan_refine(plan, projection, diag) || !tbp_plan_save(plan, next, diag))
        return false;

    size_t added = plan->slices.count - before;
    if (added)
        console_say("%s has %zu more %s; simulate it into the same folder to run only what is new",
                    next, added, plural(added, "slice", "slices"));
    else if (plan->has_interval)
        console_say("longer slices would not narrow the interval, so %s adds nothing; plan again "
                    "with a larger --budget",
                    next);
    else
        console_say("every region had settled, so %s adds nothing", next);
    return true;
}

static tbp_plan *load_plan(const invocation *call, tbp_diag *diag)
{
    TBP_AUTOFREE TBP_VECTOR(const char *) paths = {0};
    bool ok = true;
    for (size_t i = 1; ok && i < call->arguments.count; i++)
        ok = TBP_PUSH(&paths, call->arguments.items[i], diag);
    for (size_t i = 0; ok && i < call->values[OPT_VERSUS].count; i++)
        ok = TBP_PUSH(&paths, call->values[OPT_VERSUS].items[i], diag);
    return ok ? tbp_load_plan_as_run(call->arguments.items[0],
                                     (tbp_texts){paths.items, paths.count}, diag)
              : NULL;
}

static int run(const invocation *call, tbp_diag *diag)
{
    TBP_AUTOPTR(tbp_plan) plan = load_plan(call, diag);
    TBP_AUTO(tbp_results) results = {0};
    if (!plan || !tbp_results_init(&results, plan, option_value(call, OPT_ANY_GPU), diag))
        return EXIT_FAILURE;
    if (!add_statistics(call, &results.statistics, diag))
        return EXIT_USAGE;

    TBP_AUTO(projected) answer = {.plan = plan, .results = &results};
    TBP_AUTOPTR(tbp_document) doc = NULL;
    if (!consult_profile(call, &answer, &doc, diag) || !gather(call, &results, diag) ||
        !project(call, &answer, diag))
        return EXIT_FAILURE;

    tbp_results_review(&results, answer.has_actual ? &doc->truth : &(tbp_timings){0},
                       option_value(call, OPT_TRUTH), diag);
    TBP_AUTOPTR(tbp_phases) phases = doc ? tbp_find_phases(doc->profile, diag) : NULL;
    if ((doc && !phases) || !print(call, &answer, phases, diag))
        return EXIT_FAILURE;
    return exit_status(!option_value(call, OPT_REFINE) ||
                       refine(call, plan, &answer.projection, diag));
}

const command project_command = {
    .name = "project",
    .usage = "PLAN RESULTS...",
    .summary = "turn a plan's results into whole-program cycles and IPC",
    .example = "project plan.json run --refine next.json",
    .options = FORMAT_OPTIONS | OPTION(OPT_PROFILE) | OPTION(OPT_PARTIAL) | OPTION(OPT_TRUTH) |
               OPTION(OPT_REFINE) | OPTION(OPT_VERSUS) | OPTION(OPT_STAT) |
               OPTION(OPT_LAUNCH_STAT) | OPTION(OPT_ANY_GPU) | OPTION(OPT_ALL_ROWS) |
               OPTION(OPT_THREADS),
    .least_arguments = 2,
    .most_arguments = ANY_NUMBER,
    .extends_plan = true,
    .run = run,
};
