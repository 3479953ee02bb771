/* Marking one setting and comparing another against it. */
#include "tui/browser/browser.h"

#include "core/sampling/settings_file.h"

#include <string.h>

static baseline figures_of(const analysis *state)
{
    baseline figures = {.settings = state->settings,
                        .sample_percent = tbp_sample_percent(state->sample),
                        .slices = state->sample->clusters.count};
    describe_error(state, figures.error);
    return figures;
}

void mark_baseline(browser *app)
{
    baseline *marked = &app->work.baseline;
    tbp_settings_free(&marked->settings);
    *marked = figures_of(app->work.state);
    marked->set = tbp_settings_copy(&marked->settings, &app->work.state->settings, &app->diag);
    say(app, "Marked as the baseline; change something, then %s compares",
        key_for(app, ACT_COMPARE).text);
}

static void add_row(browser *app, const char *label, const char *marked, const char *now)
{
    add_line(app, strcmp(marked, now) != 0 ? ROLE_ACCENT : ROLE_TEXT, label, "%-31s  %s", marked,
             now);
}

static void add_overrides_only_in(browser *app, const char *label, const tbp_settings *in,
                                  const tbp_settings *not_in)
{
    for (size_t i = 0; i < in->overrides.count; i++) {
        char text[TBP_SETTING_TEXT_MAX], other[TBP_SETTING_TEXT_MAX] = "";
        tbp_override_text(&in->overrides.items[i], text);
        for (size_t j = 0; j < not_in->overrides.count && strcmp(text, other) != 0; j++)
            tbp_override_text(&not_in->overrides.items[j], other);
        if (strcmp(text, other) != 0)
            add_line(app, ROLE_TEXT, label, "%s", text);
    }
}

void show_comparison(browser *app)
{
    const baseline *marked = &app->work.baseline;
    if (!marked->set) {
        complain(app, "There is no baseline yet; %s marks one", key_for(app, ACT_MARK).text);
        return;
    }
    baseline now = figures_of(app->work.state);
    open_page(app, "Against the baseline", NULL);
    add_line(app, ROLE_TITLE, "", "%-31s  %s", "baseline", "now");
    add_row(app, "sample", format_percent(marked->sample_percent).text,
            format_percent(now.sample_percent).text);
    add_row(app, "slices", format_count(marked->slices).text, format_count(now.slices).text);
    add_row(app, "accuracy", marked->error, now.error);
    add_row(app, "method", marked->settings.method, now.settings.method);
    for (int i = 0; i < TBP_THRESHOLD_COUNT; i++)
        add_row(app, tbp_threshold_key(i), format_threshold(marked->settings.thresholds[i]).text,
                format_threshold(now.settings.thresholds[i]).text);
    add_row(app, "GPU", marked->settings.gpu.name, now.settings.gpu.name);
    add_overrides_only_in(app, "dropped", &marked->settings, &now.settings);
    add_overrides_only_in(app, "added", &now.settings, &marked->settings);
    add_line(app, ROLE_TEXT, NULL, "%s", "");
    add_line(app, ROLE_TITLE, NULL, "This plan costs %s times the baseline's.",
             format_real(now.sample_percent / marked->sample_percent).text);
}
