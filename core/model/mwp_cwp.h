/* Hong and Kim's model (ISCA 2009), equation by equation and with its flaws. */
#ifndef TBP_MODEL_MWP_CWP_H
#define TBP_MODEL_MWP_CWP_H

typedef struct {
    /* Instructions of a thread. */
    double computation, uncoalesced, coalesced, barriers;
    double transactions; /* of an uncoalesced request */
    double request_bytes;

    double blocks, blocks_per_sm, active_sms, warps_per_sm;

    double latency, departure_uncoalesced, departure_coalesced, issue_cycles;
    double ghz, gbps;
} tbp_mwp_inputs;

typedef struct {
    double mwp, cwp;
    int paper_case;           /* 1: too few warps, 2: memory, 3: computation */
    double comp, mem;         /* cycles of one warp */
    double departures, bytes; /* cycles for which its requests hold the SM's port, and DRAM */
    double execution, synchronization, repetitions;
    double cycles;
} tbp_mwp_result;

tbp_mwp_result tbp_mwp_cwp(const tbp_mwp_inputs *in);

#endif
