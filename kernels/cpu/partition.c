/*
 * A stable partition on the top bits in which the ranks differ: one pass counts and one scatters.
 * Each thread takes one share of the range, with cursors of its own.
 */
#include "rows.h"
#include "sort.h"

enum {
    BLOCK_KEYS = 256, /* digits are made by vector code, this many at a time */
    SAMPLE_KEYS = 256,
    FEWEST_DIGIT_BITS = 8,  /* bounds the depth; small buckets are merged again */
    INTEGER_DIGIT_BITS = 11 /* more open cache lines than this no longer fit L2 */
};

typedef struct share {
    size_t begin;
    size_t end;
} share;

static share share_of(const sorter *self, size_t count, size_t thread)
{
    return (share){count * thread / self->threads, count * (thread + 1) / self->threads};
}

static rank_range find_range(const sorter *self, const char *keys, size_t count)
{
    /* Keys that span a quarter of their type gain too little from exact bounds to read them all. */
    const uint64_t last = last_rank(self->order.bytes);
    const rank_range sample =
        passes_of(self)->find_range(&self->order, keys, smaller(count, SAMPLE_KEYS));
    if (sample.high - sample.low > last / 4)
        return (rank_range){.low = 0, .high = last};

    uint64_t low = sample.low;
    uint64_t high = sample.high;
#pragma omp parallel for num_threads(self->threads) reduction(min : low) reduction(max : high)
    for (size_t thread = 0; thread < self->threads; thread++) {
        const share own = share_of(self, count, thread);
        const rank_range range = passes_of(self)->find_range(
            &self->order, keys + own.begin * self->order.bytes, own.end - own.begin);
        low = range.low < low ? range.low : low;
        high = range.high > high ? range.high : high;
    }
    return (rank_range){.low = low, .high = high};
}

static unsigned choose_digit_bits(const sorter *self, size_t count, uint64_t span)
{
    const size_t for_leaves = bit_width((count - 1) / LEAF_GOAL);
    /* Floats crowd into a few exponents, so most of their buckets stay empty. */
    const bool spans_exponents = self->order.infinity && span > last_rank(self->order.bytes) / 16;
    if (spans_exponents)
        return MOST_DIGIT_BITS;
    return (unsigned)smaller(larger(for_leaves, FEWEST_DIGIT_BITS), INTEGER_DIGIT_BITS);
}

static size_t make_digits(const sorter *self, const char *keys, size_t first, size_t end,
                          word_format digit, uint32_t *digits)
{
    const size_t length = smaller(end - first, BLOCK_KEYS);
    const char *block = keys + first * self->order.bytes;
    prefetch_ahead(block, length * self->order.bytes);
    passes_of(self)->encode(&self->order, block, length, digit, digits);
    return length;
}

static void count_share(const sorter *self, const char *keys, share own, const buckets *found,
                        size_t *counts)
{
    memset(counts, 0, found->count * sizeof *counts);
    uint32_t digits[BLOCK_KEYS];
    for (size_t first = own.begin; first < own.end; first += BLOCK_KEYS) {
        const size_t length = make_digits(self, keys, first, own.end, found->digit, digits);
#pragma GCC unroll 4
        for (size_t index = 0; index < length; index++)
            counts[digits[index]]++;
    }
}

void count_buckets(const sorter *self, const char *keys, size_t count, buckets *found)
{
    const rank_range range = find_range(self, keys, count);
    const uint64_t span = range.high - range.low;
    found->digit =
        (word_format){range.low, shift_to_fit(span, choose_digit_bits(self, count, span)), 0};
    found->count = (span >> found->digit.shift) + 1;

#pragma omp parallel for num_threads(self->threads)
    for (size_t thread = 0; thread < self->threads; thread++) {
        const share own = share_of(self, count, thread);
        if (span == 0)
            self->spaces[thread].cursors[0] = own.end - own.begin;
        else
            count_share(self, keys, own, found, self->spaces[thread].cursors);
    }

    size_t total = 0;
    for (size_t bucket = 0; bucket < found->count; bucket++) {
        found->starts[bucket] = total;
        for (size_t thread = 0; thread < self->threads; thread++) {
            size_t *cursor = &self->spaces[thread].cursors[bucket];
            const size_t keys_here = *cursor;
            *cursor = total;
            total += keys_here;
        }
    }
    found->starts[found->count] = total;
}

/* The hardware cannot follow so many streams, so each store asks for its stream's next line. */
SPECIALISED void store_ahead(char *array, size_t place, size_t bytes, uint64_t value)
{
    enum { LINE_BYTES = 64 };
    store_element(array, place, bytes, value);
    __builtin_prefetch(array + place * bytes + LINE_BYTES, 1, 2);
}

SPECIALISED void scatter_block(size_t key_bytes, size_t value_bytes, items from, size_t first,
                               size_t length, const uint32_t *digits, size_t *restrict cursors,
                               items to)
{
#pragma GCC unroll 2
    for (size_t index = first; index < first + length; index++) {
        const size_t place = cursors[digits[index - first]]++;
        store_ahead(to.keys, place, key_bytes, load_element(from.keys, index, key_bytes));
        if (value_bytes)
            store_ahead(to.values, place, value_bytes,
                        from.values ? load_element(from.values, index, value_bytes) : index);
    }
}

static void scatter_share(const sorter *self, items from, share own, word_format digit,
                          size_t *cursors, items to)
{
    uint32_t digits[BLOCK_KEYS];
    for (size_t first = own.begin; first < own.end; first += BLOCK_KEYS) {
        const size_t length = make_digits(self, from.keys, first, own.end, digit, digits);
        FOR_WIDTHS(scatter_block, self, from, first, length, digits, cursors, to);
    }
}

void scatter_items(const sorter *self, items from, size_t count, const buckets *found, items to)
{
#pragma omp parallel for num_threads(self->threads)
    for (size_t thread = 0; thread < self->threads; thread++)
        scatter_share(self, from, share_of(self, count, thread), found->digit,
                      self->spaces[thread].cursors, to);
}
