/*
 * A radix sort from the lowest digit, with one read to count and one to move for each digit. Each
 * thread counts and moves its own share, so the passes are stable. Top-k first counts the highest
 * digit, and sorts only the keys whose digit is no worse than the k-th key's. A wide range is
 * sorted by its leading bits, and then each run of keys that tie in those by the rest.
 */
#include "bit_range.h"

#include "insertion.h"
#include "rows.h"

#include <omp.h>

enum { WIDEST_DIGIT = 11, NARROWEST_DIGIT = 3, MOST_INSERTED = 16 };

typedef struct digit {
    unsigned shift;
    uint64_t mask;
    uint64_t flip;
} digit;

typedef size_t digit_counts[1 << WIDEST_DIGIT];

typedef struct pass {
    const sorter *owner;
    digit_counts *cursors; /* one for each thread */
    items from;
    size_t count;
    digit by;
} pass;

static size_t digit_of(digit by, uint64_t key)
{
    return ((key ^ by.flip) >> by.shift) & by.mask;
}

SPECIALISED void count_share(size_t key_bytes, const pass *work, size_t thread)
{
    const share own = share_of(work->owner, work->count, thread);
    const digit by = work->by;
    size_t *counts = work->cursors[thread];
    memset(counts, 0, (by.mask + 1) * sizeof *counts);
    for (size_t index = own.begin; index < own.end; index++)
        counts[digit_of(by, load_element(work->from.keys, index, key_bytes))]++;
}

SPECIALISED void move_share(size_t key_bytes, size_t value_bytes, const pass *work, size_t thread,
                            size_t last_digit, items to)
{
    const share own = share_of(work->owner, work->count, thread);
    const digit by = work->by;
    const items from = work->from;
    size_t *cursors = work->cursors[thread];
    for (size_t index = own.begin; index < own.end; index++) {
        const uint64_t key = load_element(from.keys, index, key_bytes);
        if (digit_of(by, key) > last_digit)
            continue;
        const size_t place = cursors[digit_of(by, key)]++;
        store_element(to.keys, place, key_bytes, key);
        if (value_bytes)
            store_element(to.values, place, value_bytes,
                          from.values ? load_element(from.values, index, value_bytes) : index);
    }
}

static void count_for_thread(const pass *work, size_t thread)
{
    FOR_WIDTH(count_share, work->owner->order.bytes, work, thread);
}

static void move_for_thread(const pass *work, size_t thread, size_t last_digit, items to)
{
    FOR_WIDTHS(move_share, work->owner, work, thread, last_digit, to);
}

/* Moves the items by their digit, but only as many digits as hold the first `wanted`. */
static size_t run_pass(const pass *work, size_t wanted, items to)
{
    const size_t threads = work->owner->threads;
    if (threads == 1) {
        count_for_thread(work, 0);
    } else {
#pragma omp parallel for num_threads(threads)
        for (size_t thread = 0; thread < threads; thread++)
            count_for_thread(work, thread);
    }
    size_t moved = 0;
    size_t digits = 0;
    for (; moved < wanted; digits++) {
        for (size_t thread = 0; thread < threads; thread++) {
            const size_t count = work->cursors[thread][digits];
            work->cursors[thread][digits] = moved;
            moved += count;
        }
    }
    if (threads == 1) {
        move_for_thread(work, 0, digits - 1, to);
    } else {
#pragma omp parallel for num_threads(threads)
        for (size_t thread = 0; thread < threads; thread++)
            move_for_thread(work, thread, digits - 1, to);
    }
    return moved;
}

/* A digit with more values than there are keys costs more to sum than to count. */
static unsigned choose_digit_bits(size_t count)
{
    return (unsigned)smaller(larger(bit_width(count), NARROWEST_DIGIT), WIDEST_DIGIT);
}

static uint64_t mask_of(bit_range bits)
{
    return UINT64_MAX >> (64 - bits.end) & UINT64_MAX << bits.begin;
}

static digit digit_between(const sorter *self, unsigned begin, unsigned end)
{
    return (digit){begin, (UINT64_C(1) << (end - begin)) - 1, self->order.flip};
}

/* `to` may be `from`. */
static void sort_by_passes(pass work, bit_range bits, items to, items spare)
{
    const sorter alone = on_one_thread(work.owner, 0);
    const unsigned width = bits.end - bits.begin;
    const unsigned most = choose_digit_bits(work.count);
    const unsigned passes = (width + most - 1) / most;
    if (work.count < FEWEST_PARALLEL_ITEMS)
        work.owner = &alone;
    if (work.from.keys == to.keys && passes % 2) {
        copy_items(work.owner, to, work.count, spare);
        work.from = spare;
    }
    for (unsigned done = 0; done < passes; done++) {
        const items target = (passes - done) % 2 ? to : spare;
        work.by = digit_between(work.owner, bits.begin + width * done / passes,
                                bits.begin + width * (done + 1) / passes);
        run_pass(&work, work.count, target);
        work.from = target;
    }
}

/* The first run from `first` on of two or more keys with one digit. It is empty if there is none.
 */
SPECIALISED share find_tie(size_t bytes, digit by, const char *keys, size_t first, size_t count)
{
    size_t end = first + 1;
    for (; end < count; end++) {
        const bool ties = digit_of(by, load_element(keys, end - 1, bytes)) ==
                          digit_of(by, load_element(keys, end, bytes));
        if (!ties && end > first + 1)
            break;
        first = ties ? first : end;
    }
    return end > first + 1 ? (share){first, end} : (share){count, count};
}

SPECIALISED uint64_t varying_in_share(size_t bytes, const char *keys, share own)
{
    const uint64_t first = load_element(keys, 0, bytes);
    uint64_t varying = 0;
    for (size_t index = own.begin; index < own.end; index++)
        varying |= load_element(keys, index, bytes) ^ first;
    return varying;
}

static void sort_by_range(pass work, bit_range bits, items to, items spare)
{
    const sorter *self = work.owner;
    const unsigned digit_bits = choose_digit_bits(work.count);
    /* Whole digits with at least eight values for each key, so that few even keys tie. */
    const unsigned leading = (bit_width(work.count) + 2 + digit_bits) / digit_bits * digit_bits;
    if (bits.end - bits.begin <= leading + digit_bits) {
        sort_by_passes(work, bits, to, spare);
        return;
    }
    const bit_range rest = {bits.begin, bits.end - leading};
    const digit top = digit_between(self, rest.end, bits.end);
    sort_by_passes(work, (bit_range){rest.end, bits.end}, to, spare);
    for (share run = {0}; run.end < work.count;) {
        run = FOR_WIDTH(find_tie, self->order.bytes, top, to.keys, run.end, work.count);
        items tied = to;
        tied.keys += run.begin * self->order.bytes;
        if (self->value_bytes)
            tied.values += run.begin * self->value_bytes;
        const pass of_run = {self, work.cursors, tied, run.end - run.begin};
        if (of_run.count <= MOST_INSERTED)
            FOR_WIDTHS(insert_each, self, self->order, mask_of(rest), of_run.from, of_run.count);
        else if (mask_of(rest) & FOR_WIDTH(varying_in_share, self->order.bytes, of_run.from.keys,
                                           (share){0, of_run.count}))
            sort_by_range(of_run, rest, of_run.from, spare);
    }
}

bool orders_as_whole_keys(const sorter *self, bit_range bits, const char *keys, size_t count)
{
    enum { FIRST_LOOK = 64 };
    const size_t bytes = self->order.bytes;
    const uint64_t outside = ~mask_of(bits);
    if (count <= FIRST_LOOK || bits.end - bits.begin <= WIDEST_DIGIT ||
        (FOR_WIDTH(varying_in_share, bytes, keys, (share){0, FIRST_LOOK}) & outside))
        return false;
    if (self->threads == 1)
        return !(FOR_WIDTH(varying_in_share, bytes, keys, (share){0, count}) & outside);
    uint64_t varying = 0;
#pragma omp parallel for num_threads(self->threads) reduction(| : varying)
    for (size_t thread = 0; thread < self->threads; thread++)
        varying |= FOR_WIDTH(varying_in_share, bytes, keys, share_of(self, count, thread));
    return !(varying & outside);
}

size_t bit_range_scratch_bytes(const sorter *self, size_t count, bool selects)
{
    arena counter = {0};
    take_bytes(&counter, self->threads * sizeof(digit_counts));
    for (int copy = 0; copy < (selects ? 3 : 1); copy++)
        take_items(&counter, self, count);
    return counter.next;
}

void order_by_bit_range(const sorter *self, bit_range bits, items from, size_t count, size_t kept,
                        items to, arena scratch)
{
    pass work = {self, take_bytes(&scratch, self->threads * sizeof(digit_counts)), from, count};
    if (kept == count) {
        sort_by_range(work, bits, to, take_items(&scratch, self, count));
        return;
    }
    const unsigned top_bits = (unsigned)smaller(bits.end - bits.begin, choose_digit_bits(count));
    const items candidates = take_items(&scratch, self, count);
    work.by = digit_between(self, bits.end - top_bits, bits.end);
    work.count = run_pass(&work, kept, candidates);
    work.from = candidates;
    const items sorted = take_items(&scratch, self, work.count);
    sort_by_range(work, bits, sorted, take_items(&scratch, self, work.count));
    copy_items(self, sorted, kept, to);
}
