/* Wilcoxon's signed-rank test, the Hodges-Lehmann estimate and Holm's correction, all exact. */
#ifndef SB_STATS_SIGNED_RANK_H
#define SB_STATS_SIGNED_RANK_H

#include <stddef.h>

/* The work grows with the cube of the count. */
enum { SB_MOST_DIFFERENCES = 200 };

/*
 * The one-sided p-values for "the differences are centred above `centre`" and "below it". Those
 * equal to the centre are dropped. Ties share their mean rank, in the null distribution too.
 */
double sb_p_above(const double *differences, size_t count, double centre);
double sb_p_below(const double *differences, size_t count, double centre);

typedef struct sb_estimate {
    double centre;
    double low;
    double high;
} sb_estimate;

/*
 * Of at least one difference. Each bound is wrong with a chance of at most `tail`, and is infinite
 * where there are too few differences for that.
 */
sb_estimate sb_hodges_lehmann(const double *differences, size_t count, double tail);

/* Adjusts p-values in place, so that the chance of any false one up to alpha is alpha. */
void sb_holm(double *p_values, size_t count);

#endif
