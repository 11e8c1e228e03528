/* sortbench plot: draw stored results through gnuplot. */
#include "commands/commands.h"

#include "base/files.h"
#include "base/memory.h"
#include "base/names.h"
#include "base/sizes.h"
#include "plot/gallery.h"
#include "plot/script.h"
#include "show/holdings.h"

#include <stdlib.h>
#include <string.h>

#define DEFAULT_FOLDER "results/plots"

typedef struct plot_order {
    sb_figure_request request;
    unsigned formats; /* a bit for each */
    uint64_t limit;
} plot_order;

static const char *const needs[SB_FIGURE_KIND_COUNT] = {
    [SB_FIGURE_AUTO] = "a result that is not `unsupported`",
    [SB_FIGURE_THROUGHPUT] = "a result that is not `unsupported`",
    [SB_FIGURE_BARS] = "a result that is not `unsupported`",
    [SB_FIGURE_SPEED_UP] = "a peer, or --baseline KERNEL, and another kernel in the same cases",
    [SB_FIGURE_WINNERS] = "cases that differ in n, and in k or rows",
    [SB_FIGURE_DISTRIBUTIONS] = "cases that differ only in their distribution",
    [SB_FIGURE_DEVICES] = "the same sweep over a size on two devices",
    [SB_FIGURE_PARAMETER] = "a kernel that ran with several values of a parameter",
    [SB_FIGURE_HEAT_MAP] = "a kernel that ran with several values of two parameters",
    [SB_FIGURE_FOREST] = "a run of `sortbench check`",
    [SB_FIGURE_HISTORY] = "the same case in two runs",
};

static bool add_formats(const char *list, unsigned *formats, sb_error *error)
{
    char *copy = sb_format("%s", list);
    bool ok = true;
    for (char *rest = copy, *word; ok && (word = strsep(&rest, ","));) {
        size_t format = 0;
        ok = sb_choose(sb_trim(word), sb_format_spellings, "format", &format, error);
        *formats |= 1U << format;
    }
    free(copy);
    return ok;
}

static bool read_order(const sb_arguments *arguments, plot_order *order, sb_error *error)
{
    for (size_t key = 0; sb_figure_keys[key]; key++) {
        const char *text = sb_flag_value(arguments, sb_figure_keys[key], NULL);
        /* The easel takes the names, since they hold for a sweep file's figures too. */
        if (text && key != SB_FIGURE_KEY_NAMES &&
            !sb_set_figure_key(&order->request, key, text, error))
            return false;
    }
    const sb_strings *formats = sb_flag_values(arguments, "format");
    order->formats = formats->count > 0 ? 0 : 1U << SB_SVG;
    for (size_t i = 0; i < formats->count; i++) {
        if (!add_formats(formats->items[i], &order->formats, error))
            return false;
    }
    if (!sb_parse_size(sb_flag_value(arguments, "limit", "100"), &order->limit, error))
        return sb_raise_at(error, "--limit");
    return order->limit > 0 || sb_reject(error, "--limit must be 1 or more");
}

static bool print_file(const char *path, sb_error *error)
{
    char *text = NULL;
    size_t length = 0;
    if (!sb_read_file(path, 16 * SB_MIB, &text, &length, error))
        return false;
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        for (length = strlen(line); length > 0 && line[length - 1] == ' ';)
            length--;
        printf("%.*s\n", (int)length, line);
    }
    free(text);
    return true;
}

static bool draw(const sb_figure *figure, const char *folder, unsigned formats, sb_error *error)
{
    for (sb_format_id format = 0; sb_format_spellings[format]; format++) {
        const char *picture = NULL;
        if (!(formats & 1U << format))
            continue;
        if (!sb_run_gnuplot(figure, folder, format, false, &picture, error) ||
            (format == SB_TERMINAL_TEXT && !print_file(picture, error)))
            return false;
        if (format != SB_TERMINAL_TEXT)
            puts(picture);
    }
    return true;
}

/* Every script is written first, so that all are there even if gnuplot is not. */
static bool draw_all(const sb_figures *figures, const char *folder, unsigned formats,
                     bool keeps_scripts, sb_error *error)
{
    for (size_t i = 0; i < figures->count; i++) {
        if (!sb_write_script(&figures->items[i], folder, __builtin_ctz(formats), error))
            return false;
    }
    for (size_t i = 0; i < figures->count; i++) {
        if (draw(&figures->items[i], folder, formats, error))
            continue;
        if (keeps_scripts)
            SB_ADD_TEXT(error->text, "\nThe scripts and data are in %s", folder);
        return false;
    }
    return true;
}

static const char *what_is_needed(const sb_figure_request *request)
{
    if (request->y_parameter)
        return needs[SB_FIGURE_HEAT_MAP];
    if (request->x_parameter && !request->kind_is_given)
        return needs[SB_FIGURE_PARAMETER];
    if (request->x && !sb_is_size_axis(request->x))
        return sb_intern_format("cases that differ only in %s", sb_axis_name(request->x));
    return needs[request->kind];
}

static bool plot_easel(sb_easel *easel, const plot_order *order, const char *folder,
                       sb_error *error)
{
    if (!sb_draw_figures(easel, &order->request, error))
        return false;
    if (easel->figures.count == 0)
        return sb_require_selected(easel->store, error) &&
               sb_reject(error,
                         "nothing to draw: this takes %s. `sortbench show` lists the results",
                         what_is_needed(&order->request));
    const size_t left_out = sb_limit_figures(&easel->figures, order->limit);
    if (left_out > 0)
        sb_note("%zu more figure%s left out; filter with axis flags, or raise --limit", left_out,
                sb_plural(left_out));
    if (folder || order->formats != 1U << SB_TERMINAL_TEXT)
        return draw_all(&easel->figures, folder ? folder : DEFAULT_FOLDER, order->formats, true,
                        error);

    if (!sb_make_scratch_folder(&folder, error))
        return false;
    const bool ok = draw_all(&easel->figures, folder, order->formats, false, error);
    sb_remove_scratch_folder(folder);
    return ok;
}

static bool plot(const sb_arguments *arguments, sb_error *error)
{
    plot_order order = {0};
    if (!read_order(arguments, &order, error))
        return false;
    const char *folder = sb_flag_value(arguments, "out", NULL);
    if (folder && (sb_ends_with(folder, ".svg") || sb_ends_with(folder, ".png") ||
                   sb_ends_with(folder, ".pdf")))
        return sb_reject(
            error,
            "--out takes a folder, since there may be several figures; --format gives their type");

    sb_store store;
    sb_easel easel = {0};
    const bool ok = sb_store_open(sb_store_path(arguments), SB_STORE_READ, &store, error) &&
                    sb_set_up_easel(&store, arguments, &easel, error) &&
                    plot_easel(&easel, &order, folder, error);
    sb_easel_free(&easel);
    sb_store_close(&store);
    return ok;
}

static const sb_flag flags[] = {
    SB_FLAG_DB,
    {"out|output", "DIR", "for the figures, scripts and data (default " DEFAULT_FOLDER ")"},
    {"format|formats", "LIST", "svg (default), png, pdf, or text for the terminal"},
    {"kind", "KIND",
     "throughput, bars, speedup, winners, distributions, devices, parameter, heatmap, forest, "
     "history"},
    {"x", "AXIS", "what figures run along: an axis such as n, k or lengths, or a parameter"},
    {"y", "WHAT", "throughput (default), time, or a heat map's second parameter"},
    SB_FLAG_NAME,
    SB_FLAG_BASELINE,
    {"scale", "SCALE", "of throughput, speed-up and time: log (default) or linear"},
    {"title", "TEXT", "in place of the usual title"},
    {"limit", "N", "draw at most this many figures (default 100)"},
    SB_FLAG_RUNS_TO_DRAW,
    SB_FLAG_DEVICE_FILTER,
    {0},
};

const sb_command sb_plot_command = {
    .name = "plot",
    .operands = "[RUN...]",
    .summary = "Draw the newest result of each kernel and case",
    .example = "sortbench plot --op topk --x k --format svg,png --out figures",
    .flags = flags,
    .options = SB_FILTER_OPTIONS,
    .most_operands = SIZE_MAX,
    .run = plot,
};
