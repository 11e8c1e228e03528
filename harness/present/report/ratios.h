/* Ratios of times, for their geometric mean, their ends and what must be said beside them. */
#ifndef SB_REPORT_RATIOS_H
#define SB_REPORT_RATIOS_H

#include "plot/points.h"

enum { SB_LISTED_DIFFERENCES = 8 };

typedef struct sb_ratios {
    size_t count;
    size_t ahead; /* by more than the noise */
    size_t level;
    double log_sum;
    double least;
    double most;
    const sb_point *at_least;
    const sb_point *at_most;
    struct {
        const char *text;
        size_t count;
    } differences[SB_LISTED_DIFFERENCES];
} sb_ratios;

/* Their time over ours. */
void sb_add_ratio(sb_ratios *list, const sb_point *ours, const sb_point *theirs);
/* NAN if there are none. */
double sb_mean_ratio(const sb_ratios *list);
/* As " (up to 2 threads vs 1)", or "" if the work was the same throughout. Interned. */
const char *sb_differences_text(const sb_ratios *list);

#endif
