/* The checks on one lane. */
#ifndef SB_CHECK_LANE_CHECK_H
#define SB_CHECK_LANE_CHECK_H

#include "cases/lanes.h"
#include "check/check.h"
#include "check/order.h"

#include <stdatomic.h>

typedef struct sb_judge {
    sb_answer answer;
    sb_order order;
    bool must_be_sorted;
    bool must_be_stable;
    /* A bit for each input element. NULL where a strict order already rules out repeats. */
    _Atomic uint64_t *seen;
} sb_judge;

/* With `in_parallel`, all cores share this lane. */
bool sb_check_lane(const sb_judge *judge, sb_lane lane, bool in_parallel, sb_verdict *verdict);

#endif
