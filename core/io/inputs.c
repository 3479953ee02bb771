#include "core/io/inputs.h"

#include "core/base/hash.h"
#include "core/base/keys.h"

#include <pthread.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static tbp_keys inputs;
static pthread_mutex_t inputs_lock = PTHREAD_MUTEX_INITIALIZER;

/* With its time, since a new file may get the inode of one that is gone. */
static bool identify(const char *path, uint64_t *key)
{
    struct stat status;
    if ((strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &status) : stat(path, &status)) != 0 ||
        !S_ISREG(status.st_mode))
        return false;
    *key = TBP_HASH(status.st_dev, status.st_ino, (uint64_t)status.st_size,
                    (uint64_t)status.st_mtim.tv_sec, (uint64_t)status.st_mtim.tv_nsec);
    return true;
}

bool tbp_mark_input(const char *path, tbp_diag *diag)
{
    uint64_t key;
    if (!identify(path, &key))
        return true;

    pthread_mutex_lock(&inputs_lock);
    bool ok = tbp_keys_add(&inputs, key, &(size_t){0}, diag);
    pthread_mutex_unlock(&inputs_lock);
    return ok;
}

bool tbp_check_not_input(const char *path, tbp_diag *diag)
{
    uint64_t key;
    if (strcmp(path, "-") == 0 || !identify(path, &key))
        return true;

    pthread_mutex_lock(&inputs_lock);
    bool is_input = tbp_keys_find(&inputs, key, &(size_t){0});
    pthread_mutex_unlock(&inputs_lock);
    return !is_input ||
           tbp_fail(diag, "%s: that is an input, and would be lost; choose another name", path);
}
