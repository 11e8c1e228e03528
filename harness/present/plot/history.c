/* Each case's time over the stored runs, with its levels and the shifts between them. */
#include "plot/kinds.h"

#include "base/memory.h"
#include "gate/series.h"
#include "plot/names.h"
#include "plot/scales.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct run_place {
    int64_t id;
    size_t order;
} run_place;

static int compare_ids(const void *left, const void *right)
{
    const int64_t first = *(const int64_t *)left;
    const int64_t second = *(const int64_t *)right;
    return (first > second) - (first < second);
}

static bool order_runs(sb_easel *easel, sb_points points, sb_error *error)
{
    run_place *places = NULL;
    size_t count = 0;
    sb_query runs = sb_store_query(easel->store, sb_sql_list_run_order, NULL, error);
    while (sb_fetch(&runs)) {
        SB_APPEND(places, count,
                  (run_place){sqlite3_column_int64(runs.row, 0), easel->run_names.count});
        sb_add_string(&easel->run_names, sb_column_interned(runs.row, 1));
    }
    if (places) {
        qsort(places, count, sizeof *places, compare_ids);
        for (size_t i = 0; i < points.count; i++) {
            const run_place *place =
                bsearch(&points.items[i]->run_id, places, count, sizeof *place, compare_ids);
            points.items[i]->run_order = place ? place->order : 0;
        }
    }
    free(places);
    return runs.ok;
}

static int compare_result_ids(const void *id, const void *point)
{
    return compare_ids(id, &(*(sb_point *const *)point)->result_id);
}

static sb_point *point_of(const sb_points *points, const sb_series_point *result)
{
    sb_point **found = bsearch(&result->result_id, points->items, points->count, sizeof(sb_point *),
                               compare_result_ids);
    return found ? *found : NULL;
}

static void note_levels(const sb_series *series, void *points)
{
    for (size_t i = 0; i < series->point_count; i++) {
        sb_point *point = point_of(points, &series->points[i]);
        if (point) {
            point->level_ns = series->points[i].level_ns;
            point->is_shift = series->points[i].is_shift;
            point->series_threads = series->threads;
        }
    }
    for (size_t i = 0; i < series->failure_count; i++) {
        sb_point *point = point_of(points, &series->failures[i]);
        if (point)
            point->series_threads = series->threads;
    }
}

static bool next_series(sb_points *rest, sb_points *series)
{
    *series = (sb_points){rest->items, 0};
    while (series->count < rest->count &&
           rest->items[series->count]->series == rest->items[0]->series)
        series->count++;
    *rest = (sb_points){rest->items + series->count, rest->count - series->count};
    return series->count > 0;
}

/* "All threads" is a different number from machine to machine, and each gets a line. */
static void part_thread_counts(sb_points points)
{
    sb_sort_points(points, SB_CASE_AXES);
    for (sb_points panel; sb_next_group(&points, SB_CASE_AXES, &panel);) {
        for (sb_points series; next_series(&panel, &series);) {
            bool varies = false;
            for (size_t i = 1; i < series.count; i++)
                varies |= series.items[i]->series_threads != series.items[0]->series_threads;
            for (size_t i = 0; varies && i < series.count; i++) {
                sb_point *point = series.items[i];
                const uint64_t threads = (uint64_t)point->series_threads;
                if (threads > 0)
                    point->series = sb_intern_format("%s, %" PRIu64 " thread%s", point->series,
                                                     threads, sb_plural(threads));
            }
        }
    }
}

/* Unasked, history shows only the cases in which something happened. */
static bool has_history(const sb_easel *easel, const sb_layout *layout, sb_points panel)
{
    (void)layout;
    const bool is_asked = easel->request.kind == SB_FIGURE_HISTORY;
    for (size_t i = 1; i < panel.count; i++) {
        const sb_point *point = panel.items[i];
        const sb_point *other = panel.items[i - 1];
        const size_t name_length = strcspn(point->series, ",");
        const bool is_same_kernel = strcspn(other->series, ",") == name_length &&
                                    strncmp(point->series, other->series, name_length) == 0;
        if (is_same_kernel &&
            (is_asked || point->is_shift || other->is_shift || point->failure != other->failure))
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
    for (sb_points series; next_series(&panel, &series);)
        draw_series(easel, series, figure);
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
                              finish_history,
                              .ratios = SB_NO_RATIOS};
    int64_t run_count = 0;
    sb_points points = {0};
    bool ok = sb_store_integer(easel->store, "SELECT count(*) FROM wanted_runs", NULL, &run_count,
                               error) &&
              (run_count < 2 || sb_load_points(easel->store, true, &points, error));
    if (ok && points.count > 0)
        ok = sb_name_points(points, easel->names, error) && order_runs(easel, points, error) &&
             sb_each_series(easel->store, SB_DEVICE_MARGIN, note_levels, &points, error);
    if (ok && points.count > 0) {
        part_thread_counts(points);
        sb_lay_out(easel, &layout, points);
    }
    sb_points_free(&points);
    free(easel->run_names.items);
    easel->run_names = (sb_strings){0};
    return ok;
}
