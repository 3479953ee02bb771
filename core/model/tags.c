#include "core/model/tags.h"

bool tbp_tags_init(tbp_tags *tags, size_t sets, size_t ways, bool is_hashed, tbp_diag *diag)
{
    *tags = (tbp_tags){.sets = sets, .ways = ways, .is_hashed = is_hashed};
    return (tags->lines = tbp_alloc(sets * ways, sizeof *tags->lines, diag)) &&
           (tags->states = tbp_alloc(sets * ways, sizeof *tags->states, diag));
}

void tbp_tags_free(tbp_tags *tags)
{
    free(tags->lines);
    free(tags->states);
}

/* The hash moves each run of `sets` lines as a whole, so neighbours still get different sets. */
static size_t first_way(const tbp_tags *tags, uint64_t line)
{
    uint64_t shift = tags->is_hashed ? line / tags->sets * UINT64_C(0x9e3779b97f4a7c15) >> 40 : 0;
    return (line + shift) % tags->sets * tags->ways;
}

tbp_way *tbp_tags_find(tbp_tags *tags, uint64_t line)
{
    for (size_t way = first_way(tags, line), end = way + tags->ways; way < end; way++)
        if (tags->lines[way] == line + 1) {
            tags->states[way].used = ++tags->uses;
            return &tags->states[way];
        }
    return NULL;
}

tbp_way *tbp_tags_victim(const tbp_tags *tags, uint64_t line, uint64_t now, uint64_t *free_at)
{
    tbp_way *victim = NULL, *way = &tags->states[first_way(tags, line)];
    uint64_t soonest = UINT64_MAX, oldest = UINT64_MAX;
    for (const tbp_way *end = way + tags->ways; way < end && oldest; way++) {
        if (way->last_arrival > now) {
            soonest = TBP_MIN(soonest, way->last_arrival);
        } else if (way->used < oldest) {
            oldest = way->used;
            victim = way;
        }
    }
    *free_at = soonest;
    return victim;
}

void tbp_tags_replace(tbp_tags *tags, tbp_way *way, uint64_t line)
{
    *way = (tbp_way){.used = ++tags->uses};
    tags->lines[way - tags->states] = line + 1;
}

void tbp_tags_drop(tbp_tags *tags, tbp_way *way)
{
    *way = (tbp_way){0};
    tags->lines[way - tags->states] = 0;
}
