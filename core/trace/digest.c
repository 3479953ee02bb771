#include "core/trace/digest.h"

#include "core/trace/marks.h"
#include "core/trace/opcode.h"
#include "core/trace/touches.h"

enum { MASK_DIGITS = 8, PC_DIGITS_MAX = 16, OPCODE_SLOT_BITS = 7 };

typedef struct {
    char text[TBP_MARKS_SEEN];
    size_t size;
    tbp_opcode meaning;
} known_opcode;

struct tbp_digest_memory {
    tbp_bytes maps;
    tbp_opcode_filter filter;
    known_opcode opcodes[1 << OPCODE_SLOT_BITS];
    tbp_touches touches;
};

typedef struct {
    tbp_marks marks;
    tbp_digest_order order;
    tbp_digest *digest;
    struct tbp_digest_memory *memory;
} reader;

/* One instruction. Its fields are checked to end before `end` only after they have been read. */
typedef struct {
    size_t end, opcode, opcode_size;
    uint32_t mask;
    bool has_width;
} line;

TBP_INLINE bool skip_numbers(const tbp_marks *marks, size_t *at, size_t count)
{
    size_t start = *at;
    uint64_t blanks = tbp_marks_at(marks, TBP_MARK_BLANK, start);
    uint64_t others = tbp_marks_at(marks, TBP_MARK_NOT_DIGIT, start) & ~blanks;
    /* No number of this many characters, blanks among them, is too long for the line reader. */
    size_t room = 2 * count + 17;
    return !count || (!(blanks & 1) && tbp_marks_skip(marks, at, count) &&
                      *at - start <= TBP_MIN(room, tbp_marks_first(others)));
}

/* Words within one look at the marks, which spares each a wait for the one before. */
typedef struct {
    const char *text;
    uint64_t blanks; /* those not yet passed */
    size_t at;
} words;

TBP_INLINE void pass_words(words *in, size_t count)
{
    while (--count)
        in->blanks &= in->blanks - 1;
    in->at = tbp_marks_first(in->blanks) + 1;
    in->blanks &= in->blanks - 1;
}

/* For a word that is known to be digits. Unknown if it is empty or long. */
TBP_INLINE uint64_t read_number(words *in)
{
    const char *digits = in->text + in->at;
    pass_words(in, 1);
    size_t count = (size_t)(in->text + in->at - 1 - digits);
    return count - 1 < 8 ? tbp_decimal_word(digits, count) : TBP_UNKNOWN;
}

TBP_INLINE bool read_place(const reader *in, size_t *at, tbp_digest_run *run)
{
    const tbp_trace_header *header = in->order.header;
    words place = {in->marks.text + *at, tbp_marks_at(&in->marks, TBP_MARK_BLANK, *at), 0};
    uint64_t others = tbp_marks_at(&in->marks, TBP_MARK_NOT_DIGIT, *at) & ~place.blanks;
    uint64_t x = read_number(&place);
    uint64_t y = read_number(&place);
    uint64_t z = read_number(&place);
    uint64_t warp = read_number(&place);
    *at += place.at;
    if (place.at > tbp_marks_first(others) || x >= header->grid[0] || y >= header->grid[1] ||
        z >= header->grid[2])
        return false;
    run->block = (uint32_t)(x + header->grid[0] * (y + header->grid[1] * z));
    run->warp = (uint32_t)warp;
    return warp < header->warps_per_block;
}

TBP_INLINE bool read_mask(const tbp_marks *marks, size_t *at, uint32_t *mask)
{
    uint64_t not_hex = tbp_marks_at(marks, TBP_MARK_NOT_HEX, *at);
    size_t pc_digits = tbp_marks_first(not_hex);
    if (pc_digits - 1 >= PC_DIGITS_MAX || !tbp_marks_step(marks, at, pc_digits) ||
        (uint8_t)(not_hex >> pc_digits >> 1))
        return false;

    const char *digits = marks->text + *at;
    *mask = tbp_load_word(digits) == TBP_EACH_BYTE('f')
                ? UINT32_MAX
                : (uint32_t)tbp_hex_word(digits, MASK_DIGITS);
    return tbp_marks_step(marks, at, MASK_DIGITS);
}

TBP_INLINE bool pass_registers(words *in)
{
    size_t count = (size_t)(unsigned char)in->text[in->at] - '0';
    if (count > 9 || in->text[in->at + 1] != ' ')
        return false;
    pass_words(in, count + 1);
    return true;
}

/* Up to and including the width of the access. */
TBP_INLINE bool read_fields(const tbp_marks *marks, size_t *at, line *fields)
{
    if (!read_mask(marks, at, &fields->mask))
        return false;

    words in = {marks->text + *at, tbp_marks_at(marks, TBP_MARK_BLANK, *at), 0};
    if (!pass_registers(&in) || in.text[in.at] < 'A')
        return false;

    fields->opcode = *at + in.at;
    pass_words(&in, 1);
    fields->opcode_size = *at + in.at - 1 - fields->opcode;
    if (!pass_registers(&in))
        return false;

    size_t width = in.at;
    pass_words(&in, 1);
    size_t digits = in.at - 1 - width;
    fields->has_width = in.text[width] != '0';

    bool is_number =
        fields->has_width
            ? digits - 1 < 8 && digits == tbp_marks_distance(marks, TBP_MARK_NOT_DIGIT, *at + width)
            : digits == 1;
    *at += in.at;
    return is_number && in.at <= TBP_MARKS_SEEN && *at <= fields->end + 1;
}

static const tbp_opcode *meaning_of(known_opcode *known, const char *text, size_t size)
{
    uint64_t ends = (uint32_t)tbp_load_word(text) | tbp_load_word(text + size - 2) << 48;
    known += (ends + (size << 32)) * 0x9e3779b97f4a7c15 >> (64 - OPCODE_SLOT_BITS);
    if (known->size != size || memcmp(known->text, text, size) != 0) {
        memcpy(known->text, text, known->size = size);
        known->meaning = tbp_opcode_meaning(text);
    }
    return &known->meaning;
}

TBP_INLINE bool read_addresses(const tbp_marks *marks, size_t *at, tbp_instruction *access)
{
    uint64_t *addresses = access->addresses;
    int mode = marks->text[*at] - '0';
    if (!tbp_marks_step(marks, at, 1) || !tbp_marks_address(marks, at, &addresses[0]))
        return false;

    access->is_strided = mode == TBP_ADDRESSES_STRIDED;
    if (access->is_strided)
        return tbp_marks_signed(marks, at, &access->stride);
    if (mode == TBP_ADDRESSES_LISTED) {
        for (unsigned lane = 1; lane < access->lanes; lane++)
            if (!tbp_marks_address(marks, at, &addresses[lane]))
                return false;
        return true;
    }

    uint64_t address = addresses[0], delta;
    for (unsigned lane = 1; lane < access->lanes; lane++) {
        if (!tbp_marks_signed(marks, at, &delta))
            return false;
        addresses[lane] = address += delta;
    }
    return mode == TBP_ADDRESSES_DELTAS;
}

TBP_INLINE bool count_access(const reader *in, size_t at, const line *fields,
                             const tbp_opcode *opcode, tbp_run_counts *counts)
{
    tbp_instruction access;
    access.lanes = (unsigned)__builtin_popcount(fields->mask);
    access.width = opcode->width;
    if (!read_addresses(&in->marks, &at, &access) || at > fields->end + 1)
        return false;

    access.space = tbp_space_of(opcode, in->order.header, access.addresses[0]);
    if (!tbp_reaches_memory(&access))
        return true;

    if (in->order.counts_accesses) {
        uint32_t sectors = tbp_touches_add(&in->memory->touches, &access, &in->digest->pages);
        if (!sectors)
            return false;
        counts->mem_insts++;
        counts->mem_requests += sectors;
    }
    counts->wild_accesses += tbp_is_wild_access(&access);
    counts->address_sum += (uint32_t)access.addresses[0];
    counts->may_poll |= opcode->may_poll;
    return true;
}

/* Changes nothing unless it succeeds. */
TBP_INLINE bool count_notable(const reader *in, size_t at, const line *fields,
                              tbp_run_counts *counts)
{
    const tbp_opcode *opcode =
        meaning_of(in->memory->opcodes, in->marks.text + fields->opcode, fields->opcode_size);
    if (opcode->operation == TBP_OP_BULK_COPY || opcode->operation == TBP_OP_MARKER ||
        (opcode->is_async_copy && in->order.columns.has_place))
        return false;

    if (opcode->operation == TBP_OP_EXIT)
        counts->exiting_lanes = fields->mask;
    counts->barriers += opcode->operation == TBP_OP_BARRIER && fields->mask;
    if (tbp_is_jump(opcode->operation))
        counts->jumping_lanes = fields->mask;
    counts->returns = opcode->operation == TBP_OP_RETURN && fields->mask;
    counts->joins = opcode->operation == TBP_OP_JOIN;
    counts->waits |= opcode->operation == TBP_OP_WAIT;
    bool has_addresses = fields->mask && fields->has_width && tbp_may_reach_memory(opcode);
    if (has_addresses && !count_access(in, at, fields, opcode, counts))
        return false;

    if (opcode->is_async_copy)
        counts->async_lanes += (uint32_t)__builtin_popcount(fields->mask);
    return true;
}

/* `at` is past the line's columns. Changes nothing unless it succeeds. */
TBP_INLINE bool count_instruction(const reader *in, size_t at, size_t end, tbp_run_counts *counts)
{
    line fields = {.end = end};
    if ((in->order.header->has_line_numbers && !skip_numbers(&in->marks, &at, 1)) ||
        !read_fields(&in->marks, &at, &fields) ||
        (fields.mask & ~counts->active_lanes && counts->warp_insts) ||
        (tbp_opcode_may_be_notable(&in->memory->filter, in->marks.text + fields.opcode) &&
         !count_notable(in, at, &fields, counts)))
        return false;

    counts->warp_insts++;
    counts->thread_insts += (uint32_t)__builtin_popcount(fields.mask);
    counts->active_lanes |= fields.mask;
    return true;
}

/* Instructions without columns, until a lane exits, jumps or joins, or another lane comes in. */
TBP_INLINE void read_bare_run(const reader *in, size_t at, tbp_digest_run *run)
{
    tbp_run_counts counts = {0};
    run->start = (uint32_t)at;
    while (!(counts.exiting_lanes | counts.jumping_lanes | counts.joins)) {
        size_t end = tbp_marks_next(&in->marks, TBP_MARK_STOP, at);
        if (in->marks.text[end] != '\n' || !count_instruction(in, at, end, &counts))
            break;
        at = end + 1;
    }
    run->counts = counts;
    run->end = (uint32_t)(at - 1);
}

TBP_INLINE void read_line_with_columns(const reader *in, size_t at, tbp_digest_run *run)
{
    const tbp_trace_columns *columns = &in->order.columns;
    size_t end = tbp_marks_next(&in->marks, TBP_MARK_STOP, at);
    tbp_run_counts counts = {0};
    if (in->marks.text[end] == '\n' && (!columns->has_place || read_place(in, &at, run)) &&
        skip_numbers(&in->marks, &at, columns->cluster + columns->others))
        count_instruction(in, at, end, &counts);
    run->counts = counts;
    run->start = (uint32_t)at;
    run->end = (uint32_t)end;
}

TBP_INLINE bool read_runs(const reader *shared, tbp_simd simd, tbp_diag *diag)
{
    const reader in = *shared; /* a copy that no store can change, so it stays in registers */
    size_t size = in.digest->text.count;
    bool is_bare = !in.order.columns.has_place && !in.order.columns.others;
    tbp_marks_set(in.marks, size, simd);
    for (size_t at = 0; at < size;) {
        if (in.digest->runs.count == in.digest->runs.capacity &&
            !TBP_RESERVE(&in.digest->runs, in.digest->runs.count + 1, diag))
            return false;

        tbp_digest_run *run = &in.digest->runs.items[in.digest->runs.count++];
        if (is_bare)
            read_bare_run(&in, at, run);
        else
            read_line_with_columns(&in, at, run);

        if (!run->counts.warp_insts) {
            size_t end = tbp_marks_next(&in.marks, TBP_MARK_STOP, at);
            while (in.marks.text[end] != '\n')
                end = tbp_marks_next(&in.marks, TBP_MARK_STOP, end + 1);
            run->start = (uint32_t)at;
            run->end = (uint32_t)end;
        }
        at = (size_t)run->end + 1;
    }
    return true;
}

TBP_PORTABLE_CODE static bool read_portably(const reader *in, tbp_diag *diag)
{
    return read_runs(in, TBP_SIMD_PORTABLE, diag);
}

TBP_AVX2_CODE static bool read_with_avx2(const reader *in, tbp_diag *diag)
{
    return read_runs(in, TBP_SIMD_AVX2, diag);
}

bool tbp_digest_text(tbp_digest *digest, const tbp_digest_order *order, tbp_diag *diag)
{
    size_t size = digest->text.count, map_size = tbp_marks_size(size);
    if (!digest->memory) {
        if (!(digest->memory = tbp_alloc(1, sizeof *digest->memory, diag)))
            return false;
        digest->memory->filter = tbp_opcode_filter_new();
    }
    if (!TBP_RESERVE(&digest->text, size + TBP_MARKS_PADDING, diag) ||
        !TBP_RESERVE(&digest->memory->maps, TBP_MARK_COUNT * map_size, diag))
        return false;

    memset(digest->text.items + size, 0, TBP_MARKS_PADDING);
    reader in = {{.text = (const char *)digest->text.items}, *order, digest, digest->memory};
    for (size_t mark = 0; mark < TBP_MARK_COUNT; mark++)
        in.marks.maps[mark] = digest->memory->maps.items + mark * map_size;
    digest->runs.count = digest->pages.count = 0;
    return (order->simd == TBP_SIMD_AVX2 ? read_with_avx2 : read_portably)(&in, diag) &&
           (!order->counts_accesses ||
            tbp_touches_flush(&digest->memory->touches, &digest->pages, diag));
}

void tbp_digest_free(tbp_digest *digest)
{
    if (digest->memory)
        free(digest->memory->maps.items);
    free(digest->memory);
    free(digest->text.items);
    free(digest->runs.items);
    free(digest->pages.items);
}
