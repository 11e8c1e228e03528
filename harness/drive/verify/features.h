/*
 * The features that composed cases cross. Each sorts tests into a few levels, and can give a test
 * any of them. Coverage is read back from the finished tests, so it cannot claim what was not made.
 */
#ifndef SB_VERIFY_FEATURES_H
#define SB_VERIFY_FEATURES_H

#include "axes/axes.h"
#include "input/mix.h"
#include "verify/paddings.h"

/* After its own come the axes, of which those with odds of being drawn have levels. */
enum { SB_OWN_FEATURES = 15, SB_PLAIN_FEATURES = SB_OWN_FEATURES + SB_AXIS_COUNT };
/* Last come those of padded calls, which have levels only in a scope with their capability. */
enum { SB_FEATURES = SB_PLAIN_FEATURES + SB_PADDINGS };
enum { SB_MOST_LEVELS = 20, SB_NO_LEVEL = UINT8_MAX };

/* A level of each feature; SB_NO_LEVEL where it does not apply, or is not chosen yet. */
typedef struct sb_levels {
    uint8_t of[SB_FEATURES];
} sb_levels;

/* What a family of composed cases may hold. */
typedef struct sb_scope {
    const sb_device_info *device;
    sb_case usual;  /* of its op */
    uint64_t items; /* the least sizes of a test's levels fit in this; it may get four times more */
    bool is_batched; /* many short rows, each with its own draw */
    uint64_t capabilities;
} sb_scope;

/* The op is feature 0. A level's count may be 0 in a scope, as k's is for a sort. */
uint32_t sb_level_count(const sb_scope *scope, size_t feature);
/* The level that most callers use, or SB_NO_LEVEL. Free choices lean to it. */
uint8_t sb_usual_level(const sb_scope *scope, size_t feature);
bool sb_can_combine(const sb_scope *scope, const sb_levels *levels);
/* The fewest keys that a test with these levels can have: in one launch, and over all. */
uint64_t sb_least_items(const sb_levels *levels);
uint64_t sb_least_work(const sb_levels *levels);

sb_test sb_draw_test(const sb_scope *scope, const sb_levels *levels, uint64_t *state);
sb_levels sb_levels_of(const sb_test *test);

#endif
