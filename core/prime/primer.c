#include "core/prime/primer.h"

#include "core/base/random.h"
#include "core/prime/kernels.h"

/* Of the job's sectors in L2. */
static const double WORTHWHILE_SHARE = 0.005;

/* Of the job's traffic, for each block of the primer that only staggers; that keeps them cheap. */
enum { SECTORS_PER_BLOCK = 2048 };

enum { LARGEST_BLOCK = 1024 };

/* The first time that the job touches a line. */
typedef struct {
    uint64_t line, victim;
    unsigned touched;  /* the sectors that the job has asked for since */
    unsigned readable; /* those of them that were there */
    unsigned written;  /* before: of this line if `is_hit`, or else of the one that it evicted */
    uint32_t bytes[TBP_LINE_SECTORS];
    bool is_hit, takes_empty_way, is_dirtied;
} first_touch;

struct tbp_primer {
    const tbp_l2 *l2;
    size_t sms, warps; /* of the GPU, and of a block that fits on it */
    uint64_t seed;
    size_t depth; /* touches for each set; those past its ways meet the job's own lines */
    first_touch *touches;
    uint32_t *counts; /* by set */
    double sectors, mended_sectors;
};

tbp_primer *tbp_primer_new(const tbp_l2 *l2, const tbp_gpu *gpu, uint64_t seed, bool cuts_loops,
                           tbp_diag *diag)
{
    tbp_primer *primer = tbp_alloc(1, sizeof *primer, diag);
    if (!primer)
        return NULL;

    uint64_t threads = TBP_MIN(gpu->limits[TBP_GPU_THREADS_PER_SM],
                               gpu->limits[TBP_GPU_REGISTERS_PER_SM] / TBP_PRIMER_REGISTERS);
    size_t warps = TBP_MAX(TBP_MIN(threads, LARGEST_BLOCK) / TBP_WARP_LANES, 1);
    size_t depth = l2->tags.ways * (cuts_loops ? 2 : 1);
    *primer = (tbp_primer){l2,
                           gpu->limits[TBP_GPU_SMS],
                           warps,
                           seed,
                           depth,
                           .touches = tbp_alloc(l2->tags.sets * depth, sizeof(first_touch), diag),
                           .counts = tbp_alloc(l2->tags.sets, sizeof(uint32_t), diag)};
    if (primer->touches && primer->counts)
        return primer;
    tbp_primer_free(primer);
    return NULL;
}

void tbp_primer_free(tbp_primer *primer)
{
    if (!primer)
        return;
    free(primer->touches);
    free(primer->counts);
    free(primer);
}

static first_touch first_touch_of(const tbp_request *request, const tbp_l2_outcome *outcome)
{
    first_touch touch = {request->line, .is_hit = true};
    if (!outcome)
        return touch;

    touch.victim = outcome->before.line;
    touch.is_hit = outcome->has_hit_line;
    touch.takes_empty_way = !outcome->before.is_valid;
    touch.written = outcome->before.written;
    for (int sector = 0; sector < TBP_LINE_SECTORS; sector++)
        touch.bytes[sector] = touch.is_hit && outcome->before.bytes[sector]
                                  ? outcome->before.bytes[sector]
                                  : TBP_FIRST_WORD;
    return touch;
}

void tbp_primer_note(tbp_primer *primer, const tbp_request *request, const tbp_l2_outcome *outcome)
{
    size_t set = outcome ? outcome->set : tbp_l2_set_of(primer->l2, request->line);
    first_touch *touch = &primer->touches[set * primer->depth], *end = touch + primer->counts[set];
    primer->sectors += outcome ? tbp_sector_count(request->sectors) : 0;

    while (touch < end && touch->line != request->line)
        touch++;
    if (touch == end) {
        if (primer->counts[set] == primer->depth)
            return;
        primer->counts[set]++;
        *touch = first_touch_of(request, outcome);
        primer->mended_sectors += tbp_sector_count(touch->written);
    }

    unsigned found = touch->is_hit ? request->sectors & ~touch->touched : 0;
    if (outcome)
        found &= outcome->has_hit_line ? outcome->before.readable : 0;
    primer->mended_sectors += tbp_sector_count(found & ~touch->written);
    touch->readable |= found;
    touch->touched |= request->sectors;
    for (int sector = 0; sector < TBP_LINE_SECTORS; sector++)
        touch->is_dirtied |= request->bytes[sector] != 0;
}

bool tbp_primer_pays(const tbp_primer *primer)
{
    return primer->mended_sectors > WORTHWHILE_SHARE * primer->sectors;
}

static bool is_wanted_line(const first_touch *touch)
{
    return touch->is_hit && (touch->readable || touch->written);
}

static bool is_dirty_when_evicted(const first_touch *touch)
{
    return touch->is_dirtied || (touch->is_hit && touch->written);
}

/*
 * After a loop that only reads, a cut of one that writes evicts the first's clean lines, where the
 * whole loop evicted its own dirty ones. So as many of those lines are primed with a word written
 * in each sector: they still miss when they are read, and are written back when they go.
 */
static void owe_write_backs(first_touch *touches, size_t count, size_t ways)
{
    ptrdiff_t owed = 0;
    for (size_t i = ways; i < count; i++) {
        bool evicts_dirty = !touches[i].is_hit && touches[i].written;
        owed += evicts_dirty - is_dirty_when_evicted(&touches[i - ways]);
    }

    for (size_t i = ways; i < count && owed > 0; i++) {
        first_touch *victim = &touches[i - ways];
        if (touches[i].is_hit || !touches[i].written || victim->is_dirtied || victim->written)
            continue;
        victim->is_hit = true;
        victim->takes_empty_way = false;
        victim->written = touches[i].written;
        owed--;
    }
}

/*
 * Lists a set's lines, oldest first: those to be evicted, clean ones that fill it, and those to be
 * hit. Only a full set evicts, so one without dirty victims needs only the last kind.
 */
static size_t list_set(const tbp_primer *primer, size_t set, tbp_primed_line *lines)
{
    size_t ways = primer->l2->tags.ways, count = 0, left_for_hits = 0;
    first_touch *first = &primer->touches[set * primer->depth],
                *end = first + TBP_MIN(primer->counts[set], ways);
    owe_write_backs(first, primer->counts[set], ways);

    bool evicts_dirty = false;
    for (const first_touch *touch = first; touch < end; touch++) {
        evicts_dirty |= !touch->is_hit && touch->written;
        left_for_hits += is_wanted_line(touch) || touch->takes_empty_way;
    }

    for (const first_touch *touch = first; evicts_dirty && count + left_for_hits < ways; touch++) {
        if (touch < end && (is_wanted_line(touch) || touch->takes_empty_way))
            continue;

        /* An alias is in its line's row of DRAM, but can never be hit. */
        bool is_dirty = touch < end && touch->written;
        uint64_t alias = tbp_geometry_alias(&primer->l2->geometry,
                                            is_dirty ? touch->victim : first->line, count);
        lines[count++] = is_dirty ? (tbp_primed_line){alias, 0, touch->written, touch->bytes}
                                  : (tbp_primed_line){alias, .readable = 1};
    }

    for (const first_touch *touch = first; touch < end; touch++)
        if (is_wanted_line(touch))
            lines[count++] =
                (tbp_primed_line){touch->line, touch->readable, touch->written, touch->bytes};
    return count;
}

bool tbp_primer_write(FILE *file, const void *context, tbp_diag *diag)
{
    const tbp_primer *primer = context;
    size_t sets = primer->l2->tags.sets, ways = primer->l2->tags.ways, used_sets = 0;
    TBP_AUTOFREE tbp_primed_line *lines = tbp_alloc(sets * ways, sizeof *lines, diag);
    TBP_AUTOFREE size_t *counts = tbp_alloc(sets, sizeof *counts, diag);
    if (!lines || !counts)
        return false;

    for (size_t set = 0; set < sets; set++) {
        counts[set] = list_set(primer, set, &lines[set * ways]);
        used_sets += counts[set] > 0;
    }

    size_t filling = TBP_MIN(used_sets / TBP_WARP_LANES + 1, primer->sms);
    size_t staggering = TBP_MIN(primer->sms + tbp_scramble(primer->seed) % primer->sms,
                                (size_t)primer->sectors / SECTORS_PER_BLOCK);
    tbp_write_primer_kernel(file, &(tbp_primer_kernel){lines, counts, sets, ways, filling,
                                                       TBP_MAX(filling, staggering), primer->warps,
                                                       primer->seed});
    return true;
}
