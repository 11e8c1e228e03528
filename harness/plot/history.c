/* Each case's time over the stored runs, with its levels and the shifts between them. */
#include "plot/kinds.h"

#include "base/memory.h"
#include "gate/series.h"
#include "plot/scales.h"

#include <math.h>
#include <stdlib.h>

typedef struct run_list {
    struct run_place {
        int64_t id;
        size_t order;
    } * items;
    sb_strings *names;
} run_list;

static int compare_ids(const void *left, const void *right)
{
    const int64_t first = *(const int64_t *)left;
    const int64_t second = *(const int64_t *)right;
    return (first > second) - (first < second);
}

static bool add_run(sqlite3_stmt *row, void *context, sb_error *error)
{
    (void)error;
    run_list *runs = context;
    size_t count = runs->names->count;
    const struct run_place place = {sqlite3_column_int64(row, 0), count};
    SB_APPEND(runs->items, count, place);
    SB_APPEND(runs->names->items, runs->names->count, sb_intern(sb_column_text(row, 1)));
    return true;
}

static bool order_runs(sb_easel *easel, sb_points points, sb_error *error)
{
    run_list runs = {.names = &easel->run_names};
    const bool ok = sb_store_each(easel->store, sb_sql_list_run_order, NULL, add_run, &runs, error);
    if (ok && runs.items) {
        qsort(runs.items, runs.names->count, sizeof *runs.items, compare_ids);
        for (size_t i = 0; i < points.count; i++) {
            const struct run_place *place = bsearch(&points.items[i]->run_id, runs.items,
                                                    runs.names->count, sizeof *place, compare_ids);
            points.items[i]->run_order = place ? place->order : 0;
        }
    }
    free(runs.items);
    return ok;
}

static int compare_result_ids(const void *id, const void *point)
{
    return compare_ids(id, &(*(sb_point *const *)point)->result_id);
}

static bool note_levels(const sb_series *series, void *context, sb_error *error)
{
    (void)error;
    const sb_points *points = context;
    for (size_t i = 0; i < series->point_count; i++) {
        sb_point **found = bsearch(&series->points[i].result_id, points->items, points->count,
                                   sizeof(sb_point *), compare_result_ids);
        if (found) {
            (*found)->level_ns = series->points[i].level_ns;
            (*found)->is_shift = series->points[i].is_shift;
        }
    }
    return true;
}

/* Unasked, history shows only the cases in which something happened. */
static bool has_history(const sb_easel *easel, const sb_layout *layout, sb_points panel)
{
    (void)layout;
    const bool is_asked = easel->request.kind == SB_FIGURE_HISTORY;
    for (size_t i = 1; i < panel.count; i++) {
        if (panel.items[i]->is_shift ||
            (is_asked && panel.items[i]->series == panel.items[i - 1]->series))
            return true;
    }
    return false;
}

static int compare_run_orders(const void *left, const void *right)
{
    const size_t first = (*(sb_point *const *)left)->run_order;
    const size_t second = (*(sb_point *const *)right)->run_order;
    return (first > second) - (first < second);
}

/* Only the runs that the figure has get a column, and a point's `view` becomes its column. */
static void start_history(sb_easel *easel, const sb_layout *layout, sb_points all,
                          sb_figure *figure)
{
    sb_list_kernels(easel, layout, all, figure);
    qsort(all.items, all.count, sizeof(sb_point *), compare_run_orders);
    sb_scale *scale = &figure->places;
    for (size_t i = 0; i < all.count; i++) {
        const size_t order = all.items[i]->run_order;
        const sb_tick tick = {(double)scale->tick_count, easel->run_names.items[order]};
        if (i == 0 || order != all.items[i - 1]->run_order)
            SB_APPEND(scale->ticks, scale->tick_count, tick);
        all.items[i]->view = (int)scale->tick_count - 1;
    }
    const double last = (double)scale->tick_count - 1;
    scale->least = -0.08 * last - 0.1;
    scale->most = 1.08 * last + 0.1;
    scale->label = "run, oldest first";
}

static void draw_series(sb_easel *easel, sb_points series, sb_figure *figure)
{
    qsort(series.items, series.count, sizeof(sb_point *), compare_run_orders);
    const sb_style style = sb_style_of_point(easel, series.items[0]);
    double level = NAN;
    for (size_t i = 0; i < series.count; i++) {
        const sb_point *point = series.items[i];
        const double place = point->view;
        if (point->failure) {
            sb_add_line_failure(figure, style, place, point->failure);
            continue;
        }
        sb_dot dot = {place, point->median_ns, point->p10_ns, point->p90_ns};
        sb_add_dot(figure, style, SB_VALUES, dot);
        if (point->is_shift) {
            dot.text = sb_intern_format("%+.0f%% at %s", 100 * (point->level_ns / level - 1),
                                        easel->run_names.items[point->run_order]);
            sb_add_dot(figure, style, SB_SHIFTS, dot);
        }
        level = point->level_ns;
    }
}

static void draw_history(sb_easel *easel, const sb_layout *layout, sb_points panel,
                         sb_figure *figure)
{
    (void)layout;
    for (size_t first = 0, end = 0; first < panel.count; first = end) {
        while (end < panel.count && panel.items[end]->series == panel.items[first]->series)
            end++;
        draw_series(easel, (sb_points){panel.items + first, end - first}, figure);
    }
}

/* Cases differ a thousandfold in time, so on one scale no shift would show. */
static void make_relative(sb_figure *figure)
{
    double first_time = NAN;
    for (sb_curve *curve = figure->curves; curve < figure->curves + figure->curve_count; curve++) {
        if (curve->role == SB_FAILURES)
            continue;
        if (curve->role == SB_VALUES)
            first_time = curve->dots[0].value;
        for (sb_dot *dot = curve->dots; dot < curve->dots + curve->dot_count; dot++)
            *dot = (sb_dot){dot->place, dot->value / first_time, dot->low / first_time,
                            dot->high / first_time, dot->text};
    }
}

static void finish_history(sb_easel *easel, const sb_layout *layout, sb_figure *figure)
{
    (void)layout;
    const bool is_relative = figure->panel_count > 1;
    if (is_relative)
        make_relative(figure);
    figure->values.label = is_relative ? "time, over the first run's" : "time";
    figure->values.is_log = !easel->request.is_linear;
    sb_fit_values(figure, is_relative ? SB_RATIO : SB_NANOSECONDS, sb_stack_failures(figure));
}

bool sb_draw_history(sb_easel *easel, sb_error *error)
{
    const sb_layout layout = {"history",
                              "history",
                              "Medians; bands span p10 to p90, and a ring marks a shift in level.",
                              SB_LINES,
                              SB_CASE_AXES,
                              SB_BY_DEVICE,
                              .most_panels = 6,
                              has_history,
                              start_history,
                              draw_history,
                              finish_history};
    int64_t run_count = 0;
    sb_points points = {0};
    bool ok = sb_store_integer(easel->store, "SELECT count(*) FROM wanted_runs", NULL, &run_count,
                               error) &&
              (run_count < 2 || sb_load_points(easel->store, true, &points, error));
    if (ok && points.count > 0)
        ok = order_runs(easel, points, error) &&
             sb_each_series(easel->store, SB_DEVICE_MARGIN, note_levels, &points, error);
    if (ok)
        sb_lay_out(easel, &layout, points);
    sb_points_free(&points);
    free(easel->run_names.items);
    easel->run_names = (sb_strings){0};
    return ok;
}
