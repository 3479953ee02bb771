/* .nsys-rep and .ncu-rep files, which only NVIDIA's own tools can read. */
#include "collectors/import/import.h"
#include "core/base/text.h"
#include "core/io/path.h"
#include "core/io/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WORDS_MAX = 12, POLL_MS = 50, LOG_MAX = 1 << 20, COMPLAINT_MAX = 300 };

/* Stand for the two paths in a command. */
static const char input[] = "IN", output[] = "OUT";

typedef struct {
    const char *magic;
    size_t magic_size;
    const char *result;
    bool prints_result;
    const char *words[WORDS_MAX];
} converter;

static const converter converters[] = {
    {"NVR",
     4,
     "profile.csv",
     true,
     {"ncu", "--import", input, "--csv", "--page", "raw", "--print-units", "base"}},
    {"NVIDIA Tegra Profiler Report",
     28,
     "profile.sqlite",
     false,
     {"nsys", "export", "--type", "sqlite", "--output", output, input}},
};

static const converter *find_converter(const tbp_source *source)
{
    for (const converter *tool = converters; tool < converters + TBP_COUNT_OF(converters); tool++)
        if (source->head_size >= tool->magic_size &&
            memcmp(source->head, tool->magic, tool->magic_size) == 0)
            return tool;
    return NULL;
}

static void fill_words(const converter *tool, const char *from, const char *to, const char **words)
{
    for (int i = 0; i < WORDS_MAX; i++)
        words[i] = tool->words[i] == input ? from : tool->words[i] == output ? to : tool->words[i];
}

static bool refuse(const converter *tool, const char *path, const char *cause, tbp_diag *diag)
{
    TBP_AUTOFREE char *command = NULL;
    size_t size;
    const char *words[WORDS_MAX];
    fill_words(tool, path, tool->result, words);

    FILE *text = open_memstream(&command, &size);
    for (const char **word = words; text && *word; word++) {
        fputc(' ', text);
        tbp_print_shell_word(text, *word);
    }

    if (text)
        fclose(text);
    tbp_set_error(diag, "%s: only %s can read this binary report, and %s; convert it with:%s%s%s",
                  path, words[0], cause, command ? command : "", tool->prints_result ? " > " : "",
                  tool->prints_result ? tool->result : "");
    return false;
}

/* Returns 0 or an errno. The tool has no terminal, which the browser may be using. */
static int spawn(const converter *tool, const char *from, const char *to, const char *log,
                 pid_t *child)
{
    const char *words[WORDS_MAX];
    fill_words(tool, from, to, words);
    int file = open(log, O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0)
        return errno;

    tbp_process_order order = {(char *const *)words, .output = file, .inherited = -1,
                               .in_foreground = true};
    *child = tbp_process_start(&order, &(tbp_diag){0});
    int error = *child < 0 ? errno : 0;
    close(file);
    return error;
}

/* False if it was cancelled. */
static bool await(pid_t child, int *status, tbp_diag *diag)
{
    while (waitpid(child, status, WNOHANG) == 0) {
        if (!tbp_progress(diag, "converting the report", 0, 0)) {
            kill(child, SIGKILL);
            waitpid(child, status, 0);
            return false;
        }
        poll(NULL, 0, POLL_MS);
    }
    return true;
}

static bool refuse_with_log(const converter *tool, const char *path, const char *log,
                            tbp_diag *diag)
{
    char cause[COMPLAINT_MAX] = "it failed";
    tbp_span line;
    TBP_AUTOPTR(tbp_stream) stream = tbp_stream_open(log, diag);
    while (stream && tbp_stream_line(stream, &line, diag) == TBP_READ_OK)
        if (*tbp_trim(line.data))
            snprintf(cause, sizeof cause, "it failed (%.250s)", tbp_trim(line.data));
    return refuse(tool, path, cause, diag);
}

static bool convert(const converter *tool, const char *path, const char *to, const char *log,
                    tbp_diag *diag)
{
    char *from = realpath(path, NULL); /* so that it cannot look like an option */
    pid_t child = 0;
    int status = -1, error = from ? spawn(tool, from, to, log, &child) : errno;
    free(from);
    if (error)
        return refuse(tool, path, error == ENOENT ? "it is not on PATH" : "it cannot be run", diag);
    return await(child, &status, diag) &&
           ((status == 0 && tbp_path_exists(to)) || refuse_with_log(tool, path, log, diag));
}

static bool read_source(const tbp_source *source, tbp_builder *builder, tbp_diag *diag)
{
    const converter *tool = find_converter(source);
    if (!tool)
        return false;
    if (!tbp_stream_is_plain_file(source->stream))
        return refuse(tool, source->path, "it must be a plain file for that", diag);

    TBP_AUTOFREE char *folder = tbp_make_temporary_folder(diag);
    TBP_AUTOFREE char *to = folder ? tbp_path_join(folder, tool->result, diag) : NULL;
    char *log = to && !tool->prints_result ? tbp_path_join(folder, "log", diag) : to;
    bool ok =
        log && convert(tool, source->path, to, log, diag) &&
        (tbp_import_into(to, source->options, builder, diag) ||
         tbp_fail(diag, "%s, as converted by %s: %s", source->path, tool->words[0], diag->error));
    if (log) {
        unlink(to);
        unlink(log);
    }

    if (folder)
        rmdir(folder);
    if (log != to)
        free(log);
    return ok;
}

static bool detect(const tbp_source *source)
{
    return find_converter(source) != NULL;
}

const tbp_importer tbp_vendor_report_importer = {"vendor-report", detect, read_source,
                                                 .may_follow_output = false};
