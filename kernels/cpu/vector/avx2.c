/* The vector code for AVX2. */
#include "code.h"

#include <immintrin.h>

#define CODE avx2_code
#define INTRINSIC(name) _mm256_##name

enum { LANES = 8 };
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

/* The other lanes hold the greatest word. */
SPECIALISED vector load_part(const uint32_t *words, size_t count)
{
    const vector wanted = first_lanes(count);
    return _mm256_blendv_epi8(_mm256_set1_epi32(-1),
                              _mm256_maskload_epi32((const int *)words, wanted), wanted);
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

SPECIALISED vector lesser(vector left, vector right)
{
    return _mm256_min_epu32(left, right);
}

SPECIALISED vector greater(vector left, vector right)
{
    return _mm256_max_epu32(left, right);
}

SPECIALISED vector reverse(vector words)
{
    return _mm256_permutevar8x32_epi32(words, _mm256_setr_epi32(7, 6, 5, 4, 3, 2, 1, 0));
}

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
    default:
        return reverse(words);
    }
}

/* Compares each lane with lane ^ pattern. The one with `upper_bit` set keeps the greater word. */
SPECIALISED vector exchange(vector words, int pattern, int upper_bit)
{
    const vector partners = partners_of(words, pattern);
    const vector low = lesser(words, partners);
    const vector high = greater(words, partners);
    if (upper_bit == 1)
        return _mm256_blend_epi32(low, high, 0xaa);
    return upper_bit == 2 ? _mm256_blend_epi32(low, high, 0xcc)
                          : _mm256_blend_epi32(low, high, 0xf0);
}

/* A bit for each lane whose two words differ only in the low bits. */
SPECIALISED unsigned lanes_tied(vector left, vector right, unsigned low_bits)
{
    const vector difference =
        _mm256_srlv_epi32(_mm256_xor_si256(left, right), _mm256_set1_epi32((int)low_bits));
    const vector tied = _mm256_cmpeq_epi32(difference, _mm256_setzero_si256());
    return (unsigned)_mm256_movemask_ps(_mm256_castsi256_ps(tied));
}

#include "networks.h"
#include "settle.h"
#include "table.h"
