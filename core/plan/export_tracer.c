/*
 * Variables that make Accel-Sim's tracer record only the planned launches. Its two generations
 * both call themselves version 5 and ignore each other's variables, so both sets are written.
 */
#include "core/plan/export.h"

#include "core/base/output.h"

#include <inttypes.h>

static bool write_variables(FILE *file, const void *content, tbp_diag *diag)
{
    const tbp_ranges *runs = content;
    (void)diag;
    fputs("# Source this file, then run the program under the tracer.\n\n"
          "# Tracers from May 2025 on record just these launches.\n"
          "export DYNAMIC_KERNEL_RANGE=\"",
          file);
    for (size_t i = 0; i < runs->count; i++) {
        fprintf(file, "%s%" PRIu64, i ? " " : "", runs->items[i].first);
        if (tbp_range_size(runs->items[i]) > 1)
            fprintf(file, "-%" PRIu64, runs->items[i].last);
    }
    fprintf(
        file,
        "\"\n\n# Older ones take one range. This one spans the plan; to trace less, run once for\n"
        "# each line of old-tracer-runs.txt. Their run_hw_trace.py may overwrite the end.\n"
        "export DYNAMIC_KERNEL_LIMIT_START=%" PRIu64 "\n"
        "export DYNAMIC_KERNEL_LIMIT_END=%" PRIu64 "\n\nexport TERMINATE_UPON_LIMIT=1\n",
        runs->items[0].first, runs->items[runs->count - 1].last);
    return true;
}

static bool write_old_runs(FILE *file, const void *content, tbp_diag *diag)
{
    const tbp_ranges *runs = content;
    (void)diag;
    for (size_t i = 0; i < runs->count; i++)
        fprintf(file,
                "DYNAMIC_KERNEL_LIMIT_START=%" PRIu64 " DYNAMIC_KERNEL_LIMIT_END=%" PRIu64 "\n",
                runs->items[i].first, runs->items[i].last);
    return true;
}

static bool export_tracer(const tbp_export_request *request, tbp_diag *diag)
{
    tbp_ranges runs = {0};
    bool ok =
        tbp_planned_runs(request, &runs, diag) &&
        tbp_write_file_in(request->folder, "tracer.env", write_variables, &runs, diag) &&
        tbp_write_file_in(request->folder, "old-tracer-runs.txt", write_old_runs, &runs, diag);
    free(runs.items);
    return ok;
}

const tbp_exporter tbp_tracer_exporter = {
    "tracer", "variables that make Accel-Sim's tracer record only the planned launches", true,
    export_tracer};
