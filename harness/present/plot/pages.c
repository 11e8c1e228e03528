#include "plot/pages.h"

#include "base/memory.h"
#include "plot/kinds.h"
#include "plot/rivals.h"
#include "results/parameters.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#define DIFFERENCE_MARK "*"

typedef struct panel_list {
    sb_points *items;
    size_t count;
} panel_list;

sb_style sb_style_of_point(sb_easel *easel, const sb_point *point)
{
    sb_style style = sb_style_of(&easel->styles, point->stored_series, point->is_peer);
    style.name = point->series;
    return style;
}

const char *sb_measure_name(const sb_easel *easel)
{
    return easel->request.shows_time ? "time" : "throughput";
}

const char *sb_measure_label(const sb_easel *easel)
{
    return easel->request.shows_time ? "time (lower is faster)" : "throughput (keys/s)";
}

void sb_fit_measure(const sb_easel *easel, sb_figure *figure, double reserve)
{
    figure->values.label = sb_measure_label(easel);
    figure->values.is_log = !easel->request.is_linear;
    sb_fit_values(figure, easel->request.shows_time ? SB_NANOSECONDS : SB_RATE, reserve);
}

sb_dot sb_measured_dot(const sb_easel *easel, const sb_point *point, double place)
{
    if (easel->request.shows_time)
        return (sb_dot){place, point->median_ns, point->p10_ns, point->p90_ns};
    return (sb_dot){place, sb_keys_per_second(point, point->median_ns),
                    sb_keys_per_second(point, point->p90_ns),
                    sb_keys_per_second(point, point->p10_ns)};
}

static int compare_styles(const void *left, const void *right)
{
    const sb_style *first = left;
    const sb_style *second = right;
    return first->dash != second->dash ? (int)first->dash - (int)second->dash
                                       : strverscmp(first->name, second->name);
}

void sb_list_kernels(sb_easel *easel, const sb_layout *layout, sb_points all, sb_figure *figure)
{
    (void)layout;
    for (size_t i = 0; i < all.count; i++)
        sb_add_series(figure, sb_style_of_point(easel, all.items[i]));
    qsort(figure->series, figure->series_count, sizeof *figure->series, compare_styles);
}

static const char *origin_of(sb_store *store, sb_points points)
{
    json_t *run_ids = json_array();
    for (size_t i = 0; i < points.count; i++)
        json_array_append_new(run_ids, json_integer(points.items[i]->run_id));
    char *list = sb_allocated(json_dumps(run_ids, JSON_COMPACT));
    const char *origin = NULL;
    sb_error error;
    if (!sb_store_text(store, sb_sql_describe_origin, SB_BINDINGS(SB_TEXT(":run_ids", list)),
                       &origin, &error))
        sb_note("%s", error.text);
    free(list);
    json_decref(run_ids);
    return origin ? origin : "";
}

/* Where no ratio is drawn, a reader takes one by eye: to the baseline, or else the runner-up. */
static const char *caveats_of(const sb_easel *easel, const sb_layout *layout, sb_points all)
{
    sb_caveats caveats = {0};
    for (sb_points rivals; sb_next_group(&all, SB_CASE_AXES, &rivals);) {
        const sb_point *baseline = sb_baseline_of(easel, rivals.items[0]);
        bool has_baseline = baseline && layout->ratios == SB_RATIOS_TO_BASELINE;
        for (size_t i = 0; i < rivals.count; i++) {
            sb_note_point(&caveats, rivals.items[i]);
            has_baseline |= rivals.items[i] == baseline && layout->ratios == SB_RATIOS_BY_EYE;
        }
        for (size_t i = 0; has_baseline && i < rivals.count; i++)
            sb_note_ratio(&caveats, rivals.items[i], baseline);
        const sb_podium best = sb_podium_of(rivals);
        if (!has_baseline && best.second && layout->ratios != SB_NO_RATIOS)
            sb_note_ratio(&caveats, best.first, best.second);
    }
    const bool has_labels = layout->drawing == SB_BARS || layout->drawing == SB_CELLS;
    return sb_finish_caveats(&caveats, has_labels ? " (" DIFFERENCE_MARK ")" : "");
}

const char *sb_ratio_label(const sb_point *ours, const sb_point *theirs)
{
    return sb_intern_format("%s%s",
                            sb_is_within_noise(ours, theirs)
                                ? "tie"
                                : sb_ratio_text(theirs->median_ns / ours->median_ns).text,
                            sb_difference_of(ours, theirs) ? DIFFERENCE_MARK : "");
}

static const char *remark_on_settings(const sb_easel *easel, sb_points all)
{
    for (size_t i = 0; easel->leaves_settings_out && i < all.count; i++) {
        if (*sb_setting_part(all.items[i]->kernel))
            return sb_intern_format(" Of a kernel's many settings, the best %d are drawn.",
                                    SB_LEADING_SETTINGS);
    }
    return "";
}

static void add_titles(const sb_easel *easel, const sb_layout *layout, sb_points all,
                       sb_axes shared, sb_figure *figure)
{
    const sb_point *first = all.items[0];
    const sb_axes in_title = SB_AXIS(SB_BY_DEVICE) | SB_AXIS(SB_BY_OP) | SB_AXIS(SB_BY_DTYPE);
    const char *op = first->at[SB_BY_OP].text;
    const char *work = shared & SB_AXIS(SB_BY_DTYPE)
                           ? sb_intern_format("%s %s", op, first->at[SB_BY_DTYPE].text)
                           : op;
    const char *device =
        shared & SB_AXIS(SB_BY_DEVICE) ? first->at[SB_BY_DEVICE].text : "each device";
    figure->title = easel->request.title
                        ? sb_intern_format("%s (%s)", easel->request.title, device)
                        : sb_intern_format("%s: %s on %s", work, layout->subject, device);
    const char *fixed = sb_describe(first, shared & ~in_title & ~SB_AXIS(SB_BY_CACHE), 0);
    figure->subtitle = sb_intern_format(
        "%s%s%s. %s%s%s From %s.", fixed, fixed[0] ? ", " : "", first->at[SB_BY_CACHE].text,
        layout->method, remark_on_settings(easel, all), caveats_of(easel, layout, all),
        origin_of(easel->store, all));
    const char *across = layout->file_words ? layout->file_words : sb_by_name(layout->across);
    figure->name =
        sb_intern_format("%s %s %s %.40s", layout->kind, work, across ? across : "", device);
}

static void add_figure(sb_easel *easel, const sb_layout *layout, panel_list panels, size_t *page)
{
    sb_points all = {0};
    for (size_t panel = 0; panel < panels.count; panel++) {
        for (size_t i = 0; i < panels.items[panel].count; i++)
            SB_APPEND(all.items, all.count, panels.items[panel].items[i]);
    }
    if (all.count == 0)
        return;

    const sb_axes varying = sb_varying_axes(all, layout->held);
    sb_figure figure = {layout->drawing, layout->kind, .page = (*page)++};
    add_titles(easel, layout, all, layout->held & ~varying, &figure);
    layout->start(easel, layout, all, &figure);
    for (size_t i = 0; i < panels.count; i++) {
        sb_add_panel(&figure, sb_describe(panels.items[i].items[0], varying, varying));
        layout->draw_panel(easel, layout, panels.items[i], &figure);
    }
    if (figure.curve_count > 0) {
        if (layout->finish)
            layout->finish(easel, layout, &figure);
        SB_APPEND(easel->figures.items, easel->figures.count, figure);
    } else {
        sb_figure_free(&figure);
    }
    free(all.items);
}

static bool next_panels(panel_list *rest, sb_axes axes, panel_list *group)
{
    if (rest->count == 0)
        return false;
    *group = (panel_list){rest->items, 1};
    while (group->count < rest->count &&
           sb_agree(rest->items[0].items[0], rest->items[group->count].items[0], axes))
        group->count++;
    *rest = (panel_list){rest->items + group->count, rest->count - group->count};
    return true;
}

static void add_even_pages(sb_easel *easel, const sb_layout *layout, panel_list panels,
                           size_t *page)
{
    const size_t pages = 1 + (panels.count - 1) / SB_MAX(layout->most_panels, 1);
    for (size_t i = 0; i < pages; i++) {
        const size_t first = panels.count * i / pages;
        const size_t end = panels.count * (i + 1) / pages;
        add_figure(easel, layout, (panel_list){panels.items + first, end - first}, page);
    }
}

/* Too many panels are parted by dtype, then by distribution, and then evenly. */
static void add_pages(sb_easel *easel, const sb_layout *layout, panel_list panels)
{
    size_t page = 0;
    const sb_axes dtype = panels.count > layout->most_panels ? SB_AXIS(SB_BY_DTYPE) : 0;
    for (panel_list of_dtype; next_panels(&panels, dtype & layout->held, &of_dtype);) {
        const sb_axes dist = of_dtype.count > 3 * layout->most_panels ? SB_AXIS(SB_BY_DIST) : 0;
        for (panel_list of_dist; next_panels(&of_dtype, dist & layout->held, &of_dist);)
            add_even_pages(easel, layout, of_dist, &page);
    }
}

void sb_lay_out(sb_easel *easel, const sb_layout *layout, sb_points points)
{
    sb_sort_points(points, layout->held);
    panel_list panels = {0};
    for (sb_points panel; sb_next_group(&points, layout->held, &panel);) {
        /* At a fixed total, sorting by rows has left n falling. */
        if (layout->held & SB_AXIS(SB_BY_ITEMS))
            sb_sort_points(panel, SB_AXIS(SB_BY_DEVICE) | SB_AXIS(layout->across));
        if (layout->wants_panel(easel, layout, panel))
            SB_APPEND(panels.items, panels.count, panel);
    }
    panel_list rest = panels;
    for (panel_list file; next_panels(&rest, SB_FILE_AXES & layout->held, &file);)
        add_pages(easel, layout, file);
    free(panels.items);
}
