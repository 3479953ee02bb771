#include "core/model/l2.h"

#include "core/base/random.h"
#include "core/model/model.h"

enum { USUAL_WAYS = 16, ROW_LINES = 16, CHANNEL_LINES = 2 /* before the next channel's turn */ };

/* The sectors that wait for a channel before its slices of L2 stall. */
enum { QUEUED_SECTORS = 128 };

static bool init_tags(tbp_l2 *l2, size_t bytes, tbp_diag *diag)
{
    const tbp_geometry *geometry = &l2->geometry;
    if (l2->is_mapped)
        return tbp_tags_init(&l2->tags, tbp_geometry_sets(geometry), geometry->ways, false, diag);

    size_t sets = bytes / TBP_LINE_BYTES / USUAL_WAYS;
    return tbp_tags_init(&l2->tags, TBP_MAX(sets, 1), sets ? USUAL_WAYS : 0, true, diag);
}

bool tbp_l2_init(tbp_l2 *l2, const tbp_geometry *geometry, const tbp_parameters *parameters,
                 tbp_diag *diag)
{
    const double *values = parameters->values;
    size_t channels = (size_t)values[TBP_CHANNELS];
    size_t slices = channels * (size_t)values[TBP_SLICES_PER_CHANNEL];
    *l2 = (tbp_l2){
        .is_mapped = geometry != NULL,
        .port_cycles = tbp_shared_cost(TBP_L2, parameters) * (double)slices,
        .bus_cycles = tbp_shared_cost(TBP_DRAM, parameters) * (double)channels,
        .row_cycles = tbp_shared_cost(TBP_DRAM_ROWS, parameters) * (double)channels,
        .hit_latency = tbp_load_latency(parameters, TBP_IN_L2),
        .miss_latency = tbp_load_latency(parameters, TBP_IN_DRAM),
        .port_free_at = tbp_alloc(slices, sizeof(double), diag),
        .bus_free_at = tbp_alloc(channels, sizeof(double), diag),
        .row_free_at = tbp_alloc(channels, sizeof(double), diag),
    };
    if (!l2->port_free_at || !l2->bus_free_at || !l2->row_free_at ||
        !tbp_tags_init(&l2->rows, channels, (size_t)values[TBP_DRAM_BANKS], false, diag))
        return false;

    if (geometry)
        l2->geometry = *geometry;
    return init_tags(l2, (size_t)values[TBP_GPU_L2_BYTES], diag) &&
           (l2->last_victims = tbp_alloc(l2->tags.sets, sizeof(uint64_t), diag));
}

void tbp_l2_free(tbp_l2 *l2)
{
    tbp_tags_free(&l2->tags);
    tbp_tags_free(&l2->rows);
    free(l2->last_victims);
    free(l2->port_free_at);
    free(l2->bus_free_at);
    free(l2->row_free_at);
    *l2 = (tbp_l2){0};
}

size_t tbp_l2_set_of(const tbp_l2 *l2, uint64_t line)
{
    return l2->is_mapped ? tbp_geometry_set_of(&l2->geometry, line) : tbp_tags_set(&l2->tags, line);
}

static tbp_way *oldest_in(const tbp_tags *tags, size_t set)
{
    return tbp_tags_victim(tags, set, UINT64_MAX, &(uint64_t){0});
}

static void write_bytes(tbp_way *way, const tbp_request *request)
{
    for (int sector = 0; sector < TBP_LINE_SECTORS; sector++) {
        way->bytes[sector] |= request->bytes[sector];
        if (way->bytes[sector] == UINT32_MAX)
            way->readable |= 1U << sector;
    }
}

void tbp_l2_access(tbp_l2 *l2, const tbp_request *request, tbp_operation operation,
                   tbp_l2_outcome *outcome)
{
    tbp_way nowhere = {0}, *way = tbp_tags_find(&l2->tags, request->line);
    outcome->set = tbp_l2_set_of(l2, request->line);
    outcome->has_hit_line = way != NULL;
    if (!way)
        way = l2->tags.ways ? oldest_in(&l2->tags, outcome->set) : &nowhere;

    outcome->before = *way;
    outcome->written_back = outcome->has_hit_line ? 0 : way->written;
    outcome->is_narrow_miss = false;
    if (!outcome->has_hit_line && way != &nowhere) {
        uint64_t *victim = &l2->last_victims[outcome->set];
        outcome->is_narrow_miss = *victim == request->line + 1;
        *victim = way->is_valid ? way->line + 1 : 0;
        tbp_tags_replace(&l2->tags, way, request->line);
    }

    bool stores = operation == TBP_OP_STORE;
    outcome->missed = request->sectors & ~(way->readable | (stores ? way->written : 0));
    outcome->fetched = stores ? 0 : outcome->missed;
    outcome->dirtied = operation == TBP_OP_LOAD ? 0 : request->sectors & ~way->written;
    way->readable |= outcome->fetched;
    way->written |= outcome->dirtied;
    if (stores)
        write_bytes(way, request);
}

bool tbp_l2_opens_row(tbp_l2 *l2, uint64_t line)
{
    uint64_t channels = l2->rows.sets, channel = line / CHANNEL_LINES % channels;
    uint64_t row = line / (ROW_LINES * channels) * channels + channel;
    if (tbp_tags_find(&l2->rows, row))
        return false;

    if (l2->rows.ways)
        tbp_tags_replace(&l2->rows, oldest_in(&l2->rows, channel), row);
    return true;
}

/* Takes the next turn at a server, and gives the cycle at which it is over. */
static double take_turn(double *free_at, double now, double cycles)
{
    return *free_at = TBP_MAX(*free_at, now) + cycles;
}

static double transfer(tbp_l2 *l2, size_t channel, uint64_t line, unsigned sectors, double now)
{
    double opened = now;
    if (tbp_l2_opens_row(l2, line))
        opened = take_turn(&l2->row_free_at[channel], now, l2->row_cycles);

    double cycles = tbp_sector_count(sectors) * l2->bus_cycles;
    double moved = take_turn(&l2->bus_free_at[channel], now, cycles);
    return TBP_MAX(opened, moved);
}

/*
 * With equal latencies, blocks would run in convoys for many epochs, and such chance would pass for
 * a trait of the program. The golden ratio spreads successive replies evenly.
 */
static double jitter(tbp_l2 *l2)
{
    static const double SHARE_OF_A_HIT = 0.3, GOLDEN = 0.6180339887498949;
    l2->phase += l2->phase + GOLDEN < 1 ? GOLDEN : GOLDEN - 1;
    return SHARE_OF_A_HIT * l2->hit_latency * (l2->phase - 0.5);
}

void tbp_l2_serve(tbp_l2 *l2, const tbp_request *request, uint64_t now, tbp_l2_outcome *outcome)
{
    size_t set = l2->is_even ? tbp_scramble(request->line) % l2->tags.sets : outcome->set;
    size_t slice = set / l2->geometry.sets_per_slice;
    size_t channel = slice / l2->geometry.slices_per_channel;
    double cycles = tbp_sector_count(request->sectors) * l2->port_cycles;
    double taken = take_turn(&l2->port_free_at[slice], (double)now, cycles), done = taken;

    if (outcome->written_back) {
        double written = transfer(l2, channel, outcome->before.line, outcome->written_back, taken);
        done = TBP_MAX(done, written - QUEUED_SECTORS * l2->bus_cycles);
    }
    done += l2->hit_latency;

    if (outcome->fetched) {
        done = transfer(l2, channel, request->line, outcome->fetched, taken) + l2->miss_latency;
        tbp_tags_peek(&l2->tags, request->line)->last_arrival = (uint64_t)done;
    } else if (outcome->has_hit_line) {
        done = TBP_MAX(done, (double)outcome->before.last_arrival);
    }
    outcome->done_at = (uint64_t)(done + jitter(l2));
}

/* A sector that is there is only cleaned, and does not become younger. */
static void copy_sector(tbp_l2 *l2, uint32_t address)
{
    uint64_t line = address / TBP_LINE_BYTES;
    unsigned sector = 1U << address % TBP_LINE_BYTES / TBP_SECTOR_BYTES;
    tbp_way *way = tbp_tags_peek(&l2->tags, line);
    if (!way) {
        way = oldest_in(&l2->tags, tbp_l2_set_of(l2, line));
        tbp_tags_replace(&l2->tags, way, line);
    } else if (!((way->readable | way->written) & sector)) {
        tbp_tags_find(&l2->tags, line);
    }

    way->readable |= sector;
    way->written &= ~sector;
}

void tbp_l2_copy(tbp_l2 *l2, uint64_t address, uint64_t size)
{
    /* By then every line has been replaced, so what came before leaves no mark. */
    enum { FILLS = 4 };
    uint64_t that_matters = FILLS * l2->tags.sets * l2->tags.ways * TBP_LINE_BYTES;
    uint64_t offset = (size - TBP_MIN(size, that_matters)) / TBP_SECTOR_BYTES * TBP_SECTOR_BYTES;

    for (; l2->geometry.takes_copies && offset < size; offset += TBP_SECTOR_BYTES)
        copy_sector(l2, (uint32_t)(address + offset));
}
