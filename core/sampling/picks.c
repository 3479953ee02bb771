#include "core/sampling/picks.h"

#include "core/sampling/clusters.h"

/* Percent; that of the random baseline in the TBPoint paper. */
static const double BLIND_BUDGET = 10;

bool tbp_method_needs(const tbp_picking *picking, tbp_column column, tbp_diag *diag)
{
    bool is_time = column == TBP_DURATION_NS;
    for (size_t i = 0; i < picking->count; i++)
        if (!tbp_known(tbp_value(picking->study->profile, picking->launches[i], column)))
            return tbp_fail(diag, "%s needs %s, and launch %zu has none; %s",
                            picking->settings->method,
                            is_time ? "measured durations" : "warp instruction counts",
                            (size_t)picking->launches[i],
                            is_time ? "--join takes them from a profiler's run of the program"
                                    : "`tbpoint record`, a trace or Nsight Compute gives them");
    return true;
}

static size_t family_of(const tbp_picking *picking, const size_t *families, size_t launch)
{
    size_t kernel = tbp_value(picking->study->profile, launch, TBP_KERNEL);
    return families ? families[kernel] : kernel;
}

typedef struct {
    uint32_t family, launch;
    uint64_t value;
} sort_key;

static int compare_keys(const void *left, const void *right)
{
    const sort_key *a = left, *b = right;
    if (a->family != b->family)
        return TBP_COMPARE(a->family, b->family);
    return a->value != b->value ? TBP_COMPARE(a->value, b->value)
                                : TBP_COMPARE(a->launch, b->launch);
}

bool tbp_sort_by_kernel(tbp_picking *picking, const size_t *families, tbp_column column,
                        tbp_diag *diag)
{
    TBP_AUTOFREE sort_key *keys = tbp_alloc(picking->count, sizeof *keys, diag);
    if (!keys)
        return false;

    for (size_t i = 0; i < picking->count; i++) {
        size_t launch = picking->launches[i];
        keys[i] = (sort_key){family_of(picking, families, launch), launch,
                             tbp_value(picking->study->profile, launch, column)};
    }

    tbp_sort(keys, picking->count, sizeof *keys, compare_keys);
    for (size_t i = 0; i < picking->count; i++)
        picking->launches[i] = keys[i].launch;
    return true;
}

size_t tbp_kernel_end(const tbp_picking *picking, const size_t *families, size_t first)
{
    size_t family = family_of(picking, families, picking->launches[first]), end = first + 1;
    while (end < picking->count && family_of(picking, families, picking->launches[end]) == family)
        end++;
    return end;
}

bool tbp_add_labelled(tbp_picking *picking, const uint8_t *labels, const tbp_pick *picks,
                      size_t pick_count, tbp_diag *diag)
{
    for (size_t i = 0; i < picking->count; i++)
        picking->labels[picking->launches[i]] = picking->picks.count + labels[i];
    for (size_t i = 0; i < pick_count; i++)
        if (!TBP_PUSH(&picking->picks, picks[i], diag))
            return false;
    return true;
}

bool tbp_add_pick(tbp_picking *picking, const uint32_t *members, size_t count, tbp_pick pick,
                  tbp_diag *diag)
{
    for (size_t i = 0; i < count; i++)
        picking->labels[members[i]] = picking->picks.count;
    return TBP_PUSH(&picking->picks, pick, diag);
}

/*
 * The members' deviation over their root-mean-square time, as far as their work foretells it. It is
 * never 0, since results can only scale it.
 */
static double expected_variation(const tbp_study *study, const uint32_t *members, size_t count)
{
    static const double LEAST = 0.02, UNINFORMED = 0.7;
    double sum = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        double work = (double)tbp_work(study, members[i]);
        sum += work;
        squares += work * work;
    }
    if (study->work_unit == TBP_WORK_LAUNCHES || squares == 0)
        return UNINFORMED;
    return sqrt(fmax(1 - sum * sum / (double)count / squares, LEAST * LEAST));
}

/* These add up to the textbook's N^2 (1 - m/N) s^2 / m, for m draws out of N. */
static bool add_doubts(tbp_picking *picking, const uint32_t *members, size_t count,
                       const size_t *places, size_t draws, tbp_diag *diag)
{
    double variation = expected_variation(picking->study, members, count);
    double weight = (double)count / (double)draws;
    for (size_t draw = 0; draw < draws; draw++) {
        tbp_doubt doubt = {.deviation = weight * variation * sqrt(1 - 1 / weight)};
        if (draws > 1)
            doubt = (tbp_doubt){doubt.deviation, members[places[draw ? draw - 1 : 1]], 1,
                                M_SQRT2 * variation};
        if (!TBP_PUSH(&picking->doubts, ((tbp_draw_doubt){members[places[draw]], doubt}), diag))
            return false;
    }
    return true;
}

bool tbp_add_draws(tbp_picking *picking, const uint32_t *members, size_t count,
                   const size_t *places, size_t draws, tbp_diag *diag)
{
    for (size_t draw = 0, first = 0; draw < draws; draw++) {
        size_t end = draw + 1 < draws ? (places[draw] + places[draw + 1]) / 2 + 1 : count;
        tbp_pick pick = {members[places[draw]], (double)count / (double)draws};
        if (!tbp_add_pick(picking, members + first, end - first, pick, diag))
            return false;
        first = end;
    }
    return add_doubts(picking, members, count, places, draws, diag);
}

bool tbp_draw_at_random(tbp_picking *picking, const uint32_t *members, size_t count, size_t draws,
                        tbp_diag *diag)
{
    TBP_AUTOFREE size_t *places = tbp_alloc(draws, sizeof *places, diag);
    /* Knuth's selection sampling, which meets the places in order. */
    for (size_t place = 0, drawn = 0; places && drawn < draws; place++)
        if (gsl_rng_uniform_int(picking->random, count - place) < draws - drawn)
            places[drawn++] = place;

    bool ok = places && tbp_add_draws(picking, members, count, places, draws, diag);
    for (size_t draw = 0; ok && draws > 1 && draw < draws; draw++) {
        size_t other = (draw + 1 + gsl_rng_uniform_int(picking->random, draws - 1)) % draws;
        picking->doubts.items[picking->doubts.count - draws + draw].doubt.like =
            members[places[other]];
    }
    return ok;
}

size_t tbp_affordable_draws(const tbp_picking *picking)
{
    double percent = picking->settings->budget > 0 ? picking->settings->budget : BLIND_BUDGET;
    return (size_t)fmax(floor((double)picking->count * percent / 100), 1);
}

static bool list_launches(tbp_picking *picking, tbp_diag *diag)
{
    const tbp_profile *profile = picking->study->profile;
    for (uint32_t launch = 0; launch < profile->launch_count; launch++) {
        if (!tbp_is_wanted(picking->study, picking->settings, launch))
            continue;
        if (!tbp_is_pinned(picking->settings, launch))
            picking->launches[picking->count++] = launch;
        else if (!tbp_add_pick(picking, &launch, 1, (tbp_pick){launch, 1}, diag))
            return false;
    }
    return true;
}

/* The earliest sound member takes over, weighted to stand for the same work. */
static void replace_unsimulable(tbp_picking *picking)
{
    const tbp_study *study = picking->study;
    for (size_t i = 0; picking->picks.count && i < study->profile->launch_count; i++) {
        if (picking->labels[i] == TBP_NO_CLUSTER || tbp_would_abort(study, i))
            continue;
        tbp_pick *pick = &picking->picks.items[picking->labels[i]];
        if (!tbp_would_abort(study, pick->launch))
            continue;
        if (tbp_work(study, pick->launch) && tbp_work(study, i))
            pick->weight *= (double)tbp_work(study, pick->launch) / (double)tbp_work(study, i);
        pick->launch = i;
    }
}

/* Turns the labels into the numbers of clusters, which go by earliest launch. */
static bool number_clusters(tbp_sample *sample, const tbp_picking *picking, tbp_diag *diag)
{
    const tbp_profile *profile = sample->study->profile;
    TBP_AUTOFREE size_t *numbers =
        tbp_alloc(picking->picks.count, sizeof *numbers, diag); /* plus one */
    bool ok = numbers && TBP_RESERVE(&sample->clusters, picking->picks.count, diag);
    for (size_t launch = 0; ok && picking->picks.count && launch < profile->launch_count;
         launch++) {
        size_t label = picking->labels[launch];
        if (label == TBP_NO_CLUSTER)
            continue;

        tbp_pick pick = picking->picks.items[label];
        bool unsimulable = tbp_would_abort(sample->study, pick.launch);
        sample->cluster_of[launch] = TBP_NO_CLUSTER;
        if (unsimulable && picking->settings->skip_unsimulable)
            continue;

        if (!numbers[label]) {
            sample->clusters.items[sample->clusters.count] =
                (tbp_cluster){.kernel = tbp_value(profile, pick.launch, TBP_KERNEL),
                              .representative = pick.launch,
                              .unsimulable = unsimulable,
                              .weight = pick.weight};
            numbers[label] = ++sample->clusters.count;
        }
        sample->cluster_of[launch] = numbers[label] - 1;
        sample->clusters.items[numbers[label] - 1].count++;
    }
    return ok;
}

/* Work is the one feature that launches of different kernels share. */
static void describe(const tbp_study *study, tbp_cluster *cluster)
{
    double mean = 0, squares = 0;
    for (size_t i = 0; i < cluster->count; i++) {
        size_t launch = cluster->members[i];
        double work = (double)tbp_work(study, launch), step = work - mean;
        mean += step / (double)(i + 1);
        squares += step * (work - mean);
        cluster->mixed |= tbp_value(study->profile, launch, TBP_KERNEL) != cluster->kernel;
    }
    cluster->spread = mean > 0 ? sqrt(squares / (double)cluster->count) / mean : 0;
}

bool tbp_adopt_picks(tbp_sample *sample, tbp_picking *picking, tbp_diag *diag)
{
    TBP_AUTOFREE size_t *seen =
        tbp_alloc(sample->study->profile->kernels.strings.count, sizeof *seen, diag);
    replace_unsimulable(picking);
    bool ok = seen && number_clusters(sample, picking, diag);
    if (ok)
        tbp_list_members(sample);

    for (size_t i = 0; ok && i < sample->clusters.count; i++) {
        tbp_cluster *cluster = &sample->clusters.items[i];
        cluster->ordinal = seen[cluster->kernel]++;
        describe(sample->study, cluster);
    }
    return ok;
}

/* A drawn launch may have given way to another since, or have been left out. */
static void adopt_doubts(tbp_sample *sample, const tbp_picking *picking)
{
    double variance = 0, total = 0;
    for (const tbp_draw_doubt *drawn = picking->doubts.items; drawn < TBP_END(&picking->doubts);
         drawn++) {
        if (!tbp_cluster_of(sample, drawn->launch))
            continue;
        tbp_doubt *doubt = &sample->clusters.items[sample->cluster_of[drawn->launch]].doubt;
        const tbp_cluster *like =
            drawn->doubt.spread > 0 ? tbp_cluster_of(sample, drawn->doubt.like) : NULL;
        *doubt = like ? drawn->doubt : (tbp_doubt){.deviation = drawn->doubt.deviation};
        doubt->like = like ? like->representative : 0;
    }

    for (const tbp_cluster *one = sample->clusters.items; one < TBP_END(&sample->clusters); one++) {
        double work = (double)tbp_work(sample->study, one->representative);
        variance += pow(one->doubt.deviation * work, 2);
        total += one->weight * work;
    }
    sample->has_interval = picking->doubts.count > 0;
    if (sample->has_interval)
        sample->predicted_width = total > 0 ? tbp_predicted_width(sqrt(variance), total) : 0;
}

bool tbp_pick_clusters(tbp_sample *sample, const tbp_settings *settings, tbp_picker *pick,
                       const char *picked_on, tbp_diag *diag)
{
    sample->picked_on = picked_on;
    sample->ignores_blocks = true;
    if (!tbp_start_clusters(sample, diag))
        return false;

    /* The sample's arrays are idle until the picks are made, so the picking borrows them. */
    tbp_picking picking = {.study = sample->study,
                           .settings = settings,
                           .random = tbp_random_new(settings->seed, diag),
                           .launches = sample->members,
                           .labels = sample->cluster_of};
    bool ok = picking.random && list_launches(&picking, diag) &&
              (!picking.count || pick(&picking, diag)) && tbp_adopt_picks(sample, &picking, diag);
    if (ok)
        adopt_doubts(sample, &picking);

    gsl_rng_free(picking.random);
    free(picking.doubts.items);
    free(picking.picks.items);
    return ok;
}
