#include "core/trace/list.h"

#include "core/base/pool.h"
#include "core/base/text.h"
#include "core/io/inputs.h"
#include "core/io/path.h"
#include "core/trace/header.h"
#include "core/trace/scan.h"

#include <string.h>
#include <sys/stat.h>

enum { HEAD_SIZE = 4096 };

static const char copy_command[] = "MemcpyHtoD,";
static const char list_pattern[] = "kernelslist?(_ctx_0x*([[:xdigit:]]))?(.g)";

static bool names_trace(const char *line)
{
    static const char *const endings[] = {"", "g", "z", ".xz", "g.xz", ".gz", "g.gz", "g.zst"};
    const char *suffix = NULL;
    for (const char *next = line; (next = strstr(next, ".trace"));)
        suffix = next += strlen(".trace");
    for (size_t i = 0; suffix && i < TBP_COUNT_OF(endings); i++)
        if (strcmp(suffix, endings[i]) == 0)
            return true;
    return false;
}

bool tbp_trace_list_detect(const char *head, size_t size)
{
    tbp_diag ignored = {0};
    tbp_resource resource = {.name = "", .data = (const void *)head, .size = size};
    TBP_AUTOPTR(tbp_stream) stream = tbp_stream_open_resource(&resource, &ignored);
    const char *first = "";
    tbp_span line;
    if (stream && tbp_stream_as_text(stream, &ignored))
        while (!*first && tbp_stream_line(stream, &line, &ignored) == TBP_READ_OK) {
            first = tbp_trim(line.data);
            first = *first == '#' ? "" : first;
        }
    return tbp_starts_with(first, copy_command) || names_trace(first);
}

static uint64_t size_of(const char *path)
{
    struct stat status;
    return path && stat(path, &status) == 0 ? (uint64_t)status.st_size : TBP_UNKNOWN;
}

/* People pack and unpack traces without editing the list. */
static bool add_launch(tbp_trace_list *list, const char *name, tbp_diag *diag)
{
    TBP_AUTOFREE char *found = NULL;
    int stem = (int)(strlen(name) - (tbp_ends_with(name, ".xz") ? strlen(".xz") : 0));
    TBP_AUTOFREE char *plain = tbp_format(diag, "%.*s", stem, name);
    bool ok = plain && tbp_path_find_exactly(list->folder, name, &found, diag) &&
              (found || tbp_path_find_exactly(list->folder, plain, &found, diag));
    tbp_listed_launch launch = {.size = size_of(found), .copies_before = list->copies.count};
    if (ok)
        launch.file = tbp_format(diag, "%.*s%s", (int)(tbp_path_name(name) - name), name,
                                 tbp_path_name(found ? found : name));
    ok = launch.file && TBP_PUSH(&list->launches, launch, diag);
    if (!ok)
        free(launch.file);
    return ok;
}

static bool is_copy(const char *line)
{
    const char *address = line + strlen(copy_command), *comma = strchr(address, ',');
    const char *size = comma ? tbp_scan_blanks(comma + 1) : "";
    uint64_t bytes;
    return comma && strspn(address, " 0123456789abcdefABCDEFx") == (size_t)(comma - address) &&
           tbp_scan_decimal(&size, &bytes) && !*size;
}

static bool add_copy(tbp_trace_list *list, const char *line, const tbp_stream *stream,
                     tbp_diag *diag)
{
    if (!is_copy(line)) {
        list->is_cut = !tbp_stream_line_was_ended(stream);
        return list->is_cut || tbp_stream_fail(stream, diag, "expected MemcpyHtoD,ADDRESS,BYTES");
    }
    return tbp_strings_add(&list->copies, diag, "%s", line);
}

static bool add_line(tbp_trace_list *list, const char *line, const tbp_stream *stream,
                     tbp_diag *diag)
{
    bool is_usual = tbp_starts_with(line, "kernel");
    if (tbp_starts_with(line, copy_command))
        return add_copy(list, line, stream, diag);
    if (!is_usual && (line[0] == '#' || !names_trace(line)))
        return true;
    if (!add_launch(list, line, diag))
        return false;

    list->unusual_lines += !is_usual;
    list->is_cut |= !tbp_stream_line_was_ended(stream) &&
                    !tbp_known(list->launches.items[list->launches.count - 1].size);
    return true;
}

static bool add_lines(tbp_trace_list *list, tbp_stream *stream, tbp_diag *diag)
{
    tbp_span line;
    tbp_read read;
    if (!tbp_stream_as_text(stream, diag))
        return false;
    while ((read = tbp_stream_line(stream, &line, diag)) == TBP_READ_OK)
        if (!add_line(list, tbp_trim(line.data), stream, diag))
            return false;
    return read == TBP_READ_END;
}

static bool start_at_file(const char *path, tbp_trace_list *list, tbp_diag *diag)
{
    *list = (tbp_trace_list){.contexts = 1};
    return (list->folder = tbp_path_folder(path, diag)) &&
           (list->source = tbp_format(diag, "%s", path));
}

bool tbp_trace_list_read(tbp_stream *stream, const char *path, tbp_trace_list *list, tbp_diag *diag)
{
    return start_at_file(path, list, diag) && add_lines(list, stream, diag);
}

static bool open_file(const char *path, tbp_trace_list *list, tbp_diag *diag)
{
    TBP_AUTOPTR(tbp_stream) stream = tbp_stream_open(path, diag);
    char head[HEAD_SIZE] = "";
    tbp_span ahead;
    if (!stream || !tbp_stream_peek(stream, sizeof head, &ahead, diag))
        return false;

    memcpy(head, ahead.data, TBP_MIN(ahead.size, sizeof head - 1));
    if (tbp_trace_header_detect(head))
        return start_at_file(path, list, diag) && add_launch(list, tbp_path_name(path), diag);
    return tbp_trace_list_read(stream, path, list, diag);
}

static int grouped_first(const void *left, const void *right)
{
    const char *a = *(char *const *)left, *b = *(char *const *)right;
    int order = tbp_ends_with(b, ".g") - tbp_ends_with(a, ".g");
    return order ? order : strcmp(a, b);
}

bool tbp_trace_folder_detect(const char *folder)
{
    TBP_AUTO(tbp_strings) paths = {0};
    return tbp_list_folder(folder, list_pattern, &paths, &(tbp_diag){0}) && paths.count;
}

static void shorten(tbp_trace_list *list, size_t launches, size_t copies)
{
    while (list->launches.count > launches)
        free(list->launches.items[--list->launches.count].file);
    tbp_strings_truncate(&list->copies, copies);
}

/* The context shows in the traces' names: kernel-1-ctx_0x1868c30.trace.xz. */
static bool add_context(tbp_pool *contexts, const char *file, tbp_diag *diag)
{
    char name[64] = "";
    size_t number;
    const char *mark = strstr(file, "ctx_0x");
    if (mark)
        snprintf(name, sizeof name, "%.*s", (int)strcspn(mark, "."), mark);
    return tbp_pool_add(contexts, name, &number, diag);
}

/* A context's raw list lies beside its grouped one, which has come first. */
static bool add_list(tbp_trace_list *list, const char *path, tbp_pool *contexts, tbp_diag *diag)
{
    tbp_trace_list before = *list;
    TBP_AUTOPTR(tbp_stream) stream = tbp_stream_open(path, diag);
    if (!stream || !tbp_mark_input(path, diag) || !add_lines(list, stream, diag))
        return false;

    for (size_t i = before.launches.count; i < list->launches.count; i++)
        if (!add_context(contexts, list->launches.items[i].file, diag))
            return false;

    if (contexts->strings.count == before.contexts) {
        shorten(list, before.launches.count, before.copies.count);
        list->is_cut = before.is_cut;
        list->unusual_lines = before.unusual_lines;
        return true;
    }

    free(list->source);
    list->source = tbp_format(diag, "%s", before.contexts ? list->folder : path);
    list->contexts = contexts->strings.count;
    return list->source != NULL;
}

static bool open_folder(const char *folder, tbp_trace_list *list, tbp_diag *diag)
{
    TBP_AUTO(tbp_strings) paths = {0};
    if (!tbp_list_folder(folder, list_pattern, &paths, diag))
        return false;
    if (!paths.count)
        return tbp_fail(diag, "%s: the folder holds no kernelslist", folder);
    tbp_sort(paths.items, paths.count, sizeof *paths.items, grouped_first);

    TBP_AUTO(tbp_pool) contexts = {0};
    list->folder = tbp_format(diag, "%s", folder);
    list->source = tbp_format(diag, "%s", folder);
    bool ok = list->folder && list->source;
    for (size_t i = 0; ok && i < paths.count; i++)
        ok = add_list(list, paths.items[i], &contexts, diag);
    return ok;
}

bool tbp_trace_list_open(const char *path, tbp_trace_list *list, tbp_diag *diag)
{
    *list = (tbp_trace_list){0};
    return tbp_path_is_folder(path) ? open_folder(path, list, diag) : open_file(path, list, diag);
}

tbp_copied_bytes tbp_trace_list_copy(const tbp_trace_list *list, size_t index)
{
    const char *address = list->copies.items[index] + strlen(copy_command);
    return (tbp_copied_bytes){strtoull(address, NULL, 16),
                              strtoull(strchr(address, ',') + 1, NULL, 10)};
}

void tbp_trace_list_free(tbp_trace_list *list)
{
    shorten(list, 0, 0);
    free(list->launches.items);
    free(list->copies.items);
    free(list->folder);
    free(list->source);
}
