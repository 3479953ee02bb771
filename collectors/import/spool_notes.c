/* What a user must know of one run: above all, whether launches are missing from it. */
#include "collectors/import/spool_file.h"

#include <inttypes.h>

static size_t count_unrecorded(const tbp_spool_file *spool)
{
    size_t count = 0;
    for (size_t i = 0; i < spool->calls.count; i++)
        count += !TBP_MEMBER(&spool->calls, i, has_run);
    return count;
}

/* CUPTI serves one client, and a later one takes its records or its callbacks without a word. */
static bool has_rival(const tbp_spool_file *spool)
{
    return spool->was_displaced || (spool->version > 1 && spool->has_ended && !spool->dropped &&
                                    !spool->has_unreadable_records && count_unrecorded(spool));
}

bool tbp_spool_file_is_whole(const tbp_spool_file *spool)
{
    return spool->has_ended && !spool->dropped && !spool->has_unreadable_records &&
           !spool->lost_ranges && !spool->launched_late && !has_rival(spool);
}

static bool note_rival(tbp_spool_file *spool, const char *run, tbp_diag *diag)
{
    const tbp_pool *clients = &spool->clients;
    const char *name =
        clients->strings.count ? clients->strings.items[0] : "a profiler inside the program";
    if (spool->was_displaced)
        return tbp_spool_file_note(
            spool, diag,
            "another CUPTI client, probably %s, took over the %s run, so its "
            "later launches are missing; record with that switched off",
            name, run);
    return tbp_spool_file_note(
        spool, diag,
        "another CUPTI client, probably %s, took the records of %zu launches of "
        "the %s run, and those of any graphs meanwhile; record with that switched off",
        name, count_unrecorded(spool), run);
}

static const char *run_name(const tbp_spool_file *spool)
{
    static const char *const runs[TBP_MODES] = {"counting", "profiling", "timing"};
    return runs[spool->mode];
}

bool tbp_spool_file_review(tbp_spool_file *spool, tbp_diag *diag)
{
    const char *run = run_name(spool);
    return (spool->has_ended ||
            tbp_spool_file_note(
                spool, diag,
                "the %s run did not exit normally, so its last launches may be missing", run)) &&
           (!spool->dropped || tbp_spool_file_note(spool, diag,
                                                   "CUPTI dropped %" PRIu64
                                                   " records of the %s run, so launches may be "
                                                   "missing, or have no times",
                                                   spool->dropped, run)) &&
           (!spool->has_unreadable_records ||
            tbp_spool_file_note(
                spool, diag,
                "CUPTI left records of the %s run unfinished, so launches may be missing", run)) &&
           (!spool->launched_late ||
            tbp_spool_file_note(
                spool, diag,
                "the program launched kernels from an exit handler, after the %s had ended",
                run)) &&
           (!has_rival(spool) || note_rival(spool, run, diag));
}
