/* The tags of a set-associative cache with sectored lines and LRU replacement. */
#ifndef TBP_MODEL_TAGS_H
#define TBP_MODEL_TAGS_H

#include "core/model/workload.h"

typedef struct {
    uint64_t used;                      /* rises with each use; 0 for an empty way */
    uint64_t arrival[TBP_LINE_SECTORS]; /* the cycle of each sector's fill */
    uint64_t last_arrival;
    uint64_t block, warp;       /* that used it last */
    unsigned readable, written; /* sectors, with those on their way */
    tbp_level source;           /* of the last fill */
} tbp_way;

typedef struct {
    size_t sets, ways;
    bool is_hashed;
    uint64_t uses;
    uint64_t *lines; /* plus one; apart from the rest, as they are searched */
    tbp_way *states;
} tbp_tags;

bool tbp_tags_init(tbp_tags *tags, size_t sets, size_t ways, bool is_hashed, tbp_diag *diag);
void tbp_tags_free(tbp_tags *tags);

/* NULL on a miss. A hit counts as a use. */
tbp_way *tbp_tags_find(tbp_tags *tags, uint64_t line);

/* The way to replace. If every one awaits a fill it is NULL, and *free_at says until when. */
tbp_way *tbp_tags_victim(const tbp_tags *tags, uint64_t line, uint64_t now, uint64_t *free_at);
void tbp_tags_replace(tbp_tags *tags, tbp_way *way, uint64_t line);
void tbp_tags_drop(tbp_tags *tags, tbp_way *way);

static inline unsigned tbp_sector_count(unsigned sectors)
{
    return (sectors & 1) + (sectors >> 1 & 1) + (sectors >> 2 & 1) + (sectors >> 3 & 1);
}

#endif
