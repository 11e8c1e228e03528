/* The checks on one segment. */
#ifndef SB_CHECKER_SEGMENT_CHECK_H
#define SB_CHECKER_SEGMENT_CHECK_H

#include "cases/order.h"
#include "cases/segment.h"
#include "checker/check.h"

typedef struct sb_judge {
    sb_answer answer;
    sb_order order;
    bool must_be_sorted;
    bool must_be_stable;
    bool has_stable_bare_keys; /* which shows only under a bit range */
} sb_judge;

/* With `in_parallel`, all cores share this segment. */
bool sb_check_segment(const sb_judge *judge, sb_segment segment, bool in_parallel,
                      sb_verdict *verdict);

#endif
