/*
 * The second pass of a partition: moves each item to its bucket, keeping their order. A range that
 * fits the cache is written directly. A longer one is gathered into a line for each bucket, and
 * whole lines are written past the cache, so that the destination is never read.
 */
#include "digits.h"
#include "rows.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* A cursor's load waits for the addresses of earlier stores, so cursors advance in batches. */
enum { BATCH = 4 };

/* Stores that miss L1 wait for each other, so a line is asked for this many items early. */
enum { LOOK_AHEAD = 12 };

/* That saves a sixth of a sort on a Xeon, and costs a twentieth on an EPYC. */
static bool gains_from_looking_ahead(void)
{
#ifdef SORTBENCH_X86_VECTORS
    return __builtin_cpu_is("intel");
#else
    return false;
#endif
}

SPECIALISED uint64_t load_or_count(const char *array, size_t index, size_t bytes)
{
    return array ? load_element(array, index, bytes) : index;
}

/* The hardware cannot follow so many streams, so each store asks for its stream's next line. */
SPECIALISED void store_ahead(char *array, size_t place, size_t bytes, uint64_t value)
{
    store_element(array, place, bytes, value);
    __builtin_prefetch(array + place * bytes + CACHE_LINE_BYTES);
}

SPECIALISED void scatter_batch(size_t key_bytes, size_t value_bytes, items from, size_t first,
                               size_t length, const uint32_t *digits, size_t *cursors, items to)
{
    size_t places[BATCH];
    for (size_t step = 0; step < length; step++)
        places[step] = cursors[digits[step]]++;
    for (size_t step = 0; step < length; step++) {
        store_ahead(to.keys, places[step], key_bytes,
                    load_element(from.keys, first + step, key_bytes));
        if (value_bytes)
            store_ahead(to.values, places[step], value_bytes,
                        load_or_count(from.values, first + step, value_bytes));
    }
}

SPECIALISED void scatter_block(size_t key_bytes, size_t value_bytes, items from, size_t first,
                               size_t length, const uint32_t *digits, size_t *cursors, items to)
{
    size_t done = 0;
    for (; done + BATCH <= length; done += BATCH)
        scatter_batch(key_bytes, value_bytes, from, first + done, BATCH, digits + done, cursors,
                      to);
    for (; done < length; done++)
        scatter_batch(key_bytes, value_bytes, from, first + done, 1, digits + done, cursors, to);
}

static void scatter_directly(const sorter *self, items from, share own, word_format digit, items to)
{
    uint32_t digits[BLOCK_KEYS];
    for (size_t first = own.begin; first < own.end; first += BLOCK_KEYS) {
        const size_t length = make_digits(self, from.keys, first, own.end, digit, digits);
        FOR_WIDTHS(scatter_block, self, from, first, length, digits, self->spaces->cursors, to);
    }
}

/* One array on its way through the lines. */
typedef struct stream {
    const char *from;
    char *to;
    size_t bytes;
    const size_t *starts; /* where this thread's part of each bucket begins */
    bucket_lines *lines;
} stream;

static size_t place_in_line(const char *address)
{
    return (uintptr_t)address % STREAM_LINE_BYTES;
}

/* Writes the line up to `end`, but nothing before the start, which is another bucket's. */
SPECIALISED void write_part(const stream *array, size_t bucket, char *end, size_t filled)
{
    const size_t owned = (size_t)(end - (array->to + array->starts[bucket] * array->bytes));
    const size_t bytes = smaller(filled, owned);
    memcpy(end - bytes, array->lines->held[bucket] + filled - bytes, bytes);
}

SPECIALISED void write_line(const stream *array, size_t bucket, char *end)
{
#ifdef __SSE2__
    if (end - (array->to + array->starts[bucket] * array->bytes) >= STREAM_LINE_BYTES) {
        const __m128i *line = (const __m128i *)array->lines->held[bucket];
        for (size_t part = 0; part < STREAM_LINE_BYTES / sizeof *line; part++)
            _mm_stream_si128((__m128i *)(end - STREAM_LINE_BYTES) + part, line[part]);
        return;
    }
#endif
    write_part(array, bucket, end, STREAM_LINE_BYTES);
}

SPECIALISED void stream_as(size_t bytes, const stream *array, const char *block, size_t length,
                           const uint32_t *digits)
{
    bucket_lines *lines = array->lines;
    const bool looks_ahead = gains_from_looking_ahead();
#pragma GCC unroll 2
    for (size_t index = 0; index < length; index++) {
        if (looks_ahead) {
            const size_t later = digits[index + LOOK_AHEAD];
            __builtin_prefetch(lines->held[later] + place_in_line(lines->next[later]));
        }
        const size_t bucket = digits[index];
        const uint64_t element = load_element(block, index, bytes);
        char *address = lines->next[bucket];
        lines->next[bucket] = address + bytes;
        store_element(lines->held[bucket] + place_in_line(address), 0, bytes, element);
        if (__builtin_expect(place_in_line(address + bytes) == 0, 0))
            write_line(array, bucket, address + bytes);
    }
}

/* Not inlined, so that its loops have the registers to themselves. */
__attribute__((noinline)) static void stream_block(const stream *array, size_t first, size_t length,
                                                   const uint32_t *digits)
{
    uint64_t indices[BLOCK_KEYS];
    for (size_t index = 0; !array->from && index < length; index++)
        store_element(indices, index, array->bytes, first + index);
    const char *block = array->from ? array->from + first * array->bytes : (const char *)indices;
    FOR_WIDTH(stream_as, array->bytes, array, block, length, digits);
}

static void open_stream(const stream *array, size_t bucket_count)
{
    for (size_t bucket = 0; bucket < bucket_count; bucket++)
        array->lines->next[bucket] = array->to + array->starts[bucket] * array->bytes;
}

static void close_stream(const stream *array, size_t bucket_count)
{
    for (size_t bucket = 0; bucket < bucket_count; bucket++) {
        char *end = array->lines->next[bucket];
        write_part(array, bucket, end, place_in_line(end));
    }
#ifdef __SSE2__
    _mm_sfence();
#endif
}

static void scatter_by_lines(const sorter *self, items from, share own, const buckets *found,
                             items to)
{
    const workspace *space = self->spaces;
    const size_t array_count = self->value_bytes ? 2 : 1;
    const stream arrays[] = {
        {from.keys, to.keys, self->order.bytes, space->cursors, space->key_lines},
        {from.values, to.values, self->value_bytes, space->cursors, space->value_lines},
    };
    for (size_t array = 0; array < array_count; array++)
        open_stream(&arrays[array], found->count);
    uint32_t digits[BLOCK_KEYS + LOOK_AHEAD] = {0};
    for (size_t first = own.begin; first < own.end; first += BLOCK_KEYS) {
        const size_t length = make_digits(self, from.keys, first, own.end, found->digit, digits);
        for (size_t array = 0; array < array_count; array++)
            stream_block(&arrays[array], first, length, digits);
    }
    for (size_t array = 0; array < array_count; array++)
        close_stream(&arrays[array], found->count);
}

void scatter_items(const sorter *self, items from, size_t count, const buckets *found, items to)
{
#pragma omp parallel for num_threads(self->threads)
    for (size_t thread = 0; thread < self->threads; thread++) {
        const sorter alone = on_one_thread(self, thread);
        const share own = share_of(self, count, thread);
        if (count >= FEWEST_STREAMED_ITEMS)
            scatter_by_lines(&alone, from, own, found, to);
        else
            scatter_directly(&alone, from, own, found->digit, to);
    }
}
