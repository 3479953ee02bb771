/* The instructions that need nothing but one lane's values. */
#ifndef TESTS_STANDIN_ARITHMETIC_H
#define TESTS_STANDIN_ARITHMETIC_H

#include "core/ptx/token.h"

typedef struct {
    unsigned bits;
    bool is_signed;
} integer_type;

/* The type that ends an opcode. */
integer_type type_of(tbp_ptx_text opcode);
/* Cuts a value to the type, and extends it again by the type's sign. */
uint64_t fit(uint64_t value, integer_type type);

typedef struct {
    enum { MOV, ADD, SUB, MUL, MAD, AND, OR, XOR, NOT, NEG, SELP, POPC, SHL, SHR, SETP } kind;
    integer_type from, to;
    bool holds_if[3]; /* a is less than, equal to, greater than b */
    bool and_c;
} arithmetic;

arithmetic decode_arithmetic(tbp_ptx_text opcode);
uint64_t compute(const arithmetic *operation, uint64_t a, uint64_t b, uint64_t c);

#endif
