/* A k-d tree from which points can be removed. Private to linkage.c. */
#ifndef TBP_SAMPLING_KDTREE_H
#define TBP_SAMPLING_KDTREE_H

#include "core/sampling/linkage.h"

typedef struct {
    tbp_point low, high;
} tbp_box;

/* Cell i's halves are cells 2i+1 and 2i+2. */
typedef struct {
    tbp_box box;
    size_t begin, end; /* in `order` */
    size_t remaining;
} tbp_kd_cell;

typedef struct {
    tbp_kd_cell *cells;
    size_t *order, *position; /* each the other's inverse */
} tbp_kdtree;

enum { TBP_KD_BUCKET = 8 };

static inline bool tbp_kd_is_bucket(const tbp_kd_cell *cell)
{
    return cell->end - cell->begin <= TBP_KD_BUCKET;
}

void tbp_box_include(tbp_box *box, const tbp_box *other);

/* Each point is given as a box of no size. */
bool tbp_kdtree_build(tbp_kdtree *tree, const tbp_box *points, size_t count, tbp_diag *diag);
void tbp_kdtree_remove(tbp_kdtree *tree, size_t point);
void tbp_kdtree_free(tbp_kdtree *tree);

#endif
