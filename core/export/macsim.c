/*
 * A folder per job, to run MacSim in. MacSim keeps a file per warp, so a slice is a new index and
 * links. Its traces name no kernels, so they are joined to the profile by order and block counts.
 */
#include "core/export/export.h"

#include "core/base/text.h"
#include "core/io/output.h"
#include "core/io/path.h"
#include "core/plan/jobs.h"
#include "core/trace/scan.h"

#include <inttypes.h>
#include <string.h>

#define PARAMS_FILE "params.in"

enum { WARPS_PER_BLOCK_ID = 1 << 16, NAME_MAX_SIZE = 64 };

typedef struct {
    uint64_t id, value;
} warp_row;

/* trace.txt and trace_info.txt: single values, of which the last is a count, then rows of two. */
typedef struct {
    tbp_strings preamble;
    TBP_VECTOR(warp_row) rows;
} warp_table;

typedef struct {
    const tbp_export_request *request;
    char *folder;
    tbp_bytes preamble;  /* of kernel_config.txt */
    tbp_strings kernels; /* their folders' names */
} exporting;

typedef bool line_taker(void *into, char *line, const tbp_stream *stream, tbp_diag *diag);

static bool read_lines(const char *folder, const char *name, line_taker *take, void *into,
                       tbp_diag *diag)
{
    TBP_AUTOFREE char *path = tbp_path_join(folder, name, diag);
    TBP_AUTOPTR(tbp_stream) stream = path ? tbp_stream_open_text(path, diag) : NULL;
    tbp_read read = TBP_READ_FAILED;
    for (tbp_span line; stream && (read = tbp_stream_line(stream, &line, diag)) == TBP_READ_OK;) {
        char *text = tbp_trim(line.data);
        if (*text && !take(into, text, stream, diag))
            break;
    }
    return read == TBP_READ_END;
}

static bool take_config_line(void *into, char *line, const tbp_stream *stream, tbp_diag *diag)
{
    exporting *out = into;
    char *slash = strrchr(line, '/');
    (void)stream;
    if (!slash)
        return tbp_bytes_append(&out->preamble, line, strlen(line), diag) &&
               tbp_bytes_append(&out->preamble, "\n", 1, diag);
    *slash = '\0'; /* MacSim too uses only a path's last two parts */
    return tbp_strings_add(&out->kernels, diag, "%s", tbp_path_name(line));
}

static bool take_table_line(void *into, char *line, const tbp_stream *stream, tbp_diag *diag)
{
    warp_table *table = into;
    const char *at = line;
    warp_row row;
    if (tbp_scan_decimal(&at, &row.id) && tbp_scan_decimal(&at, &row.value))
        return TBP_PUSH(&table->rows, row, diag);
    if (table->rows.count)
        return tbp_stream_fail(stream, diag, "expected a warp's id and a number");
    return tbp_strings_add(&table->preamble, diag, "%s", line);
}

static void warp_table_free(warp_table *table)
{
    tbp_strings_free(&table->preamble);
    free(table->rows.items);
}

static bool write_table(FILE *file, const void *content, tbp_diag *diag)
{
    const warp_table *table = content;
    (void)diag;
    for (size_t i = 0; i + 1 < table->preamble.count; i++)
        fprintf(file, "%s\n", table->preamble.items[i]);
    if (table->preamble.count)
        fprintf(file, "%zu\n", table->rows.count);
    for (size_t i = 0; i < table->rows.count; i++)
        fprintf(file, "%" PRIu64 " %" PRIu64 "\n", table->rows.items[i].id,
                table->rows.items[i].value);
    return true;
}

/* MacSim needs blocks numbered from 0 without gaps. Unknown for a warp that is left out. */
static uint64_t renumber(const tbp_slice *slice, uint64_t warp)
{
    uint64_t block = warp / WARPS_PER_BLOCK_ID, before = 0;
    for (size_t i = 0; i < slice->blocks.count; before += tbp_range_size(slice->blocks.items[i++]))
        if (tbp_range_holds(slice->blocks.items[i], block))
            return (before + block - slice->blocks.items[i].first) * WARPS_PER_BLOCK_ID +
                   warp % WARPS_PER_BLOCK_ID;
    return TBP_UNKNOWN;
}

static bool link_warps(const tbp_slice *slice, const warp_table *table, const char *from,
                       const char *to, tbp_diag *diag)
{
    bool ok = true;
    for (size_t i = 0; ok && i < table->rows.count; i++) {
        uint64_t id = table->rows.items[i].id, new_id = renumber(slice, id);
        if (!tbp_known(new_id))
            continue;
        char name[NAME_MAX_SIZE], *target = tbp_format(diag, "%s/trace_%" PRIu64 ".raw", from, id);
        snprintf(name, sizeof name, "trace_%" PRIu64 ".raw", new_id);
        ok = target && tbp_export_link(target, to, name, diag);
        free(target);
    }
    return ok;
}

static bool write_kept_rows(const tbp_slice *slice, warp_table *table, const char *to,
                            const char *name, tbp_diag *diag)
{
    size_t kept = 0;
    for (size_t i = 0; i < table->rows.count; i++) {
        warp_row row = {renumber(slice, table->rows.items[i].id), table->rows.items[i].value};
        if (tbp_known(row.id))
            table->rows.items[kept++] = row;
    }

    table->rows.count = kept;
    tbp_sort(table->rows.items, kept, sizeof(warp_row), tbp_compare_counts);
    return tbp_write_file_in(to, name, write_table, table, diag);
}

static bool check_blocks(const tbp_slice *slice, const warp_table *table, const char *from,
                         tbp_diag *diag)
{
    uint64_t blocks = 0;
    for (size_t i = 0; i < table->rows.count; i++)
        blocks += table->rows.items[i].id % WARPS_PER_BLOCK_ID == 0;
    return (blocks && blocks == tbp_known_or(slice->launch_blocks, blocks)) ||
           tbp_fail(diag,
                    "%s: its %" PRIu64 " blocks are not those of launch %" PRIu64
                    "; trace the same program on the same input",
                    from, blocks, slice->launch);
}

static bool write_kernel(const tbp_slice *slice, const char *from, const char *into,
                         const char *name, tbp_diag *diag)
{
    TBP_AUTO(warp_table) warps = {0};
    if (!read_lines(from, "trace.txt", take_table_line, &warps, diag) ||
        !check_blocks(slice, &warps, from, diag))
        return false;
    if (!slice->blocks.count)
        return tbp_export_link(from, into, name, diag);

    TBP_AUTO(warp_table) lengths = {0};
    TBP_AUTOFREE char *to = tbp_path_join(into, name, diag);
    if (!to || !read_lines(from, "trace_info.txt", take_table_line, &lengths, diag))
        return false;

    return tbp_make_folders(to, diag) && link_warps(slice, &warps, from, to, diag) &&
           write_kept_rows(slice, &warps, to, "trace.txt", diag) &&
           write_kept_rows(slice, &lengths, to, "trace_info.txt", diag);
}

/* When only some launches were traced, their folders still bear their numbers. */
static char *kernel_folder(const exporting *out, const tbp_slice *slice, tbp_diag *diag)
{
    char name[NAME_MAX_SIZE];
    uint64_t launches = out->request->plan->profile_launches;
    if (out->kernels.count == launches)
        return tbp_path_join(out->folder, out->kernels.items[TBP_MIN(slice->place, launches - 1)],
                             diag);

    snprintf(name, sizeof name, "Kernel%" PRIu64,
             tbp_known_or(slice->source_id, slice->place + 1) - 1);
    for (size_t i = 0; out->kernels.count < launches && i < out->kernels.count; i++)
        if (strcmp(out->kernels.items[i], name) == 0)
            return tbp_path_join(out->folder, name, diag);
    tbp_set_error(diag,
                  "%s: its %zu launches do not match the profile's %" PRIu64 " at launch %" PRIu64
                  "; trace the same program on the same input",
                  out->folder, out->kernels.count, launches, slice->launch);
    return NULL;
}

static bool write_job(const tbp_job *job, const char *into, void *context, tbp_diag *diag)
{
    const exporting *out = context;
    TBP_AUTOFREE tbp_bytes config = {0};
    if (!tbp_bytes_append(&config, out->preamble.items, out->preamble.count, diag))
        return false;

    for (size_t i = 0; i < job->slice_count; i++) {
        const tbp_slice *slice = &out->request->plan->slices.items[job->slices[i]];
        char name[NAME_MAX_SIZE], line[2 * NAME_MAX_SIZE];
        snprintf(name, sizeof name, "Kernel%zu", i);
        snprintf(line, sizeof line, "./%s/trace.txt\n", name);

        TBP_AUTOFREE char *from = kernel_folder(out, slice, diag);
        if (!from || !write_kernel(slice, from, into, name, diag) ||
            !tbp_bytes_append(&config, line, strlen(line), diag))
            return false;
    }

    return tbp_write_file_in(into, "kernel_config.txt", tbp_write_bytes, &config, diag) &&
           tbp_write_file_in(into, "trace_file_list", tbp_write_text, "1\n./kernel_config.txt\n",
                             diag);
}

static bool read_config(exporting *out, tbp_diag *diag)
{
    const char *path =
        out->request->tracing.traces.count ? out->request->tracing.traces.items[0] : NULL;
    if (!path)
        return tbp_fail(diag,
                        "name MacSim's traces with --traces: the folder of kernel_config.txt");

    bool is_folder = tbp_path_is_folder(path);
    out->folder = is_folder ? tbp_format(diag, "%s", path) : tbp_path_folder(path, diag);
    return out->folder &&
           read_lines(out->folder, is_folder ? "kernel_config.txt" : tbp_path_name(path),
                      take_config_line, out, diag) &&
           ((out->preamble.count && out->kernels.count) ||
            tbp_fail(diag, "%s: not a kernel_config.txt of MacSim's", path));
}

/* MacSim reads it where it runs, and stops without it. */
static bool copy_params(const tbp_export_request *request, const tbp_jobs *jobs, tbp_diag *diag)
{
    if (!request->params && !tbp_path_exists(PARAMS_FILE)) {
        tbp_warn(diag,
                 "MacSim needs a " PARAMS_FILE " in each job's folder; export again with --params");
        return true;
    }

    TBP_AUTOFREE tbp_bytes text = {0};
    TBP_AUTOPTR(tbp_stream) stream =
        tbp_stream_open_text(request->params ? request->params : PARAMS_FILE, diag);
    if (!stream || !tbp_stream_read_all(stream, TBP_LINE_MAX, &text, diag))
        return false;

    for (const tbp_job *job = jobs->items; job < TBP_END(jobs); job++) {
        TBP_AUTOFREE char *path = tbp_job_path(request->folder, job, PARAMS_FILE, diag);
        if (!path || (job->is_needed && !tbp_path_exists(path) &&
                      !tbp_write_file(path, tbp_write_bytes, &text, diag)))
            return false;
    }
    return true;
}

static bool export_macsim(const tbp_export_request *request, tbp_diag *diag)
{
    if (tbp_plan_cuts_loops(request->plan))
        return tbp_fail(
            diag,
            "the plan cuts loops, which MacSim's traces cannot follow; " TBP_WITHOUT_LOOP_CUTS);

    exporting out = {.request = request};
    TBP_AUTO(tbp_jobs) jobs = {0};
    bool ok =
        tbp_jobs_init(&jobs, request->plan, diag) && read_config(&out, diag) &&
        tbp_export_check_apart(request, out.folder, diag) &&
        tbp_jobs_write(&jobs, request->folder, tbp_macsim_exporter.name, write_job, &out, diag) &&
        copy_params(request, &jobs, diag);
    if (ok && tbp_plan_has_partial_slices(request->plan))
        tbp_warn(diag,
                 "projecting part of a launch takes block times, which MacSim does not print; "
                 "log them in your copy, or plan with --intra off");

    tbp_strings_free(&out.kernels);
    free(out.preamble.items);
    free(out.folder);
    return ok;
}

const tbp_exporter tbp_macsim_exporter = {"macsim", "job folders of links into MacSim's traces",
                                          false, export_macsim};
