/*
 * Bare floats are sorted by their bits, which parts -0 from +0 and one NaN from another. Those are
 * ties, so where the output holds any, they are copied again from the input, in its order.
 */
#include "rows.h"
#include "sort.h"

enum { ZEROS, NANS, TIE_KINDS };

/* Ties are mostly rare, so a block this long is first counted, which needs no branches. */
enum { BLOCK_KEYS = 64 };

/* How many of the sorted keys come before `ordinal`. It halves without a branch. */
SPECIALISED size_t count_before(size_t bytes, key_order order, const char *sorted, size_t count,
                                uint64_t ordinal)
{
    size_t first = 0;
    order.bytes = bytes;
    for (; count > 1; count -= count / 2) {
        const uint64_t middle = ordinal_of(&order, load_element(sorted, first + count / 2, bytes));
        first += middle < ordinal ? count / 2 : 0;
    }
    return first + (ordinal_of(&order, load_element(sorted, first, bytes)) < ordinal);
}

static size_t place_of(const sorter *self, const char *sorted, size_t count, uint64_t ordinal)
{
    return FOR_WIDTH(count_before, self->order.bytes, self->order, sorted, count, ordinal);
}

static bool has_mixed_zeros(const sorter *self, const char *sorted, size_t count,
                            uint64_t first_zero)
{
    const size_t bytes = self->order.bytes;
    const size_t seam = place_of(self, sorted, count, first_zero + 1);
    return seam > 0 && seam < count &&
           ((load_element(sorted, seam - 1, bytes) | load_element(sorted, seam, bytes)) &
            last_ordinal(bytes) / 2) == 0;
}

static bool has_nan(const sorter *self, const char *sorted, size_t count)
{
    const key_order *order = &self->order;
    const uint64_t largest = load_element(sorted, order->flip ? 0 : count - 1, order->bytes);
    return (largest & last_ordinal(order->bytes) / 2) > order->infinity;
}

/* Copies the keys whose magnitude is one of the `span` from `least` on, without a branch. */
SPECIALISED void copy_block(size_t bytes, uint64_t least, uint64_t span, const char *from,
                            size_t count, char *to)
{
    _Alignas(uint64_t) char kept[BLOCK_KEYS * sizeof(uint64_t)];
    size_t end = 0;
#pragma GCC unroll 4
    for (size_t index = 0; index < count; index++) {
        const uint64_t key = load_element(from, index, bytes);
        store_element(kept, end, bytes, key);
        end += (key & last_ordinal(bytes) / 2) - least < span;
    }
    memcpy(to, kept, end * bytes);
}

static void copy_ties(const sorter *self, const char *from, share own, size_t *places, char *to)
{
    const size_t bytes = self->order.bytes;
    for (size_t first = own.begin; first < own.end; first += BLOCK_KEYS) {
        const size_t length = smaller(own.end - first, BLOCK_KEYS);
        const char *block = from + first * bytes;
        prefetch_ahead(block, length * bytes);
        const float_ties found = passes_of(self)->count_ties(self->order.infinity, block, length);
        if (to && found.zeros)
            FOR_WIDTH(copy_block, bytes, 0, 1, block, length, to + places[ZEROS] * bytes);
        if (to && found.nans)
            FOR_WIDTH(copy_block, bytes, self->order.infinity + 1, last_ordinal(bytes) / 2, block,
                      length, to + places[NANS] * bytes);
        places[ZEROS] += found.zeros;
        places[NANS] += found.nans;
    }
}

/* Each share's ties follow those of the shares before it. */
static void copy_ties_in_parallel(const sorter *self, const char *from, size_t count,
                                  size_t *places, char *to)
{
#pragma omp parallel for num_threads(self->threads) ordered schedule(static, 1)
    for (size_t thread = 0; thread < self->threads; thread++) {
        const share own = share_of(self, count, thread);
        size_t counts[TIE_KINDS] = {0};
        size_t starts[TIE_KINDS];
        copy_ties(self, from, own, counts, NULL);
#pragma omp ordered
        for (size_t kind = 0; kind < TIE_KINDS; kind++) {
            starts[kind] = places[kind];
            places[kind] += counts[kind];
        }
        copy_ties(self, from, own, starts, to);
    }
}

void restore_float_ties(const sorter *self, const char *from, size_t count, char *sorted)
{
    const key_order *order = &self->order;
    /* A look at one block is quicker than a search of the output, and need not wait for the sort.
     */
    if (count <= BLOCK_KEYS && !passes_of(self)->has_odd_float(order->infinity, from, count))
        return;
    const uint64_t negative_zero = last_ordinal(order->bytes) / 2 + 1;
    const uint64_t first_zero = ordinal_of(order, order->flip ? 0 : negative_zero);
    if (!has_nan(self, sorted, count) && !has_mixed_zeros(self, sorted, count, first_zero))
        return;
    size_t places[TIE_KINDS] = {
        [ZEROS] = place_of(self, sorted, count, first_zero),
        [NANS] =
            order->flip ? 0 : place_of(self, sorted, count, ordinal_of(order, order->infinity + 1)),
    };
    if (self->threads > 1 && count >= FEWEST_PARALLEL_ITEMS)
        copy_ties_in_parallel(self, from, count, places, sorted);
    else
        copy_ties(self, from, (share){0, count}, places, sorted);
}
