/* A folder per job, with its kernelslist.g: links to whole launches, and slices of the rest. */
#include "core/export/export.h"

#include "core/base/text.h"
#include "core/export/copies.h"
#include "core/export/room.h"
#include "core/io/path.h"
#include "core/io/xz.h"
#include "core/plan/jobs.h"
#include "core/plan/stamp.h"
#include "core/trace/shortener.h"
#include "core/trace/tally.h"
#include "core/trim/located.h"

#include <errno.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <string.h>

#define UNNAMED_FILE "unnamed.traceg"

enum { TURING = 75, NEWEST_IN_2024 = 86 };

static const double SURPRISING_GROWTH = 1.5;

typedef struct {
    const tbp_export_request *request;
    tbp_located found;
    tbp_copies copies;
    uint64_t newest_arch;
    atomic_size_t mended_slices;
} exporting;

static const tbp_slice *slice_at(const exporting *out, size_t index)
{
    return &out->request->plan->slices.items[index];
}

static const tbp_listed_launch *listed_for(const exporting *out, size_t index)
{
    return tbp_shelf_entry(&out->found.shelf, out->found.traces[index]);
}

static char *trace_path(const exporting *out, size_t index, tbp_diag *diag)
{
    const tbp_plan *plan = out->request->plan;
    const tbp_slice *slice = slice_at(out, index);
    if (out->found.traces[index] != TBP_NONE)
        return tbp_shelf_path(&out->found.shelf, out->found.traces[index], diag);

    if (slice->has_trace)
        tbp_set_error(diag, "%s, the trace of launch %" PRIu64 ", is no longer there",
                      plan->trace_files.strings.items[slice->trace_file], slice->launch);
    else
        tbp_explain_missing(&out->found.matching, out->request->profile, slice->launch, diag);

    tbp_set_error(
        diag,
        "%s: %s; `tbpoint trim` finds launches that can stand in, and says what to trace next",
        out->found.shelf.lists.items[0].source, diag->error);
    return NULL;
}

/* Unknown for an edited slice that cuts through epochs. */
static uint64_t kept_warp_insts(const tbp_slice *slice)
{
    double insts = 0;
    for (const tbp_range *kept = slice->blocks.items; kept < TBP_END(&slice->blocks); kept++) {
        bool ends_epoch =
            (kept->last + 1) % slice->epoch_blocks == 0 || kept->last + 1 == slice->launch_blocks;
        if (kept->first % slice->epoch_blocks || !ends_epoch || !slice->epoch_insts.count)
            return TBP_UNKNOWN;
        insts += tbp_slice_insts_of(slice, *kept);
    }
    return (uint64_t)llround(insts);
}

/* What was counted of the slice, in a launch's column and the blocks' one that goes with it. */
static uint64_t planned_insts(const exporting *out, const tbp_slice *slice, tbp_column total,
                              tbp_block_column per_block)
{
    const tbp_profile *profile = out->request->profile;
    TBP_AUTO(tbp_blocks) blocks = {0};
    if (!slice->blocks.count)
        return total == TBP_WARP_INSTS ? slice->warp_insts : slice->thread_insts;
    if (slice->has_trace)
        return total == TBP_WARP_INSTS ? kept_warp_insts(slice) : TBP_UNKNOWN;
    if (!tbp_has_blocks(profile, slice->launch) ||
        !tbp_load_blocks(profile, slice->launch, &blocks, &(tbp_diag){0}))
        return TBP_UNKNOWN;

    uint64_t insts = 0;
    for (size_t i = 0; i < slice->blocks.count; i++) {
        tbp_range range = slice->blocks.items[i];
        for (uint64_t block = range.first; block <= range.last && block < blocks.count; block++)
            insts += blocks.columns[per_block][block];
    }
    return insts;
}

static const char *packing_of(const exporting *out, const char *path)
{
    return tbp_packing_suffix(out->request->packing, path);
}

static bool survey_slice(exporting *out, size_t index, double *bytes, tbp_diag *diag)
{
    TBP_AUTOFREE char *path = trace_path(out, index, diag);
    TBP_AUTOPTR(tbp_trace) trace = path ? tbp_trace_open(path, diag) : NULL;
    if (!trace)
        return false;

    const tbp_slice *slice = slice_at(out, index);
    uint64_t size = listed_for(out, index)->size;
    out->newest_arch = TBP_MAX(out->newest_arch, tbp_known_or(tbp_trace_header_of(trace)->arch, 0));
    bool needs_mending = slice->reported_insts.first < tbp_known_or(slice->thread_insts, 0);
    if (tbp_slice_is_whole(slice) && !needs_mending && tbp_trace_suits_simulator(trace)) {
        *bytes += tbp_size_on_disk(out->request->will_copy_links ? (double)size : 1);
        return true;
    }

    double insts = tbp_real(planned_insts(out, slice, TBP_WARP_INSTS, TBP_BLOCK_WARP_INSTS));
    *bytes += tbp_size_on_disk(tbp_estimate_slice(trace, insts * tbp_loop_share(slice->loops), size,
                                                  *packing_of(out, path)));
    return true;
}

static bool survey_job(exporting *out, const tbp_job *job, double *bytes, tbp_diag *diag)
{
    TBP_AUTOFREE tbp_bytes list = {0};
    size_t copies = 0;
    for (const size_t *index = job->slices; index < job->slices + job->slice_count; index++)
        if (!survey_slice(out, *index, bytes, diag) ||
            !tbp_list_copies(&out->copies, out->found.traces[*index], &copies, &list, diag))
            return false;

    /* The folder, its label and its list. */
    double names = (double)job->slice_count * TBP_STAMP_MAX / 2;
    *bytes += 2 * tbp_size_on_disk(names) + tbp_size_on_disk(names + (double)list.count);
    return true;
}

/* Turing has instructions of its own; otherwise only the major version counts. */
static uint64_t generation(uint64_t arch)
{
    return arch == TURING ? arch : arch - arch % 10;
}

static void warn_of_architecture(const exporting *out, tbp_diag *diag)
{
    const tbp_gpu *gpu = &out->request->plan->gpu;
    uint64_t arch = gpu->limits[TBP_GPU_ARCH];
    if (tbp_known(arch) && generation(out->newest_arch) > generation(arch))
        tbp_warn(diag,
                 "the traces are sm_%" PRIu64 ", but the target %s is sm_%" PRIu64
                 "; the simulator aborts on an instruction that its configuration has no unit for",
                 out->newest_arch, gpu->name, arch);

    if (out->newest_arch > NEWEST_IN_2024)
        tbp_warn(diag, "the traces are sm_%" PRIu64 ", which Accel-Sim of 2024 and before refuses",
                 out->newest_arch);
}

static bool check_room(const char *folder, double bytes, tbp_diag *diag)
{
    double room = tbp_free_bytes(folder);
    return bytes <= room || tbp_fail(diag,
                                     "%s: the jobs need about %.2f MB, but only %.2f MB are free; "
                                     "make room, and run the same command",
                                     folder, bytes / 1e6, room / 1e6);
}

/* Checks the traces and the disk space before anything is written. */
static bool survey(exporting *out, const tbp_jobs *jobs, tbp_diag *diag)
{
    const tbp_export_request *request = out->request;
    double bytes = 0;
    for (const tbp_job *job = jobs->items; job < TBP_END(jobs); job++) {
        if (!job->is_needed || tbp_job_can_run(request->folder, job))
            continue;
        if (!survey_job(out, job, &bytes, diag))
            return false;
        if (!tbp_progress(diag, "sizing slices", (uint64_t)(job - jobs->items), jobs->count))
            return false;
    }

    warn_of_architecture(out, diag);
    if (request->announce && bytes > 0)
        request->announce(request->listener, (uint64_t)fmin(bytes, 0x1p62));
    return tbp_make_folders(request->folder, diag) && check_room(request->folder, bytes, diag);
}

static bool check_totals(const exporting *out, size_t index, const char *path,
                         tbp_slice_totals totals, tbp_diag *diag)
{
    const tbp_slice *slice = slice_at(out, index);
    bool was_counted_in_traces = slice->has_trace || tbp_profile_is_traced(out->request->profile);
    if (!was_counted_in_traces || totals.is_widened)
        return true;

    uint64_t warps = planned_insts(out, slice, TBP_WARP_INSTS, TBP_BLOCK_WARP_INSTS);
    uint64_t threads = planned_insts(out, slice, TBP_THREAD_INSTS, TBP_BLOCK_THREAD_INSTS);
    warps = tbp_known_or(warps, totals.uncut_warp_insts);
    threads = slice->loops ? totals.thread_insts : tbp_known_or(threads, totals.thread_insts);
    return (totals.uncut_warp_insts == warps && totals.thread_insts == threads) ||
           tbp_fail(diag,
                    "%s: slice %zu has %" PRIu64 " warp and %" PRIu64
                    " thread instructions there, but %" PRIu64 " and %" PRIu64
                    " were planned; the traces have changed, so %s again",
                    path, index, totals.uncut_warp_insts, totals.thread_insts, warps, threads,
                    slice->has_trace ? "trim" : "import and plan");
}

static bool check_flaw(const char *path, uint64_t launch, const char *flaw, tbp_diag *diag)
{
    return !*flaw ||
           tbp_fail(diag,
                    "%s: the simulator would abort on launch %" PRIu64 ": %s. `tbpoint trim` "
                    "replaces such launches",
                    path, launch, flaw);
}

/* Reads a whole trace, to know its totals and that the simulator will get through it. */
static bool inspect(const char *path, uint64_t launch, tbp_slice_totals *totals, bool *suits,
                    tbp_diag *diag)
{
    TBP_AUTO(tbp_tally) tally = {0};
    TBP_AUTOPTR(tbp_trace) trace = tbp_trace_open(path, diag);
    bool ok = trace && tbp_trace_tally_instructions(trace, &tally, diag) &&
              check_flaw(path, launch, tally.flaw, diag);
    *totals = (tbp_slice_totals){.blocks = tally.blocks.count,
                                 .thread_insts = tbp_tally_total(&tally, TBP_BLOCK_THREAD_INSTS),
                                 .warp_insts = tbp_tally_total(&tally, TBP_BLOCK_WARP_INSTS),
                                 .quirks = tally.quirks};
    totals->uncut_warp_insts = totals->warp_insts;
    *suits = ok && !tally.quirks.false_exits && tbp_trace_suits_simulator(trace);
    return ok;
}

/* The simulator hands the name to a shell, so no part of it comes from the input. */
typedef struct {
    char stamp[TBP_STAMP_MAX];
    char file[2 * TBP_STAMP_MAX];
} product;

static void name_product(const exporting *out, size_t index, tbp_slice_totals totals,
                         const char *suffix, const char *packing, product *made)
{
    uint64_t mended = totals.thread_insts - totals.quirks.false_exits;
    totals.quirks.false_exits = 0;
    tbp_stamp stamp = {index, totals.blocks, tbp_reported_range(mended, totals.quirks),
                       tbp_slice_key(out->request->plan, index)};
    tbp_stamp_text(&stamp, made->stamp);
    snprintf(made->file, sizeof made->file, "kernel-%s%s%s", made->stamp, suffix, packing);
}

static void report_cut(exporting *out, size_t index, tbp_slice_totals totals, tbp_diag *diag)
{
    out->mended_slices += totals.quirks.false_exits > 0;
    if (totals.is_widened)
        tbp_warn(diag, "slice %zu has grown to %" PRIu64 " blocks, to keep block clusters whole",
                 index, totals.blocks);
}

static bool cut(exporting *out, size_t index, const char *path, const char *into, product *made,
                tbp_diag *diag)
{
    const tbp_slice *slice = slice_at(out, index);
    tbp_cut_order order = {slice->blocks.items, slice->blocks.count, into, 0};
    tbp_slicer *slicer = tbp_slicer_new(path, &order, diag);
    if (!slicer)
        return false;

    tbp_slice_totals totals = tbp_slicer_totals(slicer);
    name_product(out, index, totals, ".traceg", packing_of(out, path), made);
    tbp_named_content content = {tbp_write_slice, &(tbp_stamped_slice){slicer, made->stamp},
                                 made->file};
    bool ok = check_totals(out, index, path, totals, diag) &&
              check_flaw(path, slice->launch, tbp_slicer_flaw(slicer), diag) &&
              tbp_write_draft_in(into, made->file, tbp_write_as_named, &content, diag);
    tbp_slicer_free(slicer);
    if (ok)
        report_cut(out, index, totals, diag);
    return ok;
}

/* Its name holds its totals, so it gets that last. */
static bool shorten(exporting *out, size_t index, const char *path, const char *into, product *made,
                    tbp_diag *diag)
{
    const tbp_slice *slice = slice_at(out, index);
    tbp_cut_order order = {slice->blocks.items, slice->blocks.count, into, 0};
    TBP_AUTOPTR(tbp_shortener) shortener = tbp_shortener_new(path, &order, slice->loops, diag);
    tbp_named_content content = {tbp_write_shortened, shortener, packing_of(out, path)};
    if (!shortener || !tbp_write_draft_in(into, UNNAMED_FILE, tbp_write_as_named, &content, diag))
        return false;

    tbp_slice_totals totals = tbp_shortener_totals(shortener);
    name_product(out, index, totals, ".traceg", content.name, made);
    TBP_AUTOFREE char *unnamed = tbp_path_join(into, UNNAMED_FILE, diag),
                      *named = tbp_path_join(into, made->file, diag);
    if (!unnamed || !named || !check_totals(out, index, path, totals, diag))
        return false;

    double share = (double)totals.warp_insts / (double)totals.uncut_warp_insts;
    if (share > SURPRISING_GROWTH * slice->loops->share)
        tbp_warn(diag,
                 "the iterations of launch %" PRIu64
                 " differ in length, so its loop cut keeps %.0f%% and not the planned %.0f%%",
                 slice->launch, 100 * share, 100 * slice->loops->share);
    report_cut(out, index, totals, diag);
    return rename(unnamed, named) == 0 ||
           tbp_fail(diag, "%s: cannot make it: %s", named, strerror(errno));
}

static bool link_or_cut(exporting *out, size_t index, const char *path, const char *into,
                        product *made, tbp_diag *diag)
{
    const tbp_slice *slice = slice_at(out, index);
    tbp_slice_totals totals;
    bool suits = false;
    if (slice->loops)
        return shorten(out, index, path, into, made, diag);
    if (!slice->blocks.count && !inspect(path, slice->launch, &totals, &suits, diag))
        return false;
    if (!suits)
        return cut(out, index, path, into, made, diag);

    name_product(out, index, totals, tbp_ends_with(path, ".tracez") ? ".tracez" : ".traceg",
                 tbp_packing_suffix(TBP_PACK_AS_TRACED, path), made);
    return check_totals(out, index, path, totals, diag) &&
           tbp_export_link(path, into, made->file, diag);
}

static bool add_line(tbp_bytes *list, const char *line, tbp_diag *diag)
{
    return tbp_bytes_append(list, line, strlen(line), diag) &&
           tbp_bytes_append(list, "\n", 1, diag);
}

static bool write_job(const tbp_job *job, const char *into, void *context, tbp_diag *diag)
{
    exporting *out = context;
    TBP_AUTOFREE tbp_bytes list = {0};
    size_t copies = 0;
    bool ok = true;
    for (const size_t *index = job->slices; ok && index < job->slices + job->slice_count; index++) {
        product made;
        TBP_AUTOFREE char *path = trace_path(out, *index, diag);
        ok = path && link_or_cut(out, *index, path, into, &made, diag) &&
             tbp_list_copies(&out->copies, out->found.traces[*index], &copies, &list, diag) &&
             add_line(&list, made.file, diag);
    }
    return ok && tbp_write_draft_in(into, TBP_JOB_LIST, tbp_write_bytes, &list, diag);
}

static bool find_traces(exporting *out, tbp_diag *diag)
{
    const tbp_export_request *request = out->request;
    if (!tbp_locate_traces(request->plan, request->profile, &request->tracing, false, &out->found,
                           diag))
        return false;

    const tbp_shelf *shelf = &out->found.shelf;
    for (const tbp_trace_list *list = shelf->lists.items; list < TBP_END(&shelf->lists); list++) {
        /* A lone trace is the whole input, whatever else its folder holds. */
        bool is_lone = list->launches.count == 1 && !tbp_trace_folder_detect(list->folder);
        if (!is_lone && !tbp_export_check_apart(request, list->folder, diag))
            return false;
    }
    return tbp_copies_init(&out->copies, shelf, diag);
}

static bool export_accel_sim(const tbp_export_request *request, tbp_diag *diag)
{
    const char *format = tbp_accel_sim_exporter.name;
    exporting out = {.request = request};
    TBP_AUTO(tbp_jobs) jobs = {0};
    bool ok = tbp_jobs_init(&jobs, request->plan, diag) && find_traces(&out, diag) &&
              tbp_jobs_check_folder(&jobs, request->folder, format, diag) &&
              survey(&out, &jobs, diag) &&
              tbp_jobs_write(&jobs, request->folder, format, write_job, &out, diag);
    if (ok && out.mended_slices)
        tbp_warn(diag,
                 "%zu of the slices had lanes that run on after an EXIT, on which the simulator "
                 "aborts; their exported copies have those EXITs' masks mended, and your traces "
                 "are unchanged",
                 (size_t)out.mended_slices);
    tbp_copies_free(&out.copies);
    tbp_located_free(&out.found);
    return ok;
}

const tbp_exporter tbp_accel_sim_exporter = {
    TBP_ACCEL_SIM, "runnable job folders, with traces cut to the planned blocks and loops", true,
    export_accel_sim};
