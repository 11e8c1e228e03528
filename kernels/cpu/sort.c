/*
 * A stable radix sort from the top digit. The first partition moves the input straight into the
 * output, and each bucket is then finished there as a leaf. Only a bucket too long for a leaf is
 * partitioned again, back and forth with the spare buffer. Every level takes at least 8 bits off
 * the range of ordinals, so the work is linear whatever the input. A range of bare keys goes to the
 * quicksort wherever that is faster.
 */
#include "sort.h"

#include "rows.h"

#include <omp.h>

/* Ranges at home take turns in the same spare, so that little of it is touched. */
static item_range part_of(const sorter *self, const item_range *whole, size_t begin, size_t end)
{
    enum { MOST_FETCHED_ITEMS = 1 << 17 }; /* more would push the present range out of L2 */
    const size_t count = end - begin;
    const bool fetches_next = is_home(whole) && self->threads == 1 && count <= MOST_FETCHED_ITEMS;
    return (item_range){items_from(self, whole->at, begin),
                        items_from(self, whole->home, begin),
                        items_from(self, whole->spare, is_home(whole) ? 0 : begin),
                        count,
                        .splits_left = whole->splits_left,
                        .next_bucket = fetches_next ? count * self->order.bytes : 0,
                        .is_bucket = true};
}

/* Joins neighbouring short buckets, so that a leaf is worth its set-up. */
static void merge_buckets(buckets *found)
{
    size_t merged = 0;
    for (size_t bucket = 1; bucket < found->count; bucket++) {
        const bool is_open = found->starts[bucket] > found->starts[merged];
        if (is_open && found->starts[bucket + 1] - found->starts[merged] > LEAF_GOAL)
            found->starts[++merged] = found->starts[bucket];
    }
    found->starts[merged + 1] = found->starts[found->count];
    found->count = merged + 1;
}

/* Longer buckets are sorted by all the threads. That balances the load and bounds the spare. */
static size_t longest_for_one_thread(const sorter *all_threads, size_t count)
{
    enum { SHARES_PER_THREAD = 8, CHEAP_SPARE_ITEMS = 1 << 17 };
    const size_t even = count / all_threads->threads;
    return larger(even / SHARES_PER_THREAD, smaller(even, CHEAP_SPARE_ITEMS));
}

static void sort_short_buckets(const sorter *all_threads, const item_range *whole,
                               const buckets *found, size_t longest)
{
#pragma omp parallel for num_threads(all_threads->threads) schedule(dynamic)
    for (size_t bucket = 0; bucket < found->count; bucket++) {
        const size_t thread = (size_t)omp_get_thread_num();
        const sorter alone = on_one_thread(all_threads, thread);
        item_range part =
            part_of(all_threads, whole, found->starts[bucket], found->starts[bucket + 1]);
        if (is_home(whole))
            part.spare = items_from(all_threads, whole->spare, thread * longest);
        if (part.count <= longest)
            sort_range(&alone, part);
    }
}

static void sort_buckets(const sorter *self, const item_range *whole, const buckets *found)
{
    size_t longest = 0;
    if (self->threads > 1) {
        longest = longest_for_one_thread(self, whole->count);
        sort_short_buckets(self, whole, found, longest);
    }
    for (size_t bucket = 0; bucket < found->count; bucket++) {
        const item_range part =
            part_of(self, whole, found->starts[bucket], found->starts[bucket + 1]);
        if (part.count > longest)
            sort_range(self, part);
    }
}

static void bring_home(const sorter *self, const item_range *sorted)
{
#pragma omp parallel for num_threads(self->threads)
    for (size_t thread = 0; thread < self->threads; thread++) {
        const share own = share_of(self, sorted->count, thread);
        const item_range part = part_of(self, sorted, own.begin, own.end);
        copy_items(self, part.at, part.count, part.home);
    }
}

/* Bare keys with a bucket for each value need not be moved: their counts say it all. */
static void write_counted(const sorter *self, const buckets *found, char *keys)
{
    const size_t count = found->starts[found->count];
#pragma omp parallel for num_threads(self->threads)
    for (size_t thread = 0; thread < self->threads; thread++) {
        const share own = share_of(self, count, thread);
        for (size_t bucket = 0; bucket < found->count; bucket++) {
            const size_t begin = larger(found->starts[bucket], own.begin);
            const size_t end = smaller(found->starts[bucket + 1], own.end);
            if (begin < end)
                passes_of(self)->fill(keys + begin * self->order.bytes, end - begin,
                                      key_of(&self->order, found->digit.low + bucket));
        }
    }
}

/* Apart from sort_range, so that a leaf does not pay for this frame. */
__attribute__((noinline)) static void split_range(const sorter *self, item_range whole)
{
    buckets found;
    count_buckets(self, whole.at.keys, whole.count, &found);
    if (found.count == 1 && is_home(&whole))
        return;
    if (found.digit.shift == 0 && !self->value_bytes) {
        write_counted(self, &found, whole.home.keys);
        return;
    }

    const items target = is_home(&whole) ? whole.spare : whole.home;
    scatter_items(self, whole.at, whole.count, &found, target);
    whole.at = target;
    if (found.digit.shift > 0) {
        merge_buckets(&found);
        sort_buckets(self, &whole, &found);
    } else if (!is_home(&whole)) {
        bring_home(self, &whole);
    }
}

void sort_range(const sorter *self, item_range whole)
{
    const sorter alone = on_one_thread(self, 0);
    const bool is_alone = self->threads == 1 || whole.count < FEWEST_PARALLEL_ITEMS;
    if (is_alone && sort_by_pivots(&alone, &whole))
        return;
    if (whole.count <= LEAF_ITEMS)
        sort_leaf(&alone, whole.at, whole.count, whole.home);
    else
        split_range(is_alone ? &alone : self, whole);
}

void sort_items(const sorter *self, items from, size_t count, items to, items spare)
{
    enum { MOST_UNCHECKED_ITEMS = 256 }; /* the sample would add too much to one network */
    if (count == 0 || (count > MOST_UNCHECKED_ITEMS && copy_if_sorted(self, from, count, to)))
        return;
    if (self->order.bytes == sizeof(uint16_t) && !self->value_bytes && count <= UINT32_MAX)
        sort_short_keys(self, from.keys, count, to.keys);
    else
        sort_whole(self, from, count, to, spare);
    if (self->order.infinity && self->order.by_bits)
        restore_float_ties(self, from.keys, count, to.keys);
}
