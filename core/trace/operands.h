/* The parts of a trace line that only timing needs: registers, and shared memory's addresses. */
#ifndef TBP_TRACE_OPERANDS_H
#define TBP_TRACE_OPERANDS_H

#include "core/trace/instruction.h"

enum { TBP_REGISTERS = 255, TBP_OPERANDS_MAX = 8 };

/* The zero register, and any that is not a general one, is left out. */
typedef struct {
    unsigned written, count; /* the written ones come first */
    unsigned char numbers[TBP_OPERANDS_MAX];
    unsigned bank_passes; /* of a shared access: 1 without bank conflicts */
} tbp_operands;

/* For a line that tbp_instruction_parse has read into `instruction`. */
tbp_operands tbp_operands_of(const tbp_trace_header *header, const char *text,
                             const tbp_instruction *instruction);

#endif
