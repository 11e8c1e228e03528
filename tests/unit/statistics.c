/* The gate's statistics, against SciPy 1.10 and the published signed-rank tables. */
#include "base/memory.h"
#include "base/random.h"
#include "stats/levels.h"
#include "stats/signed_rank.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>

#include <cmocka.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)
#define assert_near(actual, expected) assert_true(fabs((actual) - (expected)) < 1e-12)

/* Roughly normal, with a deviation of 1. */
static double draw_noise(uint64_t *random)
{
    double sum = -6;
    for (int i = 0; i < 12; i++)
        sum += (double)sb_random_next(random) * 0x1p-64;
    return sum;
}

/* scipy.stats.wilcoxon, on Darwin's maize. */
TEST(p_value_without_ties)
{
    const double maize[] = {6, 8, 14, 16, 23, 24, 28, 29, 41, -48, 49, 56, 60, -67, 75};
    assert_near(sb_p_above(maize, SB_COUNT(maize), 0), 0.0206298828125);
}

/* scipy.stats.permutation_test of the positive rank sum, over every choice of signs. */
TEST(p_values_with_ties_and_zeros)
{
    const double first[] = {1, 1, 2, -2, 3, 3, 3, 0, 0, -1, 4, 5};
    assert_near(sb_p_above(first, SB_COUNT(first), 0), 16.0 / 1024);
    assert_near(sb_p_below(first, SB_COUNT(first), 0), 1014.0 / 1024);
    /* Off zero, so that rounding must not split the ties. */
    const double second[] = {0.6, -0.4, 0.6, 0.6, 0.1, 2.1, 2.1, -1.9, 1.6};
    assert_near(sb_p_above(second, SB_COUNT(second), 0.1), 35.0 / 256);
    assert_near(sb_p_below(second, SB_COUNT(second), 0.1), 233.0 / 256);

    const double equal[] = {2, 2, 2, 2, 2};
    assert_near(sb_p_above(equal, SB_COUNT(equal), 2), 1);
    assert_near(sb_p_above(equal, SB_COUNT(equal), 1), 1.0 / 32);
}

static double p_of_rank_sum(size_t count, size_t negative_sum)
{
    double differences[SB_MOST_DIFFERENCES];
    for (size_t rank = count; rank > 0; rank--) {
        const bool is_negative = rank <= negative_sum;
        differences[rank - 1] = is_negative ? -(double)rank : (double)rank;
        negative_sum -= is_negative ? rank : 0;
    }
    return sb_p_above(differences, count, 0);
}

TEST(critical_values_match_the_tables)
{
    const double tails[] = {0.05, 0.025, 0.005};
    const size_t table[][4] = {{8, 5, 3, 0},       {10, 10, 8, 3},   {12, 17, 13, 7},
                               {15, 30, 25, 15},   {20, 60, 52, 37}, {25, 100, 89, 68},
                               {30, 151, 137, 109}};
    for (size_t row = 0; row < SB_COUNT(table); row++) {
        for (size_t i = 0; i < SB_COUNT(tails); i++) {
            assert_true(p_of_rank_sum(table[row][0], table[row][i + 1]) <= tails[i]);
            assert_true(p_of_rank_sum(table[row][0], table[row][i + 1] + 1) > tails[i]);
        }
    }
}

/* Hollander and Wolfe's depression scores, whose critical value at 2.5% is 5. */
TEST(estimate_and_interval)
{
    const double changes[] = {0.952, -0.147, 1.022, 0.43, 0.62, 0.59, 0.49, -0.08, 0.01};
    const sb_estimate estimate = sb_hodges_lehmann(changes, SB_COUNT(changes), 0.025);
    assert_near(estimate.centre, 0.46);
    assert_near(estimate.low, 0.01);
    assert_near(estimate.high, 0.786);
    assert_true(isinf(sb_hodges_lehmann(changes, 5, 0.025).low));
    assert_near(sb_hodges_lehmann(changes, 6, 0.025).low, -0.147);
}

TEST(the_interval_ends_where_the_test_fires)
{
    uint64_t random = 1;
    for (size_t count = 6; count <= SB_MOST_DIFFERENCES; count += 1 + count / 8) {
        double differences[SB_MOST_DIFFERENCES];
        for (size_t i = 0; i < count; i++)
            differences[i] = draw_noise(&random);
        const sb_estimate estimate = sb_hodges_lehmann(differences, count, 0.025);
        assert_true(sb_p_above(differences, count, estimate.low - 1e-9) <= 0.025);
        assert_true(sb_p_above(differences, count, estimate.low + 1e-9) > 0.025);
        assert_true(sb_p_below(differences, count, estimate.high + 1e-9) <= 0.025);
        assert_true(sb_p_below(differences, count, estimate.high - 1e-9) > 0.025);
    }
}

TEST(holm_steps_down_and_never_falls)
{
    double p_values[] = {0.04, 0.01, 0.6, 0.011, 0.7};
    const double adjusted[] = {0.12, 0.05, 1, 0.05, 1};
    sb_holm(p_values, SB_COUNT(p_values));
    for (size_t i = 0; i < SB_COUNT(p_values); i++)
        assert_near(p_values[i], adjusted[i]);
}

enum { LONGEST_SERIES = 400 };

/* With 5% noise and a 5% margin. Gives the number of shifts, and the place of the last. */
static size_t count_shifts(uint64_t *random, size_t count, double step, size_t *place)
{
    double values[LONGEST_SERIES] = {0};
    double levels[LONGEST_SERIES];
    for (size_t i = 0; i < count; i++)
        values[i] = 10 + 0.05 * draw_noise(random) + (i >= count / 2 ? step : 0);
    sb_find_levels(values, count, 0.05, levels);
    size_t shifts = 0;
    for (size_t i = 1; i < count; i++) {
        if (levels[i] != levels[i - 1]) {
            shifts++;
            *place = i;
        }
    }
    return shifts;
}

TEST(levels_follow_steps_and_not_noise)
{
    const size_t lengths[] = {12, 20, 60, LONGEST_SERIES};
    uint64_t random = 2;
    for (size_t i = 0; i < SB_COUNT(lengths); i++) {
        size_t false_alarms = 0;
        size_t found = 0;
        for (int series = 0; series < 100; series++) {
            size_t place = 0;
            false_alarms += count_shifts(&random, lengths[i], 0, &place) > 0;
            found += count_shifts(&random, lengths[i], 0.4, &place) == 1 && place == lengths[i] / 2;
        }
        assert_in_range(false_alarms, 0, 3);
        assert_in_range(found, 90, 100);
    }
}

TEST(a_short_regression_that_was_undone_has_two_shifts)
{
    double values[LONGEST_SERIES] = {[300] = 0.2, [301] = 0.2, [LONGEST_SERIES - 1] = 0.5};
    double levels[LONGEST_SERIES];
    sb_find_levels(values, LONGEST_SERIES, 0.05, levels);
    for (size_t i = 0; i < LONGEST_SERIES; i++)
        assert_near(levels[i], i == 300 || i == 301 ? 0.2 : 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(p_value_without_ties),
        cmocka_unit_test(p_values_with_ties_and_zeros),
        cmocka_unit_test(critical_values_match_the_tables),
        cmocka_unit_test(estimate_and_interval),
        cmocka_unit_test(the_interval_ends_where_the_test_fires),
        cmocka_unit_test(holm_steps_down_and_never_falls),
        cmocka_unit_test(levels_follow_steps_and_not_noise),
        cmocka_unit_test(a_short_regression_that_was_undone_has_two_shifts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
