/* SPDX-License-Identifier: BSD-2-Clause */
/* What a twin counts for each block: one row of 64-bit sums, in the order of a profile's columns.
 */
#ifndef TBP_CUPTI_COUNTERS_H
#define TBP_CUPTI_COUNTERS_H

#include <stdint.h>

typedef enum {
    TBP_COUNTER_THREAD_INSTS,
    TBP_COUNTER_WARP_INSTS,
    TBP_COUNTER_MEM_REQUESTS,
    TBP_COUNTER_MEM_INSTS,
    TBP_COUNTER_BARRIERS,
    TBP_COUNTER_COUNT,
} tbp_counter;

typedef struct {
    uint64_t sums[TBP_COUNTER_COUNT];
} tbp_counter_row;

#endif
