#include "core/experiment/campaign.h"

#include "core/base/clock.h"
#include "core/experiment/inputs.h"
#include "core/experiment/remarks.h"
#include "core/io/path.h"

#include <unistd.h>

/* Preparing a large experiment takes hours, in which Slurm may as well begin. */
static const double SUBMISSION_PAUSE = 300;

typedef struct {
    tbp_run *run;
    tbp_runner *runner;
} active_run;

typedef struct {
    const tbp_campaign_order *order;
    tbp_grid *grid;
    int lock;
    tbp_inputs inputs;
    tbp_planner planner;

    bool *is_due;       /* by run */
    size_t *unfinished; /* by benchmark: its runs that are due or active */
    double *work;       /* by run */
    size_t next;        /* no earlier run is due */
    TBP_VECTOR(active_run) active;
    double last_submission;

    tbp_remarks remarks;
    bool is_simulating;
} campaign;

static size_t config_count(const campaign *all)
{
    return all->grid->experiment->configs.count;
}

static size_t benchmark_of(const campaign *all, const tbp_run *run)
{
    return (size_t)(run - all->grid->items) / config_count(all);
}

/* Once jobs run, every stage shows as the whole, so that the time left keeps its meaning. */
static bool report_progress(void *listener, const char *stage, uint64_t done, uint64_t total)
{
    const campaign *all = ((tbp_remarks *)listener)->owner;
    if (all->order->should_stop())
        return false;
    if (!all->is_simulating || !all->remarks.caller->progress)
        return tbp_progress(all->remarks.caller, stage, done, total);

    double work = 0, work_done = 0;
    for (size_t i = 0; i < all->grid->count; i++) {
        const tbp_run *run = &all->grid->items[i];
        work += all->work[i];
        work_done +=
            all->work[i] * (run->state == TBP_RUN_FAILED && !all->is_due[i] ? 1 : run->progress);
    }
    return tbp_progress(all->remarks.caller, "simulating", (uint64_t)work_done, (uint64_t)work);
}

static tbp_diag diag_about(campaign *all, const tbp_benchmark *benchmark)
{
    tbp_diag inner = tbp_remarks_about(&all->remarks, benchmark, NULL);
    inner.progress = report_progress;
    return inner;
}

/* In warp instructions where they are known, so that benchmarks can be weighed together. */
static double work_of(const tbp_plan *plan)
{
    double work = 0;
    for (const tbp_slice *slice = plan->slices.items; slice < TBP_END(&plan->slices); slice++)
        work += tbp_known(slice->warp_insts) ? (double)slice->warp_insts * tbp_slice_share(slice)
                                             : slice->work;
    return work;
}

static void make_due(campaign *all, tbp_run *run)
{
    size_t index = (size_t)(run - all->grid->items);
    double work = work_of(run->plan);
    if (all->work[index] > 0 && work > 0)
        run->progress *= all->work[index] / work;
    all->work[index] = work;
    all->is_due[index] = true;
    all->unfinished[benchmark_of(all, run)]++;
    all->next = TBP_MIN(all->next, index);
}

static void announce_failure(campaign *all, tbp_run *run)
{
    tbp_diag inner = diag_about(all, run->benchmark);
    if (run->problem && !all->order->should_stop())
        tbp_warn(&inner, "%s", run->problem);
    run->is_announced = true;
}

/* Before any job starts, so that a mistake in the file shows at once and changes nothing. */
static bool plan_all(campaign *all, tbp_diag *diag)
{
    const tbp_experiment *experiment = all->grid->experiment;
    for (size_t i = 0; i < experiment->benchmarks.count; i++) {
        const tbp_benchmark *benchmark = &experiment->benchmarks.items[i];
        tbp_diag inner = diag_about(all, benchmark);
        if (!tbp_plan_benchmark(&all->planner, i, all->inputs.gpus, &inner))
            return tbp_fail(diag, "%s%s%s", benchmark->name, *benchmark->name ? ": " : "",
                            inner.error);
    }

    for (tbp_run *run = all->grid->items; run < TBP_END(all->grid); run++)
        if (run->plan)
            make_due(all, run);
        else
            announce_failure(all, run);
    return true;
}

static void announce_size(void *diag, uint64_t bytes)
{
    tbp_inform(diag, TBP_DISK_NEEDED, tbp_megabytes(bytes));
}

static bool start_run(campaign *all, tbp_run *run, tbp_runner *runner, tbp_diag *diag)
{
    size_t benchmark = benchmark_of(all, run);
    TBP_AUTO(tbp_simulator) simulator = {0};
    tbp_run_order order = all->order->order;
    order.simulator = &simulator;
    order.store = all->grid->folder;
    order.program = run->benchmark->folder;
    if (!tbp_inputs_join(&all->inputs, (size_t)(run->config - all->grid->experiment->configs.items),
                         &simulator, diag) ||
        !tbp_runner_configure(runner, &order, diag) ||
        !tbp_save_run_plan(&all->planner, benchmark, run, diag))
        return false;

    tbp_export_request from = {
        .tracing = run->benchmark->tracing, .announce = announce_size, .listener = diag};
    if (tbp_runner_needs_traces(runner) &&
        !(tbp_planner_profile(&all->planner, benchmark, run->plan, &from.profile, diag) &&
          tbp_runner_prepare(runner, &from, diag)))
        return false;
    return tbp_runner_start(runner, diag);
}

static void consider_rounds(campaign *all, size_t benchmark)
{
    const tbp_plans *plans = &all->grid->plans[benchmark];
    tbp_diag inner = diag_about(all, &all->grid->experiment->benchmarks.items[benchmark]);
    for (tbp_plan **plan = plans->items; plan < TBP_END(plans); plan++) {
        bool has_grown;
        if (!tbp_refine_benchmark(&all->planner, benchmark, *plan, &has_grown, &inner))
            tbp_warn(&inner, "%s", inner.error);

        for (size_t i = 0; has_grown && i < config_count(all); i++) {
            tbp_run *run = tbp_grid_run(all->grid, benchmark, i);
            if (run->plan == *plan) {
                run->state = TBP_RUN_NOT_RUN;
                make_due(all, run);
            }
        }
    }
}

/* Its runner must be closed, since a round changes the plan. */
static void retire(campaign *all, tbp_run *run)
{
    size_t benchmark = benchmark_of(all, run);
    announce_failure(all, run);
    if (!--all->unfinished[benchmark] && all->grid->experiment->error > 0 &&
        !all->order->order.only_prepares)
        consider_rounds(all, benchmark);
}

static bool has_due(campaign *all)
{
    while (all->next < all->grid->count && !all->is_due[all->next])
        all->next++;
    return all->next < all->grid->count;
}

static bool start_next(campaign *all, tbp_diag *diag)
{
    tbp_run *run = &all->grid->items[all->next];
    tbp_diag inner = diag_about(all, run->benchmark);
    tbp_runner *runner =
        tbp_runner_open(run->plan, run->folder, false, all->grid->scheduler, &inner);
    if (runner && start_run(all, run, runner, &inner))
        tbp_run_take_stock(run, runner);
    else
        tbp_run_fail(run, inner.error);

    all->is_due[all->next] = false;
    bool is_active = run->state == TBP_RUN_UNDER_WAY;
    if (is_active && TBP_PUSH(&all->active, ((active_run){run, runner}), diag))
        return true;

    tbp_runner_close(runner);
    retire(all, run);
    return !is_active;
}

/* The earliest run comes first to any free slot. */
static bool poll_active(campaign *all, tbp_diag *diag)
{
    size_t kept = 0;
    bool ok = true;
    for (size_t i = 0; i < all->active.count; i++) {
        active_run one = all->active.items[i];
        ok = ok && tbp_runner_poll(one.runner, diag);
        tbp_run_take_stock(one.run, one.runner);
        if (!ok || one.run->state == TBP_RUN_UNDER_WAY) {
            all->active.items[kept++] = one;
            continue;
        }

        tbp_runner_close(one.runner);
        if (one.run->state == TBP_RUN_DONE)
            tbp_inform(diag, "%s is done (%zu of %zu)", one.run->folder,
                       tbp_grid_count(all->grid, TBP_RUN_DONE), all->grid->count);
        retire(all, one.run);
    }
    all->active.count = kept;
    return ok;
}

/* With a limit, arrays wait for each other, so there had better be few. */
static bool submit_when_due(campaign *all, tbp_diag *diag)
{
    double now = tbp_seconds_now();
    if (has_due(all) &&
        (all->order->placement.most_at_once || now < all->last_submission + SUBMISSION_PAUSE))
        return true;
    all->last_submission = now;
    return tbp_scheduler_submit(all->grid->scheduler, diag);
}

static bool simulate_all(campaign *all, tbp_diag *diag)
{
    const tbp_campaign_order *order = all->order;
    tbp_scheduler *scheduler = all->grid->scheduler;
    bool on_slurm = order->placement.on_slurm, waits = !on_slurm || order->waits;
    all->is_simulating = waits && !order->order.only_prepares;
    all->last_submission = tbp_seconds_now();
    while ((has_due(all) || (waits && all->active.count)) &&
           report_progress(&all->remarks, "preparing", all->next, all->grid->count)) {
        if (has_due(all) && (on_slurm || tbp_scheduler_has_room(scheduler))) {
            if (!start_next(all, diag))
                return false;
        } else {
            tbp_pause_between_polls();
        }
        if (!submit_when_due(all, diag) || (waits && !poll_active(all, diag)))
            return false;
    }
    return order->should_stop() || tbp_scheduler_check_submitted(scheduler, diag);
}

static void campaign_free(campaign *all)
{
    for (active_run *one = all->active.items; one < TBP_END(&all->active); one++) {
        if (!all->order->placement.on_slurm)
            one->run->state = TBP_RUN_NOT_RUN;
        tbp_runner_close(one->runner);
    }

    free(all->active.items);
    free(all->is_due);
    free(all->unfinished);
    free(all->work);
    tbp_inputs_free(&all->inputs);
    tbp_planner_free(&all->planner);
    tbp_remarks_free(&all->remarks);
    if (all->lock >= 0)
        close(all->lock);
}

bool tbp_run_campaign(tbp_grid *grid, const tbp_experiment *experiment, const char *folder,
                      const tbp_campaign_order *order, tbp_diag *diag)
{
    TBP_AUTO(campaign) all = {order, grid, .lock = -1,
                              .planner = {grid, order->open, .context = order->context}};
    all.remarks = (tbp_remarks){.caller = diag, .owner = &all};
    if (!tbp_make_folders(folder, diag) || (all.lock = tbp_lock_folder(folder, diag)) < 0 ||
        !tbp_grid_open(grid, experiment, folder, &order->placement, diag))
        return false;

    all.is_due = tbp_alloc(grid->count, sizeof *all.is_due, diag);
    all.work = tbp_alloc(grid->count, sizeof *all.work, diag);
    all.unfinished = tbp_alloc(experiment->benchmarks.count, sizeof *all.unfinished, diag);
    return all.is_due && all.work && all.unfinished && tbp_inputs_read(&all.inputs, grid, diag) &&
           plan_all(&all, diag) && tbp_inputs_keep(&all.inputs, diag) && simulate_all(&all, diag);
}
