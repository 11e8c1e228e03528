/* The vector code for AVX-512 (F, BW, DQ and VL). */
#include "code.h"

#include <immintrin.h>

#define CODE avx512_code
#define MOST_BLOCKS 1 /* its registers hold enough keys to need no merges */
#define INTRINSIC(name) _mm512_##name

enum { LANES = 16, MOST_ROWS = 16 };
enum { MOST_UNSAMPLED_4 = 1 << 20, MOST_UNSAMPLED_8 = 1 << 18 };
enum { MOST_UNSAMPLED_FLOATS_4 = 1 << 22, MOST_UNSAMPLED_FLOATS_8 = 1 << 20 };
enum { PACKS_BOTH_SIDES = false, SPLITS_IN_PLACE = true };
typedef __m512i vector;

/* Intel runs 512-bit minima on one port, so the other key of a pair is found by XOR. */
enum { XOR_OF_THREE = 0x96 };

SPECIALISED vector lane_numbers(void)
{
    return _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
}

SPECIALISED __mmask16 first_lanes(size_t count)
{
    return (__mmask16)((1U << count) - 1);
}

SPECIALISED vector load_whole(const uint32_t *words)
{
    return _mm512_loadu_si512(words);
}

SPECIALISED vector load_part(const uint32_t *words, size_t count, vector others)
{
    return _mm512_mask_loadu_epi32(others, first_lanes(count), words);
}

SPECIALISED void store_whole(uint32_t *words, vector values)
{
    _mm512_storeu_si512(words, values);
}

SPECIALISED void store_part(uint32_t *words, vector values, size_t count)
{
    _mm512_mask_storeu_epi32(words, first_lanes(count), values);
}

/* Four words from every `stride`. */
SPECIALISED vector load_quads(const uint32_t *words, size_t stride)
{
    vector values = _mm512_broadcast_i32x4(_mm_loadu_si128((const __m128i *)words));
    values = _mm512_inserti32x4(values, _mm_loadu_si128((const __m128i *)(words + stride)), 1);
    values = _mm512_inserti32x4(values, _mm_loadu_si128((const __m128i *)(words + 2 * stride)), 2);
    return _mm512_inserti32x4(values, _mm_loadu_si128((const __m128i *)(words + 3 * stride)), 3);
}

SPECIALISED void store_quads(uint32_t *words, size_t stride, vector values)
{
    _mm_storeu_si128((__m128i *)words, _mm512_castsi512_si128(values));
    _mm_storeu_si128((__m128i *)(words + stride), _mm512_extracti32x4_epi32(values, 1));
    _mm_storeu_si128((__m128i *)(words + 2 * stride), _mm512_extracti32x4_epi32(values, 2));
    _mm_storeu_si128((__m128i *)(words + 3 * stride), _mm512_extracti32x4_epi32(values, 3));
}

SPECIALISED vector broadcast(size_t bytes, uint64_t key)
{
    return bytes == WORD_BYTES ? _mm512_set1_epi32((int)key) : _mm512_set1_epi64((long long)key);
}

/* Every bit is set in the keys whose top bit is. */
SPECIALISED vector spread_sign(size_t bytes, vector keys)
{
    return bytes == WORD_BYTES ? _mm512_srai_epi32(keys, 31) : _mm512_srai_epi64(keys, 63);
}

/* What ordinals must be XORed with before they are compared. */
SPECIALISED uint64_t comparison_flip(size_t bytes)
{
    (void)bytes;
    return 0;
}

SPECIALISED vector lesser(size_t bytes, vector left, vector right)
{
    return bytes == WORD_BYTES ? _mm512_min_epu32(left, right) : _mm512_min_epu64(left, right);
}

SPECIALISED void order_pair(size_t bytes, vector *low, vector *high)
{
    const vector least = lesser(bytes, *low, *high);
    *high = _mm512_ternarylogic_epi32(*high, *low, least, XOR_OF_THREE);
    *low = least;
}

/* Gives each lane the word of lane ^ pattern. */
SPECIALISED vector partners_of(vector words, int pattern)
{
    switch (pattern) {
    case 1:
        return _mm512_shuffle_epi32(words, _MM_PERM_CDAB);
    case 2:
        return _mm512_shuffle_epi32(words, _MM_PERM_BADC);
    case 3:
        return _mm512_shuffle_epi32(words, _MM_PERM_ABCD);
    default:
        return _mm512_permutexvar_epi32(lane_numbers() ^ _mm512_set1_epi32(pattern), words);
    }
}

/* The lanes whose number has `upper_bit` set keep the greater key, and the others the lesser. */
SPECIALISED vector keep_side(size_t bytes, vector own, vector partners, int upper_bit)
{
    static const __mmask16 upper_lanes[] = {[1] = 0xaaaa, [2] = 0xcccc, [4] = 0xf0f0, [8] = 0xff00};
    return _mm512_mask_ternarylogic_epi32(lesser(bytes, own, partners), upper_lanes[upper_bit], own,
                                          partners, XOR_OF_THREE);
}

/* Writes two vectors that take their keys from `even` and `odd` in turn. */
SPECIALISED void interleave(size_t bytes, vector even, vector odd, vector *to)
{
    const vector sources =
        bytes == WORD_BYTES
            ? _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23)
            : _mm512_setr_epi32(0, 1, 16, 17, 2, 3, 18, 19, 4, 5, 20, 21, 6, 7, 22, 23);
    to[0] = _mm512_permutex2var_epi32(even, sources, odd);
    to[1] = _mm512_permutex2var_epi32(even, sources | _mm512_set1_epi32(LANES / 2), odd);
}

/* Puts keys that run down the columns into the order of memory. */
SPECIALISED void columns_to_rows(size_t bytes, vector *rows, int count)
{
#pragma GCC unroll 4
    for (int joined = 1; joined < count; joined *= 2) {
        vector mixed[MOST_ROWS];
#pragma GCC unroll 8
        for (int row = 0; row < count / 2; row++)
            interleave(bytes, rows[row], rows[row + count / 2], &mixed[2 * row]);
#pragma GCC unroll 16
        for (int row = 0; row < count; row++)
            rows[row] = mixed[row];
    }
}

/* Moves the keys for which `left` < `right` is as `wanted` to the front, and counts their words. */
SPECIALISED size_t pack_below(size_t bytes, vector *keys, vector left, vector right, bool wanted)
{
    if (bytes == WORD_BYTES) {
        const __mmask16 below = _mm512_cmplt_epu32_mask(left, right);
        *keys = _mm512_mask_compress_epi32(*keys, wanted ? below : _knot_mask16(below), *keys);
        const size_t count = (size_t)__builtin_popcountll(below);
        return wanted ? count : LANES - count;
    }
    const __mmask8 below = _mm512_cmplt_epu64_mask(left, right);
    *keys = _mm512_mask_compress_epi64(*keys, wanted ? below : _knot_mask8(below), *keys);
    const size_t words = 2 * (size_t)__builtin_popcountll(below);
    return wanted ? words : LANES - words;
}

#include "networks.h"

#include "few.h"
#include "pivots.h"
#include "settle.h"
#include "table.h"
