#include "core/trace/operands.h"

#include "core/trace/scan.h"

enum { BANKS = 32, BANK_BYTES = 4 };

static void scan_registers(const char **at, tbp_operands *operands)
{
    uint64_t listed = 0, number;
    tbp_scan_decimal(at, &listed);
    for (; listed; listed--) {
        const char *digits = *at + 1;
        if (**at == 'R' && tbp_scan_digits(&digits, &number) && number < TBP_REGISTERS &&
            operands->count < TBP_OPERANDS_MAX)
            operands->numbers[operands->count++] = (unsigned char)number;
        tbp_scan_skip(at, 1);
    }
}

/* Lanes that read one word share a pass; different words in one bank do not. */
static unsigned count_passes(const char *at, unsigned lanes)
{
    enum { LISTED, STRIDED };
    uint64_t width, mode, address, step = 0, words[BANKS][TBP_WARP_LANES];
    unsigned depths[BANKS] = {0}, deepest = 1;
    if (!tbp_scan_decimal(&at, &width) || !tbp_scan_decimal(&at, &mode) ||
        !tbp_scan_hex(&at, &address) || (mode == STRIDED && !tbp_scan_signed(&at, &step)))
        return deepest;
    for (unsigned lane = 0; lane < lanes; lane++) {
        uint64_t word = address / BANK_BYTES, bank = word % BANKS;
        unsigned depth = 0;
        while (depth < depths[bank] && words[bank][depth] != word)
            depth++;
        words[bank][depth] = word;
        depths[bank] += depth == depths[bank];
        deepest = TBP_MAX(deepest, depths[bank]);
        if (mode != STRIDED &&
            !(mode == LISTED ? tbp_scan_hex(&at, &address) : tbp_scan_signed(&at, &step)))
            break;
        address += step;
    }
    return deepest;
}

tbp_operands tbp_operands_of(const tbp_trace_header *header, const char *text,
                             const tbp_instruction *instruction)
{
    tbp_operands operands = {0};
    tbp_scan_skip(&text, header->has_line_numbers ? 3 : 2); /* and the PC and the mask */
    scan_registers(&text, &operands);
    operands.written = operands.count;
    tbp_scan_skip(&text, 1);
    scan_registers(&text, &operands);
    if (instruction->space == TBP_SPACE_SHARED)
        operands.bank_passes = count_passes(text, instruction->lanes);
    return operands;
}
