#include "core/base/records.h"

void *tbp_records_get(const tbp_records *records, size_t index, void *record)
{
    uint64_t *values = record;
    for (size_t member = 0; member < records->members.count; member++)
        values[member] = tbp_series_at(&records->members.items[member], index);
    return record;
}

bool tbp_records_put(tbp_records *records, size_t index, const void *record, size_t size,
                     tbp_diag *diag)
{
    const uint64_t *values = record;
    while (records->members.count < size / sizeof *values)
        if (!TBP_PUSH(&records->members, (tbp_series){0}, diag))
            return false;

    for (size_t member = 0; member < records->members.count; member++) {
        tbp_series *series = &records->members.items[member];
        if ((tbp_known(values[member]) || index < series->count) &&
            !tbp_series_set(series, index, values[member], diag))
            return false;
    }
    records->count = TBP_MAX(records->count, index + 1);
    return true;
}

bool tbp_records_choose(tbp_records *records, const uint32_t *chosen, size_t count, tbp_diag *diag)
{
    size_t unmoved = 0;
    while (unmoved < count && chosen[unmoved] == unmoved)
        unmoved++;
    records->count = count;

    for (tbp_series *old = records->members.items;
         unmoved < count && old < TBP_END(&records->members); old++) {
        tbp_series made = {0};
        bool ok = true;
        for (size_t i = 0; ok && old->count && i < count; i++)
            ok = tbp_series_set(&made, i, tbp_series_at(old, chosen[i]), diag);
        tbp_series_free(old);
        *old = made;
        if (!ok)
            return false;
    }
    return true;
}

bool tbp_records_sort(tbp_records *records, tbp_ordering *compare, tbp_diag *diag)
{
    TBP_AUTOFREE uint32_t *order = tbp_order_by(records->count, compare, records, diag);
    return order && tbp_records_choose(records, order, records->count, diag);
}

void tbp_records_pack(tbp_records *records)
{
    for (size_t member = 0; member < records->members.count; member++)
        tbp_series_pack(&records->members.items[member]);
}

void tbp_records_free(tbp_records *records)
{
    for (size_t member = 0; member < records->members.count; member++)
        tbp_series_free(&records->members.items[member]);
    free(records->members.items);
    *records = (tbp_records){0};
}
