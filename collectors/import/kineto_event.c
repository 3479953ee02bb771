#include "collectors/import/kineto_event.h"

#include "core/base/text.h"
#include "core/io/encoding.h"

#include <ctype.h>
#include <lzma.h>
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

static const char *argument(const tbp_event *event, const char *name)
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
    const char *thread = event->members[TBP_EVENT_THREAD];
    return lzma_crc64((const uint8_t *)thread, strlen(thread), 0) >> 1;
}

static bool take_launch(tbp_ledger *ledger, const tbp_event *event, bool is_timed, tbp_diag *diag)
{
    const tbp_reading readings[] = {
        {TBP_FIELD_KERNEL, "name", "", event->members[TBP_EVENT_NAME], NULL},
        {TBP_FIELD_START, "ts", "us", event->members[TBP_EVENT_START], NULL},
        {TBP_FIELD_DURATION, "dur", "us", event->members[TBP_EVENT_DURATION], NULL},
    };
    bool ok = tbp_ledger_begin(ledger, diag);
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

static bool take_range(tbp_ledger *ledger, const tbp_event *event, tbp_diag *diag)
{
    const char *const *members = event->members;
    tbp_host_range range = {.process = TBP_UNKNOWN,
                            .start = number_in(ledger, members[TBP_EVENT_START], MICROSECONDS),
                            .thread = thread_of(event),
                            .is_shared = is_step(event)};
    range.end = tbp_add(range.start, number_in(ledger, members[TBP_EVENT_DURATION], MICROSECONDS));
    return !tbp_known(range.end) ||
           tbp_annotations_add_range(&ledger->annotations, range, members[TBP_EVENT_NAME], diag);
}

static bool take_operator(tbp_ledger *ledger, const tbp_event *event, tbp_diag *diag)
{
    const char *const *members = event->members;
    const char *shapes = argument(event, "Input Dims");
    if (!*shapes)
        shapes = argument(event, "Input dims");
    if (!*shapes)
        return true;

    tbp_operator added = {.thread = thread_of(event),
                          .start = number_in(ledger, members[TBP_EVENT_START], MICROSECONDS),
                          .id = number_in(ledger, argument(event, "External id"), 0)};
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
    return tbp_pool_add_text(&ledger->texts, signature, &added.signature, diag) &&
           TBP_PUSH(&ledger->operators.all, added, diag);
}

static unsigned flags_of_call(const char *name)
{
    if (strstr(name, "GraphLaunch"))
        return TBP_FLAG_FROM_GRAPH;
    if (strstr(name, "LaunchKernelEx") || strstr(name, "LaunchCooperative"))
        return TBP_FLAG_EXTENDED_CALL;
    return 0;
}

static bool take_call(tbp_ledger *ledger, const tbp_event *event, tbp_diag *diag)
{
    const char *name = event->members[TBP_EVENT_NAME];
    if (!strstr(name, "Launch"))
        return true;
    tbp_host_call call = {TBP_UNKNOWN, thread_of(event),
                          number_in(ledger, event->members[TBP_EVENT_START], MICROSECONDS),
                          number_in(ledger, argument(event, "correlation"), 0),
                          .flags = flags_of_call(name)};
    return TBP_PUSH(&ledger->annotations.calls, call, diag);
}

bool tbp_event_take(tbp_ledger *ledger, const tbp_event *event, tbp_diag *diag)
{
    const char *category = event->members[TBP_EVENT_CATEGORY];
    bool is_whole = strcmp(event->members[TBP_EVENT_PHASE], "X") == 0;
    event_kind kind = is_whole ? kind_of(category, strlen(category)) : DULL;
    if (kind == LAUNCH || kind == UNTIMED_LAUNCH)
        return take_launch(ledger, event, kind == LAUNCH, diag);
    if (kind == RANGE || (kind == OLD_OPERATOR && is_step(event)))
        return take_range(ledger, event, diag);
    if (kind == OPERATOR || kind == OLD_OPERATOR)
        return take_operator(ledger, event, diag);
    return kind != CALL || take_call(ledger, event, diag);
}
