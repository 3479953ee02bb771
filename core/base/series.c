#include "core/base/series.h"

#include "core/base/keys.h"

/* A field must lie within the eight bytes that are read for it. */
enum { FIELD_BITS_MAX = 56, CHOICES_MAX = TBP_SERIES_PAGE / 4, NARROW_BITS = 16, FIRST_ROOM = 8 };

static uint32_t bits_in(uint64_t value)
{
    return value ? 64 - (uint32_t)__builtin_clzll(value) : 0;
}

static size_t length_of(const tbp_series *series, size_t page)
{
    return TBP_MIN(series->count - page * TBP_SERIES_PAGE, (size_t)TBP_SERIES_PAGE);
}

/* The largest field stands for unknown. */
static tbp_series_page fit_offsets(const uint64_t *values, size_t count)
{
    uint64_t least = TBP_UNKNOWN, after_most = 0, differences = 0;
    for (size_t i = 0; i < count; i++) {
        least = TBP_MIN(least, values[i]);
        after_most = TBP_MAX(after_most, values[i] + 1);
        differences |= values[i] ^ values[0];
    }
    return (tbp_series_page){least, .bits = differences ? bits_in(after_most - least) : 0};
}

/* Gives their places too. False if there are too many, or if they would save nothing. */
static bool list_choices(const uint64_t *values, size_t count, uint32_t bits, tbp_keys *choices,
                         uint64_t *places)
{
    tbp_diag ignored;
    for (size_t i = 0, place; i < count; i++) {
        if (choices->all.count == CHOICES_MAX ||
            !tbp_keys_add(choices, values[i], &place, &ignored))
            return false;
        places[i] = place;
    }
    size_t distinct = choices->all.count;
    return 64 * distinct + count * bits_in(distinct) < count * bits;
}

static void write_fields(const tbp_series_page *page, const uint64_t *values, size_t count)
{
    unsigned char *out = (unsigned char *)page->words;
    uint64_t full = (UINT64_C(1) << page->bits) - 1, pending = 0, held = 0;
    for (size_t i = 0; i < count; i++) {
        pending |= (tbp_known(values[i]) ? values[i] - page->least : full) << held;
        uint64_t portable = htole64(pending);
        memcpy(out, &portable, sizeof portable);
        held += page->bits;
        out += held / 8;
        pending >>= held / 8 * 8;
        held %= 8;
    }
}

/* Short of memory, the page stays as it is. */
static void pack_page(tbp_series_page *page, size_t count)
{
    if (page->bits != TBP_OPEN_BITS)
        return;

    uint64_t places[TBP_SERIES_PAGE];
    TBP_AUTO(tbp_keys) choices = {0};
    tbp_series_page packed = fit_offsets(page->words, count);
    bool has_choices = packed.bits > NARROW_BITS &&
                       list_choices(page->words, count, packed.bits, &choices, places);
    if (has_choices)
        packed = (tbp_series_page){.bits = bits_in(choices.all.count)};
    if (packed.bits > FIELD_BITS_MAX)
        return;

    if (packed.bits) {
        size_t words = count * packed.bits / 64 + 2, listed = has_choices ? choices.all.count : 0;
        if (!(packed.words = calloc(words + listed, sizeof(uint64_t))))
            return;
        if (has_choices)
            packed.choices =
                memcpy(packed.words + words, choices.all.items, listed * sizeof(uint64_t));
        write_fields(&packed, has_choices ? places : page->words, count);
    }
    free(page->words);
    *page = packed;
}

/* With room for the value at `index`. */
static bool open_page(tbp_series *series, size_t index, tbp_diag *diag)
{
    size_t number = index / TBP_SERIES_PAGE, first = number * TBP_SERIES_PAGE;
    size_t needed = TBP_MAX(series->count, index + 1) - first;
    uint32_t room = number ? TBP_SERIES_PAGE : FIRST_ROOM;
    while (room < TBP_MIN(needed, (size_t)TBP_SERIES_PAGE))
        room *= 2;

    uint64_t *values = tbp_alloc(room, sizeof *values, diag);
    if (!values)
        return false;
    for (size_t i = 0; i < room; i++)
        values[i] = tbp_series_at(series, first + i);

    free(series->pages.items[number].words);
    series->pages.items[number] =
        (tbp_series_page){.words = values, .bits = TBP_OPEN_BITS, .room = room};
    return true;
}

/* What is left of the last page becomes part of the series, so that must be filled first. */
static bool add_pages(tbp_series *series, size_t count, tbp_diag *diag)
{
    size_t end = series->pages.count * TBP_SERIES_PAGE;
    if (series->count < end && !open_page(series, end - 1, diag))
        return false;
    if (end)
        pack_page(TBP_END(&series->pages) - 1, TBP_SERIES_PAGE);

    while (series->pages.count < count)
        if (!TBP_PUSH(&series->pages, (tbp_series_page){.least = TBP_UNKNOWN}, diag))
            return false;
    return true;
}

bool tbp_series_set(tbp_series *series, size_t index, uint64_t value, tbp_diag *diag)
{
    size_t number = index / TBP_SERIES_PAGE, place = index % TBP_SERIES_PAGE;
    if (number >= series->pages.count || place >= series->pages.items[number].room) {
        if (value == tbp_series_at(series, index))
            return true;
        if ((number >= series->pages.count && !add_pages(series, number + 1, diag)) ||
            !open_page(series, index, diag))
            return false;
    }

    series->pages.items[number].words[place] = value;
    if (tbp_known(value))
        series->count = TBP_MAX(series->count, index + 1);
    return true;
}

void tbp_series_pack(tbp_series *series)
{
    for (size_t page = 0; page * TBP_SERIES_PAGE < series->count; page++)
        pack_page(&series->pages.items[page], length_of(series, page));
}

void tbp_series_free(tbp_series *series)
{
    for (size_t page = 0; page < series->pages.count; page++)
        free(series->pages.items[page].words);
    free(series->pages.items);
    *series = (tbp_series){0};
}
