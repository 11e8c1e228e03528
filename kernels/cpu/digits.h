/* What the two passes of a partition share. Each thread takes one share of the range. */
#ifndef SORTBENCH_KERNELS_CPU_DIGITS_H
#define SORTBENCH_KERNELS_CPU_DIGITS_H

#include "rows.h"
#include "sort.h"

enum { BLOCK_KEYS = 256 }; /* digits are made by vector code, this many at a time */

/* The scalar loops take this many keys in a stride, and prefetch once for each: bursts stall. */
enum { STRIDE_KEYS = 8 };

/* Ordered input mostly does. Taken one by one, such keys would each wait for the same counter. */
static inline bool stride_shares_digit(const uint32_t *digits)
{
    if (__builtin_expect(digits[0] != digits[STRIDE_KEYS - 1], 1))
        return false;
    uint32_t differences = 0;
    for (size_t step = 1; step < STRIDE_KEYS - 1; step++)
        differences |= digits[step] ^ digits[0];
    return differences == 0;
}

/* Makes the digits of the block that starts at `first`, and returns its length. */
static inline size_t make_digits(const sorter *self, const char *keys, size_t first, size_t end,
                                 word_format digit, uint32_t *digits)
{
    const size_t length = smaller(end - first, BLOCK_KEYS);
    passes_of(self)->encode(&self->order, keys + first * self->order.bytes, length, digit, digits);
    return length;
}

SPECIALISED void add_to(void *counts, size_t digit, size_t counter_bytes, size_t more)
{
    store_element(counts, digit, counter_bytes, load_element(counts, digit, counter_bytes) + more);
}

/* Adds up the digits of a share in counters that are `counter_bytes` wide. */
SPECIALISED void count_digits(size_t counter_bytes, const sorter *self, const char *keys, share own,
                              word_format digit, void *counts)
{
    const size_t bytes = self->order.bytes;
    uint32_t digits[BLOCK_KEYS];
    for (size_t first = own.begin; first < own.end; first += BLOCK_KEYS) {
        const size_t length = make_digits(self, keys, first, own.end, digit, digits);
        size_t done = 0;
        for (; done + STRIDE_KEYS <= length; done += STRIDE_KEYS) {
            prefetch_far(keys + (first + done) * bytes + PREFETCH_BYTES);
            if (stride_shares_digit(digits + done))
                add_to(counts, digits[done], counter_bytes, STRIDE_KEYS);
            else
                for (size_t step = 0; step < STRIDE_KEYS; step++)
                    add_to(counts, digits[done + step], counter_bytes, 1);
        }
        for (; done < length; done++)
            add_to(counts, digits[done], counter_bytes, 1);
    }
}

#endif
