#include "core/experiment/inputs.h"

#include "core/io/output.h"
#include "core/io/path.h"
#include "core/plan/target.h"

#include <string.h>

#define UNLESS_THE_SAME "If it makes no difference, make the same edit in %s/" TBP_EXPERIMENT_FILE

typedef enum { SAME, OTHER_CONFIG_FILES, OTHER_WORDS } change;

static change compare_words(const tbp_strings *earlier, const tbp_strings *now)
{
    change found = earlier->count == now->count ? SAME : OTHER_WORDS;
    for (size_t i = 0; found != OTHER_WORDS && i < now->count; i++)
        if (strcmp(earlier->items[i], now->items[i]) != 0)
            found =
                i && strcmp(now->items[i - 1], "-config") == 0 ? OTHER_CONFIG_FILES : OTHER_WORDS;
    return found;
}

/* Either may be NULL, for any. */
static const tbp_run *begun_run(const tbp_grid *grid, const tbp_benchmark *benchmark,
                                const tbp_config *config)
{
    size_t step = config ? grid->experiment->configs.count : 1;
    for (size_t i = config ? (size_t)(config - grid->experiment->configs.items) : 0;
         i < grid->count; i += step)
        if (grid->items[i].has_begun && (!benchmark || grid->items[i].benchmark == benchmark))
            return &grid->items[i];
    return NULL;
}

/* Another file's name is no edit, so its content is compared with what the runs had. */
static tbp_pinning pinning_for(const tbp_inputs *inputs, change made, const tbp_run *begun)
{
    if (inputs->earlier.text.count && made == SAME)
        return TBP_PIN_ALL;
    return begun ? TBP_PIN_COMPANIONS : TBP_PIN_NONE;
}

bool tbp_inputs_join(const tbp_inputs *inputs, size_t config, tbp_simulator *joined, tbp_diag *diag)
{
    return tbp_simulator_append(joined, &inputs->base, diag) &&
           tbp_simulator_append(joined, &inputs->parts[config], diag);
}

static bool read_base(tbp_inputs *inputs, tbp_diag *diag)
{
    const tbp_grid *grid = inputs->grid;
    const tbp_run *begun = begun_run(grid, NULL, NULL);
    change made = inputs->earlier.text.count
                      ? compare_words(&inputs->earlier.command, &grid->experiment->command)
                      : SAME;
    if (begun && made == OTHER_WORDS)
        return tbp_fail(diag,
                        "%s was begun with another command; go back to that, or choose another "
                        "folder. " UNLESS_THE_SAME,
                        begun->folder, grid->folder);

    TBP_AUTOFREE char *copies = tbp_grid_copies(grid, NULL, diag);
    tbp_command_context context = {grid->experiment->home, copies, pinning_for(inputs, made, begun),
                                   NULL};
    return copies &&
           tbp_simulator_read(&inputs->base, grid->experiment->command.items, &context, diag);
}

static change config_change(const tbp_experiment *earlier, const tbp_config *config)
{
    for (const tbp_config *one = earlier->configs.items; one < TBP_END(&earlier->configs); one++)
        if (strcmp(one->name, config->name) == 0)
            return compare_words(&one->options, &config->options);
    return SAME;
}

static bool read_config(tbp_inputs *inputs, size_t index, tbp_diag *diag)
{
    const tbp_grid *grid = inputs->grid;
    const tbp_config *config = &grid->experiment->configs.items[index];
    const tbp_run *begun = begun_run(grid, NULL, config);
    change made = config_change(&inputs->earlier, config);
    if (begun && made == OTHER_WORDS)
        return tbp_fail(diag,
                        "%s was begun with other simulator options; go back to those, or give the "
                        "new ones another name. " UNLESS_THE_SAME,
                        begun->folder, grid->folder);

    TBP_AUTO(tbp_simulator) joined = {0};
    tbp_pinning pinning = begun ? pinning_for(inputs, made, begun) : TBP_PIN_NONE;
    if (!tbp_grid_read_config(grid, config, &inputs->base, pinning, &inputs->parts[index], diag) ||
        !tbp_inputs_join(inputs, index, &joined, diag) || !tbp_simulator_check(&joined, NULL, diag))
        return false;

    for (size_t i = 0; i < grid->experiment->benchmarks.count; i++) {
        const tbp_run *run = tbp_grid_run(grid, i, index);
        if (run->has_begun && !tbp_check_options(run->folder, &joined.options, diag))
            return false;
    }

    tbp_gpu gpu;
    return !tbp_gpu_of_options(&joined.options, config->name, &gpu) ||
           (inputs->gpus[index] = tbp_copy(&gpu, 1, sizeof gpu, diag)) != NULL;
}

/* A profile's checksum is of counts, so it does not tell two layouts of one program's data apart.
 */
static bool check_source(const tbp_inputs *inputs, const tbp_benchmark *now, tbp_diag *diag)
{
    const tbp_experiment *earlier = &inputs->earlier;
    for (const tbp_benchmark *one = earlier->benchmarks.items; one < TBP_END(&earlier->benchmarks);
         one++)
        if (strcmp(one->name, now->name) == 0 && tbp_path_exists(one->source) &&
            !tbp_path_is_same(one->source, now->source) && begun_run(inputs->grid, now, NULL))
            return tbp_fail(diag,
                            "%s was begun with another plan or profile, %s; go back to that, or "
                            "give %s another name. " UNLESS_THE_SAME,
                            now->name, one->source, now->source, inputs->grid->folder);
    return true;
}

/* The copy must not replace another experiment file of the user's. */
static bool read_earlier(tbp_inputs *inputs, tbp_diag *diag)
{
    const tbp_grid *grid = inputs->grid;
    TBP_AUTOFREE char *copies = tbp_grid_copies(grid, NULL, diag),
                      *file = tbp_path_join(grid->folder, TBP_EXPERIMENT_FILE, diag);
    if (!copies || !file || !grid->experiment->text.count || !tbp_path_exists(file))
        return copies && file;

    bool is_sound = tbp_experiment_load(&inputs->earlier, file, grid->experiment->home, diag);
    bool is_ours =
        tbp_path_exists(copies) && !tbp_path_is_same(grid->experiment->home, grid->folder);
    return (is_sound &&
            (is_ours || tbp_bytes_equal(&inputs->earlier.text, &grid->experiment->text))) ||
           tbp_fail(diag,
                    "%s: it would be replaced by a copy of the experiment; remove it, or choose "
                    "another folder",
                    file);
}

bool tbp_inputs_read(tbp_inputs *inputs, const tbp_grid *grid, tbp_diag *diag)
{
    const tbp_experiment *experiment = grid->experiment;
    *inputs = (tbp_inputs){
        grid, .parts = tbp_alloc(experiment->configs.count, sizeof *inputs->parts, diag),
        .gpus = (tbp_gpu **)tbp_alloc(experiment->configs.count, sizeof *inputs->gpus, diag)};
    bool ok =
        inputs->parts && inputs->gpus && read_earlier(inputs, diag) && read_base(inputs, diag);
    for (size_t i = 0; ok && i < experiment->configs.count; i++)
        ok = read_config(inputs, i, diag);
    for (size_t i = 0; ok && i < experiment->benchmarks.count; i++)
        ok = check_source(inputs, &experiment->benchmarks.items[i], diag);
    return ok;
}

bool tbp_inputs_keep(const tbp_inputs *inputs, tbp_diag *diag)
{
    const tbp_grid *grid = inputs->grid;
    const tbp_experiment *experiment = grid->experiment;
    for (size_t i = 0; i < experiment->configs.count; i++) {
        TBP_AUTOFREE char *own = tbp_grid_copies(grid, &experiment->configs.items[i], diag);
        if (!own || (inputs->parts[i].inputs.count &&
                     !tbp_simulator_save_inputs(&inputs->parts[i], own, diag)))
            return false;
    }

    TBP_AUTOFREE char *copies = tbp_grid_copies(grid, NULL, diag);
    return copies && tbp_simulator_save_inputs(&inputs->base, copies, diag) &&
           (tbp_bytes_equal(&inputs->earlier.text, &experiment->text) ||
            tbp_write_file_in(grid->folder, TBP_EXPERIMENT_FILE, tbp_write_bytes, &experiment->text,
                              diag));
}

void tbp_inputs_free(tbp_inputs *inputs)
{
    for (size_t i = 0; inputs->parts && inputs->gpus && i < inputs->grid->experiment->configs.count;
         i++) {
        tbp_simulator_free(&inputs->parts[i]);
        free(inputs->gpus[i]);
    }
    free(inputs->parts);
    free((void *)inputs->gpus);
    tbp_simulator_free(&inputs->base);
    tbp_experiment_free(&inputs->earlier);
}
