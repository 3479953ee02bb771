#include "tui/tables/jobs.h"

static const column job_columns[] = {
    {"job", "job", AS_ID, 0},
    {"state", "state", AS_TEXT, 0},
    {"done_pct", "done", AS_PERCENT, 0},
    {"slices", "slices", AS_COUNT, 3},
    {"work", "work", AS_AMOUNT, 2},
    {"slurm_task", "Slurm task", AS_TEXT, 1},
    {"problem", "problem", AS_TEXT, 1},
};

static cell get_job(const void *runner, size_t row, int index)
{
    const tbp_job_status *status = tbp_runner_job(runner, row);
    const cell cells[] = {
        count_cell(status->job->number),
        text_cell(tbp_job_state_name(status->state)),
        real_cell(100 * status->progress),
        count_cell(status->job->slice_count),
        count_cell((uint64_t)status->job->work),
        text_cell(status->slurm_task),
        text_cell(status->problem),
    };
    return cells[index];
}

table jobs_table(const tbp_runner *runner)
{
    static const table_kind kind = {"jobs", job_columns, TBP_COUNT_OF(job_columns), get_job};
    return (table){&kind, runner, tbp_runner_job_count(runner), NULL};
}
