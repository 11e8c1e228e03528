/* The seeded suite of tests. It knows a kernel only by the thresholds that it declares. */
#ifndef SB_VERIFY_SUITE_H
#define SB_VERIFY_SUITE_H

#include "verify/test.h"

typedef struct sb_suite {
    sb_depth depth;
    uint64_t seed;
    const sb_device_info *device;
    sb_test *tests; /* the owner frees them */
    size_t count;
    bool skips_covers; /* of pairs of features, which take most of the time to plan */
} sb_suite;

/* Those for a declared threshold, or with 0, those for every kernel. */
void sb_add_suite_tests(sb_suite *suite, uint64_t threshold);
/* Repeats the tests so far that need no capability, with the padded axes of these ones. */
void sb_add_padded_copies(sb_suite *suite, uint64_t capabilities);
/* Repeats each test that has the leeway, with the op and dtype of one of these cases, and adds the
 * cases themselves with hard keys. */
void sb_add_focused_tests(sb_suite *suite, const sb_case *focus, size_t count);
/* Repeats a seeded share of the tests so far as replays of a capture, and adds a few more. */
void sb_add_captured_tests(sb_suite *suite);
/* Cheap tests first, since their failures are the easiest to read. Repeated ones are dropped. */
void sb_order_suite(sb_suite *suite);

#endif
