/* The vector code for AVX2. */
#include "code.h"

#include <immintrin.h>

#define CODE avx2_code
#define MOST_BLOCKS 16 /* of MOST_ROWS vectors, which merges.h sorts in memory */
#define INTRINSIC(name) _mm256_##name

enum { LANES = 8, MOST_ROWS = 8 };
enum { MOST_UNSAMPLED_4 = 4096, MOST_UNSAMPLED_8 = 512 };
enum { MOST_UNSAMPLED_FLOATS_4 = MOST_UNSAMPLED_4, MOST_UNSAMPLED_FLOATS_8 = MOST_UNSAMPLED_8 };
enum { PACKS_BOTH_SIDES = true }; /* pack_below leaves the other keys at the back */
enum { SPLITS_IN_PLACE = false };
typedef __m256i vector;

SPECIALISED vector lane_numbers(void)
{
    return _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
}

SPECIALISED vector first_lanes(size_t count)
{
    return _mm256_cmpgt_epi32(_mm256_set1_epi32((int)count), lane_numbers());
}

SPECIALISED vector load_whole(const uint32_t *words)
{
    return _mm256_loadu_si256((const vector *)words);
}

SPECIALISED vector load_part(const uint32_t *words, size_t count, vector others)
{
    const vector wanted = first_lanes(count);
    return _mm256_blendv_epi8(others, _mm256_maskload_epi32((const int *)words, wanted), wanted);
}

SPECIALISED void store_whole(uint32_t *words, vector values)
{
    _mm256_storeu_si256((vector *)words, values);
}

SPECIALISED void store_part(uint32_t *words, vector values, size_t count)
{
    _mm256_maskstore_epi32((int *)words, first_lanes(count), values);
}

/* Four words from every `stride`. */
SPECIALISED vector load_quads(const uint32_t *words, size_t stride)
{
    return _mm256_loadu2_m128i((const __m128i *)(words + stride), (const __m128i *)words);
}

SPECIALISED void store_quads(uint32_t *words, size_t stride, vector values)
{
    _mm256_storeu2_m128i((__m128i *)(words + stride), (__m128i *)words, values);
}

SPECIALISED vector broadcast(size_t bytes, uint64_t key)
{
    return bytes == WORD_BYTES ? _mm256_set1_epi32((int)key) : _mm256_set1_epi64x((long long)key);
}

/* Every bit is set in the keys whose top bit is. */
SPECIALISED vector spread_sign(size_t bytes, vector keys)
{
    return bytes == WORD_BYTES ? _mm256_srai_epi32(keys, 31)
                               : _mm256_cmpgt_epi64(_mm256_setzero_si256(), keys);
}

/* What ordinals must be XORed with before they are compared: 8-byte lanes compare only as signed.
 */
SPECIALISED uint64_t comparison_flip(size_t bytes)
{
    return bytes == WORD_BYTES ? 0 : UINT64_C(1) << 63;
}

SPECIALISED void order_pair(size_t bytes, vector *low, vector *high)
{
    const vector both = *low ^ *high;
    if (bytes == WORD_BYTES) {
        const vector least = _mm256_min_epu32(*low, *high);
        *high = _mm256_max_epu32(*low, *high);
        *low = least;
    } else {
        const vector swap = both & _mm256_cmpgt_epi64(*low, *high);
        *low ^= swap;
        *high ^= swap;
    }
}

/* Gives each lane the word of lane ^ pattern. */
SPECIALISED vector partners_of(vector words, int pattern)
{
    switch (pattern) {
    case 1:
        return _mm256_shuffle_epi32(words, _MM_SHUFFLE(2, 3, 0, 1));
    case 2:
        return _mm256_shuffle_epi32(words, _MM_SHUFFLE(1, 0, 3, 2));
    case 3:
        return _mm256_shuffle_epi32(words, _MM_SHUFFLE(0, 1, 2, 3));
    case 4:
        return _mm256_permute2x128_si256(words, words, 1);
    case 6:
        return _mm256_permute4x64_epi64(words, _MM_SHUFFLE(0, 1, 2, 3));
    default:
        return _mm256_permutevar8x32_epi32(words, lane_numbers() ^ _mm256_set1_epi32(pattern));
    }
}

/* The lanes whose number has `upper_bit` set keep the greater key, and the others the lesser. */
SPECIALISED vector keep_side(size_t bytes, vector own, vector partners, int upper_bit)
{
    if (bytes != WORD_BYTES) {
        const vector bit = _mm256_set1_epi32(upper_bit);
        const vector is_upper = _mm256_cmpeq_epi32(lane_numbers() & bit, bit);
        return _mm256_blendv_epi8(own, partners, _mm256_cmpgt_epi64(own, partners) ^ is_upper);
    }
    order_pair(bytes, &own, &partners);
    if (upper_bit == 1)
        return _mm256_blend_epi32(own, partners, 0xaa);
    return upper_bit == 2 ? _mm256_blend_epi32(own, partners, 0xcc)
                          : _mm256_blend_epi32(own, partners, 0xf0);
}

SPECIALISED void trade_halves(vector *first, vector *second)
{
    const vector low = _mm256_inserti128_si256(*first, _mm256_castsi256_si128(*second), 1);
    *second = _mm256_permute2x128_si256(*first, *second, 0x31);
    *first = low;
}

SPECIALISED void zip_halves(size_t bytes, vector *first, vector *second)
{
    const vector low = bytes == WORD_BYTES ? _mm256_unpacklo_epi32(*first, *second)
                                           : _mm256_unpacklo_epi64(*first, *second);
    *second = bytes == WORD_BYTES ? _mm256_unpackhi_epi32(*first, *second)
                                  : _mm256_unpackhi_epi64(*first, *second);
    *first = low;
}

/* Puts keys that run down the columns into the order of memory. */
SPECIALISED void columns_to_rows(size_t bytes, vector *rows, int count)
{
    const int half_keys = bytes == WORD_BYTES ? LANES / 2 : LANES / 4;
    const int zipped = count < half_keys ? count : half_keys;
#pragma GCC unroll 2
    for (int distance = zipped / 2; distance > 0; distance /= 2) {
#pragma GCC unroll 8
        for (int row = 0; row < count; row++)
            if (!(row & distance))
                zip_halves(bytes, &rows[row], &rows[row + distance]);
    }
    /* Each half now holds neighbouring keys, and the lower halves hold the first of them. */
    vector halves[MOST_ROWS];
#pragma GCC unroll 8
    for (int row = 0; row < count; row++)
        halves[row % zipped * (count / zipped) + row / zipped] = rows[row];
#pragma GCC unroll 4
    for (int row = 0; row < count / 2; row++) {
        rows[row] = halves[2 * row];
        rows[row + count / 2] = halves[2 * row + 1];
        trade_halves(&rows[row], &rows[row + count / 2]);
    }
}

/* Sorts each of two bitonic vectors. Shuffles put the keys to be compared in different vectors. */
SPECIALISED void sort_bitonic_pair(size_t bytes, vector *first, vector *second)
{
    trade_halves(first, second);
#pragma GCC unroll 3
    for (size_t run = sizeof(vector); run > bytes; run /= 2) {
        order_pair(bytes, first, second);
        zip_halves(bytes, first, second);
    }
    trade_halves(first, second);
}

/* For each set of lanes, their numbers in order and then the other lanes', at four bits each. */
#define COUNT_BELOW(set, lane) __builtin_popcount((set) % (1 << (lane)))
#define PLACED(set, lane)                                                                          \
    ((uint32_t)(lane) << 4 * ((set) >> (lane)&1                                                    \
                                  ? COUNT_BELOW(set, lane)                                         \
                                  : COUNT_BELOW(set, LANES) + (lane)-COUNT_BELOW(set, lane)))
#define PACKING(set)                                                                               \
    (PLACED(set, 1) | PLACED(set, 2) | PLACED(set, 3) | PLACED(set, 4) | PLACED(set, 5) |          \
     PLACED(set, 6) | PLACED(set, 7))
#define PACKINGS_4(first)                                                                          \
    PACKING(first), PACKING((first) + 1), PACKING((first) + 2), PACKING((first) + 3)
#define PACKINGS_16(first)                                                                         \
    PACKINGS_4(first), PACKINGS_4((first) + 4), PACKINGS_4((first) + 8), PACKINGS_4((first) + 12)
#define PACKINGS_64(first)                                                                         \
    PACKINGS_16(first), PACKINGS_16((first) + 16), PACKINGS_16((first) + 32),                      \
        PACKINGS_16((first) + 48)
static const uint32_t packings[] = {PACKINGS_64(0), PACKINGS_64(64), PACKINGS_64(128),
                                    PACKINGS_64(192)};

/* Moves the keys for which `left` < `right` is as `wanted` to the front, and counts their words. */
SPECIALISED size_t pack_below(size_t bytes, vector *keys, vector left, vector right, bool wanted)
{
    const vector sign = _mm256_set1_epi32(INT32_MIN);
    const vector below = bytes == WORD_BYTES ? _mm256_cmpgt_epi32(right ^ sign, left ^ sign)
                                             : _mm256_cmpgt_epi64(right, left);
    const unsigned set =
        (unsigned)_mm256_movemask_ps(_mm256_castsi256_ps(below)) ^ (wanted ? 0 : (1U << LANES) - 1);
    const vector sources = _mm256_srlv_epi32(_mm256_set1_epi32((int)packings[set]),
                                             _mm256_slli_epi32(lane_numbers(), 2));
    *keys = _mm256_permutevar8x32_epi32(*keys, sources);
    return (size_t)__builtin_popcount(set);
}

#include "networks.h"

#include "few.h"
#include "pivots.h"
#include "settle.h"
#include "table.h"
