/* The keys of applications have the shapes that the manual states, and the same bits everywhere. */
#include "unit.h"

#include "base/memory.h"
#include "base/random.h"
#include "input/generate.h"
#include "input/variates.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

enum { COUNT = 151936 };
static uint64_t keys[COUNT];
static double reals[COUNT];

#define assert_near(value, expected, tolerance)                                                    \
    assert_true(fabs((double)(value) - (expected)) < (tolerance))

/* Widens the keys' bits into `keys`, and f32 or f64 values into `reals`. */
static void generate(const char *dist, sb_dtype dtype, uint64_t n)
{
    static uint64_t storage[COUNT];
    const sb_case subject = {SB_OP_SORT, dtype, 1, n, 1, n, .dist = dist};
    const sb_problem problem = sb_problem_of(&subject);
    sb_error error;
    assert_true(sb_make_keys(&subject, &problem, NULL, 1, 0, storage, &error));
    for (size_t i = 0; i < n; i++) {
        keys[i] = sb_load(storage, i, sb_types[dtype].bytes);
        reals[i] = dtype == SB_F32 ? ((const float *)storage)[i] : ((const double *)storage)[i];
    }
}

static uint64_t varying_bits(void)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < COUNT; i++)
        bits |= keys[i] ^ keys[0];
    return bits;
}

static int compare_keys(const void *left, const void *right)
{
    return (*(const uint64_t *)left > *(const uint64_t *)right) -
           (*(const uint64_t *)left < *(const uint64_t *)right);
}

typedef struct census {
    size_t distinct;
    size_t most; /* of one value */
    size_t second_most;
} census;

/* Sorts the keys, and counts the values of their bits from `shift` up. */
static census take_census(int shift)
{
    qsort(keys, COUNT, sizeof *keys, compare_keys);
    census result = {0};
    for (size_t first = 0, end = 0; first < COUNT; first = end, result.distinct++) {
        while (end < COUNT && keys[end] >> shift == keys[first] >> shift)
            end++;
        result.second_most = SB_MAX(result.second_most, SB_MIN(result.most, end - first));
        result.most = SB_MAX(result.most, end - first);
    }
    return result;
}

TEST(the_bits_are_pinned_and_hold_no_nan)
{
    static const char *const dists[] = {"splat-depth",  "splat-tile",   "morton", "graph-edges",
                                        "timestamps",   "prices",       "tokens", "experts",
                                        "foreign-keys", "probabilities"};
    for (int threads = 1; threads <= 3; threads += 2) {
        omp_set_num_threads(threads);
        uint64_t digest = 0;
        for (size_t i = 0; i < SB_COUNT(dists); i++) {
            for (sb_dtype dtype = 0; dtype < SB_DTYPE_COUNT; dtype++) {
                const uint64_t n = dtype == SB_F64 ? 70000 : 1000; /* the first takes threads */
                generate(dists[i], dtype, n);
                size_t changes = 0;
                for (size_t j = 0; j < n; j++) {
                    digest = sb_random_at(digest, keys[j]);
                    changes += keys[j] != keys[0];
                    assert_false(sb_is_nan(&sb_types[dtype], keys[j]));
                }
                assert_true(changes > 0);
            }
        }
        assert_int_equal(digest, 0xd6f315b0e59bd558U);
    }
}

TEST(depths_tiles_and_codes_are_of_the_same_clustered_points)
{
    static uint64_t depths[COUNT];
    static uint64_t codes[COUNT];
    generate("splat-depth", SB_F32, COUNT);
    memcpy(depths, keys, sizeof keys);
    for (size_t i = 0; i < COUNT; i++)
        assert_true(reals[i] >= 0.5 && reals[i] < 40);

    generate("morton", SB_U64, COUNT);
    assert_int_equal(varying_bits(), UINT64_MAX >> 1);
    memcpy(codes, keys, sizeof keys);
    for (size_t i = 0; i < COUNT; i++) {
        uint64_t z = 0;
        for (int bit = 0; bit < 21; bit++)
            z |= (codes[i] >> 3 * bit & 1) << bit;
        float depth;
        memcpy(&depth, &(uint32_t){(uint32_t)depths[i]}, sizeof depth);
        assert_near(depth, 0.5 + 39.5 * (double)z / (1 << 21), 1e-4);
    }

    generate("morton", SB_U32, COUNT);
    for (size_t i = 0; i < COUNT; i++)
        assert_int_equal(keys[i], codes[i] >> 33);
    /* Points that filled the cube would be in nearly all of its 32^3 cells. */
    assert_in_range(take_census(15).distinct, 2000, 12000);

    generate("splat-tile", SB_U64, COUNT);
    for (size_t i = 0; i < COUNT; i++)
        assert_int_equal(keys[i] & UINT32_MAX, depths[i]);
    const census tiles = take_census(32);
    assert_in_range(tiles.distinct, 7500, 8160);
    assert_in_range(keys[COUNT - 1] >> 32, 8150, 8159);
    assert_true(tiles.most > 10 * COUNT / 8160);
}

TEST(edges_fall_in_quarters_as_in_rmat)
{
    static const double chances[] = {0.57, 0.19, 0.19, 0.05};
    generate("graph-edges", SB_U64, COUNT);
    assert_int_equal(varying_bits(), 0x003fffff003fffffU);
    for (int level = 0; level < 22; level++) {
        double shares[4] = {0};
        for (size_t i = 0; i < COUNT; i++)
            shares[(keys[i] >> (32 + level) & 1) * 2 + (keys[i] >> level & 1)] += 1.0 / COUNT;
        for (size_t quarter = 0; quarter < 4; quarter++)
            assert_near(shares[quarter], chances[quarter], 0.006);
    }
}

TEST(timestamps_span_a_day_in_microseconds)
{
    generate("timestamps", SB_I64, COUNT);
    assert_int_equal(varying_bits(), ((uint64_t)1 << 47) - 8);
    assert_true(take_census(0).distinct > COUNT - 5);
    assert_in_range(keys[COUNT - 1] - keys[0], 86300000000000U, 86400000000000U);
    for (size_t i = 0; i < COUNT; i++)
        assert_int_equal(keys[i] % 1000, 0);
}

TEST(prices_are_log_normal_hundredths)
{
    generate("prices", SB_F64, COUNT);
    double mean = 0;
    double variance = 0;
    for (size_t i = 0; i < COUNT; i++) {
        assert_true(reals[i] == round(100 * reals[i]) / 100);
        mean += log(reals[i] / 20) / COUNT;
        variance += pow(log(reals[i] / 20), 2) / COUNT;
    }
    assert_near(mean, 0, 0.01);
    assert_near(variance, 1, 0.02);
}

TEST(ids_have_their_ranges_and_frequencies)
{
    generate("tokens", SB_I32, COUNT);
    const census tokens = take_census(0);
    assert_near(tokens.most, COUNT / (log(151936) + 0.577), 400);
    assert_near((double)tokens.most / (double)tokens.second_most, 2, 0.1);
    assert_in_range(keys[COUNT - 1], 151900, 151935);
    /* With the common ids first, the median would be 300. */
    assert_in_range(keys[COUNT / 2], 50000, 100000);

    generate("experts", SB_I64, COUNT);
    assert_int_equal(take_census(0).distinct, 256);
    assert_int_equal(keys[COUNT - 1], 255);

    generate("foreign-keys", SB_I64, COUNT);
    assert_near(take_census(0).distinct, COUNT / 4. * (1 - exp(-4)), 150);
    assert_in_range(keys[COUNT - 1], COUNT / 4 - 5, COUNT / 4 - 1);
}

TEST(probabilities_are_a_softmax_of_bf16_logits)
{
    generate("probabilities", SB_F64, COUNT);
    double sum = 0;
    for (size_t i = 0; i < COUNT; i++) {
        sum += reals[i];
        int exponent;
        const double logit = log(reals[i] * COUNT) + 2.5 * 2.5 / 2;
        const double significand = 256 * frexp(logit, &exponent);
        assert_near(significand, round(significand), 1e-3);
    }
    assert_near(sum, 1, 0.2);
    assert_in_range(take_census(0).distinct, 2000, 4000);
}

TEST(the_exponential_agrees_with_libm)
{
    for (int step = -3000; step < 3000; step++)
        assert_near(sb_portable_exp(step / 77.) / exp(step / 77.), 1, 1e-13);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_bits_are_pinned_and_hold_no_nan),
        cmocka_unit_test(depths_tiles_and_codes_are_of_the_same_clustered_points),
        cmocka_unit_test(edges_fall_in_quarters_as_in_rmat),
        cmocka_unit_test(timestamps_span_a_day_in_microseconds),
        cmocka_unit_test(prices_are_log_normal_hundredths),
        cmocka_unit_test(ids_have_their_ranges_and_frequencies),
        cmocka_unit_test(probabilities_are_a_softmax_of_bf16_logits),
        cmocka_unit_test(the_exponential_agrees_with_libm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
