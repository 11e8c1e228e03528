/*
 * Sorts a range that fits the cache. Keys of every width become 32-bit words: the top bits of the
 * ordinal above the key's index, which makes the sort stable. A counting sort leaves each word
 * within a few places of its own, a sorting network finishes them, and the indices then fetch the
 * items.
 */
#include "insertion.h"
#include "rows.h"
#include "sort.h"

enum { WORD_BITS = 32, MOST_BIN_BITS = 14, EXPONENT_BIN_BITS = 3, BIN_MULTIPLE = 32 };

static void sort_crowd(const vector_code *code, uint32_t *words, uint32_t *spare, size_t count);

/* Sorts words that lie in low..high. */
static void sort_words(const vector_code *code, uint32_t *restrict words, uint32_t *restrict spare,
                       size_t count, uint32_t low, uint32_t high, unsigned extra_bits)
{
    /* Many words that span a byte get a bin for each value, which is faster than any network. */
    const bool counts_each = count > UINT8_MAX + 1 && high - low <= UINT8_MAX;
    if (count <= code->most_few && !counts_each) {
        code->sort_few(words, count);
        return;
    }
    /* A bin then averages an eighth to a quarter of the network's reach, and few are crowded. */
    const unsigned bin_bits =
        (unsigned)smaller(bit_width(count * 7 / 2 / code->reach) + extra_bits, MOST_BIN_BITS);
    const unsigned shift = counts_each ? 0 : shift_to_fit(high - low, bin_bits);
    const size_t bins = (((high - low) >> shift) / BIN_MULTIPLE + 1) * BIN_MULTIPLE;
    uint16_t counters[BIN_MULTIPLE + (1 << MOST_BIN_BITS)];
    uint16_t *ends = counters + BIN_MULTIPLE;
    memset(counters, 0, (BIN_MULTIPLE + bins) * sizeof *counters);

    code->spread(words, count, (word_format){low, shift, 0}, ends, bins, spare);

    if (shift == 0) {
        memcpy(words, spare, count * sizeof *words);
        return;
    }
    for (size_t bin = code->find_crowded(ends, 0, bins); bin < bins;
         bin = code->find_crowded(ends, bin + 1, bins)) {
        const size_t start = (ends - 1)[bin];
        sort_crowd(code, spare + start, words + start, ends[bin] - start);
    }
    code->settle(spare, count, words);
}

static void count_again(const vector_code *code, uint32_t *words, uint32_t *spare, size_t count)
{
    const ordinal_range range = passes_for(code, WORD_BYTES)->find_range(&word_order, words, count);
    sort_words(code, words, spare, count, (uint32_t)range.low, (uint32_t)range.high, 0);
}

/* Words that crowded once are likely to again, which no quicksort minds. `at` is `home` or `spare`.
 */
static void quicksort_words(const vector_code *code, const uint32_t *at, uint32_t *home,
                            uint32_t *spare, size_t count, unsigned splits_left)
{
    const pivot_passes *pivots = pivots_for(code, WORD_BYTES);
    for (; count > code->most_few && splits_left > 0; at = home) {
        const uint64_t pivot = pivots->choose_pivot(&word_order, at, count);
        const sides counts = pivots->split(&word_order, at, count, pivot, home, spare);
        const size_t after_start = count - counts.after;
        quicksort_words(code, spare, home + after_start, spare, counts.after, --splits_left);
        passes_for(code, WORD_BYTES)
            ->fill(home + counts.before, after_start - counts.before, pivot);
        count = counts.before;
    }
    if (count > code->most_few) {
        memmove(home, at, count * sizeof *home);
        count_again(code, home, spare, count);
    } else if (count > 0) {
        pivots->sort_few(&word_order, at, count, home);
    }
}

/* Words that share their top bits are often equal keys, which are in order already. */
static void sort_crowd(const vector_code *code, uint32_t *words, uint32_t *spare, size_t count)
{
    if (count <= code->most_few) {
        code->sort_few(words, count);
        return;
    }
    size_t in_order = 1;
    while (in_order < count && words[in_order - 1] <= words[in_order])
        in_order++;
    if (in_order == count)
        return;
    if (pivots_for(code, WORD_BYTES))
        quicksort_words(code, words, words, spare, count, 2 * bit_width(count));
    else
        count_again(code, words, spare, count);
}

/* A run that is sorted as a leaf of its own takes its own part of the words. */
static void sort_run(const sorter *self, items all, size_t start, size_t count)
{
    enum { MOST_INSERTED = 4 };
    const pivot_passes *pivots = pivots_for(self->code, self->order.bytes);
    items run = all;
    run.keys += start * self->order.bytes;
    if (self->value_bytes)
        run.values += start * self->value_bytes;
    if (count <= MOST_INSERTED) {
        FOR_WIDTHS(insert_each, self, self->order, UINT64_MAX, run, count);
    } else if (pivots && !self->value_bytes && count <= pivots->most_few) {
        pivots->sort_few(&self->order, run.keys, count, run.keys);
    } else {
        workspace space = *self->spaces;
        space.words += start;
        space.spare_words += start;
        const sorter of_run = {self->code, self->order, self->value_bytes, 1, &space};
        sort_leaf(&of_run, run, count, run);
    }
}

/*
 * Items whose words share their key bits are still in input order, so each such run is sorted.
 * Where ties are common they are mostly equal keys, and only the runs in which keys fall are.
 * Going backwards overwrites no flag or word that is yet to be read.
 */
static void break_ties(const sorter *self, items sorted, size_t count, unsigned index_bits)
{
    enum { KEYS_PER_RARE_TIE = 16 };
    const uint32_t *words = self->spaces->words;
    uint8_t *flags = (uint8_t *)self->spaces->spare_words;
    const size_t ties = self->code->flag_ties(words, count - 1, index_bits, flags);
    if (ties == 0)
        return;
    if (ties > count / KEYS_PER_RARE_TIE &&
        !passes_of(self)->flag_falls(&self->order, sorted.keys, count - 1, flags))
        return;
    size_t unsorted = count;
    for (const uint8_t *flag; unsorted > 1 && (flag = memrchr(flags, 1, unsorted - 1));) {
        size_t start = (size_t)(flag - flags);
        size_t end = start + 2;
        const uint32_t shared = words[start] >> index_bits;
        while (start > 0 && words[start - 1] >> index_bits == shared)
            start--;
        while (end < unsorted && words[end] >> index_bits == shared)
            end++;
        sort_run(self, sorted, start, end - start);
        unsorted = start;
    }
}

SPECIALISED void gather(size_t key_bytes, size_t value_bytes, items from, const uint32_t *words,
                        uint32_t index_mask, size_t count, items to)
{
#pragma GCC unroll 2
    for (size_t place = 0; place < count; place++) {
        const uint32_t index = words[place] & index_mask;
        store_element(to.keys, place, key_bytes, load_element(from.keys, index, key_bytes));
        if (value_bytes)
            store_element(to.values, place, value_bytes,
                          from.values ? load_element(from.values, index, value_bytes) : index);
    }
}

static unsigned extra_bin_bits(const sorter *self, ordinal_range range)
{
    return spans_exponents(&self->order, range.high - range.low) ? EXPONENT_BIN_BITS : 0;
}

/* Bare keys that span 32 bits or fewer need no index: the word is the key. */
static void sort_as_words(const sorter *self, items from, size_t count, ordinal_range range,
                          items to)
{
    const workspace *space = self->spaces;
    passes_of(self)->encode(&self->order, from.keys, count, (word_format){range.low, 0, 0},
                            space->words);
    sort_words(self->code, space->words, space->spare_words, count, 0,
               (uint32_t)(range.high - range.low), extra_bin_bits(self, range));
    passes_of(self)->decode(&self->order, space->words, count, range.low, to.keys);
}

static void sort_by_index(const sorter *self, items from, size_t count, ordinal_range range,
                          items to)
{
    const workspace *space = self->spaces;
    const uint64_t span = range.high - range.low;
    const unsigned index_bits = bit_width(count - 1);
    const uint32_t index_mask = (UINT32_C(1) << index_bits) - 1;
    const word_format format = {range.low, shift_to_fit(span, WORD_BITS - index_bits), index_bits};

    passes_of(self)->encode(&self->order, from.keys, count, format, space->words);
    if (span > 0)
        sort_words(self->code, space->words, space->spare_words, count, 0,
                   (uint32_t)(span >> format.shift) << index_bits | index_mask,
                   extra_bin_bits(self, range));

    if (from.keys == to.keys) {
        copy_items(self, from, count, space->copy);
        from = space->copy;
    }
    FOR_WIDTHS(gather, self, from, space->words, index_mask, count, to);
    if (format.shift > 0)
        break_ties(self, to, count, index_bits);
}

void sort_leaf(const sorter *self, items from, size_t count, items to)
{
    if (count == 0)
        return;
    const ordinal_range range = passes_of(self)->find_range(&self->order, from.keys, count);
    if (range.low == range.high && from.keys == to.keys)
        return;
    if (range.low == range.high && self->value_bytes == 0)
        copy_items(self, from, count, to);
    else if (self->value_bytes == 0 && range.high - range.low <= UINT32_MAX)
        sort_as_words(self, from, count, range, to);
    else
        sort_by_index(self, from, count, range, to);
}
