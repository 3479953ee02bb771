/* Writes a plan in the form that a simulator or another tool takes, behind one table. */
#ifndef TBP_EXPORT_EXPORT_H
#define TBP_EXPORT_EXPORT_H

#include "core/plan/plan.h"
#include "core/tracer/numbering.h"

/* Which slices are compressed. Accel-Sim reads xz only since 2023, when its tracer began to write
 * it. */
typedef enum { TBP_PACK_NONE, TBP_PACK_AS_TRACED, TBP_PACK_ALL } tbp_packing;

typedef struct {
    const tbp_plan *plan;
    const tbp_profile *profile; /* the plan's; may be NULL unless the exporter needs it */
    const char *folder;         /* is made if need be */
    tbp_tracing tracing;        /* no traces means those that the plan or its profile names */
    bool with_lead_ins;         /* for the tracer: see lead_ins.h */
    tbp_packing packing;
    bool will_copy_links; /* so that the size counts their targets */
    const char *params;   /* MacSim's params.in; may be NULL */
    /* May be NULL. Called before traces are written, with an estimate of their size. */
    void (*announce)(void *listener, uint64_t bytes);
    void *listener;
} tbp_export_request;

/* What to say of that estimate. */
#define TBP_DISK_NEEDED "the jobs need about %.0f MB of disk, before primers and logs"

static inline double tbp_megabytes(uint64_t bytes)
{
    return ceil((double)bytes / 1e6);
}

/* One row of the table in export.c. */
typedef struct tbp_exporter {
    const char *name, *summary;
    bool needs_profile;
    bool (*write)(const tbp_export_request *request, tbp_diag *diag);
} tbp_exporter;

extern const tbp_exporter tbp_accel_sim_exporter, tbp_macsim_exporter, tbp_simpoint_exporter,
    tbp_csv_exporter, tbp_tracer_exporter, tbp_ncu_exporter;

/* Ends in NULL. */
extern const tbp_exporter *const tbp_exporters[];

const tbp_exporter *tbp_find_exporter(const char *name, tbp_diag *diag);

bool tbp_export_needs_profile(const tbp_exporter *exporter, const tbp_plan *plan);

/* Reports progress and can be cancelled. A second call completes an interrupted one. */
bool tbp_export(const tbp_exporter *exporter, const tbp_export_request *request, tbp_diag *diag);

/* The rest is for exporters. */

/* ".xz" or "", for a trace that is made from the one at `source`. */
const char *tbp_packing_suffix(tbp_packing packing, const char *source);

/* Fails if the output would land in `input`, a folder. */
bool tbp_export_check_apart(const tbp_export_request *request, const char *input, tbp_diag *diag);

/* Makes FOLDER/NAME a link to `target`, by its absolute path. */
bool tbp_export_link(const char *target, const char *folder, const char *name, tbp_diag *diag);

#endif
