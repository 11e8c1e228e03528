/*
 * Finishes a counting sort whose bins hold at most REACH + 1 words. Such a bin lies within two
 * neighbouring runs of REACH, so it is enough to sort each run and merge it with the one before.
 * Each lane does that along a stripe of its own, which needs no shuffles between comparisons.
 *
 * Follows networks.h. The including file also defines INTRINSIC, load_quads and store_quads.
 */
#include "code.h"

enum { REACH = 8, QUAD = 4 };

/* Takes two sorted vectors, and leaves the lesser half in `low`. */
SPECIALISED void merge(vector *low, vector *high)
{
    *high = partners_of(*high, LANES - 1);
    order_pair(WORD_BYTES, low, high);
    *low = sort_bitonic(WORD_BYTES, *low, LANES);
    *high = sort_bitonic(WORD_BYTES, *high, LANES);
}

/* Transposes the 4 x 4 words in each 128 bits of four vectors. */
SPECIALISED void transpose_quads(vector *words)
{
    const vector low_pairs[] = {INTRINSIC(unpacklo_epi32)(words[0], words[1]),
                                INTRINSIC(unpacklo_epi32)(words[2], words[3])};
    const vector high_pairs[] = {INTRINSIC(unpackhi_epi32)(words[0], words[1]),
                                 INTRINSIC(unpackhi_epi32)(words[2], words[3])};
    words[0] = INTRINSIC(unpacklo_epi64)(low_pairs[0], low_pairs[1]);
    words[1] = INTRINSIC(unpackhi_epi64)(low_pairs[0], low_pairs[1]);
    words[2] = INTRINSIC(unpacklo_epi64)(high_pairs[0], high_pairs[1]);
    words[3] = INTRINSIC(unpackhi_epi64)(high_pairs[0], high_pairs[1]);
}

/* Gives each lane the next REACH words of its stripe, sorted. */
SPECIALISED void load_runs(const uint32_t *from, size_t stripe, vector *words)
{
#pragma GCC unroll 2
    for (size_t first = 0; first < REACH; first += QUAD) {
#pragma GCC unroll 4
        for (size_t lane = 0; lane < QUAD; lane++)
            words[first + lane] = load_quads(from + lane * stripe + first, QUAD * stripe);
        transpose_quads(words + first);
    }
    sort_columns(WORD_BYTES, words, REACH);
}

SPECIALISED void store_runs(uint32_t *to, size_t stripe, vector *words)
{
#pragma GCC unroll 2
    for (size_t first = 0; first < REACH; first += QUAD) {
        transpose_quads(words + first);
#pragma GCC unroll 4
        for (size_t lane = 0; lane < QUAD; lane++)
            store_quads(to + lane * stripe + first, QUAD * stripe, words[first + lane]);
    }
}

static void settle_stripes(const uint32_t *from, size_t stripe, uint32_t *to)
{
    vector window[2 * REACH];
    load_runs(from, stripe, window);
    for (size_t place = REACH; place < stripe; place += REACH) {
        load_runs(from + place, stripe, window + REACH);
        merge_columns(WORD_BYTES, window, 2 * REACH);
        store_runs(to + place - REACH, stripe, window);
#pragma GCC unroll 8
        for (size_t index = 0; index < REACH; index++)
            window[index] = window[REACH + index];
    }
    store_runs(to + stripe - REACH, stripe, window);

    for (uint32_t *seam = to + stripe; seam < to + LANES * stripe; seam += stripe) {
        vector before = load_whole(seam - LANES);
        vector after = load_whole(seam);
        merge(&before, &after);
        store_whole(seam - LANES, before);
        store_whole(seam, after);
    }
}

/* The same along one vector at a time, once `to` is sorted up to `place`. */
static void settle_rest(const uint32_t *from, size_t place, size_t count, uint32_t *to)
{
    const vector greatest = broadcast(WORD_BYTES, UINT32_MAX);
    vector held = load_whole(to + place - LANES);
    for (; place < count; place += LANES) {
        vector next = sort_vector(WORD_BYTES,
                                  load_part(from + place, smaller(count - place, LANES), greatest));
        merge(&held, &next);
        store_whole(to + place - LANES, held);
        held = next;
    }
    store_part(to + place - LANES, held, count + LANES - place);
}

static void settle(const uint32_t *from, size_t count, uint32_t *to)
{
    enum { SHORTEST_STRIPE = 24, CACHE_SET_WORDS = 256 };
    size_t stripe = count / LANES / REACH * REACH;
    if (stripe < SHORTEST_STRIPE) {
        store_whole(to, sort_vector(WORD_BYTES, load_whole(from)));
        settle_rest(from, LANES, count, to);
        return;
    }
    /* Stripes of a round length would compete for the same few cache sets. */
    if (stripe % CACHE_SET_WORDS == 0)
        stripe -= REACH;
    settle_stripes(from, stripe, to);
    settle_rest(from, LANES * stripe, count, to);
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
