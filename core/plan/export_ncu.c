/* Nsight Compute commands for the planned launches. They go by number, so no name needs quoting. */
#include "core/plan/export.h"

#include "core/base/output.h"

#include <inttypes.h>

static bool write_commands(FILE *file, const void *content, tbp_diag *diag)
{
    const tbp_ranges *runs = content;
    (void)diag;
    fputs("#!/bin/sh\n"
          "# Usage: sh ncu.sh [NCU OPTIONS] PROGRAM [ARGUMENTS]\n"
          "# Runs the program once for each run of planned launches, and leaves a report of each.\n"
          "set -e\n",
          file);
    for (size_t i = 0; i < runs->count; i++) {
        uint64_t first = runs->items[i].first - 1;
        fprintf(file,
                "ncu --launch-skip %" PRIu64 " --launch-count %" PRIu64 " --export launch-%" PRIu64
                " \"$@\"\n",
                first, tbp_range_size(runs->items[i]), first);
    }
    return true;
}

static bool export_ncu(const tbp_export_request *request, tbp_diag *diag)
{
    tbp_ranges runs = {0};
    bool ok = tbp_planned_runs(request, &runs, diag) &&
              tbp_write_file_in(request->folder, "ncu.sh", write_commands, &runs, diag);
    free(runs.items);
    return ok;
}

const tbp_exporter tbp_ncu_exporter = {
    "ncu", "Nsight Compute commands that profile only the planned launches", true, export_ncu};
