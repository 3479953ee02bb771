#include "tui/commands/console.h"

#include "core/base/text.h"
#include "core/io/path.h"
#include "tui/base/pace.h"

#include <stdarg.h>
#include <unistd.h>

#define BAR "############"

enum { BAR_WIDTH = sizeof BAR - 1 };

static const double QUIET_SECONDS = 0.4, REDRAW_SECONDS = 0.1;

static double next_redraw;
static int shown_width;
static pace work;

void console_end_progress(void)
{
    if (shown_width)
        fprintf(stderr, "\r%*s\r", shown_width, "");
    shown_width = 0;
}

void console_say(const char *format, ...)
{
    char message[TBP_MESSAGE_MAX + 64];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    console_end_progress();
    fputs("tbpoint: ", stderr);
    tbp_print_safely(stderr, message);
    fputc('\n', stderr);
}

static void warn(void *listener, const char *message)
{
    (void)listener;
    console_say("warning: %s", message);
}

static void inform(void *listener, const char *message)
{
    (void)listener;
    console_say("%s", message);
}

static bool show_progress(void *listener, const char *stage, uint64_t done, uint64_t total)
{
    (void)listener;
    double now = tbp_seconds_now();
    pace_observe(&work, stage, done, total, now);
    if (now < next_redraw)
        return true;

    next_redraw = now + REDRAW_SECONDS;
    short_text speed = pace_text(&work);
    short_text line = format_short("%.28s: %s%s%s", tbp_path_name(stage),
                                   total ? format_percent(100 * (double)done / (double)total).text
                                         : format_amount((double)done).text,
                                   *speed.text ? ", " : "", speed.text);
    console_end_progress();
    if (total) {
        int filled = (int)(BAR_WIDTH * fmin((double)done / (double)total, 1));
        fprintf(stderr, "[%.*s%*s] ", filled, BAR, BAR_WIDTH - filled, "");
    }
    tbp_print_safely(stderr, line.text);
    shown_width = BAR_WIDTH + (int)sizeof "[] " + (int)sizeof line.text - 2;
    return true;
}

tbp_diag console_diag(void)
{
    next_redraw = tbp_seconds_now() + QUIET_SECONDS;
    return (tbp_diag){
        .warn = warn, .inform = inform, .progress = isatty(STDERR_FILENO) ? show_progress : NULL};
}
