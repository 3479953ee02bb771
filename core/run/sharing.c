#include "core/run/sharing.h"

#include "core/io/output.h"
#include "core/io/path.h"
#include "core/plan/jobs.h"
#include "core/plan/stamp.h"
#include "core/results/provenance.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <lzma.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SHARED_FOLDER "shared-files"

enum { BUFFER = 64 << 10 };

static char *export_folder(const tbp_run_order *order, const tbp_plan *plan, tbp_diag *diag)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < plan->slices.count; i++) {
        const uint64_t facts[] = {tbp_slice_key(plan, i), plan->slices.items[i].job};
        hash = lzma_crc64((const uint8_t *)facts, sizeof facts, hash);
    }
    return tbp_format(diag, "%s/%s%straces-%016" PRIx64, order->store, order->program,
                      *order->program ? "/" : "", hash);
}

/* Not every file system has hard links. */
static bool link_job(const tbp_job *job, const char *into, void *exported, tbp_diag *diag)
{
    TBP_AUTOFREE char *from = tbp_job_path(exported, job, NULL, diag);
    TBP_AUTO(tbp_strings) files = {0};
    if (!from || !tbp_list_folder(from, "kernel*", &files, diag))
        return false;

    for (char **file = files.items; file < TBP_END(&files); file++) {
        TBP_AUTOFREE char *link = tbp_path_join(into, tbp_path_name(*file), diag);
        if (!link || (linkat(AT_FDCWD, *file, AT_FDCWD, link, 0) != 0 &&
                      !tbp_export_link(*file, into, tbp_path_name(*file), diag)))
            return false;
    }
    return true;
}

bool tbp_export_through(const tbp_run_order *order, const tbp_export_request *request,
                        tbp_diag *diag)
{
    TBP_AUTO(tbp_jobs) jobs = {0};
    TBP_AUTOFREE char *exported = export_folder(order, request->plan, diag);
    if (!exported || !tbp_jobs_init(&jobs, request->plan, diag))
        return false;

    bool has_all = true;
    for (const tbp_job *job = jobs.items; has_all && job < TBP_END(&jobs); job++)
        has_all = !job->is_needed || tbp_job_can_run(exported, job);

    tbp_export_request once = *request;
    once.folder = exported;
    return (has_all || tbp_export(&tbp_accel_sim_exporter, &once, diag)) &&
           tbp_jobs_write(&jobs, request->folder, TBP_ACCEL_SIM, link_job, exported, diag);
}

/* Either of `into` and `hash` may be NULL. */
static bool read_through(const char *path, FILE *into, uint64_t *hash, tbp_diag *diag)
{
    uint8_t bytes[BUFFER];
    FILE *file = fopen(path, "re");
    while (file && !feof(file) && !ferror(file)) {
        size_t size = fread(bytes, 1, sizeof bytes, file);
        if (into)
            fwrite(bytes, 1, size, into);
        if (hash)
            *hash = lzma_crc64(bytes, size, *hash);
    }

    bool ok =
        (file && !ferror(file)) || tbp_fail(diag, "%s: cannot read it: %s", path, strerror(errno));
    if (file)
        fclose(file);
    return ok;
}

static bool write_copy(FILE *file, const void *path, tbp_diag *diag)
{
    return read_through(path, file, NULL, diag);
}

/* Named by what the file holds. */
static char *shared_path(const char *store, const char *path, tbp_diag *diag)
{
    uint64_t hash = 0;
    struct stat status;
    if (!read_through(path, NULL, &hash, diag) || stat(path, &status) != 0)
        return NULL;
    return tbp_format(diag, "%s/%016" PRIx64 "-%jd", store, hash, (intmax_t)status.st_size);
}

/* Where hard links fail, the file just stays on its own. */
static bool share_file(const char *path, const char *store, bool copies_links, tbp_diag *diag)
{
    struct stat status;
    if (lstat(path, &status) != 0 ||
        (S_ISLNK(status.st_mode) ? !copies_links || !tbp_path_exists(path)
                                 : !store || status.st_nlink > 1))
        return true;

    TBP_AUTOFREE char *shared = store ? shared_path(store, path, diag) : NULL;
    TBP_AUTOFREE char *next = tbp_format(diag, "%s.next", path);
    if (!next || (store && !shared))
        return false;

    unlink(next);
    bool has_next = shared && link(shared, next) == 0;
    if (!has_next && S_ISLNK(status.st_mode) &&
        !(has_next = tbp_write_file(next, write_copy, path, diag)))
        return false;
    if (has_next && rename(next, path) != 0)
        return tbp_fail(diag, "%s: cannot replace it: %s", path, strerror(errno));
    if (shared)
        (void)!link(path, shared);
    return true;
}

bool tbp_share_files(const char *folder, const char *store, bool copies_links, tbp_diag *diag)
{
    TBP_AUTO(tbp_strings) folders = {0};
    TBP_AUTOFREE char *shared = store ? tbp_path_join(store, SHARED_FOLDER, diag) : NULL;
    if ((store && (!shared || !tbp_make_folders(shared, diag))) ||
        !tbp_list_folder(folder, "@(job-+([0-9])|" TBP_INPUTS_FOLDER ")", &folders, diag))
        return false;

    for (size_t i = 0; i < folders.count; i++) {
        TBP_AUTO(tbp_strings) files = {0};
        bool is_job = strcmp(tbp_path_name(folders.items[i]), TBP_INPUTS_FOLDER) != 0;
        if (!tbp_list_folder(folders.items[i], is_job ? "kernel-*.@(traceg|tracez|xz)" : "*",
                             &files, diag))
            return false;

        for (size_t k = 0; k < files.count; k++)
            if (!share_file(files.items[k], shared, copies_links, diag) ||
                !tbp_progress(diag, "gathering traces", i, folders.count))
                return false;
    }
    return true;
}

bool tbp_copy_export_links(const tbp_run_order *order, const tbp_plan *plan, tbp_diag *diag)
{
    TBP_AUTOFREE char *exported = export_folder(order, plan, diag);
    return exported &&
           (!tbp_path_exists(exported) || tbp_share_files(exported, order->store, true, diag));
}
