/* Keeping tuning: on request, when leaving, and when the terminal is lost. */
#include "tui/browser/browser.h"

#include "core/base/path.h"
#include "core/base/text.h"
#include "core/sampling/settings_file.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Kept by checksum, so that they are found again wherever the profile moves. */
static const char recovery_suffix[] = "recovered", link_suffix[] = "saved";

static char *state_file(browser *app, const char *suffix)
{
    return user_path(
        STATE_HOME,
        format_short("%016" PRIx64 ".%s", app->work.doc->profile->checksum, suffix).text,
        &app->diag);
}

static bool make_folder_for(const char *path, tbp_diag *diag)
{
    char *folder = path ? tbp_path_folder(path, diag) : NULL;
    bool made = folder && tbp_make_folders(folder, diag);
    free(folder);
    return made;
}

/* Beside the profile if that is possible, and otherwise in the current folder. */
static char *own_file(browser *app, const char *suffix)
{
    const char *path = app->work.doc->path;
    char *folder = path ? tbp_path_folder(path, &app->diag) : NULL;
    const char *stem = path ? tbp_path_name(path) : DEMO_NAME;
    if (folder && access(folder, W_OK) == 0 && !tbp_path_is_same(folder, "."))
        stem = path;
    free(folder);
    return tbp_format(&app->diag, "%s.%s", stem, suffix);
}

/* Only one that was restored has been dealt with. */
static void remove_recovery_copy(const workspace *work)
{
    if (work->recovered_from)
        unlink(work->recovered_from);
}

/* A read-only home only means that the file will not be offered again. */
static void remember_place(browser *app, const char *path)
{
    workspace *work = &app->work;
    struct stat status;
    free(work->saved_path);
    work->saved_path = tbp_format(&app->diag, "%s", path);
    work->saved_time = stat(path, &status) == 0 ? status.st_mtim : (struct timespec){0};
    char *link = state_file(app, link_suffix), *target = realpath(path, NULL);
    if (target && make_folder_for(link, &app->diag)) {
        unlink(link);
        if (symlink(target, link) != 0)
            say(app, "Saved %s; open it again with --settings", path);
    }
    free(link);
    free(target);
}

static void write_tuning(browser *app, const char *path)
{
    workspace *work = &app->work;
    if (!check_not_profile(work->doc, path, &app->diag) ||
        !tbp_settings_save(&work->history.draft, work->doc->profile, path, &app->diag) ||
        !history_mark_saved(&work->history, &app->diag)) {
        show_error(app, app->diag.error);
        return;
    }
    say(app, "Saved %s; `tbpoint plan --settings` reads it", path);
    remember_place(app, path);
    remove_recovery_copy(&app->work);
    if (work->leave)
        work->leave(app);
}

static bool is_as_we_left_it(const workspace *work, const char *path)
{
    struct stat status;
    return work->saved_path && tbp_path_is_same(path, work->saved_path) &&
           stat(path, &status) == 0 && status.st_mtim.tv_sec == work->saved_time.tv_sec &&
           status.st_mtim.tv_nsec == work->saved_time.tv_nsec;
}

static void save_as(browser *app, const char *typed)
{
    char *path = expand_home(typed, &app->diag);
    if (path && is_as_we_left_it(&app->work, path))
        write_tuning(app, path);
    else if (path)
        confirm_write(app, path, write_tuning);
    free(path);
}

static void prompt_for_file(browser *app)
{
    char *usual = own_file(app, "tuning");
    const char *offered = app->work.saved_path ? app->work.saved_path : usual;
    open_prompt(app, "Save tuning as", offered ? offered : "",
                (dialog_handlers){.accept = save_as});
    free(usual);
}

void ask_to_save(browser *app)
{
    app->work.leave = NULL;
    prompt_for_file(app);
}

static void decide_on_unsaved(browser *app, const char *choice)
{
    if (strcmp(choice, "save") == 0) {
        prompt_for_file(app);
        return;
    }
    remove_recovery_copy(&app->work);
    app->work.leave(app);
}

void leave_workspace(browser *app, void (*leave)(browser *app))
{
    if (!app->work.state || history_is_saved(&app->work.history)) {
        leave(app);
        return;
    }
    app->work.leave = leave;
    open_menu(app, "The tuning is not saved", (dialog_handlers){.accept = decide_on_unsaved});
    add_item(app, 's', "Save it first", "", "save");
    add_item(app, 'd', "Discard it", "", "discard");
    add_item(app, 'c', "Stay here", "", NULL);
}

char *save_recovery_copy(browser *app)
{
    const workspace *work = &app->work;
    if (!work->state || history_is_saved(&work->history))
        return NULL;
    for (int attempt = 0; attempt < 2; attempt++) {
        char *path = attempt ? own_file(app, recovery_suffix) : state_file(app, recovery_suffix);
        if (make_folder_for(path, &app->diag) &&
            tbp_settings_save(&work->history.draft, work->doc->profile, path, &app->diag))
            return path;
        free(path);
    }
    return NULL;
}

static void restore(browser *app, const char *path)
{
    workspace *work = &app->work;
    work->history.draft.overrides.count = 0;
    if (!tbp_settings_load(&work->history.draft, work->doc->profile, path, &app->diag)) {
        show_error(app, app->diag.error);
        keep_change(app, false);
        return;
    }
    keep_change(app, true);
    say(app, "Restored %s", path);
    bool recovered = tbp_ends_with(path, recovery_suffix);
    char **kept = recovered ? &work->recovered_from : &work->saved_path;
    *kept = tbp_format(&app->diag, "%s", path);
    if (!recovered)
        history_mark_saved(&work->history, &app->diag);
}

static void offer(browser *app, const char *label, const char *path)
{
    if (!path || !tbp_path_exists(path))
        return;
    for (size_t i = 0; i < app->dialog.entries.count; i++)
        if (tbp_path_is_same(path, app->dialog.entries.items[i].value))
            return;
    add_item(app, 0, label, tbp_path_name(path), path);
}

void offer_saved_tuning(browser *app)
{
    char *link = state_file(app, link_suffix);
    char *paths[] = {state_file(app, recovery_suffix), own_file(app, recovery_suffix),
                     link ? realpath(link, NULL) : NULL, own_file(app, "tuning")};
    open_menu(app, "This profile was tuned before", (dialog_handlers){.accept = restore});
    for (size_t i = 0; i < TBP_COUNT_OF(paths); i++) {
        offer(app, i < 2 ? "Recover unsaved tuning" : "Restore saved tuning", paths[i]);
        free(paths[i]);
    }
    free(link);
    if (app->dialog.entries.count)
        add_item(app, 0, "Start afresh", "", NULL);
    else
        close_dialog(app);
}
