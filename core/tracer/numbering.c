#include "core/tracer/numbering.h"

#include "core/tracer/listing.h"
#include "core/tracer/stats.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define GET_THE_LIST                                                                      \
    "run the program once under the tracer with " TBP_LISTING_VARIABLES                   \
    " (an export's list.env sets them), which traces nothing, and give its stats.csv or " \
    "stats_ctx_* file as --tracer-list"

/* Both are one in so many launches. With fewer in a list, a profile is of another program. */
enum { LEAST_LISTED = 4, MOST_UNMATCHED = 10 };
enum { STARTS_NAMED = 6 };

bool tbp_numbering_init(tbp_numbering *numbering, const tbp_profile *profile, const bool *is_wanted,
                        const tbp_tracing *tracing, tbp_diag *diag)
{
    *numbering =
        (tbp_numbering){.numbers = tbp_alloc(profile->launch_count, sizeof(uint64_t), diag)};
    if (!numbering->numbers || !tbp_find_contexts(profile, is_wanted, &numbering->contexts, diag))
        return false;
    for (size_t launch = 0; launch < profile->launch_count; launch++)
        numbering->numbers[launch] = TBP_UNKNOWN;

    if ((tracing->list || tracing->start) && numbering->contexts.chosen.count > 1)
        return tbp_fail(diag,
                        "--tracer-list and --tracer-start are of one process and context, but the "
                        "plan has launches of %zu; plan for one with --rank or --device",
                        numbering->contexts.chosen.count);

    if (tracing->list)
        numbering->list = tbp_stats_load(tracing->list, diag);
    return !tracing->list || numbering->list;
}

void tbp_numbering_free(tbp_numbering *numbering)
{
    free(numbering->numbers);
    tbp_calls_by_context_free(&numbering->contexts);
    tbp_profile_free(numbering->list);
}

void tbp_number_in_order(const tbp_profile *profile, tbp_context_calls context, uint64_t start,
                         uint64_t *numbers)
{
    uint64_t first_call = tbp_call_of(profile, context.launches[0]), replayed = 0;
    if (!start)
        start = first_call + 1;

    /* The tracer's own list has a graph's launches where they were captured, and no replays. */
    bool has_replays = strcmp(profile->format, TBP_LISTED_FORMAT) != 0;
    for (size_t i = 0; i < context.count; i++) {
        size_t launch = context.launches[i];
        bool is_from_graph = tbp_has_flag(profile, launch, TBP_FLAG_FROM_GRAPH);
        replayed += is_from_graph && has_replays;
        numbers[launch] = is_from_graph
                              ? TBP_UNKNOWN
                              : start + (tbp_call_of(profile, launch) - first_call - replayed);
    }
}

const char *tbp_why_unnumbered(const tbp_profile *profile, size_t launch)
{
    if (tbp_has_flag(profile, launch, TBP_FLAG_FROM_GRAPH))
        return "it is from a CUDA graph, whose replays the tracer does not see; run the program "
               "without graphs, and give the tracer's list of that run as --tracer-list";
    if (tbp_has_flag(profile, launch, TBP_FLAG_EXTENDED_CALL))
        return "it is not in the tracer's list; it was called by cuLaunchKernelEx or "
               "cooperatively, "
               "which only tracers from May 2025 on see";
    return "it is not in the tracer's list; profile and trace the program on the same input";
}

static size_t count_flagged(const tbp_profile *profile, const tbp_calls_by_context *contexts,
                            tbp_flag flag)
{
    size_t count = 0;
    for (const tbp_context_calls *one = contexts->chosen.items; one < TBP_END(&contexts->chosen);
         one++)
        for (size_t i = 0; i < one->count; i++)
            count += tbp_has_flag(profile, one->launches[i], flag);
    return count;
}

/* A table's ids are its rows', and some profilers give none. */
static bool hides_call_order(const tbp_profile *profile)
{
    bool has_ids = tbp_has_column(profile, TBP_SOURCE_ID) && strcmp(profile->format, "table") != 0;
    if (has_ids || tbp_has_column(profile, TBP_CALL))
        return false;

    for (size_t launch = 1; launch < profile->launch_count; launch++)
        if (tbp_value(profile, launch, TBP_STREAM) != tbp_value(profile, 0, TBP_STREAM))
            return true;
    return false;
}

void tbp_warn_of_unknown_start(const tbp_profile *profile, const tbp_tracing *tracing,
                               tbp_diag *diag)
{
    if (!tbp_counts_from_start(profile) && !tracing->start)
        tbp_warn(diag,
                 "the numbers count from the profile's first launch, so they are wrong if it is a "
                 "window of a longer run, as a PyTorch profile nearly always is, or was "
                 "filtered. To be sure, " GET_THE_LIST);

    if (profile->incomplete && !tbp_profile_is_traced(profile))
        tbp_warn(diag, "the profile lacks launches, so those after a gap get numbers that are too "
                       "low; --tracer-list mends that");
    if (hides_call_order(profile))
        tbp_warn(
            diag,
            "the launches are in several streams, and the profile does not say in which "
            "order they were called; the numbers follow its rows, and --tracer-list checks them");
}

static void warn_of_tracer(const tbp_profile *profile, const tbp_calls_by_context *contexts,
                           tbp_diag *diag)
{
    size_t replayed = count_flagged(profile, contexts, TBP_FLAG_FROM_GRAPH);
    if (replayed && strcmp(profile->format, TBP_LISTED_FORMAT) != 0)
        tbp_warn(diag,
                 "%zu launches are from CUDA graphs, which the tracer numbers once, when they are "
                 "captured; that shifts the numbers after it, and only --tracer-list shows how far",
                 replayed);

    if (!replayed && count_flagged(profile, contexts, TBP_FLAG_AFTER_CAPTURE))
        tbp_warn(diag,
                 "the program captured a CUDA graph, whose launches the tracer numbers then; that "
                 "shifts the numbers after it, and only --tracer-list shows how far");

    size_t extended = count_flagged(profile, contexts, TBP_FLAG_EXTENDED_CALL);
    if (extended)
        tbp_warn(
            diag,
            "%zu launches were called by cuLaunchKernelEx or cooperatively, which tracers from "
            "before May 2025 do not count; the numbers are for later ones",
            extended);

    if (contexts->chosen.count > 1)
        tbp_warn(
            diag,
            "the plan has launches of %zu processes or contexts, which each count their own, so "
            "each will be traced at all of these numbers; --rank or --device plans for one",
            contexts->chosen.count);
}

static void warn_of_other_starts(const tbp_starts *starts, const char *list, tbp_diag *diag)
{
    char named[STARTS_NAMED * 24] = "", *end = named;
    for (size_t i = 1; i < starts->count && i <= STARTS_NAMED; i++)
        end += sprintf(end, "%s%" PRIu64, i > 1 ? ", " : "", starts->items[i]);
    tbp_warn(
        diag,
        "%s: the program repeats itself, so the profile fits the list at %zu places; it was taken "
        "to start at launch %" PRIu64 ", and --tracer-start chooses another: %s%s",
        list, starts->count, starts->items[0], named,
        starts->count > STARTS_NAMED + 1 ? " ..." : "");
}

static bool report_fit(const tbp_listing *listing, const uint64_t *numbers, const char *list,
                       tbp_diag *diag)
{
    size_t count = listing->context.count, listed = 0;
    tbp_range span = {UINT64_MAX, 0};
    for (size_t i = 0; i < count; i++) {
        uint64_t number = numbers[listing->context.launches[i]];
        if (!tbp_known(number))
            continue;
        listed++;
        span = (tbp_range){TBP_MIN(span.first, number), number};
    }

    if (listed * LEAST_LISTED < count)
        return tbp_fail(diag, "%s: only %zu of the profile's %zu launches fit this list; %s", list,
                        listed, count,
                        listing->list->incomplete
                            ? "it is cut off or has graphs, so list a whole run without graphs"
                            : "is it of the same program, input and context?");

    tbp_inform(diag,
               "%s: the profile lies on launches %" PRIu64 " to %" PRIu64
               " of its %zu; %zu launches "
               "are only in the profile, and %" PRIu64 " between those only in the list",
               list, span.first, span.last, listing->list->launch_count, count - listed,
               tbp_range_size(span) - listed);
    if (TBP_MIN(count - listed, tbp_range_size(span) - listed) * MOST_UNMATCHED > count)
        tbp_warn(diag,
                 "%s: each side has many launches that the other lacks, so like ones may be mixed "
                 "up; profile and list the program on the same input",
                 list);
    return true;
}

/*
 * Checks that the launches do fit at the start that the user gave. The alignment itself only takes
 * that start as a bound.
 */
static bool check_start(const tbp_numbering *numbering, const tbp_tracing *tracing, tbp_diag *diag)
{
    tbp_context_calls context = numbering->contexts.chosen.items[0];
    size_t lead = 0;
    while (lead < context.count && !tbp_known(numbering->numbers[context.launches[lead]]))
        lead++;
    if (lead < context.count && numbering->numbers[context.launches[lead]] <= tracing->start + lead)
        return true;

    return tbp_fail(diag,
                    "%s: the profile does not start at launch %" PRIu64 " of this list; without "
                    "--tracer-start, the places at which it fits are named",
                    tracing->list, tracing->start);
}

static bool number_by_list(const tbp_profile *profile, const tbp_tracing *tracing,
                           tbp_numbering *numbering, tbp_diag *diag)
{
    tbp_context_calls context = numbering->contexts.chosen.items[0];
    TBP_AUTO(tbp_listing) listing = {0};
    if (!tbp_listing_init(&listing, profile, context, numbering->list, diag))
        return false;

    if (tracing->start)
        return tbp_listing_number(&listing, tracing->start, numbering->numbers, diag) &&
               check_start(numbering, tracing, diag) &&
               report_fit(&listing, numbering->numbers, tracing->list, diag);

    TBP_AUTOFREE tbp_starts starts = {0};
    if (!tbp_listing_starts(&listing, context.launches[context.count - 1], &starts, diag))
        return false;
    if (starts.count && !tbp_listing_number(&listing, starts.items[0], numbering->numbers, diag))
        return false;
    if (!report_fit(&listing, numbering->numbers, tracing->list, diag))
        return false;

    if (starts.count > 1)
        warn_of_other_starts(&starts, tracing->list, diag);
    return true;
}

bool tbp_number_launches(const tbp_profile *profile, const bool *is_wanted,
                         const tbp_tracing *tracing, tbp_numbering *numbering, tbp_diag *diag)
{
    if (!tbp_numbering_init(numbering, profile, is_wanted, tracing, diag))
        return false;
    const tbp_calls_by_context *contexts = &numbering->contexts;
    if (numbering->list && contexts->chosen.count)
        return number_by_list(profile, tracing, numbering, diag);

    for (size_t i = 0; i < contexts->chosen.count; i++)
        tbp_number_in_order(profile, contexts->chosen.items[i], tracing->start, numbering->numbers);
    tbp_warn_of_unknown_start(profile, tracing, diag);
    warn_of_tracer(profile, contexts, diag);
    return true;
}
