#include "tui/tables/exploration.h"

enum { RATED, UNRATED, CUT, FRONT, SLACK, KEPT, SHARE, RESPONSE, GAP, RANDOM_GAP, COUNT };

static const column columns[COUNT] = {
    [RATED] = {"rated", "rated", AS_COUNT, 0},
    [UNRATED] = {"unrated", "failed or incomplete", AS_COUNT, 0},
    [CUT] = {"cut", "cut by thresholds", AS_COUNT, 0},
    [FRONT] = {"front", "on the front", AS_COUNT, 0},
    [SLACK] = {"slack_pct", "slack", AS_PERCENT, 0},
    [KEPT] = {"kept", "kept", AS_COUNT, 0},
    [SHARE] = {"kept_pct", "share kept", AS_PERCENT, 0},
    [RESPONSE] = {"response", "judged by", AS_TEXT, 1},
    [GAP] = {"gap_pct", "best kept, off the best by", AS_PERCENT, 1},
    [RANDOM_GAP] = {"random_gap_pct", "as many at random, by", AS_PERCENT, 1},
};

static cell get(const void *data, size_t row, int index)
{
    (void)row;
    const tbp_carving *carving = data;
    const cell cells[COUNT] = {
        [RATED] = {.count = carving->rated},
        [UNRATED] = {.count = carving->counts[TBP_FATE_UNRATED]},
        [CUT] = {.count = carving->counts[TBP_FATE_CUT]},
        [FRONT] = {.count = carving->counts[TBP_FATE_FRONT]},
        [SLACK] = {.real = carving->slack_percent},
        [KEPT] = {.count = carving->kept},
        [SHARE] = {.real = 100 * (double)carving->kept / (double)carving->rated},
        [RESPONSE] = {.text = isnan(carving->gap_percent) ? "" : carving->space->responses[0].name},
        [GAP] = {.real = carving->gap_percent},
        [RANDOM_GAP] = {.real = carving->random_gap_percent},
    };
    return cells[index];
}

table carving_table(const tbp_carving *carving)
{
    static const table_kind kind = {"carving", columns, COUNT, get};
    return (table){&kind, carving, 1, NULL};
}
