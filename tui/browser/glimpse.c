/* The first screen of a large .tbp file: its kernels, while its launches are read and clustered. */
#include "tui/browser/browser.h"

#include "core/profile/file.h"

enum { KEYS_KEPT = 64 };

struct glimpse {
    document *doc;
    analysis state; /* of nothing but the kernels' totals */
    list rows;
    int keys[KEYS_KEPT], key_count;
};

glimpse *glimpse_new(const char *path)
{
    tbp_diag ignored = {0};
    glimpse *made = tbp_alloc(1, sizeof *made, &ignored);
    tbp_profile *names = made ? tbp_profile_glimpse(path, &made->state.kernels) : NULL;
    if (names)
        made->state.doc = made->doc = document_of_names(names, path, &ignored);
    if (names && made->doc &&
        list_load(&made->rows, kernels_table(&made->state), NULL, NULL, &ignored))
        return made;
    glimpse_free(made);
    return NULL;
}

void glimpse_free(glimpse *seen)
{
    if (!seen)
        return;
    list_free(&seen->rows);
    tbp_kernel_summaries_free(&seen->state.kernels);
    document_free(seen->doc);
    free(seen);
}

void draw_glimpse(glimpse *seen, area title, area headline, area body)
{
    const tbp_kernel_summaries *kernels = &seen->state.kernels;
    size_t launches = 0;
    for (size_t i = 0; i < kernels->count; i++)
        launches += kernels->items[kernels->ranking[i]].launches;
    put_text(title, put_text(title, 1, 0, ROLE_ACCENT, "tbpoint") + 2, 0, ROLE_TITLE,
             seen->doc->title);
    put_format(headline, 1, 0, ROLE_TEXT, "%s launches of %s %s; the plan is on its way",
               format_count(launches).text, format_count(kernels->count).text,
               plural(kernels->count, "kernel", "kernels"));
    area inside = put_box(body, "all kernels");
    list_draw(&seen->rows, inside);
    if (seen->key_count)
        put_box_note(inside, true,
                     format_short("%d %s for the plan", seen->key_count,
                                  plural((size_t)seen->key_count, "key waits", "keys wait"))
                         .text);
}

void glimpse_event(glimpse *seen, const event *what)
{
    if ((seen->key_count || !list_move(&seen->rows, what)) && what->key &&
        seen->key_count < KEYS_KEPT)
        seen->keys[seen->key_count++] = what->key;
}

void follow_glimpse(browser *app, const glimpse *seen)
{
    workspace *work = &app->work;
    size_t kernel = list_row(&seen->rows);
    if (seen->rows.cursor && kernel < work->doc->profile->kernels.strings.count &&
        work->state->kernels.items[kernel].launches)
        work->launch = work->state->kernels.items[kernel].first_launch;
    /* They were not typed as answers to a question that opening has just asked. */
    for (int i = 0, count = app->dialog.kind ? 0 : seen->key_count; i < count; i++)
        browser_key(app, seen->keys[i]);
}
