/* What an opcode says of its instruction. Private to this folder. */
#ifndef TBP_TRACE_OPCODE_H
#define TBP_TRACE_OPCODE_H

#include "core/trace/instruction.h"

/* The digit before an access's addresses. */
enum { TBP_ADDRESSES_LISTED, TBP_ADDRESSES_STRIDED, TBP_ADDRESSES_DELTAS };

typedef struct {
    tbp_operation operation;
    tbp_space space;    /* none for LD and ST too, whose address decides */
    uint64_t width;     /* bytes a lane, if it may reach memory */
    bool is_async_copy; /* LDGSTS, which a raw trace has twice: shared address, then global */
    bool may_poll;
} tbp_opcode;

/* The text is ended by a blank. */
tbp_opcode tbp_opcode_meaning(const char *text);

static inline bool tbp_is_lane_access(const tbp_opcode *opcode)
{
    return opcode->operation >= TBP_OP_LOAD && opcode->operation <= TBP_OP_ATOMIC;
}

static inline bool tbp_may_reach_memory(const tbp_opcode *opcode)
{
    return tbp_is_lane_access(opcode) && opcode->space != TBP_SPACE_SHARED;
}

tbp_space tbp_space_by_address(const tbp_trace_header *header, uint64_t address);

static inline tbp_space tbp_space_of(const tbp_opcode *opcode, const tbp_trace_header *header,
                                     uint64_t first_address)
{
    return opcode->space ? opcode->space : tbp_space_by_address(header, first_address);
}

/* Rules out most opcodes that mean TBP_OP_OTHER by their first two letters. */
typedef struct {
    uint32_t second_letters[32];
} tbp_opcode_filter;

tbp_opcode_filter tbp_opcode_filter_new(void);

static inline bool tbp_opcode_may_be_notable(const tbp_opcode_filter *filter, const char *text)
{
    return filter->second_letters[text[0] & 31] >> (text[1] & 31) & 1;
}

#endif
