/* A kernel's loss against its best setting, over two of its parameters. */
#include "plot/settings.h"

#include "base/memory.h"
#include "show/noise.h"

#include <stdlib.h>

static const struct {
    const char *name;
    double most;
    uint32_t colour;
} shades[] = {{"the best, or tied", 0, 0x7cc4ec}, {"up to 1.1×", 1.1, 0xfff7d6},
              {"up to 1.25×", 1.25, 0xfee8a0},    {"up to 1.5×", 1.5, 0xfecf66},
              {"up to 2×", 2, 0xfdab45},          {"over 2×", INFINITY, 0xf0863a}};

/* One setting over a panel's cases. */
typedef struct tally {
    const sb_point *point;
    size_t count;
    double log_loss_sum;
    double variance_sum;
} tally;

typedef struct tallies {
    tally *items;
    size_t count;
    size_t case_count;
} tallies;

static void tally_case(sb_points rivals, tallies *list)
{
    const sb_point *best = sb_fastest_right(rivals);
    list->case_count += best != NULL;
    for (size_t i = 0; i < rivals.count; i++) {
        const sb_point *point = rivals.items[i];
        size_t place = 0;
        while (place < list->count && list->items[place].point->series != point->series)
            place++;
        if (place == list->count)
            SB_APPEND(list->items, list->count, (tally){point});
        if (!best || point->failures || !sb_beats(point, NULL))
            continue;
        list->items[place].count++;
        list->items[place].log_loss_sum += log(point->median_ns / best->median_ns);
        list->items[place].variance_sum +=
            pow(sb_uncertainty((sb_timing){.noise = point->noise}), 2);
    }
}

static sb_timing mean_of(const tally *setting)
{
    const double count = (double)setting->count;
    return (sb_timing){exp(setting->log_loss_sum / count), sqrt(setting->variance_sum) / count,
                       setting->point->is_on_gpu};
}

static int compare_tallies(const void *left_pointer, const void *right_pointer)
{
    const tally *left = left_pointer;
    const tally *right = right_pointer;
    if (left->count != right->count)
        return left->count > right->count ? -1 : 1;
    return (left->log_loss_sum > right->log_loss_sum) - (left->log_loss_sum < right->log_loss_sum);
}

static sb_style shade_style(size_t shade)
{
    return (sb_style){sb_intern(shades[shade].name), shades[shade].colour, SB_SQUARE, SB_NO_LINE};
}

static void add_cell(sb_figure *figure, const tallies *list, const tally *setting, sb_dot dot)
{
    if (setting->count == 0) {
        sb_add_dot(figure, (sb_style){sb_intern("failed here or elsewhere"), 0x444444, SB_CROSS},
                   SB_FAILURES, dot);
        return;
    }
    if (setting->count < list->case_count) {
        dot.text = sb_intern_format("%zu of %zu", setting->count, list->case_count);
        sb_add_dot(figure, (sb_style){sb_intern("ran only some cases"), 0xdddddd, SB_SQUARE},
                   SB_VALUES, dot);
        return;
    }
    const sb_timing loss = mean_of(setting);
    size_t shade = !sb_timings_tie(loss, mean_of(list->items));
    while (shade > 0 && loss.median_ns > shades[shade].most)
        shade++;
    dot.low = dot.high = loss.median_ns;
    dot.text = setting == list->items && list->case_count == 1
                   ? sb_time_text(setting->point->median_ns)
                   : sb_intern(sb_ratio_text(loss.median_ns).text);
    sb_add_dot(figure, shade_style(shade), SB_VALUES, dot);
}

static void draw_map(sb_easel *easel, const sb_layout *layout, sb_points panel, sb_figure *figure)
{
    (void)easel;
    const sb_swept_kernel *swept = layout->context;
    tallies list = {0};
    for (sb_points rivals; sb_next_group(&panel, SB_CASE_AXES, &rivals);)
        tally_case(rivals, &list);
    if (list.count > 1)
        qsort(list.items, list.count, sizeof *list.items, compare_tallies);

    const size_t columns = figure->places.tick_count;
    bool *is_filled = sb_allocate_zeroed(columns * figure->values.tick_count, sizeof *is_filled);
    for (const tally *setting = list.items; setting < list.items + list.count; setting++) {
        const sb_dot dot = {sb_place_of_parameter(&figure->places, setting->point, swept->x),
                            sb_place_of_parameter(&figure->values, setting->point, swept->y), NAN,
                            NAN};
        bool *cell = &is_filled[(size_t)dot.value * columns + (size_t)dot.place];
        if (!*cell)
            add_cell(figure, &list, setting, dot);
        *cell = true;
    }
    free(is_filled);
    free(list.items);
}

static bool wants_map(const sb_easel *easel, const sb_layout *layout, sb_points panel)
{
    (void)easel;
    return layout->held == SB_CASE_AXES ? panel.count > 1
                                        : sb_count_groups(panel, SB_CASE_AXES) > 1;
}

static void start_map(sb_easel *easel, const sb_layout *layout, sb_points all, sb_figure *figure)
{
    (void)easel;
    const sb_swept_kernel *swept = layout->context;
    sb_list_parameter_values(all, swept->x, &figure->places);
    sb_list_parameter_values(all, swept->y, &figure->values);
    for (size_t shade = 0; shade < SB_COUNT(shades); shade++)
        sb_add_series(figure, shade_style(shade));
}

void sb_draw_heat_maps(sb_easel *easel, const sb_swept_kernel *swept)
{
    const char *rest = sb_intern_format(
        "%s An empty cell was refused or not run.",
        swept->others_vary ? " Each cell has the best values of the other parameters." : "");
    sb_layout layout = {
        "heatmap",
        sb_intern_format("%s by %s and %s, over all cases", swept->name, swept->x, swept->y),
        sb_intern_format("Time over each case's best setting, as a geometric mean.%s", rest),
        SB_CELLS,
        SB_FILE_AXES | (SB_CASE_AXES & ~sb_varying_axes(swept->points, SB_CASE_AXES)),
        .most_panels = 6,
        wants_map,
        start_map,
        draw_map,
        .ratios = SB_NO_RATIOS,
        .file_words = sb_intern_format("%s all cases", swept->name),
        .context = swept};
    if (layout.held != SB_CASE_AXES)
        sb_lay_out(easel, &layout, swept->points);

    layout.subject = sb_intern_format("%s by %s and %s", swept->name, swept->x, swept->y);
    layout.method = sb_intern_format("The best setting's time, and the others' over that.%s", rest);
    layout.held = SB_CASE_AXES;
    layout.file_words = swept->name;
    sb_lay_out(easel, &layout, swept->points);
}
