#include "tui/tables/tables.h"

#include "core/profile/calls.h"

#include <inttypes.h>

enum {
    LAUNCH,
    NAME,
    CLUSTER,
    ROLE,
    GRID,
    BLOCK,
    EPOCHS,
    VARIATION,
    CYCLES,
    REMARK,
    RANGE,
    FIRST_STORED,
    CALL = FIRST_STORED + 16,
    OPERATOR,
    GRAPH_NODE,
};

/* The profile's own columns follow, in the order of `stored`. Its metrics come last. */
static const column columns[] = {
    [LAUNCH] = {"launch", "launch", AS_ID, 0},
    [NAME] = {"kernel", "kernel", AS_NAME, 0},
    [CLUSTER] = {"cluster", "cluster", AS_ID, 0},
    [ROLE] = {"role", "role", AS_TEXT, 1},
    [GRID] = {"grid", "grid", AS_TEXT, 9},
    [BLOCK] = {"block", "block", AS_TEXT, 9},
    [EPOCHS] = {"epochs", "epochs", AS_COUNT, 8},
    [VARIATION] = {"block_cov", "block CoV", AS_REAL, 6},
    [CYCLES] = {"true_cycles", "true cycles", AS_AMOUNT, 7},
    [REMARK] = {"remark", "remark", AS_NAME, 12},
    [RANGE] = {"range", "range", AS_NAME, 9},
    {"blocks", "blocks", AS_COUNT, 4},
    {"duration_ns", "duration", AS_NANOSECONDS, 2},
    {"warp_insts", "warp insts", AS_AMOUNT, 3},
    {"thread_insts", "thread insts", AS_AMOUNT, 8},
    {"mem_requests", "mem requests", AS_AMOUNT, 5},
    {"mem_insts", "mem insts", AS_AMOUNT, 11},
    {"barriers", "barriers", AS_AMOUNT, 11},
    {"footprint_sectors", "footprint", AS_AMOUNT, 11},
    {"regs", "regs", AS_COUNT, 10},
    {"smem", "smem", AS_COUNT, 10},
    {"start_ns", "start", AS_NANOSECONDS, 12},
    {"stream", "stream", AS_ID, 12},
    {"device", "device", AS_ID, 12},
    {"rank", "rank", AS_ID, 12},
    {"source_id", "source id", AS_ID, 13},
    {"context", NULL, AS_ID, 13},
    [CALL] = {"call", "call", AS_ID, 13},
    [OPERATOR] = {"operator", "operator", AS_NAME, 13},
    [GRAPH_NODE] = {"graph_node", NULL, AS_ID, 13},
};

static const tbp_column stored[] = {
    TBP_BLOCKS,       TBP_DURATION_NS, TBP_WARP_INSTS, TBP_THREAD_INSTS,
    TBP_MEM_REQUESTS, TBP_MEM_INSTS,   TBP_BARRIERS,   TBP_FOOTPRINT,
    TBP_REGS,         TBP_SMEM,        TBP_START_NS,   TBP_STREAM,
    TBP_DEVICE,       TBP_RANK,        TBP_SOURCE_ID,  TBP_CONTEXT,
};

_Static_assert(CALL == FIRST_STORED + TBP_COUNT_OF(stored), "the lists must agree");

const char *launch_marks(const tbp_analysis *state, size_t launch)
{
    if (tbp_has_flag(state->doc->profile, launch, TBP_FLAG_UNSIMULABLE))
        return "aborts";
    if (tbp_override_find(&state->settings, TBP_FORCE, launch) ||
        tbp_override_find(&state->settings, TBP_FORCE_BLOCKS, launch))
        return "forced";
    return tbp_is_pinned(&state->settings, launch) ? "pinned" : "";
}

static cell role_cell(const tbp_analysis *state, size_t launch)
{
    const tbp_cluster *cluster = tbp_cluster_of(state->sample, launch);
    const char *marks = launch_marks(state, launch);
    if (!cluster)
        return text_cell("left out");
    if (cluster->representative != launch)
        return text_cell(marks);
    return (cell){.own = format_short("* %s", *marks ? marks : "rep"), .exact = "representative"};
}

static cell shape_cell(const tbp_profile *profile, size_t launch, tbp_column x)
{
    uint64_t width = tbp_value(profile, launch, x), height = tbp_value(profile, launch, x + 1);
    uint64_t depth = tbp_value(profile, launch, x + 2);
    if (!tbp_known(width))
        return text_cell("");
    if (depth > 1)
        return (cell){.own =
                          format_short("%" PRIu64 "x%" PRIu64 "x%" PRIu64, width, height, depth)};
    if (height > 1)
        return (cell){.own = format_short("%" PRIu64 "x%" PRIu64, width, height)};
    return (cell){.own = format_short("%" PRIu64, width)};
}

static uint64_t epoch_count(const tbp_analysis *state, size_t launch)
{
    const tbp_profile *profile = state->doc->profile;
    uint64_t blocks = tbp_value(profile, launch, TBP_BLOCKS);
    if (!tbp_known(blocks))
        return TBP_UNKNOWN;
    return tbp_divide_up(blocks,
                         tbp_launch_occupancy(profile, launch, &state->study->gpu).epoch_blocks);
}

static cell get(const void *data, size_t launch, int index)
{
    const tbp_analysis *state = data;
    const tbp_document *doc = state->doc;
    const tbp_cluster *cluster = tbp_cluster_of(state->sample, launch);
    if (index >= (int)TBP_COUNT_OF(columns))
        return real_cell(tbp_metric_value(doc->profile, launch, index - TBP_COUNT_OF(columns)));

    switch (index) {
    case LAUNCH:
        return count_cell(launch);
    case NAME:
        return kernel_cell(doc, tbp_value(doc->profile, launch, TBP_KERNEL));
    case CLUSTER:
        return count_cell(cluster ? cluster->members[0] : TBP_UNKNOWN);
    case ROLE:
        return role_cell(state, launch);
    case GRID:
        return shape_cell(doc->profile, launch, TBP_GRID_X);
    case BLOCK:
        return shape_cell(doc->profile, launch, TBP_BLOCK_X);
    case EPOCHS:
        return count_cell(epoch_count(state, launch));
    case VARIATION:
        return real_cell(tbp_feature_value(doc->profile, launch, TBP_FEATURE_BLOCK_VARIATION));
    case CYCLES:
        return count_cell(doc->truth.count ? tbp_timing_cycles(&doc->truth.items[launch])
                                           : TBP_UNKNOWN);
    case REMARK:
        return text_cell(tbp_text(doc->profile, launch, TBP_REMARK));
    case RANGE:
        return text_cell(tbp_text(doc->profile, launch, TBP_RANGE));
    case CALL:
        return count_cell(tbp_call_of(doc->profile, launch));
    case GRAPH_NODE:
        return count_cell(tbp_value(doc->profile, launch, TBP_GRAPH_NODE));
    case OPERATOR:
        return text_cell(tbp_text(doc->profile, launch, TBP_OPERATOR));
    default:
        return count_cell(tbp_value(doc->profile, launch, stored[index - FIRST_STORED]));
    }
}

bool describe_launches(const tbp_profile *profile, table_kind *kind, tbp_diag *diag)
{
    size_t count = TBP_COUNT_OF(columns) + profile->metrics.count;
    column *all = tbp_alloc(count, sizeof *all, diag);
    for (size_t i = 0; all && i < count; i++) {
        const char *name = i < TBP_COUNT_OF(columns)
                               ? NULL
                               : profile->metric_names.strings.items[i - TBP_COUNT_OF(columns)];
        all[i] = name ? (column){name, name, AS_MEASURE, EXTRA_COLUMN} : columns[i];
    }
    *kind = (table_kind){"launches", all, (int)count, get};
    return all != NULL;
}
