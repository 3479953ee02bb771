#include "core/io/output.h"

#include "core/base/memory.h"
#include "core/io/inputs.h"
#include "core/io/path.h"
#include "core/io/temporary.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NAME_ATTEMPTS = 100, DRAFT_BUFFER = 64 << 10 };

static bool cannot_write(const char *path, tbp_diag *diag)
{
    return tbp_fail(diag, "%s: cannot write it: %s", path, strerror(errno));
}

static bool write_and_close(FILE *file, const char *path, tbp_writer *write, const void *content,
                            tbp_diag *diag)
{
    bool ok = write(file, content, diag);
    /* Pipes and terminals answer fsync with EINVAL. */
    if (ok && (fflush(file) != 0 || ferror(file) || (fsync(fileno(file)) != 0 && errno != EINVAL)))
        ok = cannot_write(path, diag);
    if (fclose(file) != 0 && ok)
        ok = cannot_write(path, diag);
    return ok;
}

/* Not mkstemp, whose private mode could only be undone by changing the process's umask. */
static FILE *create_beside(const char *path, tbp_temporary *temporary, tbp_diag *diag)
{
    for (int attempt = 0; attempt < NAME_ATTEMPTS; attempt++) {
        char *name = tbp_format(diag, "%s.%d-%d.tmp", path, (int)getpid(), attempt);
        if (!name || !tbp_path_exists(name))
            return tbp_temporary_at(temporary, name, diag) ? fopen(name, "wxe") : NULL;
        free(name);
    }
    return NULL;
}

static bool replace(const char *path, const struct stat *old, tbp_writer *write,
                    const void *content, tbp_diag *diag)
{
    TBP_AUTO(tbp_temporary) temporary = {0};
    FILE *file = create_beside(path, &temporary, diag);
    if (!file)
        return cannot_write(path, diag);

    if (old)
        fchmod(fileno(file), old->st_mode & ACCESSPERMS);
    return write_and_close(file, path, write, content, diag) &&
           (rename(temporary.path, path) == 0 || cannot_write(path, diag));
}

bool tbp_update_file(const char *path, tbp_writer *write, const void *content, tbp_diag *diag)
{
    struct stat old;
    if (stat(path, &old) != 0)
        return replace(path, NULL, write, content, diag);
    if (!S_ISREG(old.st_mode)) {
        FILE *file = fopen(path, "we");
        return file ? write_and_close(file, path, write, content, diag) : cannot_write(path, diag);
    }
    TBP_AUTOFREE char *target = realpath(path, NULL);
    return target ? replace(target, &old, write, content, diag) : cannot_write(path, diag);
}

bool tbp_write_file(const char *path, tbp_writer *write, const void *content, tbp_diag *diag)
{
    return tbp_check_not_input(path, diag) && tbp_update_file(path, write, content, diag);
}

bool tbp_write_file_in(const char *folder, const char *name, tbp_writer *write, const void *content,
                       tbp_diag *diag)
{
    TBP_AUTOFREE char *path = tbp_path_join(folder, name, diag);
    return path && tbp_make_folders(folder, diag) && tbp_write_file(path, write, content, diag);
}

bool tbp_write_draft_in(const char *folder, const char *name, tbp_writer *write,
                        const void *content, tbp_diag *diag)
{
    char *path = tbp_path_join(folder, name, diag), buffer[DRAFT_BUFFER];
    FILE *file = path ? fopen(path, "we") : NULL;
    bool ok = file || (path && cannot_write(path, diag));
    if (file) {
        setvbuf(file, buffer, _IOFBF, sizeof buffer);
        ok = write(file, content, diag) &&
             ((fflush(file) == 0 && !ferror(file)) || cannot_write(path, diag));
        if (fclose(file) != 0 && ok)
            ok = cannot_write(path, diag);
    }
    free(path);
    return ok;
}

bool tbp_write_text(FILE *file, const void *content, tbp_diag *diag)
{
    (void)diag;
    fputs(content, file);
    return true;
}

bool tbp_write_bytes(FILE *file, const void *content, tbp_diag *diag)
{
    const tbp_bytes *bytes = content;
    (void)diag;
    if (bytes->count)
        fwrite(bytes->items, 1, bytes->count, file);
    return true;
}
