#include "core/sampling/auto/strata.h"

#include "core/base/count.h"
#include "core/base/order.h"

static double squared(double value)
{
    return value * value;
}

double tbp_squared_gap(const tbp_traits *a, const tbp_traits *b)
{
    double sum = 0;
    for (int trait = 0; trait < TBP_TRAIT_COUNT; trait++)
        sum += squared((double)a->at[trait] - b->at[trait]);
    return sum;
}

static tbp_stratum measure(const tbp_unit *units, size_t first, size_t count)
{
    tbp_stratum stratum = {.first = first, .count = count};
    double sums[TBP_TRAIT_COUNT] = {0}, squares[TBP_TRAIT_COUNT] = {0}, most = 0;
    const float *origin = units[first].traits.at;
    for (const tbp_unit *unit = units + first; unit < units + first + count; unit++) {
        stratum.size += unit->size;
        stratum.squares += squared(unit->size);
        for (int trait = 0; trait < TBP_TRAIT_COUNT; trait++) {
            double offset = (double)unit->traits.at[trait] - origin[trait];
            sums[trait] += unit->size * offset;
            squares[trait] += unit->size * offset * offset;
        }
    }
    for (int trait = 0; trait < TBP_TRAIT_COUNT; trait++) {
        double mean = sums[trait] / stratum.size;
        double variance = fmax(squares[trait] / stratum.size - mean * mean, 0);
        stratum.centre.at[trait] = (float)(origin[trait] + mean);
        stratum.scatter += variance;
        if (variance > most) {
            most = variance;
            stratum.widest = trait;
        }
    }
    return stratum;
}

static int compare_labels(const void *left, const void *right)
{
    const tbp_unit *a = left, *b = right;
    if (a->label != b->label)
        return TBP_COMPARE(a->label, b->label);
    return a->tiebreak != b->tiebreak ? TBP_COMPARE(a->tiebreak, b->tiebreak)
                                      : TBP_COMPARE(a->id, b->id);
}

/* Half of the strata are kept for what the labels do not tell apart. */
static size_t start_from_labels(tbp_unit *units, size_t count, tbp_stratum *strata, size_t most)
{
    size_t made = 0;
    for (size_t i = 0; i < count; i++) {
        if (units[i].label >= most / 2) {
            strata[0] = measure(units, 0, count);
            return 1;
        }
    }
    tbp_sort_many(units, count, sizeof *units, compare_labels);
    for (size_t first = 0, end = 1; end <= count; end++) {
        if (end == count || units[end].label != units[first].label) {
            strata[made++] = measure(units, first, end - first);
            first = end;
        }
    }
    return made;
}

/* Moves the units up to the centre to the front, and gives their number. */
static size_t divide(tbp_unit *units, const tbp_stratum *stratum)
{
    size_t low = stratum->first;
    for (size_t i = low; i < stratum->first + stratum->count; i++) {
        if (units[i].traits.at[stratum->widest] <= stratum->centre.at[stratum->widest]) {
            tbp_unit moved = units[i];
            units[i] = units[low];
            units[low++] = moved;
        }
    }
    return low - stratum->first;
}

/* The label is spent by now, so it holds the key: a float's bits, in the float's order. */
static void put_in_order(tbp_unit *units, const tbp_stratum *stratum)
{
    for (tbp_unit *unit = units + stratum->first; unit < units + stratum->first + stratum->count;
         unit++) {
        union {
            float value;
            uint32_t bits;
        } key = {unit->traits.at[stratum->widest]};
        unit->label = signbit(key.value) ? ~key.bits : key.bits | 1U << 31;
    }
    tbp_sort_many(units + stratum->first, stratum->count, sizeof *units, compare_labels);
}

size_t tbp_stratify(tbp_unit *units, size_t count, tbp_stratum *strata, size_t most)
{
    size_t made = start_from_labels(units, count, strata, most);
    while (made < most) {
        tbp_stratum *worst = strata;
        for (tbp_stratum *other = strata; other < strata + made; other++)
            if (other->size * other->scatter > worst->size * worst->scatter)
                worst = other;
        if (worst->scatter == 0)
            break;
        size_t low = divide(units, worst);
        if (low == 0 || low == worst->count) {
            worst->scatter = 0; /* it was rounding */
            continue;
        }
        strata[made++] = measure(units, worst->first + low, worst->count - low);
        *worst = measure(units, worst->first, low);
    }
    for (size_t i = 0; i < made; i++)
        put_in_order(units, &strata[i]);
    return made;
}
