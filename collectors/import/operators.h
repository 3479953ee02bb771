/*
 * PyTorch's operators, with the shapes of their inputs. Two launches of a kernel from like
 * operators do the same work, which their grids alone do not show: a GEMM's hides its K.
 */
#ifndef TBP_IMPORT_OPERATORS_H
#define TBP_IMPORT_OPERATORS_H

#include "core/base/records.h"

typedef struct {
    uint64_t process, thread, start, end;
    uint64_t id;        /* may be unknown */
    uint64_t signature; /* the caller's number for its name and shapes */
} tbp_operator;

typedef TBP_RECORDS(tbp_operator) tbp_operator_list;

typedef struct {
    tbp_operator_list all;
    tbp_series outer; /* how far back the operator is that each runs in; unknown for none */
    uint32_t *by_id;
} tbp_operators;

/* After the last has been added. */
bool tbp_operators_index(tbp_operators *operators, tbp_diag *diag);

/* Both give a signature, or unknown. Of those open at a time, the innermost counts. */
uint64_t tbp_operator_at(const tbp_operators *operators, uint64_t process, uint64_t thread,
                         uint64_t time);
uint64_t tbp_operator_with_id(const tbp_operators *operators, uint64_t process, uint64_t id);

void tbp_operators_free(tbp_operators *operators);

#endif
