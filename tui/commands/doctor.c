/* Looks for the optional parts. None is needed to plan, so a missing one is no failure. */
#include "core/io/path.h"
#include "tui/base/user_path.h"
#include "tui/commands/collector_path.h"
#include "tui/commands/command.h"
#include "tui/commands/gpu_check.h"

#include <dlfcn.h>
#include <langinfo.h>
#include <string.h>
#include <unistd.h>

/* Each gives what it found, for the caller to free, or NULL. */
typedef char *finder(const char *name, tbp_diag *diag);

static char *find_program(const char *name, tbp_diag *diag)
{
    const char *folders = getenv("PATH");
    while (folders && *folders) {
        int length = (int)strcspn(folders, ":");
        char *path = tbp_format(diag, "%.*s/%s", length, folders, name);
        if (path && length && access(path, X_OK) == 0 && !tbp_path_is_folder(path))
            return path;
        free(path);
        folders += length + (folders[length] == ':');
    }
    return NULL;
}

static char *find_library(const char *name, tbp_diag *diag)
{
    (void)name;
    return find_collector(diag);
}

/* The driver is loaded by name, so that the program needs no CUDA to run. */
static char *find_gpu(const char *name, tbp_diag *diag)
{
    enum { NAME_SIZE = 128 };
    void *driver = dlopen(name, RTLD_NOW);
    if (!driver)
        return NULL;

    int (*start)(unsigned) = (int (*)(unsigned))dlsym(driver, "cuInit");
    int (*first)(int *, int) = (int (*)(int *, int))dlsym(driver, "cuDeviceGet");
    int (*name_of)(char *, int, int) = (int (*)(char *, int, int))dlsym(driver, "cuDeviceGetName");
    char model[NAME_SIZE] = "";
    int device = 0;
    bool found = start && first && name_of && start(0) == 0 && first(&device, 0) == 0 &&
                 name_of(model, NAME_SIZE - 1, device) == 0;
    return found ? tbp_format(diag, "%s", model) : NULL;
}

/* The folder, if it can be written or made. */
static char *find_cache(const char *name, tbp_diag *diag)
{
    char *path = user_path(CACHE_HOME, name, diag);
    TBP_AUTOFREE char *existing = path ? tbp_format(diag, "%s", path) : NULL;
    while (existing && !tbp_path_exists(existing) && strrchr(existing, '/'))
        *strrchr(existing, '/') = '\0';
    if (!existing || !tbp_path_is_folder(existing) || access(existing, W_OK) != 0) {
        free(path);
        path = NULL;
    }
    return path;
}

static char *find_charset(const char *name, tbp_diag *diag)
{
    return strcmp(nl_langinfo(CODESET), name) == 0 ? tbp_format(diag, "%s", name) : NULL;
}

static const struct {
    const char *part, *purpose;
    finder *find;
    const char *name, *remedy;
} parts[] = {
    {"CUDA collector", "record", find_library, NULL, "configure --with-cuda=FOLDER, and rebuild"},
    {"GPU", "record", find_gpu, "libcuda.so.1", "run where NVIDIA's driver sees one"},
    {"nsys", ".nsys-rep files", find_program, "nsys", "put it on PATH, or export SQLite"},
    {"ncu", ".ncu-rep files", find_program, "ncu", "put it on PATH, or export CSV"},
    {"Accel-Sim", "simulate, sweep", find_program, "accel-sim.out", "give its path after --"},
    {"Slurm", "--slurm", find_program, "sbatch", "run on a login node, or use -j"},
    {"gnuplot", "figures", find_program, "gnuplot", "install it (Debian: gnuplot-nox)"},
    {"cache folder", "quick reopening", find_cache, "", "set XDG_CACHE_HOME to a writable one"},
    {"UTF-8 locale", "finer plots", find_charset, "UTF-8", "set LANG=C.UTF-8"},
};

enum { PART, FOUND, PURPOSE, DETAIL, COUNT };

static cell get(const void *data, size_t row, int index)
{
    const char *found = ((char *const *)data)[row];
    const char *const texts[COUNT] = {parts[row].part, found ? "yes" : "no", parts[row].purpose,
                                      found ? found : parts[row].remedy};
    return text_cell(texts[index]);
}

static int run(const invocation *call, tbp_diag *diag)
{
    static const column columns[COUNT] = {
        [PART] = {"part", "part", AS_TEXT, 0},
        [FOUND] = {"found", "found", AS_TEXT, 0},
        [PURPOSE] = {"needed_for", "needed for", AS_TEXT, 0},
        [DETAIL] = {"detail", "where, or what to do", AS_TEXT, 0},
    };
    static const table_kind kind = {"parts", columns, COUNT, get};
    if (option_value(call, OPT_GPU_CHECK))
        return check_gpu(call, diag);

    char *found[TBP_COUNT_OF(parts)];
    for (size_t i = 0; i < TBP_COUNT_OF(parts); i++)
        found[i] = parts[i].find(parts[i].name, diag);

    bool ok =
        print_table(call, &(table){&kind, (const void *)found, TBP_COUNT_OF(parts), NULL}, diag);
    for (size_t i = 0; i < TBP_COUNT_OF(parts); i++)
        free(found[i]);
    return exit_status(ok);
}

const command doctor_command = {
    .name = "doctor",
    .usage = "",
    .summary = "say which optional parts were found",
    .example = "doctor",
    .options = FORMAT_OPTIONS | OPTION(OPT_GPU_CHECK),
    .run = run,
};
