/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A context's counted launches that have not been spooled yet. Each counts into rows of its own on
 * the GPU, and its stream then copies those to pinned memory and records an event. So the thread
 * that launches waits only when the ring is full.
 */
#ifndef TBP_CUPTI_RING_H
#define TBP_CUPTI_RING_H

#include "collectors/cupti/twin.h"

typedef struct tbp_ring_slot tbp_ring_slot;

/* One thread at a time adds to it, under the context's lock. Any may drain it. */
typedef struct {
    const tbp_api *api;
    tbp_spool *spool;
    pthread_mutex_t draining;

    tbp_ring_slot *slots;
    _Atomic uint64_t added, drained; /* launches */

    CUdeviceptr device_rows;
    tbp_counter_row *host_rows;
    size_t capacity;
    uint64_t rows_taken; /* these two only rise, and wrap round the capacity */
    _Atomic uint64_t rows_freed;
} tbp_ring;

/* Queues what must precede the twin's launch, in the current context. */
bool tbp_ring_arm(tbp_ring *ring, tbp_twin *twin, size_t blocks, CUstream stream, tbp_diag *diag);

/* Queues what must follow it. `call` is NULL if the launch was refused; `habit` may be NULL. */
void tbp_ring_add(tbp_ring *ring, const tbp_call *call, tbp_habit *habit, CUstream stream);

bool tbp_ring_is_filling(const tbp_ring *ring);

/* Spools the launches that have finished. */
void tbp_ring_drain(tbp_ring *ring);
/* Waits for all. Only for the thread that adds. */
void tbp_ring_empty(tbp_ring *ring);

/* Lists the rest without counts, and forgets the ring's memory. It does not call the driver. */
void tbp_ring_abandon(tbp_ring *ring);

#endif
