/*
 * Counts distinct sectors in at most 16 MiB. The count is exact up to 262,144 different pages of
 * 2 KiB; beyond that it is scaled up from a hashed sample of the pages. Zeroed, it is empty.
 */
#ifndef TBP_TRACE_FOOTPRINT_H
#define TBP_TRACE_FOOTPRINT_H

#include "core/base/count.h"
#include "core/base/diag.h"

#include <stddef.h>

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
uint64_t tbp_footprint_sectors(const tbp_footprint *footprint);
void tbp_footprint_free(tbp_footprint *footprint);

#endif
