#include "core/model/mwp_cwp.h"

#include <math.h>

tbp_mwp_result tbp_mwp_cwp(const tbp_mwp_inputs *in)
{
    double requests = in->uncoalesced + in->coalesced, warps = in->warps_per_sm;
    tbp_mwp_result out = {.comp = in->issue_cycles * (in->computation + requests),
                          .repetitions = in->blocks / (in->blocks_per_sm * in->active_sms)};
    if (requests <= 0) { /* the equations divide by it */
        out.mwp = warps;
        out.cwp = 1;
        out.paper_case = 3;
        out.execution = out.comp * warps;
        out.cycles = out.execution * out.repetitions;
        return out;
    }

    double slow = in->latency + (in->transactions - 1) * in->departure_uncoalesced;
    out.mem = in->uncoalesced * slow + in->coalesced * in->latency;
    out.departures = in->uncoalesced * in->transactions * in->departure_uncoalesced +
                     in->coalesced * in->departure_coalesced;
    out.bytes = requests * in->request_bytes * in->ghz * in->active_sms / in->gbps;
    out.mwp = fmax(fmin(out.mem / fmax(out.departures, out.bytes), warps), 1);
    out.cwp = fmin((out.mem + out.comp) / out.comp, warps);

    double last_periods = out.comp / requests * (out.mwp - 1);
    if (out.mwp == warps && out.cwp == warps) {
        out.paper_case = 1;
        out.execution = out.mem + out.comp + last_periods;
    } else if (out.cwp >= out.mwp || out.comp > out.mem) {
        out.paper_case = 2;
        out.execution = out.mem * warps / out.mwp + last_periods;
    } else {
        out.paper_case = 3;
        out.execution = out.mem / requests + out.comp * warps;
    }
    out.synchronization =
        out.departures / requests * (out.mwp - 1) * in->barriers * in->blocks_per_sm;
    out.cycles = (out.execution + out.synchronization) * out.repetitions;
    return out;
}
