#include "tui/views/plan.h"

#include "tui/tables/jobs.h"
#include "tui/tables/tables.h"
#include "tui/views/navigation.h"
#include "tui/workspace/config.h"
#include "tui/workspace/dialog.h"
#include "tui/workspace/results.h"
#include "tui/workspace/simulation.h"
#include "tui/workspace/status.h"

/* For a profile that has times but no instruction counts. */
static const double SIMULATOR_SLOWDOWN = 1e5;

typedef struct {
    bool shows_jobs;
    size_t job_row;
} plan_state;

static plan_state *state_of(const workspace *work)
{
    return work->views->states[VIEW_PLAN];
}

void show_jobs(workspace *work)
{
    *state_of(work) = (plan_state){.shows_jobs = true};
    go_to(work, (place){VIEW_PLAN, TBP_NONE, TBP_NONE});
}

bool is_showing_jobs(const workspace *work)
{
    return current_place(work)->view == VIEW_PLAN && state_of(work)->shows_jobs &&
           work->run->runner;
}

static table table_of(workspace *work)
{
    return is_showing_jobs(work) ? jobs_table(work->run->runner) : slices_table(work->state);
}

static size_t selected_row(const workspace *work)
{
    if (is_showing_jobs(work))
        return state_of(work)->job_row;

    const tbp_cluster *cluster = current_cluster(work);
    const tbp_plan *plan = work->state->plan;
    for (size_t i = 0; cluster && plan && i < plan->slices.count; i++)
        if (plan->slices.items[i].launch == cluster->representative &&
            !plan->slices.items[i].warmup)
            return i;
    return TBP_NONE;
}

static void select_row(workspace *work, size_t row)
{
    if (is_showing_jobs(work))
        state_of(work)->job_row = row;
    else
        work->launch = work->state->plan->slices.items[row].launch;
}

/* NaN when the work is neither instructions nor time. */
static double seconds_for(const workspace *work, double amount)
{
    switch (work->state->study->work_unit) {
    case TBP_WORK_WARP_INSTS:
        return amount / work->config->speed;
    case TBP_WORK_DURATION:
        return amount * 1e-9 * SIMULATOR_SLOWDOWN * DEFAULT_SPEED / work->config->speed;
    default:
        return NAN;
    }
}

static void draw_stage(const workspace *work, area line, const char *label, double amount,
                       double before)
{
    enum { LABEL_WIDTH = 15, SHARE_WIDTH = 7, TIME_WIDTH = 11, SAVING_WIDTH = 12 };
    double fraction = amount / (double)work->state->sample->work;
    put_text(cut_left(&line, LABEL_WIDTH), 0, 0, ROLE_TEXT, label);
    put_right(cut_right(&line, SAVING_WIDTH), 0, ROLE_QUIET,
              before > 0 && amount > 0
                  ? format_short("%sx less", format_ratio(before / amount).text).text
                  : "");
    put_right(cut_right(&line, TIME_WIDTH), 0, ROLE_TEXT,
              format_seconds(seconds_for(work, amount)).text);
    put_right(cut_right(&line, SHARE_WIDTH), 0, ROLE_TEXT, format_percent(100 * fraction).text);
    plot_bar(line, 0, ROLE_BAR, fraction);
}

static void draw_saving(const workspace *work, area in)
{
    const tbp_sample *sample = work->state->sample;
    double all = (double)sample->work, chosen = (double)sample->representative_work;
    draw_stage(work, cut_top(&in, 1), sample->left_out_work ? "part covered" : "whole program", all,
               0);
    draw_stage(work, cut_top(&in, 1), "inter-launch", chosen, all);
    draw_stage(work, cut_top(&in, 1), "intra-launch", sample->simulated_work, chosen);
    if (isnan(seconds_for(work, 1))) {
        put_text(in, 0, 0, ROLE_QUIET,
                 "Durations or instruction counts would give the simulation time.");
        return;
    }

    short_text speed =
        sample->study->work_unit == TBP_WORK_DURATION
            ? format_short("%s times the GPU's time", format_amount(seconds_for(work, 1e9)).text)
            : format_short("%s warp insts/s", format_amount(work->config->speed).text);
    put_format(in, 0, 0, ROLE_QUIET, "CPU time at %s (%s changes it); longest slice %s", speed.text,
               key_for(work, ACT_SPEED).text,
               format_seconds(seconds_for(work, sample->longest_slice_work)).text);
}

/* NULL past the last. */
static const char *warning_at(const workspace *work, size_t index)
{
    const tbp_analysis *state = work->state;
    size_t of_plan = state->plan ? state->plan->warnings.strings.count : 1;
    if (index < of_plan)
        return state->plan ? state->plan->warnings.strings.items[index] : state->obstacle;

    index -= of_plan;
    if (index < work->notes.strings.count)
        return work->notes.strings.items[index];
    return index == work->notes.strings.count && *state->unjudged_because ? state->unjudged_because
                                                                          : NULL;
}

/* Returns the rows that they take. */
static int draw_warnings(const workspace *work, area in)
{
    int y = 0;
    for (size_t i = 0; warning_at(work, i); i++)
        y = put_wrapped(in, y, ROLE_WARNING, warning_at(work, i));
    return y;
}

static size_t first_unsettled_cut(const tbp_projection *whole)
{
    for (size_t i = 0; i < whole->loop_cuts.count; i++)
        if (tbp_loop_fit_doubt(&whole->loop_fits[whole->loop_cuts.items[i]]))
            return whole->loop_cuts.items[i];
    return TBP_NONE;
}

static void draw_projection(const workspace *work, area in)
{
    const tbp_projection *whole = work->results->seen.projections;
    put_format(in, 0, 0, ROLE_ACCENT, "%s cycles; thread IPC %s, warp IPC %s",
               format_count((uint64_t)fmin(round(whole->cycles), 0x1p62)).text,
               format_real(tbp_ipc(tbp_real(whole->thread_insts), whole->cycles)).text,
               format_real(tbp_ipc(tbp_real(whole->warp_insts), whole->cycles)).text);
    if (!isnan(whole->cycles_low))
        put_box_note(in, false,
                     format_short("95%% between %s and %s", format_amount(whole->cycles_low).text,
                                  format_amount(whole->cycles_high).text)
                         .text);

    size_t cut = first_unsettled_cut(whole);
    if (cut != TBP_NONE)
        put_format(in, 0, 1, ROLE_WARNING,
                   "Launch %" PRIu64 "'s loop cut had not settled; `project --refine` lengthens it",
                   work->results->plans[0]->slices.items[cut].launch);
    else if (whole->unsettled.count)
        put_format(in, 0, 1, ROLE_WARNING,
                   "%zu %s not settled; `tbpoint project --refine` plans a second round",
                   whole->unsettled.count,
                   plural(whole->unsettled.count, "region had", "regions had"));
    else
        put_format(in, 0, 1, ROLE_QUIET, "%s has it by kernel, phase and counter",
                   key_for(work, ACT_RESULTS).text);
}

void draw_simulation(const workspace *work, area *in)
{
    enum { HEIGHT = 4 };
    const simulation *run = work->run;
    area inside = put_box(cut_top(in, HEIGHT), run->is_projected ? "Projection" : "Simulation");
    if (!run->is_of_results && !tbp_settings_equal(&run->settings, &work->history.draft))
        put_box_note(inside, true, "of the plan before your last changes");
    if (run->is_projected) {
        draw_projection(work, inside);
        return;
    }

    area bar = cut_top(&inside, 1);
    put_right(cut_right(&bar, 7), 0, ROLE_TEXT,
              format_percent(100 * tbp_runner_progress(run->runner)).text);
    fill(bar, ROLE_BORDER, L'·');
    plot_bar(bar, 0, ROLE_BAR, tbp_runner_progress(run->runner));

    int x = 0;
    for (tbp_job_state state = 0; state < TBP_JOB_STATE_COUNT; state++)
        if (tbp_runner_count(run->runner, state))
            x = put_format(inside, x, 0, state == TBP_JOB_FAILED ? ROLE_WARNING : ROLE_TEXT,
                           "%zu %s", tbp_runner_count(run->runner, state),
                           tbp_job_state_name(state)) +
                2;
    put_format(inside, x, 0, ROLE_QUIET, is_simulating(work) ? "%s stops them" : "%s runs the rest",
               key_for(work, ACT_RUN).text);
}

static void draw(workspace *work, list *rows, area in)
{
    enum { SAVING_HEIGHT = 6, FRAME = 2 };
    draw_saving(work, put_box(cut_top(&in, SAVING_HEIGHT), "Saving"));
    if (work->run->runner)
        draw_simulation(work, &in);

    int warning_rows = draw_warnings(work, part_of(in, 0, 0, in.width - 2 * FRAME, 0));
    if (warning_rows) {
        area inside =
            put_box(cut_bottom(&in, TBP_MIN(warning_rows + FRAME, in.height / 2)), "Warnings");
        if (draw_warnings(work, inside) > inside.height)
            put_box_note(inside, false,
                         format_short("%s shows the rest", key_for(work, ACT_WHY).text).text);
    }

    list_draw(rows, is_showing_jobs(work)
                        ? put_box(in, format_short("Jobs in %s", work->run->folder).text)
                        : put_view_box(work, in));
}

static void show_warnings(workspace *work)
{
    const char *text;
    open_page(work, "Warnings", NULL);
    for (size_t i = 0; (text = warning_at(work, i)); i++)
        add_line(work, ROLE_TEXT, "•", "%s", text);
    if (!warning_at(work, 0))
        add_line(work, ROLE_TEXT, NULL, "There are none.");
}

static bool on_event(workspace *work, const event *what)
{
    const tbp_cluster *cluster = current_cluster(work);
    if (what->action == ACT_WHY) {
        show_warnings(work);
    } else if (what->action == ACT_PICTURE && work->run->runner) {
        state_of(work)->shows_jobs ^= true;
        work->list_is_stale = true;
    } else if (what->action == ACT_OPEN && is_showing_jobs(work)) {
        navigation_event(work, &(event){.action = ACT_DETAILS});
    } else if (what->action == ACT_OPEN && cluster) {
        work->launch = cluster->representative;
        go_to(work, (place){VIEW_BLOCKS, TBP_NONE, TBP_NONE});
    } else {
        /* A job is no launch, so what acts on one has nothing to act on. */
        return is_showing_jobs(work) && acts_on_launch(what->action);
    }
    return true;
}

static const key_hint hints[] = {{ACT_RUN, "run"},         {ACT_OPEN, "open"},
                                 {ACT_SAVE, "save"},       {ACT_MARK, "baseline"},
                                 {ACT_COMPARE, "compare"}, {ACT_GPU, "GPU"},
                                 {ACT_SPEED, "speed"},     {ACT_WRITE_TABLE, "CSV"},
                                 {ACT_SORT, "sort"},       {0}};

const view plan_view = {
    .name = "Plan",
    .contents = "slices",
    .hints = hints,
    .table = table_of,
    .selected_row = selected_row,
    .select = select_row,
    .state_size = sizeof(plan_state),
    .has_other_rows = is_showing_jobs,
    .draw = draw,
    .event = on_event,
};
