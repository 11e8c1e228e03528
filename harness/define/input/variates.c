#include "input/variates.h"

#include "base/memory.h"
#include "base/random.h"

#include <math.h>

static double portable_log(double value)
{
    static const double series[] = {1. / 17, 1. / 15, 1. / 13, 1. / 11, 1. / 9,
                                    1. / 7,  1. / 5,  1. / 3,  1};
    int exponent;
    const double near_one = frexp(value, &exponent) * M_SQRT2;
    const double ratio = (near_one - 1) / (near_one + 1);
    double sum = 0;
    for (size_t i = 0; i < SB_COUNT(series); i++)
        sum = sum * (ratio * ratio) + series[i];
    return 2 * ratio * sum + (exponent - 0.5) * M_LN2;
}

/* Marsaglia's polar method. */
double sb_standard_normal(uint64_t state)
{
    for (;;) {
        const double x = (double)(int64_t)sb_random_next(&state) * 0x1p-63;
        const double y = (double)(int64_t)sb_random_next(&state) * 0x1p-63;
        const double square = x * x + y * y;
        if (square > 0 && square < 1)
            return x * sqrt(fabs(2 * portable_log(square) / square));
    }
}

double sb_portable_exp(double power)
{
    static const double reciprocals[] = {1. / 11, 1. / 10, 1. / 9, 1. / 8, 1. / 7, 1. / 6,
                                         1. / 5,  1. / 4,  1. / 3, 1. / 2, 1};
    const int exponent = (int)(power * M_LOG2E + (power < 0 ? -0.5 : 0.5));
    const double rest = power - exponent * M_LN2;
    double sum = 1;
    for (size_t i = 0; i < SB_COUNT(reciprocals); i++)
        sum = 1 + sum * (rest * reciprocals[i]);
    return ldexp(sum, exponent);
}

/* Picks an octave evenly and a value in it, then rejects. */
uint64_t sb_zipf(uint64_t state, uint64_t octaves)
{
    for (;;) {
        const uint64_t first = (uint64_t)1 << sb_below(sb_random_next(&state), octaves);
        const uint64_t value = first + sb_below(sb_random_next(&state), first);
        if (sb_below(sb_random_next(&state), value) < first)
            return value;
    }
}
