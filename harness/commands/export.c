/* sortbench export: write stored results for other tools. */
#include "commands/commands.h"

#include "export/export.h"
#include "plot/gallery.h"
#include "report/latex.h"
#include "show/holdings.h"
#include "show/show.h"
#include "store/selection.h"

enum { CSV, JSON, GBENCH, MARKDOWN, LATEX };
static const char *const formats[] = {"csv",         "json",      "gbench|google-benchmark",
                                      "markdown|md", "latex|tex", NULL};
static bool (*const writers[])(sb_store *, FILE *, sb_error *) = {sb_export_csv, sb_export_json,
                                                                  sb_export_gbench};

static bool export_latex(sb_store *store, const sb_arguments *arguments, sb_error *error)
{
    sb_easel easel;
    bool ok = sb_set_up_easel(store, arguments, &easel, error) && sb_require_selected(store, error);
    easel.request.baseline = sb_flag_value(arguments, "baseline", NULL);
    ok = ok && sb_check_request(&easel, &easel.request, error) &&
         (easel.points.count > 0 || sb_reject(error, "no selected result has a time or a failure"));
    if (ok)
        sb_write_latex(&easel, stdout);
    sb_easel_free(&easel);
    return ok;
}

static bool export_store(sb_store *store, const sb_arguments *arguments, size_t format,
                         sb_error *error)
{
    const sb_show_options options = {.baseline = sb_flag_value(arguments, "baseline", NULL)};
    if (format == LATEX)
        return export_latex(store, arguments, error);
    return sb_select(store, sb_filters_of(arguments), "all", error) &&
           sb_require_selected(store, error) &&
           (format == MARKDOWN ? sb_show_markdown(store, options, stdout, error)
                               : writers[format](store, stdout, error));
}

static bool export(const sb_arguments *arguments, sb_error *error)
{
    size_t format = 0;
    if (!sb_flag_choice(arguments, "format", formats, &format, error))
        return false;
    if (format < MARKDOWN && sb_flag_given(arguments, "baseline"))
        return sb_reject(error, "--baseline is for --format markdown or latex");
    if (format != LATEX && sb_flag_given(arguments, "name"))
        return sb_reject(error, "--name is for --format latex");

    sb_store store;
    const bool ok = sb_store_open(sb_store_path(arguments), SB_STORE_READ, &store, error) &&
                    export_store(&store, arguments, format, error);
    sb_store_close(&store);
    return ok;
}

static const sb_flag flags[] = {
    SB_FLAG_DB,
    {"format", "FORMAT",
     "csv (default), json, gbench (Google Benchmark's JSON), markdown or latex"},
    SB_FLAG_BASELINE,
    SB_FLAG_NAME,
    SB_FLAG_RUN,
    SB_FLAG_DEVICE_FILTER,
    {0},
};

const sb_command sb_export_command = {
    .name = "export",
    .operands = "[RUN...]",
    .summary = "Write stored results to standard output, by default every run's",
    .example = "sortbench export --format gbench --run nightly > nightly.json",
    .flags = flags,
    .options = SB_FILTER_OPTIONS,
    .most_operands = SIZE_MAX,
    .run = export,
};
