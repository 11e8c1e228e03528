/*
 * Repeats dense tests as padded calls, so that whatever they aim at also meets windows, strides,
 * bit ranges, indices alone and index order. Where a copy would be dear and the test is one of many
 * alike, the copy stands in for it.
 */
#include "verify/recipe.h"

#include "axes/choices.h"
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
        word % 8 < (sb_selects(subject->op) ? 1 : 5))
        subject->dtype = as_unsigned;
    uint64_t digits = word / 8;
    SB_FOR_EACH_AXIS (axis) {
        const uint32_t count = axis->capability ? sb_count_choices(axis, subject->op) : 0;
        if (count == 0)
            continue;
        sb_set_choice(subject, axis, (uint32_t)(digits % count));
        digits /= count;
    }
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

typedef enum copying { NO_COPY, ONE_COPY, STAND_IN, SEVERAL_WALKS } copying;

static copying copying_at_quick(const sb_test *test, uint64_t word)
{
    const sb_case *subject = &test->subject;
    const uint64_t items = subject->items;
    if (items <= MOST_CHEAP_ITEMS)
        return test->conditions.walk ? SEVERAL_WALKS : ONE_COPY;
    if (!is_plain(subject) || items > MOST_COPIED_ITEMS)
        return NO_COPY;
    /* Of the extents, only lone rows come several times. */
    if (test->class == SB_LARGE_EXTENTS && subject->rows == 1)
        return word % 4 ? STAND_IN : NO_COPY;
    if (!is_about_extents(test) && !needs_its_length(test) && !test->conditions.walk &&
        test->class != SB_REAL_SHAPES)
        return word % 2 ? NO_COPY : STAND_IN;
    /* A sort costs several times what top-k does. */
    return sb_selects(subject->op) || items <= MOST_COPIED_ITEMS / 3 || word % 4 == 0 ? ONE_COPY
                                                                                      : NO_COPY;
}

static copying copying_of(const sb_test *test, uint64_t word)
{
    if (test->capabilities || test->conditions.is_timed)
        return NO_COPY;
    if (test->class == SB_COMPOSED)
        return is_plain(&test->subject) && test->subject.items > 1 << 12 &&
                       word % (test->depth == SB_QUICK ? 2 : 4) == 0
                   ? STAND_IN
                   : NO_COPY;
    if (test->depth == SB_QUICK)
        return copying_at_quick(test, word);
    return test->conditions.spikes || test->conditions.walk ||
                   (is_about_extents(test) &&
                    (test->depth == SB_HUGE || (sb_selects(test->subject.op) && word % 8 == 0)))
               ? ONE_COPY
               : NO_COPY;
}

/* Servers fix k, and change path where a window first exceeds it. These pass through that place. */
static void add_prefills(sb_suite *suite, uint64_t capabilities)
{
    enum { ROWS = 48, PAST_K = 40 };
    const sb_recipe recipe = {SB_PADDED_CALLS, SB_TOPK, 1 << SB_F32 | 1 << SB_BF16, SB_DESCENDING,
                              "normal"};
    for (uint64_t k = 512; k <= 2048; k *= 2) {
        sb_add_tests(suite, &recipe, (sb_extents){ROWS, k + PAST_K, k});
        sb_test *test = &suite->tests[suite->count - 1];
        test->capabilities = capabilities;
        test->subject.lengths.name = sb_intern("causal");
        test->subject.indices_only = true;
        test->subject.sorted = false;
    }
}

/* A renderer sorts one count that only the device knows, on some bits. Its path turns on the count.
 */
static void add_device_counts(sb_suite *suite, uint64_t capabilities)
{
    enum { WALKS = 4 };
    const sb_recipe recipe = {SB_PADDED_CALLS, SB_SORTS, 1 << SB_U32 | 1 << SB_U64, 0, "uniform"};
    uint64_t state = sb_recipe_word(suite, &recipe, (sb_extents){0});
    for (uint64_t walk = 0; walk < WALKS; walk++) {
        const uint64_t least = (uint64_t)4096 << walk;
        sb_add_tests(suite, &recipe, (sb_extents){1, least + sb_draw_size(least, &state)});
        sb_test *test = &suite->tests[suite->count - 1];
        test->capabilities = capabilities;
        test->conditions =
            (sb_conditions){.walk = sb_draw_walk(&state), .repeats = walk < 2 ? 96 : 24};
        test->subject.lengths.name = sb_intern("uniform");
        test->subject.begin_bit = sb_draw_size(12, &state);
        /* Only in a narrow range do the keys of a tiny window tie. */
        test->subject.end_bit = test->subject.begin_bit + (walk < 3 ? 3 + walk : 19);
    }
}

void sb_add_padded_copies(sb_suite *suite, uint64_t capabilities)
{
    const bool takes_lengths = capabilities & SB_TAKES_LENGTHS;
    for (size_t i = 0, end = suite->count; i < end; i++) {
        const sb_test test = suite->tests[i];
        uint64_t state = sb_digest_text(suite->seed, sb_name_test(&test).text);
        const copying kind = copying_of(&test, sb_random_next(&state));
        /* A deeper level has the time for both forms of quick's tests. */
        suite->tests[i].has_stand_in |= kind == STAND_IN && suite->depth == test.depth;
        for (int left = kind == SEVERAL_WALKS ? COPIES_OF_A_WALK : kind != NO_COPY; left > 0;
             left--)
            add_copy(suite, test, capabilities, &state);

        /* A path for long rows must also cope with windows that leave most of its blocks idle. */
        if (kind == STAND_IN && test.class == SB_LARGE_EXTENTS && takes_lengths) {
            add_copy(suite, test, capabilities, &state);
            suite->tests[suite->count - 1].subject.lengths.name = sb_intern("short");
        }
    }
    if (takes_lengths)
        add_prefills(suite, capabilities);
    if (takes_lengths && (capabilities & SB_TAKES_BIT_RANGE))
        add_device_counts(suite, capabilities);
}
