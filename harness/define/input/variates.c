#include "input/variates.h"

#include "base/memory.h"
#include "base/random.h"

#include <float.h>
#include <math.h>

/* For a value above 0 that is not subnormal. It has no calls, so that loops can use vectors. */
static double portable_log(double value)
{
    static const double series[] = {1. / 17, 1. / 15, 1. / 13, 1. / 11, 1. / 9,
                                    1. / 7,  1. / 5,  1. / 3,  1};
    enum { MANTISSA_BITS = DBL_MANT_DIG - 1, EXPONENT_OF_HALF = DBL_MAX_EXP - 2 };
    union {
        double value;
        uint64_t bits;
    } fraction = {value};
    const int exponent = (int)(fraction.bits >> MANTISSA_BITS) - EXPONENT_OF_HALF;
    fraction.bits -= (uint64_t)(int64_t)exponent << MANTISSA_BITS;
    const double near_one = fraction.value * M_SQRT2;
    const double ratio = (near_one - 1) / (near_one + 1);
    double sum = 0;
#pragma GCC unroll 9
    for (size_t i = 0; i < SB_COUNT(series); i++)
        sum = sum * (ratio * ratio) + series[i];
    return 2 * ratio * sum + (exponent - 0.5) * M_LN2;
}

/* Marsaglia's polar method. Each round draws again for the points outside the circle. */
void sb_standard_normals(const uint64_t *words, size_t count, double *normals)
{
    uint64_t states[SB_MOST_NORMALS];
    size_t places[SB_MOST_NORMALS];
    double squares[SB_MOST_NORMALS];
    for (size_t place = 0; place < count; place++) {
        states[place] = words[place];
        places[place] = place;
    }
    for (size_t left = count, outside = 0; left > 0; left = outside, outside = 0) {
        for (size_t i = 0; i < left; i++) {
            // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): outside is at most i
            const size_t place = places[outside] = places[i];
            const double x = (double)(int64_t)sb_random_next(&states[place]) * 0x1p-63;
            const double y = (double)(int64_t)sb_random_next(&states[place]) * 0x1p-63;
            normals[place] = x;
            squares[place] = x * x + y * y;
            outside += (squares[place] == 0) | (squares[place] >= 1);
        }
    }
#pragma omp simd
    for (size_t place = 0; place < count; place++)
        normals[place] *= sqrt(fabs(2 * portable_log(squares[place]) / squares[place]));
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
        const uint64_t first = (uint64_t)1 << sb_draw_below(octaves, &state);
        const uint64_t value = first + sb_draw_below(first, &state);
        if (sb_draw_below(value, &state) < first)
            return value;
    }
}
