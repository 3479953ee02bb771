/* Opens any file or folder that one of the importers recognises by its content. */
#ifndef TBP_IMPORT_IMPORT_H
#define TBP_IMPORT_IMPORT_H

#include "collectors/import/identity.h"
#include "collectors/import/vocabulary.h"
#include "core/profile/builder.h"

/* Which of a profile's notes to warn of. Those of an incomplete one are never old. */
typedef enum { TBP_ALL_NOTES, TBP_NEW_NOTES, TBP_NO_NOTES } tbp_notes_wanted;

typedef struct {
    bool partial; /* load the whole launches of an interrupted source instead of refusing it */
    const char *timing;       /* another run of the program, to take durations from; may be NULL */
    const char *cache_folder; /* where large sources' profiles are kept; may be NULL */
    tbp_notes_wanted notes;
    bool only_if_quick; /* refuse a source that is very large and not in the cache */
} tbp_import_options;

tbp_profile *tbp_import(const char *path, const tbp_import_options *options, tbp_diag *diag);

/* Neither warns of notes nor joins a timing run. */
tbp_profile *tbp_import_quietly(const char *path, const tbp_import_options *options,
                                tbp_diag *diag);

/* Whether the folder is one program's traces, table or spools. */
bool tbp_folder_is_source(const char *path);
/* Whether some importer would take a file that starts so. */
bool tbp_file_is_source(const char *path);
/* Stricter, for a file that nobody has named: a .tbp file or a profiler's export. */
bool tbp_file_is_profile(const char *path);

typedef struct {
    const char *path;
    const tbp_import_options *options;
    tbp_stream *stream; /* unread; NULL for a folder */
    const char *head;   /* the first bytes, decompressed and ended by a NUL; "" for a folder */
    size_t head_size;
} tbp_source;

/* One row of the table in import.c. */
typedef struct {
    const char *name;
    bool (*detect)(const tbp_source *source);
    bool (*read)(const tbp_source *source, tbp_builder *builder, tbp_diag *diag);
    bool may_follow_output; /* then the head moves on through the file until it is recognised */
    /* For a source that names other files; may be NULL. False keeps it out of the cache. */
    bool (*identify)(const tbp_source *source, tbp_identity *identity);
} tbp_importer;

/* For an importer whose source has been converted to another format. */
bool tbp_import_into(const char *path, const tbp_import_options *options, tbp_builder *builder,
                     tbp_diag *diag);

/* Always false. */
bool tbp_refuse_summary(const char *path, tbp_dialect dialect, tbp_diag *diag);

extern const tbp_importer tbp_accel_sim_importer;
extern const tbp_importer tbp_spool_importer;
extern const tbp_importer tbp_table_importer;
extern const tbp_importer tbp_database_importer;
extern const tbp_importer tbp_kineto_importer;
extern const tbp_importer tbp_ncu_text_importer;
extern const tbp_importer tbp_nsys_json_importer;
extern const tbp_importer tbp_nsys_text_importer;
extern const tbp_importer tbp_rocprof_json_importer;
extern const tbp_importer tbp_profiler_csv_importer;
extern const tbp_importer tbp_vendor_report_importer;
extern const tbp_importer tbp_rank_folder_importer;
extern const tbp_importer tbp_tracer_list_importer;

#endif
