/* sortbench report: write one self-contained HTML page. */
#include "commands/commands.h"

#include "base/output.h"
#include "plot/gallery.h"
#include "report/report.h"
#include "show/holdings.h"

#define DEFAULT_PAGE "results/report.html"

/* More would make the page slow to write, and too long to read. */
enum { MOST_FIGURES = 24 };

/* A store that holds only verdicts still has something to report. */
static bool check_not_empty(sb_store *store, sb_error *error)
{
    int64_t has_only_verdicts = 0;
    return sb_store_integer(store,
                            "SELECT EXISTS (SELECT 1 FROM newest_verdicts) AND NOT EXISTS "
                            "(SELECT 1 FROM measurements WHERE run_id IN wanted_runs)",
                            NULL, &has_only_verdicts, error) &&
           (has_only_verdicts || sb_require_selected(store, error));
}

static bool write_page(sb_report *page, const char *path, sb_error *error)
{
    sb_output_file file;
    if (!sb_output_open(&file, path, error))
        return false;
    page->stream = file.stream;
    if (!sb_write_report(page, error)) {
        sb_output_abandon(&file);
        return false;
    }
    if (!sb_output_finish(&file, error))
        return false;
    puts(path);
    return page->figure_error.code == SB_EXIT_OK ||
           sb_raise(error, page->figure_error.code, "the report lacks figures: %s",
                    page->figure_error.text);
}

static bool report_easel(sb_easel *easel, const sb_arguments *arguments, const char *path,
                         sb_error *error)
{
    sb_figure_request request = {.baseline = sb_flag_value(arguments, "baseline", NULL)};
    const char *y = sb_flag_value(arguments, "y", NULL);
    if (y && !sb_set_figure_key(&request, SB_FIGURE_KEY_Y, y, error))
        return false;
    sb_report page = {easel, .title = sb_flag_value(arguments, "title", NULL)};
    if (!sb_store_script(easel->store, sb_sql_report_views, error) ||
        !check_not_empty(easel->store, error) || !sb_draw_figures(easel, &request, error) ||
        (!page.title &&
         !sb_store_text(easel->store, sb_sql_report_title, NULL, &page.title, error)))
        return false;
    easel->request = request;
    page.figures_left_out = sb_limit_figures(&easel->figures, MOST_FIGURES);
    return write_page(&page, path, error);
}

static bool report(const sb_arguments *arguments, sb_error *error)
{
    const char *store_path = sb_store_path(arguments);
    const char *path = sb_flag_value(arguments, "out", DEFAULT_PAGE);

    sb_store store;
    sb_easel easel = {0};
    const bool ok = sb_store_open(store_path, SB_STORE_READ, &store, error) &&
                    sb_reserve_report("--out", path, error) &&
                    sb_set_up_easel(&store, arguments, &easel, error) &&
                    report_easel(&easel, arguments, path, error);
    sb_easel_free(&easel);
    sb_store_close(&store);
    return ok;
}

static const sb_flag flags[] = {
    SB_FLAG_DB,
    {"out|output", "FILE", "the page (default " DEFAULT_PAGE ")"},
    {"title", "TEXT", "the page's heading"},
    SB_FLAG_BASELINE,
    {"y", "WHAT", "what the figures show: throughput (default) or time"},
    SB_FLAG_NAME,
    SB_FLAG_RUNS_TO_DRAW,
    SB_FLAG_DEVICE_FILTER,
    {0},
};

const sb_command sb_report_command = {
    .name = "report",
    .operands = "[RUN...]",
    .summary = "Write findings, figures and tables as one HTML page",
    .example = "sortbench report --device H100 --out h100.html",
    .flags = flags,
    .options = SB_FILTER_OPTIONS,
    .most_operands = SIZE_MAX,
    .run = report,
};
