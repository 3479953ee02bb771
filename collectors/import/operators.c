#include "collectors/import/operators.h"

static int compare_thread(const tbp_operator_list *all, size_t one, uint64_t process,
                          uint64_t thread)
{
    uint64_t own = TBP_MEMBER(all, one, process);
    if (own != process)
        return TBP_COMPARE(own, process);
    own = TBP_MEMBER(all, one, thread);
    return TBP_COMPARE(own, thread);
}

/* By thread, and outer before inner. */
static int compare_operators(const void *context, size_t a, size_t b)
{
    const tbp_operator_list *all = context;
    int order = compare_thread(all, a, TBP_MEMBER(all, b, process), TBP_MEMBER(all, b, thread));
    order = order ? order : TBP_COMPARE_MEMBERS(all, a, b, start);
    order = order ? order : TBP_COMPARE_MEMBERS(all, b, a, end);
    return order ? order : TBP_COMPARE_MEMBERS(all, a, b, id);
}

static int compare_ids(const void *context, size_t a, size_t b)
{
    const tbp_operator_list *all = context;
    int order = TBP_COMPARE_MEMBERS(all, a, b, process);
    return order ? order : TBP_COMPARE_MEMBERS(all, a, b, id);
}

/* Goes outwards from the last that has begun to the first that is still open. */
static uint64_t open_at(const tbp_operators *operators, size_t begun, uint64_t process,
                        uint64_t thread, uint64_t time)
{
    if (!begun || compare_thread(&operators->all, begun - 1, process, thread))
        return TBP_UNKNOWN;

    uint64_t from = begun - 1;
    while (TBP_MEMBER(&operators->all, from, end) <= time) {
        uint64_t back = tbp_series_at(&operators->outer, from);
        if (!tbp_known(back))
            return TBP_UNKNOWN;
        from -= back;
    }
    return from;
}

bool tbp_operators_index(tbp_operators *operators, tbp_diag *diag)
{
    tbp_operator_list *all = &operators->all;
    if (!tbp_records_sort(&all->all, compare_operators, diag))
        return false;

    for (size_t i = 0; i < all->count; i++) {
        tbp_operator own = TBP_RECORD(all, i);
        uint64_t outer = open_at(operators, i, own.process, own.thread, own.start);
        if (tbp_known(outer) && !tbp_series_set(&operators->outer, i, i - outer, diag))
            return false;
    }
    operators->by_id = tbp_order_by(all->count, compare_ids, all, diag);
    return operators->by_id != NULL;
}

uint64_t tbp_operator_at(const tbp_operators *operators, uint64_t process, uint64_t thread,
                         uint64_t time)
{
    const tbp_operator_list *all = &operators->all;
    size_t begun = 0;
    for (size_t end = all->count; begun < end;) {
        size_t middle = begun + (end - begun) / 2;
        int order = compare_thread(all, middle, process, thread);
        if (order < 0 || (!order && TBP_MEMBER(all, middle, start) <= time))
            begun = middle + 1;
        else
            end = middle;
    }

    uint64_t found = open_at(operators, begun, process, thread, time);
    return tbp_known(found) ? TBP_MEMBER(all, found, signature) : TBP_UNKNOWN;
}

uint64_t tbp_operator_with_id(const tbp_operators *operators, uint64_t process, uint64_t id)
{
    for (size_t low = 0, high = tbp_known(id) ? operators->all.count : 0; low < high;) {
        size_t middle = low + (high - low) / 2;
        tbp_operator tried = TBP_RECORD(&operators->all, operators->by_id[middle]);
        if (tried.process == process && tried.id == id)
            return tried.signature;
        if (tried.process != process ? tried.process < process : tried.id < id)
            low = middle + 1;
        else
            high = middle;
    }
    return TBP_UNKNOWN;
}

void tbp_operators_free(tbp_operators *operators)
{
    tbp_records_free(&operators->all.all);
    tbp_series_free(&operators->outer);
    free(operators->by_id);
}
