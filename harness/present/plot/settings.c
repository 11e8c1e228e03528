/* Figures of a parameter sweep: which to draw, and lines along one parameter. */
#include "plot/settings.h"

#include "base/memory.h"
#include "base/names.h"
#include "plot/kinds.h"
#include "plot/scales.h"
#include "results/parameters.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

/* The store writes this JSON with no spaces, and a parameter's name needs no escapes. */
static const char *find_value(const sb_point *point, const char *name)
{
    const size_t length = strlen(name);
    for (const char *found = point->params; found && (found = strstr(found + 1, name));) {
        if (found[-1] == '"' && strncmp(found + length, "\":", 2) == 0)
            return found + length + 2;
    }
    return NULL;
}

static int64_t parameter_at(const sb_point *point, const char *name)
{
    const char *value = find_value(point, name);
    return value ? strtoll(value, NULL, 10) : 0;
}

static int compare_values(const void *left, const void *right, void *name)
{
    const int64_t first = parameter_at(*(sb_point *const *)left, name);
    const int64_t second = parameter_at(*(sb_point *const *)right, name);
    return (first > second) - (first < second);
}

static sb_points in_order_of(sb_points points, const char *name)
{
    const sb_points copy = sb_copy_points(points);
    qsort_r(copy.items, copy.count, sizeof(sb_point *), compare_values, (void *)name);
    return copy;
}

double sb_place_of_parameter(sb_scale *scale, const sb_point *point, const char *name)
{
    return (double)sb_category(scale, sb_intern_format("%" PRId64, parameter_at(point, name)));
}

void sb_list_parameter_values(sb_points points, const char *name, sb_scale *scale)
{
    const sb_points rising = in_order_of(points, name);
    for (size_t i = 0; i < rising.count; i++) {
        if (i == 0 || rising.items[i]->params != rising.items[i - 1]->params)
            sb_place_of_parameter(scale, rising.items[i], name);
    }
    scale->label = name;
    free(rising.items);
}

static const char *line_name(const sb_point *point, const char *x)
{
    const char *word = sb_intern_format(":%s=", x);
    const char *found = strstr(point->series, word);
    if (!found)
        return point->series;
    return sb_intern_format("%.*s%s", (int)(found - point->series), point->series,
                            found + 1 + strcspn(found + 1, ": "));
}

static bool varies_along_x(const sb_easel *easel, const sb_layout *layout, sb_points panel)
{
    (void)easel;
    const sb_swept_kernel *swept = layout->context;
    for (size_t i = 1; i < panel.count; i++) {
        if (parameter_at(panel.items[i], swept->x) != parameter_at(panel.items[0], swept->x))
            return true;
    }
    return false;
}

static void start_lines(sb_easel *easel, const sb_layout *layout, sb_points all, sb_figure *figure)
{
    (void)easel;
    const sb_swept_kernel *swept = layout->context;
    sb_list_parameter_values(all, swept->x, &figure->places);
    for (size_t i = 0; i < all.count; i++)
        sb_add_series(figure,
                      sb_numbered_style(line_name(all.items[i], swept->x), figure->series_count));
}

static void draw_lines(sb_easel *easel, const sb_layout *layout, sb_points panel, sb_figure *figure)
{
    const sb_swept_kernel *swept = layout->context;
    const sb_points rising = in_order_of(panel, swept->x);
    for (size_t i = 0; i < rising.count; i++) {
        const sb_point *point = rising.items[i];
        const sb_style style = {line_name(point, swept->x)};
        const double place = sb_place_of_parameter(&figure->places, point, swept->x);
        if (point->failure)
            sb_add_line_failure(figure, style, place, point->failure);
        else
            sb_add_dot(figure, style, SB_VALUES, sb_measured_dot(easel, point, place));
    }
    free(rising.items);

    const sb_point *baseline = sb_baseline_of(easel, panel.items[0]);
    for (int end = 0; baseline && end < 2; end++)
        sb_add_dot(
            figure,
            (sb_style){sb_intern_format("baseline: %s", baseline->series), 0x000000, SB_NO_MARKER,
                       SB_DASHED},
            SB_GUIDE,
            sb_measured_dot(easel, baseline, end ? figure->places.most : figure->places.least));
}

static void finish_lines(sb_easel *easel, const sb_layout *layout, sb_figure *figure)
{
    (void)layout;
    sb_fit_measure(easel, figure, sb_stack_failures(figure));
}

static void draw_along_parameter(sb_easel *easel, const sb_swept_kernel *swept)
{
    const sb_layout layout = {
        "parameter",
        sb_intern_format("%s of %s against %s", sb_measure_name(easel), swept->name, swept->x),
        "Medians; bands span p10 to p90.",
        SB_LINES,
        SB_CASE_AXES,
        .most_panels = 9,
        varies_along_x,
        start_lines,
        draw_lines,
        finish_lines,
        .ratios = SB_RATIOS_TO_BASELINE,
        .file_words = sb_intern_format("%s %s", swept->name, swept->x),
        .context = swept};
    sb_lay_out(easel, &layout, swept->points);
}

void sb_add_parameter_names(sb_points points, sb_strings *names)
{
    json_t *seen = json_object();
    json_t *keys = json_object();
    for (size_t i = 0; i < points.count; i++) {
        const char *params = points.items[i]->params;
        if (!params || json_object_get(seen, params))
            continue;
        json_object_set_new_nocheck(seen, params, json_true());
        json_object_update_new(keys, json_loads(params, 0, NULL));
    }
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (keys, key, value)
        sb_add_string(names, sb_intern(key));
    json_decref(seen);
    json_decref(keys);
}

/* Those that were asked for, and then those with the most values. False if one is not there. */
static bool choose_parameters(const sb_figure_request *request, sb_swept_kernel *swept)
{
    sb_strings names = {0};
    sb_add_parameter_names(swept->points, &names);
    size_t *counts = sb_allocate_zeroed(names.count + 1, sizeof *counts);
    for (size_t i = 0; i < names.count; i++) {
        sb_scale scale = {0};
        sb_list_parameter_values(swept->points, names.items[i], &scale);
        free(scale.ticks);
        if (request->x_parameter && sb_same_name(request->x_parameter, names.items[i]))
            swept->x = names.items[i];
        else if (request->y_parameter && sb_same_name(request->y_parameter, names.items[i]))
            swept->y = names.items[i];
        else
            counts[i] = scale.tick_count;
    }
    const bool has_asked =
        (swept->x || !request->x_parameter) && (swept->y || !request->y_parameter);
    for (;;) {
        size_t most = 0;
        for (size_t i = 1; i < names.count; i++)
            most = counts[i] > counts[most] ? i : most;
        swept->others_vary = counts[most] > 1;
        if (!swept->others_vary || (swept->x && swept->y))
            break;
        *(swept->x ? &swept->y : &swept->x) = names.items[most];
        counts[most] = 0;
    }
    free(counts);
    free((void *)names.items);
    return has_asked && swept->x;
}

static void draw_swept_kernel(sb_easel *easel, sb_swept_kernel *swept)
{
    const sb_figure_request *request = &easel->request;
    if (!choose_parameters(request, swept))
        return;
    /* A setting from a build that lacked the parameter has no place along it. */
    size_t kept = 0;
    for (size_t i = 0; i < swept->points.count; i++) {
        sb_point *point = swept->points.items[i];
        if (find_value(point, swept->x) && (!swept->y || find_value(point, swept->y)))
            swept->points.items[kept++] = point;
    }
    swept->points.count = kept;
    const bool wants_map = request->kind == SB_FIGURE_HEAT_MAP || request->y_parameter ||
                           (request->kind == SB_FIGURE_AUTO && !request->x_parameter && swept->y);
    if (wants_map && swept->y)
        sb_draw_heat_maps(easel, swept);
    else if (!wants_map)
        draw_along_parameter(easel, swept);
}

void sb_draw_settings(sb_easel *easel, sb_points points)
{
    sb_swept_kernel *kernels = NULL;
    size_t count = 0;
    for (size_t i = 0; i < points.count; i++) {
        sb_point *point = points.items[i];
        if (!point->params)
            continue;
        const char *name = sb_without_setting(point->kernel);
        size_t place = 0;
        while (place < count && kernels[place].name != name)
            place++;
        if (place == count)
            SB_APPEND(kernels, count, (sb_swept_kernel){name});
        SB_APPEND(kernels[place].points.items, kernels[place].points.count, point);
    }
    for (sb_swept_kernel *swept = kernels; swept < kernels + count; swept++) {
        for (size_t i = 0; i < swept->points.count; i++) {
            if (*sb_setting_part(swept->points.items[i]->series)) {
                swept->name = sb_without_setting(swept->points.items[i]->series);
                break;
            }
        }
        draw_swept_kernel(easel, swept);
        free(swept->points.items);
    }
    free(kernels);
}

sb_points sb_copy_leading_settings(const sb_easel *easel, sb_points points)
{
    json_t *is_kept = json_object();
    for (size_t i = 0; i < easel->tunings.count; i++) {
        const sb_tuning *tuning = &easel->tunings.items[i];
        for (size_t place = 0; place < tuning->setting_count; place++) {
            const sb_ranked_setting *setting = &tuning->settings[place];
            const bool leads = tuning->setting_count <= 2 * (size_t)SB_LEADING_SETTINGS ||
                               !*sb_setting_part(setting->name) ||
                               (place < SB_LEADING_SETTINGS && !setting->fault);
            if (leads || !json_object_get(is_kept, setting->name))
                json_object_set_new_nocheck(is_kept, setting->name, json_boolean(leads));
        }
    }
    sb_points kept = sb_copy_points(points);
    kept.count = 0;
    for (size_t i = 0; i < points.count; i++) {
        if (!json_is_false(json_object_get(is_kept, points.items[i]->kernel)))
            kept.items[kept.count++] = points.items[i];
    }
    json_decref(is_kept);
    return kept;
}
