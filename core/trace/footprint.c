#include "core/trace/footprint.h"

enum { FIRST_SLOTS = 1 << 6, MOST_SLOTS = 1 << 19, LOOK_AHEAD = 16 };

/* One to one, so that equal hashes mean equal pages. */
static uint64_t hash_of(uint64_t page)
{
    page = (page ^ page >> 31) * 0x9e3779b97f4a7c15;
    page = (page ^ page >> 29) * 0xbf58476d1ce4e5b9;
    return page ^ page >> 32;
}

static void mark(tbp_footprint *footprint, tbp_page page)
{
    if (page.hash > UINT64_MAX >> footprint->halvings)
        return;
    size_t last = footprint->slot_count - 1, at = page.hash & last;
    while (footprint->slots[at].sectors && footprint->slots[at].hash != page.hash)
        at = (at + 1) & last;
    footprint->page_count += !footprint->slots[at].sectors;
    footprint->slots[at] = (tbp_page){page.hash, footprint->slots[at].sectors | page.sectors};
}

/* Doubles the table while it may, and then halves the sample. */
static bool make_room(tbp_footprint *footprint, tbp_diag *diag)
{
    tbp_footprint old = *footprint;
    size_t count = TBP_MIN(TBP_MAX(2 * old.slot_count, (size_t)FIRST_SLOTS), (size_t)MOST_SLOTS);
    tbp_page *slots = tbp_alloc(count, sizeof *slots, diag);
    if (!slots)
        return false;
    *footprint = (tbp_footprint){slots, count, 0, old.halvings + (count == old.slot_count)};
    for (size_t at = 0; at < old.slot_count; at++)
        if (old.slots[at].sectors)
            mark(footprint, old.slots[at]);
    free(old.slots);
    return true;
}

static bool add_page(tbp_footprint *footprint, tbp_touched_page page, tbp_diag *diag)
{
    if (!footprint->slots && !make_room(footprint, diag))
        return false;
    mark(footprint, (tbp_page){hash_of(page.number), page.sectors});
    while (2 * footprint->page_count > footprint->slot_count)
        if (!make_room(footprint, diag))
            return false;
    return true;
}

bool tbp_footprint_add(tbp_footprint *footprint, tbp_range sectors, tbp_diag *diag)
{
    while (sectors.first <= sectors.last)
        if (!add_page(footprint, tbp_take_page(&sectors), diag))
            return false;
    return true;
}

bool tbp_footprint_add_pages(tbp_footprint *footprint, const tbp_page_list *pages, tbp_diag *diag)
{
    for (size_t i = 0; i < pages->count; i++) {
        if (!add_page(footprint, pages->items[i], diag))
            return false;
        uint64_t later = hash_of(pages->items[TBP_MIN(i + LOOK_AHEAD, pages->count - 1)].number);
        __builtin_prefetch(&footprint->slots[later & (footprint->slot_count - 1)]);
    }
    return true;
}

uint64_t tbp_footprint_sectors(const tbp_footprint *footprint)
{
    uint64_t sectors = 0;
    for (size_t at = 0; at < footprint->slot_count; at++)
        sectors += (uint64_t)__builtin_popcountll(footprint->slots[at].sectors);
    return sectors << footprint->halvings;
}

void tbp_footprint_free(tbp_footprint *footprint)
{
    free(footprint->slots);
    *footprint = (tbp_footprint){0};
}
