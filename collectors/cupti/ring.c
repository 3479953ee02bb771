/* SPDX-License-Identifier: BSD-2-Clause */
#include "collectors/cupti/ring.h"

/* Freeing device memory waits for the whole GPU, so the rows start large enough that it is rare. */
enum { SLOTS = 1024, USUAL_ROWS = 1 << 18 };

struct tbp_ring_slot {
    tbp_call call;
    tbp_habit *habit;
    bool was_refused;
    CUresult failure; /* of queueing its copy */
    CUevent done;
    size_t first_row;
    uint64_t rows_end; /* in the terms of rows_taken */
};

static tbp_ring_slot *slot_at(const tbp_ring *ring, uint64_t number)
{
    return &ring->slots[number % SLOTS];
}

static void list_without_counts(const tbp_ring *ring, tbp_ring_slot *slot, const char *why)
{
    slot->call.remark = tbp_keep_text(why);
    slot->call.flags &= ~(unsigned)TBP_CALL_MEMORY_INCOMPLETE;
    if (!slot->was_refused)
        tbp_spool_post(ring->spool, &slot->call);
}

/* With `draining` held. False if there is none, or if it is still running. */
static bool drain_oldest(tbp_ring *ring, bool waits)
{
    if (ring->drained == ring->added)
        return false;

    const tbp_api *api = ring->api;
    tbp_ring_slot *slot = slot_at(ring, ring->drained);
    CUresult result = slot->failure;
    if (!result)
        result = (waits ? api->cuEventSynchronize : api->cuEventQuery)(slot->done);
    if (result == CUDA_ERROR_NOT_READY)
        return false;

    if (result) {
        tbp_diag why = {0};
        tbp_driver_ok(api, result, "it failed on the GPU", &why);
        list_without_counts(ring, slot, why.error);
    } else if (!slot->was_refused) {
        tbp_spool_rows(ring->spool, slot->habit, slot->call, ring->host_rows + slot->first_row);
    }
    ring->rows_freed = slot->rows_end;
    ring->drained++;
    return true;
}

/* One launch at a time, so that a thread that needs room need not wait for all. */
static bool drain_one(tbp_ring *ring, bool waits)
{
    pthread_mutex_lock(&ring->draining);
    bool has_drained = drain_oldest(ring, waits);
    pthread_mutex_unlock(&ring->draining);
    return has_drained;
}

void tbp_ring_drain(tbp_ring *ring)
{
    for (uint64_t end = ring->added; ring->drained < end && drain_one(ring, false);)
        continue;
}

void tbp_ring_empty(tbp_ring *ring)
{
    while (drain_one(ring, true))
        continue;
}

void tbp_ring_abandon(tbp_ring *ring)
{
    pthread_mutex_lock(&ring->draining);
    for (; ring->drained < ring->added; ring->drained++)
        list_without_counts(ring, slot_at(ring, ring->drained), "it had not finished at the end");
    free(ring->slots);
    ring->slots = NULL;
    ring->capacity = 0;
    pthread_mutex_unlock(&ring->draining);
}

bool tbp_ring_is_filling(const tbp_ring *ring)
{
    return ring->added - ring->drained > SLOTS / 4 ||
           ring->rows_taken - ring->rows_freed > ring->capacity / 4;
}

static CUresult allocate(tbp_ring *ring, size_t capacity)
{
    const tbp_api *api = ring->api;
    size_t size = capacity * sizeof(tbp_counter_row);
    CUresult result = api->cuMemAlloc(&ring->device_rows, size);
    if (!result && (result = api->cuMemHostAlloc((void **)&ring->host_rows, size, 0)))
        api->cuMemFree(ring->device_rows);
    ring->capacity = result ? 0 : capacity;
    return result;
}

/* Frameworks take nearly all of a GPU's memory, so less must do. */
static bool grow(tbp_ring *ring, size_t rows, tbp_diag *diag)
{
    tbp_ring_empty(ring);
    if (ring->capacity) {
        ring->api->cuMemFree(ring->device_rows);
        ring->api->cuMemFreeHost(ring->host_rows);
    }

    size_t capacity = USUAL_ROWS;
    while (capacity < rows)
        capacity *= 2;
    ring->rows_freed = ring->rows_taken = 0;
    CUresult result;
    while ((result = allocate(ring, capacity)) == CUDA_ERROR_OUT_OF_MEMORY && capacity / 2 >= rows)
        capacity /= 2;
    return tbp_driver_ok(ring->api, result, "there is no room for its counters", diag);
}

/* A launch's rows lie together, so some at the end may go unused. */
static tbp_ring_slot *take_slot(tbp_ring *ring, size_t rows, tbp_diag *diag)
{
    if ((!ring->slots && !(ring->slots = tbp_alloc(SLOTS, sizeof *ring->slots, diag))) ||
        (rows > ring->capacity && !grow(ring, rows, diag)) || !ring->capacity)
        return NULL;

    size_t left = ring->capacity - ring->rows_taken % ring->capacity;
    uint64_t first = ring->rows_taken + (rows > left ? left : 0);
    while (ring->drained < ring->added && (ring->added - ring->drained == SLOTS ||
                                           first + rows - ring->rows_freed > ring->capacity))
        drain_one(ring, true);

    tbp_ring_slot *slot = slot_at(ring, ring->added);
    *slot = (tbp_ring_slot){
        .done = slot->done, .first_row = first % ring->capacity, .rows_end = first + rows};
    if (!slot->done &&
        !tbp_driver_ok(ring->api, ring->api->cuEventCreate(&slot->done, CU_EVENT_DISABLE_TIMING),
                       "making an event", diag))
        return NULL;
    return slot;
}

static CUdeviceptr rows_on_device(const tbp_ring *ring, const tbp_ring_slot *slot)
{
    return ring->device_rows + slot->first_row * sizeof(tbp_counter_row);
}

bool tbp_ring_arm(tbp_ring *ring, tbp_twin *twin, size_t blocks, CUstream stream, tbp_diag *diag)
{
    /* The host's rows are free until the launch ends, so they stage the twin's table. */
    size_t table_rows = tbp_twin_table_size(twin) / sizeof(tbp_counter_row) + 1;
    tbp_ring_slot *slot = take_slot(ring, TBP_MAX(blocks, table_rows), diag);
    if (!slot)
        return false;

    /* A twin has one table, so its launches in different streams take turns. */
    const tbp_api *api = ring->api;
    if (twin->last_ticket > ring->drained &&
        !tbp_driver_ok(
            api, api->cuStreamWaitEvent(stream, slot_at(ring, twin->last_ticket - 1)->done, 0),
            "ordering its launches", diag))
        return false;

    twin->last_ticket = ring->added + 1;
    if (tbp_twin_arm(api, twin, rows_on_device(ring, slot), blocks * sizeof(tbp_counter_row),
                     ring->host_rows + slot->first_row, stream, diag))
        return true;
    tbp_ring_add(ring, NULL, NULL, stream);
    return false;
}

/* Even a refused launch has queued work on its rows, and keeps them until that is done. */
void tbp_ring_add(tbp_ring *ring, const tbp_call *call, tbp_habit *habit, CUstream stream)
{
    tbp_ring_slot *slot = slot_at(ring, ring->added);
    slot->was_refused = !call;
    slot->habit = habit;
    if (call) {
        slot->call = *call;
        slot->failure = ring->api->cuMemcpyDtoHAsync(
            ring->host_rows + slot->first_row, rows_on_device(ring, slot),
            tbp_volume(call->facts.grid) * sizeof(tbp_counter_row), stream);
    }
    if (!slot->failure)
        slot->failure = ring->api->cuEventRecord(slot->done, stream);

    ring->rows_taken = slot->rows_end;
    ring->added++;
}
