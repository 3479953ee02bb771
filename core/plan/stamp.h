/*
 * What ties a simulator's run to a slice of a plan, as in "slice3.96b.1402112i.5f0c21aa". It stands
 * in the name of each exported trace, and in its header too unless the trace is a link or has its
 * loops cut. The log repeats both. It ends in ".4096x" if the simulator may report that many more
 * instructions, or in ".spin" for any number more.
 */
#ifndef TBP_PLAN_STAMP_H
#define TBP_PLAN_STAMP_H

#include "core/plan/plan.h"

enum { TBP_STAMP_MAX = 128 };

/* The kernels that prime L2 before a job and drain it afterwards are no slices, and go by name. */
#define TBP_DRAIN_KERNEL "tbpoint_drain"
#define TBP_PRIMER_KERNEL "tbpoint_primer"

typedef struct {
    uint64_t slice;
    uint64_t blocks;
    tbp_range thread_insts; /* from those in the trace to the most that may be reported */
    uint32_t key;
} tbp_stamp;

/* Of the profile, the launch, its blocks and its loops; refining a plan leaves it alone. */
uint32_t tbp_slice_key(const tbp_plan *plan, size_t slice);

void tbp_stamp_text(const tbp_stamp *stamp, char text[TBP_STAMP_MAX]);

/* Whether there is a stamp anywhere in `text`. */
bool tbp_stamp_find(const char *text, tbp_stamp *stamp);

#endif
