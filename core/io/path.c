#include "core/io/path.h"

#include "core/base/text.h"
#include "core/io/inputs.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool tbp_path_exists(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0;
}

bool tbp_path_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool tbp_path_is_same(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

const char *tbp_path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *tbp_path_folder(const char *path, tbp_diag *diag)
{
    TBP_AUTOFREE char *copy = tbp_format(diag, "%s", path);
    return copy ? tbp_format(diag, "%s", dirname(copy)) : NULL;
}

char *tbp_path_join(const char *folder, const char *name, tbp_diag *diag)
{
    if (name[0] == '/' || !folder[0])
        return tbp_format(diag, "%s", name);
    return tbp_format(diag, "%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/", name);
}

/* Both paths are absolute and hold no links, dots or doubled slashes. */
static char *route(const char *from, const char *to, tbp_diag *diag)
{
    for (size_t length; *from && *to; from += length, to += length) {
        from += *from == '/';
        to += *to == '/';
        length = strcspn(from, "/");
        if (length != strcspn(to, "/") || memcmp(from, to, length) != 0)
            break;
    }

    char *path = tbp_format(diag, "%s", to + (*to == '/'));
    for (; path && *from; from += 1 + strcspn(from + 1, "/")) {
        TBP_AUTOFREE char *below = path;
        path = tbp_format(diag, "..%s%s", *below ? "/" : "", below);
    }
    if (path && !*path) {
        free(path);
        return tbp_format(diag, ".");
    }
    return path;
}

char *tbp_path_relative(const char *folder, const char *target, tbp_diag *diag)
{
    TBP_AUTOFREE char *from = realpath(folder, NULL);
    TBP_AUTOFREE char *to = from ? realpath(target, NULL) : NULL;
    if (!to)
        tbp_set_error(diag, "%s: %s", from ? target : folder, strerror(errno));
    return to ? route(from, to, diag) : NULL;
}

static const char *const suffixes[] = {"", ".xz", ".gz", ".zst"};

/* Only if that leaves no choice. */
static bool find_in_other_case(const char *plain, char **found, tbp_diag *diag)
{
    TBP_AUTOFREE char *folder = tbp_path_folder(plain, diag);
    DIR *entries = folder ? opendir(folder) : NULL;
    const char *name = tbp_path_name(plain);
    size_t length = strlen(name), matches = 0;
    for (const struct dirent *entry; entries && (entry = readdir(entries));)
        for (size_t i = 0;
             strncasecmp(entry->d_name, name, length) == 0 && i < TBP_COUNT_OF(suffixes); i++)
            if (strcasecmp(entry->d_name + length, suffixes[i]) == 0 &&
                strncmp(entry->d_name, name, length + 1) != 0 && !matches++)
                *found = tbp_format(diag, "%.*s%s", (int)(name - plain), plain, entry->d_name);
    if (entries)
        closedir(entries);

    if (matches > 1)
        return tbp_fail(diag, "%s: several files have that name but for its case; keep one", plain);
    return folder && (!matches || *found);
}

bool tbp_path_find_exactly(const char *folder, const char *name, char **found, tbp_diag *diag)
{
    TBP_AUTOFREE char *plain = tbp_path_join(folder, name, diag);
    *found = NULL;

    for (size_t i = 0; plain && i < TBP_COUNT_OF(suffixes); i++) {
        *found = tbp_format(diag, "%s%s", plain, suffixes[i]);
        if (!*found || tbp_path_exists(*found))
            return *found && tbp_mark_input(*found, diag);
        free(*found);
        *found = NULL;
    }
    return plain != NULL;
}

bool tbp_path_find(const char *folder, const char *name, char **found, tbp_diag *diag)
{
    if (!tbp_path_find_exactly(folder, name, found, diag))
        return false;
    if (*found)
        return true;

    TBP_AUTOFREE char *plain = tbp_path_join(folder, name, diag);
    return plain && find_in_other_case(plain, found, diag) &&
           (!*found || tbp_mark_input(*found, diag));
}

static int compare_versions(const void *left, const void *right)
{
    return strverscmp(*(char *const *)left, *(char *const *)right);
}

bool tbp_list_folder(const char *folder, const char *pattern, tbp_strings *paths, tbp_diag *diag)
{
    DIR *entries = opendir(folder);
    if (!entries)
        return tbp_fail(diag, "%s: cannot read the folder: %s", folder, strerror(errno));

    const char *slash = tbp_ends_with(folder, "/") ? "" : "/";
    bool ok = true;
    for (const struct dirent *entry; ok && (entry = readdir(entries));)
        if (fnmatch(pattern, entry->d_name, FNM_PERIOD | FNM_EXTMATCH | FNM_CASEFOLD) == 0)
            ok = tbp_strings_add(paths, diag, "%s%s%s", folder, slash, entry->d_name);
    closedir(entries);

    tbp_sort(paths->items, paths->count, sizeof *paths->items, compare_versions);
    return ok;
}

bool tbp_make_folders(const char *path, tbp_diag *diag)
{
    if (tbp_path_is_folder(path))
        return true;

    TBP_AUTOFREE char *parent = tbp_path_folder(path, diag);
    if (!parent || (strcmp(parent, path) != 0 && !tbp_make_folders(parent, diag)))
        return false;

    if (mkdir(path, ACCESSPERMS) != 0 && !(errno == EEXIST && tbp_path_is_folder(path)))
        return tbp_fail(diag, "%s: cannot make the folder: %s", path, strerror(errno));
    return true;
}

bool tbp_replace_link(const char *target, const char *link, tbp_diag *diag)
{
    unlink(link);
    return symlink(target, link) == 0 ||
           tbp_fail(diag, "%s: cannot make the link: %s", link, strerror(errno));
}
