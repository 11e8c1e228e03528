/* Ratios, for their geometric mean and their ends. */
#ifndef SB_REPORT_RATIOS_H
#define SB_REPORT_RATIOS_H

#include "plot/points.h"

#include <math.h>

typedef struct sb_ratios {
    size_t count;
    size_t above_one;
    double log_sum;
    double least;
    double most;
    const sb_point *at_least;
    const sb_point *at_most;
} sb_ratios;

static inline void sb_add_ratio(sb_ratios *list, double ratio, const sb_point *point)
{
    if (list->count == 0 || ratio < list->least) {
        list->least = ratio;
        list->at_least = point;
    }
    if (list->count == 0 || ratio > list->most) {
        list->most = ratio;
        list->at_most = point;
    }
    list->count++;
    list->above_one += ratio > 1;
    list->log_sum += log(ratio);
}

/* NAN if there are none. */
static inline double sb_mean_ratio(const sb_ratios *list)
{
    return list->count ? exp(list->log_sum / (double)list->count) : NAN;
}

#endif
