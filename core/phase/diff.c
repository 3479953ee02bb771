#include "core/phase/diff.h"

#include "core/base/figures.h"
#include "core/phase/phases.h"
#include "core/profile/names.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* In percent; less may be the jitter of a run. */
static const double NOTABLE = 5;

typedef struct {
    tbp_diff *diff;
    const tbp_profile *profiles[TBP_SIDES];
    size_t *kernel_rows[TBP_SIDES];
    tbp_pool keys; /* numbered as the rows are */
    tbp_diag *diag;
} comparing;

static void comparing_free(comparing *in)
{
    free(in->kernel_rows[TBP_BEFORE]);
    free(in->kernel_rows[TBP_AFTER]);
    tbp_pool_free(&in->keys);
}

static tbp_diff_row *row_at(const comparing *in, size_t row)
{
    return &in->diff->rows.items[row];
}

/* A row that is new has no name yet. */
static bool find_row(comparing *in, tbp_diff_level level, const char *key, size_t *row)
{
    TBP_AUTOFREE char *whole = tbp_format(in->diag, "%d%s", level, key);
    return whole && tbp_pool_add(&in->keys, whole, row, in->diag) &&
           (*row < in->diff->rows.count ||
            TBP_PUSH(&in->diff->rows, (tbp_diff_row){.level = level}, in->diag));
}

static bool name_row(const comparing *in, size_t row, const char *name)
{
    if (!row_at(in, row)->name)
        row_at(in, row)->name = tbp_format(in->diag, "%s", name);
    return row_at(in, row)->name != NULL;
}

static void add_launch(tbp_diff_side *side, const tbp_profile *profile, size_t launch)
{
    side->launches++;
    side->duration_ns += tbp_real(tbp_value(profile, launch, TBP_DURATION_NS));
    side->warp_insts += tbp_real(tbp_value(profile, launch, TBP_WARP_INSTS));
}

static bool find_kernel_rows(comparing *in, int side)
{
    const tbp_pool *kernels = &in->profiles[side]->kernels;
    size_t *rows = in->kernel_rows[side] =
        tbp_alloc(kernels->strings.count, sizeof *rows, in->diag);
    for (size_t i = 0; rows && i < kernels->strings.count; i++) {
        TBP_AUTOFREE char *name = tbp_demangle(kernels->strings.items[i], in->diag);
        if (!name || !find_row(in, TBP_DIFF_KERNEL, name, &rows[i]) || !name_row(in, rows[i], name))
            return false;

        tbp_diff_row *row = row_at(in, rows[i]);
        if (!row->short_name && !(row->short_name = tbp_short_name(name, in->diag)))
            return false;
    }
    return rows != NULL;
}

/* Profilers spell a name in their own ways. So a kernel that went and one that came are the same if
 * they alone have that name without its template arguments, and the profiles are of different
 * tools. */
static bool match_spellings(comparing *in)
{
    size_t count = in->diff->rows.count, before = 0;
    if (strcmp(in->profiles[TBP_BEFORE]->format, in->profiles[TBP_AFTER]->format) == 0)
        return true;
    for (size_t i = 0; i < in->profiles[TBP_BEFORE]->kernels.strings.count; i++)
        before = TBP_MAX(before, in->kernel_rows[TBP_BEFORE][i] + 1);

    typedef struct {
        size_t rows[TBP_SIDES], counts[TBP_SIDES];
    } family;
    TBP_AUTO(tbp_pool) bases = {0};
    TBP_AUTOFREE family *families = tbp_alloc(count, sizeof *families, in->diag);
    TBP_AUTOFREE size_t *family_of = tbp_alloc(count, sizeof *family_of, in->diag);
    for (size_t row = 1; row < count; row++) {
        TBP_AUTOFREE char *base =
            families && family_of ? tbp_base_name(row_at(in, row)->name, in->diag) : NULL;
        if (!base || !tbp_pool_add(&bases, base, &family_of[row], in->diag))
            return false;
        families[family_of[row]].rows[row >= before] = row;
        families[family_of[row]].counts[row >= before]++;
    }

    size_t *rows = in->kernel_rows[TBP_AFTER],
           kernels = in->profiles[TBP_AFTER]->kernels.strings.count;
    for (size_t i = 0; families && family_of && i < kernels; i++)
        families[family_of[rows[i]]].counts[TBP_BEFORE] += rows[i] < before; /* it has its match */
    for (size_t i = 0; families && family_of && i < kernels; i++) {
        const family *own = &families[family_of[rows[i]]];
        if (own->counts[TBP_BEFORE] == 1 && own->counts[TBP_AFTER] == 1)
            rows[i] = own->rows[TBP_BEFORE];
    }
    return true;
}

static char *put_size(char *end, const tbp_profile *profile, size_t launch, tbp_column x)
{
    uint64_t y = tbp_value(profile, launch, x + 1), z = tbp_value(profile, launch, x + 2);
    if (!tbp_known(tbp_value(profile, launch, x)))
        return stpcpy(end, "?");

    end += sprintf(end, "%" PRIu64, tbp_value(profile, launch, x));
    if (y > 1 || z > 1)
        end += sprintf(end, "x%" PRIu64, y);
    return z > 1 ? end + sprintf(end, "x%" PRIu64, z) : end;
}

static bool add_shape(comparing *in, int side, size_t launch, size_t kernel)
{
    const tbp_profile *profile = in->profiles[side];
    char key[7 * 24], *shape = key + sprintf(key, "%zu ", kernel);
    put_size(stpcpy(put_size(shape, profile, launch, TBP_GRID_X), ", "), profile, launch,
             TBP_BLOCK_X);

    size_t index;
    if (!find_row(in, TBP_DIFF_SHAPE, key, &index))
        return false;

    tbp_diff_row *row = row_at(in, index);
    if (!row->shape)
        row->shape = tbp_format(in->diag, "%s", shape);
    row->kernel = kernel;
    add_launch(&row->sides[side], profile, launch);
    return row->shape != NULL;
}

static bool add_launches(comparing *in, int side)
{
    enum { PROGRESS_LAUNCHES = 1 << 16 };
    const tbp_profile *profile = in->profiles[side];
    bool have_shapes = tbp_has_column(in->profiles[TBP_BEFORE], TBP_GRID_X) &&
                       tbp_has_column(in->profiles[TBP_AFTER], TBP_GRID_X);
    for (size_t launch = 0; launch < profile->launch_count; launch++) {
        size_t kernel = in->kernel_rows[side][tbp_value(profile, launch, TBP_KERNEL)];
        add_launch(&row_at(in, 0)->sides[side], profile, launch);
        add_launch(&row_at(in, kernel)->sides[side], profile, launch);
        if ((have_shapes && !add_shape(in, side, launch, kernel)) ||
            (launch % PROGRESS_LAUNCHES == 0 &&
             !tbp_progress(in->diag, "comparing", launch, profile->launch_count)))
            return false;
    }
    return true;
}

static bool add_phase(comparing *in, int side, const tbp_phases *phases, size_t phase,
                      const char *name, size_t *row)
{
    const tbp_phase *own = &phases->all.items[phase];
    if (!find_row(in, TBP_DIFF_PHASE, name, row) || !name_row(in, *row, name))
        return false;

    tbp_diff_side sum = {0}, *into = &row_at(in, *row)->sides[side];
    for (size_t i = 0; i < own->count; i++)
        add_launch(&sum, phases->profile, tbp_phase_launches(phases, phase)[i]);

    double turns = own->kind == TBP_PHASE_REPEAT ? own->turns : 1;
    *into = (tbp_diff_side){into->launches + sum.launches / turns,
                            into->duration_ns + sum.duration_ns / turns,
                            into->warp_insts + sum.warp_insts / turns};
    return true;
}

/* Two runs seldom profile the same steps, so ProfilerStep#12 becomes ProfilerStep#*. In place. */
static char *without_counters(char *path)
{
    char *out = path;
    for (const char *at = path; *at;) {
        bool counts = *at == '#' && isdigit((unsigned char)at[1]);
        *out++ = *at++;
        if (counts) {
            at += strspn(at, "0123456789");
            *out++ = '*';
        }
    }
    *out = '\0';
    return path;
}

/* The range's own name comes first, as a narrow column shows only the start. */
static bool shorten_path(const comparing *in, size_t row, const tbp_phases *phases, size_t range)
{
    size_t parent = phases->all.items[range].parent;
    char **name = &row_at(in, row)->short_name;
    if (*name || phases->all.items[parent].kind != TBP_PHASE_RANGE)
        return true;

    *name = tbp_format(in->diag, "%s, in %s", tbp_range_name(phases, range),
                       tbp_range_name(phases, parent));
    return *name && without_counters(*name);
}

static size_t longest_repeat_in(const tbp_phases *phases, size_t outer)
{
    const tbp_phase *all = phases->all.items;
    size_t longest = TBP_NO_PHASE;
    for (size_t i = outer + 1; i < all[outer].end; i++)
        if (all[i].kind == TBP_PHASE_REPEAT &&
            (longest == TBP_NO_PHASE || all[i].count > all[longest].count))
            longest = i;
    return longest;
}

enum { LEVELS = 3 };

/* The program, its longest repeat, and the longest within that. */
typedef struct {
    tbp_phases *phases;
    size_t levels[LEVELS], count;
} outline;

static void outline_free(outline *side)
{
    tbp_phases_free(side->phases);
}

static bool find_outline(const tbp_profile *profile, outline *side, tbp_diag *diag)
{
    *side = (outline){tbp_find_phases(profile, diag), .count = 1};
    size_t repeat = side->phases ? side->phases->longest_repeat : TBP_NO_PHASE;
    for (; repeat != TBP_NO_PHASE && side->count < LEVELS;
         repeat = longest_repeat_in(side->phases, repeat))
        side->levels[side->count++] = repeat;
    return side->phases != NULL;
}

static double turn_length(const outline *side, size_t level)
{
    const tbp_phase *own = &side->phases->all.items[side->levels[level]];
    return level ? own->period : own->count;
}

/* A profile of one step lacks a level, and then turns go by their lengths. LEVELS if none is
 * alike. */
static size_t like_level(const outline *deeper, size_t level, const outline *other)
{
    size_t best = LEVELS;
    double least = 1; /* in doublings */
    for (size_t i = 0; i < other->count; i++) {
        double apart = fabs(log2(turn_length(other, i) / turn_length(deeper, level)));
        if (apart < least) {
            least = apart;
            best = i;
        }
    }
    return deeper->count == other->count ? level : best;
}

static bool add_turns(comparing *in, const outline *const sides[TBP_SIDES])
{
    static const char *const names[LEVELS] = {NULL, "a turn of the longest repeat",
                                              "a turn of the longest within that"};
    int deeper = sides[TBP_AFTER]->count > sides[TBP_BEFORE]->count;
    const outline *own = sides[deeper], *other = sides[!deeper];
    for (size_t level = 1, row; level < own->count; level++) {
        size_t like = like_level(own, level, other);
        if (!add_phase(in, deeper, own->phases, own->levels[level], names[level], &row) ||
            (like != LEVELS &&
             !add_phase(in, !deeper, other->phases, other->levels[like], names[level], &row)))
            return false;
    }
    return true;
}

static bool add_ranges(comparing *in, int side, const tbp_phases *phases)
{
    for (size_t i = 0, row; i < phases->all.count; i++) {
        if (phases->all.items[i].kind != TBP_PHASE_RANGE)
            continue;
        tbp_phase_id path = tbp_id_of_phase(phases, i);
        if (!add_phase(in, side, phases, i, without_counters(path.text), &row) ||
            !shorten_path(in, row, phases, i))
            return false;
    }
    return true;
}

static bool add_phases(comparing *in)
{
    TBP_AUTO(outline) before = {0}, after = {0};
    if (!find_outline(in->profiles[TBP_BEFORE], &before, in->diag) ||
        !find_outline(in->profiles[TBP_AFTER], &after, in->diag) ||
        !add_turns(in, (const outline *[]){&before, &after}))
        return false;

    return !before.phases->paths.strings.count || !after.phases->paths.strings.count ||
           (add_ranges(in, TBP_BEFORE, before.phases) && add_ranges(in, TBP_AFTER, after.phases));
}

static double change_of(const tbp_diff *diff, const tbp_diff_row *row)
{
    return fabs(tbp_diff_work(diff, &row->sides[TBP_AFTER]) -
                tbp_diff_work(diff, &row->sides[TBP_BEFORE]));
}

/* Only those of a kernel that both have count as having come or gone. */
static void count_shapes(tbp_diff *diff)
{
    for (const tbp_diff_row *shape = diff->rows.items; shape < TBP_END(&diff->rows); shape++) {
        tbp_diff_row *kernel = &diff->rows.items[shape->kernel];
        if (shape->level != TBP_DIFF_SHAPE || kernel->sides[TBP_BEFORE].launches == 0 ||
            kernel->sides[TBP_AFTER].launches == 0)
            continue;

        bool came = shape->sides[TBP_BEFORE].launches == 0,
             went = shape->sides[TBP_AFTER].launches == 0;
        kernel->shapes_shifted |=
            shape->sides[TBP_BEFORE].launches != shape->sides[TBP_AFTER].launches ||
            (100 * change_of(diff, shape) > NOTABLE * tbp_diff_work(diff, kernel->sides) &&
             100 * change_of(diff, kernel) <= NOTABLE * tbp_diff_work(diff, kernel->sides));
        kernel->shapes_came += came;
        kernel->shapes_went += went;
        diff->rows.items->shapes_came += came;
        diff->rows.items->shapes_went += went;
    }
}

static int compare_rows(const void *left, const void *right, void *context)
{
    const tbp_diff *diff = context;
    const tbp_diff_row *rows = diff->rows.items, *a = rows + *(const size_t *)left,
                       *b = rows + *(const size_t *)right;
    const tbp_diff_row *head_a = a->level == TBP_DIFF_SHAPE ? rows + a->kernel : a;
    const tbp_diff_row *head_b = b->level == TBP_DIFF_SHAPE ? rows + b->kernel : b;
    if (head_a != head_b) {
        a = head_a;
        b = head_b;
    }

    if (a->level != b->level)
        return TBP_COMPARE(a->level, b->level);
    int order = TBP_COMPARE(change_of(diff, b), change_of(diff, a));
    return order ? order : TBP_COMPARE(a, b);
}

/* A kernel that was matched by another spelling leaves a row without launches. */
static bool put_in_order(tbp_diff *diff, tbp_diag *diag)
{
    if (!TBP_RESERVE(&diff->order, diff->rows.count, diag))
        return false;

    for (size_t i = 0; i < diff->rows.count; i++)
        if (diff->rows.items[i].sides[TBP_BEFORE].launches +
                diff->rows.items[i].sides[TBP_AFTER].launches >
            0)
            diff->order.items[diff->order.count++] = i;
    qsort_r(diff->order.items, diff->order.count, sizeof(size_t), compare_rows, diff);
    return true;
}

static tbp_work_unit common_unit(const tbp_diff_row *program)
{
    const tbp_diff_side *sides = program->sides;
    if (!isnan(sides[TBP_BEFORE].duration_ns + sides[TBP_AFTER].duration_ns))
        return TBP_WORK_DURATION;
    return isnan(sides[TBP_BEFORE].warp_insts + sides[TBP_AFTER].warp_insts) ? TBP_WORK_LAUNCHES
                                                                             : TBP_WORK_WARP_INSTS;
}

bool tbp_diff_profiles(const tbp_profile *before, const tbp_profile *after, tbp_diff *diff,
                       tbp_diag *diag)
{
    *diff = (tbp_diff){0};
    TBP_AUTO(comparing) in = {diff, {before, after}, .diag = diag};
    if (!find_row(&in, TBP_DIFF_PROGRAM, "", &(size_t){0}) || !name_row(&in, 0, "whole program") ||
        !find_kernel_rows(&in, TBP_BEFORE) || !find_kernel_rows(&in, TBP_AFTER) ||
        !match_spellings(&in))
        return false;

    if (!add_launches(&in, TBP_BEFORE) || !add_launches(&in, TBP_AFTER) || !add_phases(&in))
        return false;

    diff->unit = common_unit(diff->rows.items);
    count_shapes(diff);
    return put_in_order(diff, diag);
}

void tbp_diff_free(tbp_diff *diff)
{
    for (tbp_diff_row *row = diff->rows.items; row < TBP_END(&diff->rows); row++) {
        free(row->name);
        free(row->short_name);
        free(row->shape);
    }
    free(diff->rows.items);
    free(diff->order.items);
    *diff = (tbp_diff){0};
}

double tbp_diff_work(const tbp_diff *diff, const tbp_diff_side *side)
{
    if (diff->unit == TBP_WORK_DURATION)
        return side->duration_ns;
    return diff->unit == TBP_WORK_WARP_INSTS ? side->warp_insts : side->launches;
}

const char *tbp_diff_status(const tbp_diff *diff, const tbp_diff_row *row)
{
    const tbp_diff_side *before = &row->sides[TBP_BEFORE], *after = &row->sides[TBP_AFTER];
    if (before->launches == 0 || after->launches == 0)
        return before->launches == 0 ? "new" : "gone";
    if (before->launches != after->launches || row->shapes_came || row->shapes_went ||
        row->shapes_shifted)
        return "changed";

    double change = tbp_error_percent(tbp_diff_work(diff, after), tbp_diff_work(diff, before));
    if (!(fabs(change) > NOTABLE))
        return "same";
    if (diff->unit == TBP_WORK_DURATION)
        return change > 0 ? "slower" : "faster";
    return change > 0 ? "more" : "less";
}
