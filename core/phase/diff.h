/* Two profiles side by side: what came, went or changed, by kernel, shape and phase. */
#ifndef TBP_PHASE_DIFF_H
#define TBP_PHASE_DIFF_H

#include "core/profile/overview.h"

enum { TBP_BEFORE, TBP_AFTER, TBP_SIDES };

typedef enum { TBP_DIFF_PROGRAM, TBP_DIFF_KERNEL, TBP_DIFF_SHAPE, TBP_DIFF_PHASE } tbp_diff_level;

/* NaN where unknown. For a turn of a repeat, these are means. */
typedef struct {
    double launches, duration_ns, warp_insts;
} tbp_diff_side;

typedef struct {
    tbp_diff_level level;
    char *name, *short_name; /* a shape has neither, and others may lack the second */
    char *shape;             /* "grid, block" */
    size_t kernel;           /* the row of a shape's */
    size_t shapes_came, shapes_went;
    bool shapes_shifted; /* launches or work went from some to others */
    tbp_diff_side sides[TBP_SIDES];
} tbp_diff_row;

typedef struct {
    tbp_work_unit
        unit; /* durations if both have them, or else warp instructions, or else launches */
    TBP_VECTOR(tbp_diff_row) rows;
    TBP_VECTOR(size_t)
    order; /* the program; kernels, each before its shapes, by greatest change; phases */
} tbp_diff;

/* It keeps nothing of the profiles. Free it even after a failure. */
bool tbp_diff_profiles(const tbp_profile *before, const tbp_profile *after, tbp_diff *diff,
                       tbp_diag *diag);
void tbp_diff_free(tbp_diff *diff);

double tbp_diff_work(const tbp_diff *diff, const tbp_diff_side *side);
/* "new", "gone", "changed" in launches or among shapes, "slower" or "faster" by over 5% ("more" or
 * "less" without times), or "same". */
const char *tbp_diff_status(const tbp_diff *diff, const tbp_diff_row *row);

#endif
