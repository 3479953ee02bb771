/* The interpreter's state, shared by its two halves. */
#ifndef TESTS_STANDIN_MACHINE_H
#define TESTS_STANDIN_MACHINE_H

#include "tests/standin/interpreter.h"

enum { WARP = 32, REGISTERS = 192, DEPTH_MAX = 3, LOCAL_SIZE = 256, SHARED_SIZE = 64 << 10 };

/* Where shared and local memory appear among generic addresses; no host pointer is that large. */
#define SHARED_WINDOW (UINT64_C(1) << 56)
#define LOCAL_WINDOW (UINT64_C(1) << 57)

/* Parameters are held as registers. Scopes are ignored, as nvcc reuses a name only after its use.
 */
typedef struct {
    const tbp_ptx_function *function;
    tbp_ptx_body body;
    tbp_ptx_variables variables;
    tbp_ptx_text registers[REGISTERS]; /* named on first use */
    size_t register_count;
} routine;

typedef struct {
    routine *code;
    size_t at;
    uint64_t registers[REGISTERS];
} frame;

typedef struct {
    frame frames[DEPTH_MAX];
    int depth; /* 0 once it has left */
    bool at_barrier;
    unsigned number;
    unsigned char local[LOCAL_SIZE];
} thread;

typedef struct {
    tbp_ptx_text name;
    uint64_t offset;
} placement;

typedef struct {
    const program *loaded;
    const launch_shape *shape;
    routine *routines; /* one for each function of the module */
    TBP_VECTOR(placement) placed;
    uint64_t shared_used, local_used;
    unsigned block[3];
    unsigned char shared[SHARED_SIZE];
    uint64_t thread_insts, warp_insts, sectors, mem_insts, barriers;
} machine;

/* Lanes of one warp that are at the same instruction. */
typedef struct {
    thread *lanes;
    uint32_t active, on; /* `on` leaves out those that are predicated off */
    routine *code;
} group;

/* NOLINTBEGIN(bugprone-macro-parentheses): `lane` is being declared. */
#define EACH_LANE(lane, mask)                   \
    for (int lane = 0; (lane) < WARP; (lane)++) \
        if ((mask) >> (lane)&1)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline frame *top_frame(thread *lane)
{
    return &lane->frames[lane->depth - 1];
}

size_t register_number(routine *code, tbp_ptx_text name);
void read_operand(machine *m, const group *g, tbp_ptx_text operand, uint64_t values[WARP]);

/* Any instruction that does not change where a lane is. */
void execute(machine *m, const group *g, const tbp_ptx_statement *instruction);

#endif
