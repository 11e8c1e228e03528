/* The kinds of bug that sort and top-k kernels have shipped. Each case of the suite aims at one. */
#ifndef SB_VERIFY_CLASSES_H
#define SB_VERIFY_CLASSES_H

#include <stdbool.h>

typedef enum sb_class {
    SB_NAN_ORDER,
    SB_ZEROS_SUBNORMALS,
    SB_PADDING,
    SB_KEY_TRANSFORM,
    SB_TIES_AT_K,
    SB_LOST_PAYLOAD,
    SB_DESCENDING_TIES,
    SB_CANDIDATE_BUFFER,
    SB_THREAD_QUEUE,
    SB_TAILS_THRESHOLDS,
    SB_EMPTY_INPUT,
    SB_LAUNCH_LIMITS,
    SB_INDEX_WIDTH,
    SB_SUBGROUP_SIZE,
    SB_RACES,
    SB_STALE_STATE,
    SB_OUT_OF_BOUNDS,
    SB_ALIGNMENT_OFFSETS,
    SB_CRASH_HANG,
    SB_OUTSIDE_TIMER,
    SB_PATTERNS,
    SB_COMPOSED,
    SB_LARGE_EXTENTS,
    SB_REAL_SHAPES,
    SB_LONG_RUNS,
    SB_PADDED_CALLS,
    SB_GRAPH_REPLAY,
    SB_GIVEN_CASE, /* one that --case spelled out */
    SB_CLASS_COUNT
} sb_class;

extern const char *const sb_class_names[SB_CLASS_COUNT];

/* Whether it draws on the pairwise generator, and so aims at no one thing. */
static inline bool sb_is_composed(sb_class class)
{
    return class == SB_COMPOSED || class == SB_PADDED_CALLS || class == SB_GRAPH_REPLAY;
}

#endif
