#include "tui/browser/saving.h"

#include "core/io/inputs.h"
#include "core/io/path.h"

#include "core/sampling/settings_file.h"
#include "tui/base/open.h"
#include "tui/base/user_path.h"
#include "tui/browser/state.h"
#include "tui/workspace/dialog.h"
#include "tui/workspace/simulation.h"
#include "tui/workspace/status.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Named by checksum, so that it is found again wherever the profile moves. */
char *state_file(workspace *work, const char *suffix)
{
    return user_path(STATE_HOME,
                     format_short("%016" PRIx64 ".%s", work->doc->profile->checksum, suffix).text,
                     &work->diag);
}

bool make_folder_for(const char *path, tbp_diag *diag)
{
    TBP_AUTOFREE char *folder = path ? tbp_path_folder(path, diag) : NULL;
    return folder && tbp_make_folders(folder, diag);
}

/* Beside the profile if that is possible, and otherwise in the current folder. */
char *own_file(workspace *work, const char *suffix)
{
    const char *path = work->doc->path;
    TBP_AUTOFREE char *folder = path ? tbp_path_folder(path, &work->diag) : NULL;
    const char *stem = path ? tbp_path_name(path) : DEMO_NAME;
    if (folder && access(folder, W_OK) == 0 && !tbp_path_is_same(folder, "."))
        stem = path;
    return tbp_format(&work->diag, "%s.%s", stem, suffix);
}

/* Only one that was restored has been dealt with. */
static void remove_recovery_copy(const workspace *work)
{
    if (browser_of(work)->saved.recovered_from)
        unlink(browser_of(work)->saved.recovered_from);
}

void note_saved_file(workspace *work, const char *path)
{
    struct stat status;
    free(browser_of(work)->saved.path);
    browser_of(work)->saved.path = tbp_format(&work->diag, "%s", path);
    browser_of(work)->saved.time = stat(path, &status) == 0 ? status.st_mtim : (struct timespec){0};
}

/* A read-only home only means that a file in an unusual place will not be offered again. */
static void remember_place(workspace *work, const char *path)
{
    note_saved_file(work, path);
    TBP_AUTOFREE char *link = state_file(work, SAVED_LINK_SUFFIX), *target = realpath(path, NULL);
    if (target && make_folder_for(link, &work->diag)) {
        unlink(link);
        if (symlink(target, link) != 0)
            say(work, "Saved %s; open it again with --settings", path);
    }
}

static bool is_as_we_left_it(const workspace *work, const char *path)
{
    struct stat status;
    return browser_of(work)->saved.path && tbp_path_is_same(path, browser_of(work)->saved.path) &&
           stat(path, &status) == 0 &&
           status.st_mtim.tv_sec == browser_of(work)->saved.time.tv_sec &&
           status.st_mtim.tv_nsec == browser_of(work)->saved.time.tv_nsec;
}

static void write_tuning(workspace *work, const char *path)
{
    if ((!is_as_we_left_it(work, path) && !tbp_check_not_input(path, &work->diag)) ||
        !tbp_settings_save(&work->history.draft, work->doc->profile, path, &work->diag) ||
        !history_mark_saved(&work->history, &work->diag)) {
        show_error(work, work->diag.error);
        return;
    }

    say(work, "Saved %s; `tbpoint plan --settings` reads it", path);
    remember_place(work, path);
    remove_recovery_copy(work);
    if (browser_of(work)->leave)
        browser_of(work)->leave(work);
}

static void save_as(workspace *work, const char *typed)
{
    TBP_AUTOFREE char *path = expand_home(typed, &work->diag);
    if (path && is_as_we_left_it(work, path))
        write_tuning(work, path);
    else if (path)
        confirm_write(work, path, write_tuning);
}

static void prompt_for_file(workspace *work)
{
    TBP_AUTOFREE char *usual = own_file(work, TUNING_SUFFIX);
    const char *offered = browser_of(work)->saved.path ? browser_of(work)->saved.path : usual;
    open_prompt(work, "Save tuning as", offered ? offered : "",
                (dialog_handlers){.accept = save_as});
}

void ask_to_save(workspace *work)
{
    browser_of(work)->leave = NULL;
    prompt_for_file(work);
}

static void decide_on_unsaved(workspace *work, const char *choice)
{
    if (strcmp(choice, "save") == 0) {
        prompt_for_file(work);
        return;
    }
    remove_recovery_copy(work);
    browser_of(work)->leave(work);
}

static void leave_anyway(workspace *work, const char *choice)
{
    (void)choice;
    end_simulation(work->run);
    work->list_is_stale = true;
    leave_workspace(work, browser_of(work)->leave);
}

void leave_workspace(workspace *work, void (*leave)(workspace *work))
{
    browser_of(work)->leave = leave;
    if (is_simulating(work) && !work->run->on_slurm) {
        open_menu(work, "Simulators are running here", (dialog_handlers){.accept = leave_anyway});
        add_item(work, 'c', "Stay here", "", NULL);
        add_item(work, 's', "Stop them", "jobs that are done are kept", "stop");
        return;
    }
    if (!work->state || history_is_saved(&work->history)) {
        leave(work);
        return;
    }

    open_menu(work, "The tuning is not saved", (dialog_handlers){.accept = decide_on_unsaved});
    add_item(work, 's', "Save it first", "", "save");
    add_item(work, 'd', "Discard it", "", "discard");
    add_item(work, 'c', "Stay here", "", NULL);
}
