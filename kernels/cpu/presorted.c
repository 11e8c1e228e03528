/* Input that is in order already, equal keys included, is only copied. */
#include "rows.h"
#include "sort.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum {
    FEWEST_STREAMED_BYTES = 1 << 20, /* of keys; a shorter output is likely to be in cache */
    SAMPLED_GAPS = 7,
    BLOCK_ITEMS = 256 /* memcpy takes longer blocks by an instruction that can be slow on Zen 3 */
};

/* The counter has the values' own width, so that it fills a vector. */
static void number_items(size_t bytes, share block, char *values)
{
    if (bytes == sizeof(uint32_t)) {
        uint32_t number = (uint32_t)block.begin;
        for (size_t index = block.begin; index < block.end; index++)
            ((uint32_t *)values)[index] = number++;
    } else {
        for (size_t index = block.begin; index < block.end; index++)
            ((uint64_t *)values)[index] = index;
    }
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

/* Non-temporal stores spare the read of a cold output. */
static void copy_bytes(char *to, const char *from, size_t count, bool streams)
{
#ifdef __SSE2__
    if (streams && ((uintptr_t)to | count) % sizeof(__m128i) == 0) {
        for (size_t done = 0; done < count; done += sizeof(__m128i))
            _mm_stream_si128((__m128i *)(to + done),
                             _mm_loadu_si128((const __m128i *)(from + done)));
        return;
    }
#endif
    (void)streams;
    memcpy(to, from, count);
}

static void copy_block(const sorter *self, items from, share block, items to, bool streams)
{
    const items source = items_from(self, from, block.begin);
    const items target = items_from(self, to, block.begin);
    const size_t count = block.end - block.begin;
    copy_bytes(target.keys, source.keys, count * self->order.bytes, streams);
    if (source.values && target.values)
        copy_bytes(target.values, source.values, count * self->value_bytes, streams);
    else if (self->value_bytes)
        number_items(self->value_bytes, block, to.values);
}

static bool copy_share(const sorter *self, items from, share own, items to, bool streams)
{
    const size_t bytes = self->order.bytes;
    share block = {own.begin, own.begin};
    for (; block.begin < own.end; block.begin = block.end) {
        block.end = smaller((block.begin / BLOCK_ITEMS + 1) * BLOCK_ITEMS, own.end);
        prefetch_ahead(from.keys + block.begin * bytes, BLOCK_ITEMS * bytes);
        if (!streams)
            prefetch_ahead(to.keys + block.begin * bytes, BLOCK_ITEMS * bytes);
        if (!is_in_order(self, from.keys, block))
            break;
        copy_block(self, from, block, to, streams);
    }
#ifdef __SSE2__
    if (streams)
        _mm_sfence();
#endif
    return block.begin == own.end;
}

/* The leading keys rule out most input, and cost no wait for other cache lines. */
static bool may_be_sorted(const sorter *self, const char *keys, size_t count)
{
    return FOR_WIDTH(sample_rises, self->order.bytes, self->order, keys, SAMPLED_GAPS + 1) &&
           FOR_WIDTH(sample_rises, self->order.bytes, self->order, keys, count);
}

bool copy_if_sorted(const sorter *self, items from, size_t count, items to)
{
    if (!may_be_sorted(self, from.keys, count))
        return false;
    const bool streams = count * self->order.bytes >= FEWEST_STREAMED_BYTES;
    copy_block(self, from, (share){count - 1, count}, to, false);
    if (self->threads == 1 || count < FEWEST_PARALLEL_ITEMS)
        return copy_share(self, from, (share){0, count - 1}, to, streams);

    bool is_sorted = true;
#pragma omp parallel for num_threads(self->threads) reduction(&& : is_sorted)
    for (size_t thread = 0; thread < self->threads; thread++)
        is_sorted =
            is_sorted && copy_share(self, from, share_of(self, count - 1, thread), to, streams);
    return is_sorted;
}
