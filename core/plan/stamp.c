#include "core/plan/stamp.h"

#include "core/base/text.h"
#include "core/trace/scan.h"

#include <endian.h>
#include <inttypes.h>
#include <lzma.h>
#include <stdio.h>
#include <string.h>

#define SPINNING ".spin"

enum { KEY_DIGITS = 8 };

static uint32_t mix(uint32_t key, uint64_t value)
{
    uint64_t portable = htole64(value);
    return lzma_crc32((const uint8_t *)&portable, sizeof portable, key);
}

uint32_t tbp_slice_key(const tbp_plan *plan, size_t slice)
{
    const tbp_slice *chosen = &plan->slices.items[slice];
    uint32_t key = mix(mix(0, plan->profile_checksum), chosen->launch);
    for (size_t i = 0; i < chosen->blocks.count; i++)
        key = mix(mix(key, chosen->blocks.items[i].first), chosen->blocks.items[i].last);
    for (size_t i = 0; chosen->loops && i < chosen->loops->count; i++) {
        const tbp_loop_cut *cut = &chosen->loops->items[i];
        key = mix(mix(mix(mix(key, cut->head), cut->trips), cut->kept.first), cut->kept.last);
    }
    return key;
}

void tbp_stamp_text(const tbp_stamp *stamp, char text[TBP_STAMP_MAX])
{
    tbp_range insts = stamp->thread_insts;
    char more[24] = "";
    if (insts.last == TBP_COUNT_MAX)
        snprintf(more, sizeof more, SPINNING);
    else if (insts.last > insts.first)
        snprintf(more, sizeof more, ".%" PRIu64 "x", insts.last - insts.first);
    snprintf(text, TBP_STAMP_MAX, "slice%" PRIu64 ".%" PRIu64 "b.%" PRIu64 "i.%08" PRIx32 "%s",
             stamp->slice, stamp->blocks, insts.first, stamp->key, more);
}

static bool scan_field(const char **at, uint64_t *value, const char *ending)
{
    if (!tbp_scan_digits(at, value) || strncmp(*at, ending, strlen(ending)) != 0)
        return false;
    *at += strlen(ending);
    return true;
}

bool tbp_stamp_find(const char *text, tbp_stamp *stamp)
{
    const char *at = strstr(text, "slice");
    if (!at)
        return false;

    at += strlen("slice");
    if (!scan_field(&at, &stamp->slice, ".") || !scan_field(&at, &stamp->blocks, "b.") ||
        !scan_field(&at, &stamp->thread_insts.first, "i.") ||
        strspn(at, "0123456789abcdef") != KEY_DIGITS)
        return false;
    stamp->key = (uint32_t)strtoul(at, NULL, 16);

    uint64_t more = 0;
    at += KEY_DIGITS;
    if (tbp_starts_with(at, SPINNING))
        more = TBP_COUNT_MAX;
    else if (*at++ != '.' || !scan_field(&at, &more, "x"))
        more = 0;

    stamp->thread_insts.last =
        tbp_known_or(tbp_add(stamp->thread_insts.first, more), TBP_COUNT_MAX);
    return true;
}
