#include "core/io/temporary.h"

#include "core/io/path.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SLOTS = 256, WALK_DESCRIPTORS = 16 };

/* Whoever takes a path out of its slot owns it. */
static _Atomic(char *) slots[SLOTS];

bool tbp_temporary_at(tbp_temporary *temporary, char *path, tbp_diag *diag)
{
    *temporary = (tbp_temporary){path, 0};
    for (int slot = 0; path && !temporary->slot && slot < SLOTS; slot++)
        if (atomic_compare_exchange_strong(&slots[slot], &(char *){NULL}, path))
            temporary->slot = slot + 1;
    return path &&
           (temporary->slot ||
            tbp_fail(diag, "%s: more than %d files are being written at once; use fewer threads",
                     path, SLOTS));
}

bool tbp_temporary_folder(tbp_temporary *temporary, tbp_diag *diag)
{
    const char *place = getenv("TMPDIR");
    return tbp_temporary_at(
               temporary, tbp_path_join(place && *place ? place : P_tmpdir, "tbpoint-XXXXXX", diag),
               diag) &&
           (mkdtemp(temporary->path) ||
            tbp_fail(diag, "%s: %s; set TMPDIR", temporary->path, strerror(errno)));
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path) != 0 && errno != ENOENT;
}

void tbp_remove_tree(const char *path)
{
    nftw(path, remove_entry, WALK_DESCRIPTORS, FTW_DEPTH | FTW_PHYS);
}

void tbp_temporary_free(tbp_temporary *temporary)
{
    if (temporary->slot)
        tbp_remove_tree(temporary->path);
    if (!temporary->slot || atomic_exchange(&slots[temporary->slot - 1], NULL))
        free(temporary->path);
    *temporary = (tbp_temporary){0};
}

/* A handler cannot walk a folder, which takes memory. Renaming it first stops those who still write
 * to it. */
static void remove_folder(char *path)
{
    char moved[PATH_MAX + sizeof "~"];
    pid_t child;
    if (strlen(path) >= PATH_MAX)
        return;

    memcpy(stpcpy(moved, path), "~", sizeof "~");
    if (rename(path, moved) == 0 &&
        posix_spawn(&child, "/bin/rm", NULL, NULL, (char *[]){"rm", "-rf", "--", moved, path, NULL},
                    environ) == 0)
        waitpid(child, NULL, 0);
}

void tbp_remove_temporaries(void)
{
    for (int slot = 0; slot < SLOTS; slot++) {
        char *path = atomic_exchange(&slots[slot], NULL);
        if (path && unlink(path) != 0 && errno == EISDIR)
            remove_folder(path);
    }
}
