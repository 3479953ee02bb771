#include "core/trace/launch.h"

#include <string.h>

tbp_launch tbp_launch_of_header(const tbp_trace_header *header, const char *file)
{
    tbp_launch launch = tbp_launch_of(header->kernel);
    launch.file = file;
    memcpy(&launch.values[TBP_GRID_X], header->grid, sizeof header->grid);
    memcpy(&launch.values[TBP_BLOCK_X], header->block, sizeof header->block);
    launch.values[TBP_REGS] = header->registers;
    launch.values[TBP_SMEM] = header->shared_bytes;
    launch.values[TBP_ARCH] = header->arch;
    launch.values[TBP_STREAM] = header->stream;
    launch.values[TBP_SOURCE_ID] = header->id;
    launch.values[TBP_CONTEXT] = tbp_context_in_name(file);
    return launch;
}

void tbp_add_tally(tbp_launch *launch, const tbp_tally *tally)
{
    launch->values[TBP_FOOTPRINT] = tally->footprint;
    launch->loops = tally->loops;
    if (tbp_has_false_addresses(tally)) {
        launch->values[TBP_FOOTPRINT] = TBP_UNKNOWN;
        launch->values[TBP_FLAGS] = TBP_FLAG_MEMORY_INCOMPLETE;
        launch->remark = "its addresses are false, so its memory requests are too";
    }
    if (tally->flaw[0]) {
        launch->values[TBP_FLAGS] =
            tbp_known_or(launch->values[TBP_FLAGS], 0) | TBP_FLAG_UNSIMULABLE;
        launch->remark = tally->flaw;
    }

    tbp_range reported =
        tbp_reported_range(tbp_tally_total(tally, TBP_BLOCK_THREAD_INSTS), tally->quirks);
    if (reported.first < reported.last) {
        launch->values[TBP_REPORTED_LEAST] = reported.first;
        launch->values[TBP_REPORTED_MOST] = reported.last;
    }
}

uint64_t tbp_context_in_name(const char *file)
{
    const char *mark = strstr(file, "ctx_0x");
    return mark ? strtoull(mark + strlen("ctx_"), NULL, 16) & TBP_COUNT_MAX : TBP_UNKNOWN;
}
