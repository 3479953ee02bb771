#include "core/trace/moves.h"

#include "core/trace/opcode.h"
#include "core/trace/scan.h"

#include <inttypes.h>
#include <string.h>

int tbp_compare_moves(const void *left, const void *right)
{
    const tbp_move *a = left, *b = right;
    if (a->warp != b->warp)
        return TBP_COMPARE(a->warp, b->warp);
    return a->line != b->line ? TBP_COMPARE(a->line, b->line) : TBP_COMPARE(a->to, b->to);
}

/* The tracer's shorter forms need not fit the new addresses, so all of them are listed. */
static void write_access(const char *line, const tbp_instruction *access, const tbp_move *first,
                         const tbp_move *end, FILE *file)
{
    const char *rest = access->address_text;
    fprintf(file, "%.*s%d", (int)(rest - line), line, TBP_ADDRESSES_LISTED);

    for (unsigned lane = 0; lane < access->lanes; lane++) {
        uint64_t address = tbp_lane_address(access, lane), moved = address;
        for (const tbp_move *move = first; move < end; move++)
            if (address - move->from < move->size)
                moved = move->to + (address - move->from);
        fprintf(file, " 0x%" PRIx64, moved);
    }

    tbp_scan_skip(&rest, 1 + (access->is_strided ? 2 : access->lanes));
    fprintf(file, " %s\n", rest);
}

void tbp_write_moved(const tbp_trace_header *header, size_t columns, tbp_span lines,
                     const tbp_move *moves, size_t move_count, FILE *file)
{
    size_t next = 0;
    char *end = lines.data + lines.size;
    for (uint64_t number = 0; lines.data < end; number++) {
        char *line = lines.data, *newline = memchr(line, '\n', (size_t)(end - line));
        lines.data = newline + 1;
        *newline = '\0';

        size_t first = next;
        while (next < move_count && moves[next].line == number)
            next++;

        const char *text = line;
        tbp_instruction access;
        if (next > first && tbp_scan_skip(&text, columns) &&
            !tbp_instruction_parse(header, text, &access) && access.space == TBP_SPACE_GLOBAL &&
            access.operation != TBP_OP_BULK_COPY)
            write_access(line, &access, moves + first, moves + next, file);
        else
            fprintf(file, "%s\n", line);
    }
}
