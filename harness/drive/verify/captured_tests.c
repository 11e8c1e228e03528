/* Tests that capture a launch and replay it on other keys, offsets and windows. */
#include "verify/recipe.h"

#include "base/memory.h"

static sb_test captured(sb_test test)
{
    sb_conditions *conditions = &test.conditions;
    test.class = SB_GRAPH_REPLAY;
    conditions->is_captured = true;
    conditions->changes = !conditions->walk;
    conditions->reuses = conditions->spikes = test.has_stand_in = false;
    conditions->repeats = 0;
    return test;
}

/* What a replay gets wrong is mostly a fact about the rows that was read at the capture. */
static bool is_chosen(const sb_suite *suite, const sb_test *test)
{
    const sb_case *subject = &test->subject;
    const bool rows_change =
        subject->lengths.name || subject->starts.name || subject->segments.name;
    const uint64_t most_items = suite->depth == SB_QUICK ? 1 << 18 : 1 << 20;
    return subject->items <= most_items && !test->conditions.is_timed &&
           sb_digest_text(suite->seed, sb_name_test(test).text) % (rows_change ? 8 : 32) == 0;
}

void sb_add_captured_tests(sb_suite *suite)
{
    const size_t plain = suite->count;
    for (size_t i = 0; i < plain; i++) {
        const sb_test test = suite->tests[i];
        if (is_chosen(suite, &test))
            SB_APPEND(suite->tests, suite->count, captured(test));
    }

    /* The paths for the whole device, and a launch tag that the capture freezes. */
    static const sb_extents shapes[] = {{1, 1200000, 300}, {24, 40000, 50}, {2, 300, 9}};
    for (size_t i = 0; i < SB_COUNT(shapes); i++) {
        const sb_recipe recipe = {
            SB_GRAPH_REPLAY,
            SB_ANY_OP,
            SB_ANY_DTYPE,
            0,
            "uniform",
            {.changes = true, .is_captured = true, .repeats = shapes[i].n < 1000 ? 300 : 0}};
        sb_add_tests(suite, &recipe, shapes[i]);
    }
}
