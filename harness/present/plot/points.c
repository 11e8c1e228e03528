#include "plot/points.h"

#include "base/memory.h"
#include "store/axis_columns.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const sb_axis *sb_axis_of(sb_by axis)
{
    static const sb_axis of_the_run = {{"", .parse = sb_parse_choice}};
    static const sb_axis items = {{"rows × n"}, .is_required = true};
    if (axis < SB_BY_AXES)
        return &of_the_run;
    return axis == SB_BY_ITEMS ? &items : &sb_axis_table[axis - SB_BY_AXES];
}

sb_by sb_by_axis(const sb_axis *axis)
{
    return SB_BY_AXES + (sb_by)(axis - sb_axis_table);
}

bool sb_is_size(sb_by axis)
{
    return sb_is_size_axis(sb_axis_of(axis));
}

/* The place of a size that does not apply to the case. */
enum { NO_SIZE = -1 };

static sb_coordinate coordinate_of(const sb_case *subject, const sb_axis *axis)
{
    const sb_value value = sb_get_axis(subject, axis);
    const sb_choice *choice = sb_find_choice(&axis->option, value.number);
    if (axis->implied && value.number == 0)
        return (sb_coordinate){.size = (int64_t)axis->implied(subject), .is_implied = true};
    if (sb_is_size_axis(axis))
        return (sb_coordinate){.size = sb_axis_applies(axis, subject->op) ? (int64_t)value.number
                                                                          : NO_SIZE};
    if (axis->usual_label && sb_is_usual(subject, axis))
        return (sb_coordinate){sb_intern(axis->usual_label)};
    if (choice && choice->label)
        return (sb_coordinate){sb_intern(choice->label)};
    const char *name = sb_value_name(axis, value);
    return (sb_coordinate){axis->label ? sb_intern_format("%s %s", name, axis->label)
                                       : sb_intern(name ? name : "")};
}

double sb_positive_column(sqlite3_stmt *row, int column)
{
    const double value = sqlite3_column_double(row, column);
    return value > 0 ? value : NAN;
}

enum { SOURCE = SB_BY_COUNT };

static void place_case(sqlite3_stmt *row, sb_point *point)
{
    sb_case subject = sb_column_case(row, SB_BY_AXES);
    subject.items = (uint64_t)sqlite3_column_int64(row, SB_BY_ITEMS);
    subject.input.name = NULL;
    subject.dist = sb_column_text(row, SOURCE);
    for (size_t id = 0; id < SB_AXIS_COUNT; id++)
        point->at[SB_BY_AXES + id] = coordinate_of(&subject, &sb_axis_table[id]);
    point->at[SB_BY_ITEMS].size = (int64_t)subject.items;
}

static void add_point(sqlite3_stmt *row, void *context)
{
    enum { RESULT = SOURCE + 1, RUN, SERIES, PEER, STATUS, MEDIAN, P10, P90, ROOF };
    enum { KEYS = ROOF + 1, NOISE, LEAST, IS_ON_GPU, WORK, FAILURES, KERNEL, PARAMS, CASE };
    const char *status = sb_column_text(row, STATUS);
    sb_point *point = sb_allocate_zeroed(1, sizeof *point);
    *point = (sb_point){
        .result_id = sqlite3_column_int64(row, RESULT),
        .run_id = sqlite3_column_int64(row, RUN),
        .case_id = sqlite3_column_int64(row, CASE),
        .kernel = sb_column_interned(row, KERNEL),
        .params = sb_column_interned(row, PARAMS),
        .series = sb_column_interned(row, SERIES),
        .failure = strcmp(status, "ok") == 0 ? NULL : sb_intern(status),
        .failures = sb_column_interned(row, FAILURES),
        .work = sb_column_work(row, WORK),
        .is_on_gpu = sqlite3_column_int(row, IS_ON_GPU),
        .keys = sb_positive_column(row, KEYS),
        .noise = sb_column_number(row, NOISE),
        .is_peer = sqlite3_column_int(row, PEER),
        .median_ns = sb_positive_column(row, MEDIAN),
        .least_ns = sb_positive_column(row, LEAST),
        .p10_ns = sb_positive_column(row, P10),
        .p90_ns = sb_positive_column(row, P90),
        .roof_keys_per_second = sb_positive_column(row, ROOF),
    };
    /* A case's results are stored one after another, and parsing its axes is slow. */
    sb_points *points = context;
    const sb_point *last = points->count > 0 ? points->items[points->count - 1] : NULL;
    if (last && last->case_id == point->case_id)
        memcpy(point->at, last->at, sizeof point->at);
    else
        place_case(row, point);
    for (int axis = 0; axis < SB_BY_AXES; axis++)
        point->at[axis].text = sb_column_interned(row, axis);
    point->stored_series = point->series;
    point->stored_device = point->at[SB_BY_DEVICE].text;
    SB_APPEND(points->items, points->count, point);
}

bool sb_load_points(sb_store *store, bool every_run, sb_points *points, sb_error *error)
{
    *points = (sb_points){0};
    return sb_store_each(store, sb_sql_load_points,
                         SB_BINDINGS(SB_INTEGER(":every_run", every_run)), add_point, points,
                         error);
}

void sb_points_free(sb_points *points)
{
    for (size_t i = 0; i < points->count; i++)
        free(points->items[i]);
    free(points->items);
    *points = (sb_points){0};
}

sb_points sb_copy_points(sb_points points)
{
    const sb_points copy = {sb_allocate_zeroed(points.count + 1, sizeof(sb_point *)), points.count};
    for (size_t i = 0; i < points.count; i++)
        copy.items[i] = points.items[i];
    return copy;
}

int sb_compare_on(const sb_point *left, const sb_point *right, sb_axes axes)
{
    for (sb_by axis = 0; axis < SB_BY_COUNT; axis++) {
        const sb_coordinate first = left->at[axis];
        const sb_coordinate second = right->at[axis];
        /* Texts are interned, so equal bits settle it for either kind. */
        if (first.text == second.text || !(axes & SB_AXIS(axis)))
            continue;
        if (!sb_is_size(axis))
            return strverscmp(first.text, second.text);
        if (!first.is_implied && !second.is_implied)
            return first.size < second.size ? -1 : 1;
        /* Such a default is the greatest value of an axis with a limit, and else the least. */
        if (first.is_implied != second.is_implied)
            return first.is_implied == (sb_axis_of(axis)->most > 0) ? 1 : -1;
    }
    return 0;
}

static int compare_points(const void *left, const void *right, void *held)
{
    const sb_point *first = *(sb_point *const *)left;
    const sb_point *second = *(sb_point *const *)right;
    int order = sb_compare_on(first, second, *(sb_axes *)held);
    if (order == 0)
        order = sb_compare_on(first, second, SB_CASE_AXES & ~*(sb_axes *)held);
    return order ? order : strverscmp(first->series, second->series);
}

void sb_sort_points(sb_points points, sb_axes held)
{
    if (points.count > 1)
        qsort_r(points.items, points.count, sizeof(sb_point *), compare_points, &held);
}

bool sb_agree(const sb_point *left, const sb_point *right, sb_axes axes)
{
    return sb_compare_on(left, right, axes) == 0;
}

bool sb_next_group(sb_points *rest, sb_axes axes, sb_points *group)
{
    if (rest->count == 0)
        return false;
    *group = (sb_points){rest->items, 1};
    while (group->count < rest->count && sb_agree(rest->items[0], rest->items[group->count], axes))
        group->count++;
    *rest = (sb_points){rest->items + group->count, rest->count - group->count};
    return true;
}

size_t sb_count_groups(sb_points points, sb_axes axes)
{
    size_t count = 0;
    for (sb_points group; sb_next_group(&points, axes, &group);)
        count++;
    return count;
}

sb_axes sb_varying_axes(sb_points points, sb_axes axes)
{
    sb_axes varying = 0;
    for (sb_by axis = 0; axis < SB_BY_COUNT; axis++) {
        if (sb_count_groups(points, axes & SB_AXIS(axis)) > 1)
            varying |= SB_AXIS(axis);
    }
    return varying;
}

double sb_keys_per_second(const sb_point *point, double nanoseconds)
{
    return 1e9 * point->keys / nanoseconds;
}

bool sb_beats(const sb_point *point, const sb_point *best)
{
    return point->median_ns < (best ? best->median_ns : INFINITY);
}

const sb_point *sb_fastest_right(sb_points points)
{
    const sb_point *best = NULL;
    for (size_t i = 0; i < points.count; i++) {
        if (!points.items[i]->failures && sb_beats(points.items[i], best))
            best = points.items[i];
    }
    return best;
}

const sb_point *sb_fastest_peer(sb_points points)
{
    const sb_point *best = NULL;
    for (size_t i = 0; i < points.count; i++) {
        if (points.items[i]->is_peer && sb_beats(points.items[i], best))
            best = points.items[i];
    }
    return best;
}

const char *sb_by_name(sb_by axis)
{
    return sb_axis_name(sb_axis_of(axis));
}

sb_short_text sb_size_text(int64_t size)
{
    static const char *const raised[] = {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
    sb_short_text result = {{0}};
    if (size >= 10000 && (size & (size - 1)) == 0) {
        const int exponent = __builtin_ctzll((uint64_t)size);
        snprintf(result.text, sizeof result.text, "2%s%s", raised[exponent / 10],
                 raised[exponent % 10]);
        return result;
    }
    char digits[24];
    const int length = snprintf(digits, sizeof digits, "%" PRId64, size);
    for (int i = 0; i < length; i++) {
        const bool starts_thousand = length > 4 && i > 0 && (length - i) % 3 == 0;
        SB_ADD_TEXT(result.text, "%s%c", starts_thousand ? "," : "", digits[i]);
    }
    return result;
}

const char *sb_time_text(double nanoseconds)
{
    const sb_short_text plain = sb_duration_text(nanoseconds);
    const int digits = (int)strcspn(plain.text, "u");
    return plain.text[digits] ? sb_intern_format("%.*sµs", digits, plain.text)
                              : sb_intern(plain.text);
}

sb_short_text sb_ratio_text(double ratio)
{
    sb_short_text result;
    const int decimals = ratio >= 99.95 ? 0 : ratio >= 9.995 ? 1 : ratio >= 0.095 ? 2 : 3;
    snprintf(result.text, sizeof result.text, "%.*f×", decimals, ratio);
    return result;
}

static bool is_usual(const sb_point *point, sb_by axis)
{
    const sb_axis *row = sb_axis_of(axis);
    const sb_coordinate at = point->at[axis];
    if (sb_is_size(axis))
        return at.is_implied || at.size == NO_SIZE ||
               (!row->is_required && at.size == (int64_t)row->usual);
    return !at.text[0] || (row->usual_label && strcmp(at.text, row->usual_label) == 0);
}

const char *sb_describe(const sb_point *point, sb_axes axes, sb_axes insisted)
{
    char text[1024] = "";
    for (sb_by axis = 0; axis < SB_BY_COUNT; axis++) {
        if (!(axes & SB_AXIS(axis)) || (is_usual(point, axis) && !(insisted & SB_AXIS(axis))))
            continue;
        const char *comma = text[0] ? ", " : "";
        if (!sb_is_size(axis))
            SB_ADD_TEXT(text, "%s%s", comma, point->at[axis].text);
        else if (sb_axis_of(axis)->usual_label && is_usual(point, axis))
            SB_ADD_TEXT(text, "%s%s", comma, sb_axis_of(axis)->usual_label);
        else
            SB_ADD_TEXT(text, "%s%s\u00a0=\u00a0%s", comma, sb_by_name(axis),
                        sb_size_text(point->at[axis].size).text);
    }
    return sb_intern(text);
}
