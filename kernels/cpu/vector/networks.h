/*
 * Bitonic networks over vectors of LANES words. The including file defines LANES, `vector`, and
 * load_whole, load_part, store_whole, store_part, lesser, greater, reverse, exchange and
 * lanes_tied.
 */
#include "code.h"

#include <immintrin.h>

enum {
    MOST_VECTORS = 64 / LANES, /* beyond that, a counting step is cheaper than merging each pair */
    MOST_FEW = MOST_VECTORS * LANES
};

/* Sorts each run of `span` lanes that rises and then falls, or is a rotation of such a run. */
SPECIALISED vector sort_bitonic(vector words, int span)
{
#pragma GCC unroll 4
    for (int distance = span / 2; distance > 0; distance /= 2)
        words = exchange(words, distance, distance);
    return words;
}

SPECIALISED vector sort_vector(vector words)
{
#pragma GCC unroll 4
    for (int span = 2; span <= LANES; span *= 2)
        words = sort_bitonic(exchange(words, span - 1, span / 2), span / 2);
    return words;
}

/* Takes two sorted vectors, and leaves the lesser half in `low`. */
SPECIALISED void merge(vector *low, vector *high)
{
    const vector falling = reverse(*high);
    *high = sort_bitonic(greater(*low, falling), LANES);
    *low = sort_bitonic(lesser(*low, falling), LANES);
}

static void sort_few(uint32_t *words, size_t count)
{
    vector sorted[MOST_VECTORS];
    const size_t last = (count - 1) / LANES;
    for (size_t index = 0; index <= last; index++)
        sorted[index] =
            sort_vector(load_part(words + index * LANES, smaller(count - index * LANES, LANES)));
    /* Odd-even transposition: the merges of one round do not wait for each other. */
    for (size_t round = 0; round <= last; round++)
        for (size_t index = round % 2; index < last; index += 2)
            merge(&sorted[index], &sorted[index + 1]);
    for (size_t index = 0; index < last; index++)
        store_whole(words + index * LANES, sorted[index]);
    store_part(words + last * LANES, sorted[last], count - last * LANES);
}

static void scan_counts(uint16_t *counts, size_t bins)
{
    const __m128i last_lane = _mm_set1_epi16(0x0f0e);
    __m128i total = _mm_setzero_si128();
    for (size_t bin = 0; bin < bins; bin += 8) {
        const __m128i own = _mm_loadu_si128((const __m128i *)(counts + bin));
        __m128i sums = _mm_add_epi16(own, _mm_slli_si128(own, 2));
        sums = _mm_add_epi16(sums, _mm_slli_si128(sums, 4));
        sums = _mm_add_epi16(sums, _mm_slli_si128(sums, 8));
        _mm_storeu_si128((__m128i *)(counts + bin), _mm_add_epi16(total, _mm_sub_epi16(sums, own)));
        total = _mm_add_epi16(total, _mm_shuffle_epi8(sums, last_lane));
    }
}

static size_t find_tie(const uint32_t *words, size_t place, size_t count, unsigned low_bits)
{
    for (; place + LANES < count; place += LANES) {
        const unsigned ties =
            lanes_tied(load_whole(words + place), load_whole(words + place + 1), low_bits);
        if (ties)
            return place + (size_t)__builtin_ctz(ties);
    }
    return find_tie_one_by_one(words, place, count, low_bits);
}
