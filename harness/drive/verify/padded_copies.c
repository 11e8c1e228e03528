/*
 * Repeats dense tests as padded calls, so that whatever they aim at also meets windows, strides,
 * bit ranges, indices alone and index order. Where a copy would be dear and the test is one of many
 * alike, the copy stands in for it.
 */
#include "verify/recipe.h"

#include "base/memory.h"
#include "verify/paddings.h"

enum {
    MOST_CHEAP_ITEMS = 1 << 16,
    MOST_COPIED_ITEMS = 15 << 18,
    COPIES_OF_A_WALK = 3,
    SHORTEST_ROW = 5
};

static bool is_plain(const sb_case *subject)
{
    return !subject->segments.name && subject->inner == 1;
}

static bool is_about_extents(const sb_test *test)
{
    return test->class == SB_LAUNCH_LIMITS || test->class == SB_INDEX_WIDTH ||
           test->class == SB_LARGE_EXTENTS;
}

/* Its point is the rows' exact length, or that they are long. */
static bool needs_its_length(const sb_test *test)
{
    return test->class == SB_TAILS_THRESHOLDS || test->class == SB_CANDIDATE_BUFFER ||
           test->class == SB_THREAD_QUEUE || test->class == SB_INDEX_WIDTH ||
           test->conditions.spikes;
}

static void draw_axes_of_call(sb_test *copy, uint64_t *state)
{
    sb_case *subject = &copy->subject;
    const uint64_t word = sb_random_next(state);
    const sb_dtype as_unsigned = 2 * (sb_dtype)sb_floor_log2(sb_types[subject->dtype].bytes);
    if ((copy->capabilities & SB_TAKES_BIT_RANGE) && (copy->leeway.dtypes >> as_unsigned & 1) &&
        word % (sb_selects(subject->op) ? 8 : 2) == 0)
        subject->dtype = as_unsigned;
    subject->indices_only = sb_has_indices(subject->op) && (word & 8);
    if (sb_selects(subject->op))
        subject->sorted = (uint8_t)sb_below(word, SB_SORTED_BY_INDEX + 1);
}

/* A composed test keeps its levels, so that the pairs that it was made for still meet. */
static void add_copy(sb_suite *suite, sb_test copy, uint64_t capabilities, uint64_t *state)
{
    const bool is_composed = copy.class == SB_COMPOSED;
    const bool keeps_length =
        needs_its_length(&copy) || (!is_composed && !is_about_extents(&copy) &&
                                    !copy.conditions.walk && sb_random_next(state) % 3 == 0);
    const bool has_many_rows = copy.class == SB_LAUNCH_LIMITS && is_plain(&copy.subject);
    copy.class = SB_PADDED_CALLS;
    copy.capabilities = capabilities;
    copy.has_stand_in = false;
    if (!is_composed)
        draw_axes_of_call(&copy, state);
    if (copy.conditions.walk && !is_composed) {
        copy.conditions.walk = sb_draw_walk(state);
        copy.subject.k = copy.subject.k ? sb_draw_size(SB_MIN(copy.subject.n / 2, 4096), state) : 0;
    }
    /* A window of a key or two is right whatever row it was taken from. */
    if (has_many_rows && copy.subject.n < SHORTEST_ROW) {
        copy.subject.rows += copy.subject.rows / 64;
        copy.subject.n = SHORTEST_ROW;
        copy.subject.items = copy.subject.rows * copy.subject.n;
    }
    sb_pad_case(&copy.subject, capabilities, keeps_length, state);
    SB_APPEND(suite->tests, suite->count, copy);
}

static bool may_have_stand_in(const sb_test *test, uint64_t word)
{
    const sb_case *subject = &test->subject;
    if (!is_plain(subject))
        return false;
    if (test->class == SB_COMPOSED)
        return subject->items > 1 << 12 && word % (test->depth == SB_QUICK ? 2 : 4) == 0;
    /* Of the extents, only lone rows come several times. */
    const bool is_one_of_many = test->class == SB_LARGE_EXTENTS
                                    ? subject->rows == 1 && subject->items < 1 << 21
                                    : !is_about_extents(test) && !needs_its_length(test) &&
                                          !test->conditions.walk && test->class != SB_REAL_SHAPES;
    return test->depth == SB_QUICK && subject->items > MOST_CHEAP_ITEMS && is_one_of_many &&
           word % 2 == 0;
}

static uint32_t count_further_copies(const sb_test *test, uint64_t word)
{
    const sb_case *subject = &test->subject;
    const uint64_t items = subject->items;
    if (test->class == SB_COMPOSED)
        return 0;
    if (test->depth > SB_QUICK)
        return test->conditions.spikes || test->conditions.walk ||
               (is_about_extents(test) && (test->depth == SB_HUGE || word % 8 == 0));
    if (test->conditions.walk)
        return items <= MOST_CHEAP_ITEMS ? COPIES_OF_A_WALK : 1;
    if (items <= MOST_CHEAP_ITEMS)
        return 1;
    /* A sort costs several times what top-k does. */
    const uint64_t most_items =
        MOST_COPIED_ITEMS / (sb_selects(subject->op) || word % 4 == 0 ? 1 : 3);
    if (test->class == SB_LARGE_EXTENTS)
        return is_plain(subject) && subject->rows > 1 && items <= most_items;
    return is_plain(subject) && items <= most_items &&
           (needs_its_length(test) || is_about_extents(test) || test->class == SB_REAL_SHAPES);
}

void sb_add_padded_copies(sb_suite *suite, uint64_t capabilities)
{
    for (size_t i = 0, end = suite->count; i < end; i++) {
        const sb_test test = suite->tests[i];
        if (test.capabilities || test.conditions.is_timed)
            continue;
        uint64_t state = sb_digest_text(suite->seed, sb_name_test(&test).text);
        const uint64_t word = sb_random_next(&state);
        const bool stands_in = (capabilities & SB_TAKES_LENGTHS) && may_have_stand_in(&test, word);
        /* A deeper level has the time for both forms of quick's tests. */
        suite->tests[i].has_stand_in |= stands_in && suite->depth == test.depth;
        for (uint32_t left = stands_in ? 1 : count_further_copies(&test, word); left > 0; left--)
            add_copy(suite, test, capabilities, &state);
    }
}
