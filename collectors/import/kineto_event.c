#include "collectors/import/kineto_event.h"

#include "core/base/hash.h"
#include "core/base/text.h"
#include "core/io/encoding.h"

#include <ctype.h>
#include <strings.h>

enum { MICROSECONDS = 3, SIGNATURE_MAX = 1024 };

typedef enum { DULL, LAUNCH, UNTIMED_LAUNCH, RANGE, OPERATOR, OLD_OPERATOR, CALL } event_kind;

static event_kind kind_of(const char *category, size_t size)
{
    if (size == strlen("kernel") && strncasecmp(category, "kernel", size) == 0)
        return LAUNCH;
    if (tbp_is_word(category, size, "cuda_profiler_range")) /* whose durations are made up */
        return UNTIMED_LAUNCH;
    if (tbp_is_word(category, size, "cuda_runtime") || tbp_is_word(category, size, "cuda_driver") ||
        tbp_is_word(category, size, "Runtime"))
        return CALL;
    if (tbp_is_word(category, size, "user_annotation"))
        return RANGE;
    if (tbp_is_word(category, size, "cpu_op"))
        return OPERATOR;
    return size && *category == 'O' ? OLD_OPERATOR : DULL;
}

bool tbp_event_category_matters(const char *category, size_t size)
{
    return kind_of(category, size) != DULL;
}

static const char *following(const char *text)
{
    return text + strlen(text) + 1;
}

const char *tbp_event_argument(const tbp_event *event, const char *name)
{
    for (const char *key = event->arguments; key < event->arguments_end;
         key = following(following(key)))
        if (strcmp(key, name) == 0)
            return following(key);
    return "";
}

static uint64_t number_in(const tbp_ledger *ledger, const char *text, int power)
{
    uint64_t number;
    return tbp_parse_scaled(text, &ledger->notation, power, &number) <= TBP_NUMBER_ROUNDED
               ? number
               : TBP_UNKNOWN;
}

/* Old traces name threads by text. */
static uint64_t thread_of(const tbp_event *event)
{
    return tbp_hash_text(event->members[TBP_EVENT_THREAD]) >> 1;
}

/* Merged traces may label each rank's processes, host and GPUs alike, as in "[TP01] 501". */
static bool number_process(tbp_events *events, const tbp_event *event, size_t *process,
                           tbp_diag *diag)
{
    char label[TBP_METRIC_NAME_MAX];
    const char *id = event->members[TBP_EVENT_PROCESS], *space = strrchr(id, ' ');
    if (space && tbp_parse_count(space + 1, &(uint64_t){0})) {
        snprintf(label, sizeof label, "%.*s", (int)(space - id), id);
        id = label;
    }
    return tbp_pool_add(&events->processes, id, process, diag);
}

static bool take_launch(tbp_ledger *ledger, const tbp_event *event, uint64_t process, bool is_timed,
                        tbp_diag *diag)
{
    const tbp_reading readings[] = {
        {TBP_FIELD_KERNEL, "name", "", event->members[TBP_EVENT_NAME], NULL},
        {TBP_FIELD_START, "ts", "us", event->members[TBP_EVENT_START], NULL},
        {TBP_FIELD_DURATION, "dur", "us", event->members[TBP_EVENT_DURATION], NULL},
    };
    bool ok = tbp_ledger_begin(ledger, diag);
    *tbp_ledger_number(ledger, TBP_FIELD_PROCESS) = process;
    for (size_t i = 0; ok && i < (is_timed ? TBP_COUNT_OF(readings) : 1); i++)
        ok = tbp_ledger_put(ledger, readings[i], diag);
    for (const char *key = event->arguments, *text; ok && key < event->arguments_end;
         key = following(text)) {
        text = following(key);
        ok = tbp_ledger_put(
            ledger, (tbp_reading){tbp_ledger_field(ledger, key), key, "", text, NULL}, diag);
    }
    return ok;
}

static bool is_step(const tbp_event *event)
{
    return tbp_starts_with(event->members[TBP_EVENT_NAME], "ProfilerStep#");
}

static bool take_range(tbp_ledger *ledger, const tbp_event *event, uint64_t process, tbp_diag *diag)
{
    const char *const *members = event->members;
    tbp_host_range range = {.process = process,
                            .start = number_in(ledger, members[TBP_EVENT_START], MICROSECONDS),
                            .thread = thread_of(event),
                            .is_shared = is_step(event)};
    range.end = tbp_add(range.start, number_in(ledger, members[TBP_EVENT_DURATION], MICROSECONDS));
    return !tbp_known(range.end) ||
           tbp_annotations_add_range(&ledger->annotations, range, members[TBP_EVENT_NAME], diag);
}

static bool take_operator(tbp_ledger *ledger, const tbp_event *event, uint64_t process,
                          tbp_diag *diag)
{
    const char *const *members = event->members;
    const char *shapes = tbp_event_argument(event, "Input Dims");
    if (!*shapes)
        shapes = tbp_event_argument(event, "Input dims");
    if (!*shapes)
        return true;

    tbp_operator added = {.process = process,
                          .thread = thread_of(event),
                          .start = number_in(ledger, members[TBP_EVENT_START], MICROSECONDS),
                          .id = number_in(ledger, tbp_event_argument(event, "External id"), 0)};
    added.end = tbp_add(added.start, number_in(ledger, members[TBP_EVENT_DURATION], MICROSECONDS));
    if (!tbp_known(added.end))
        return true;

    char signature[SIGNATURE_MAX];
    char *end = stpncpy(signature, members[TBP_EVENT_NAME], sizeof signature / 2);
    *end++ = ' ';
    for (; *shapes && end < signature + sizeof signature - 1; shapes++)
        if (isdigit((unsigned char)*shapes) || strchr("[],", *shapes))
            *end++ = *shapes;
    *end = '\0';

    size_t number;
    if (!tbp_pool_add_text(&ledger->texts, signature, &number, diag))
        return false;
    added.signature = number;
    return TBP_ADD_RECORD(&ledger->operators.all, &added, diag);
}

static bool take_call(tbp_ledger *ledger, const tbp_event *event, uint64_t process, tbp_diag *diag)
{
    const char *const *members = event->members;
    tbp_api api = tbp_api_named(members[TBP_EVENT_NAME]);
    if (api <= TBP_API_UNNAMED)
        return true;

    tbp_host_call call = {process,
                          thread_of(event),
                          number_in(ledger, members[TBP_EVENT_START], MICROSECONDS),
                          number_in(ledger, tbp_event_argument(event, "correlation"), 0),
                          number_in(ledger, members[TBP_EVENT_DURATION], MICROSECONDS),
                          api,
                          TBP_UNKNOWN};
    return TBP_ADD_RECORD(&ledger->annotations.calls, &call, diag);
}

bool tbp_event_take(tbp_events *events, const tbp_event *event, tbp_diag *diag)
{
    const char *category = event->members[TBP_EVENT_CATEGORY];
    if (!*category)
        return tbp_xla_event_take(events, event, diag);

    bool is_whole = strcmp(event->members[TBP_EVENT_PHASE], "X") == 0;
    event_kind kind = is_whole ? kind_of(category, strlen(category)) : DULL;
    size_t process = 0;
    if (kind != DULL && !number_process(events, event, &process, diag))
        return false;

    tbp_ledger *ledger = &events->ledger;
    if (kind == LAUNCH || kind == UNTIMED_LAUNCH)
        return take_launch(ledger, event, process, kind == LAUNCH, diag);
    if (kind == RANGE || (kind == OLD_OPERATOR && is_step(event)))
        return take_range(ledger, event, process, diag);
    if (kind == OPERATOR || kind == OLD_OPERATOR)
        return take_operator(ledger, event, process, diag);
    return kind != CALL || take_call(ledger, event, process, diag);
}

void tbp_events_free(tbp_events *events)
{
    tbp_ledger_free(&events->ledger);
    tbp_pool_free(&events->processes);
    tbp_keys_free(&events->tracks);
    tbp_series_free(&events->track_numbers);
}
