/* The stable sort behind cpu/auto, and the parts that top-k shares with it. */
#ifndef SORTBENCH_KERNELS_CPU_SORT_H
#define SORTBENCH_KERNELS_CPU_SORT_H

#include "order.h"
#include "vector/code.h"

#include <string.h>

enum {
    LEAF_ITEMS = 20480, /* with its words and counts, a leaf stays in L2 */
    LEAF_GOAL = 4096,   /* and one this long stays near L1 */
    MOST_DIGIT_BITS = 13,
    MOST_BUCKETS = 1 << MOST_DIGIT_BITS,
    SHORT_KEYS = 1 << 16,
    STREAM_LINE_BYTES = 128, /* two cache lines halve the branches that cannot be foreseen */
    FEWEST_STREAMED_ITEMS = 1 << 20, /* fewer stay in cache for the next step */
    FEWEST_COUNTED_ITEMS = 2048,     /* fewer are sorted faster than their buckets are summed */
    FEWEST_PARALLEL_ITEMS = 65536    /* fewer are sorted before the other threads have woken */
};

/* Keys, and the values that move with them. A source's NULL values stand for 0, 1, 2... */
typedef struct items {
    char *keys;
    char *values;
} items;

/* The line that is being filled for each bucket. */
typedef struct bucket_lines {
    char held[MOST_BUCKETS * STREAM_LINE_BYTES];
    uint32_t next[MOST_BUCKETS];     /* the place in `held` of the bucket's next element */
    uintptr_t goes_to[MOST_BUCKETS]; /* where the line belongs, which may be before the array */
} bucket_lines;

/* One thread's own memory. Each array has room for a leaf. */
typedef struct workspace {
    uint32_t *words;
    uint32_t *spare_words;
    items copy;
    size_t *cursors;          /* MOST_BUCKETS of them */
    uint32_t *ordinal_counts; /* SHORT_KEYS of them */
    bucket_lines *key_lines;
    bucket_lines *value_lines;
} workspace;

typedef struct sorter {
    const vector_code *code;
    key_order order;
    size_t value_bytes; /* 0 for bare keys */
    size_t threads;
    const workspace *spaces; /* one for each thread */
} sorter;

/* A range in the midst of sorting. It lies `at` the input, at its home or in its spare. */
typedef struct item_range {
    items at;
    items home;
    items spare;
    size_t count;
    unsigned splits_left; /* after so many pivots it is counted, which no input can slow down */
    size_t next_bucket;   /* bytes to keys that are worth fetching meanwhile, or 0 */
    size_t pivot_copies;  /* of the last pivot that was counted, as a guess at its other keys' */
    bool is_bucket;       /* so narrow a slice of the keys is usually even */
    bool keeps_splitting; /* its short parts are partitioned too, and never made leaves */
    bool splits_longer;   /* is partitioned up to `most_unsampled_floats` */
    bool has_repeats;     /* as far as a sample has shown */
} item_range;

static inline bool is_home(const item_range *part)
{
    return part->at.keys == part->home.keys;
}

/* A bucket holds the keys with one value of (ordinal - low) >> shift. */
typedef struct buckets {
    word_format digit;
    size_t count;
    size_t starts[MOST_BUCKETS + 1];
} buckets;

static inline const key_passes *passes_of(const sorter *self)
{
    return passes_for(self->code, self->order.bytes);
}

static inline sorter on_one_thread(const sorter *all_threads, size_t thread)
{
    return (sorter){all_threads->code, all_threads->order, all_threads->value_bytes, 1,
                    all_threads->spaces + thread};
}

/* The part of a range that one thread takes. */
typedef struct share {
    size_t begin;
    size_t end;
} share;

static inline share share_of(const sorter *self, size_t count, size_t thread)
{
    return (share){count * thread / self->threads, count * (thread + 1) / self->threads};
}

static inline items items_from(const sorter *self, items all, size_t first)
{
    return (items){all.keys + first * self->order.bytes,
                   all.values ? all.values + first * self->value_bytes : NULL};
}

static inline void copy_items(const sorter *self, items from, size_t count, items to)
{
    memcpy(to.keys, from.keys, count * self->order.bytes);
    if (from.values && to.values)
        memcpy(to.values, from.values, count * self->value_bytes);
}

static inline bool holds_one_key(const sorter *self, const char *keys, size_t count)
{
    return memcmp(keys, keys + self->order.bytes, (count - 1) * self->order.bytes) == 0;
}

/* Calls `loop(key_bytes, value_bytes, ...)` with both widths as constants. */
#define FOR_VALUE_WIDTH(loop, key_bytes, self, ...)                                                \
    ((self)->value_bytes == 0   ? loop(key_bytes, 0, __VA_ARGS__)                                  \
     : (self)->value_bytes == 4 ? loop(key_bytes, 4, __VA_ARGS__)                                  \
                                : loop(key_bytes, 8, __VA_ARGS__))
#define FOR_WIDTHS(loop, self, ...)                                                                \
    ((self)->order.bytes == 1   ? FOR_VALUE_WIDTH(loop, 1, self, __VA_ARGS__)                      \
     : (self)->order.bytes == 2 ? FOR_VALUE_WIDTH(loop, 2, self, __VA_ARGS__)                      \
     : (self)->order.bytes == 4 ? FOR_VALUE_WIDTH(loop, 4, self, __VA_ARGS__)                      \
                                : FOR_VALUE_WIDTH(loop, 8, self, __VA_ARGS__))

/* sort.c. `spare` has room for `count` items, and even keys touch little of it. */
void sort_items(const sorter *self, items from, size_t count, items to, items spare);
void sort_range(const sorter *self, item_range whole);

/* quicksort.c, on one thread. Where counting is faster, it does nothing and returns false. */
bool sort_by_pivots(const sorter *self, const item_range *whole);

/* presorted.c. For 8 or more items. If they are not in order, it gives false, having perhaps copied
 * some. */
bool copy_if_sorted(const sorter *self, items from, size_t count, items to);

/* short_keys.c. For up to UINT32_MAX bare 2-byte keys. */
void sort_short_keys(const sorter *self, const char *from, size_t count, char *to);

/* count.c and scatter.c. scatter_items must directly follow the count_buckets of the same keys. */
void count_buckets(const sorter *self, const char *keys, size_t count, buckets *found);
void scatter_items(const sorter *self, items from, size_t count, const buckets *found, items to);

/* ties.c. Finishes a sort of bare floats. */
void restore_float_ties(const sorter *self, const char *from, size_t count, char *sorted);

/* leaf.c. Sorts up to LEAF_ITEMS, in place if `from` is `to`. */
void sort_leaf(const sorter *self, items from, size_t count, items to);

/* One item or more. A few go straight to their sort, since setting up a range would take as long.
 */
static inline void sort_whole(const sorter *self, items from, size_t count, items to, items spare)
{
    const pivot_passes *pivots =
        self->value_bytes ? NULL : pivots_for(self->code, self->order.bytes);
    if (pivots && count <= pivots->most_at_once)
        pivots->sort_few(&self->order, from.keys, count, to.keys);
    else if (!pivots && count <= LEAF_ITEMS)
        sort_leaf(self, from, count, to);
    else
        sort_range(self, (item_range){from, to, spare, count, .splits_left = 2 * bit_width(count),
                                      .splits_longer = self->order.infinity != 0});
}

#endif
