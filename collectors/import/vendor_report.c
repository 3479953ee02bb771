/* .nsys-rep, .ncu-rep and .ncu-repz files, which only NVIDIA's own tools can read. */
#include "collectors/import/import.h"
#include "collectors/import/vendor_tools.h"
#include "core/base/text.h"
#include "core/io/output.h"
#include "core/io/path.h"
#include "core/io/process.h"
#include "core/io/temporary.h"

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
    const char *report, *result; /* names for them */
    bool prints_result;
    const char *words[WORDS_MAX];
} converter;

static const converter converters[] = {
    {"NVR",
     4,
     "report.ncu-rep",
     "profile.csv",
     true,
     {"ncu", "--import", input, "--csv", "--page", "raw", "--print-units", "base"}},
    {"NVIDIA Tegra Profiler Report",
     28,
     "report.nsys-rep",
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
static int spawn(const converter *tool, const char *program, const char *from, const char *to,
                 const char *log, pid_t *child)
{
    const char *words[WORDS_MAX];
    fill_words(tool, from, to, words);
    words[0] = program;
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

/* The tools want a plain file, with the right suffix. */
static bool write_rest(FILE *file, const void *stream, tbp_diag *diag)
{
    tbp_span ahead;
    while (tbp_stream_progress(stream, diag) &&
           tbp_stream_peek((tbp_stream *)stream, 1, &ahead, diag)) {
        if (!ahead.size)
            return true;
        fwrite(ahead.data, 1, ahead.size, file);
        tbp_stream_skip((tbp_stream *)stream, ahead.size);
    }
    return false;
}

/* Gives a path that cannot look like an option. */
static char *plain_report(const converter *tool, const tbp_source *source, const char *folder,
                          tbp_diag *diag)
{
    bool is_usable = tbp_stream_is_plain_file(source->stream) &&
                     (tbp_ends_with(source->path, strchr(tool->report, '.')) ||
                      tbp_ends_with(source->path, ".qdrep"));
    char *real = is_usable ? realpath(source->path, NULL) : NULL;
    if (real)
        return real;
    return tbp_write_draft_in(folder, tool->report, write_rest, source->stream, diag)
               ? tbp_path_join(folder, tool->report, diag)
               : NULL;
}

static bool convert(const converter *tool, const tbp_source *source, const char *folder,
                    const char *to, tbp_diag *diag)
{
    TBP_AUTOFREE char *program = tbp_find_vendor_tool(tool->words[0]);
    if (!program)
        return refuse(tool, source->path,
                      "it is not on PATH or in the usual places; " TBP_HOW_TO_INSTALL_TOOLS, diag);

    TBP_AUTOFREE char *from = plain_report(tool, source, folder, diag);
    TBP_AUTOFREE char *log =
        tbp_path_join(folder, tool->prints_result ? tool->result : "log", diag);
    pid_t child = 0;
    int status = -1;
    if (!from || !log)
        return false;
    if (spawn(tool, program, from, to, log, &child))
        return refuse(tool, source->path, "it cannot be run", diag);
    return await(child, &status, diag) &&
           ((status == 0 && tbp_path_exists(to)) || refuse_with_log(tool, source->path, log, diag));
}

static bool read_source(const tbp_source *source, tbp_builder *builder, tbp_diag *diag)
{
    const converter *tool = find_converter(source);
    TBP_AUTO(tbp_temporary) folder = {0};
    TBP_AUTOFREE char *to = tool && tbp_temporary_folder(&folder, diag)
                                ? tbp_path_join(folder.path, tool->result, diag)
                                : NULL;
    return to && convert(tool, source, folder.path, to, diag) &&
           (tbp_import_into(to, source->options, builder, diag) ||
            tbp_fail(diag, "%s, as converted by %s: %s", source->path, tool->words[0],
                     diag->error));
}

static bool detect(const tbp_source *source)
{
    return find_converter(source) != NULL;
}

const tbp_importer tbp_vendor_report_importer = {"vendor-report", detect, read_source,
                                                 .may_follow_output = false};
