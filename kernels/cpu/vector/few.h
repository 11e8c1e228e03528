/*
 * Sorts a few bare 4- or 8-byte keys by networks.
 *
 * Follows networks.h. The including file also defines INTRINSIC, MOST_BLOCKS, the loads and stores,
 * broadcast, spread_sign and comparison_flip.
 */
#include "code.h"
#include "kernels/cpu/rows.h"

/* ordinal_of and key_of in vectors, for integers and for floats ordered by bits. */
typedef struct vector_order {
    vector flip;
    vector ordinal_of_zero;
    bool is_float;
} vector_order;

SPECIALISED vector_order widen(size_t bytes, const key_order *order)
{
    return (vector_order){broadcast(bytes, order->flip ^ comparison_flip(bytes)),
                          broadcast(bytes, order->infinity + 1), order->infinity != 0};
}

/* Turns a sign and a magnitude into a signed integer, and back. */
SPECIALISED vector mirror_negatives(size_t bytes, vector keys)
{
    return keys ^ (spread_sign(bytes, keys) & broadcast(bytes, last_ordinal(bytes) / 2));
}

SPECIALISED vector ordinals_of(size_t bytes, const vector_order *order, vector keys)
{
    if (!order->is_float)
        return keys ^ order->flip;
    const vector from_zero = mirror_negatives(bytes, keys);
    return order->flip ^
           (bytes == WORD_BYTES ? INTRINSIC(add_epi32)(from_zero, order->ordinal_of_zero)
                                : INTRINSIC(add_epi64)(from_zero, order->ordinal_of_zero));
}

SPECIALISED vector keys_of(size_t bytes, const vector_order *order, vector ordinals)
{
    const vector numbers = ordinals ^ order->flip;
    if (!order->is_float)
        return numbers;
    return mirror_negatives(bytes, bytes == WORD_BYTES
                                       ? INTRINSIC(sub_epi32)(numbers, order->ordinal_of_zero)
                                       : INTRINSIC(sub_epi64)(numbers, order->ordinal_of_zero));
}

/* The keys fill over half of the rows, and the last of all keys pads the rest. */
SPECIALISED void sort_in_rows(size_t bytes, const vector_order *order, const uint32_t *from,
                              size_t words, uint32_t *to, int count)
{
    const vector padding = keys_of(bytes, order, broadcast(bytes, ~comparison_flip(bytes)));
    vector rows[MOST_ROWS];
#pragma GCC unroll 16
    for (int row = 0; row < count; row++) {
        const size_t first = smaller((size_t)row * LANES, words);
        const vector keys = row < count / 2
                                ? load_whole(from + (size_t)row * LANES)
                                : load_part(from + first, smaller(words - first, LANES), padding);
        rows[row] = ordinals_of(bytes, order, keys);
    }
    sort_rows(bytes, rows, count);
#pragma GCC unroll 16
    for (int row = 0; row < count; row++) {
        const size_t first = (size_t)row * LANES;
        const vector keys = keys_of(bytes, order, rows[row]);
        if (row >= count / 2 && words - first <= LANES) {
            store_part(to + first, keys, words - first);
            return;
        }
        store_whole(to + first, keys);
    }
}

#if MOST_BLOCKS > 1
#include "merges.h"

/* The last vector of keys may overlap the one before, and the last of all ordinals pads the rest.
 */
SPECIALISED void sort_in_blocks(size_t bytes, vector_order order, const uint32_t *from,
                                size_t words, uint32_t *to)
{
    block blocks[MOST_BLOCKS];
    uint32_t *ordinals = (uint32_t *)blocks;
    const size_t count = (words - 1) / MOST_ROWS / LANES + 1;
    const size_t last = words - LANES;
    for (int row = 0; row < MOST_ROWS; row++)
        blocks[count - 1].rows[row] = broadcast(bytes, ~comparison_flip(bytes));
    for (size_t word = 0; word < last; word += LANES)
        store_whole(ordinals + word, ordinals_of(bytes, &order, load_whole(from + word)));
    store_whole(ordinals + last, ordinals_of(bytes, &order, load_whole(from + last)));
    const vector none = broadcast(bytes, 0);
    (bytes == WORD_BYTES ? sort_blocks_4 : sort_blocks_8)(blocks, count, none, none);
    for (size_t word = 0; word < last; word += LANES)
        store_whole(to + word, keys_of(bytes, &order, load_whole(ordinals + word)));
    store_whole(to + last, keys_of(bytes, &order, load_whole(ordinals + last)));
}
#endif

SPECIALISED void sort_few_as(size_t bytes, const key_order *order, const void *keys, size_t count,
                             void *to)
{
    const vector_order wide = widen(bytes, order);
    const size_t words = count * words_in(bytes);
    if (words <= LANES)
        sort_in_rows(bytes, &wide, keys, words, to, 1);
    else if (words <= 2 * LANES)
        sort_in_rows(bytes, &wide, keys, words, to, 2);
    else if (words <= 4 * LANES)
        sort_in_rows(bytes, &wide, keys, words, to, 4);
    else if (words <= 8 * LANES)
        sort_in_rows(bytes, &wide, keys, words, to, 8);
    else
#if MOST_BLOCKS > 1
        sort_in_blocks(bytes, wide, keys, words, to);
#else
        sort_in_rows(bytes, &wide, keys, words, to, MOST_ROWS);
#endif
}
