/* Input that is in order already, equal keys included, is only copied. */
#include "rows.h"
#include "sort.h"

enum {
    FEWEST_CHECKED_ITEMS = 256, /* on fewer, the sample would add too much to a sort */
    SAMPLED_GAPS = 7,
    BLOCK_ITEMS = 256 /* memcpy takes longer blocks by an instruction that can be slow on Zen 3 */
};

SPECIALISED void number_items(size_t bytes, share block, char *values)
{
    for (size_t index = block.begin; index < block.end; index++)
        store_element(values, index, bytes, index);
}

/* Of evenly spaced keys, from the first to the last. */
SPECIALISED bool sample_rises(size_t bytes, key_order order, const char *keys, size_t count)
{
    order.bytes = bytes;
    uint64_t previous = 0;
    bool rises = true;
    for (size_t step = 0; step <= SAMPLED_GAPS; step++) {
        const uint64_t key = load_element(keys, (count - 1) * step / SAMPLED_GAPS, bytes);
        rises &= previous <= ordinal_of(&order, key);
        previous = ordinal_of(&order, key);
    }
    return rises;
}

/* Each key is compared with the next, so there must be one after the share. */
static bool is_in_order(const sorter *self, const char *keys, share block)
{
    uint8_t falls[BLOCK_ITEMS];
    const char *first = keys + block.begin * self->order.bytes;
    const size_t count = block.end - block.begin;
    return holds_one_key(self, first, count + 1) ||
           !passes_of(self)->flag_falls(&self->order, first, count, falls);
}

static void copy_block(const sorter *self, items from, share block, items to)
{
    copy_items(self, items_from(self, from, block.begin), block.end - block.begin,
               items_from(self, to, block.begin));
    if (self->value_bytes && !from.values)
        FOR_WIDTH(number_items, self->value_bytes, block, to.values);
}

static bool copy_share(const sorter *self, items from, share own, items to)
{
    const size_t bytes = self->order.bytes;
    for (size_t first = own.begin; first < own.end; first += BLOCK_ITEMS) {
        const share block = {first, smaller(first + BLOCK_ITEMS, own.end)};
        prefetch_ahead(from.keys + first * bytes, BLOCK_ITEMS * bytes);
        prefetch_ahead(to.keys + first * bytes, BLOCK_ITEMS * bytes);
        if (!is_in_order(self, from.keys, block))
            return false;
        copy_block(self, from, block, to);
    }
    return true;
}

/* The leading keys rule out most input, and cost no wait for other cache lines. */
static bool may_be_sorted(const sorter *self, const char *keys, size_t count)
{
    return FOR_WIDTH(sample_rises, self->order.bytes, self->order, keys, SAMPLED_GAPS + 1) &&
           FOR_WIDTH(sample_rises, self->order.bytes, self->order, keys, count);
}

bool copy_if_sorted(const sorter *self, items from, size_t count, items to)
{
    if (count < FEWEST_CHECKED_ITEMS || !may_be_sorted(self, from.keys, count))
        return false;
    copy_block(self, from, (share){count - 1, count}, to);
    if (self->threads == 1 || count < FEWEST_PARALLEL_ITEMS)
        return copy_share(self, from, (share){0, count - 1}, to);

    bool is_sorted = true;
#pragma omp parallel for num_threads(self->threads) reduction(&& : is_sorted)
    for (size_t thread = 0; thread < self->threads; thread++)
        is_sorted = is_sorted && copy_share(self, from, share_of(self, count - 1, thread), to);
    return is_sorted;
}
