/* One line of a trace: a warp instruction, its lanes and their addresses. */
#ifndef TBP_TRACE_INSTRUCTION_H
#define TBP_TRACE_INSTRUCTION_H

#include "core/trace/header.h"

enum { TBP_SECTOR_BYTES = 32 };

typedef enum {
    TBP_OP_OTHER,
    TBP_OP_LOAD,
    TBP_OP_STORE,
    TBP_OP_ATOMIC,
    TBP_OP_BULK_COPY, /* Hopper's tensor memory accelerator */
    TBP_OP_BARRIER,
    TBP_OP_BRANCH,
    TBP_OP_RETURN,
    TBP_OP_JOIN, /* where diverged lanes wait for the others */
    TBP_OP_WAIT, /* sleeps, or works on a barrier that lies in memory */
    TBP_OP_EXIT,
    TBP_OP_MARKER, /* brackets a spin loop; not an instruction */
} tbp_operation;

/* Constant, texture and surface accesses count as TBP_OP_OTHER, in no space. */
typedef enum { TBP_SPACE_NONE, TBP_SPACE_GLOBAL, TBP_SPACE_LOCAL, TBP_SPACE_SHARED } tbp_space;

typedef struct {
    uint64_t pc;
    uint32_t mask;      /* bit 0 is lane 0; may be 0 */
    unsigned lanes;     /* the bits set in it */
    const char *opcode; /* inside the line, and ended by a blank */
    tbp_operation operation;
    bool is_async_copy; /* LDGSTS */
    bool may_poll;      /* an atomic or a volatile load, which sees what others write */
    tbp_space space;    /* none when no lane is active */

    /* For global and local accesses only. Read the addresses with tbp_lane_address. */
    uint64_t width;           /* bytes a lane, or all the bytes of a bulk copy */
    const char *address_text; /* inside the line, from the digit that gives their form */
    bool is_strided;
    uint64_t stride; /* two's complement */
    uint64_t addresses[TBP_WARP_LANES];
} tbp_instruction;

/* `text` is a tbp_trace_line's. Gives NULL, or the name of the field that it could not read. */
const char *tbp_instruction_parse(const tbp_trace_header *header, const char *text,
                                  tbp_instruction *instruction);

static inline bool tbp_reaches_memory(const tbp_instruction *instruction)
{
    return instruction->space == TBP_SPACE_GLOBAL || instruction->space == TBP_SPACE_LOCAL;
}

/* Its first lane is at 0, or past the 57 bits of any machine. A program would have faulted there.
 */
static inline bool tbp_is_wild_access(const tbp_instruction *instruction)
{
    return instruction->space == TBP_SPACE_GLOBAL && (instruction->addresses[0] - 1) >> 57;
}

static inline bool tbp_is_jump(tbp_operation operation)
{
    return operation == TBP_OP_BRANCH || operation == TBP_OP_RETURN;
}

/* Counts active lanes only, from 0. */
static inline uint64_t tbp_lane_address(const tbp_instruction *instruction, unsigned active_lane)
{
    return instruction->is_strided ? instruction->addresses[0] + active_lane * instruction->stride
                                   : instruction->addresses[active_lane];
}

/* The sectors that a global or local access touches, as rising, disjoint runs. Gives how many. */
size_t tbp_instruction_sectors(const tbp_instruction *instruction, tbp_range runs[TBP_WARP_LANES]);

#endif
