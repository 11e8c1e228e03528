/*
 * A bitonic merge sort of whole blocks of vectors, for more ordinals than the registers hold. Its
 * branches depend only on the number of blocks, which need not be a power of two: the first half
 * is sorted downward and the second upward, so blocks missing at the end act as the greatest keys,
 * which no comparison would move. Downward is upward on complemented ordinals.
 *
 * Follows networks.h. The including file also defines broadcast and sort_bitonic_pair.
 */
#include "code.h"

typedef struct block {
    vector rows[MOST_ROWS];
} block;

SPECIALISED void order_blocks(size_t bytes, block *low, block *high)
{
#pragma GCC unroll 8
    for (int row = 0; row < MOST_ROWS; row++) {
        vector lesser = low->rows[row];
        vector greater = high->rows[row];
        order_pair(bytes, &lesser, &greater);
        low->rows[row] = lesser;
        high->rows[row] = greater;
    }
}

SPECIALISED void copy_rows(const vector *from, vector flip, vector *to)
{
#pragma GCC unroll 8
    for (int row = 0; row < MOST_ROWS; row++)
        to[row] = from[row] ^ flip;
}

SPECIALISED void sort_bitonic_block(size_t bytes, block *keys, vector flip)
{
    vector rows[MOST_ROWS];
    copy_rows(keys->rows, broadcast(bytes, 0), rows);
    sort_bitonic_columns(bytes, rows, MOST_ROWS);
#pragma GCC unroll 4
    for (int row = 0; row < MOST_ROWS; row += 2)
        sort_bitonic_pair(bytes, &rows[row], &rows[row + 1]);
    copy_rows(rows, flip, keys->rows);
}

SPECIALISED void merge_blocks(size_t bytes, block *blocks, size_t count, vector flip)
{
    for (size_t distance = (size_t)1 << (bit_width(count - 1) - 1); distance > 0; distance /= 2)
        for (size_t low = 0; low + distance < count; low = (low + distance + 1) & ~distance)
            order_blocks(bytes, &blocks[low], &blocks[low + distance]);
    for (size_t index = 0; index < count; index++)
        sort_bitonic_block(bytes, &blocks[index], flip);
}

SPECIALISED void sort_block(size_t bytes, block *keys, vector flip_in, vector flip_out)
{
    vector rows[MOST_ROWS];
    copy_rows(keys->rows, flip_in, rows);
    sort_rows(bytes, rows, MOST_ROWS);
    copy_rows(rows, flip_out, keys->rows);
}

/* The ordinals are complemented by `flip_in` as they come in, and by `flip_out` as they go out. */
#define DEFINE_SORT_BLOCKS(bytes)                                                                  \
    static void sort_blocks_##bytes(block *blocks, size_t count, vector flip_in, vector flip_out)  \
    {                                                                                              \
        if (count == 1) {                                                                          \
            sort_block(bytes, blocks, flip_in, flip_out);                                          \
            return;                                                                                \
        }                                                                                          \
        const vector none = broadcast(bytes, 0);                                                   \
        sort_blocks_##bytes(blocks, count / 2, ~flip_in, ~none);                                   \
        sort_blocks_##bytes(blocks + count / 2, count - count / 2, flip_in, none);                 \
        merge_blocks(bytes, blocks, count, flip_out);                                              \
    }
DEFINE_SORT_BLOCKS(4)
DEFINE_SORT_BLOCKS(8)
