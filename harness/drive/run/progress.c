#include "run/progress.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { BAR_WIDTH = 20 };

void sb_progress_expect(sb_progress *progress, double cost)
{
    progress->jobs++;
    progress->cost += cost;
}

void sb_progress_advance(sb_progress *progress, double cost)
{
    progress->jobs_done++;
    progress->cost_done += cost;
}

static sb_short_text time_left(const sb_progress *progress, double now)
{
    sb_short_text left = {"-:--"};
    if (progress->cost_done > 0) {
        const double share_left = SB_MAX(progress->cost / progress->cost_done - 1, 0);
        const long seconds = (long)SB_MIN((now - progress->started) * share_left + 0.5, 1e9);
        if (seconds < 3600)
            snprintf(left.text, sizeof left.text, "%ld:%02ld", seconds / 60, seconds % 60);
        else
            snprintf(left.text, sizeof left.text, "%ldh%02ld", seconds / 3600, seconds / 60 % 60);
    }
    return left;
}

void sb_progress_show(sb_progress *progress, const char *kernel, const char *case_name)
{
    const double now = sb_seconds_now();
    if (progress->started == 0)
        progress->started = now;
    struct winsize window;
    if ((progress->is_on_screen && now - progress->drawn < 0.02) ||
        ioctl(STDERR_FILENO, TIOCGWINSZ, &window) != 0)
        return;

    const int filled = (int)(BAR_WIDTH * progress->cost_done / SB_MAX(progress->cost, 1));
    char line[512];
    snprintf(line, sizeof line, "[%-*.*s] %zu/%zu  %s left  %s  %s", BAR_WIDTH, filled,
             "####################", progress->jobs_done, progress->jobs,
             time_left(progress, now).text, kernel, case_name);
    fprintf(stderr, "\r%.*s\033[K", window.ws_col ? window.ws_col - 1 : 79,
            sb_make_printable(line));
    progress->drawn = now;
    progress->is_on_screen = true;
}

void sb_progress_clear(sb_progress *progress)
{
    if (progress->is_on_screen)
        fputs("\r\033[K", stderr);
    progress->is_on_screen = false;
}
