/*
 * A projection, shared out among the profile's launches, and from there among phases.
 *
 * A launch that was simulated keeps its own cycles. Any other runs at the rate of the most like
 * simulated launch of its kernel, scaled so that each kernel keeps its projected cycles.
 */
#ifndef TBP_ESTIMATE_BREAKDOWN_H
#define TBP_ESTIMATE_BREAKDOWN_H

#include "core/estimate/projection.h"
#include "core/phase/phases.h"

typedef struct {
    double *phase_cycles, *phase_launches; /* by phase, of the launches that the plan covers */

    /* By stretching.h, and NaN for a profile without a timeline. */
    double timeline_cycles;
    double clock_ghz; /* the simulator's, or if the results lack that, the launches' mean */
} tbp_breakdown;

/*
 * The phases must be of the plan's profile. A variant whose clock is unknown takes that of its
 * `baseline`, which is otherwise NULL. Free the breakdown even after a failure.
 */
bool tbp_break_down(const tbp_plan *plan, const tbp_projection *projection,
                    const tbp_phases *phases, const tbp_breakdown *baseline,
                    tbp_breakdown *breakdown, tbp_diag *diag);
void tbp_breakdown_free(tbp_breakdown *breakdown);

/* Of the times, since the two clocks may differ. NaN unless both have a timeline. */
static inline double tbp_timeline_speedup(const tbp_breakdown *base, const tbp_breakdown *variant)
{
    if (!(base->timeline_cycles > 0 && variant->timeline_cycles > 0))
        return NAN;
    return base->timeline_cycles / base->clock_ghz /
           (variant->timeline_cycles / variant->clock_ghz);
}

#endif
