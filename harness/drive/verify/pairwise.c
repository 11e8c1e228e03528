#include "verify/pairwise.h"

#include "axes/choices.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

/*
 * Each op gets a whole cover for each row, so a bug that needs one op and two other things is met
 * too. Small covers cost little, and each draws other triples. Top-k has the most ways to fail.
 */
typedef struct tier {
    sb_depth depth;
    uint64_t items;
    bool is_batched;
    bool is_thrifty; /* large sizes come only where a pair needs them */
    uint32_t sort_covers;
    uint32_t top_k_covers;
} tier;

static const tier tiers[] = {
    {SB_QUICK, 1 << 9, false, false, 1, 1},  {SB_QUICK, 1 << 11, true, false, 1, 2},
    {SB_QUICK, 1 << 13, false, false, 1, 2}, {SB_QUICK, 1 << 18, false, true, 1, 1},
    {SB_FULL, 1 << 13, true, false, 2, 4},   {SB_FULL, 1 << 17, false, false, 1, 2},
    {SB_FULL, 1 << 21, false, true, 1, 1},
};

static const tier padded_tiers[] = {
    {SB_QUICK, 1 << 11, true, false, 0, 2},
    {SB_QUICK, 1 << 16, false, true, 1, 1},
    {SB_FULL, 1 << 13, false, false, 1, 2},
    {SB_FULL, 1 << 19, false, true, 1, 1},
};

static bool has_met(const sb_pairs *pairs, size_t first, uint8_t first_level, size_t second,
                    uint8_t second_level)
{
    return pairs->met[first][first_level][second] >> second_level & 1;
}

void sb_add_pairs(sb_pairs *pairs, const sb_test *test)
{
    const sb_levels levels = sb_levels_of(test);
    for (size_t first = 0; first < SB_FEATURES; first++) {
        for (size_t second = 0; levels.of[first] != SB_NO_LEVEL && second < SB_FEATURES; second++) {
            if (levels.of[second] != SB_NO_LEVEL)
                pairs->met[first][levels.of[first]][second] |= 1U << levels.of[second];
        }
    }
}

typedef struct pair {
    uint8_t features[2];
    uint8_t levels[2];
    uint64_t order;
} pair;

static sb_levels levels_of_pair(const pair *two)
{
    sb_levels levels;
    memset(&levels, SB_NO_LEVEL, sizeof levels);
    for (size_t i = 0; i < 2; i++)
        levels.of[two->features[i]] = two->levels[i];
    return levels;
}

static bool has_met_pair(const sb_pairs *pairs, const pair *two)
{
    return has_met(pairs, two->features[0], two->levels[0], two->features[1], two->levels[1]);
}

static void list_pairs_of(const sb_scope *scope, uint8_t first, uint8_t second, pair **list,
                          size_t *count)
{
    const uint32_t columns = sb_level_count(scope, second);
    for (uint32_t cell = 0; cell < sb_level_count(scope, first) * columns; cell++) {
        const pair two = {{first, second}, {(uint8_t)(cell / columns), (uint8_t)(cell % columns)}};
        const sb_levels levels = levels_of_pair(&two);
        if (sb_can_combine(scope, &levels))
            SB_APPEND(*list, *count, two);
    }
}

/* The caller frees them. */
static pair *list_pairs(const sb_scope *scope, size_t *count)
{
    pair *list = NULL;
    *count = 0;
    for (size_t first = 0; first < SB_FEATURES; first++) {
        for (size_t second = first + 1; second < SB_FEATURES; second++)
            list_pairs_of(scope, (uint8_t)first, (uint8_t)second, &list, count);
    }
    return list;
}

static uint64_t most_items_of(const tier *list, size_t count, sb_depth depth)
{
    uint64_t most = 0;
    for (size_t i = 0; i < count; i++)
        most = list[i].depth <= depth ? SB_MAX(most, list[i].items) : most;
    return most;
}

static void count_pairs(const sb_scope *scope, const sb_pairs *pairs, sb_pairs *counted,
                        sb_coverage *coverage)
{
    size_t count = 0;
    pair *list = list_pairs(scope, &count);
    for (const pair *two = list; two < list + count; two++) {
        if (has_met_pair(counted, two))
            continue;
        counted->met[two->features[0]][two->levels[0]][two->features[1]] |= 1U << two->levels[1];
        coverage->possible++;
        coverage->met += has_met_pair(pairs, two);
    }
    free(list);
}

sb_coverage sb_measure_coverage(const sb_pairs *pairs, const sb_device_info *device, sb_depth depth,
                                uint64_t capabilities)
{
    const uint64_t items = most_items_of(tiers, SB_COUNT(tiers), depth);
    const uint64_t padded_items = most_items_of(padded_tiers, SB_COUNT(padded_tiers), depth);
    sb_coverage coverage = {0};
    sb_pairs *counted = sb_allocate_zeroed(1, sizeof *counted);
    for (sb_op op = 0; op < SB_OP_COUNT; op++) {
        const sb_case usual = sb_usual_case(op);
        count_pairs(&(sb_scope){device, usual, items}, pairs, counted, &coverage);
        count_pairs(&(sb_scope){device, usual, padded_items, .capabilities = capabilities}, pairs,
                    counted, &coverage);
    }
    free(counted);
    return coverage;
}

typedef struct cover {
    sb_scope scope;
    bool is_thrifty;
    uint64_t state;
    sb_pairs pairs;
} cover;

static uint64_t count_new_pairs(const cover *work, const sb_levels *levels, size_t feature)
{
    uint64_t count = 0;
    for (size_t other = 0; other < SB_FEATURES; other++)
        count += other != feature && levels->of[other] != SB_NO_LEVEL &&
                 !has_met(&work->pairs, feature, levels->of[feature], other, levels->of[other]);
    return count;
}

/* The level that makes the most new pairs. Between equals, the usual one mostly wins. */
static void choose_level(cover *work, sb_levels *levels, size_t feature)
{
    const uint32_t count = sb_level_count(&work->scope, feature);
    if (count == 0)
        return;
    const uint8_t usual = sb_usual_level(&work->scope, feature);
    const bool leans = sb_random_next(&work->state) % 3 > 0;
    const uint64_t affordable = SB_MAX(sb_least_work(levels), work->scope.items / 256);
    sb_levels trying = *levels;
    uint64_t best = 0;
    for (uint8_t level = 0; level < count; level++) {
        trying.of[feature] = level;
        if (!sb_can_combine(&work->scope, &trying))
            continue;
        const uint64_t is_cheap = !work->is_thrifty || sb_least_work(&trying) <= affordable;
        const uint64_t is_usual = leans && level == usual;
        const uint64_t merit = is_cheap << 48 | count_new_pairs(work, &trying, feature) << 40 |
                               is_usual << 32 | sb_random_next(&work->state) >> 33 | 1;
        if (merit > best) {
            best = merit;
            levels->of[feature] = level;
        }
    }
}

static sb_test compose_round(cover *work, const pair *two)
{
    sb_levels levels = levels_of_pair(two);
    const size_t features = work->scope.capabilities ? SB_FEATURES : SB_PLAIN_FEATURES;
    uint64_t order[SB_FEATURES];
    for (size_t i = 0; i < features; i++) {
        order[i] = i;
        sb_swap(&order[i], &order[sb_draw_below(i + 1, &work->state)]);
    }
    for (size_t i = 0; i < features; i++) {
        if (levels.of[order[i]] == SB_NO_LEVEL)
            choose_level(work, &levels, order[i]);
    }
    sb_scope scope = work->scope;
    if (work->is_thrifty)
        scope.items = SB_MAX(sb_least_items(&levels) / 2, scope.items / 256);
    return sb_draw_test(&scope, &levels, &work->state);
}

static int compare_pairs(const void *left, const void *right)
{
    const uint64_t orders[] = {((const pair *)left)->order, ((const pair *)right)->order};
    return (orders[0] < orders[1]) - (orders[0] > orders[1]);
}

/* The costliest pairs come first, so that each large case serves as many of them as it can. */
static void add_cover(sb_suite *suite, cover *work)
{
    enum { MOST_TRIES = 20 };
    size_t count = 0;
    pair *list = list_pairs(&work->scope, &count);
    for (size_t i = 0; i < count; i++) {
        const sb_levels levels = levels_of_pair(&list[i]);
        list[i].order =
            sb_least_work(&levels) << 32 | (sb_random_next(&work->state) & 0xffff0000U) | i;
    }
    qsort(list, count, sizeof *list, compare_pairs);
    for (size_t i = 0; i < count; i++) {
        for (int tries = 0; tries < MOST_TRIES && !has_met_pair(&work->pairs, &list[i]); tries++) {
            sb_test test = compose_round(work, &list[i]);
            test.seed = suite->seed;
            /* A few small cases come after large ones, and meet whatever those left behind. */
            if (work->scope.items < 1024 && sb_draw_below(8, &work->state) == 0)
                test.delay = (double)sb_draw_size(1 << 22, &work->state);
            sb_add_pairs(&work->pairs, &test);
            SB_APPEND(suite->tests, suite->count, test);
        }
    }
    free(list);
}

static void add_tier(sb_suite *suite, const tier *wanted, uint64_t number, uint64_t capabilities)
{
    if (suite->skips_covers)
        return;
    cover *work = sb_allocate_zeroed(1, sizeof *work);
    for (sb_op op = 0; op < SB_OP_COUNT; op++) {
        uint64_t state = sb_random_at(sb_random_at(suite->seed, number), op);
        for (uint32_t left = sb_selects(op) ? wanted->top_k_covers : wanted->sort_covers; left > 0;
             left--) {
            *work = (cover){
                {suite->device, sb_usual_case(op), wanted->items, wanted->is_batched, capabilities},
                wanted->is_thrifty,
                sb_mix(sb_random_next(&state))};
            add_cover(suite, work);
        }
    }
    free(work);
}

void sb_add_composed_tests(sb_suite *suite)
{
    for (size_t i = 0; i < SB_COUNT(tiers); i++) {
        if (tiers[i].depth == suite->depth)
            add_tier(suite, &tiers[i], i, 0);
    }
}

void sb_add_padded_tests(sb_suite *suite, uint64_t capabilities)
{
    for (size_t i = 0; i < SB_COUNT(padded_tiers); i++) {
        if (padded_tiers[i].depth <= suite->depth)
            add_tier(suite, &padded_tiers[i], SB_COUNT(tiers) + i, capabilities);
    }
}
