#include "tui/commands/gpu_check.h"

#include "collectors/import/spool.h"
#include "config.h"
#include "core/io/temporary.h"
#include "tui/commands/collector_path.h"
#include "tui/commands/known_kernel.h"
#include "tui/commands/record_report.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_S = 60, CALLED = KNOWN_LAUNCHES - 1, SHORTEST_NS = 100, LONGEST_NS = 100000000 };

typedef struct {
    bool works;
    tbp_diag detail;
} verdict;

typedef struct {
    verdict modes[TBP_MODES];
    short_text machine;
    uint64_t driver_version, cupti_version;
} findings;

/* In a process of its own, since the collector's mode is fixed once CUDA starts. */
static bool run_recorded(tbp_diag *diag)
{
    tbp_diag *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    fflush(NULL);
    pid_t child = shared == MAP_FAILED ? -1 : fork();
    if (child == 0) {
        alarm(PATIENCE_S);
        exit(run_known_kernel(shared) ? EXIT_SUCCESS : EXIT_FAILURE);
    }

    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0)
        return tbp_fail(diag, "cannot start a process: %s", strerror(errno));
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
        tbp_set_error(diag, "the program hung for %d s", PATIENCE_S);
    else if (WIFSIGNALED(status))
        tbp_set_error(diag, "the program crashed: %s", strsignal(WTERMSIG(status)));
    else if (status)
        tbp_set_error(diag, "%s",
                      *shared->error ? shared->error : "the program failed as it ended");
    munmap(shared, sizeof *shared);
    return !status;
}

static bool expect(const tbp_profile *profile, size_t launch, tbp_column which, uint64_t wanted,
                   tbp_diag *diag)
{
    uint64_t value = tbp_value(profile, launch, which);
    const char *remark = tbp_text(profile, launch, TBP_REMARK);
    if (!tbp_known(value))
        return tbp_fail(diag, "launch %zu has no %s%s%s", launch, tbp_column_key(which),
                        remark ? ": " : "", remark ? remark : "");
    return value == wanted || tbp_fail(diag, "launch %zu has %s %" PRIu64 ", not %" PRIu64, launch,
                                       tbp_column_key(which), value, wanted);
}

static bool judge_launch(const tbp_profile *profile, size_t launch, tbp_mode mode, tbp_diag *diag)
{
    uint64_t blocks = known_grids[launch], duration = tbp_value(profile, launch, TBP_DURATION_NS);
    if (!expect(profile, launch, TBP_BLOCKS, blocks, diag))
        return false;
    if (tbp_has_flag(profile, launch, TBP_FLAG_FROM_GRAPH) != (launch == CALLED))
        return tbp_fail(diag, "the graph's launch is not told from the others");
    if (mode == TBP_MODE_COUNT)
        return launch == CALLED ||
               (expect(profile, launch, TBP_WARP_INSTS, blocks * KNOWN_WARP_INSTS, diag) &&
                expect(profile, launch, TBP_MEM_REQUESTS, blocks * KNOWN_SECTORS, diag));
    if (duration < SHORTEST_NS || duration > LONGEST_NS)
        return tbp_fail(diag, "launch %zu has no believable duration", launch);

    /* How many instructions the driver makes of the PTX is not known, but every block runs as many.
     */
    uint64_t first = tbp_value(profile, 0, TBP_WARP_INSTS);
    return mode == TBP_MODE_TIME ||
           (expect(profile, launch, TBP_WARP_INSTS, TBP_MAX(first / known_grids[0], 1) * blocks,
                   diag) &&
            expect(profile, launch, TBP_MEM_REQUESTS, blocks * KNOWN_SECTORS, diag));
}

static bool judge(const tbp_profile *profile, tbp_mode mode, tbp_diag *diag)
{
    static const char *const successes[TBP_MODES] = {
        "instructions and sectors of blocks are right",
        "sectors are right and instructions agree, in a graph too",
        "every launch is timed, in a graph too"};
    if (profile->launch_count != KNOWN_LAUNCHES)
        return tbp_fail(diag, "%zu launches were recorded, not %d", profile->launch_count,
                        KNOWN_LAUNCHES);
    for (size_t launch = 0; launch < KNOWN_LAUNCHES; launch++)
        if (!judge_launch(profile, launch, mode, diag))
            return false;

    const tbp_pool *notes = &profile->notes;
    tbp_set_error(diag, "%s%s%s", successes[mode], notes->strings.count ? "; " : "",
                  notes->strings.count ? notes->strings.items[0] : "");
    return !profile->incomplete;
}

static bool read_and_judge(const char *folder, tbp_mode mode, findings *found, tbp_diag *diag)
{
    TBP_AUTO(tbp_recording) recording = {0};
    if (!tbp_recording_scan(folder, &recording, diag))
        return false;

    found->driver_version = TBP_MAX(found->driver_version, recording.driver_version);
    found->cupti_version = TBP_MAX(found->cupti_version, recording.cupti_version);
    if (recording.failures.strings.count)
        return tbp_fail(diag, "the collector could not start: %s",
                        recording.failures.strings.items[0]);
    if (recording.damage.strings.count)
        return tbp_fail(diag, "%s", recording.damage.strings.items[0]);
    if (!recording.processes.count)
        return tbp_fail(diag, recording.spool_count ? "no launch was seen"
                                                    : "the driver did not load the collector");

    tbp_builder *builder = tbp_builder_new(tbp_spool_importer.name, diag);
    bool ok =
        builder && tbp_recorded_process_read(recording.processes.items,
                                             &(tbp_import_options){.partial = true}, builder, diag);
    TBP_AUTOPTR(tbp_profile) profile = builder ? tbp_builder_finish(builder) : NULL;
    if (ok && profile->has_device)
        found->machine = format_short("%.48s, sm_%" PRIu64, profile->device.name,
                                      profile->device.limits[TBP_GPU_ARCH]);
    return ok && judge(profile, mode, diag);
}

static bool try_mode(const char *collector, tbp_mode mode, findings *found, tbp_diag *diag)
{
    TBP_AUTO(tbp_temporary) folder = {0};
    if (!tbp_temporary_folder(&folder, diag))
        return false;

    bool ok = inject_collector(collector, folder.path, diag) &&
              set_variable(TBP_ENV_MODE, tbp_mode_name(mode), diag) && run_recorded(diag) &&
              read_and_judge(folder.path, mode, found, diag);
    withdraw_collector();
    return ok;
}

enum { MODE, WORKS, DETAIL, GPU, DRIVER, CUPTI, COUNT };

static cell get(const void *data, size_t mode, int index)
{
    const findings *found = data;
    const cell cells[COUNT] = {text_cell(tbp_mode_name(mode)),
                               text_cell(found->modes[mode].works ? "yes" : "no"),
                               text_cell(found->modes[mode].detail.error),
                               text_cell(found->machine.text),
                               count_cell(found->driver_version),
                               count_cell(found->cupti_version)};
    return cells[index];
}

/* In lines, since a table would cut the details short. */
static void print_report(const findings *found)
{
    printf("tbpoint " PACKAGE_VERSION " on %s; driver for CUDA %" PRIu64 ".%" PRIu64
           ", CUPTI %" PRIu64 "\n\n",
           found->machine.text, found->driver_version / 1000, found->driver_version % 1000 / 10,
           found->cupti_version);
    for (tbp_mode mode = 0; mode < TBP_MODES; mode++)
        printf("--mode %-8s  %s: %s\n", tbp_mode_name(mode),
               found->modes[mode].works ? "works" : "FAILS", found->modes[mode].detail.error);
    puts("\nThe collector was written without a GPU. Please send these lines to its maintainers, "
         "whatever they say.");
}

int check_gpu(const invocation *call, tbp_diag *diag)
{
    static const column columns[COUNT] = {
        [MODE] = {"mode", NULL, AS_TEXT, 0},
        [WORKS] = {"works", NULL, AS_TEXT, 0},
        [DETAIL] = {"detail", NULL, AS_TEXT, 0},
        [GPU] = {"gpu", NULL, AS_TEXT, 0},
        [DRIVER] = {"driver_version", NULL, AS_COUNT, 0},
        [CUPTI] = {"cupti_version", NULL, AS_COUNT, 0},
    };
    static const table_kind kind = {"modes", columns, COUNT, get};
    TBP_AUTOFREE char *collector = find_collector(diag);
    if (!collector)
        return EXIT_FAILURE;

    findings found = {.machine = {"an unknown GPU"}};
    size_t working = 0;
    for (tbp_mode mode = 0; mode < TBP_MODES; mode++)
        working += found.modes[mode].works =
            try_mode(collector, mode, &found, &found.modes[mode].detail);
    if (!working && !check_driver(diag))
        return EXIT_FAILURE;

    if (!option_value(call, OPT_JSON) && !option_value(call, OPT_CSV))
        print_report(&found);
    else if (!print_table(call, &(table){&kind, &found, TBP_MODES, NULL}, diag))
        return EXIT_FAILURE;
    return exit_status(working == TBP_MODES ||
                       tbp_fail(diag, "%zu of %d modes work here", working, TBP_MODES));
}
