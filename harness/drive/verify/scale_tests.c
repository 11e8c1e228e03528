/* Tests that are too large, or too long, to be crossed with everything else. */
#include "verify/recipe.h"

#include "base/memory.h"
#include "input/mix.h"

/* The seed adds up to an eighth. */
static uint64_t vary(uint64_t size, uint64_t *state)
{
    return size + sb_draw_below(size / 8 + 1, state);
}

static uint64_t first_state(const sb_suite *suite, sb_class class)
{
    return sb_random_at(sb_random_at(suite->seed, suite->depth), class);
}

static sb_conditions guarded(const sb_suite *suite)
{
    const bool can_guard = suite->device->flags & SB_DEVICE_GUARD_PAGES;
    return (sb_conditions){.guard_page = can_guard ? SB_GUARD_PAGE_AFTER : SB_GUARD_PAGE_NONE};
}

static void add_with_leeway(sb_suite *suite, const sb_recipe *recipe, sb_extents shape,
                            uint32_t threads)
{
    const size_t first = suite->count;
    sb_add_tests(suite, recipe, shape);
    for (sb_test *test = suite->tests + first; test < suite->tests + suite->count; test++) {
        test->subject.threads = suite->device->kind == SB_DEVICE_CPU ? threads : 0;
        test->leeway = sb_full_leeway(test->subject.op);
        /* A slow kernel's budget goes to the cases with one aim first. */
        test->delay = test->subject.items > 1 << 20 ? 1 << 24 : 0;
        test->leeway.in_rows = test->leeway.in_form = false;
    }
}

/* Each extent large, alone and with each other. Level full has four times the keys. */
static void add_large_extents(sb_suite *suite)
{
    static const struct {
        uint32_t ops;
        uint32_t draws;
        sb_extents shape;
        uint32_t threads;
        const char *segments;
    } entries[] = {
        {SB_ANY_OP, 2, {1, 524289, 700}},
        {SB_ANY_OP, 5, {1, 1048577, 200}},
        {SB_ANY_OP, 1, {1, 4194305, 30}},
        {SB_ANY_OP, 1, {17, 131073, 100}},
        {SB_ANY_OP, 1, {130, 16385, 20}},
        {SB_ANY_OP, 1, {600, 4097, 64}},
        {SB_ANY_OP, 1, {4100, 1025, 5}},
        {SB_ANY_OP, 2, {1100, 257, 33}},
        {SB_ANY_OP, 1, {270, 8193, 130}},
        {SB_ANY_OP, 1, {2, 4097, 40, 130}},
        {SB_ANY_OP, 1, {1, 65537, 9, 17}},
        {SB_ANY_OP, 1, {260, 17, 4, 260}},
        {SB_TOPK, 1, {260, 5000, 2049}},
        {SB_TOPK, 2, {1, 1048577, 140000}},
        {SB_TOPK, 1, {1, 5000, 2049, 130}},
        {SB_ANY_OP, 1, {1, 1048577, 3000}, 7},
        {SB_ANY_OP, 1, {5, 262145, 500}, 3},
        {SB_ANY_OP, 1, {1025, 600, 70}, 33},
        {SB_ANY_OP, 1, {1025, 1025, 300}, 0, "edges"},
        {SB_ANY_OP, 1, {130, 9000, 2049}, 0, "powerlaw"},
    };
    uint64_t state = first_state(suite, SB_LARGE_EXTENTS);
    for (size_t i = 0; i < SB_COUNT(entries); i++) {
        for (uint32_t draw = 0; draw < entries[i].draws; draw++) {
            sb_extents shape = entries[i].shape;
            const uint64_t scale = suite->depth == SB_QUICK ? 1 : 2;
            shape.rows = vary(shape.rows * (shape.rows > 1 ? scale : 1), &state);
            shape.n = vary(shape.n * (shape.rows > 1 ? scale : scale * scale), &state);
            shape.k = vary(shape.k, &state);
            const sb_recipe recipe = {SB_LARGE_EXTENTS,
                                      entries[i].ops,
                                      SB_ANY_DTYPE,
                                      0,
                                      sb_draw_mix(&state, SB_ROWS_MIXED),
                                      guarded(suite),
                                      entries[i].segments};
            add_with_leeway(suite, &recipe, shape, entries[i].threads);
        }
    }
}

/*
 * Each block of values by itself, on rows past 2^16 keys, where counters and buffers fill up. Each
 * op meets it as floats and as integers, since floats have paths of their own for zeros and NaNs.
 */
static void add_long_rows(sb_suite *suite)
{
    uint64_t state = first_state(suite, SB_COMPOSED);
    for (size_t values = 1; values < SB_VALUE_BLOCKS; values++) {
        const sb_mix_recipe mix = {(uint8_t)values,
                                   .number = (uint32_t)sb_draw_below(1000000, &state)};
        const sb_recipe recipe = {SB_COMPOSED, SB_ANY_OP, SB_4_BYTES, SB_EACH_OP, sb_name_mix(mix)};
        const uint64_t rows = SB_MAX(sb_value_blocks[values].turns, 3);
        const uint64_t n = vary(suite->depth == SB_QUICK ? 66000 : 270000, &state);
        const size_t first = suite->count;
        add_with_leeway(suite, &recipe, (sb_extents){rows, n, sb_draw_size(2048, &state)}, 0);
        for (size_t i = first, end = suite->count; i < end; i++) {
            sb_test other = suite->tests[i];
            other.subject.dtype = other.subject.dtype == SB_F32 ? SB_I32 : SB_F32;
            SB_APPEND(suite->tests, suite->count, other);
        }
    }
}

/* Threads share a long row by a digit that is fitted to its range, so each width is a path. */
static void add_range_widths(sb_suite *suite)
{
    uint64_t state = first_state(suite, SB_PATTERNS);
    for (uint32_t bits = 6; suite->device->kind == SB_DEVICE_CPU && bits <= 24; bits++) {
        /* The digit may also depend on whether neighbours share it, as a sawtooth's do. */
        const uint32_t range = 3U << (bits - 2);
        const char *dists = bits <= 16
                                ? sb_intern_format("bm-random:%u bm-sawtooth:%u", range, range)
                                : sb_intern_format("bm-random:%u", range);
        const sb_recipe recipe = {SB_PATTERNS, SB_ANY_OP, SB_WIDE & ~SB_FLOATS, SB_EACH_OP, dists};
        const uint64_t n = vary(suite->depth == SB_QUICK ? 66000 : 530000, &state);
        add_with_leeway(suite, &recipe, (sb_extents){1, n, sb_draw_size(2048, &state)}, 2);
    }
}

/* Together they have over 100,000 random winners, so that a recall of 99.9% loses about 100. */
static void add_real_shapes(sb_suite *suite)
{
    enum { LOGITS = 1 << SB_F32 | 1 << SB_BF16, SINGLE = 1 << SB_F32 };
    static const struct {
        sb_depth depth;
        uint32_t ops;
        uint32_t dtypes;
        const char *dist;
        sb_extents shape;
        uint32_t flags;
    } entries[] = {
        /* Sampling from a vocabulary. */
        {SB_QUICK, SB_TOPK, SINGLE, "normal", {64, 151936, 50}},
        {SB_QUICK, SB_TOPK, LOGITS, "uniform", {300, 32000, 20}},
        {SB_QUICK, SB_TOPK, LOGITS, "normal", {8, 128256, 1024}},
        {SB_QUICK, SB_TOPK, SINGLE, "uniform", {96, 131072, 64}},
        {SB_QUICK, SB_TOPK, LOGITS, "masked", {4, 262144, 40}},
        {SB_QUICK, SB_SORTS, LOGITS, "normal", {4, 151936}},
        {SB_QUICK, SB_SORTS, LOGITS, "uniform", {300, 32000}},
        {SB_FULL, SB_TOPK, LOGITS, "normal", {256, 151936, 50}},
        /* Sparse attention. */
        {SB_QUICK, SB_TOPK, SINGLE, "relu", {16, 131072, 2048}},
        {SB_QUICK, SB_ANY_OP, LOGITS, "normal", {300, 2048, 512}, SB_EACH_OP},
        {SB_FULL, SB_TOPK, LOGITS, "relu", {2048, 8192, 2048}},
        /* Routing to experts. */
        {SB_QUICK, SB_TOPK, LOGITS, "normal", {4096, 256, 8}},
        {SB_QUICK, SB_TOPK, LOGITS, "normal", {8192, 60, 4}},
        {SB_QUICK, SB_TOPK, LOGITS, "normal", {1000, 384, 6}},
        /* Nearest neighbours. */
        {SB_QUICK, SB_TOPK, SINGLE, "uniform", {200, 10000, 100}},
        {SB_FULL, SB_TOPK, SINGLE, "uniform", {30, 1000000, 1000}},
        /* Depths and identifiers. */
        {SB_QUICK, SB_INDEXED & SB_SORTS, SB_WIDE, "zipf", {1, 1000000}},
        {SB_FULL, SB_SORTS, SB_WIDE, "uniform", {1, 10000000}},
    };
    for (size_t i = 0; i < SB_COUNT(entries); i++) {
        const sb_recipe recipe = {SB_REAL_SHAPES, entries[i].ops, entries[i].dtypes,
                                  SB_DESCENDING | entries[i].flags, entries[i].dist};
        const size_t first = suite->count;
        if (entries[i].depth == suite->depth)
            add_with_leeway(suite, &recipe, entries[i].shape, 0);
        for (size_t added = first; added < suite->count; added++)
            suite->tests[added].leeway.in_rows = true;
    }
}

/* Past the wrap of a tag of 8 or 10 bits, and at level full of 16. */
static void add_long_runs(sb_suite *suite)
{
    static const struct {
        sb_depth depth;
        uint32_t flags;
        sb_conditions conditions;
        sb_extents shape;
        const char *segments;
    } entries[] = {
        {SB_QUICK, SB_EACH_OP, {.changes = true, .repeats = 300}, {2, 40, 5}},
        {SB_QUICK, 0, {.changes = true, .repeats = 1100}, {1, 300, 9}},
        {SB_QUICK, 0, {.changes = true, .repeats = 270}, {1, 5000, 40}},
        {SB_QUICK, 0, {.changes = true, .repeats = 70}, {9, 30, 7}, "uniform"},
        {SB_QUICK, 0, {.repeats = 300}, {3, 100, 8}},
        {SB_QUICK, 0, {.spikes = true}, {3, 300, 9}},
        {SB_QUICK, 0, {.spikes = true}, {1, 9000, 200}},
        {SB_FULL, 0, {.spikes = true}, {3, 5000, 40}},
        {SB_FULL, 0, {.changes = true, .repeats = 66000}, {2, 20, 3}},
        {SB_FULL, 0, {.changes = true, .repeats = 300}, {2, 70000, 300}},
    };
    uint64_t state = first_state(suite, SB_LONG_RUNS);
    for (size_t i = 0; i < SB_COUNT(entries); i++) {
        const sb_recipe recipe = {SB_LONG_RUNS,       SB_ANY_OP, SB_ANY_DTYPE,
                                  entries[i].flags,   "uniform", entries[i].conditions,
                                  entries[i].segments};
        sb_extents shape = entries[i].shape;
        shape.n = vary(shape.n, &state);
        if (entries[i].depth == suite->depth)
            sb_add_tests(suite, &recipe, shape);
    }
}

/* Many on short rows, where they are cheap, and a few on each longer path. */
static void add_walks(sb_suite *suite)
{
    static const struct {
        uint32_t ops;
        uint32_t draws;
        sb_extents most;
    } rungs[] = {
        {SB_ANY_OP, 8, {9, 40}},    {SB_ANY_OP, 8, {9, 300}},  {SB_ANY_OP, 1, {600, 70}},
        {SB_ANY_OP, 6, {6, 1300}},  {SB_ANY_OP, 4, {6, 5000}}, {SB_TOPK, 3, {6, 9000}},
        {SB_ANY_OP, 2, {2, 18000}}, {SB_TOPK, 2, {3, 36000}},  {SB_ANY_OP, 1, {1, 80000}},
        {SB_TOPK, 1, {1, 270000}},
    };
    uint64_t state = first_state(suite, SB_STALE_STATE);
    for (size_t i = 0; i < SB_COUNT(rungs); i++) {
        for (uint32_t draw = 0; draw < rungs[i].draws; draw++) {
            sb_recipe recipe = {SB_STALE_STATE, rungs[i].ops, SB_ANY_DTYPE, 0,
                                draw % 2 ? sb_draw_mix(&state, SB_ROWS_VARIED) : "uniform"};
            recipe.conditions.walk = sb_draw_walk(&state);
            sb_extents shape = rungs[i].most;
            shape.rows -= sb_draw_below(shape.rows, &state);
            shape.n = vary(shape.n * (suite->depth == SB_QUICK ? 1 : 3), &state);
            shape.k = sb_draw_size(SB_MIN(shape.n / 2, 4096), &state);
            add_with_leeway(suite, &recipe, shape, 0);
        }
    }
}

/* A row for each of the adversary's 60 models of a quicksort. */
static void add_pivot_killers(sb_suite *suite)
{
    uint64_t state = first_state(suite, SB_CRASH_HANG);
    const sb_recipe recipe = {SB_CRASH_HANG, SB_ANY_OP, SB_WIDE, SB_EACH_OP | SB_EACH_DIRECTION,
                              "mix:uniform.pivot-killer.none.varied.0"};
    for (uint64_t n = 250; n < 2000; n *= 6) {
        const uint64_t length = vary(n, &state);
        add_with_leeway(suite, &recipe, (sb_extents){60, length, length * 2 / 3}, 0);
    }
}

void sb_add_mixed_size(sb_suite *suite, uint64_t n)
{
    uint64_t state = sb_random_at(first_state(suite, SB_TAILS_THRESHOLDS), n);
    const sb_recipe recipe = {SB_TAILS_THRESHOLDS,
                              SB_ANY_OP,
                              SB_ANY_DTYPE,
                              SB_EXACT_N,
                              sb_draw_mix(&state, SB_ROWS_MIXED),
                              guarded(suite)};
    const uint64_t rows = 1 + sb_draw_below(SB_MIN(1 + 65536 / n, 12), &state);
    sb_add_tests(suite, &recipe, (sb_extents){rows, n, sb_draw_size(n, &state)});
}

void sb_add_scale_tests(sb_suite *suite)
{
    if (suite->depth > SB_FULL)
        return;
    add_large_extents(suite);
    add_long_rows(suite);
    add_range_widths(suite);
    add_real_shapes(suite);
    add_long_runs(suite);
    add_walks(suite);
    add_pivot_killers(suite);
}
