/* The vector code for AVX-512 (F, BW, DQ and VL). */
#include "code.h"

#include <immintrin.h>

#define CODE avx512_code
#define INTRINSIC(name) _mm512_##name

enum { LANES = 16 };
typedef __m512i vector;

SPECIALISED __mmask16 first_lanes(size_t count)
{
    return (__mmask16)((1U << count) - 1);
}

SPECIALISED vector load_whole(const uint32_t *words)
{
    return _mm512_loadu_si512(words);
}

/* The other lanes hold the greatest word. */
SPECIALISED vector load_part(const uint32_t *words, size_t count)
{
    return _mm512_mask_loadu_epi32(_mm512_set1_epi32(-1), first_lanes(count), words);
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

SPECIALISED vector lesser(vector left, vector right)
{
    return _mm512_min_epu32(left, right);
}

SPECIALISED vector greater(vector left, vector right)
{
    return _mm512_max_epu32(left, right);
}

SPECIALISED vector partners_of(vector words, int pattern)
{
    const vector lanes = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    switch (pattern) {
    case 1:
        return _mm512_shuffle_epi32(words, _MM_PERM_CDAB);
    case 2:
        return _mm512_shuffle_epi32(words, _MM_PERM_BADC);
    case 3:
        return _mm512_shuffle_epi32(words, _MM_PERM_ABCD);
    default:
        return _mm512_permutexvar_epi32(_mm512_xor_si512(lanes, _mm512_set1_epi32(pattern)), words);
    }
}

SPECIALISED vector reverse(vector words)
{
    return partners_of(words, LANES - 1);
}

/* Compares each lane with lane ^ pattern. The one with `upper_bit` set keeps the greater word. */
SPECIALISED vector exchange(vector words, int pattern, int upper_bit)
{
    static const __mmask16 upper_lanes[] = {[1] = 0xaaaa, [2] = 0xcccc, [4] = 0xf0f0, [8] = 0xff00};
    /* Intel runs 512-bit minima on one port, so the other word of a pair is found by XOR. */
    enum { XOR_OF_THREE = 0x96 };
    const vector partners = partners_of(words, pattern);
    return _mm512_mask_ternarylogic_epi32(lesser(words, partners), upper_lanes[upper_bit], words,
                                          partners, XOR_OF_THREE);
}

/* A bit for each lane whose two words differ only in the low bits. */
SPECIALISED unsigned lanes_tied(vector left, vector right, unsigned low_bits)
{
    return _mm512_testn_epi32_mask(_mm512_xor_si512(left, right),
                                   _mm512_set1_epi32((int)(UINT32_MAX << low_bits)));
}

#include "networks.h"
#include "settle.h"
#include "table.h"
