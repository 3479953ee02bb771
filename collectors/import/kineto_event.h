/* What the events of a PyTorch or JAX trace mean, whichever parser has read them. */
#ifndef TBP_IMPORT_KINETO_EVENT_H
#define TBP_IMPORT_KINETO_EVENT_H

#include "collectors/import/ledger.h"

#include <string.h>

typedef enum {
    TBP_EVENT_PHASE,
    TBP_EVENT_CATEGORY,
    TBP_EVENT_NAME,
    TBP_EVENT_START,
    TBP_EVENT_DURATION,
    TBP_EVENT_THREAD,
    TBP_EVENT_PROCESS,
    TBP_EVENT_MEMBER_COUNT,
} tbp_event_member;

typedef struct {
    const char *members[TBP_EVENT_MEMBER_COUNT]; /* "" when absent */
    /* Keys and texts in turn, each ended by a NUL. A "grid" is there as "grid x" and so on. */
    const char *arguments, *arguments_end;
} tbp_event;

/* For a constant word, this comes down to two comparisons. */
static inline __attribute__((always_inline)) bool tbp_is_word(const char *text, size_t size,
                                                              const char *word)
{
    return size == strlen(word) && memcmp(text, word, strlen(word)) == 0;
}

/* TBP_EVENT_MEMBER_COUNT for any other key. */
static inline tbp_event_member tbp_event_member_named(const char *key, size_t size)
{
    return tbp_is_word(key, size, "ph")     ? TBP_EVENT_PHASE
           : tbp_is_word(key, size, "cat")  ? TBP_EVENT_CATEGORY
           : tbp_is_word(key, size, "name") ? TBP_EVENT_NAME
           : tbp_is_word(key, size, "ts")   ? TBP_EVENT_START
           : tbp_is_word(key, size, "dur")  ? TBP_EVENT_DURATION
           : tbp_is_word(key, size, "tid")  ? TBP_EVENT_THREAD
           : tbp_is_word(key, size, "pid")  ? TBP_EVENT_PROCESS
                                            : TBP_EVENT_MEMBER_COUNT;
}

/* An operator's list of lists, which is among its arguments as JSON text. */
static inline bool tbp_is_shapes_key(const char *key, size_t size)
{
    return tbp_is_word(key, size, "Input Dims") || tbp_is_word(key, size, "Input dims");
}

bool tbp_event_category_matters(const char *category, size_t size);

/* "" if it has none of that name. */
const char *tbp_event_argument(const tbp_event *event, const char *name);

/* What a trace's events have said so far. Its ledger's processes number the strings in `processes`.
 */
typedef struct {
    tbp_ledger ledger;
    tbp_pool processes;

    /* Of XLA, whose events have no category. */
    tbp_keys tracks;          /* processes and threads that it has named */
    tbp_series track_numbers; /* the device or stream in each one's name */
    size_t xla_events;
} tbp_events;

void tbp_events_free(tbp_events *events);

/* Enters a launch, a range, an operator or a call that launches; passes over all else. */
bool tbp_event_take(tbp_events *events, const tbp_event *event, tbp_diag *diag);

/* xla_event.c */
bool tbp_xla_event_take(tbp_events *events, const tbp_event *event, tbp_diag *diag);
bool tbp_xla_note_cap(const tbp_events *events, tbp_builder *builder, tbp_diag *diag);

/* kineto_ranks.c: after the last event, gives each launch the process that called it. */
bool tbp_separate_ranks(tbp_events *events, tbp_builder *builder, tbp_diag *diag);

#endif
