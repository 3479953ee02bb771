#include "tests/standin/arithmetic.h"

#include "tests/standin/interpreter.h"

integer_type type_of(tbp_ptx_text opcode)
{
    tbp_ptx_text last = {0};
    while (opcode.size)
        last = tbp_ptx_next_part(&opcode);
    unsigned bits = tbp_ptx_is(last, "pred") ? 1 : 8 * tbp_ptx_width_of(last);
    if (!bits || tbp_ptx_starts(last, "f"))
        give_up("unsupported type", last);
    return (integer_type){bits, tbp_ptx_starts(last, "s")};
}

uint64_t fit(uint64_t value, integer_type type)
{
    if (type.bits >= 64)
        return value;
    uint64_t high = UINT64_MAX << type.bits;
    return type.is_signed && value >> (type.bits - 1) & 1 ? value | high : value & ~high;
}

arithmetic decode_arithmetic(tbp_ptx_text opcode)
{
    static const char *const names[] = {
        [MOV] = "mov cvt", [ADD] = "add",   [SUB] = "sub", [MUL] = "mul", [MAD] = "mad",
        [AND] = "and",     [OR] = "or",     [XOR] = "xor", [NOT] = "not", [NEG] = "neg",
        [SELP] = "selp",   [POPC] = "popc", [SHL] = "shl", [SHR] = "shr", [SETP] = "setp",
    };
    tbp_ptx_text rest = opcode, name = tbp_ptx_next_part(&rest), detail = tbp_ptx_next_part(&rest);
    arithmetic made = {.from = type_of(opcode),
                       .to = type_of(tbp_ptx_is(name, "cvt") ? detail : opcode),
                       .holds_if = {tbp_ptx_is_one_of(detail, "ne lt le"),
                                    tbp_ptx_is_one_of(detail, "eq le ge"),
                                    tbp_ptx_is_one_of(detail, "ne gt ge")},
                       .and_c = tbp_ptx_has_part(rest, "and")};
    while (made.kind < SETP && !tbp_ptx_is_one_of(name, names[made.kind]))
        made.kind++;
    bool compares = made.holds_if[0] || made.holds_if[1] || made.holds_if[2];
    if (!tbp_ptx_is_one_of(name, names[made.kind]) || compares != (made.kind == SETP) ||
        tbp_ptx_is_one_of(detail, "hi cc sat") || tbp_ptx_has_part(rest, "or"))
        give_up("unsupported instruction", opcode);
    made.to.bits *= tbp_ptx_is(detail, "wide") ? 2 : 1;
    return made;
}

uint64_t compute(const arithmetic *operation, uint64_t a, uint64_t b, uint64_t c)
{
    bool is_signed = operation->from.is_signed;
    uint32_t shift = (uint32_t)b;
    a = fit(a, operation->from);
    b = fit(b, operation->from);
    int order = is_signed ? TBP_COMPARE((int64_t)a, (int64_t)b) : TBP_COMPARE(a, b);
    uint64_t signed_shifted = (uint64_t)((int64_t)a >> TBP_MIN(shift, 63u));
    const uint64_t results[] = {
        [MOV] = a,
        [ADD] = a + b,
        [SUB] = a - b,
        [MUL] = a * b,
        [MAD] = a * b + c,
        [AND] = a & b,
        [OR] = a | b,
        [XOR] = a ^ b,
        [NOT] = ~a,
        [NEG] = -a,
        [SELP] = c ? a : b,
        [POPC] = (uint64_t)__builtin_popcountll(a),
        [SHL] = shift < 64 ? a << shift : 0,
        [SHR] = is_signed    ? signed_shifted
                : shift < 64 ? a >> shift
                             : 0,
        [SETP] = operation->holds_if[order + 1] && (c || !operation->and_c),
    };
    return fit(results[operation->kind], operation->to);
}
