/* What a parser accepts is also put to use, since that is where a wrong value does its harm. */
#include "tests/fuzz/targets.h"

#include "collectors/cupti/image.h"
#include "collectors/cupti/rewrite.h"
#include "collectors/import/import.h"
#include "collectors/import/table.h"
#include "core/estimate/projection.h"
#include "core/io/cbor.h"
#include "core/model/hotspots.h"
#include "core/results/log.h"
#include "core/sampling/settings_file.h"
#include "core/space/carving.h"
#include "core/space/exploration.h"
#include "core/space/variant.h"
#include "core/sweep/sweep.h"

#include <gsl/gsl_errno.h>
#include <sqlite3.h>
#include <stdio.h>
#include <string.h>
#include <zlib.h>

static const char input_name[] = "input";

static const char *as_file(const void *data, size_t size)
{
    remove(input_name); /* truncating would wait for the disk */
    FILE *file = fopen(input_name, "w");
    if (!file || fwrite(data, 1, size, file) != size || fclose(file) != 0)
        abort();
    return input_name;
}

static tbp_stream *as_stream(const unsigned char *data, size_t size, tbp_diag *diag)
{
    return tbp_stream_open_resource(&(tbp_resource){input_name, data, size}, diag);
}

/* A form feed divides the two files of a target that takes two. */
static size_t first_part(const unsigned char *data, size_t size)
{
    const unsigned char *end = memchr(data, '\f', size);
    return end ? (size_t)(end - data) : size;
}

static tbp_stream *second_part(const unsigned char *data, size_t size, tbp_diag *diag)
{
    size_t first = first_part(data, size);
    return first < size ? as_stream(data + first + 1, size - first - 1, diag) : NULL;
}

/* Frees the profile. A few bytes can validly stand for millions of equal blocks, which is slow. */
static bool plan_and_free(tbp_profile *profile, const char *settings_path, tbp_diag *diag)
{
    enum { BLOCKS_WORTH_PLANNING = 1 << 16 };
    tbp_settings settings = {0};
    bool ok = profile && tbp_settings_init(&settings, profile, diag) &&
              (!settings_path || tbp_settings_load(&settings, profile, settings_path, diag));
    bool is_small = ok && (!tbp_counted_launches(profile) ||
                           tbp_total(profile, TBP_BLOCKS) <= BLOCKS_WORTH_PLANNING);
    tbp_study *study =
        is_small ? tbp_study_new(profile, &settings.gpu, &settings.selection, diag) : NULL;
    tbp_sample *sample = study ? tbp_sample_new(study, &settings, diag) : NULL;
    tbp_plan_free(sample ? tbp_plan_new(sample, &settings, diag) : NULL);
    tbp_sample_free(sample);
    tbp_study_free(study);
    tbp_settings_free(&settings);
    tbp_profile_free(profile);
    return ok;
}

static bool run_import(const unsigned char *data, size_t size, tbp_diag *diag)
{
    return plan_and_free(
        tbp_import(as_file(data, size), &(tbp_import_options){.partial = size % 2}, diag), NULL,
        diag);
}

/* Otherwise nearly every mutation would stop at a checksum. */
static void mend_checksums(unsigned char *data, size_t size)
{
    tbp_decoder in = {.data = data, .size = size};
    tbp_skip_item(&in);
    while (tbp_get_array(&in) == 3) {
        char kind[TBP_KEY_MAX];
        tbp_get_short_string(&in, kind, sizeof kind);
        uint64_t body_size = tbp_get_uint(&in);
        size_t before = in.size;
        tbp_get_uint(&in);
        if (in.failed || before - in.size != 1 + sizeof(uint32_t) || body_size > in.size)
            return;
        uLong crc = crc32_z(crc32_z(0, (const Bytef *)kind, strlen(kind)), in.data, body_size);
        for (size_t byte = 0; byte < sizeof(uint32_t); byte++)
            data[size - in.size - 1 - byte] = (unsigned char)(crc >> 8 * byte);
        in.data += body_size;
        in.size -= body_size;
    }
}

static bool run_profile(const unsigned char *data, size_t size, tbp_diag *diag)
{
    unsigned char *mended = tbp_copy(data, size, 1, diag);
    if (mended)
        mend_checksums(mended, size);
    bool ok = mended && run_import(mended, size, diag);
    free(mended);
    return ok;
}

static tbp_profile *read_tables(const unsigned char *data, size_t size, tbp_diag *diag)
{
    tbp_stream *launches = as_stream(data, first_part(data, size), diag),
               *blocks = second_part(data, size, diag);
    tbp_builder *builder = tbp_builder_new("table", diag);
    bool ok = launches && builder && tbp_table_read(launches, blocks, builder, diag) &&
              (tbp_builder_launch_count(builder) || tbp_fail(diag, "no launches"));
    tbp_stream_close(launches);
    tbp_stream_close(blocks);
    if (ok)
        return tbp_builder_finish(builder);
    tbp_builder_free(builder);
    return NULL;
}

static bool run_table(const unsigned char *data, size_t size, tbp_diag *diag)
{
    return plan_and_free(read_tables(data, size, diag), NULL, diag);
}

static bool run_settings(const unsigned char *data, size_t size, tbp_diag *diag)
{
    static const unsigned char tables[] =
        "kernel,stream\na,1\na,1\na,2\nb,2\n\flaunch,block,thread_insts,warp_insts,mem_requests\n"
        "0,0,9,3,1\n0,1,9,3,1\n1,0,8,2,1\n2,0,1,1,0\n3,0,1,1,0\n";
    return plan_and_free(read_tables(tables, sizeof tables - 1, diag), as_file(data, size), diag);
}

static bool run_log(const unsigned char *data, size_t size, tbp_diag *diag)
{
    tbp_log log = {0};
    tbp_stream *stream = as_stream(data, size, diag);
    bool ok = stream && tbp_log_read(stream, NULL, &log, diag);
    tbp_log_free(&log);
    tbp_stream_close(stream);
    return ok;
}

static bool run_plan(const unsigned char *data, size_t size, tbp_diag *diag)
{
    tbp_plan *plan = tbp_plan_load(as_file(data, first_part(data, size)), diag);
    tbp_stream *rows = plan ? second_part(data, size, diag) : NULL;
    tbp_timings results = {0};
    tbp_projection projection = {0};
    bool ok = plan && (!rows || (tbp_timings_init(&results, plan->slices.count, diag) &&
                                 tbp_timings_read_csv(&results, rows, "slice", NULL, diag)));
    tbp_timings_sort(&results);
    ok = ok && (!rows || tbp_project(plan, &results, NULL, &projection, diag));
    tbp_projection_free(&projection);
    tbp_timings_free(&results);
    tbp_stream_close(rows);
    tbp_plan_free(plan);
    return ok;
}

static bool run_fatbin(const unsigned char *data, size_t size, tbp_diag *diag)
{
    enum { TURING = 75 };
    tbp_image image = {0};
    if (!tbp_image_read(data, size, &image, diag))
        return false;
    unsigned arch = image.count && image.items[0].arch ? image.items[0].arch : TURING;
    bool ok = tbp_image_module(&image, arch, arch, diag) != NULL;
    tbp_image_free(&image);
    return ok;
}

static bool run_ptx(const unsigned char *data, size_t size, tbp_diag *diag)
{
    tbp_ptx_module module;
    tbp_rewrite rewrite;
    if (!tbp_ptx_parse((const char *)data, size, &module, diag))
        return false;
    bool ok = tbp_rewrite_kernel(&module, "k", 64, &rewrite, diag);
    if (ok)
        tbp_rewrite_free(&rewrite);
    tbp_ptx_free(&module);
    return ok;
}

static void carve_and_free(const tbp_design_space *space, tbp_diag *diag)
{
    tbp_gpu gpu;
    bool names_files = tbp_find_column(space->table, "ptx");
    tbp_carving *carving = !names_files && tbp_gpu_load(TBP_DEFAULT_GPU, &gpu, diag)
                               ? tbp_carving_new(space, &gpu, false, diag)
                               : NULL;
    if (carving)
        tbp_carve(carving, (tbp_leniency){.keep_percent = 50}, diag);
    tbp_carving_free(carving);
}

static bool run_space(const unsigned char *data, size_t size, tbp_diag *diag)
{
    enum { METHODS = 3, TRAINING_ROWS = 24 };
    const tbp_exploration_request request = {.method = &tbp_space_methods[size % METHODS],
                                             .fit.binary = true,
                                             .most_training_rows = TRAINING_ROWS,
                                             .suggestions = size % 2};
    gsl_set_error_handler_off(); /* as the program does */
    tbp_stream *stream = as_stream(data, size, diag);
    tbp_space_table *table = stream ? tbp_space_table_read(stream, diag) : NULL;
    tbp_design_space *space = table ? tbp_space_new(table, &(tbp_column_choice){0}, diag) : NULL;
    tbp_exploration *found = space ? tbp_explore(space, &request, diag) : NULL;
    bool ok = found != NULL;
    if (found)
        free(tbp_node_conditions(space, &found->tree, found->best_node, diag));
    if (space)
        carve_and_free(space, diag);
    tbp_exploration_free(found);
    tbp_space_free(space);
    tbp_space_table_free(table);
    tbp_stream_close(stream);
    return ok;
}

/* The one file is both the PTX and, in a comment, the report of ptxas. */
static bool run_variant(const unsigned char *data, size_t size, tbp_diag *diag)
{
    tbp_static_cost cost;
    const char *path = as_file(data, size);
    return tbp_variant_cost(&(tbp_variant){path, path, "", "8"}, &cost, diag);
}

static bool run_sweep(const unsigned char *data, size_t size, tbp_diag *diag)
{
    tbp_sweep sweep = {0};
    tbp_stream *stream = as_stream(data, size, diag);
    bool ok = stream && tbp_sweep_read(&sweep, stream, diag) && tbp_sweep_draw(&sweep, 20, 1, diag);
    tbp_sweep_free(&sweep);
    tbp_stream_close(stream);
    return ok;
}

static bool run_experiment(const unsigned char *data, size_t size, tbp_diag *diag)
{
    TBP_AUTO(tbp_experiment) experiment = {0};
    return tbp_experiment_load(&experiment, as_file(data, size), NULL, diag);
}

/* The input is SQL, since nearly every mutation of a database's bytes would stop in SQLite. */
static bool run_database(const unsigned char *data, size_t size, tbp_diag *diag)
{
    TBP_AUTOFREE char *script = tbp_format(diag, "PRAGMA synchronous = 0; %.*s", (int)size, data);
    sqlite3 *database;
    sqlite3_open(as_file("", 0), &database);
    sqlite3_limit(database, SQLITE_LIMIT_ATTACHED, 0);
    sqlite3_limit(database, SQLITE_LIMIT_LENGTH, 1 << 16);
    sqlite3_exec(database, script, NULL, NULL, NULL);
    sqlite3_close(database);
    return plan_and_free(tbp_import(input_name, &(tbp_import_options){0}, diag), NULL, diag);
}

static bool run_host(const unsigned char *data, size_t size, tbp_diag *diag)
{
    TBP_AUTO(tbp_hotspots) hotspots = {0};
    TBP_AUTOPTR(tbp_stream) stream = tbp_stream_open_text(as_file(data, size), diag);
    bool is_host = false;
    if (!stream || !tbp_host_profile_detect(stream, &is_host, diag) ||
        !(is_host || tbp_fail(diag, "no host profile")) ||
        !tbp_host_profile_read(stream, &hotspots, diag))
        return false;

    tbp_parameters parameters = tbp_default_parameters();
    hotspots.items.items[0].is_selected = true;
    tbp_project_gain(&hotspots, &parameters);
    return true;
}

const fuzz_target fuzz_targets[] = {
    {"profile", run_profile},
    {"trace", run_import},
    {"table", run_table},
    {"profiler", run_import},
    {"spool", run_import},
    {"log", run_log},
    {"plan", run_plan},
    {"settings", run_settings},
    {"fatbin", run_fatbin},
    {"ptx", run_ptx},
    {"space", run_space},
    {"variant", run_variant},
    {"sweep", run_sweep},
    {"experiment", run_experiment},
    {"host", run_host},
    {"database", run_database},
    {0},
};
