#include "core/profile/damage.h"

#include "core/base/hash.h"
#include "core/base/keys.h"
#include "core/profile/timeline.h"

#include <inttypes.h>

enum { MICROSECOND = 1000, OPEN_MAX = 8 };

/* No launch runs for a month. */
static const uint64_t LONGEST_NS = UINT64_C(30) * 24 * 3600 * 1000000000;

static uint64_t duration_of(const tbp_profile *profile, size_t launch)
{
    return tbp_value(profile, launch, TBP_DURATION_NS);
}

static bool forget_duration(tbp_profile *profile, size_t launch, tbp_diag *diag)
{
    profile->checksum = tbp_mix(profile->checksum, launch); /* it is another profile now */
    return tbp_series_set(&profile->columns[TBP_DURATION_NS], launch, TBP_UNKNOWN, diag);
}

/* A clock of whole microseconds rounds the shortest launches to 0, and their like to 1 or 2. */
static bool may_round_to_zero(const tbp_profile *profile)
{
    bool has_short = false;
    for (size_t launch = 0; launch < profile->launch_count; launch++) {
        uint64_t duration = tbp_known_or(duration_of(profile, launch), 0);
        if (duration % MICROSECOND)
            return false;
        has_short |= duration && duration <= UINT64_C(2) * MICROSECOND;
    }
    return has_short;
}

static bool review_lost_times(tbp_profile *profile, tbp_diag *diag)
{
    bool may_be_zero = may_round_to_zero(profile),
         has_starts = tbp_has_column(profile, TBP_START_NS);
    size_t lost = 0, first = 0, unplaced = 0;
    for (size_t launch = 0; launch < profile->launch_count; launch++) {
        uint64_t duration = duration_of(profile, launch);
        bool lacks_start = has_starts && !tbp_known(tbp_value(profile, launch, TBP_START_NS));
        bool is_lost = duration > LONGEST_NS || (!duration && (!may_be_zero || lacks_start));
        if (is_lost && tbp_known(duration) && !forget_duration(profile, launch, diag))
            return false;
        first = lost ? first : launch;
        lost += is_lost;
        unplaced += lacks_start && !is_lost;
    }

    if (lost == profile->launch_count)
        tbp_series_free(&profile->columns[TBP_DURATION_NS]);
    return (!lost || tbp_profile_note(profile, diag,
                                      "%zu of %zu launches have no time (first launch %zu), so "
                                      "their durations and the total are unknown; "
                                      "if the profiler lost them, profile a shorter part",
                                      lost, profile->launch_count, first)) &&
           (!unplaced ||
            tbp_profile_note(profile, diag,
                             "%zu of %zu launches have no start, so there is no timeline", unplaced,
                             profile->launch_count));
}

/* A launch that is still running, and those of its stream that have come and gone meanwhile. */
typedef struct {
    size_t launch, covered;
    uint64_t start, end, next_start;
} running;

typedef struct {
    running launches[OPEN_MAX];
    size_t count;
} stream;

typedef TBP_VECTOR(running) suspects;

/* A graph's branches run side by side under one stream's number. */
static bool may_run_together(const tbp_profile *profile, size_t a, size_t b)
{
    uint64_t call = tbp_value(profile, a, TBP_SOURCE_ID);
    return (tbp_known(call) && call == tbp_value(profile, b, TBP_SOURCE_ID)) ||
           (tbp_known(tbp_value(profile, a, TBP_GRAPH_NODE)) &&
            tbp_known(tbp_value(profile, b, TBP_GRAPH_NODE)));
}

/* A dependent launch may begin early, but a stream does not finish two while an earlier one runs.
 */
static bool follow(const tbp_profile *profile, stream *own, size_t launch, suspects *found,
                   tbp_diag *diag)
{
    running added = {launch, 0, tbp_value(profile, launch, TBP_START_NS),
                     tbp_end_of(profile, launch), TBP_UNKNOWN};
    size_t kept = 0;
    for (running *open = own->launches; open < own->launches + own->count; open++) {
        if (open->start < added.start && added.end < open->end &&
            !may_run_together(profile, open->launch, launch)) {
            open->covered++;
            open->next_start = TBP_MIN(open->next_start, added.start);
        }
        if (open->covered == 2 && !TBP_PUSH(found, *open, diag))
            return false;
        if (open->covered < 2 && open->end > added.start)
            own->launches[kept++] = *open;
    }

    own->count = TBP_MIN(kept, (size_t)OPEN_MAX - 1);
    own->launches[own->count++] = added;
    return true;
}

static bool find_overruns(const tbp_profile *profile, const uint32_t *order, suspects *found,
                          tbp_diag *diag)
{
    enum { STREAMS_MAX = 1 << 16 };
    TBP_AUTO(tbp_keys) keys = {0};
    TBP_AUTOFREE TBP_VECTOR(stream) streams = {0};
    for (size_t i = 0, number; i < profile->launch_count && streams.count < STREAMS_MAX; i++) {
        size_t launch = order[i];
        uint64_t id = tbp_value(profile, launch, TBP_STREAM);
        if (!tbp_known(id) || !tbp_known(tbp_add(tbp_value(profile, launch, TBP_START_NS),
                                                 duration_of(profile, launch))))
            continue;

        uint64_t key =
            TBP_HASH(tbp_value(profile, launch, TBP_RANK), tbp_value(profile, launch, TBP_DEVICE),
                     tbp_value(profile, launch, TBP_CONTEXT), id);
        if (!tbp_keys_add(&keys, key, &number, diag) ||
            (number >= streams.count && !TBP_PUSH(&streams, (stream){0}, diag)) ||
            !follow(profile, &streams.items[number], launch, found, diag))
            return false;
    }
    return true;
}

typedef struct {
    size_t launches, suspects;
    uint64_t longest; /* of the others */
} kernel_times;

/*
 * Some profilers give one number to queues that run side by side. So a launch is believed if others
 * of its kernel take about as long, or if they all do the same.
 */
static bool is_believed(const kernel_times *kernel, uint64_t duration)
{
    enum { HABIT = 3, ABOUT = 4 };
    return duration / ABOUT <= kernel->longest ||
           (kernel->suspects == kernel->launches && kernel->suspects >= HABIT);
}

static uint64_t known_total(const tbp_profile *profile)
{
    uint64_t total = 0;
    for (size_t launch = 0; launch < profile->launch_count; launch++)
        total += tbp_known_or(duration_of(profile, launch), 0);
    return total;
}

static kernel_times *time_kernels(const tbp_profile *profile, const suspects *found, tbp_diag *diag)
{
    TBP_AUTOFREE bool *is_suspect = tbp_alloc(profile->launch_count, sizeof *is_suspect, diag);
    kernel_times *kernels =
        is_suspect ? tbp_alloc(profile->kernels.strings.count, sizeof *kernels, diag) : NULL;
    for (size_t i = 0; kernels && i < found->count; i++)
        is_suspect[found->items[i].launch] = true;
    for (size_t launch = 0; kernels && launch < profile->launch_count; launch++) {
        kernel_times *own = &kernels[tbp_value(profile, launch, TBP_KERNEL)];
        own->launches++;
        own->suspects += is_suspect[launch];
        if (!is_suspect[launch])
            own->longest = TBP_MAX(own->longest, tbp_known_or(duration_of(profile, launch), 0));
    }
    return kernels;
}

static bool review_overruns(tbp_profile *profile, const uint32_t *order, tbp_diag *diag)
{
    TBP_AUTOFREE suspects found = {0};
    if (!tbp_has_column(profile, TBP_STREAM))
        return true;
    if (!find_overruns(profile, order, &found, diag))
        return false;
    if (!found.count)
        return true;

    TBP_AUTOFREE kernel_times *kernels = time_kernels(profile, &found, diag);
    const running *first = NULL;
    uint64_t clipped = 0;
    size_t count = 0;
    for (const running *one = found.items; kernels && one < TBP_END(&found); one++) {
        if (is_believed(&kernels[tbp_value(profile, one->launch, TBP_KERNEL)],
                        one->end - one->start))
            continue;
        if (!forget_duration(profile, one->launch, diag))
            return false;
        first = count++ ? first : one;
        clipped += one->next_start - one->start;
    }
    return kernels &&
           (!first ||
            tbp_profile_note(
                profile, diag,
                "%zu of its durations are impossible, and so unknown: launch %zu would take "
                "%" PRIu64 " ns, running over later launches of its stream; "
                "clipped to where the next begins, the total would be %" PRIu64 " ns",
                count, first->launch, first->end - first->start, known_total(profile) + clipped));
}

static bool are_alike(const tbp_profile *profile, size_t a, size_t b)
{
    static const tbp_column columns[] = {TBP_KERNEL, TBP_BLOCKS, TBP_WARP_INSTS, TBP_OPERATOR};
    for (size_t i = 0; i < TBP_COUNT_OF(columns); i++)
        if (tbp_value(profile, a, columns[i]) != tbp_value(profile, b, columns[i]))
            return false;
    return true;
}

/* Nothing proves them wrong, as when one is its stream's last, but the whole profile hangs on them.
 */
static bool review_giants(tbp_profile *profile, tbp_diag *diag)
{
    enum { TIMES = 100, DWARFS_A_GIANT = 3 };
    size_t longest = 0, giants = 0, dwarfs = 0;
    for (size_t launch = 1; launch < profile->launch_count; launch++)
        if (tbp_known_or(duration_of(profile, launch), 0) >
            tbp_known_or(duration_of(profile, longest), 0))
            longest = launch;

    uint64_t total = known_total(profile), of_giants = 0;
    for (size_t launch = 0; launch < profile->launch_count; launch++) {
        uint64_t duration = duration_of(profile, launch);
        if (!tbp_known(duration) || !are_alike(profile, launch, longest))
            continue;
        bool is_dwarf = duration < duration_of(profile, longest) / TIMES;
        dwarfs += is_dwarf;
        giants += !is_dwarf;
        of_giants += is_dwarf ? 0 : duration;
    }
    return of_giants <= total / 2 || giants > DWARFS_A_GIANT || dwarfs < DWARFS_A_GIANT * giants ||
           tbp_profile_note(profile, diag,
                            "%.1f%% of all the time is in %zu of the launches, such as launch %zu, "
                            "which took over %d times as long "
                            "as most like it; check that its duration is right",
                            100 * (double)of_giants / (double)total, giants, longest, TIMES);
}

/* Two launches may begin and end together by chance, but not one in twenty. */
static bool review_copies(tbp_profile *profile, const uint32_t *order, tbp_diag *diag)
{
    enum { NEAR = 8, ONE_IN = 20 };
    static const tbp_column columns[] = {TBP_DURATION_NS, TBP_STREAM, TBP_DEVICE,    TBP_RANK,
                                         TBP_SOURCE_ID,   TBP_BLOCKS, TBP_GRAPH_NODE};
    size_t copies = 0;
    for (size_t i = 1; i < profile->launch_count; i++) {
        uint64_t start = tbp_known_or(tbp_value(profile, order[i], TBP_START_NS), TBP_COUNT_MAX);
        bool is_copy = false;
        for (size_t k = i; !is_copy && k && i - k < NEAR &&
                           tbp_value(profile, order[k - 1], TBP_START_NS) == start;
             k--) {
            is_copy = tbp_known_or(duration_of(profile, order[i]), 0) > 0;
            for (size_t column = 0; column < TBP_COUNT_OF(columns); column++)
                is_copy &= tbp_value(profile, order[i], columns[column]) ==
                           tbp_value(profile, order[k - 1], columns[column]);
        }
        copies += is_copy;
    }
    return copies * ONE_IN < profile->launch_count ||
           tbp_profile_note(profile, diag,
                            "%zu of %zu launches have another's id, start and duration, "
                            "so they seem to be listed twice; export one list of one run",
                            copies, profile->launch_count);
}

static bool review_durations(tbp_profile *profile, tbp_diag *diag)
{
    if (!tbp_has_column(profile, TBP_START_NS))
        return review_giants(profile, diag);

    TBP_AUTOFREE uint32_t *order = tbp_start_order(profile, diag);
    return order && review_overruns(profile, order, diag) && review_giants(profile, diag) &&
           review_copies(profile, order, diag);
}

bool tbp_review_times(tbp_profile *profile, tbp_diag *diag)
{
    bool ok = !tbp_has_column(profile, TBP_DURATION_NS) ||
              (review_lost_times(profile, diag) && review_durations(profile, diag));
    tbp_profile_pack(profile);
    return ok;
}
