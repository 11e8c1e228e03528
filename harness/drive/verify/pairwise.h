/* Composes cases until every pair of levels of two features has met in one, and counts the pairs.
 */
#ifndef SB_VERIFY_PAIRWISE_H
#define SB_VERIFY_PAIRWISE_H

#include "verify/features.h"
#include "verify/suite.h"

/* Start with all zero. A bit stands for a level of the second feature. */
typedef struct sb_pairs {
    uint32_t met[SB_FEATURES][SB_MOST_LEVELS][SB_FEATURES];
} sb_pairs;

void sb_add_pairs(sb_pairs *pairs, const sb_test *test);

typedef struct sb_coverage {
    uint64_t met;
    uint64_t possible;
} sb_coverage;

/* Of the pairs that fit the level's largest composed cases, and its padded ones. */
sb_coverage sb_measure_coverage(const sb_pairs *pairs, const sb_device_info *device, sb_depth depth,
                                uint64_t capabilities);

void sb_add_composed_tests(sb_suite *suite);
/* The same features, crossed with the windows, strides and bit ranges of these capabilities. */
void sb_add_padded_tests(sb_suite *suite, uint64_t capabilities);

#endif
