/* The events of JAX's and TensorFlow's traces. A launch is one that has "kernel_details". */
#include "collectors/import/kineto_event.h"
#include "core/base/hash.h"
#include "core/base/text.h"
#include "core/io/encoding.h"

enum { DETAILS_MAX = 256, REGISTERS_MAX = 1024 };

static uint64_t device_track(const tbp_event *event)
{
    return tbp_hash_text(event->members[TBP_EVENT_PROCESS]);
}

static uint64_t stream_track(const tbp_event *event)
{
    return TBP_HASH(device_track(event), tbp_hash_text(event->members[TBP_EVENT_THREAD]));
}

/* As "/device:GPU:0" and "Stream #13(Compute)". The ids themselves are other numbers. */
static bool take_name(tbp_events *events, const tbp_event *event, tbp_diag *diag)
{
    static const char device[] = "/device:GPU:", stream[] = "Stream #";
    bool is_thread = strcmp(event->members[TBP_EVENT_NAME], "thread_name") == 0;
    const char *mark = is_thread ? stream : device,
               *name = strstr(tbp_event_argument(event, "name"), mark);
    size_t track;
    return !name ||
           (tbp_keys_add(&events->tracks, is_thread ? stream_track(event) : device_track(event),
                         &track, diag) &&
            tbp_series_set(&events->track_numbers, track,
                           strtoull(name + strlen(mark), NULL, 10) & TBP_COUNT_MAX, diag));
}

static uint64_t number_of(const tbp_events *events, uint64_t key, const char *id)
{
    size_t track;
    return tbp_keys_find(&events->tracks, key, &track)
               ? tbp_series_at(&events->track_numbers, track)
               : tbp_ledger_identity(&events->ledger, id);
}

/* "regs:16 static_shared:0 dynamic_shared:0 grid:98,1,1 block:128,1,1 occ_pct:100" */
static bool take_details(tbp_ledger *ledger, const char *details, tbp_diag *diag)
{
    static const struct {
        const char *key;
        tbp_field field;
    } known[] = {{"grid", TBP_FIELD_GRID_X},
                 {"block", TBP_FIELD_BLOCK_X},
                 {"regs", TBP_FIELD_REGS},
                 {"static_shared", TBP_FIELD_STATIC_SMEM},
                 {"shm", TBP_FIELD_STATIC_SMEM},
                 {"group_mem", TBP_FIELD_STATIC_SMEM},
                 {"dynamic_shared", TBP_FIELD_DYNAMIC_SMEM}};
    char copy[DETAILS_MAX], *rest = copy;
    snprintf(copy, sizeof copy, "%s", details);
    uint64_t *numbers = ledger->current.numbers;
    while (rest) {
        char *value = strsep(&rest, " \n");
        const char *key = strsep(&value, ":");
        for (size_t i = 0; value && i < TBP_COUNT_OF(known); i++) {
            uint64_t *number = &numbers[known[i].field];
            if (strcmp(key, known[i].key) == 0 &&
                !(known[i].field <= TBP_FIELD_BLOCK_X ? tbp_parse_shape(value, number) == 3
                                                      : tbp_parse_count(value, number)))
                return tbp_fail(diag,
                                "%s is \"%.40s\" in a kernel's details; export the trace again",
                                key, value);
        }
    }

    /* On ROCm, older versions leave these two unset. */
    if (tbp_known_or(numbers[TBP_FIELD_REGS], 0) > REGISTERS_MAX)
        numbers[TBP_FIELD_REGS] = numbers[TBP_FIELD_STATIC_SMEM] = TBP_UNKNOWN;
    return true;
}

/* One instruction of a compiled module always does the same work, as an operator with its shapes
 * does. */
static bool take_operator(tbp_ledger *ledger, const tbp_event *event, tbp_diag *diag)
{
    const char *module = tbp_event_argument(event, "hlo_module"),
               *name = tbp_event_argument(event, "hlo_op");
    char text[DETAILS_MAX];
    size_t number;
    if (!*name)
        return true;

    snprintf(text, sizeof text, "%.100s%s%.100s", module, *module ? " " : "", name);
    if (!tbp_pool_add_text(&ledger->texts, text, &number, diag))
        return false;
    ledger->current.operation = number;
    return true;
}

static bool take_launch(tbp_events *events, const tbp_event *event, const char *details,
                        tbp_diag *diag)
{
    const char *const *members = event->members;
    const tbp_reading readings[] = {
        {TBP_FIELD_KERNEL, "name", "", members[TBP_EVENT_NAME], NULL},
        {TBP_FIELD_START, "ts", "us", members[TBP_EVENT_START], NULL},
        {TBP_FIELD_DURATION, "dur", "us", members[TBP_EVENT_DURATION], NULL},
        {TBP_FIELD_CORRELATION, "", "", tbp_event_argument(event, "correlation_id"), NULL},
        {TBP_FIELD_GRAPH_NODE, "", "", tbp_event_argument(event, "cuda_graph_node_id"), NULL},
    };
    tbp_ledger *ledger = &events->ledger;
    ledger->dialect = TBP_XLA;
    bool ok = tbp_ledger_begin(ledger, diag);
    for (size_t i = 0; ok && i < TBP_COUNT_OF(readings); i++)
        ok = tbp_ledger_put(ledger, readings[i], diag);

    *tbp_ledger_number(ledger, TBP_FIELD_DEVICE) =
        number_of(events, device_track(event), members[TBP_EVENT_PROCESS]);
    *tbp_ledger_number(ledger, TBP_FIELD_STREAM) =
        number_of(events, stream_track(event), members[TBP_EVENT_THREAD]);
    return ok && take_details(ledger, details, diag) && take_operator(ledger, event, diag);
}

bool tbp_xla_event_take(tbp_events *events, const tbp_event *event, tbp_diag *diag)
{
    if (strcmp(event->members[TBP_EVENT_PHASE], "M") == 0) {
        if (!events->ledger.count && tbp_starts_with(tbp_event_argument(event, "name"), "/host:"))
            events->ledger.dialect = TBP_XLA;
        return take_name(events, event, diag);
    }

    const char *details = tbp_event_argument(event, "kernel_details");
    events->xla_events += *event->members[TBP_EVENT_PHASE] != '\0';
    return !*details || take_launch(events, event, details, diag);
}

/* Nothing but their number shows that XLA has dropped the later events. */
bool tbp_xla_note_cap(const tbp_events *events, tbp_builder *builder, tbp_diag *diag)
{
    enum { OLD_CAP = 1000000, CAP = 5000000 };
    if (events->xla_events != OLD_CAP && events->xla_events != CAP)
        return true;

    tbp_builder_mark_incomplete(builder);
    return tbp_builder_note(
        builder, diag,
        "it has just the %zu events that XLA keeps, so later launches are missing; "
        "raise TF_PROFILER_TRACE_VIEWER_MAX_EVENTS",
        events->xla_events);
}
