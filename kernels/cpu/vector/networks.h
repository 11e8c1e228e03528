/*
 * Sorting networks over vectors of keys that are `bytes` wide, 4 or 8. Lanes, patterns and spans
 * always count 4-byte words. The including file defines LANES, MOST_ROWS, `vector`, order_pair,
 * partners_of, keep_side and columns_to_rows.
 */
#include "code.h"

#include <immintrin.h>

SPECIALISED int words_in(size_t bytes)
{
    return (int)(bytes / WORD_BYTES);
}

/* Sorts each run of `span` lanes that rises and then falls, or is a rotation of such a run. */
SPECIALISED vector sort_bitonic(size_t bytes, vector keys, int span)
{
#pragma GCC unroll 4
    for (int distance = span / 2; distance >= words_in(bytes); distance /= 2)
        keys = keep_side(bytes, keys, partners_of(keys, distance), distance);
    return keys;
}

/* Batcher's merge of the two sorted halves of `count` rows, in each column. */
SPECIALISED void merge_columns(size_t bytes, vector *rows, int count)
{
#pragma GCC unroll 4
    for (int distance = count / 2; distance > 0; distance /= 2) {
#pragma GCC unroll 16
        for (int row = 0; row < count - distance; row++)
            if (distance == count / 2 || (row & distance))
                order_pair(bytes, &rows[row], &rows[row + distance]);
    }
}

SPECIALISED void sort_columns(size_t bytes, vector *rows, int count)
{
    if (count == 1)
        return;
#pragma GCC unroll 8
    for (int end = 2; end <= count; end += 2) {
#pragma GCC unroll 4
        for (int span = 2; span <= count; span *= 2)
            if (end % span == 0)
                merge_columns(bytes, rows + end - span, span);
    }
}

SPECIALISED void sort_bitonic_columns(size_t bytes, vector *rows, int count)
{
#pragma GCC unroll 4
    for (int distance = count / 2; distance > 0; distance /= 2) {
#pragma GCC unroll 16
        for (int row = 0; row < count; row++)
            if (!(row & distance))
                order_pair(bytes, &rows[row], &rows[row + distance]);
    }
}

/* Merges the two halves of each `span` lanes, which are sorted down one column after another. */
SPECIALISED void merge_across(size_t bytes, vector *rows, int count, int span)
{
    const int mirror = span - words_in(bytes);
#pragma GCC unroll 8
    for (int row = 0; row < (count + 1) / 2; row++) {
        const vector top = rows[row];
        const vector bottom = rows[count - 1 - row];
        rows[row] = sort_bitonic(
            bytes, keep_side(bytes, top, partners_of(bottom, mirror), span / 2), span / 2);
        rows[count - 1 - row] = sort_bitonic(
            bytes, keep_side(bytes, bottom, partners_of(top, mirror), span / 2), span / 2);
    }
    sort_bitonic_columns(bytes, rows, count);
}

/* `count` is a power of two. Most comparisons are within a column, where they need no shuffle. */
SPECIALISED void sort_rows(size_t bytes, vector *rows, int count)
{
    sort_columns(bytes, rows, count);
#pragma GCC unroll 4
    for (int span = 2 * words_in(bytes); span <= LANES; span *= 2)
        merge_across(bytes, rows, count, span);
    columns_to_rows(bytes, rows, count);
}

SPECIALISED vector sort_vector(size_t bytes, vector keys)
{
    sort_rows(bytes, &keys, 1);
    return keys;
}
