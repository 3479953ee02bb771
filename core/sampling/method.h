/* The sampling methods, behind one table. */
#ifndef TBP_SAMPLING_METHOD_H
#define TBP_SAMPLING_METHOD_H

#include "core/sampling/sample.h"

#define TBP_DEFAULT_METHOD "auto"

typedef struct {
    const char *name, *summary;
    /* Fills in the clusters and their layouts; the caller adds up the work. */
    bool (*choose)(tbp_sample *sample, const tbp_settings *settings, tbp_diag *diag);
    bool ignores_seed, ignores_budget;
} tbp_method;

/*
 * Every method estimates a program's cycles as T = sum of w_r t_r, over the launches r that it
 * picks, where t_r is simulated and w_r is the weight. Below, n counts launches and I is a launch's
 * warp instructions. doc/method.md and doc/peers.md say more.
 */

/* Stratified draws of launches and of windows of blocks, with an interval: doc/auto.md. */
extern const tbp_method tbp_auto_method;

/*
 * TBPoint (Huang, Nai, Kim and Lee, IPDPS 2014). Complete linkage clusters a kernel's launches by
 * their features, each over its mean, and is cut at the distance `inter`; w_r is the cluster's
 * instructions over those of r. Inside r, epochs are clustered by their stall probability, memory
 * requests over I, and cut at `intra`. A region's skipped blocks run at its measured epochs' rate.
 */
extern const tbp_method tbp_tbpoint_method;

/* Simple random sampling, the baseline of most papers: m = budget x n draws, with w_r = n / m. */
extern const tbp_method tbp_random_method;

/* As in SMARTS (Wunderlich et al., ISCA 2003): draw i is launch floor((u + i n) / m), u random. */
extern const tbp_method tbp_systematic_method;

/*
 * SimPoint 3 (Hamerly et al., JILP 2005), with launches for intervals: k-means on code vectors,
 * weighted by I. It takes the least k with BIC(k) >= min + 0.9 (max - min), and of each phase the
 * launch nearest the centre, with w_r = the phase's I over I_r.
 */
extern const tbp_method tbp_simpoint_method;

/*
 * Principal Kernel Selection (Avalos Baddouh et al., MICRO 2021): k-means on the principal
 * components of each launch's counters. A cluster's first launch stands for it, with w_r = n, and k
 * is the least for which that gives the measured durations to within 5%.
 */
extern const tbp_method tbp_pks_method;

/*
 * Sieve (Naderan-Tahan et al., ISPASS 2023). A kernel's launches are one stratum if the coefficient
 * of variation of I is below 0.4, and else are cut at the valleys of a kernel density estimate of
 * I. One launch stands for each stratum, weighted by instructions.
 */
extern const tbp_method tbp_sieve_method;

/*
 * STEM+ROOT (Chung et al., MICRO 2025). Stratum h has n_h launches, whose durations have the mean
 * u_h and the deviation s_h. The cheapest random draws that keep the error within e at z = 1.96 are
 *
 *     m_h = (n_h s_h / sqrt(u_h)) sum(n_j s_j sqrt(u_j)) / (e sum(n_j u_j) / z)^2,
 *
 * and a stratum is halved by two-means for as long as that lowers sum(m_h u_h).
 */
extern const tbp_method tbp_stem_method;

/* In the order that users see them; NULL past the last. */
const tbp_method *tbp_method_at(size_t index);
const tbp_method *tbp_find_method(const char *name, tbp_diag *diag);
bool tbp_is_automatic(const tbp_settings *settings);
bool tbp_uses_thresholds(const tbp_settings *settings);
/* Switches to the paper's method, which has thresholds in place of a budget. */
void tbp_use_thresholds(tbp_settings *settings);
bool tbp_choose_method(tbp_settings *settings, const char *name, tbp_diag *diag);

#endif
