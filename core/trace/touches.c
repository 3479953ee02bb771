#include "core/trace/touches.h"

/* A lane's bytes lie in at most two pages, and one more place is written but not kept. */
enum { PAGES_AN_ACCESS = 2 * TBP_WARP_LANES + 1 };

static size_t slot_of(uint64_t key, unsigned bits)
{
    return key * 0x9e3779b97f4a7c15 >> (64 - bits);
}

/* Without a branch, since scattered lanes hit and miss at random. Gives the next free place. */
static inline tbp_touched_page *touch(tbp_touches *touches, tbp_touched_page page,
                                      tbp_touched_page *older)
{
    tbp_touched_page *slot = &touches->recent[slot_of(page.number, TBP_RECENT_PAGE_BITS)];
    tbp_touched_page held = *slot;
    uint64_t kept = held.sectors & (0 - (uint64_t)(held.number == page.number));
    *older = held;
    *slot = (tbp_touched_page){page.number, page.sectors | kept};
    return older + (kept != held.sectors);
}

static uint32_t add_runs(tbp_touches *touches, const tbp_instruction *access,
                         tbp_touched_page **older)
{
    tbp_range runs[TBP_WARP_LANES];
    uint64_t sectors = 0;
    for (size_t i = tbp_instruction_sectors(access, runs); i--;) {
        sectors += tbp_range_size(runs[i]);
        while (runs[i].first <= runs[i].last)
            *older = touch(touches, tbp_take_page(&runs[i]), *older);
    }
    return (uint32_t)sectors;
}

static bool has_one_sector_a_lane(const tbp_instruction *access)
{
    uint64_t offsets = 0; /* no less than the largest */
    for (unsigned lane = 0; lane < access->lanes; lane++)
        offsets |= access->addresses[lane];
    return offsets % TBP_SECTOR_BYTES + access->width <= TBP_SECTOR_BYTES;
}

/* Finds repeats by hashing, where the general way sorts. */
static uint32_t add_scattered(tbp_touches *touches, const tbp_instruction *access,
                              tbp_touched_page **older)
{
    uint64_t sectors[TBP_WARP_LANES + 1];
    size_t slots[TBP_WARP_LANES];
    uint8_t *lanes = touches->lane_by_sector;
    tbp_touched_page *next = *older;
    unsigned count = access->lanes, distinct = 0;
    for (unsigned lane = 0; lane < count; lane++) {
        uint64_t sector = sectors[0] = sectors[lane + 1] =
            access->addresses[lane] / TBP_SECTOR_BYTES;
        size_t slot = slot_of(sector, TBP_SECTOR_SLOT_BITS);
        while (sectors[lanes[slot]] != sector) /* a free slot leads to sectors[0] */
            slot = (slot + 1) % sizeof touches->lane_by_sector;
        distinct += !lanes[slot];
        lanes[slots[lane] = slot] = (uint8_t)(lane + 1);
        uint64_t bit = UINT64_C(1) << sector % TBP_PAGE_SECTORS;
        next = touch(touches, (tbp_touched_page){sector / TBP_PAGE_SECTORS, bit}, next);
    }
    for (unsigned lane = 0; lane < count; lane++)
        lanes[slots[lane]] = 0;
    *older = next;
    return distinct;
}

static __attribute__((noinline)) bool make_room(tbp_page_list *older)
{
    return TBP_RESERVE(older, older->count + PAGES_AN_ACCESS, &(tbp_diag){0});
}

uint32_t tbp_touches_add(tbp_touches *touches, const tbp_instruction *access, tbp_page_list *older)
{
    if (older->count + PAGES_AN_ACCESS > older->capacity && !make_room(older))
        return 0;
    tbp_touched_page *next = older->items + older->count;
    uint32_t sectors = !access->is_strided && has_one_sector_a_lane(access)
                           ? add_scattered(touches, access, &next)
                           : add_runs(touches, access, &next);
    older->count = (size_t)(next - older->items);
    return sectors;
}

bool tbp_touches_flush(tbp_touches *touches, tbp_page_list *older, tbp_diag *diag)
{
    size_t count = older->count;
    if (!TBP_RESERVE(older, count + TBP_COUNT_OF(touches->recent), diag))
        return false;
    for (size_t slot = 0; slot < TBP_COUNT_OF(touches->recent); slot++) {
        older->items[count] = touches->recent[slot];
        count += touches->recent[slot].sectors != 0;
        touches->recent[slot].sectors = 0;
    }
    older->count = count;
    return true;
}
