/*
 * The L2 that all SMs share, and the DRAM behind it. Lines are sectored and written back. A store
 * fetches nothing, so a sector that is partly written misses when it is read. Each slice of L2, and
 * each channel's bus and row opening, serves requests in turn, which gives a rough clock.
 */
#ifndef TBP_MODEL_L2_H
#define TBP_MODEL_L2_H

#include "core/model/geometry.h"
#include "core/model/program.h"
#include "core/model/tags.h"

typedef struct {
    tbp_geometry geometry;
    bool is_mapped; /* as by a simulator; otherwise lines are spread by a hash of our own */
    bool is_even;   /* lines queue at any slice of L2, to show what crowding on a few costs */
    tbp_tags tags, rows;
    uint64_t *last_victims; /* by set: the line, plus one */

    /* In core cycles. */
    double port_cycles, bus_cycles, row_cycles, hit_latency, miss_latency;
    double *port_free_at, *bus_free_at, *row_free_at;
    double phase; /* of the jitter, from 0 to 1 */
} tbp_l2;

/* What came of a request. The unsigned fields are sectors, a bit each. */
typedef struct {
    size_t set;
    tbp_way before; /* the line itself on a hit, or else the way that it replaced */
    bool has_hit_line;
    bool is_narrow_miss; /* with one more way, it would have found the line */
    unsigned missed, fetched, dirtied, written_back;
    uint64_t done_at;
} tbp_l2_outcome;

/* `geometry` is NULL where only L2's size is known. Free it even after a failure. */
bool tbp_l2_init(tbp_l2 *l2, const tbp_geometry *geometry, const tbp_parameters *parameters,
                 tbp_diag *diag);
void tbp_l2_free(tbp_l2 *l2);

size_t tbp_l2_set_of(const tbp_l2 *l2, uint64_t line);
void tbp_l2_access(tbp_l2 *l2, const tbp_request *request, tbp_operation operation,
                   tbp_l2_outcome *outcome);

/* Queues what the request moves, and fills in `done_at`. */
void tbp_l2_serve(tbp_l2 *l2, const tbp_request *request, uint64_t now, tbp_l2_outcome *outcome);

/* Whether DRAM must open a row for the line, given the last few that its channel has used. */
bool tbp_l2_opens_row(tbp_l2 *l2, uint64_t line);

/* A host-to-device copy. As in Accel-Sim, addresses are cut to 32 bits and nothing is written back.
 */
void tbp_l2_copy(tbp_l2 *l2, uint64_t address, uint64_t size);

#endif
