/* Penalised least-squares partitioning, after a running median has removed lone strays. */
#include "stats/levels.h"

#include "base/memory.h"
#include "stats/summary.h"

#include <math.h>
#include <stdlib.h>

enum { SHORTEST_STRETCH = 2 };
/* A stretch either goes on or began this recently, which keeps the search linear. */
enum { LOOK_BACK = 128 };

/* The best partition of the values before some place. */
typedef struct prefix {
    double sum; /* of those values */
    double cost;
    size_t last_start;
} prefix;

/* From the steps between neighbours, which the few shifts hardly touch. */
static double estimate_noise(const double *values, size_t count)
{
    const double median_step_of_unit_normals = 0.9539;
    double *steps = sb_allocate_zeroed(count - 1, sizeof *steps);
    for (size_t i = 0; i + 1 < count; i++)
        steps[i] = fabs(values[i + 1] - values[i]);
    const double noise = sb_median(steps, count - 1) / median_step_of_unit_normals;
    free(steps);
    return noise;
}

/* What a shift must explain. A short series pays more, since its noise is poorly known. */
static double shift_penalty(const double *values, size_t count, double least_shift)
{
    const double noise = fmax(estimate_noise(values, count), least_shift / 6);
    return noise * noise * (3 * log((double)count) + 10) * (1 + 12 / (double)count);
}

static double median_of_three(const double *values)
{
    return fmax(fmin(values[0], values[1]), fmin(fmax(values[0], values[1]), values[2]));
}

/* The sum of squared values is the same for every partition, and is left out of the cost. */
static void try_start(prefix *prefixes, size_t start, size_t end, double penalty)
{
    const double sum = prefixes[end].sum - prefixes[start].sum;
    const double cost = prefixes[start].cost + penalty - sum * sum / (double)(end - start);
    if (cost < prefixes[end].cost) {
        prefixes[end].cost = cost;
        prefixes[end].last_start = start;
    }
}

static prefix *partition(const double *values, size_t count, double penalty)
{
    prefix *prefixes = sb_allocate_zeroed(count + 1, sizeof *prefixes);
    for (size_t end = 1; end <= count; end++) {
        const size_t centre = SB_MIN(SB_MAX(end - 1, 1), count - 2);
        const double smoothed = median_of_three(&values[centre - 1]) - values[0];
        prefixes[end] = (prefix){prefixes[end - 1].sum + smoothed, INFINITY};
        if (end < SHORTEST_STRETCH)
            continue;
        try_start(prefixes, prefixes[end - 1].last_start, end, penalty);
        for (size_t start = end - SB_MIN(end, LOOK_BACK); start + SHORTEST_STRETCH <= end; start++)
            try_start(prefixes, start, end, penalty);
    }
    return prefixes;
}

typedef struct stretch {
    size_t start;
    size_t end;
    double level;
} stretch;

static stretch measure_stretch(const double *values, size_t start, size_t end)
{
    return (stretch){start, end, sb_median(values + start, end - start)};
}

void sb_find_levels(const double *values, size_t count, double least_shift, double *levels)
{
    prefix *prefixes = count < (size_t)2 * SHORTEST_STRETCH
                           ? NULL
                           : partition(values, count, shift_penalty(values, count, least_shift));
    stretch *kept = sb_allocate_zeroed(count, sizeof *kept); /* from the last to the first */
    size_t kept_count = 0;
    for (size_t end = count; end > 0;) {
        stretch next = measure_stretch(values, prefixes ? prefixes[end].last_start : 0, end);
        while (kept_count > 0 && fabs(kept[kept_count - 1].level - next.level) <= least_shift)
            next = measure_stretch(values, next.start, kept[--kept_count].end);
        kept[kept_count++] = next;
        end = next.start;
    }
    for (size_t number = 0; number < kept_count; number++) {
        for (size_t i = kept[number].start; i < kept[number].end; i++)
            levels[i] = kept[number].level;
    }
    free(kept);
    free(prefixes);
}
