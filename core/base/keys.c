#include "core/base/keys.h"

#include "core/base/hash.h"

static uint32_t *find_slot(const tbp_keys *keys, uint64_t key)
{
    size_t mask = keys->slot_count - 1, at = tbp_scramble(key) & mask;
    while (keys->slots[at] && keys->all.items[keys->slots[at] - 1] != key)
        at = (at + 1) & mask;
    return &keys->slots[at];
}

static bool double_slots(tbp_keys *keys, tbp_diag *diag)
{
    size_t count = keys->slot_count ? 2 * keys->slot_count : 256;
    uint32_t *slots = tbp_alloc(count, sizeof *slots, diag);
    if (!slots)
        return false;

    free(keys->slots);
    keys->slots = slots;
    keys->slot_count = count;
    for (size_t i = 0; i < keys->all.count; i++)
        *find_slot(keys, keys->all.items[i]) = (uint32_t)i + 1;
    return true;
}

bool tbp_keys_find(const tbp_keys *keys, uint64_t key, size_t *number)
{
    size_t slot = keys->slot_count ? *find_slot(keys, key) : 0;
    if (slot)
        *number = slot - 1;
    return slot != 0;
}

bool tbp_keys_add(tbp_keys *keys, uint64_t key, size_t *number, tbp_diag *diag)
{
    if (2 * keys->all.count >= keys->slot_count && !double_slots(keys, diag))
        return false;

    uint32_t *slot = find_slot(keys, key);
    if (!*slot) {
        if (!TBP_PUSH(&keys->all, key, diag))
            return false;
        *slot = (uint32_t)keys->all.count;
    }
    *number = *slot - 1;
    return true;
}

void tbp_keys_free(tbp_keys *keys)
{
    free(keys->all.items);
    free(keys->slots);
    *keys = (tbp_keys){0};
}
