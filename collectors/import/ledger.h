/*
 * Collects what a profiler says of each launch, in its own words, units and order, and then feeds
 * the builder. Errors from the calls that add to it name no place: the caller adds it.
 */
#ifndef TBP_IMPORT_LEDGER_H
#define TBP_IMPORT_LEDGER_H

#include "collectors/import/annotations.h"
#include "collectors/import/operators.h"
#include "collectors/import/vocabulary.h"
#include "core/io/number.h"
#include "core/profile/builder.h"

typedef struct {
    uint64_t numbers[TBP_NUMBER_FIELD_COUNT];
    uint64_t kernel, range, operation; /* in `texts`, or unknown */
    uint64_t api;                      /* the tbp_api that called it, once that is known */
} tbp_ledger_entry;

typedef TBP_RECORDS(tbp_ledger_entry) tbp_ledger_entries;

typedef struct {
    const char *source;
    tbp_dialect dialect;
    tbp_notation notation;
    bool keeps_order; /* otherwise launches are sorted by start, or else by id */
    bool needs_units, names_hold_ranges;
    bool lost_timestamps, has_coarse_durations;
    uint64_t rank;       /* of the whole file; may be unknown */
    uint64_t clock_base; /* what its timestamps count from */
    tbp_annotations annotations;
    tbp_operators operators;

    tbp_ledger_entries entries; /* the current one is there only once it is closed */
    tbp_ledger_entry current;
    size_t count, current_place;
    uint64_t first_device; /* that of the file's first launch */
    tbp_series ranks;      /* by process, if the source gives them */
    tbp_pool texts, metric_names;
    TBP_VECTOR(tbp_series) metrics; /* reals */

    /* What the vocabulary has said, since every launch asks the same again. */
    tbp_pool field_names, unit_names;
    TBP_VECTOR(tbp_field) fields;
    TBP_VECTOR(tbp_measuring_unit) units;
} tbp_ledger;

tbp_ledger tbp_ledger_for(const char *source, tbp_dialect dialect);
void tbp_ledger_free(tbp_ledger *ledger);

/* Starts a launch, and makes it the current one. */
bool tbp_ledger_begin(tbp_ledger *ledger, tbp_diag *diag);
/* Makes an earlier one current. */
bool tbp_ledger_resume(tbp_ledger *ledger, size_t place, tbp_diag *diag);
/* After that, `entries` has them all. */
bool tbp_ledger_close(tbp_ledger *ledger, tbp_diag *diag);
uint64_t *tbp_ledger_number(tbp_ledger *ledger, tbp_field field);

/* As tbp_field_named, but fast for a name that comes again. */
tbp_field tbp_ledger_field(tbp_ledger *ledger, const char *name);

/* The last number in the text; unknown if there is none. */
uint64_t tbp_ledger_identity(const tbp_ledger *ledger, const char *text);

/* A named value as the profiler wrote it. Any of the strings may be empty. */
typedef struct {
    tbp_field field;
    const char *name, *unit, *text;
    const char *qualifier; /* tells it from another metric of that name; may be NULL */
} tbp_reading;

/* A field keeps the first value that it is given. */
bool tbp_ledger_put(tbp_ledger *ledger, tbp_reading reading, tbp_diag *diag);
/* A metric without a unit that is a number already. */
bool tbp_ledger_put_count(tbp_ledger *ledger, const char *name, uint64_t count, tbp_diag *diag);
bool tbp_ledger_add_range(tbp_ledger *ledger, const char *name, size_t length, tbp_diag *diag);

/* ledger_calls.c: gives the closed entries what the host knows of them, and checks one by the
 * other. */
bool tbp_ledger_attach_calls(tbp_ledger *ledger, tbp_builder *builder, tbp_diag *diag);

bool tbp_ledger_finish(tbp_ledger *ledger, tbp_builder *builder, tbp_diag *diag);

bool tbp_note_cut_off(tbp_builder *builder, tbp_diag *diag);
bool tbp_note_second_list(tbp_builder *builder, tbp_diag *diag);
bool tbp_note_hidden_graphs(uint64_t count, tbp_dialect dialect, tbp_builder *builder,
                            tbp_diag *diag);

/* Notes a `==ERROR==` line and the like; other lines are passed over. */
bool tbp_note_profiler_message(const char *line, tbp_builder *builder, tbp_diag *diag);

#endif
