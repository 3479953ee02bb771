#include "tui/tables/tables.h"

enum {
    LAUNCHES,
    KERNELS,
    BLOCKS,
    DURATION,
    THREAD,
    WARP,
    MEMORY,
    COUNTED,
    FORMAT,
    DEVICE,
    BUSY,
    COMMUNICATION,
    EXPOSED,
    IDLE,
    SPAN,
    OVERLAP,
    STREAM_OVERLAP,
    COUNT
};

static const column columns[COUNT] = {
    [LAUNCHES] = {"launches", "launches", AS_COUNT, 0},
    [KERNELS] = {"kernels", "kernels", AS_COUNT, 0},
    [BLOCKS] = {"blocks", "blocks", AS_COUNT, 0},
    [DURATION] = {"duration_ns", "duration", AS_NANOSECONDS, 0},
    [THREAD] = {"thread_insts", "thread instructions", AS_COUNT, 0},
    [WARP] = {"warp_insts", "warp instructions", AS_COUNT, 0},
    [MEMORY] = {"mem_requests", "memory requests", AS_COUNT, 0},
    [COUNTED] = {"launches_with_blocks", "launches with block counts", AS_COUNT, 0},
    [FORMAT] = {"source_format", "source format", AS_TEXT, 0},
    [DEVICE] = {"device", "device", AS_TEXT, 0},
    [BUSY] = {"busy_ns", "time with a launch running", AS_NANOSECONDS, 0},
    [COMMUNICATION] = {"communication_ns", "communication", AS_NANOSECONDS, 0},
    [EXPOSED] = {"exposed_communication_ns", "communication alone", AS_NANOSECONDS, 1},
    [IDLE] = {"idle_ns", "idle time", AS_NANOSECONDS, 1},
    [SPAN] = {"span_ns", "first start to last end", AS_NANOSECONDS, 1},
    [OVERLAP] = {"overlap_pct", "overlap", AS_PERCENT, 1},
    [STREAM_OVERLAP] = {"stream_overlap_pct", "overlap within streams", AS_PERCENT, 1},
};

static cell get(const void *data, size_t row, int index)
{
    static const tbp_column summed[] = {[BLOCKS] = TBP_BLOCKS,
                                        [DURATION] = TBP_DURATION_NS,
                                        [THREAD] = TBP_THREAD_INSTS,
                                        [WARP] = TBP_WARP_INSTS,
                                        [MEMORY] = TBP_MEM_REQUESTS};
    (void)row;
    const profile_totals *totals = data;
    const tbp_profile *profile = totals->profile;

    switch (index) {
    case LAUNCHES:
        return count_cell(profile->launch_count);
    case KERNELS:
        return count_cell(profile->kernels.strings.count);
    case COUNTED:
        return count_cell(tbp_counted_launches(profile));
    case FORMAT:
        return text_cell(profile->format);
    case DEVICE:
        return text_cell(profile->device.name);
    case BUSY:
        return count_cell(totals->times.busy_ns);
    case COMMUNICATION:
        return count_cell(totals->times.communication_ns);
    case EXPOSED:
        return count_cell(totals->times.exposed_ns);
    case IDLE:
        return count_cell(totals->times.idle_ns);
    case SPAN:
        return count_cell(totals->times.span_ns);
    case OVERLAP:
        return real_cell(totals->times.overlap_percent);
    case STREAM_OVERLAP:
        return real_cell(totals->times.stream_overlap_percent);
    default:
        return count_cell(tbp_total(profile, summed[index]));
    }
}

table totals_table(const profile_totals *totals)
{
    static const table_kind kind = {"totals", columns, COUNT, get};
    return (table){&kind, totals, 1, NULL};
}
