/* Loading, scheduling and control flow. */
#include "tests/standin/machine.h"

#include <inttypes.h>
#include <string.h>

void give_up(const char *why, tbp_ptx_text what)
{
    fprintf(stderr, "PTX interpreter: %s: %.*s\n", why, TBP_PTX_SHOW(what));
    abort();
}

static void *allocate(size_t count, size_t size)
{
    void *memory = tbp_alloc(count, size, &(tbp_diag){0});
    if (!memory)
        abort();
    return memory;
}

static void *initial_value(const tbp_ptx_variable *variable)
{
    char *storage = allocate(variable->size, 1);
    tbp_ptx_text values = tbp_ptx_inside(variable->initializer);
    for (size_t at = 0; values.size; at += variable->element_size) {
        int64_t value;
        if (!tbp_ptx_integer(tbp_ptx_next_item(&values), &value))
            give_up("unsupported initial value", variable->name);
        memcpy(storage + at, &value, variable->element_size);
    }
    return storage;
}

bool program_load(program *loaded, const char *text, tbp_diag *diag)
{
    if (!tbp_ptx_parse(text, strlen(text), &loaded->ptx, diag))
        return false;
    const tbp_ptx_variables *variables = &loaded->ptx.variables;
    loaded->storage = allocate(variables->count, sizeof *loaded->storage);
    for (size_t i = 0; i < variables->count; i++)
        if (variables->items[i].space != TBP_PTX_SHARED)
            loaded->storage[i] = initial_value(&variables->items[i]);
    return true;
}

void program_free(program *loaded)
{
    for (size_t i = 0; i < loaded->ptx.variables.count; i++)
        free(loaded->storage[i]);
    free(loaded->storage);
    tbp_ptx_free(&loaded->ptx);
    loaded->storage = NULL;
}

/* Its variables start with its results and its parameters. */
static routine *routine_of(machine *m, const tbp_ptx_function *function)
{
    const tbp_ptx_module *ptx = &m->loaded->ptx;
    routine *code = &m->routines[function - ptx->functions.items];
    if (code->function)
        return code;
    tbp_diag diag = {0};
    code->function = function;
    bool ok = tbp_ptx_parse_body(ptx, function, &code->body, &diag) &&
              tbp_ptx_declare(ptx, function->results, &code->variables, &diag) &&
              tbp_ptx_declare(ptx, function->parameters, &code->variables, &diag);
    for (size_t i = 0; ok && i < code->body.count; i++)
        if (code->body.items[i].kind == TBP_PTX_DECLARATION)
            ok = tbp_ptx_declare(ptx, code->body.items[i].text, &code->variables, &diag);
    if (!ok)
        give_up(diag.error, function->name);
    return code;
}

static uint64_t *variable_in(frame *in, size_t index)
{
    if (index >= in->code->variables.count)
        give_up("too many arguments", in->code->function->name);
    return &in->registers[register_number(in->code, in->code->variables.items[index].name)];
}

static void call(machine *m, thread *lane, const tbp_ptx_statement *instruction)
{
    tbp_ptx_call parts = tbp_ptx_parse_call(instruction);
    const tbp_ptx_function *callee = tbp_ptx_find_function(&m->loaded->ptx, parts.callee);
    if (!callee || !callee->is_defined || lane->depth == DEPTH_MAX)
        give_up("unsupported call", parts.callee);
    frame *caller = top_frame(lane), *entered = &lane->frames[lane->depth++];
    *entered = (frame){.code = routine_of(m, callee)};
    for (size_t i = callee->results.size > 0; parts.arguments.size; i++)
        *variable_in(entered, i) =
            caller->registers[register_number(caller->code, tbp_ptx_next_item(&parts.arguments))];
}

static void return_from_call(thread *lane)
{
    frame *left = top_frame(lane);
    if (--lane->depth == 0)
        return;
    frame *caller = top_frame(lane);
    tbp_ptx_text result = tbp_ptx_parse_call(&caller->code->body.items[caller->at - 1]).results;
    if (result.size)
        caller->registers[register_number(caller->code, result)] = *variable_in(left, 0);
}

static size_t find_label(const routine *code, tbp_ptx_text name)
{
    for (size_t at = 0; at < code->body.count; at++)
        if (code->body.items[at].kind == TBP_PTX_LABEL &&
            tbp_ptx_compare(tbp_ptx_peek(code->body.items[at].text), name) == 0)
            return at;
    give_up("unknown label", name);
}

static void run_instruction(machine *m, group *g, const tbp_ptx_statement *instruction)
{
    uint64_t guards[WARP];
    read_operand(m, g, instruction->guard, guards);
    EACH_LANE (lane, g->active)
        if (!instruction->guard.size || (guards[lane] != 0) != instruction->guard_negated)
            g->on |= UINT32_C(1) << lane;
    m->warp_insts++;
    m->thread_insts += __builtin_popcount(g->on);
    m->barriers += instruction->operation == TBP_PTX_BARRIER;
    if (instruction->operation == TBP_PTX_COMPUTE || instruction->operation == TBP_PTX_ACCESS) {
        execute(m, g, instruction);
        return;
    }
    EACH_LANE (index, g->on) {
        thread *lane = &g->lanes[index];
        if (instruction->operation == TBP_PTX_BRANCH)
            top_frame(lane)->at = find_label(g->code, instruction->operands);
        else if (instruction->operation == TBP_PTX_CALL)
            call(m, lane, instruction);
        else if (instruction->operation == TBP_PTX_RETURN)
            return_from_call(lane);
        else if (instruction->operation == TBP_PTX_EXIT)
            lane->depth = 0;
        else if (instruction->operation == TBP_PTX_BARRIER)
            lane->at_barrier = true;
        else
            give_up("unsupported instruction", instruction->opcode);
    }
}

/* Lanes inside a call finish it first; then those furthest behind catch up. */
static int urgency(const thread *a, const thread *b)
{
    if (a->depth != b->depth)
        return a->depth - b->depth;
    for (int i = 0; i < a->depth; i++)
        if (a->frames[i].at != b->frames[i].at)
            return a->frames[i].at < b->frames[i].at ? 1 : -1;
    return 0;
}

/* False when no lane of the warp can go on. */
static bool step(machine *m, thread *lanes)
{
    group g = {.lanes = lanes};
    thread *first = NULL;
    for (int lane = 0; lane < WARP; lane++) {
        if (!lanes[lane].depth || lanes[lane].at_barrier)
            continue;
        int order = first ? urgency(&lanes[lane], first) : 1;
        if (order > 0) {
            first = &lanes[lane];
            g.active = 0;
        }
        g.active |= (uint32_t)(order >= 0) << lane;
    }
    if (!first)
        return false;
    g.code = top_frame(first)->code;
    size_t at = top_frame(first)->at;
    if (at == g.code->body.count)
        give_up("a function ends without ret", g.code->function->name);
    EACH_LANE (lane, g.active)
        top_frame(&lanes[lane])->at++;
    if (g.code->body.items[at].kind == TBP_PTX_INSTRUCTION)
        run_instruction(m, &g, &g.code->body.items[at]);
    return true;
}

static void run_block(machine *m, const frame *entry, thread *threads, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        threads[i] = (thread){.frames = {*entry}, .depth = 1, .number = i};
    for (bool any_waited = true; any_waited;) {
        for (unsigned first = 0; first < count; first += WARP)
            while (step(m, threads + first))
                continue;
        any_waited = false;
        for (unsigned i = 0; i < count; i++) {
            any_waited |= threads[i].at_barrier;
            threads[i].at_barrier = false;
        }
    }
}

static frame entry_frame(machine *m, const tbp_ptx_function *kernel)
{
    frame entry = {.code = routine_of(m, kernel)};
    tbp_ptx_text parameters = kernel->parameters;
    for (size_t i = 0; tbp_ptx_next_item(&parameters).size; i++) {
        uint64_t *value = variable_in(&entry, i);
        memcpy(value, m->shape->arguments[i], entry.code->variables.items[i].size);
    }
    return entry;
}

uint64_t interpret(const program *loaded, const tbp_ptx_function *kernel, const launch_shape *shape,
                   FILE *counts)
{
    machine *m = allocate(1, sizeof *m);
    m->loaded = loaded;
    m->shape = shape;
    m->routines = allocate(loaded->ptx.functions.count, sizeof *m->routines);
    unsigned size = shape->block[0] * shape->block[1] * shape->block[2];
    const unsigned *grid = shape->grid;
    thread *threads = allocate(size + WARP, sizeof *threads);
    frame entry = entry_frame(m, kernel);
    uint64_t total = 0;
    for (unsigned block = 0; block < grid[0] * grid[1] * grid[2]; block++) {
        m->block[0] = block % grid[0];
        m->block[1] = block / grid[0] % grid[1];
        m->block[2] = block / grid[0] / grid[1];
        m->thread_insts = m->warp_insts = m->sectors = m->mem_insts = m->barriers = 0;
        run_block(m, &entry, threads, size);
        total += m->warp_insts;
        if (counts)
            fprintf(counts, "%" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 "\n",
                    m->thread_insts, m->warp_insts, m->sectors, m->mem_insts, m->barriers);
    }
    for (size_t i = 0; i < loaded->ptx.functions.count; i++) {
        free(m->routines[i].body.items);
        free(m->routines[i].variables.items);
    }
    free(m->routines);
    free(m->placed.items);
    free(m);
    free(threads);
    return total;
}
