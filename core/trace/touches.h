/*
 * Counts the sectors of accesses, and gathers them page by page on their way to a footprint, which
 * is large, slow and shared between threads. Zeroed, it is empty. Private to digest.c.
 */
#ifndef TBP_TRACE_TOUCHES_H
#define TBP_TRACE_TOUCHES_H

#include "core/trace/footprint.h"
#include "core/trace/instruction.h"

enum { TBP_RECENT_PAGE_BITS = 11, TBP_SECTOR_SLOT_BITS = 12 };

typedef struct {
    tbp_touched_page recent[1 << TBP_RECENT_PAGE_BITS];
    uint8_t lane_by_sector[1 << TBP_SECTOR_SLOT_BITS]; /* from 1; all 0 between accesses */
} tbp_touches;

/*
 * Gives its distinct sectors, or 0 for want of memory. Pages that drop out of the recent ones are
 * appended to `older`.
 */
uint32_t tbp_touches_add(tbp_touches *touches, const tbp_instruction *access, tbp_page_list *older);
bool tbp_touches_flush(tbp_touches *touches, tbp_page_list *older, tbp_diag *diag);

#endif
