#include "core/plan/truth.h"

#include "core/base/csv.h"
#include "core/base/path.h"

#include <inttypes.h>
#include <string.h>

static bool take_launch(tbp_timings *truth, const tbp_csv *csv, const tbp_stream *stream,
                        tbp_diag *diag)
{
    uint64_t launch, cycles;
    if (!tbp_csv_count(csv, tbp_csv_column(csv, "launch"), TBP_CELL_NEEDED, &launch, diag) ||
        !tbp_csv_count(csv, tbp_csv_column(csv, "cycles"), TBP_CELL_NEEDED, &cycles, diag))
        return false;
    if (launch >= truth->count || tbp_known(truth->items[launch].end))
        return tbp_stream_fail(stream, diag,
                               "launch %" PRIu64 " %s; is this another program's run?", launch,
                               launch < truth->count ? "is repeated" : "is not in the profile");
    truth->items[launch].end = cycles;
    return true;
}

static bool read_launches(tbp_timings *truth, tbp_stream *stream, tbp_diag *diag)
{
    tbp_csv *csv = tbp_csv_open(stream, (const char *const[]){"launch", "cycles", NULL}, diag);
    tbp_read read = TBP_READ_FAILED;
    while (csv && (read = tbp_csv_next(csv, diag)) == TBP_READ_OK &&
           take_launch(truth, csv, stream, diag))
        ;
    tbp_csv_close(csv);
    for (size_t launch = 0; read == TBP_READ_END && launch < truth->count; launch++)
        if (!tbp_known(truth->items[launch].end))
            return tbp_fail(diag, "%s: launch %zu is missing; a full run is needed",
                            tbp_stream_name(stream), launch);
    return read == TBP_READ_END;
}

static bool check_blocks(const tbp_timings *truth, const tbp_profile *profile, const char *name,
                         tbp_diag *diag)
{
    for (size_t launch = 0; launch < truth->count; launch++) {
        const tbp_timing *timing = &truth->items[launch];
        size_t count = timing->blocks.count;
        bool sound = !count || count == tbp_known_or(tbp_value(profile, launch, TBP_BLOCKS), count);
        for (size_t i = 0; sound && i < count; i++)
            sound =
                timing->blocks.items[i].block == i && timing->blocks.items[i].end <= timing->end;
        if (!sound)
            return tbp_fail(
                diag,
                "%s: launch %zu needs one row for each of its blocks, ending within its "
                "cycles; is this another program's run?",
                name, launch);
    }
    return true;
}

bool tbp_truth_read(tbp_timings *truth, tbp_stream *launches, tbp_stream *blocks,
                    const tbp_profile *profile, tbp_diag *diag)
{
    if (!tbp_timings_init(truth, profile->launch_count, diag) ||
        !read_launches(truth, launches, diag) ||
        (blocks && !tbp_timings_read_csv(truth, blocks, "launch", diag)))
        return false;
    tbp_timings_sort(truth);
    return !blocks || check_blocks(truth, profile, tbp_stream_name(blocks), diag);
}

/* *found is NULL when there is none. */
static bool find_blocks_beside(const char *path, char **found, tbp_diag *diag)
{
    const char *suffix = strstr(tbp_path_name(path), ".launches.csv");
    *found = NULL;
    if (!suffix)
        return true;
    char *name = tbp_format(diag, "%.*s.blocks.csv", (int)(suffix - path), path);
    bool ok = name && tbp_path_find("", name, found, diag);
    free(name);
    return ok;
}

bool tbp_truth_load(tbp_timings *truth, const char *path, const tbp_profile *profile,
                    tbp_diag *diag)
{
    char *blocks_path = NULL;
    tbp_stream *launches = tbp_stream_open(path, diag);
    bool ok = launches && find_blocks_beside(path, &blocks_path, diag);
    tbp_stream *blocks = blocks_path ? tbp_stream_open(blocks_path, diag) : NULL;
    ok = ok && (blocks || !blocks_path) && tbp_truth_read(truth, launches, blocks, profile, diag);
    tbp_stream_close(launches);
    tbp_stream_close(blocks);
    free(blocks_path);
    return ok;
}
