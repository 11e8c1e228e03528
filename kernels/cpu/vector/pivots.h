/*
 * The steps of a quicksort of bare 4- and 8-byte keys. Memory always holds the keys themselves,
 * and their ordinals exist only in registers.
 *
 * Follows few.h. The including file also defines pack_below, PACKS_BOTH_SIDES, SPLITS_IN_PLACE,
 * and MOST_UNSAMPLED for each width.
 */
#include "code.h"
#include "kernels/cpu/rows.h"

/* The median of the lanes' medians of three, from places that no round period lines up. */
SPECIALISED uint64_t choose_pivot_as(size_t bytes, const key_order *order, const void *keys,
                                     size_t count)
{
    const vector_order wide = widen(bytes, order);
    const size_t step = count * 21 / 128 * words_in(bytes);
    vector ordinals[3];
    for (size_t place = 0; place < 3; place++)
        ordinals[place] =
            ordinals_of(bytes, &wide, load_whole((const uint32_t *)keys + (2 * place + 1) * step));
    order_pair(bytes, &ordinals[0], &ordinals[1]);
    order_pair(bytes, &ordinals[1], &ordinals[2]);
    order_pair(bytes, &ordinals[0], &ordinals[1]);
    uint32_t sorted[LANES];
    store_whole(sorted, keys_of(bytes, &wide, sort_vector(bytes, ordinals[1])));
    uint64_t pivot = 0;
    memcpy(&pivot, sorted + LANES / 2, bytes);
    return pivot;
}

/* Compares four pairs of vectors, at distances that differ so that no period hides repeats. */
SPECIALISED size_t count_repeats_as(size_t bytes, const uint32_t *keys, size_t count)
{
    enum { PAIRS = 4, SIXTEENTHS = 16 };
    const size_t step = count * 21 / 128 * words_in(bytes);
    const vector zero = broadcast(bytes, comparison_flip(bytes));
    size_t equal_words = 0;
    for (size_t pair = 0; pair < PAIRS; pair++) {
        const uint32_t *first = keys + pair * step;
        vector differences =
            load_whole(first) ^ load_whole(first + 2 * step - pair * words_in(bytes)) ^ zero;
        equal_words += pack_below(bytes, &differences, zero, differences, false);
    }
    return equal_words * SIXTEENTHS / PAIRS / LANES;
}

/* Where a split writes next. */
typedef struct split_ends {
    uint32_t *before;
    uint32_t *after;
} split_ends;

enum { READ_AHEAD_BYTES = 2048, WRITE_AHEAD_BYTES = 512 };

SPECIALISED void prefetch_split(const uint32_t *from, split_ends ends, size_t bytes)
{
    for (size_t line = 0; line < bytes; line += CACHE_LINE_BYTES) {
        __builtin_prefetch((const char *)from + READ_AHEAD_BYTES + line);
        __builtin_prefetch((const char *)ends.before + WRITE_AHEAD_BYTES + line);
        __builtin_prefetch((const char *)ends.after + WRITE_AHEAD_BYTES + line);
    }
}

SPECIALISED void load_batch(const uint32_t *from, size_t vectors, vector *keys)
{
#pragma GCC unroll 8
    for (size_t step = 0; step < vectors; step++)
        keys[step] = load_whole(from + step * LANES);
}

/* A whole store is faster, and never reaches past the keys that have been read. */
SPECIALISED uint32_t *append(uint32_t *end, vector keys, size_t words, bool is_whole)
{
    if (is_whole)
        store_whole(end, keys);
    else
        store_part(end, keys, words);
    return end + words;
}

SPECIALISED split_ends split_vector(size_t bytes, const vector_order *order, vector keys,
                                    vector pivot_ordinal, split_ends ends, bool drops_ties,
                                    bool is_whole)
{
    const vector ordinals = ordinals_of(bytes, order, keys);
    vector before = keys;
    vector after = keys;
    const size_t words_before = pack_below(bytes, &before, ordinals, pivot_ordinal, true);
    const size_t words_after = drops_ties
                                   ? pack_below(bytes, &after, pivot_ordinal, ordinals, true)
                                   : pack_below(bytes, &after, ordinals, pivot_ordinal, false);
    return (split_ends){append(ends.before, before, words_before, is_whole),
                        append(ends.after, after, words_after, is_whole)};
}

SPECIALISED split_ends split_words(size_t bytes, vector_order order, const uint32_t *from,
                                   size_t words, vector pivot, split_ends ends, bool drops_ties)
{
    enum { BATCH = 4 };
    const vector pivot_ordinal = ordinals_of(bytes, &order, pivot);
    for (; words >= BATCH * LANES; words -= BATCH * LANES, from += BATCH * LANES) {
        if (words * WORD_BYTES > READ_AHEAD_BYTES)
            prefetch_split(from, ends, BATCH * sizeof(vector));
        vector keys[BATCH];
        load_batch(from, BATCH, keys);
#pragma GCC unroll 4
        for (size_t step = 0; step < BATCH; step++)
            ends = split_vector(bytes, &order, keys[step], pivot_ordinal, ends, drops_ties, true);
    }
    for (; words >= LANES; words -= LANES, from += LANES)
        ends = split_vector(bytes, &order, load_whole(from), pivot_ordinal, ends, drops_ties, true);
    return split_vector(bytes, &order, load_part(from, words, pivot), pivot_ordinal, ends, true,
                        false);
}

SPECIALISED sides split_as(size_t bytes, const key_order *order, const void *keys, size_t count,
                           uint64_t pivot, split_ends starts, bool drops_ties)
{
    const vector_order wide = widen(bytes, order);
    const vector_order of_floats = {wide.flip, wide.ordinal_of_zero, true};
    const vector_order of_integers = {wide.flip, wide.ordinal_of_zero, false};
    const size_t words = count * words_in(bytes);
    const vector pivots = broadcast(bytes, pivot);
    const split_ends ends =
        wide.is_float ? split_words(bytes, of_floats, keys, words, pivots, starts, drops_ties)
                      : split_words(bytes, of_integers, keys, words, pivots, starts, drops_ties);
    return (sides){(size_t)(ends.before - starts.before) / words_in(bytes),
                   (size_t)(ends.after - starts.after) / words_in(bytes)};
}

#include "in_place.h"

enum { BISECT_BATCH = 8 };

/*
 * One shuffle serves both ends, whose garbage falls in the gap between them. All the loads come
 * first, since a load may have to wait for the addresses of earlier stores.
 */
SPECIALISED size_t bisect_batch(size_t bytes, const vector_order *order, const uint32_t *from,
                                size_t vectors, vector pivot_ordinal, uint32_t *to,
                                uint32_t *gap_end, size_t before)
{
    vector keys[BISECT_BATCH];
    size_t counts[BISECT_BATCH];
#pragma GCC unroll 8
    for (size_t step = 0; step < vectors; step++) {
        keys[step] = load_whole(from + step * LANES);
        counts[step] = pack_below(bytes, &keys[step], ordinals_of(bytes, order, keys[step]),
                                  pivot_ordinal, true);
    }
#pragma GCC unroll 8
    for (size_t step = 0; step < vectors; step++) {
        store_whole(to + before, keys[step]);
        store_whole(gap_end + before - (step + 1) * LANES, keys[step]);
        before += counts[step];
    }
    return before;
}

SPECIALISED size_t bisect_words(size_t bytes, vector_order order, const uint32_t *from,
                                size_t words, vector pivot, uint32_t *to)
{
    const vector pivot_ordinal = ordinals_of(bytes, &order, pivot);
    /* The odd keys go first, so that the gap is always whole vectors. Padding packs behind them. */
    const size_t odd = words % LANES;
    vector keys = load_part(from, odd, pivot);
    size_t before = pack_below(bytes, &keys, ordinals_of(bytes, &order, keys), pivot_ordinal, true);
    store_whole(to, keys);
    store_part(to + words - odd, keys, odd);

    uint32_t *gap_end = to + words - odd; /* had every key so far gone after the pivot */
    size_t word = odd;
    for (; word + BISECT_BATCH * LANES <= words;
         word += BISECT_BATCH * LANES, gap_end -= BISECT_BATCH * LANES)
        before = bisect_batch(bytes, &order, from + word, BISECT_BATCH, pivot_ordinal, to, gap_end,
                              before);
    for (; word < words; word += LANES, gap_end -= LANES)
        before = bisect_batch(bytes, &order, from + word, 1, pivot_ordinal, to, gap_end, before);
    return before;
}

SPECIALISED size_t bisect_as(size_t bytes, const key_order *order, const void *keys, size_t count,
                             uint64_t pivot, void *to)
{
    const vector_order wide = widen(bytes, order);
    const vector_order of_floats = {wide.flip, wide.ordinal_of_zero, true};
    const vector_order of_integers = {wide.flip, wide.ordinal_of_zero, false};
    const size_t words = count * words_in(bytes);
    const vector pivots = broadcast(bytes, pivot);
    return (wide.is_float ? bisect_words(bytes, of_floats, keys, words, pivots, to)
                          : bisect_words(bytes, of_integers, keys, words, pivots, to)) /
           words_in(bytes);
}

SPECIALISED uint32_t *sift_vector(size_t bytes, vector keys, vector common, uint32_t *end,
                                  bool is_whole)
{
    const vector zero = broadcast(bytes, comparison_flip(bytes));
    const size_t words = pack_below(bytes, &keys, zero, keys ^ common ^ zero, true);
    return append(end, keys, words, is_whole);
}

SPECIALISED size_t sift_as(size_t bytes, const uint32_t *from, size_t count, uint64_t common,
                           uint32_t *filled, uint32_t *others)
{
    const vector commons = broadcast(bytes, common);
    const size_t words = count * words_in(bytes);
    uint32_t *end = others;
    size_t word = 0;
#pragma GCC unroll 2
    for (; word + LANES <= words; word += LANES) {
        __builtin_prefetch((const char *)(from + word) + READ_AHEAD_BYTES);
        __builtin_prefetch((const char *)(filled + word) + READ_AHEAD_BYTES);
        end = sift_vector(bytes, load_whole(from + word), commons, end, true);
        store_whole(filled + word, commons);
    }
    end = sift_vector(bytes, load_part(from + word, words - word, commons), commons, end, false);
    store_part(filled + word, commons, words - word);
    return (size_t)(end - others) / words_in(bytes);
}

enum { MOST_VECTORS_AT_ONCE = 16, MOST_FEW = MOST_BLOCKS * MOST_ROWS * LANES };

#define DEFINE_PIVOTS(bytes)                                                                       \
    static void sort_few_##bytes(const key_order *order, const void *keys, size_t count, void *to) \
    {                                                                                              \
        sort_few_as(bytes, order, keys, count, to);                                                \
    }                                                                                              \
    static uint64_t choose_pivot_##bytes(const key_order *order, const void *keys, size_t count)   \
    {                                                                                              \
        return choose_pivot_as(bytes, order, keys, count);                                         \
    }                                                                                              \
    static size_t count_repeats_##bytes(const void *keys, size_t count)                            \
    {                                                                                              \
        return count_repeats_as(bytes, keys, count);                                               \
    }                                                                                              \
    static sides split_##bytes(const key_order *order, const void *keys, size_t count,             \
                               uint64_t pivot, void *before, void *after)                          \
    {                                                                                              \
        return split_as(bytes, order, keys, count, pivot, (split_ends){before, after}, true);      \
    }                                                                                              \
    static sides halve_##bytes(const key_order *order, const void *keys, size_t count,             \
                               uint64_t pivot, void *before, void *after)                          \
    {                                                                                              \
        return split_as(bytes, order, keys, count, pivot, (split_ends){before, after}, false);     \
    }                                                                                              \
    static sides split_in_place_##bytes(const key_order *order, const void *keys, size_t count,    \
                                        uint64_t pivot, void *to)                                  \
    {                                                                                              \
        return split_in_place_as(bytes, order, keys, count, pivot, to);                            \
    }                                                                                              \
    static size_t sift_##bytes(const void *keys, size_t count, uint64_t common, void *filled,      \
                               void *others)                                                       \
    {                                                                                              \
        return sift_as(bytes, keys, count, common, filled, others);                                \
    }                                                                                              \
    static size_t bisect_##bytes(const key_order *order, const void *keys, size_t count,           \
                                 uint64_t pivot, void *to)                                         \
    {                                                                                              \
        return bisect_as(bytes, order, keys, count, pivot, to);                                    \
    }                                                                                              \
    static const pivot_passes pivots_##bytes = {                                                   \
        .most_few = MOST_FEW * WORD_BYTES / (bytes),                                               \
        .most_at_once = MOST_VECTORS_AT_ONCE * sizeof(vector) / (bytes),                           \
        .most_unsampled = MOST_UNSAMPLED_##bytes,                                                  \
        .most_unsampled_floats = MOST_UNSAMPLED_FLOATS_##bytes,                                    \
        .sort_few = sort_few_##bytes,                                                              \
        .choose_pivot = choose_pivot_##bytes,                                                      \
        .count_repeats = MOST_BLOCKS > 1 ? count_repeats_##bytes : NULL,                           \
        .split = split_##bytes,                                                                    \
        .halve = halve_##bytes,                                                                    \
        .split_in_place = SPLITS_IN_PLACE ? split_in_place_##bytes : NULL,                         \
        .sift = sift_##bytes,                                                                      \
        .bisect = PACKS_BOTH_SIDES ? bisect_##bytes : NULL}

DEFINE_PIVOTS(4);
DEFINE_PIVOTS(8);

#define PIVOTS                                                                                     \
    {                                                                                              \
        NULL, NULL, &pivots_4, &pivots_8                                                           \
    }

static void sort_few(uint32_t *words, size_t count)
{
    sort_few_4(&word_order, words, count, words);
}
