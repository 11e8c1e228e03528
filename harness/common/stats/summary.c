#include "stats/summary.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static double quantile(const double *sorted, size_t count, double fraction)
{
    const double place = fraction * (double)(count - 1);
    const double below = sorted[(size_t)floor(place)];
    return below + (place - floor(place)) * (sorted[(size_t)ceil(place)] - below);
}

sb_summary sb_summarise(const double *sorted, size_t count)
{
    /* The number of samples below the true median is binomial, whatever their distribution. */
    const double spare = floor(((double)count - 1.96 * sqrt((double)count) - 1) / 2);
    const size_t outside = spare > 0 ? (size_t)spare : 0;
    const double median = quantile(sorted, count, 0.5);
    const double half_width = (sorted[count - 1 - outside] - sorted[outside]) / 2;
    return (sb_summary){sorted[0], quantile(sorted, count, 0.1), median,
                        quantile(sorted, count, 0.9), median > 0 ? half_width / median : 0};
}

static int compare_numbers(const void *left_pointer, const void *right_pointer)
{
    const double left = *(const double *)left_pointer;
    const double right = *(const double *)right_pointer;
    return (left > right) - (left < right);
}

void sb_sort_numbers(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_numbers);
}

sb_summary sb_summarise_unsorted(const double *samples, size_t count)
{
    double *sorted =
        memcpy(sb_allocate_zeroed(count, sizeof *sorted), samples, count * sizeof *sorted);
    sb_sort_numbers(sorted, count);
    const sb_summary summary = sb_summarise(sorted, count);
    free(sorted);
    return summary;
}

void sb_insert_sorted(double *sorted, size_t count, double sample)
{
    for (; count > 0 && sorted[count - 1] > sample; count--)
        sorted[count] = sorted[count - 1];
    sorted[count] = sample;
}
