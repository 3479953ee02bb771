/* Spends one budget across kernels, launches, blocks and loops: always on what cuts most for its
 * cost. */
#ifndef TBP_SAMPLING_AUTO_SPENDING_H
#define TBP_SAMPLING_AUTO_SPENDING_H

#include "core/sampling/auto/slicing.h"
#include "core/sampling/jitter.h"

/* One more launch from a stratum, one more window of a draw, or longer loops in all draws. */
typedef struct {
    double worth, cost;   /* a worth of 0 is no offer */
    size_t stratum, draw; /* at least one of them is TBP_NONE */
} tbp_offer;

/* The launches of one kernel that were measured alike. */
typedef struct {
    size_t kernel;
    double work, cold; /* of its launches; the second is the deviation of their cold starts */
    bool is_thorough;  /* see tbp_forecast_unit */
    tbp_survey survey;
    TBP_VECTOR(tbp_slicing) slicings; /* by draw */
    TBP_VECTOR(size_t) partial;       /* the draws that began with a window on offer */
    tbp_slicing **candidates; /* by stratum: its next launch, once that has been looked at */
    tbp_shortening shortening;
    bool cuts_loops; /* in any draw, or did so once */
    tbp_offer best;
} tbp_account;

typedef struct {
    const tbp_study *study;
    const tbp_settings *settings;
    const tbp_timed_works *timed;
    gsl_rng *random;

    TBP_VECTOR(tbp_account) accounts;
    double work, spent;
    double size, variance, cold; /* of the accounts together */
    double slice_cost;           /* what starting a slice is taken to cost, beside its work */
} tbp_spending;

/* Reorders the units, of which at least one can be drawn. */
bool tbp_open_account(tbp_spending *spending, tbp_unit *units, size_t count, tbp_diag *diag);

tbp_unit tbp_account_unit(const tbp_spending *spending, const tbp_account *account, size_t unit);
double tbp_account_variance(const tbp_account *account);

/* Draws a unit that is not barred, whatever it is worth. */
bool tbp_draw_unit(tbp_spending *spending, tbp_account *account, size_t unit, tbp_diag *diag);

/* Draws what the user has pinned, and at least one launch for each account. */
bool tbp_spend_least(tbp_spending *spending, tbp_diag *diag);

/* Until the total's deviation, as a share of it, is `wanted`, or nothing fits within `limit`. */
bool tbp_spend(tbp_spending *spending, double wanted, double limit, tbp_diag *diag);

static inline bool tbp_has_reached(const tbp_spending *spending, double wanted)
{
    return spending->variance <= pow(wanted * spending->size, 2);
}

void tbp_spending_free(tbp_spending *spending);

#endif
