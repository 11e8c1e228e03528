/* Figures with names down the side: one case's kernels as bars, and a row for each distribution,
 * or each value of another axis of names. */
#include "plot/kinds.h"

#include "plot/scales.h"

#include <math.h>

static bool wants_bars(const sb_easel *easel, const sb_layout *layout, sb_points panel)
{
    return easel->request.kind == SB_FIGURE_BARS || sb_panel_has_view(easel, layout, panel);
}

static void start_bars(sb_easel *easel, const sb_layout *layout, sb_points all, sb_figure *figure)
{
    sb_list_kernels(easel, layout, all, figure);
    for (size_t i = 0; i < figure->series_count; i++)
        sb_category(&figure->places, figure->series[i].name);
}

static const char *bar_text(const sb_easel *easel, const sb_point *point)
{
    const char *time = sb_time_text(point->median_ns);
    const sb_point *baseline = sb_baseline_of(easel, point);
    if (!baseline)
        return time;
    return sb_intern_format(
        "%s, %s", time,
        baseline->result_id == point->result_id ? "baseline" : sb_ratio_label(point, baseline));
}

static void draw_bars(sb_easel *easel, const sb_layout *layout, sb_points panel, sb_figure *figure)
{
    (void)layout;
    for (size_t i = 0; i < panel.count; i++) {
        const sb_point *point = panel.items[i];
        sb_dot dot =
            sb_measured_dot(easel, point, (double)sb_category(&figure->places, point->series));
        if (isnan(dot.value))
            dot = (sb_dot){dot.place};
        dot.text = point->failure ? point->failure : bar_text(easel, point);
        sb_add_dot(figure, sb_style_of_point(easel, point),
                   point->failure ? SB_FAILURES : SB_VALUES, dot);
    }
    for (size_t row = 0; row < figure->series_count; row++) {
        const sb_style style = figure->series[row];
        if (!sb_find_curve(figure, style.name, SB_VALUES) &&
            !sb_find_curve(figure, style.name, SB_FAILURES))
            sb_add_dot(figure, style, SB_VALUES, (sb_dot){(double)row, .text = "not run"});
    }
}

/* Each panel is a case with a scale of its own, which the template fits. */
static void finish_bars(sb_easel *easel, const sb_layout *layout, sb_figure *figure)
{
    (void)layout;
    figure->values.label = sb_measure_label(easel);
    figure->values.is_time = easel->request.shows_time;
}

void sb_draw_bars(sb_easel *easel, sb_points points)
{
    const char *method = sb_intern_format(
        "Median time, and speed-up over %s where it ran; whiskers span p10 to p90.",
        sb_baseline_name(easel));
    const sb_layout layout = {"bars",
                              sb_measure_name(easel),
                              method,
                              SB_BARS,
                              SB_CASE_AXES,
                              SB_BY_DEVICE,
                              SB_VIEW_BARS,
                              .most_panels = 8,
                              wants_bars,
                              start_bars,
                              draw_bars,
                              finish_bars,
                              .ratios = SB_RATIOS_TO_BASELINE};
    sb_lay_out(easel, &layout, points);
}

static bool wants_distributions(const sb_easel *easel, const sb_layout *layout, sb_points panel)
{
    const size_t count = sb_count_groups(panel, SB_CASE_AXES);
    if (easel->request.kind == SB_FIGURE_DISTRIBUTIONS ||
        easel->request.x == sb_axis_of(layout->across))
        return count > 1;
    return sb_panel_has_view(easel, layout, panel) || (count > 2 && panel.items[0]->is_line_end);
}

static void start_distributions(sb_easel *easel, const sb_layout *layout, sb_points all,
                                sb_figure *figure)
{
    sb_list_kernels(easel, layout, all, figure);
    sb_sort_points(all, SB_AXIS(layout->across));
    for (size_t i = 0; i < all.count; i++)
        sb_category(&figure->places, all.items[i]->at[layout->across].text);
}

static void draw_distributions(sb_easel *easel, const sb_layout *layout, sb_points panel,
                               sb_figure *figure)
{
    for (size_t i = 0; i < panel.count; i++) {
        const sb_point *point = panel.items[i];
        const sb_style style = sb_style_of_point(easel, point);
        /* Kernels are staggered within a row, so that equal speeds do not hide each other. */
        const double stagger =
            ((double)sb_add_series(figure, style) + 0.5) / (double)figure->series_count - 0.5;
        const size_t row = sb_category(&figure->places, point->at[layout->across].text);
        const sb_dot dot = sb_measured_dot(easel, point, (double)row + 0.7 * stagger);
        if (point->failure)
            sb_add_dot(figure, style, SB_FAILURES,
                       (sb_dot){dot.place, 0.03, NAN, NAN, point->failure});
        else if (!isnan(dot.value))
            sb_add_dot(figure, style, SB_VALUES, dot);
    }
}

static void finish_distributions(sb_easel *easel, const sb_layout *layout, sb_figure *figure)
{
    (void)layout;
    const size_t kernel_count = figure->series_count;
    sb_explain_failures(figure);
    sb_fit_measure(easel, figure, figure->series_count > kernel_count ? 0.16 : 0);
}

void sb_draw_distributions(sb_easel *easel, sb_points points)
{
    const sb_axis *x = easel->request.x;
    const sb_by across = x && !sb_is_size_axis(x) ? sb_by_axis(x) : SB_BY_DIST;
    const char *noun = across == SB_BY_DIST ? "distribution" : sb_by_name(across);
    const sb_layout layout = {"distributions",
                              sb_intern_format("%s by %s", sb_measure_name(easel), noun),
                              "Medians; whiskers span p10 to p90.",
                              SB_DOTS,
                              SB_CASE_AXES & ~SB_AXIS(across),
                              across,
                              SB_VIEW_DISTRIBUTIONS,
                              .most_panels = 4,
                              wants_distributions,
                              start_distributions,
                              draw_distributions,
                              finish_distributions};
    sb_lay_out(easel, &layout, points);
}
