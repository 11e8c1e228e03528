/* What the two passes of a partition share. Each thread takes one share of the range. */
#ifndef SORTBENCH_KERNELS_CPU_DIGITS_H
#define SORTBENCH_KERNELS_CPU_DIGITS_H

#include "sort.h"

enum { BLOCK_KEYS = 256 }; /* digits are made by vector code, this many at a time */

/* Makes the digits of the block that starts at `first`, and returns its length. */
static inline size_t make_digits(const sorter *self, const char *keys, size_t first, size_t end,
                                 word_format digit, uint32_t *digits)
{
    const size_t length = smaller(end - first, BLOCK_KEYS);
    const char *block = keys + first * self->order.bytes;
    prefetch_ahead(block, length * self->order.bytes);
    passes_of(self)->encode(&self->order, block, length, digit, digits);
    return length;
}

#endif
