#include "tui/commands/record_report.h"

#include "core/profile/names.h"
#include "tui/base/format.h"
#include "tui/commands/console.h"

#include <dlfcn.h>

enum { REASONS_SHOWN = 8 };

typedef struct {
    size_t launches, example;
} reason;

static int most_common_first(const void *left, const void *right)
{
    const reason *a = left, *b = right;
    return a->launches != b->launches ? TBP_COMPARE(b->launches, a->launches)
                                      : TBP_COMPARE(a->example, b->example);
}

static bool report_reason(const tbp_profile *profile, reason why, tbp_diag *diag)
{
    TBP_AUTOFREE char *kernel = tbp_short_name(tbp_text(profile, why.example, TBP_KERNEL), diag);
    if (!kernel)
        return false;
    console_say("  %s %s%s%s: %s", format_count(why.launches).text,
                tbp_has_blocks(profile, why.example) ? "with counts" : "without",
                why.launches > 1 ? ", such as " : ", ", kernel,
                tbp_text(profile, why.example, TBP_REMARK));
    return true;
}

static void report_share(const tbp_profile *profile, const char *what, size_t launches)
{
    console_say("%s for %s of %s launches (%s)", what, format_count(launches).text,
                format_count(profile->launch_count).text,
                format_percent(100.0 * (double)launches / (double)profile->launch_count).text);
}

bool report_coverage(const tbp_profile *profile, const tbp_recorded_process *process,
                     tbp_diag *diag)
{
    char *const *runs = process->paths;
    if (!runs[TBP_MODE_COUNT] && !runs[TBP_MODE_LAUNCHES])
        return true;

    size_t counted = 0, measured = 0, kinds = profile->texts.strings.count;
    TBP_AUTOFREE reason *reasons = tbp_alloc(kinds, sizeof *reasons, diag);
    if (!reasons)
        return false;

    for (size_t launch = 0; launch < profile->launch_count; launch++) {
        uint64_t remark = tbp_value(profile, launch, TBP_REMARK);
        counted += tbp_has_blocks(profile, launch);
        measured += tbp_known(tbp_value(profile, launch, TBP_WARP_INSTS));
        if (tbp_known(remark) && !reasons[remark].launches++)
            reasons[remark].example = launch;
    }

    if (runs[TBP_MODE_LAUNCHES])
        report_share(profile, "instruction counts", measured);
    if (runs[TBP_MODE_COUNT])
        report_share(profile, "block counts", counted);
    tbp_sort(reasons, kinds, sizeof *reasons, most_common_first);

    while (kinds && !reasons[kinds - 1].launches)
        kinds--; /* the texts of ranges */

    bool ok = true;
    for (size_t i = 0; ok && i < TBP_MIN(kinds, (size_t)REASONS_SHOWN); i++)
        ok = report_reason(profile, reasons[i], diag);
    if (kinds > REASONS_SHOWN)
        console_say("  and %zu rarer reasons", kinds - REASONS_SHOWN);
    if (!runs[TBP_MODE_LAUNCHES] && counted < profile->launch_count &&
        tbp_recorded_process_lacks_counts(process))
        console_say("--mode launches counts whole launches of any kernel, in graphs too; --mode "
                    "both joins that with these");

    return ok;
}

/*
 * Asked only afterwards, since srun or mpirun may start the program on a machine other than this.
 * The two results are cuda.h's, which a build without CUDA lacks.
 */
bool check_driver(tbp_diag *diag)
{
    enum { STUB_LIBRARY = 34, NO_DEVICE = 100 };
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    int (*start)(unsigned flags) = driver ? dlsym(driver, "cuInit") : NULL;
    int result = start ? start(0) : STUB_LIBRARY;
    if (result == STUB_LIBRARY)
        return tbp_fail(diag, "this machine has no NVIDIA driver; record on one with a GPU");
    if (result == NO_DEVICE)
        return tbp_fail(diag, "the driver finds no GPU; check nvidia-smi and CUDA_VISIBLE_DEVICES");
    return !result ||
           tbp_fail(diag, "the driver does not start (error %d); see nvidia-smi", result);
}

static void find_cause(const tbp_recording *recording, tbp_diag *diag)
{
    if (recording->failures.strings.count)
        tbp_set_error(diag, "the collector could not start: %s",
                      recording->failures.strings.items[0]);
    else if (recording->spool_count)
        tbp_set_error(diag, "the program started CUDA but launched no kernel");
    else
        tbp_set_error(diag, "the program never started CUDA, or a launcher withheld its "
                            "environment (Open MPI needs `mpirun tbpoint record ...`)");
}

void explain_empty_recording(const tbp_recording *recording, tbp_diag *diag)
{
    /* The collector may be loaded before the driver finds that there is no GPU. */
    tbp_diag here = {0};
    find_cause(recording, diag);
    if (check_driver(&here))
        tbp_set_error(diag, "nothing was recorded: %s", diag->error);
    else if (recording->spool_count)
        tbp_set_error(diag, "nothing was recorded: %s (%s)", here.error, diag->error);
    else
        tbp_set_error(diag, "nothing was recorded: %s", here.error);
}
