#include "core/trace/opcode.h"

#include "core/trace/scan.h"

#include <string.h>

enum { DEFAULT_WIDTH = 4, WIDTH_MAX = 1 << 10 };
enum { LOCAL_WINDOW = 16 << 10, KEPLER = 35 };

/* LD and ST have no space of their own: their address decides. */
#define SPACE_BY_ADDRESS TBP_SPACE_NONE

static const struct opcode {
    char name[16];
    tbp_operation operation;
    tbp_space space;
} opcodes[] = {
    {"LDG", TBP_OP_LOAD, TBP_SPACE_GLOBAL},
    {"STG", TBP_OP_STORE, TBP_SPACE_GLOBAL},
    {"LDS", TBP_OP_LOAD, TBP_SPACE_SHARED},
    {"STS", TBP_OP_STORE, TBP_SPACE_SHARED},
    {"BAR", TBP_OP_BARRIER, TBP_SPACE_NONE},
    {"EXIT", TBP_OP_EXIT, TBP_SPACE_NONE},
    {"BRA", TBP_OP_BRANCH, TBP_SPACE_NONE},
    {"RET", TBP_OP_RETURN, TBP_SPACE_NONE},
    {"BSYNC", TBP_OP_JOIN, TBP_SPACE_NONE},
    {"WARPSYNC", TBP_OP_JOIN, TBP_SPACE_NONE},
    {"SYNC", TBP_OP_JOIN, TBP_SPACE_NONE},
    {"BRK", TBP_OP_JOIN, TBP_SPACE_NONE},
    {"LDL", TBP_OP_LOAD, TBP_SPACE_LOCAL},
    {"STL", TBP_OP_STORE, TBP_SPACE_LOCAL},
    {"LD", TBP_OP_LOAD, SPACE_BY_ADDRESS},
    {"ST", TBP_OP_STORE, SPACE_BY_ADDRESS},
    {"LDSM", TBP_OP_LOAD, TBP_SPACE_SHARED},
    {"LDGSTS", TBP_OP_LOAD, TBP_SPACE_GLOBAL},
    {"ATOMG", TBP_OP_ATOMIC, TBP_SPACE_GLOBAL},
    {"ATOM", TBP_OP_ATOMIC, TBP_SPACE_GLOBAL},
    {"ATOMS", TBP_OP_ATOMIC, TBP_SPACE_SHARED},
    {"RED", TBP_OP_ATOMIC, TBP_SPACE_GLOBAL},
    {"REDG", TBP_OP_ATOMIC, TBP_SPACE_GLOBAL},
    {"UTMALDG", TBP_OP_BULK_COPY, TBP_SPACE_GLOBAL},
    {"UTMASTG", TBP_OP_BULK_COPY, TBP_SPACE_GLOBAL},
    {"UTMAPF", TBP_OP_BULK_COPY, TBP_SPACE_GLOBAL},
    {"UTMAREDG", TBP_OP_BULK_COPY, TBP_SPACE_GLOBAL},
    {"UBLKCP", TBP_OP_BULK_COPY, TBP_SPACE_GLOBAL},
    {"UBLKPF", TBP_OP_BULK_COPY, TBP_SPACE_GLOBAL},
    {"UBLKRED", TBP_OP_BULK_COPY, TBP_SPACE_GLOBAL},
    {"NANOSLEEP", TBP_OP_WAIT, TBP_SPACE_NONE},
    {"SYNCS", TBP_OP_WAIT, TBP_SPACE_NONE},
    {"ARRIVES", TBP_OP_WAIT, TBP_SPACE_NONE},
    {"REPLAY_START", TBP_OP_MARKER, TBP_SPACE_NONE},
    {"REPLAY_END", TBP_OP_MARKER, TBP_SPACE_NONE},
};

static const struct opcode *find_opcode(const char *text)
{
    static const struct opcode other = {"", TBP_OP_OTHER, TBP_SPACE_NONE};
    /* Arithmetic, the bulk of a trace, leaves here. */
    if (*text > 'E' && *text != 'L' && *text != 'N' && *text < 'R')
        return &other;
    char name[sizeof other.name] = "";
    for (size_t i = 0; i + 1 < sizeof name && tbp_scan_in_word(text[i]) && text[i] != '.'; i++)
        name[i] = text[i];
    for (size_t i = 0; i < TBP_COUNT_OF(opcodes); i++)
        if (memcmp(name, opcodes[i].name, sizeof name) == 0)
            return &opcodes[i];
    return &other;
}

/* From the opcode, as the simulator takes it, since NVBit has reported wrong widths. */
static uint64_t access_width(const char *opcode)
{
    for (const char *at = opcode; tbp_scan_in_word(*at);) {
        uint64_t bits;
        if (*at++ != '.')
            continue;
        at += *at == 'U';
        if (tbp_scan_digits(&at, &bits) && (*at == '.' || !tbp_scan_in_word(*at)))
            return TBP_MAX(TBP_MIN(bits / 8, (uint64_t)WIDTH_MAX), 1);
    }
    return DEFAULT_WIDTH;
}

tbp_space tbp_space_by_address(const tbp_trace_header *header, uint64_t address)
{
    if (header->arch == KEPLER)
        return TBP_SPACE_GLOBAL;
    if (!header->shared_base || !header->local_base ||
        (address >= header->shared_base && address < header->local_base))
        return TBP_SPACE_SHARED;
    return address - header->local_base < LOCAL_WINDOW ? TBP_SPACE_LOCAL : TBP_SPACE_GLOBAL;
}

/* Before Volta, a volatile load is marked CV. */
static bool is_volatile(const char *opcode)
{
    size_t size = strcspn(opcode, " \t");
    return memmem(opcode, size, ".STRONG.", strlen(".STRONG.")) ||
           memmem(opcode, size, ".CV", strlen(".CV"));
}

tbp_opcode tbp_opcode_meaning(const char *text)
{
    const struct opcode *found = find_opcode(text);
    tbp_opcode meaning = {found->operation, found->space,
                          .is_async_copy = strcmp(found->name, "LDGSTS") == 0};
    if (tbp_may_reach_memory(&meaning)) {
        meaning.width = access_width(text);
        meaning.may_poll = found->operation == TBP_OP_ATOMIC ||
                           (found->operation == TBP_OP_LOAD && is_volatile(text));
    }
    return meaning;
}

tbp_opcode_filter tbp_opcode_filter_new(void)
{
    tbp_opcode_filter filter = {0};
    for (size_t i = 0; i < TBP_COUNT_OF(opcodes); i++)
        filter.second_letters[opcodes[i].name[0] & 31] |= UINT32_C(1) << (opcodes[i].name[1] & 31);
    return filter;
}
