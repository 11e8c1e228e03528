#include "verify/suite.h"

#include "base/memory.h"
#include "verify/pairwise.h"
#include "verify/recipe.h"

#include <stdlib.h>

void sb_add_suite_tests(sb_suite *suite, uint64_t threshold)
{
    const sb_depth deepest = suite->depth;
    for (sb_depth depth = SB_QUICK; depth <= deepest; depth++) {
        const size_t first = suite->count;
        suite->depth = depth;
        if (threshold) {
            sb_add_threshold_tests(suite, threshold);
        } else {
            sb_add_key_tests(suite);
            sb_add_shape_tests(suite);
            sb_add_scale_tests(suite);
            sb_add_composed_tests(suite);
        }
        for (size_t i = first; i < suite->count; i++)
            suite->tests[i].depth = depth;
    }
}

typedef struct placed_test {
    uint64_t keys[7];
    sb_test test;
} placed_test;

/* A change of subgroup size reopens the device, so each band of cost takes the sizes in turn. */
static placed_test place(const sb_test *test)
{
    const uint64_t cost = (uint64_t)(sb_test_cost(test) + test->delay);
    const uint64_t band = cost < 1 << 14 ? 0 : cost < 1 << 19 ? 1 : 2;
    return (placed_test){{band, test->conditions.subgroup_size, cost, test->class, test->threshold,
                          test->capabilities, sb_digest_text(0, sb_name_test(test).text)},
                         *test};
}

static int compare_places(const void *left_pointer, const void *right_pointer)
{
    const placed_test *left = left_pointer;
    const placed_test *right = right_pointer;
    for (size_t i = 0; i < SB_COUNT(left->keys); i++) {
        if (left->keys[i] != right->keys[i])
            return left->keys[i] < right->keys[i] ? -1 : 1;
    }
    return 0;
}

void sb_order_suite(sb_suite *suite)
{
    const size_t count = suite->count;
    placed_test *placed = sb_allocate_zeroed(count, sizeof *placed);
    for (size_t i = 0; i < count; i++)
        placed[i] = place(&suite->tests[i]);
    qsort(placed, count, sizeof *placed, compare_places);
    suite->count = 0;
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || compare_places(&placed[i - 1], &placed[i]) != 0)
            suite->tests[suite->count++] = placed[i].test;
    }
    free(placed);
}
