/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * What `tbpoint record` and the injected library agree on. Settings go in through the environment,
 * and each process writes a spool: lines of text, which doc/formats.md describes.
 */
#ifndef TBP_CUPTI_PROTOCOL_H
#define TBP_CUPTI_PROTOCOL_H

#include <string.h>

#define TBP_ENV_FOLDER "TBPOINT_RECORD_FOLDER"
#define TBP_ENV_MODE "TBPOINT_RECORD_MODE"
#define TBP_ENV_KERNEL "TBPOINT_RECORD_KERNEL" /* these three hold patterns, one a line */
#define TBP_ENV_EXCLUDE "TBPOINT_RECORD_EXCLUDE"
#define TBP_ENV_NO_COUNT "TBPOINT_RECORD_NO_COUNT"
#define TBP_ENV_FIRST "TBPOINT_RECORD_FIRST" /* launch numbers */
#define TBP_ENV_LAST "TBPOINT_RECORD_LAST"
#define TBP_ENV_COUNT_ALL "TBPOINT_RECORD_COUNT_ALL"

#define TBP_SPOOL_SUFFIX ".spool"
#define TBP_SPOOL_MAGIC "tbpoint-spool "
/* The number that follows is rewritten in place, so that progress can be watched. */
#define TBP_SPOOL_HEAD TBP_SPOOL_MAGIC "2\nprogress "

enum { TBP_SPOOL_PROGRESS_DIGITS = 12 };

/* Each needs a run of its own. */
typedef enum { TBP_MODE_COUNT, TBP_MODE_LAUNCHES, TBP_MODE_TIME, TBP_MODES } tbp_mode;

static inline const char *tbp_mode_name(tbp_mode mode)
{
    static const char *const names[TBP_MODES] = {"count", "launches", "time"};
    return names[mode];
}

/* TBP_MODES if there is none. */
static inline tbp_mode tbp_mode_named(const char *name)
{
    tbp_mode mode = 0;
    while (mode < TBP_MODES && strcmp(tbp_mode_name(mode), name) != 0)
        mode++;
    return mode;
}

#define TBP_REMARK_NO_COUNT "it matches --no-count"

/* Stored in spools: never renumber. */
enum {
    TBP_CALL_MEMORY_INCOMPLETE = 1,
    TBP_CALL_HAS_ROWS = 2,       /* they follow */
    TBP_CALL_PASSED_OVER = 4,    /* it was not counted, but is taken to be like another */
    TBP_CALL_DURING_CAPTURE = 8, /* so it may have gone into a graph */
    TBP_CALL_EXTENDED = 16,      /* by cuLaunchKernelEx or a cooperative launch */
};

/* The Range Profiler's counters, most needed first. Stored in spools in this order. */
#define TBP_HARDWARE_COUNTERS(X)                                      \
    X(BLOCKS, "sm__ctas_launched.sum", "block")                       \
    X(WARP_INSTS, "smsp__inst_executed.sum", "inst")                  \
    X(DURATION, "gpu__time_duration.sum", "ns")                       \
    X(THREAD_INSTS, "smsp__thread_inst_executed_pred_on.sum", "inst") \
    X(SECTORS, "l1tex__t_sectors_pipe_lsu.sum", "sector")             \
    X(L2_SECTORS, "lts__t_sectors.sum", "sector")                     \
    X(DRAM_BYTES, "dram__bytes.sum", "byte")                          \
    X(CYCLES, "sm__cycles_elapsed.max", "cycle")                      \
    X(GLOBAL_LOADS, "smsp__inst_executed_op_global_ld.sum", "inst")   \
    X(GLOBAL_STORES, "smsp__inst_executed_op_global_st.sum", "inst")

#define TBP_HARDWARE_ID(id, name, unit) TBP_HARDWARE_##id,
enum { TBP_HARDWARE_COUNTERS(TBP_HARDWARE_ID) TBP_HARDWARE_COUNT };

#endif
