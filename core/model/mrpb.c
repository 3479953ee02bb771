#include "core/model/mrpb.h"

struct tbp_queue {
    size_t head, length;
};

struct tbp_queued {
    tbp_access access;
    uint64_t leaves_at;
};

tbp_mrpb_design tbp_mrpb_design_of(const tbp_parameters *parameters)
{
    const double *values = parameters->values;
    return (tbp_mrpb_design){
        .entries = (size_t)values[TBP_QUEUE_ENTRIES],
        .latency = (uint64_t)values[TBP_BUFFER_LATENCY],
        .signature = (tbp_signature)values[TBP_SIGNATURE],
        .drain = (tbp_drain)values[TBP_DRAIN],
        .is_greedy = values[TBP_GREEDY] != 0,
        .flushes = values[TBP_FLUSH] != 0,
    };
}

bool tbp_mrpb_init(tbp_mrpb *buffer, const tbp_mrpb_design *design, size_t blocks,
                   size_t warps_per_block, tbp_diag *diag)
{
    const size_t counts[] = {[TBP_BY_WARP] = blocks * warps_per_block,
                             [TBP_BY_BLOCK] = blocks,
                             [TBP_BY_WARP_IN_BLOCK] = warps_per_block};
    size_t count = counts[design->signature];
    *buffer =
        (tbp_mrpb){*design, warps_per_block, count, .last_drained = count - 1, .flushed = count};
    return (buffer->queues = tbp_alloc(count, sizeof *buffer->queues, diag)) &&
           (buffer->entries = tbp_alloc(count * design->entries, sizeof *buffer->entries, diag));
}

void tbp_mrpb_free(tbp_mrpb *buffer)
{
    free(buffer->queues);
    free(buffer->entries);
}

static struct tbp_queued *entry_of(const tbp_mrpb *buffer, size_t queue, size_t position)
{
    size_t size = buffer->design.entries;
    return &buffer->entries[queue * size + (buffer->queues[queue].head + position) % size];
}

static size_t queue_of(const tbp_mrpb *buffer, size_t warp)
{
    if (buffer->design.signature == TBP_BY_WARP)
        return warp;
    return buffer->design.signature == TBP_BY_BLOCK ? warp / buffer->warps_per_block
                                                    : warp % buffer->warps_per_block;
}

tbp_mrpb_answer tbp_mrpb_offer(tbp_mrpb *buffer, const tbp_access *access, uint64_t now)
{
    const tbp_mrpb_design *design = &buffer->design;
    size_t number = queue_of(buffer, access->warp);
    struct tbp_queue *queue = &buffer->queues[number];
    bool is_unqueued =
        !design->entries || (design->flushes && access->step->operation != TBP_OP_LOAD);
    if (is_unqueued && !queue->length)
        return TBP_MRPB_GOES_AROUND;
    if (is_unqueued || queue->length == design->entries) {
        buffer->flushed = design->flushes ? number : buffer->queue_count;
        return TBP_MRPB_REFUSED;
    }
    *entry_of(buffer, number, queue->length++) =
        (struct tbp_queued){*access, now + design->latency};
    buffer->held++;
    return TBP_MRPB_QUEUED;
}

static bool is_ready(const tbp_mrpb *buffer, size_t queue, uint64_t now)
{
    return queue < buffer->queue_count && buffer->queues[queue].length &&
           entry_of(buffer, queue, 0)->leaves_at <= now;
}

static size_t choose(const tbp_mrpb *buffer, uint64_t now)
{
    size_t count = buffer->queue_count, chosen = count;
    if (is_ready(buffer, buffer->flushed, now))
        return buffer->flushed;
    if (buffer->design.is_greedy && buffer->queues[buffer->last_drained].length)
        return buffer->last_drained;
    size_t first = buffer->design.drain == TBP_DRAIN_ROUND_ROBIN ? buffer->last_drained + 1 : 0;
    for (size_t i = first; i < first + count; i++) {
        size_t queue = i < count ? i : i - count;
        if (!is_ready(buffer, queue, now))
            continue;
        if (buffer->design.drain != TBP_DRAIN_LONGEST)
            return queue;
        if (chosen == count || buffer->queues[queue].length > buffer->queues[chosen].length)
            chosen = queue;
    }
    return chosen;
}

bool tbp_mrpb_drain(tbp_mrpb *buffer, uint64_t now, tbp_access *access)
{
    size_t number = buffer->held ? choose(buffer, now) : buffer->queue_count;
    if (!is_ready(buffer, number, now))
        return false;
    struct tbp_queue *queue = &buffer->queues[number];
    *access = entry_of(buffer, number, 0)->access;
    queue->head = (queue->head + 1) % buffer->design.entries;
    queue->length--;
    buffer->held--;
    buffer->last_drained = number;
    buffer->flushed = buffer->queue_count;
    return true;
}
