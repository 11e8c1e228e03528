/* What a set of timing samples comes to. */
#ifndef SB_STATS_SUMMARY_H
#define SB_STATS_SUMMARY_H

#include <stddef.h>

typedef struct sb_summary {
    double least;
    double p10;
    double median;
    double p90;
    double noise; /* half the median's 95% interval, as a share of the median */
} sb_summary;

/* `sorted` rises, and holds at least one sample. */
sb_summary sb_summarise(const double *sorted, size_t count);
/* The same for samples in any order. */
sb_summary sb_summarise_unsorted(const double *samples, size_t count);
void sb_sort_numbers(double *values, size_t count);
/* Adds a sample to a rising array that has room for it. */
void sb_insert_sorted(double *sorted, size_t count, double sample);

static inline double sb_median(const double *values, size_t count)
{
    return sb_summarise_unsorted(values, count).median;
}

#endif
