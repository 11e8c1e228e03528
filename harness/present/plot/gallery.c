#include "plot/gallery.h"

#include "base/memory.h"
#include "base/names.h"
#include "config/sweep_file.h"
#include "plot/kinds.h"
#include "plot/names.h"
#include "results/kernels.h"
#include "store/selection.h"

#include <stdlib.h>

static void (*const painters[SB_FIGURE_KIND_COUNT])(sb_easel *, sb_points) = {
    [SB_FIGURE_THROUGHPUT] = sb_draw_throughput,       [SB_FIGURE_BARS] = sb_draw_bars,
    [SB_FIGURE_SPEED_UP] = sb_draw_speed_up,           [SB_FIGURE_WINNERS] = sb_draw_winners,
    [SB_FIGURE_DISTRIBUTIONS] = sb_draw_distributions, [SB_FIGURE_DEVICES] = sb_draw_devices,
};

/* Baselines come from every kernel and device, so all are loaded, and the filters are applied to
 * the loaded points. */
static bool load_unfiltered(sb_easel *easel, const sb_arguments *arguments, sb_error *error)
{
    const bool by_run = sb_flag_values(arguments, "run")->count + arguments->operands.count > 1;
    return sb_store_script(easel->store, sb_sql_set_filters_aside, error) &&
           sb_select_newest(easel->store, by_run, error) &&
           sb_store_script(easel->store, sb_sql_fill_failures, error) &&
           sb_store_script(easel->store, sb_sql_create_faults, error) &&
           sb_load_points(easel->store, false, &easel->all_points, error) &&
           sb_store_script(easel->store, sb_sql_restore_filters, error);
}

/* Those of the points that are in `selected`, and from a run of this sweep file if one is given. */
static bool keep_selected(sb_store *store, sb_points points, const char *config_text,
                          sb_points *kept, sb_error *error)
{
    sb_query ids = sb_store_query(store, sb_sql_list_selected_ids,
                                  SB_BINDINGS(SB_TEXT(":config_text", config_text)), error);
    for (size_t next = 0; sb_fetch(&ids);) {
        const int64_t id = sqlite3_column_int64(ids.row, 0);
        for (; next < points.count && points.items[next]->result_id <= id; next++) {
            if (points.items[next]->result_id == id)
                SB_APPEND(kept->items, kept->count, points.items[next]);
        }
    }
    return ids.ok;
}

bool sb_set_up_easel(sb_store *store, const sb_arguments *arguments, sb_easel *easel,
                     sb_error *error)
{
    *easel = (sb_easel){store, .names = *sb_flag_values(arguments, "name")};
    if (!sb_select(store, sb_filters_of(arguments), "all", error) ||
        !sb_load_styles(store, &easel->styles, error) ||
        !load_unfiltered(easel, arguments, error) ||
        !keep_selected(store, easel->all_points, NULL, &easel->points, error) ||
        !sb_load_tunings(store, &easel->tunings, error))
        return false;
    if (!sb_check_names(easel->all_points, easel->names, error) ||
        !sb_name_points(easel->all_points, easel->names, error))
        return sb_raise_at(error, "--name");
    sb_sort_points(easel->all_points, SB_CASE_AXES & ~SB_AXIS(SB_BY_DEVICE));
    return true;
}

void sb_easel_free(sb_easel *easel)
{
    sb_figures_free(&easel->figures);
    sb_tunings_free(&easel->tunings);
    sb_styles_free(&easel->styles);
    sb_points_free(&easel->all_points);
    free(easel->points.items);
}

static bool check_baseline(const sb_easel *easel, const char *baseline, sb_error *error)
{
    sb_strings names = {0};
    bool is_known = false;
    for (size_t i = 0; !is_known && i < easel->all_points.count; i++) {
        const sb_point *point = easel->all_points.items[i];
        is_known = sb_add_once(&names, point->stored_series) &&
                   sb_kernel_matches(baseline, point->stored_series, point->is_peer);
    }
    const bool ok = is_known || sb_reject_among(baseline, names, "baseline", error);
    free((void *)names.items);
    return ok;
}

static bool is_along_parameters(const sb_figure_request *request)
{
    return request->x_parameter || request->y_parameter || request->kind == SB_FIGURE_PARAMETER ||
           request->kind == SB_FIGURE_HEAT_MAP;
}

static void draw_request(sb_easel *easel, const sb_figure_request *request, sb_points points)
{
    easel->request = *request;
    const bool is_any = request->kind == SB_FIGURE_AUTO && !request->x;
    if (is_any || is_along_parameters(request))
        sb_draw_settings(easel, points);
    if (is_along_parameters(request))
        return;
    const bool is_along_names = request->x && !sb_is_size_axis(request->x);

    /* Dozens of lines would show nothing, and the figures above have them all. */
    const sb_points copy =
        is_any ? sb_copy_leading_settings(easel, points) : sb_copy_points(points);
    easel->leaves_settings_out = copy.count < points.count;
    sb_choose_views(easel, copy);
    for (sb_figure_kind kind = 0; kind < SB_FIGURE_KIND_COUNT; kind++) {
        /* A case that lies on no line is shown as bars. */
        const bool stands_in = kind == SB_FIGURE_BARS && (request->kind == SB_FIGURE_THROUGHPUT ||
                                                          request->kind == SB_FIGURE_SPEED_UP);
        const bool is_wanted =
            is_along_names ? kind == SB_FIGURE_DISTRIBUTIONS
                           : request->kind == SB_FIGURE_AUTO || request->kind == kind || stands_in;
        if (painters[kind] && is_wanted)
            painters[kind](easel, copy);
    }
    easel->leaves_settings_out = false;
    free(copy.items);
}

static bool draw_from_store(sb_easel *easel, const sb_figure_request *request, sb_error *error)
{
    const sb_figure_kind kind = request->kind;
    const bool is_any = kind == SB_FIGURE_AUTO && !request->x && !is_along_parameters(request);
    easel->request = *request;
    return (!(is_any || kind == SB_FIGURE_FOREST) || sb_draw_forest(easel, error)) &&
           (!(is_any || kind == SB_FIGURE_HISTORY) || sb_draw_history(easel, error));
}

/* A stored figure's names come after the flags', and a bad one does not stop the rest. */
static void use_listed_names(sb_easel *easel, const sb_figure_request *listed)
{
    sb_strings names = {0};
    for (size_t i = 0; i < easel->names.count; i++)
        sb_add_string(&names, easel->names.items[i]);
    for (size_t i = 0; i < listed->names.count; i++)
        sb_add_string(&names, listed->names.items[i]);
    sb_error error;
    if (!sb_check_names(easel->all_points, listed->names, &error))
        sb_note("%s: %s", listed->filters.place, error.text);
    if (!sb_name_points(easel->all_points, names, &error))
        sb_note("%s: %s", listed->filters.place, error.text);
    free((void *)names.items);
}

static bool draw_listed(sb_easel *easel, const sb_figure_request *listed, sb_points points,
                        sb_error *error)
{
    const size_t count_before = easel->figures.count;
    sb_points kept = {0};
    const bool ok = sb_store_script(easel->store, "DELETE FROM wanted", error) &&
                    sb_want_options(easel->store, &listed->filters, error) &&
                    sb_store_script(easel->store, sb_sql_narrow_filters, error) &&
                    keep_selected(easel->store, points, NULL, &kept, error) &&
                    draw_from_store(easel, listed, error) &&
                    sb_store_script(easel->store, sb_sql_restore_filters, error);
    if (listed->names.count > 0)
        use_listed_names(easel, listed);
    draw_request(easel, listed, kept);
    if (listed->names.count > 0)
        use_listed_names(easel, &(sb_figure_request){0});
    free(kept.items);
    if (ok && easel->figures.count == count_before)
        sb_note("%s: no result suits this figure", listed->filters.place);
    return ok;
}

static void remove_points(sb_points *points, sb_points removed)
{
    size_t kept = 0;
    for (size_t i = 0, next = 0; i < points->count; i++) {
        if (next < removed.count && points->items[i] == removed.items[next])
            next++;
        else
            points->items[kept++] = points->items[i];
    }
    points->count = kept;
}

/* Draws the figures that a sweep file lists, if any, and takes its runs' points from `rest`. */
static bool draw_sweep_file(sb_easel *easel, const char *text, sb_points *rest, sb_error *error)
{
    sb_config config = {0};
    sb_points points = {0};
    bool ok =
        sb_read_stored_figures("the stored sweep file", text, &config, error) &&
        (config.figure_count == 0 || keep_selected(easel->store, *rest, text, &points, error));
    for (size_t i = 0; ok && points.count > 0 && i < config.figure_count; i++)
        ok = draw_listed(easel, &config.figures[i], points, error);
    remove_points(rest, points);
    free(points.items);
    sb_config_free(&config);
    return ok;
}

bool sb_check_request(const sb_easel *easel, const sb_figure_request *request, sb_error *error)
{
    sb_strings parameters = {0};
    sb_add_parameter_names(easel->all_points, &parameters);
    const bool ok = sb_check_figure_parameters(request, parameters, error) &&
                    (!request->baseline || easel->points.count == 0 ||
                     check_baseline(easel, request->baseline, error));
    free((void *)parameters.items);
    return ok;
}

bool sb_draw_figures(sb_easel *easel, const sb_figure_request *request, sb_error *error)
{
    if (!sb_check_request(easel, request, error))
        return false;
    const bool is_empty = !request->kind_is_given && !request->x && !request->baseline &&
                          !request->title && !request->is_linear && !request->y_is_given &&
                          !request->x_parameter;
    sb_points rest = sb_copy_points(easel->points);
    sb_strings texts = {0};
    bool ok =
        !is_empty || sb_store_texts(easel->store, sb_sql_list_sweep_files, NULL, &texts, error);
    for (size_t i = 0; ok && i < texts.count; i++)
        ok = draw_sweep_file(easel, texts.items[i], &rest, error);
    /* A filter may have left nothing of what the files list. */
    const sb_points unlisted = easel->figures.count == 0 ? easel->points : rest;
    if (ok && (unlisted.count > 0 || easel->figures.count == 0)) {
        draw_request(easel, request, unlisted);
        ok = draw_from_store(easel, request, error);
    }
    free(texts.items);
    free(rest.items);
    return ok;
}
