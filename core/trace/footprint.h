/*
 * Counts distinct sectors in at most 16 MiB. The count is exact up to 262,144 different pages of
 * 2 KiB; beyond that it is scaled up from a hashed sample of the pages. The order of adding does
 * not matter. Zeroed, it is empty.
 */
#ifndef TBP_TRACE_FOOTPRINT_H
#define TBP_TRACE_FOOTPRINT_H

#include "core/base/count.h"
#include "core/base/memory.h"

enum { TBP_PAGE_SECTORS = 64 };

typedef struct {
    uint64_t number, sectors; /* a bit each */
} tbp_touched_page;

typedef TBP_VECTOR(tbp_touched_page) tbp_page_list;

/* Takes from a run of sectors those that lie in its first page. */
static inline tbp_touched_page tbp_take_page(tbp_range *sectors)
{
    uint64_t first = sectors->first, last = TBP_MIN(sectors->last, first | (TBP_PAGE_SECTORS - 1));
    uint64_t bits = UINT64_MAX >> (TBP_PAGE_SECTORS - 1 - (last - first));
    sectors->first = last + 1;
    return (tbp_touched_page){first / TBP_PAGE_SECTORS, bits << first % TBP_PAGE_SECTORS};
}

typedef struct {
    uint64_t hash;    /* of the page's number, which it identifies */
    uint64_t sectors; /* a bit each; 0 in a free slot */
} tbp_page;

typedef struct {
    tbp_page *slots;
    size_t slot_count, page_count;
    unsigned halvings; /* one page in 2^halvings is kept */
} tbp_footprint;

bool tbp_footprint_add(tbp_footprint *footprint, tbp_range sectors, tbp_diag *diag);
bool tbp_footprint_add_pages(tbp_footprint *footprint, const tbp_page_list *pages, tbp_diag *diag);
uint64_t tbp_footprint_sectors(const tbp_footprint *footprint);
void tbp_footprint_free(tbp_footprint *footprint);

#endif
