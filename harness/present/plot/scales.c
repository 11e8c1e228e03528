#include "plot/scales.h"

#include "base/memory.h"
#include "base/text.h"
#include "stats/summary.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SIZE_TICKS = 10, MOST_MEASURED_TICKS = 40, LARGEST_PLAIN_SIZE = 4096 };

static void add_tick(sb_scale *scale, double at, const char *text)
{
    SB_APPEND(scale->ticks, scale->tick_count, (sb_tick){at, text});
}

size_t sb_category(sb_scale *scale, const char *text)
{
    for (size_t i = 0; i < scale->tick_count; i++) {
        if (scale->ticks[i].text == text)
            return i;
    }
    add_tick(scale, (double)scale->tick_count, text);
    scale->least = -0.5;
    scale->most = (double)scale->tick_count - 0.5;
    return scale->tick_count - 1;
}

const char *sb_size_tick_text(int64_t size, double largest)
{
    if (largest > LARGEST_PLAIN_SIZE && size > 0 && (size & (size - 1)) == 0)
        return sb_intern_format("2^%d", __builtin_ctzll((uint64_t)size));
    int exponent = 0;
    int64_t digit = size;
    for (; digit >= 10 && digit % 10 == 0; digit /= 10)
        exponent++;
    if (largest > LARGEST_PLAIN_SIZE && exponent >= 4 && digit < 10)
        return digit == 1 ? sb_intern_format("10^%d", exponent)
                          : sb_intern_format("%d×10^%d", (int)digit, exponent);
    return sb_intern_format("%" PRId64, size);
}

/* `low` and `high` are the ends of the data, after the logarithm on a log scale. */
static void set_range(sb_scale *scale, double low, double high, double below, double above)
{
    const double span = high - low;
    scale->least = scale->is_log ? exp2(low - below * span) : low - below * span;
    scale->most = scale->is_log ? exp2(high + above * span) : high + above * span;
}

/* Rising, and each once. The caller frees them. */
static double *list_sizes(const sb_figure *figure, size_t *count)
{
    double *sizes = NULL;
    size_t listed = 0;
    for (size_t curve = 0; curve < figure->curve_count; curve++) {
        for (size_t dot = 0; dot < figure->curves[curve].dot_count; dot++)
            SB_APPEND(sizes, listed, figure->curves[curve].dots[dot].place);
    }
    if (listed > 1)
        sb_sort_numbers(sizes, listed);
    *count = 0;
    for (size_t i = 0; i < listed; i++) {
        if (i == 0 || sizes[i] != sizes[i - 1])
            sizes[(*count)++] = sizes[i];
    }
    return sizes;
}

static double width_of_label(const char *text)
{
    const double letter_pixels = 7.2;
    const bool is_raised = strchr(text, '^') != NULL;
    return letter_pixels * (is_raised ? (double)strcspn(text, "^") + 1.5 : (double)strlen(text));
}

/* Every size has a tick, and a label where there is room for one in the narrowest panel. */
static void tick_the_sizes_drawn(sb_scale *scale, const double *sizes, size_t count)
{
    const double panel_pixels = 300;
    const double gap_pixels = 5;
    double taken_to = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        const char *text = sb_size_tick_text((int64_t)sizes[i], scale->most / 2);
        const double middle =
            panel_pixels * log(sizes[i] / scale->least) / log(scale->most / scale->least);
        const double half = (width_of_label(text) + gap_pixels) / 2;
        const bool fits = middle - half >= taken_to;
        add_tick(scale, sizes[i], fits ? text : "");
        taken_to = fits ? middle + half : taken_to;
    }
}

void sb_fit_sizes(sb_figure *figure, const char *label)
{
    double least = INFINITY;
    double most = SB_PLACE_OF_ZERO;
    for (const sb_curve *curve = figure->curves; curve < figure->curves + figure->curve_count;
         curve++) {
        least = fmin(least, curve->dots[0].place);
        most = fmax(most, curve->dots[curve->dot_count - 1].place);
    }

    sb_scale *scale = &figure->places;
    scale->label = label;
    scale->is_log = true;
    const double margin = least == most ? 1 : 0;
    set_range(scale, log2(least) - margin, log2(most) + margin, 0.06, 0.06);
    const int first = (int)ceil(fmax(log2(scale->least), log2(least) - 0.25));
    const int last = (int)floor(fmin(log2(scale->most), log2(most) + 0.25));
    size_t count = 0;
    double *sizes = list_sizes(figure, &count);
    if (count <= MOST_MEASURED_TICKS || last <= first)
        tick_the_sizes_drawn(scale, sizes, count);
    free(sizes);
    if (scale->tick_count > 0)
        return;
    const int step = (last - first) / MOST_SIZE_TICKS + 1;
    for (int exponent = first; exponent <= last; exponent += step)
        add_tick(scale, exp2(exponent),
                 sb_size_tick_text((int64_t)exp2(exponent), scale->most / 2));
}

static const char *value_text(double value, sb_unit unit)
{
    static const char *const rate_units[] = {"", " k", " M", " G", " T"};
    static const char *const time_units[] = {" ns", " µs", " ms", " s"};
    if (unit == SB_RATIO)
        return sb_intern_format("%g×", value);

    const size_t count = unit == SB_RATE ? SB_COUNT(rate_units) : SB_COUNT(time_units);
    size_t power = 0;
    for (; power + 1 < count && value > 999.5; power++)
        value /= 1000;
    return sb_intern_format("%g%s", value, (unit == SB_RATE ? rate_units : time_units)[power]);
}

static void add_even_ticks(sb_scale *scale, double least, sb_unit unit)
{
    const double rough = (scale->most - least) / 6;
    const double decade = pow(10, floor(log10(rough)));
    const double step = decade * (rough > 7 * decade     ? 10
                                  : rough > 3 * decade   ? 5
                                  : rough > 1.4 * decade ? 2
                                                         : 1);
    for (int64_t i = (int64_t)ceil(least / step); (double)i * step <= scale->most; i++)
        add_tick(scale, (double)i * step, value_text((double)i * step, unit));
}

static int compare_ticks(const void *left, const void *right)
{
    return ((const sb_tick *)left)->at < ((const sb_tick *)right)->at ? -1 : 1;
}

static void add_decade_ticks(sb_scale *scale, double least, sb_unit unit)
{
    static const double multiples[] = {1, 2, 5, 1.5, 3, 7};
    const double span = scale->most / least;
    const size_t count = span < 20 ? SB_COUNT(multiples) : span < 500 ? 3 : 1;
    for (int power = (int)floor(log10(least)); power <= (int)ceil(log10(scale->most)); power++) {
        for (size_t i = 0; i < count; i++) {
            const double at = multiples[i] * pow(10, power);
            if (at >= least && at <= scale->most)
                add_tick(scale, at, value_text(at, unit));
        }
    }
    if (scale->tick_count > 1)
        qsort(scale->ticks, scale->tick_count, sizeof *scale->ticks, compare_ticks);
}

typedef struct extent {
    double least;
    double most;
} extent;

static void widen(extent *range, double value)
{
    *range = (extent){fmin(range->least, value), fmax(range->most, value)};
}

/* On a linear scale a roof would flatten everything under it, so it may fall outside. */
static extent extent_of_values(const sb_figure *figure, bool with_guides)
{
    extent range = {INFINITY, -INFINITY};
    for (const sb_curve *curve = figure->curves; curve < figure->curves + figure->curve_count;
         curve++) {
        if (curve->role != SB_VALUES && !(curve->role == SB_GUIDE && with_guides))
            continue;
        for (const sb_dot *dot = curve->dots; dot < curve->dots + curve->dot_count; dot++) {
            widen(&range, dot->value);
            widen(&range, dot->low);
            widen(&range, dot->high);
        }
    }
    return range.least <= range.most ? range : (extent){1, 10};
}

void sb_fit_values(sb_figure *figure, sb_unit unit, double reserve)
{
    const double padding = 0.06;
    sb_scale *scale = &figure->values;
    extent range = extent_of_values(figure, scale->is_log || unit != SB_RATE);
    if (scale->is_log) {
        const double slack = fmax(0, 0.25 - log2(range.most / range.least)) / 2;
        range = (extent){log2(range.least) - slack, log2(range.most) + slack};
    } else {
        range.least = 0;
    }

    const double below = scale->is_log ? padding : 0;
    set_range(scale, range.least, range.most, below, padding);
    const double least_ticked = scale->least;
    if (scale->is_log && scale->most / least_ticked > 5)
        add_decade_ticks(scale, least_ticked, unit);
    else
        add_even_ticks(scale, least_ticked, unit);
    set_range(scale, range.least, range.most, below + reserve / (1 - reserve), padding);
}
