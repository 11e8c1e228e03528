#include "config/figures.h"

#include "base/names.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

enum {
    KIND = SB_FIGURE_KEY_KIND,
    NAMES = SB_FIGURE_KEY_NAMES,
    Y = SB_FIGURE_KEY_Y,
    X,
    BASELINE,
    TITLE,
    SCALE
};
const char *const sb_figure_keys[] = {
    [KIND] = "kind",         [NAMES] = "names", [X] = "x",         [Y] = "y",
    [BASELINE] = "baseline", [TITLE] = "title", [SCALE] = "scale", NULL,
};

static const char *const kinds[] = {
    [SB_FIGURE_AUTO] = "auto",
    [SB_FIGURE_THROUGHPUT] = "throughput",
    [SB_FIGURE_BARS] = "bars|bar",
    [SB_FIGURE_SPEED_UP] = "speedup|speed-up",
    [SB_FIGURE_WINNERS] = "winners|winner|map",
    [SB_FIGURE_DISTRIBUTIONS] = "distributions|distribution|dist|sensitivity",
    [SB_FIGURE_DEVICES] = "devices",
    [SB_FIGURE_PARAMETER] = "parameter|param",
    [SB_FIGURE_HEAT_MAP] = "heatmap|heat-map|heat",
    [SB_FIGURE_FOREST] = "forest|gate",
    [SB_FIGURE_HISTORY] = "history",
    NULL,
};
static const char *const scales[] = {"log", "linear", NULL};

static const char *const measures[] = {"throughput|rate|keys/s", "time|latency", NULL};

/* No figure holds two operations, and `dist` stands for the input files too. */
static void list_x_axes(const char *names[SB_AXIS_COUNT + 1])
{
    size_t count = 0;
    for (size_t id = 0; id < SB_AXIS_COUNT; id++) {
        if (id != SB_AXIS_OP && id != SB_AXIS_INPUT)
            names[count++] = sb_axis_name(&sb_axis_table[id]);
    }
    names[count] = NULL;
}

/* param:NAME is for a parameter that has the name of an axis. */
static const char *as_parameter(const char *text)
{
    static const char prefix[] = "param:";
    return sb_intern(sb_starts_with(text, prefix) ? text + strlen(prefix) : text);
}

bool sb_set_figure_key(sb_figure_request *request, size_t key, const char *text, sb_error *error)
{
    const char *axes[SB_AXIS_COUNT + 1];
    list_x_axes(axes);
    const char *const *const choices[] = {
        [KIND] = kinds, [X] = axes, [Y] = measures, [SCALE] = scales};
    size_t chosen = 0;
    const bool is_known =
        !choices[key] || sb_choose(text, choices[key], sb_figure_keys[key], &chosen, error);
    request->kind_is_given |= key == KIND;
    request->y_is_given |= key == Y;
    if (key == KIND) {
        request->kind = (sb_figure_kind)chosen;
    } else if (key == X) {
        request->x = is_known ? &sb_axis_table[sb_find_option(text, SB_SWEEP_OPTIONS)] : NULL;
        request->x_parameter = is_known ? NULL : as_parameter(text);
    } else if (key == Y) {
        request->shows_time = chosen;
        request->y_parameter = is_known ? NULL : as_parameter(text);
    } else if (key == SCALE) {
        request->is_linear = chosen;
    } else if (key == BASELINE) {
        request->baseline = sb_intern(text);
    } else if (key == NAMES) {
        sb_add_string(&request->names, sb_intern(text));
    } else {
        request->title = sb_intern(text);
    }
    return is_known || key == X || key == Y;
}

static bool check_parameter(const char *typed, const char *what, const char *const *others,
                            sb_strings parameters, sb_error *error)
{
    sb_suggestion suggestion = {.typed = typed};
    for (; typed && *others; others++)
        sb_offer(&suggestion, *others);
    for (size_t i = 0; typed && i < parameters.count; i++) {
        if (sb_same_name(typed, parameters.items[i]))
            return true;
        sb_offer(&suggestion, parameters.items[i]);
    }
    return !typed || sb_reject_unknown(&suggestion, what, error);
}

bool sb_check_figure_parameters(const sb_figure_request *request, sb_strings parameters,
                                sb_error *error)
{
    const char *axes[SB_AXIS_COUNT + 1];
    list_x_axes(axes);
    if (!check_parameter(request->x_parameter, "x", axes, parameters, error) ||
        !check_parameter(request->y_parameter, "y", measures, parameters, error))
        return false;
    if (request->x && !sb_is_size_axis(request->x) && request->kind != SB_FIGURE_AUTO &&
        request->kind != SB_FIGURE_DISTRIBUTIONS)
        return sb_reject(error,
                         "x: %s has names and not sizes, so its figure is of the kind "
                         "distributions; leave out the kind",
                         sb_axis_name(request->x));
    return !request->y_parameter ||
           !(request->x ||
             (request->x_parameter && sb_same_name(request->x_parameter, request->y_parameter))) ||
           sb_reject(error, "a parameter for y makes a heat map, whose x is another parameter");
}

void sb_figure_request_free(sb_figure_request *request)
{
    free((void *)request->names.items);
    sb_option_set_free(&request->filters);
}
