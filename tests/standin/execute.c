/* Operands, memory, and the instructions that work across a warp. */
#include "tests/standin/arithmetic.h"
#include "tests/standin/machine.h"

#include <string.h>

size_t register_number(routine *code, tbp_ptx_text name)
{
    for (size_t i = 0; i < code->register_count; i++)
        if (code->registers[i].size == name.size &&
            code->registers[i].start[name.size - 1] == name.start[name.size - 1] &&
            tbp_ptx_compare(code->registers[i], name) == 0)
            return i;
    if (code->register_count == REGISTERS || !tbp_ptx_find_variable(&code->variables, name))
        give_up("an undeclared register, or too many", name);
    code->registers[code->register_count] = name;
    return code->register_count++;
}

static uint64_t place(machine *m, const tbp_ptx_variable *variable)
{
    for (size_t i = 0; i < m->placed.count; i++)
        if (m->placed.items[i].name.start == variable->name.start)
            return m->placed.items[i].offset;
    if (!variable->size) /* dynamic shared memory */
        return SHARED_SIZE / 2;
    uint64_t *used = variable->space == TBP_PTX_LOCAL ? &m->local_used : &m->shared_used;
    placement made = {variable->name, *used};
    *used += (variable->size + 15) / 16 * 16;
    if (!TBP_PUSH(&m->placed, made, &(tbp_diag){0}))
        give_up("out of memory", variable->name);
    return made.offset;
}

static bool read_special(const machine *m, const thread *lane, tbp_ptx_text name, uint64_t *value)
{
    const unsigned *size = m->shape->block, n = lane->number;
    unsigned position[] = {n % size[0], n / size[0] % size[1], n / size[0] / size[1]};
    tbp_ptx_text stem = tbp_ptx_next_part(&name);
    const unsigned *vector = tbp_ptx_is(stem, "%tid")      ? position
                             : tbp_ptx_is(stem, "%ntid")   ? size
                             : tbp_ptx_is(stem, "%ctaid")  ? m->block
                             : tbp_ptx_is(stem, "%nctaid") ? m->shape->grid
                                                           : NULL;
    if (vector)
        *value = vector[name.start[1] - 'x'];
    else
        *value = tbp_ptx_is(stem, "%laneid") ? n % WARP : (UINT64_C(1) << n % WARP) - 1;
    return vector || tbp_ptx_is_one_of(stem, "%laneid %lanemask_lt");
}

static void read_name(machine *m, const group *g, tbp_ptx_text name, uint64_t values[WARP])
{
    const tbp_ptx_variables *outer = &m->loaded->ptx.variables;
    const tbp_ptx_variable *variable = tbp_ptx_find_variable(&g->code->variables, name);
    if (variable && (variable->space == TBP_PTX_REGISTER || variable->space == TBP_PTX_PARAMETER)) {
        size_t number = register_number(g->code, name);
        EACH_LANE (lane, g->active)
            values[lane] = top_frame(&g->lanes[lane])->registers[number];
        return;
    }
    variable = variable ? variable : tbp_ptx_find_variable(outer, name);
    EACH_LANE (lane, g->active) {
        if (variable && (variable->space == TBP_PTX_SHARED || variable->space == TBP_PTX_LOCAL))
            values[lane] = place(m, variable);
        else if (variable)
            values[lane] = (uintptr_t)m->loaded->storage[variable - outer->items];
        else if (!read_special(m, &g->lanes[lane], name, &values[lane]))
            give_up("unknown name", name);
    }
}

void read_operand(machine *m, const group *g, tbp_ptx_text operand, uint64_t values[WARP])
{
    tbp_ptx_address sum = {0};
    memset(values, 0, WARP * sizeof *values);
    if (operand.size && !tbp_ptx_parse_address(operand, &sum))
        give_up("unsupported operand", operand);
    if (sum.base.size)
        read_name(m, g, sum.base, values);
    EACH_LANE (lane, g->active)
        values[lane] += (uint64_t)sum.offset;
}

static void write_register(const group *g, tbp_ptx_text name, const uint64_t values[WARP])
{
    size_t number = register_number(g->code, name);
    EACH_LANE (lane, g->on)
        top_frame(&g->lanes[lane])->registers[number] = values[lane];
}

static tbp_ptx_space resolve_generic(uint64_t *address)
{
    uint64_t window = *address & (SHARED_WINDOW | LOCAL_WINDOW);
    *address -= window;
    return window == SHARED_WINDOW ? TBP_PTX_SHARED : window ? TBP_PTX_LOCAL : TBP_PTX_GLOBAL;
}

typedef struct {
    uint64_t numbers[WARP * 4];
    size_t count;
} sector_set;

static void touch(sector_set *set, uint64_t address)
{
    for (size_t i = 0; i < set->count; i++)
        if (set->numbers[i] == address / 32)
            return;
    set->numbers[set->count++] = address / 32;
}

static unsigned char *locate(machine *m, thread *lane, tbp_ptx_space space, uint64_t address,
                             unsigned size, sector_set *touched)
{
    if (space == TBP_PTX_GENERIC)
        space = resolve_generic(&address);
    if (address % size || (space == TBP_PTX_SHARED && address + size > SHARED_SIZE) ||
        (space == TBP_PTX_LOCAL && address + size > LOCAL_SIZE))
        give_up("bad address", top_frame(lane)->code->function->name);
    for (uint64_t byte = address; byte < address + size; byte++) {
        if (space == TBP_PTX_GLOBAL)
            touch(touched, byte);
        else if (space == TBP_PTX_LOCAL)
            touch(touched, LOCAL_WINDOW + (byte / 4 * WARP + lane->number % WARP) * 4);
    }
    if (space == TBP_PTX_SHARED || space == TBP_PTX_LOCAL)
        return (space == TBP_PTX_SHARED ? m->shared : lane->local) + address;
    return (unsigned char *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}

static void move_parameter(machine *m, const group *g, const tbp_ptx_statement *instruction)
{
    tbp_ptx_text rest = instruction->operands, to = tbp_ptx_next_item(&rest);
    integer_type type = type_of(instruction->opcode);
    tbp_ptx_address place;
    uint64_t values[WARP];
    tbp_ptx_text from = tbp_ptx_next_item(&rest);
    if (!tbp_ptx_parse_address(tbp_ptx_starts(to, "[") ? to : from, &place) || place.offset)
        give_up("unsupported parameter", instruction->text);
    read_operand(m, g, from, values);
    EACH_LANE (lane, g->on)
        values[lane] = fit(values[lane], type);
    write_register(g, tbp_ptx_starts(to, "[") ? place.base : to, values);
}

static void access_memory(machine *m, const group *g, const tbp_ptx_statement *instruction)
{
    tbp_ptx_text rest = instruction->operands, results = {0};
    integer_type type = type_of(instruction->opcode);
    tbp_ptx_space space = tbp_ptx_space_of(instruction->opcode);
    if (!tbp_ptx_starts(rest, "["))
        results = tbp_ptx_inside(tbp_ptx_next_item(&rest));
    uint64_t addresses[WARP], given[WARP], found[WARP] = {0};
    read_operand(m, g, tbp_ptx_next_item(&rest), addresses);
    tbp_ptx_text inputs = tbp_ptx_inside(tbp_ptx_next_item(&rest));
    bool writes = inputs.size, adds = tbp_ptx_has_part(instruction->opcode, "add");
    if (writes && !adds && !tbp_ptx_starts(instruction->opcode, "st."))
        give_up("unsupported atomic", instruction->opcode);
    unsigned size = type.bits / 8;
    sector_set touched = {0};
    for (unsigned offset = 0; offset < tbp_ptx_width_of(instruction->opcode); offset += size) {
        read_operand(m, g, tbp_ptx_next_item(&inputs), given);
        EACH_LANE (lane, g->on) {
            unsigned char *at =
                locate(m, &g->lanes[lane], space, addresses[lane] + offset, size, &touched);
            memcpy(&found[lane], at, size);
            found[lane] = fit(found[lane], type);
            if (writes)
                memcpy(at, &(uint64_t){given[lane] + (adds ? found[lane] : 0)}, size);
        }
        if (results.size)
            write_register(g, tbp_ptx_next_item(&results), found);
    }
    m->sectors += touched.count;
    m->mem_insts += touched.count > 0;
}

static uint64_t convert_address(tbp_ptx_text opcode, uint64_t address)
{
    tbp_ptx_space space = tbp_ptx_space_of(opcode);
    if (tbp_ptx_starts(opcode, "isspacep"))
        return resolve_generic(&address) == space;
    uint64_t window = space == TBP_PTX_SHARED  ? SHARED_WINDOW
                      : space == TBP_PTX_LOCAL ? LOCAL_WINDOW
                                               : 0;
    return tbp_ptx_has_part(opcode, "to") ? address - window : address + window;
}

/* A ballot is true where the value is; a match, where it equals the lane's own. */
static uint32_t poll(const group *g, const uint64_t values[WARP], uint64_t wanted, uint64_t members)
{
    uint32_t lanes = 0;
    if (members != g->on)
        give_up("a vote would wait for absent lanes", g->code->function->name);
    EACH_LANE (lane, g->on)
        lanes |= (uint32_t)(values[lane] == wanted) << lane;
    return lanes;
}

void execute(machine *m, const group *g, const tbp_ptx_statement *instruction)
{
    tbp_ptx_text opcode = instruction->opcode, rest = instruction->operands;
    if (instruction->operation == TBP_PTX_ACCESS) {
        (tbp_ptx_space_of(opcode) == TBP_PTX_PARAMETER ? move_parameter
                                                       : access_memory)(m, g, instruction);
        return;
    }
    tbp_ptx_text targets = tbp_ptx_next_item(&rest), target = tbp_ptx_next(&targets);
    uint64_t a[WARP], b[WARP], c[WARP], results[WARP] = {0}, in_range[WARP] = {0};
    read_operand(m, g, tbp_ptx_next_item(&rest), a);
    read_operand(m, g, tbp_ptx_next_item(&rest), b);
    read_operand(m, g, tbp_ptx_next_item(&rest), c);
    if (tbp_ptx_is(opcode, "activemask.b32")) {
        EACH_LANE (lane, g->on)
            results[lane] = g->on;
    } else if (tbp_ptx_is_one_of(opcode, "vote.sync.ballot.b32 match.any.sync.b64")) {
        EACH_LANE (lane, g->on)
            results[lane] = poll(g, a, *opcode.start == 'v' ? 1 : a[lane], b[lane]);
    } else if (tbp_ptx_is(opcode, "shfl.sync.down.b32")) {
        EACH_LANE (lane, g->on) {
            in_range[lane] = lane + b[lane] <= (c[lane] & (WARP - 1));
            results[lane] = a[in_range[lane] ? lane + b[lane] : (uint64_t)lane];
        }
    } else if (tbp_ptx_starts(opcode, "cvta.") || tbp_ptx_starts(opcode, "isspacep.")) {
        EACH_LANE (lane, g->on)
            results[lane] = convert_address(opcode, a[lane]);
    } else {
        arithmetic operation = decode_arithmetic(opcode);
        EACH_LANE (lane, g->on)
            results[lane] = compute(&operation, a[lane], b[lane], c[lane]);
    }
    write_register(g, target, results);
    if (tbp_ptx_accept(&targets, "|"))
        write_register(g, tbp_ptx_next(&targets), in_range);
}
