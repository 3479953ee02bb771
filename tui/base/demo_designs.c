#include "tui/base/demo_designs.h"

#include "core/base/text.h"
#include "core/io/output.h"
#include "core/io/path.h"
#include "core/io/stream.h"
#include "core/io/temporary.h"

#include <string.h>

enum { TEXT_MAX = 16 << 20 };

/* Text files, each under a line with this mark and its path. tests/simulators/record_demo.py makes
 * it. */
extern const tbp_resource designs_demo_files[];
static const char mark[] = "==> ";

static bool unpack(const char *folder, tbp_diag *diag)
{
    TBP_AUTOPTR(tbp_stream) stream = tbp_stream_open_resource(designs_demo_files, diag);
    TBP_AUTOFREE tbp_bytes all = {0};
    if (!stream || !tbp_stream_read_all(stream, TEXT_MAX, &all, diag) ||
        !tbp_bytes_append(&all, "", 1, diag))
        return false;

    for (char *next = (char *)all.items; next;) {
        char *text = next + strlen(mark);
        TBP_AUTOFREE char *path = tbp_path_join(folder, strsep(&text, "\n"), diag);
        TBP_AUTOFREE char *parent = path ? tbp_path_folder(path, diag) : NULL;
        next = strstr(text, mark);
        tbp_bytes content = {.items = (unsigned char *)text,
                             .count = next ? (size_t)(next - text) : strlen(text)};
        if (!parent ||
            !tbp_write_file_in(parent, tbp_path_name(path), tbp_write_bytes, &content, diag))
            return false;
    }
    return true;
}

bool write_designs_demo(const char *folder, tbp_diag *diag)
{
    return tbp_path_exists(folder)
               ? tbp_fail(diag, "%s: that exists already; name a new folder", folder)
               : unpack(folder, diag);
}

const tbp_strings *designs_demo_paths(tbp_diag *diag)
{
    static tbp_temporary folder;
    static tbp_strings paths;
    if (folder.path)
        return &paths;

    bool ok = tbp_temporary_folder(&folder, diag) && unpack(folder.path, diag) &&
              tbp_strings_add(&paths, diag, "%s/plan.json", folder.path) &&
              tbp_strings_add(&paths, diag, "%s/base", folder.path) &&
              tbp_strings_add(&paths, diag, "%s/big-l2", folder.path);
    if (ok) {
        atexit(tbp_remove_temporaries);
        return &paths;
    }
    tbp_temporary_free(&folder);
    tbp_strings_free(&paths);
    return NULL;
}
