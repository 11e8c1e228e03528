/*
 * A stable radix sort from the top digit. The first partition moves the input straight into the
 * output, and each bucket is then finished there as a leaf. Only a bucket too long for a leaf is
 * partitioned again, back and forth with the spare buffer. Every level takes at least 8 bits off
 * the range of ranks, so the work is linear whatever the input.
 */
#include "sort.h"

#include "rows.h"

#include <omp.h>

/* A range in the midst of sorting. It lies `at` the input, at its home or in its spare. */
typedef struct range {
    items at;
    items home;
    items spare;
    size_t count;
} range;

static void sort_range(const sorter *self, range whole);

static bool is_home(const range *part)
{
    return part->at.keys == part->home.keys;
}

/* Ranges at home are sorted one after another in the same spare, so that little of it is touched.
 */
static range part_of(const sorter *self, const range *whole, size_t begin, size_t end)
{
    return (range){items_from(self, whole->at, begin), items_from(self, whole->home, begin),
                   items_from(self, whole->spare, is_home(whole) ? 0 : begin), end - begin};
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

/* Longer buckets are sorted by the whole team. That balances the load and bounds the spare. */
static size_t longest_for_one_thread(const sorter *team, size_t count)
{
    enum { SHARES_PER_THREAD = 8, CHEAP_SPARE_ITEMS = 1 << 17 };
    const size_t even = count / team->threads;
    return larger(even / SHARES_PER_THREAD, smaller(even, CHEAP_SPARE_ITEMS));
}

static void sort_short_buckets(const sorter *team, const range *whole, const buckets *found,
                               size_t longest)
{
#pragma omp parallel for num_threads(team->threads) schedule(dynamic)
    for (size_t bucket = 0; bucket < found->count; bucket++) {
        const size_t thread = (size_t)omp_get_thread_num();
        const sorter alone = on_one_thread(team, thread);
        range part = part_of(team, whole, found->starts[bucket], found->starts[bucket + 1]);
        if (is_home(whole))
            part.spare = items_from(team, whole->spare, thread * longest);
        if (part.count <= longest)
            sort_range(&alone, part);
    }
}

static void sort_buckets(const sorter *self, const range *whole, const buckets *found)
{
    size_t longest = 0;
    if (self->threads > 1) {
        longest = longest_for_one_thread(self, whole->count);
        sort_short_buckets(self, whole, found, longest);
    }
    for (size_t bucket = 0; bucket < found->count; bucket++) {
        const range part = part_of(self, whole, found->starts[bucket], found->starts[bucket + 1]);
        if (part.count > longest)
            sort_range(self, part);
    }
}

static void bring_home(const sorter *self, const range *sorted)
{
#pragma omp parallel for num_threads(self->threads)
    for (size_t thread = 0; thread < self->threads; thread++) {
        const share own = share_of(self, sorted->count, thread);
        const range part = part_of(self, sorted, own.begin, own.end);
        copy_items(self, part.at, part.count, part.home);
    }
}

SPECIALISED void fill(size_t bytes, char *keys, size_t begin, size_t end, uint64_t key)
{
    for (size_t place = begin; place < end; place++)
        store_element(keys, place, bytes, key);
}

/* Bare integers with a bucket for each value need not be moved: their counts say it all. */
static void write_counted(const sorter *self, const buckets *found, char *keys)
{
    const size_t count = found->starts[found->count];
#pragma omp parallel for num_threads(self->threads)
    for (size_t thread = 0; thread < self->threads; thread++) {
        const share own = share_of(self, count, thread);
        for (size_t bucket = 0; bucket < found->count; bucket++)
            FOR_WIDTH(fill, self->order.bytes, keys, larger(found->starts[bucket], own.begin),
                      smaller(found->starts[bucket + 1], own.end),
                      (found->digit.low + bucket) ^ self->order.flip);
    }
}

/* Apart from sort_range, so that a leaf does not pay for this frame. */
__attribute__((noinline)) static void split_range(const sorter *self, range whole)
{
    buckets found;
    count_buckets(self, whole.at.keys, whole.count, &found);
    if (found.count == 1 && is_home(&whole))
        return;
    if (found.digit.shift == 0 && !self->value_bytes && !self->order.infinity) {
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

static void sort_range(const sorter *self, range whole)
{
    const sorter alone = on_one_thread(self, 0);
    if (whole.count <= LEAF_ITEMS)
        sort_leaf(&alone, whole.at, whole.count, whole.home);
    else
        split_range(whole.count < FEWEST_TEAM_ITEMS ? &alone : self, whole);
}

void sort_items(const sorter *self, items from, size_t count, items to, items spare)
{
    sort_range(self, (range){from, to, spare, count});
}
