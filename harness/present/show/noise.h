/* When two times are too close for either to be called the faster. */
#ifndef SB_SHOW_NOISE_H
#define SB_SHOW_NOISE_H

#include "gate/margin.h"

typedef struct sb_timing {
    double median_ns; /* NAN if there is none */
    double noise;     /* NAN for one sample */
    bool is_on_gpu;
    double least_ns; /* the fastest sample, or 0 or NAN if that is not known */
} sb_timing;

/* As a share of the median. One sample has no interval of its own. */
static inline double sb_uncertainty(sb_timing timing)
{
    return isnan(timing.noise) ? 0.25 : timing.noise;
}

/* Only the interval's width is stored. A slow sample widens it upwards alone. */
static inline double sb_lower_end(sb_timing timing)
{
    const double by_width = timing.median_ns / (1 + sb_uncertainty(timing));
    return isnan(timing.noise) ? by_width : fmax(by_width, timing.least_ns);
}

static inline bool sb_timings_tie(sb_timing left, sb_timing right)
{
    const sb_timing fast = left.median_ns < right.median_ns ? left : right;
    const sb_timing slow = left.median_ns < right.median_ns ? right : left;
    /* The intervals describe one process each. The gate's margin is what processes differ by. */
    const double margin = sb_margin_for(SB_DEVICE_MARGIN, left.is_on_gpu && right.is_on_gpu);
    return slow.median_ns - fast.median_ns <= margin * fast.median_ns ||
           sb_lower_end(slow) <= sb_lower_end(fast) + 2 * sb_uncertainty(fast) * fast.median_ns;
}

#endif
