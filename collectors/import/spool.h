/* The spools that `tbpoint record` leaves in a folder: one for each process and run. */
#ifndef TBP_IMPORT_SPOOL_H
#define TBP_IMPORT_SPOOL_H

#include "collectors/cupti/protocol.h"
#include "collectors/import/import.h"

typedef struct {
    uint64_t rank;          /* may be unknown */
    size_t sibling;         /* numbers the processes of one rank, from 0 */
    char *paths[TBP_MODES]; /* NULL for a mode in which it did not run */
} tbp_recorded_process;

typedef struct {
    TBP_VECTOR(tbp_recorded_process) processes; /* those that launched a kernel, by rank */
    size_t spool_count;
    tbp_pool failures; /* why the collector could not start, wherever it could not */
    tbp_pool damage;   /* what is wrong with each spool that cannot be read */
    uint64_t driver_version, cupti_version; /* 0 if no spool says */
} tbp_recording;

/* A damaged spool does not fail it. Free it even after a failure. */
bool tbp_recording_scan(const char *folder, tbp_recording *recording, tbp_diag *diag);
void tbp_recording_free(tbp_recording *recording);

bool tbp_recorded_process_read(const tbp_recorded_process *process,
                               const tbp_import_options *options, tbp_builder *builder,
                               tbp_diag *diag);

/* Whether its counting run left launches uncounted that the Range Profiler could measure. */
bool tbp_recorded_process_lacks_counts(const tbp_recorded_process *process);

bool tbp_folder_has_spools(const char *folder);
/* How many launches the spools hold so far. Cheap, and safe while they are being written. */
uint64_t tbp_recording_progress(const char *folder);
/* Removes the spools, and the folder if nothing else is in it. */
void tbp_recording_remove(const char *folder);

#endif
