/* `rocprofv3 --output-format json`. Its tables of agents, counters and kernels come before its
 * records. */
#include "collectors/import/import.h"
#include "collectors/import/json_items.h"
#include "collectors/import/ledger.h"
#include "core/base/hash.h"
#include "core/base/strings.h"
#include "core/base/text.h"

#define ROOT "rocprofiler-sdk-tool"

/* A table's rows, by their ids in the present process. */
typedef struct {
    tbp_keys ids;
    tbp_strings texts;
} lookup;

typedef struct {
    tbp_ledger ledger;
    uint64_t process; /* counts them */
    lookup agents, counters, kernels, registers;
    tbp_keys dispatches; /* numbered like the ledger's entries */
} reader;

static void reader_free(reader *in)
{
    lookup *const all[] = {&in->agents, &in->counters, &in->kernels, &in->registers};
    for (size_t i = 0; i < TBP_COUNT_OF(all); i++) {
        tbp_keys_free(&all[i]->ids);
        tbp_strings_free(&all[i]->texts);
    }
    tbp_ledger_free(&in->ledger);
    tbp_keys_free(&in->dispatches);
}

static uint64_t key_of(const reader *in, const char *id)
{
    return TBP_HASH(in->process, tbp_hash_text(id));
}

static bool remember(const reader *in, lookup *table, const char *id, const char *text,
                     tbp_diag *diag)
{
    size_t row;
    return !*text ||
           (tbp_keys_add(&table->ids, key_of(in, id), &row, diag) &&
            (row < table->texts.count || tbp_strings_add(&table->texts, diag, "%s", text)));
}

static const char *recall(const reader *in, const lookup *table, const char *id,
                          const char *otherwise)
{
    size_t row;
    return tbp_keys_find(&table->ids, key_of(in, id), &row) ? table->texts.items[row] : otherwise;
}

static bool take_process(void *context, tbp_json_item item, tbp_diag *diag)
{
    (void)item;
    (void)diag;
    ((reader *)context)->process++;
    return true;
}

/* Its CSV numbers them so. */
static bool take_agent(void *context, tbp_json_item item, tbp_diag *diag)
{
    reader *in = context;
    return remember(in, &in->agents, tbp_json_item_text(item, "id.handle"),
                    tbp_json_item_text(item, "logical_node_id"), diag);
}

static bool take_counter(void *context, tbp_json_item item, tbp_diag *diag)
{
    reader *in = context;
    return remember(in, &in->counters, tbp_json_item_text(item, "id.handle"),
                    tbp_json_item_text(item, "name"), diag);
}

static bool take_symbol(void *context, tbp_json_item item, tbp_diag *diag)
{
    reader *in = context;
    const char *id = tbp_json_item_text(item, "kernel_id");
    return remember(in, &in->kernels, id, tbp_json_item_text(item, "formatted_kernel_name"),
                    diag) &&
           remember(in, &in->kernels, id, tbp_json_item_text(item, "kernel_name"), diag) &&
           remember(in, &in->registers, id, tbp_json_item_text(item, "arch_vgpr_count"), diag);
}

static bool put(reader *in, tbp_field field, const char *name, const char *text, tbp_diag *diag)
{
    return tbp_ledger_put(&in->ledger, (tbp_reading){field, name, "", text, NULL}, diag);
}

static bool put_kernel(reader *in, const char *id, tbp_diag *diag)
{
    const char *name = recall(in, &in->kernels, id, NULL);
    if (!name)
        return tbp_fail(diag,
                        "kernel %.20s is not among the kernel_symbols before it; give rocprofv3 "
                        "--output-format csv",
                        id);
    return put(in, TBP_FIELD_KERNEL, "", name, diag) &&
           put(in, TBP_FIELD_REGS, "arch_vgpr_count", recall(in, &in->registers, id, ""), diag);
}

/* A record of counters has these under "dispatch_data". */
static bool put_member(reader *in, tbp_json_member member, tbp_diag *diag)
{
    static const struct {
        const char *ending;
        tbp_field field;
    } known[] = {
        {"start_timestamp", TBP_FIELD_START},
        {"end_timestamp", TBP_FIELD_END},
        {"grid_size.x", TBP_FIELD_GRID_X},
        {"grid_size.y", TBP_FIELD_GRID_Y},
        {"grid_size.z", TBP_FIELD_GRID_Z},
        {"workgroup_size.x", TBP_FIELD_BLOCK_X},
        {"workgroup_size.y", TBP_FIELD_BLOCK_Y},
        {"workgroup_size.z", TBP_FIELD_BLOCK_Z},
        {"group_segment_size", TBP_FIELD_STATIC_SMEM},
        {"arch_vgpr_count", TBP_FIELD_REGS},
        {"dispatch_id", TBP_FIELD_ID},
        {"stream_id.handle", TBP_FIELD_STREAM},
        {"correlation_id.internal", TBP_FIELD_CORRELATION},
    };
    for (size_t i = 0; i < TBP_COUNT_OF(known); i++)
        if (tbp_ends_with(member.name, known[i].ending))
            return put(in, known[i].field, member.name, member.text, diag);
    if (tbp_ends_with(member.name, "agent_id.handle"))
        return put(in, TBP_FIELD_DEVICE, member.name,
                   recall(in, &in->agents, member.text, member.text), diag);
    return !tbp_ends_with(member.name, "kernel_id") || put_kernel(in, member.text, diag);
}

/* With both tracing and counters, a dispatch has two records. */
static bool find_launch(reader *in, tbp_json_item item, tbp_diag *diag)
{
    uint64_t key = TBP_HASH(in->process, in->ledger.count, 0);
    for (size_t i = 0; i < item.count; i++)
        if (tbp_ends_with(item.members[i].name, "dispatch_id"))
            key = key_of(in, item.members[i].text);

    size_t place;
    return tbp_keys_add(&in->dispatches, key, &place, diag) &&
           (place < in->ledger.count ? tbp_ledger_resume(&in->ledger, place, diag)
                                     : tbp_ledger_begin(&in->ledger, diag));
}

static bool take_dispatch(void *context, tbp_json_item item, tbp_diag *diag)
{
    reader *in = context;
    bool ok = find_launch(in, item, diag);
    *tbp_ledger_number(&in->ledger, TBP_FIELD_PROCESS) = in->process;

    const char *counter = "";
    for (const tbp_json_member *one = item.members; ok && one < item.members + item.count; one++) {
        if (strcmp(one->name, "records.counter_id.handle") == 0)
            counter = recall(in, &in->counters, one->text, "");
        else if (strcmp(one->name, "records.value") == 0)
            ok = tbp_ledger_put(
                &in->ledger,
                (tbp_reading){tbp_ledger_field(&in->ledger, counter), counter, "", one->text, ""},
                diag);
        else
            ok = put_member(in, *one, diag);
    }
    return ok;
}

static bool detect(const tbp_source *source)
{
    return tbp_starts_with(source->head + strspn(source->head, "{ \t\r\n"), "\"" ROOT "\"");
}

static bool read_source(const tbp_source *source, tbp_builder *builder, tbp_diag *diag)
{
    static const tbp_json_taker takers[] = {
        {ROOT ".buffer_records.kernel_dispatch", take_dispatch},
        {ROOT ".callback_records.counter_collection", take_dispatch},
        {ROOT ".metadata", take_process},
        {ROOT ".agents", take_agent},
        {ROOT ".counters", take_counter},
        {ROOT ".kernel_symbols", take_symbol},
    };
    TBP_AUTO(reader) in = {.ledger = tbp_ledger_for(tbp_stream_name(source->stream), TBP_ROCPROF)};
    bool is_whole;
    return tbp_read_json_items(source->stream, takers, TBP_COUNT_OF(takers), &in, &is_whole,
                               diag) &&
           (is_whole || tbp_note_cut_off(builder, diag)) &&
           (!tbp_json_goes_on_with(source->stream, ROOT) || tbp_note_second_list(builder, diag)) &&
           tbp_ledger_finish(&in.ledger, builder, diag);
}

const tbp_importer tbp_rocprof_json_importer = {"rocprof-json", detect, read_source,
                                                .may_follow_output = false};
