/* SPDX-License-Identifier: BSD-2-Clause */
#include "core/ptx/opcode.h"

#include "core/base/memory.h"

/* PTX ISA 9.0. A newer instruction might branch or touch memory, so it is not guessed at. */
static const struct {
    tbp_ptx_operation operation;
    const char *names;
} instructions[] = {
    {TBP_PTX_ACCESS, "ld st atom red ldu"},
    {TBP_PTX_BRANCH, "bra brx"},
    {TBP_PTX_CALL, "call"},
    {TBP_PTX_RETURN, "ret"},
    {TBP_PTX_EXIT, "exit"},
    {TBP_PTX_BARRIER, "bar barrier"},
    {TBP_PTX_ASYNC_COPY, "cp"},
    {TBP_PTX_OPAQUE_ACCESS, "tex tld4 suld sust sured wmma multimem tensormap"},
    {TBP_PTX_COMPUTE,
     "mov add mul mad fma setp cvt cvta sub and or xor not shl shr selp abs activemask addc alloca "
     "applypriority bfe bfi bfind bmsk brev brkpt clusterlaunchcontrol clz cnot copysign cos "
     "createpolicy discard div dp2a dp4a elect ex2 fence fns getctarank griddepcontrol isspacep "
     "istypep ldmatrix lg2 lop3 mad24 madc mapa match max mbarrier membar min mma movmatrix mul24 "
     "nanosleep neg pmevent popc prefetch prefetchu prmt rcp redux rem rsqrt sad set setmaxnreg "
     "shf shfl sin slct sqrt stackrestore stacksave stmatrix subc suq szext tanh tcgen05 testp "
     "trap txq vabsdiff vabsdiff2 vabsdiff4 vadd vadd2 vadd4 vavrg2 vavrg4 vmad vmax vmax2 vmax4 "
     "vmin vmin2 vmin4 vote vset vset2 vset4 vshl vshr vsub vsub2 vsub4 wgmma"},
};

static bool is_plain_after_all(tbp_ptx_operation operation, tbp_ptx_text opcode)
{
    switch (operation) {
    case TBP_PTX_BARRIER:
        return tbp_ptx_has_part(opcode, "warp") || tbp_ptx_has_part(opcode, "cluster");
    case TBP_PTX_ACCESS:
        return tbp_ptx_has_part(opcode, "bulk"); /* fills shared memory */
    case TBP_PTX_ASYNC_COPY:
        return !tbp_ptx_has_part(opcode, "global"); /* commits, waits and arrivals */
    case TBP_PTX_OPAQUE_ACCESS:
        return tbp_ptx_has_part(opcode, "mma") || tbp_ptx_space_of(opcode) == TBP_PTX_SHARED;
    default:
        return false;
    }
}

tbp_ptx_operation tbp_ptx_operation_of(tbp_ptx_text opcode)
{
    tbp_ptx_text rest = opcode, name = tbp_ptx_next_part(&rest);
    for (size_t i = 0; i < TBP_COUNT_OF(instructions); i++) {
        tbp_ptx_operation operation = instructions[i].operation;
        if (!tbp_ptx_is_one_of(name, instructions[i].names))
            continue;
        if (is_plain_after_all(operation, opcode))
            return TBP_PTX_COMPUTE;
        if (operation == TBP_PTX_ASYNC_COPY && tbp_ptx_has_part(opcode, "bulk"))
            return TBP_PTX_OPAQUE_ACCESS;
        return operation;
    }
    return TBP_PTX_UNKNOWN;
}

bool tbp_ptx_has_part(tbp_ptx_text word, const char *part)
{
    while (word.size)
        if (tbp_ptx_is(tbp_ptx_next_part(&word), part))
            return true;
    return false;
}

tbp_ptx_space tbp_ptx_space_of(tbp_ptx_text word)
{
    static const char *const names[] = {
        [TBP_PTX_REGISTER] = "reg",
        [TBP_PTX_GLOBAL] = "global",
        [TBP_PTX_CONSTANT] = "const",
        [TBP_PTX_LOCAL] = "local",
        [TBP_PTX_SHARED] = "shared shared::cta shared::cluster",
        [TBP_PTX_PARAMETER] = "param param::entry param::func",
    };
    while (word.size) {
        tbp_ptx_text part = tbp_ptx_next_part(&word);
        for (tbp_ptx_space space = TBP_PTX_REGISTER; space < TBP_COUNT_OF(names); space++)
            if (tbp_ptx_is_one_of(part, names[space]))
                return space;
    }
    return TBP_PTX_GENERIC;
}

unsigned tbp_ptx_width_of(tbp_ptx_text word)
{
    static const char *const types[] = {
        "b8 u8 s8", "b16 u16 s16 f16 bf16", "b32 u32 s32 f32 f16x2 bf16x2", "b64 u64 s64 f64",
        "b128",
    };
    unsigned size = 0, length = 1;
    while (word.size) {
        tbp_ptx_text part = tbp_ptx_next_part(&word);
        if (tbp_ptx_is_one_of(part, "v2 v4 v8"))
            length = part.start[1] - '0';
        for (unsigned i = 0; i < TBP_COUNT_OF(types); i++)
            if (tbp_ptx_is_one_of(part, types[i]))
                size = 1u << i;
    }
    return size * length;
}
