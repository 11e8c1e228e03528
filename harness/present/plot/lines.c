/* Figures with a size along the bottom: throughput, speed-up, and device against device. */
#include "plot/kinds.h"

#include "base/memory.h"
#include "plot/rivals.h"
#include "plot/scales.h"

#include <math.h>

#define ROOF "memory roof"
#define ALL_BUT(axis) (SB_CASE_AXES & ~SB_AXIS(axis))

/* A view is a way to lay results along a line. Of two that give lines of one length, the first is
 * used: n, then the other sizes from the fastest to vary, then longer rows and fewer of them. */
enum { VIEW_COUNT = SB_AXIS_COUNT + 2 };

typedef struct line_view {
    sb_by across;
    sb_axes held;
} line_view;

/* False for a number that is no view. */
static bool find_view(int number, line_view *view)
{
    if (number == VIEW_COUNT - 1) {
        *view =
            (line_view){SB_BY_N, (ALL_BUT(SB_BY_N) & ~SB_AXIS(SB_BY_ROWS)) | SB_AXIS(SB_BY_ITEMS)};
        return true;
    }
    const sb_by across = number == 0 ? SB_BY_N : (sb_by)(SB_BY_ITEMS - number);
    *view = (line_view){across, ALL_BUT(across)};
    return sb_is_size(across) && (number == 0 || across != SB_BY_N);
}

static void offer_view(sb_points points, int view, sb_axes held, size_t shortest)
{
    sb_sort_points(points, held);
    for (sb_points panel; sb_next_group(&points, held, &panel);) {
        const size_t length = sb_count_groups(panel, SB_CASE_AXES);
        for (size_t i = 0; i < panel.count && length >= shortest; i++) {
            if (length > panel.items[i]->view_length) {
                panel.items[i]->view = view;
                panel.items[i]->view_length = length;
                panel.items[i]->is_line_end =
                    sb_agree(panel.items[i], panel.items[panel.count - 1], SB_CASE_AXES);
            }
        }
    }
}

static bool has_line_along(sb_points points, sb_by across)
{
    sb_sort_points(points, ALL_BUT(across));
    return sb_count_groups(points, SB_CASE_AXES) > sb_count_groups(points, ALL_BUT(across));
}

void sb_choose_views(const sb_easel *easel, sb_points points)
{
    const sb_axis *across = easel->request.x;
    for (size_t i = 0; i < points.count; i++) {
        points.items[i]->view = across ? SB_VIEW_NONE : SB_VIEW_BARS;
        points.items[i]->view_length = 0;
        points.items[i]->is_line_end = false;
    }
    /* Along an x that was asked for, lone points are drawn only where there is no line at all. */
    const size_t shortest = across && !has_line_along(points, sb_by_axis(across)) ? 1 : 2;
    for (int number = 0; number < VIEW_COUNT; number++) {
        line_view view;
        if (find_view(number, &view) && (!across || view.across == sb_by_axis(across)))
            offer_view(points, number, view.held, shortest);
    }
    if (easel->request.kind == SB_FIGURE_AUTO && !across)
        offer_view(points, SB_VIEW_DISTRIBUTIONS, ALL_BUT(SB_BY_DIST), 3);
}

bool sb_panel_has_view(const sb_easel *easel, const sb_layout *layout, sb_points panel)
{
    (void)easel;
    for (size_t i = 0; i < panel.count; i++) {
        if (panel.items[i]->view == layout->view)
            return true;
    }
    return false;
}

void sb_add_line_failure(sb_figure *figure, sb_style style, double place, const char *status)
{
    if (sb_find_curve(figure, style.name, SB_VALUES))
        sb_add_dot(figure, style, SB_VALUES, (sb_dot){place, NAN, NAN, NAN});
    sb_add_dot(figure, style, SB_FAILURES, (sb_dot){place, NAN, NAN, NAN, status});
}

/* Each kernel that failed in a panel has a row of marks, counted from the bottom. */
static size_t failure_row(const sb_figure *figure, size_t curve)
{
    size_t row = 0;
    for (size_t i = curve; i > 0 && figure->curves[i - 1].panel == figure->curves[curve].panel; i--)
        row += figure->curves[i - 1].role == SB_FAILURES;
    return row;
}

double sb_stack_failures(sb_figure *figure)
{
    enum { MOST_LABELLED_ROWS = 4 };
    size_t rows = 0;
    for (size_t i = 0; i < figure->curve_count; i++) {
        if (figure->curves[i].role == SB_FAILURES)
            rows = SB_MAX(rows, failure_row(figure, i) + 1);
    }
    const double step = 0.4 / (double)SB_MAX(rows, MOST_LABELLED_ROWS);
    for (size_t i = 0; i < figure->curve_count; i++) {
        const sb_curve *curve = &figure->curves[i];
        for (size_t dot = curve->dot_count; curve->role == SB_FAILURES && dot-- > 0;) {
            curve->dots[dot].value = 0.035 + step * (double)failure_row(figure, i);
            if (rows > MOST_LABELLED_ROWS ||
                (dot > 0 && curve->dots[dot].text == curve->dots[dot - 1].text))
                curve->dots[dot].text = NULL;
        }
    }
    sb_explain_failures(figure);
    return step * (double)rows;
}

static double place_of(const sb_layout *layout, const sb_point *point)
{
    return fmax((double)point->at[layout->across].size, SB_PLACE_OF_ZERO);
}

static void add_result(sb_figure *figure, sb_style style, const sb_point *point, sb_dot dot)
{
    if (point->failure)
        sb_add_line_failure(figure, style, dot.place, point->failure);
    else if (!isnan(dot.value))
        sb_add_dot(figure, style, SB_VALUES, dot);
}

static void add_guide(sb_figure *figure, const char *name, double place, double value)
{
    if (!isnan(value))
        sb_add_dot(figure, (sb_style){sb_intern(name), 0x666666, SB_NO_MARKER, SB_DOTTED}, SB_GUIDE,
                   (sb_dot){place, value, value, value});
}

/* A linear scale is fitted to the kernels alone. */
static bool is_off_the_chart(const sb_figure *figure, size_t series)
{
    for (const sb_curve *curve = figure->curves; curve < figure->curves + figure->curve_count;
         curve++) {
        for (size_t dot = 0; curve->series == series && dot < curve->dot_count; dot++) {
            if (curve->dots[dot].value <= figure->values.most)
                return false;
        }
    }
    return true;
}

static void finish_rates(sb_easel *easel, const sb_layout *layout, sb_figure *figure)
{
    sb_fit_sizes(figure, sb_axis_of(layout->across)->label);
    sb_fit_measure(easel, figure, sb_stack_failures(figure));
    for (size_t series = 0; series < figure->series_count; series++) {
        if (figure->series[series].name == sb_intern(ROOF) && is_off_the_chart(figure, series))
            figure->series[series].name = sb_intern(ROOF " (off the chart)");
    }
}

static void lay_out_views(sb_easel *easel, sb_layout layout, sb_points points, sb_axes released)
{
    const char *subject = layout.subject;
    layout.drawing = SB_LINES;
    layout.most_panels = 9;
    for (layout.view = 0; layout.view < VIEW_COUNT; layout.view++) {
        line_view view;
        if (!find_view(layout.view, &view))
            continue;
        layout.across = view.across;
        layout.held = view.held & ~released;
        layout.subject = sb_intern_format("%s against %s", subject, sb_by_name(layout.across));
        sb_lay_out(easel, &layout, points);
    }
}

static void draw_throughput(sb_easel *easel, const sb_layout *layout, sb_points panel,
                            sb_figure *figure)
{
    for (sb_points rivals; sb_next_group(&panel, SB_CASE_AXES, &rivals);) {
        const double place = place_of(layout, rivals.items[0]);
        double roof = NAN;
        for (size_t i = 0; i < rivals.count; i++) {
            const sb_point *point = rivals.items[i];
            add_result(figure, sb_style_of_point(easel, point), point,
                       sb_measured_dot(easel, point, place));
            roof = fmax(roof, point->roof_keys_per_second);
        }
        add_guide(figure, ROOF, place,
                  easel->request.shows_time ? 1e9 * rivals.items[0]->keys / roof : roof);
    }
}

void sb_draw_throughput(sb_easel *easel, sb_points points)
{
    lay_out_views(easel,
                  (sb_layout){sb_measure_name(easel), sb_measure_name(easel),
                              "Medians; bands span p10 to p90.", .wants_panel = sb_panel_has_view,
                              .start = sb_list_kernels, .draw_panel = draw_throughput,
                              .finish = finish_rates},
                  points, 0);
}

/* With no baseline named, the peers are the line at 1. */
static bool is_compared(const sb_easel *easel, const sb_point *point)
{
    const sb_point *baseline = sb_baseline_of(easel, point);
    if (!baseline)
        return point->failure;
    return point->failure ||
           (easel->request.baseline ? baseline->result_id != point->result_id : !point->is_peer);
}

static bool has_speed_ups(const sb_easel *easel, const sb_layout *layout, sb_points panel)
{
    if (!sb_panel_has_view(easel, layout, panel))
        return false;
    for (size_t i = 0; i < panel.count; i++) {
        if (!panel.items[i]->failure && is_compared(easel, panel.items[i]))
            return true;
    }
    return false;
}

/* Lists the kernels, and then the baseline under its own name if it is always the same kernel. */
static void start_speed_up(sb_easel *easel, const sb_layout *layout, sb_points all,
                           sb_figure *figure)
{
    const char *name = NULL;
    size_t compared = 0;
    for (size_t i = 0; i < all.count; i++) {
        const sb_point *baseline = sb_baseline_of(easel, all.items[i]);
        if (baseline)
            name = !name || name == baseline->series ? baseline->series : "fastest in each case";
        if (is_compared(easel, all.items[i]))
            all.items[compared++] = all.items[i];
    }
    sb_list_kernels(easel, layout, (sb_points){all.items, compared}, figure);
    sb_add_series(figure, (sb_style){sb_intern_format("baseline: %s", name), 0x000000, SB_NO_MARKER,
                                     SB_DASHED});
}

static void draw_speed_up(sb_easel *easel, const sb_layout *layout, sb_points panel,
                          sb_figure *figure)
{
    for (sb_points rivals; sb_next_group(&panel, SB_CASE_AXES, &rivals);) {
        const double place = place_of(layout, rivals.items[0]);
        const sb_point *baseline = sb_baseline_of(easel, rivals.items[0]);
        const double time = baseline ? baseline->median_ns : NAN;
        for (size_t i = 0; i < rivals.count; i++) {
            const sb_point *point = rivals.items[i];
            if (is_compared(easel, point))
                add_result(figure, sb_style_of_point(easel, point), point,
                           (sb_dot){place, time / point->median_ns, time / point->p90_ns,
                                    time / point->p10_ns});
        }
        sb_add_dot(figure, figure->series[figure->series_count - 1], SB_GUIDE,
                   (sb_dot){place, 1, 1, 1});
    }
}

static void finish_speed_up(sb_easel *easel, const sb_layout *layout, sb_figure *figure)
{
    sb_fit_sizes(figure, sb_axis_of(layout->across)->label);
    figure->values.label = "speed-up (higher is faster)";
    figure->values.is_log = !easel->request.is_linear;
    sb_fit_values(figure, SB_RATIO, sb_stack_failures(figure));
}

void sb_draw_speed_up(sb_easel *easel, sb_points points)
{
    lay_out_views(easel,
                  (sb_layout){"speedup",
                              sb_intern_format("speed-up over %s", sb_baseline_name(easel)),
                              "Ratios of medians; bands span the kernel's p10 to p90.",
                              .wants_panel = has_speed_ups, .start = start_speed_up,
                              .draw_panel = draw_speed_up, .finish = finish_speed_up,
                              .ratios = SB_RATIOS_TO_BASELINE},
                  points, 0);
}

static bool has_devices(const sb_easel *easel, const sb_layout *layout, sb_points panel)
{
    return sb_panel_has_view(easel, layout, panel) &&
           sb_count_groups(panel, SB_AXIS(SB_BY_DEVICE)) > 1;
}

static void list_devices(sb_easel *easel, const sb_layout *layout, sb_points all, sb_figure *figure)
{
    (void)easel;
    (void)layout;
    for (size_t i = 0; i < all.count; i++)
        sb_add_series(figure,
                      sb_numbered_style(all.items[i]->at[SB_BY_DEVICE].text, figure->series_count));
}

static void draw_devices(sb_easel *easel, const sb_layout *layout, sb_points panel,
                         sb_figure *figure)
{
    for (sb_points rivals; sb_next_group(&panel, SB_CASE_AXES, &rivals);) {
        const sb_point *best = sb_podium_of(rivals).first;
        const sb_point *point = best ? best : rivals.items[0];
        add_result(figure, (sb_style){point->at[SB_BY_DEVICE].text}, point,
                   sb_measured_dot(easel, point, place_of(layout, point)));
    }
}

void sb_draw_devices(sb_easel *easel, sb_points points)
{
    lay_out_views(easel,
                  (sb_layout){"devices", sb_intern_format("best %s", sb_measure_name(easel)),
                              "Each device's fastest kernel in each case; bands span p10 to p90.",
                              .wants_panel = has_devices, .start = list_devices,
                              .draw_panel = draw_devices, .finish = finish_rates,
                              .ratios = SB_NO_RATIOS},
                  points, SB_AXIS(SB_BY_DEVICE));
}
