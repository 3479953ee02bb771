/* The tables of an analysis, shared by commands and views. */
#ifndef TUI_TABLES_TABLES_H
#define TUI_TABLES_TABLES_H

#include "core/profile/times.h"
#include "tui/tables/sentences.h"
#include "tui/tables/table.h"

/* A row is a kernel; they come costliest first. */
table kernels_table(const tbp_analysis *state);
/* Of a table of an analysis, in which a row is a launch. The columns are the caller's to free. */
bool describe_launches(const tbp_profile *profile, table_kind *kind, tbp_diag *diag);
/* A row is an index into the sample's clusters. */
table clusters_table(const tbp_analysis *state);
/* A row is an index into the plan's slices. */
table slices_table(const tbp_analysis *state);

/* What each kernel would cost under settings that have not been analysed. A row is a kernel. */
typedef struct {
    const tbp_analysis *state;
    const tbp_prospect *kernels;
    tbp_prospect total;
} kernel_prospects;

kernel_prospects prospects_of_kernels(const tbp_analysis *state, const tbp_prospect *kernels);
table prospects_table(const kernel_prospects *all);

typedef struct {
    const tbp_profile *profile;
    tbp_times times;
} profile_totals;

/* It has one row. */
table totals_table(const profile_totals *totals);

/* One launch, cut into stretches: its regions, and the runs of epochs between them. */
typedef struct {
    size_t launch;
    const tbp_layout *layout;
    TBP_VECTOR(tbp_range) epochs;
} stretches;

bool find_stretches(stretches *found, size_t launch, const tbp_layout *layout, tbp_diag *diag);
table stretches_table(const stretches *source);

/* A row is a block. */
typedef struct {
    size_t launch;
    tbp_blocks blocks;
} launch_blocks;

table blocks_table(const launch_blocks *source);

/* A row is a loop. */
typedef struct {
    size_t launch;
    uint64_t warp_insts;
    tbp_loops loops;
    bool is_simulated;
    const tbp_loop_cuts *cuts; /* the analysis's */
} launch_loops;

#define LOOPS_NEED_TRACES "import its Accel-Sim trace, again if an earlier release did"

void find_loops(launch_loops *found, const tbp_analysis *state, size_t launch);
table loops_table(const launch_loops *source);
/* Which iterations of it are simulated, and why. */
short_text describe_kept(const launch_loops *source, size_t row);

/* Regions are lettered A to Z, then AA, AB... */
short_text region_name(size_t region);
cell kernel_cell(const tbp_document *doc, size_t kernel);
/* The same from its name alone, which must outlive the cell. */
cell kernel_name_cell(const char *name);
/* "pinned", "forced" and the like, or "". */
const char *launch_marks(const tbp_analysis *state, size_t launch);

#endif
