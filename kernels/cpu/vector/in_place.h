/*
 * A split that needs no second array, for ranges that would push one out of the cache. It holds
 * a batch from each end in registers, which makes room to write there, and then always reads next
 * from the end that has less room.
 *
 * Part of pivots.h, after its load_batch and append.
 */
#include "code.h"

enum { HELD_VECTORS = 8, HELD_WORDS = HELD_VECTORS * LANES };

/* The words from `begin` to `end`. */
typedef struct word_span {
    size_t begin;
    size_t end;
} word_span;

/* Writes the keys at the two ends of the gap, and drops those that equal the pivot. */
SPECIALISED void close_gap(size_t bytes, const vector_order *order, vector keys,
                           vector pivot_ordinal, uint32_t *to, word_span *gap, bool is_whole)
{
    const vector ordinals = ordinals_of(bytes, order, keys);
    vector after = keys;
    const size_t words_before = pack_below(bytes, &keys, ordinals, pivot_ordinal, true);
    const size_t words_after = pack_below(bytes, &after, pivot_ordinal, ordinals, true);
    append(to + gap->begin, keys, words_before, is_whole);
    gap->begin += words_before;
    gap->end -= words_after;
    store_part(to + gap->end, after, words_after);
}

SPECIALISED void place_batch(size_t bytes, const vector_order *order, const vector *keys,
                             size_t vectors, vector pivot_ordinal, uint32_t *to, word_span *gap)
{
#pragma GCC unroll 8
    for (size_t step = 0; step < vectors; step++)
        close_gap(bytes, order, keys[step], pivot_ordinal, to, gap, true);
}

/* Takes `words` off the end of `unread` that is nearer the gap's, and gives their place. */
SPECIALISED const uint32_t *take_unread(const uint32_t *from, size_t words, word_span gap,
                                        word_span *unread)
{
    enum { AHEAD_WORDS = 4 * HELD_WORDS };
    const bool takes_first = unread->begin - gap.begin <= gap.end - unread->end;
    const size_t place = takes_first ? unread->begin : unread->end - words;
    if (takes_first)
        unread->begin += words;
    else
        unread->end -= words;
    if (unread->end - unread->begin > AHEAD_WORDS) {
        const uint32_t *ahead = from + (takes_first ? place + AHEAD_WORDS : place - AHEAD_WORDS);
#pragma GCC unroll 8
        for (size_t word = 0; word < words; word += LANES)
            __builtin_prefetch(ahead + word);
    }
    return from + place;
}

SPECIALISED sides split_words_in_place(size_t bytes, vector_order order, const uint32_t *from,
                                       size_t words, vector pivot, uint32_t *to)
{
    const vector pivot_ordinal = ordinals_of(bytes, &order, pivot);
    const size_t odd = words % LANES;
    const vector odd_keys = load_part(from, odd, pivot);
    word_span unread = {odd + HELD_WORDS, words - HELD_WORDS};
    vector first[HELD_VECTORS];
    vector last[HELD_VECTORS];
    load_batch(from + odd, HELD_VECTORS, first);
    load_batch(from + unread.end, HELD_VECTORS, last);

    word_span gap = {0, words};
    vector keys[HELD_VECTORS];
    while (unread.end - unread.begin >= HELD_WORDS) {
        load_batch(take_unread(from, HELD_WORDS, gap, &unread), HELD_VECTORS, keys);
        place_batch(bytes, &order, keys, HELD_VECTORS, pivot_ordinal, to, &gap);
    }
    while (unread.begin < unread.end) {
        load_batch(take_unread(from, LANES, gap, &unread), 1, keys);
        place_batch(bytes, &order, keys, 1, pivot_ordinal, to, &gap);
    }
    place_batch(bytes, &order, first, HELD_VECTORS, pivot_ordinal, to, &gap);
    place_batch(bytes, &order, last, HELD_VECTORS, pivot_ordinal, to, &gap);
    close_gap(bytes, &order, odd_keys, pivot_ordinal, to, &gap, false);
    return (sides){gap.begin / words_in(bytes), (words - gap.end) / words_in(bytes)};
}

SPECIALISED sides split_in_place_as(size_t bytes, const key_order *order, const void *keys,
                                    size_t count, uint64_t pivot, void *to)
{
    const vector_order wide = widen(bytes, order);
    const vector_order of_floats = {wide.flip, wide.ordinal_of_zero, true};
    const vector_order of_integers = {wide.flip, wide.ordinal_of_zero, false};
    const size_t words = count * words_in(bytes);
    const vector pivots = broadcast(bytes, pivot);
    return wide.is_float ? split_words_in_place(bytes, of_floats, keys, words, pivots, to)
                         : split_words_in_place(bytes, of_integers, keys, words, pivots, to);
}
