#include "stats/signed_rank.h"

#include "base/memory.h"
#include "stats/summary.h"

#include <math.h>
#include <stdlib.h>

/* Closer than this, two differences are one value that was rounded two ways. */
static const double tie_distance = 1e-12;

/* The chance of each sum, when every rank is in it or not by the toss of a coin. */
static double *rank_sum_chances(const size_t *ranks, size_t count)
{
    double *chances = sb_allocate_zeroed(count * (count + 1) + 1, sizeof *chances);
    chances[0] = 1;
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        total += ranks[i];
        for (size_t sum = total + 1; sum-- > 0;)
            chances[sum] = (chances[sum] + (sum >= ranks[i] ? chances[sum - ranks[i]] : 0)) / 2;
    }
    return chances;
}

static int by_size(const void *left_pointer, const void *right_pointer)
{
    const double left = fabs(*(const double *)left_pointer);
    const double right = fabs(*(const double *)right_pointer);
    return (left > right) - (left < right);
}

/* Twice the mean rank, which is a whole number. */
static void rank_doubled(const double *by_rising_size, size_t count, size_t *ranks)
{
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count &&
               fabs(by_rising_size[end]) - fabs(by_rising_size[first]) <= tie_distance)
            end++;
        for (size_t i = first; i < end; i++)
            ranks[i] = first + 1 + end;
    }
}

static double p_beyond(const double *differences, size_t count, double centre, double direction)
{
    double offsets[SB_MOST_DIFFERENCES];
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (fabs(differences[i] - centre) > tie_distance)
            offsets[kept++] = direction * (differences[i] - centre);
    }
    size_t ranks[SB_MOST_DIFFERENCES] = {0};
    qsort(offsets, kept, sizeof *offsets, by_size);
    rank_doubled(offsets, kept, ranks);

    size_t against = 0;
    for (size_t i = 0; i < kept; i++)
        against += offsets[i] < 0 ? ranks[i] : 0;
    double *chances = rank_sum_chances(ranks, kept);
    double p_value = 0;
    for (size_t sum = 0; sum <= against; sum++)
        p_value += chances[sum];
    free(chances);
    return fmin(p_value, 1);
}

double sb_p_above(const double *differences, size_t count, double centre)
{
    return p_beyond(differences, count, centre, 1);
}

double sb_p_below(const double *differences, size_t count, double centre)
{
    return p_beyond(differences, count, centre, -1);
}

/* How many of the smallest rank sums are, together, no likelier than `tail`. */
static size_t count_rare_sums(size_t count, double tail)
{
    size_t ranks[SB_MOST_DIFFERENCES] = {0};
    for (size_t i = 0; i < count; i++)
        ranks[i] = i + 1;
    double *chances = rank_sum_chances(ranks, count);
    size_t rare = 0;
    for (double so_far = chances[0]; so_far <= tail && rare < count * (count + 1) / 2;)
        so_far += chances[++rare];
    free(chances);
    return rare;
}

sb_estimate sb_hodges_lehmann(const double *differences, size_t count, double tail)
{
    double *averages = sb_allocate_zeroed(count * (count + 1) / 2, sizeof *averages);
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        for (size_t j = i; j < count; j++)
            averages[total++] = (differences[i] + differences[j]) / 2;
    }
    sb_sort_numbers(averages, total);
    const size_t rare = count_rare_sums(count, tail);
    const sb_estimate estimate = {sb_summarise(averages, total).median,
                                  rare ? averages[rare - 1] : -INFINITY,
                                  rare ? averages[total - rare] : INFINITY};
    free(averages);
    return estimate;
}

static int by_value_pointed_at(const void *left_pointer, const void *right_pointer)
{
    return by_size(*(double *const *)left_pointer, *(double *const *)right_pointer);
}

void sb_holm(double *p_values, size_t count)
{
    double **rising = (double **)sb_allocate_zeroed(count, sizeof *rising);
    for (size_t i = 0; i < count; i++)
        rising[i] = &p_values[i];
    qsort((void *)rising, count, sizeof *rising, by_value_pointed_at);
    double highest = 0;
    for (size_t i = 0; i < count; i++) {
        highest = fmax(highest, fmin(*rising[i] * (double)(count - i), 1));
        *rising[i] = highest;
    }
    free((void *)rising);
}
