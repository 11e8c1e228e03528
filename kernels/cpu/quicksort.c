/*
 * A vector quicksort of bare 4- and 8-byte keys, for ranges that are short or that counting would
 * split unevenly. A split writes the keys before the pivot to the range's home and those after it
 * to the spare. The keys that equal it are only counted, so repeats cost little. With AVX-512, a
 * long range keeps both sides at home. With AVX2, keys that show no repeats are bisected, which
 * takes one shuffle for a vector and not two. Pivots come from a sample or, in a bucket of the
 * radix sort, from its bounds.
 */
#include "rows.h"
#include "sort.h"

enum {
    MOST_SAMPLED = 64,
    MANY_COPIES = 56,              /* of a key: dropping them then saves more than a network does */
    MOST_BISECTED_BYTES = 5 << 18, /* bisecting touches the whole spare, and does not prefetch */
    FEWEST_IN_PLACE_BYTES = 5 << 18, /* fewer fit in L2, and do better by keeping their order */
    FEWEST_COUNTED_WIDE = 1 << 15,   /* repeated integers that span over 32 bits */
    SIXTEENTHS = 16,
    CLOSE_PARTS = 16 /* neighbours in a leaf's sample are close within this part of an even gap */
};

/* What a sorted sample says of a range. */
typedef struct survey {
    uint64_t median;
    uint64_t span;
    size_t crowded_sixteenths; /* the share of neighbours that counting would leave together */
    bool has_repeats;
} survey;

/* Steps of the golden ratio spread a sample of any length over the range, and follow no period. */
static size_t sample_place(size_t step, size_t count)
{
    const uint64_t fraction = (uint32_t)((step + 1) * UINT32_C(0x9e3779b9));
    return fraction * (count >> 32) + (fraction * (uint32_t)count >> 32);
}

SPECIALISED survey survey_as(size_t bytes, key_order order, const pivot_passes *pivots,
                             const char *keys, size_t count)
{
    order.bytes = bytes;
    const size_t size = count > LEAF_GOAL ? MOST_SAMPLED : MOST_SAMPLED / 2;
    _Alignas(CACHE_LINE_BYTES) char sample[MOST_SAMPLED * sizeof(uint64_t)];
    for (size_t step = 0; step < size; step++)
        store_element(sample, step, bytes, load_element(keys, sample_place(step, count), bytes));
    pivots->sort_few(&order, sample, size, sample);

    uint64_t previous = ordinal_of(&order, load_element(sample, 0, bytes));
    const uint64_t span = ordinal_of(&order, load_element(sample, size - 1, bytes)) - previous;
    const uint64_t long_parts = order.infinity ? MOST_BUCKETS : MOST_BUCKETS / 4;
    const uint64_t close = span / (count > LEAF_ITEMS ? long_parts : size * CLOSE_PARTS);
    size_t crowded = 0;
    size_t repeats = 0;
    for (size_t step = 1; step < size; step++) {
        const uint64_t ordinal = ordinal_of(&order, load_element(sample, step, bytes));
        crowded += ordinal - previous <= close;
        repeats += ordinal == previous;
        previous = ordinal;
    }
    return (survey){load_element(sample, size / 2, bytes), span, crowded * SIXTEENTHS / size,
                    repeats > 0};
}

static bool is_better_split(const key_order *order, const pivot_passes *pivots,
                            const item_range *whole, survey found)
{
    const size_t count = whole->count;
    /* A leaf's words hold too little of a wide key to tell repeats from near misses. */
    if (count <= LEAF_ITEMS)
        return found.crowded_sixteenths >= 3 || (found.has_repeats && found.span > UINT32_MAX);
    /* So short a span is counted and never moved, however its keys crowd. */
    if (found.span > 0 && found.span < MOST_BUCKETS / 2)
        return false;
    /* A few bisections reach a leaf sooner than counting and scattering do. So do splits that drop
     * repeats, except that one count parts wide integers sooner if no split has begun. */
    const bool counts_well = found.span > UINT32_MAX && !order->infinity && !whole->has_repeats &&
                             count >= FEWEST_COUNTED_WIDE;
    if (found.has_repeats ? !counts_well
                          : pivots->bisect && count * order->bytes <= MOST_BISECTED_BYTES)
        return true;
    /* Floats crowd into a few exponents, but are even within each. */
    return found.crowded_sixteenths >= (order->infinity ? 6 : 2);
}

/* Floats that lie beyond the pivot, as seen from zero, are compared faster as integers. */
static sorter for_side(const sorter *self, uint64_t pivot, bool is_after)
{
    const key_order *order = &self->order;
    const uint64_t last = last_ordinal(order->bytes);
    const bool is_negative = pivot > last / 2;
    const bool is_larger = is_after == (order->flip == 0);
    sorter side = *self;
    if (order->infinity && (pivot & last / 2) <= order->infinity && is_larger != is_negative)
        side.order =
            (key_order){.bytes = order->bytes, .flip = order->flip ^ (is_negative ? last : 0)};
    return side;
}

static size_t most_unsampled(const pivot_passes *pivots, const item_range *range)
{
    return range->splits_longer ? pivots->most_unsampled_floats : pivots->most_unsampled;
}

static void sort_side(const sorter *self, const pivot_passes *pivots, const item_range *side);

/* Whether most of a few keys equal the pivot. */
static bool is_common(const sorter *self, const item_range *whole, uint64_t pivot)
{
    enum { FEWEST_SIFTED = 512, LEADING = 4, SAMPLED = 8 };
    const size_t bytes = self->order.bytes;
    /* The leading keys are about to be read anyway, and rule out most ranges. */
    bool leads = false;
    for (size_t place = 0; whole->count >= FEWEST_SIFTED && place < LEADING; place++)
        leads |= load_element(whole->at.keys, place, bytes) == pivot;
    size_t equal = 0;
    for (size_t step = 0; leads && step < SAMPLED; step++)
        equal += load_element(whole->at.keys, sample_place(step, whole->count), bytes) == pivot;
    return equal >= SAMPLED * 3 / 4;
}

static void split_at(const sorter *self, const pivot_passes *pivots, const item_range *whole,
                     uint64_t pivot)
{
    const size_t bytes = self->order.bytes;
    char *home = whole->home.keys;
    const char *keys = whole->at.keys;
    size_t count = whole->count;
    if (load_element(keys, 0, bytes) == pivot && holds_one_key(self, keys, count)) {
        if (!is_home(whole))
            passes_of(self)->fill(home, count, pivot);
        return;
    }
    /* A common pivot is written in the same pass that sifts it out, and only the rest is split. */
    if (is_common(self, whole, pivot)) {
        count = pivots->sift(keys, count, pivot, home, whole->spare.keys);
        keys = whole->spare.keys;
    }
    const bool stays_home =
        pivots->split_in_place && count == whole->count && count * bytes >= FEWEST_IN_PLACE_BYTES;
    const sides counts =
        stays_home ? pivots->split_in_place(&self->order, keys, count, pivot, home)
                   : pivots->split(&self->order, keys, count, pivot, home, whole->spare.keys);
    const size_t after_start = whole->count - counts.after;

    /* The later side goes first, which frees the spare. */
    item_range side = *whole;
    side.splits_left--;
    side.is_bucket = false;
    side.pivot_copies = after_start - counts.before;
    side.home = items_from(self, whole->home, after_start);
    side.at = stays_home ? side.home : whole->spare;
    side.count = counts.after;
    const sorter after = for_side(self, pivot, true);
    sort_side(&after, pivots, &side);

    passes_of(self)->fill(home + counts.before * bytes, smaller(after_start, count) - counts.before,
                          pivot);

    side.at = side.home = whole->home;
    side.count = counts.before;
    const sorter before = for_side(self, pivot, false);
    sort_side(&before, pivots, &side);
}

/* Keys that equal the pivot go after it. Both sides lie in whichever array the range did not. */
static void bisect_at(const sorter *self, const pivot_passes *pivots, const item_range *whole,
                      uint64_t pivot)
{
    const items target = is_home(whole) ? whole->spare : whole->home;
    const size_t before =
        pivots->bisect(&self->order, whole->at.keys, whole->count, pivot, target.keys);
    item_range side = *whole;
    side.splits_left--;
    side.is_bucket = false;
    side.pivot_copies = 0;
    side.at = target;
    side.count = before;
    const sorter of_before = for_side(self, pivot, false);
    sort_side(&of_before, pivots, &side);

    side.at = items_from(self, target, before);
    side.home = items_from(self, whole->home, before);
    side.spare = is_home(whole) ? side.at : whole->spare;
    side.count = whole->count - before;
    side.has_repeats = before == 0;
    const sorter of_after = for_side(self, pivot, true);
    sort_side(&of_after, pivots, &side);
}

static void partition(const sorter *self, const pivot_passes *pivots, const item_range *whole,
                      uint64_t pivot)
{
    if (pivots->bisect && !whole->has_repeats &&
        whole->count * self->order.bytes <= MOST_BISECTED_BYTES)
        bisect_at(self, pivots, whole, pivot);
    else
        split_at(self, pivots, whole, pivot);
}

/* A network leaves the memory idle, so it first asks for its part of the next bucket. */
static void sort_by_network(const sorter *self, const pivot_passes *pivots, const item_range *few)
{
    const size_t fetched_bytes = few->next_bucket ? few->count * self->order.bytes : 0;
    for (size_t line = 0; line < fetched_bytes; line += CACHE_LINE_BYTES)
        prefetch_far(few->home.keys + few->next_bucket + line);
    pivots->sort_few(&self->order, few->at.keys, few->count, few->home.keys);
}

/* A network that outgrows the registers is slower than partitions where keys repeat much. */
static void sort_short(const sorter *self, const pivot_passes *pivots, item_range side)
{
    const size_t repeats =
        pivots->count_repeats ? pivots->count_repeats(side.at.keys, side.count) : 0;
    side.has_repeats |= repeats > 0;
    /* So small a sample is believed only by half. */
    const size_t sampled_copies = repeats * side.count / SIXTEENTHS / 2;
    if (side.count <= pivots->most_few && larger(side.pivot_copies, sampled_copies) < MANY_COPIES)
        sort_by_network(self, pivots, &side);
    else
        partition(self, pivots, &side,
                  pivots->choose_pivot(&self->order, side.at.keys, side.count));
}

static void sort_side(const sorter *self, const pivot_passes *pivots, const item_range *side)
{
    if (side->count == 0)
        return;
    if (side->count <= pivots->most_at_once)
        sort_by_network(self, pivots, side);
    else if (side->count > larger(most_unsampled(pivots, side), LEAF_GOAL) ||
             side->splits_left == 0)
        sort_range(self, *side);
    else
        sort_short(self, pivots, *side);
}

/* Aims for sides that are a whole number of networks, nearly full, or of half networks. */
static uint64_t interpolate(const pivot_passes *pivots, ordinal_range bounds, size_t count)
{
    enum { FEW_NETWORKS = 4 };
    /* Long ranges leave more room, since each split may miss its aim by chance. */
    const size_t percent = count > FEW_NETWORKS * pivots->most_few ? 90 : 95;
    const size_t halves = (count - 1) / (pivots->most_few / 2 * percent / 100) + 1;
    return bounds.low + (bounds.high - bounds.low) / halves * ((halves + 2) / 4 * 2);
}

/* Even keys need no sample: their bounds say where to split. That stops at the first bad split. */
static void sort_even(const sorter *self, const pivot_passes *pivots, item_range part,
                      ordinal_range bounds)
{
    const size_t bytes = self->order.bytes;
    bool is_even = true;
    while (is_even && part.count > pivots->most_few) {
        const uint64_t ordinal = interpolate(pivots, bounds, part.count);
        const uint64_t pivot = key_of(&self->order, ordinal);
        const sides counts = pivots->halve(&self->order, part.at.keys, part.count, pivot,
                                           part.home.keys, part.spare.keys);
        const size_t after_start = part.count - counts.after;
        is_even = smaller(counts.before, counts.after) >= part.count / 5;

        item_range after = part;
        after.at = part.spare;
        after.home.keys += after_start * bytes;
        after.count = counts.after;
        if (is_even)
            sort_even(self, pivots, after, (ordinal_range){ordinal, bounds.high});
        else
            sort_side(self, pivots, &after);
        if (counts.before < after_start)
            passes_of(self)->fill(part.home.keys + counts.before * bytes,
                                  after_start - counts.before, pivot);
        part.at = part.home;
        part.count = counts.before;
        bounds.high = ordinal;
    }
    sort_side(self, pivots, &part);
}

static void sort_bucket(const sorter *self, const pivot_passes *pivots, const item_range *bucket)
{
    const ordinal_range bounds =
        passes_of(self)->find_range(&self->order, bucket->at.keys, bucket->count);
    if (bounds.high - bounds.low < bucket->count)
        sort_side(self, pivots, bucket); /* which gains from the repeats */
    else
        sort_even(self, pivots, *bucket, bounds);
}

bool sort_by_pivots(const sorter *self, const item_range *whole)
{
    const pivot_passes *pivots = pivots_for(self->code, self->order.bytes);
    if (!pivots || self->value_bytes || whole->splits_left == 0)
        return false;
    if (whole->count <= most_unsampled(pivots, whole)) {
        if (whole->is_bucket && whole->count > pivots->most_few)
            sort_bucket(self, pivots, whole);
        else
            sort_side(self, pivots, whole);
        return true;
    }
    const survey found =
        self->order.bytes == WORD_BYTES
            ? survey_as(WORD_BYTES, self->order, pivots, whole->at.keys, whole->count)
            : survey_as(sizeof(uint64_t), self->order, pivots, whole->at.keys, whole->count);
    item_range surveyed = *whole;
    /* Of keys that are not a bucket, only 8-byte integers are quicker in a leaf than bisected. */
    surveyed.keeps_splitting |= pivots->bisect && !whole->is_bucket &&
                                (self->order.infinity || self->order.bytes == WORD_BYTES) &&
                                whole->count * self->order.bytes <= MOST_BISECTED_BYTES;
    const bool skips_leaf = surveyed.keeps_splitting && whole->count <= LEAF_ITEMS;
    if (!skips_leaf && !is_better_split(&self->order, pivots, whole, found))
        return false;
    surveyed.has_repeats = found.has_repeats;
    /* The parts of so long a row are even enough to count, unless its keys repeat. */
    surveyed.splits_longer &= found.has_repeats;
    partition(self, pivots, &surveyed, found.median);
    return true;
}
