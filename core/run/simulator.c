#include "core/run/simulator.h"

#include "core/io/output.h"
#include "core/io/path.h"
#include "core/plan/target.h"
#include "core/results/provenance.h"

#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The interconnect's and the power model's files. */
#define COMPANIONS "?(.)*.@(icnt|xml)"
#define COPIES_FROM_JOB "../" TBP_INPUTS_FOLDER "/"

/* A larger companion is some other program's file. */
enum { INPUT_MAX = 16 << 20, COMPANION_MAX = 1 << 20 };

typedef struct {
    tbp_simulator *simulator;
    const tbp_command_context *context;
    size_t named_inputs; /* those that the command names are numbered, since names may repeat */
} reading;

static bool read_file(const char *path, tbp_bytes *text, tbp_diag *diag)
{
    TBP_AUTOPTR(tbp_stream) stream = tbp_stream_open_text(path, diag);
    return stream && tbp_stream_read_all(stream, INPUT_MAX, text, diag);
}

static bool read_input(const reading *in, const char *path, tbp_simulator_input *input,
                       tbp_diag *diag)
{
    const tbp_command_context *context = in->context;
    TBP_AUTOFREE char *copy =
        context->copies ? tbp_path_join(context->copies, input->name, diag) : NULL;
    bool is_pinned = context->pinning >= (input->is_companion ? TBP_PIN_COMPANIONS : TBP_PIN_ALL);
    if (!copy || !tbp_path_exists(copy) || (!is_pinned && tbp_path_exists(path)))
        return read_file(path, &input->text, diag);

    TBP_AUTOFREE tbp_bytes now = {0};
    if (!read_file(copy, &input->text, diag))
        return false;
    if (read_file(path, &now, diag) && !tbp_bytes_equal(&now, &input->text))
        tbp_warn(diag,
                 "%s has changed, but the jobs go on with its copy, %s; to simulate the change, "
                 "start a new folder or, if no job is done, remove the copy",
                 path, copy);
    return true;
}

static tbp_simulator_input *find_input(const tbp_simulator *simulator, const char *name)
{
    for (tbp_simulator_input *input = simulator->inputs.items; input < TBP_END(&simulator->inputs);
         input++)
        if (strcmp(input->name, name) == 0)
            return input;
    return NULL;
}

/* Takes over `name`. */
static tbp_simulator_input *add_input(tbp_simulator *simulator, char *name, bool is_companion,
                                      tbp_diag *diag)
{
    if (name &&
        TBP_PUSH(&simulator->inputs, ((tbp_simulator_input){name, {0}, is_companion}), diag))
        return TBP_END(&simulator->inputs) - 1;
    free(name);
    return NULL;
}

static bool add_companions(const reading *in, const char *folder, tbp_diag *diag)
{
    TBP_AUTO(tbp_strings) paths = {0};
    tbp_list_folder(folder, COMPANIONS, &paths, &(tbp_diag){0});
    for (char **path = paths.items; path < TBP_END(&paths); path++) {
        struct stat status;
        if (find_input(in->simulator, tbp_path_name(*path)) || stat(*path, &status) != 0 ||
            !S_ISREG(status.st_mode) || status.st_size > COMPANION_MAX || access(*path, R_OK) != 0)
            continue;

        tbp_simulator_input *input =
            add_input(in->simulator, tbp_format(diag, "%s", tbp_path_name(*path)), true, diag);
        if (!input || !read_input(in, *path, input, diag))
            return false;
    }
    return true;
}

static bool add_named_input(reading *in, const char *path, bool is_config, tbp_diag *diag)
{
    tbp_simulator *simulator = in->simulator;
    tbp_simulator_input *input =
        add_input(simulator, tbp_format(diag, "%zu-%s", ++in->named_inputs, tbp_path_name(path)),
                  false, diag);
    if (!input || !read_input(in, path, input, diag) ||
        !tbp_strings_add(&simulator->command, diag, COPIES_FROM_JOB "%s", input->name))
        return false;
    if (!is_config)
        return true;

    TBP_AUTOFREE char *folder = tbp_path_folder(path, diag);
    return folder &&
           tbp_bytes_append(&simulator->options, input->text.items, input->text.count, diag) &&
           tbp_bytes_append(&simulator->options, "\n", 1, diag) && add_companions(in, folder, diag);
}

static bool add_absolute(tbp_strings *words, const char *path, tbp_diag *diag)
{
    TBP_AUTOFREE char *here = getcwd(NULL, 0);
    if (!here)
        return tbp_fail(diag, "cannot tell the current folder: %s", strerror(errno));

    TBP_AUTOFREE char *absolute = tbp_path_join(here, path, diag);
    return absolute && tbp_strings_add(words, diag, "%s", absolute);
}

static bool names_file(const char *word, const char *path)
{
    if (strchr(word, '/'))
        return tbp_path_exists(path);
    return word[0] != '-' && word[strspn(word, "0123456789")] && tbp_path_exists(path) &&
           !tbp_path_is_folder(path);
}

/* `previous` is NULL for the program. As in a shell, a bare name of one is looked for on PATH,
 * unless a file gives it and has it beside itself. */
static bool add_word(reading *in, const char *previous, const char *word, tbp_diag *diag)
{
    const char *home = in->context->home;
    TBP_AUTOFREE char *path = home ? tbp_path_join(home, word, diag) : tbp_format(diag, "%s", word);
    if (!path)
        return false;

    bool is_config = previous && strcmp(previous, "-config") == 0;
    if (is_config ||
        (previous && strchr(word, '/') && fnmatch(COMPANIONS, word, FNM_EXTMATCH) == 0))
        return add_named_input(in, path, is_config, diag);

    if (names_file(word, path) && (previous || home || strchr(word, '/')))
        return add_absolute(&in->simulator->command, path, diag);
    return tbp_strings_add(&in->simulator->command, diag, "%s",
                           !previous && strchr(word, '/') ? path : word);
}

static bool add_option(tbp_simulator *simulator, const char *name, const char *value,
                       tbp_diag *diag)
{
    if (strcmp(name, "-trace") == 0)
        return tbp_fail(diag, "leave -trace out of the simulator's command: each job has its own");

    /* GPGPU-Sim's options look like -gpgpu_n_mem; others are a wrapper's. */
    if (!value || name[0] != '-' || name[1] == '-' || !strchr(name, '_'))
        return true;
    TBP_AUTOFREE char *line = tbp_format(diag, "%s %s\n", name, value);
    return line && tbp_bytes_append(&simulator->options, line, strlen(line), diag);
}

bool tbp_simulator_read(tbp_simulator *simulator, char *const *words,
                        const tbp_command_context *context, tbp_diag *diag)
{
    const tbp_simulator *base = context->base;
    reading in = {simulator, context, 0};
    *simulator = (tbp_simulator){0};
    for (size_t i = 0; base && i < base->inputs.count; i++)
        in.named_inputs += !base->inputs.items[i].is_companion;
    if (!base && !(words && words[0]))
        return tbp_fail(diag, "the simulator's command is empty");
    if (!base && !add_companions(&in, context->home ? context->home : ".", diag))
        return false;

    for (size_t i = 0; words && words[i]; i++)
        if (!add_option(simulator, words[i], words[i + 1], diag) ||
            !add_word(&in, i ? words[i - 1] : (base ? "" : NULL), words[i], diag))
            return false;
    return !context->copies || add_companions(&in, context->copies, diag);
}

bool tbp_simulator_append(tbp_simulator *simulator, const tbp_simulator *more, tbp_diag *diag)
{
    for (const tbp_simulator_input *input = more->inputs.items; input < TBP_END(&more->inputs);
         input++) {
        tbp_simulator_input *copy = find_input(simulator, input->name);
        if (!copy)
            copy = add_input(simulator, tbp_format(diag, "%s", input->name), input->is_companion,
                             diag);
        if (!copy)
            return false;

        copy->text.count = 0;
        if (!tbp_bytes_append(&copy->text, input->text.items, input->text.count, diag))
            return false;
    }
    return tbp_strings_add_all(&simulator->command, more->command.items, diag) &&
           tbp_bytes_append(&simulator->options, more->options.items, more->options.count, diag);
}

void tbp_simulator_free(tbp_simulator *simulator)
{
    for (tbp_simulator_input *input = simulator->inputs.items; input < TBP_END(&simulator->inputs);
         input++) {
        free(input->name);
        free(input->text.items);
    }
    free(simulator->inputs.items);
    tbp_strings_free(&simulator->command);
    free(simulator->options.items);
    *simulator = (tbp_simulator){0};
}

static bool check_one_launch_at_a_time(const tbp_bytes *options, tbp_diag *diag)
{
    TBP_AUTO(tbp_option_values) values = {0};
    if (!tbp_option_values_read(&values, options, diag))
        return false;

    const char *setting = tbp_option_value(&values, "-gpgpu_concurrent_kernel_sm");
    return !setting || strcmp(setting, "0") == 0 ||
           tbp_fail(diag, "the simulator's options run launches concurrently, which merges their "
                          "statistics; add -gpgpu_concurrent_kernel_sm 0 to its command");
}

bool tbp_simulator_check(const tbp_simulator *simulator, const tbp_plan *plan, tbp_diag *diag)
{
    static const char source[] = "the simulator's options";
    tbp_gpu gpu;
    return check_one_launch_at_a_time(&simulator->options, diag) &&
           (!plan || !tbp_gpu_of_options(&simulator->options, source, &gpu) ||
            tbp_check_target(plan, &gpu, source, diag));
}

bool tbp_simulator_save_inputs(const tbp_simulator *simulator, const char *copies, tbp_diag *diag)
{
    bool ok = tbp_make_folders(copies, diag);
    for (const tbp_simulator_input *input = simulator->inputs.items;
         ok && input < TBP_END(&simulator->inputs); input++)
        ok = tbp_write_file_in(copies, input->name, tbp_write_bytes, &input->text, diag);
    return ok;
}

bool tbp_simulator_link_companions(const tbp_simulator *simulator, const char *job_folder,
                                   tbp_diag *diag)
{
    for (const tbp_simulator_input *input = simulator->inputs.items;
         input < TBP_END(&simulator->inputs); input++) {
        if (!input->is_companion)
            continue;

        TBP_AUTOFREE char *link = tbp_path_join(job_folder, input->name, diag),
                          *target = tbp_format(diag, COPIES_FROM_JOB "%s", input->name);
        if (!link || !target || !tbp_replace_link(target, link, diag))
            return false;
    }
    return true;
}
