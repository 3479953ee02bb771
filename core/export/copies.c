#include "core/export/copies.h"

#include <string.h>

enum { LISTED_MAX = 64 };

static size_t *find_repeats(const tbp_strings *lines, tbp_diag *diag)
{
    TBP_AUTO(tbp_pool) distinct = {0};
    TBP_AUTOFREE size_t *latest = tbp_alloc(lines->count, sizeof *latest, diag);
    size_t *repeats = latest ? tbp_alloc(lines->count, sizeof *repeats, diag) : NULL;
    for (size_t i = lines->count, number; repeats && i--;) {
        size_t known = distinct.strings.count;
        if (!tbp_pool_add(&distinct, lines->items[i], &number, diag)) {
            free(repeats);
            return NULL;
        }
        repeats[i] = number < known ? latest[number] : SIZE_MAX;
        latest[number] = i;
    }
    return repeats;
}

bool tbp_copies_init(tbp_copies *copies, const tbp_shelf *shelf, tbp_diag *diag)
{
    *copies = (tbp_copies){shelf, (size_t **)tbp_alloc(shelf->lists.count, sizeof(size_t *), diag)};
    for (size_t i = 0; copies->repeats && i < shelf->lists.count; i++)
        if (!(copies->repeats[i] = find_repeats(&shelf->lists.items[i].copies, diag)))
            return false;
    return copies->repeats != NULL;
}

void tbp_copies_free(tbp_copies *copies)
{
    for (size_t i = 0; copies->repeats && i < copies->shelf->lists.count; i++)
        free(copies->repeats[i]);
    free((void *)copies->repeats);
}

bool tbp_list_copies(const tbp_copies *copies, size_t trace, size_t *done, tbp_bytes *lines,
                     tbp_diag *diag)
{
    const tbp_strings *all = &tbp_shelf_list(copies->shelf, trace)->copies;
    const size_t *repeats = copies->repeats[copies->shelf->traces.items[trace].list];
    size_t end = tbp_shelf_entry(copies->shelf, trace)->copies_before, count = 0;
    const char *latest[LISTED_MAX];
    for (size_t i = end; i > *done && count < LISTED_MAX; i--)
        if (repeats[i - 1] >= end)
            latest[count++] = all->items[i - 1];

    *done = TBP_MAX(*done, end);
    while (count--)
        if (!tbp_bytes_append(lines, latest[count], strlen(latest[count]), diag) ||
            !tbp_bytes_append(lines, "\n", 1, diag))
            return false;
    return true;
}
