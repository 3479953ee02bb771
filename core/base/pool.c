#include "core/base/pool.h"

#include "core/base/hash.h"

static size_t *find_slot(const tbp_pool *pool, const char *text)
{
    size_t mask = pool->slot_count - 1;
    size_t at = tbp_hash_text(text) & mask;
    while (pool->slots[at] && strcmp(pool->strings.items[pool->slots[at] - 1], text) != 0)
        at = (at + 1) & mask;
    return &pool->slots[at];
}

static bool double_slots(tbp_pool *pool, tbp_diag *diag)
{
    size_t count = pool->slot_count ? 2 * pool->slot_count : 64;
    size_t *slots = tbp_alloc(count, sizeof *slots, diag);
    if (!slots)
        return false;

    free(pool->slots);
    pool->slots = slots;
    pool->slot_count = count;
    for (size_t i = 0; i < pool->strings.count; i++)
        *find_slot(pool, pool->strings.items[i]) = i + 1;
    return true;
}

bool tbp_pool_find(const tbp_pool *pool, const char *text, size_t *number)
{
    size_t slot = pool->slot_count ? *find_slot(pool, text) : 0;
    if (slot)
        *number = slot - 1;
    return slot != 0;
}

bool tbp_pool_add(tbp_pool *pool, const char *text, size_t *number, tbp_diag *diag)
{
    if (2 * pool->strings.count >= pool->slot_count && !double_slots(pool, diag))
        return false;

    size_t *slot = find_slot(pool, text);
    if (!*slot) {
        char *copy = tbp_format(diag, "%s", text);
        if (!copy || !TBP_PUSH(&pool->strings, copy, diag)) {
            free(copy);
            return false;
        }
        *slot = pool->strings.count;
    }
    *number = *slot - 1;
    return true;
}

void tbp_pool_free(tbp_pool *pool)
{
    for (size_t i = 0; i < pool->strings.count; i++)
        free(pool->strings.items[i]);
    free(pool->strings.items);
    free(pool->slots);
    *pool = (tbp_pool){0};
}

bool tbp_pool_add_all(tbp_pool *pool, const tbp_pool *other, tbp_diag *diag)
{
    for (size_t i = 0, number; i < other->strings.count; i++)
        if (!tbp_pool_add(pool, other->strings.items[i], &number, diag))
            return false;
    return true;
}

bool tbp_pool_lines(const tbp_pool *pool, tbp_bytes *text, tbp_diag *diag)
{
    for (size_t i = 0; i < pool->strings.count; i++) {
        const char *line = pool->strings.items[i];
        if (!tbp_bytes_append(text, line, strlen(line), diag) ||
            !tbp_bytes_append(text, "\n", 1, diag))
            return false;
    }
    return true;
}
