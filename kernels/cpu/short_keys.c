/*
 * Bare 2-byte keys. A long row is written out from a count of each key. A short one is widened to
 * words, for which there is a vector quicksort.
 */
#include "digits.h"

enum {
    RUN_KEYS = 8,          /* most runs are short, and one store of this many writes any of them */
    SKIPPED_ORDINALS = 16, /* this many that no key has are passed over at once */
    FEWEST_PARALLEL_KEYS = 4 * SHORT_KEYS /* fewer do not repay a table for each thread */
};

/* The words are on the stack, since the leaf that may sort them needs the workspace. */
__attribute__((noinline)) static void sort_widened(const sorter *self, const char *from,
                                                   size_t count, char *to)
{
    _Alignas(CACHE_LINE_BYTES) uint32_t room[2 * LEAF_ITEMS];
    const items words = {(char *)room, NULL};
    const items spare = {(char *)(room + count), NULL};
    const sorter of_words = {self->code, word_order, 0, 1, self->spaces};
    passes_of(self)->encode(&self->order, from, count, (word_format){0}, room);
    sort_whole(&of_words, words, count, words, spare);
    passes_of(self)->decode(&self->order, room, count, 0, to);
}

static void count_ordinals(const sorter *self, const char *keys, share own, uint32_t *counts)
{
    memset(counts, 0, SHORT_KEYS * sizeof *counts);
    count_digits(sizeof *counts, self, keys, own, (word_format){0}, counts);
}

/* Adds the other threads' counts of some ordinals to the first thread's. */
static void sum_counts(const sorter *self, share ordinals)
{
    uint32_t *sums = self->spaces[0].ordinal_counts;
    for (size_t thread = 1; thread < self->threads; thread++)
        for (size_t ordinal = ordinals.begin; ordinal < ordinals.end; ordinal++)
            sums[ordinal] += self->spaces[thread].ordinal_counts[ordinal];
}

/* Writes what a run holds of the share. It may write on, since later runs cover that. */
SPECIALISED void write_run(const sorter *self, share run, uint16_t key, share own, uint16_t *to)
{
    const size_t begin = larger(run.begin, own.begin);
    const size_t end = smaller(run.end, own.end);
    if (end <= begin + RUN_KEYS && begin + RUN_KEYS <= own.end) {
        for (size_t step = 0; step < RUN_KEYS; step++)
            to[begin + step] = key;
    } else if (begin < end) {
        passes_of(self)->fill(to + begin, end - begin, key);
    }
}

static void write_runs(const sorter *self, share own, uint16_t *to)
{
    const key_order order = {sizeof *to, self->order.flip, self->order.infinity, true};
    const uint32_t *counts = self->spaces[0].ordinal_counts;
    size_t place = 0;
    for (size_t first = 0; place < own.end; first += SKIPPED_ORDINALS) {
        uint32_t total = 0;
        for (size_t step = 0; step < SKIPPED_ORDINALS; step++)
            total += counts[first + step];
        const size_t end = place + total;
        for (size_t ordinal = first; place < end && end > own.begin; place += counts[ordinal++])
            write_run(self, (share){place, place + counts[ordinal]},
                      (uint16_t)key_of(&order, ordinal), own, to);
        place = end;
    }
}

static void sort_by_counts(const sorter *self, const char *from, size_t count, uint16_t *to)
{
#pragma omp parallel num_threads(self->threads)
    {
#pragma omp for
        for (size_t thread = 0; thread < self->threads; thread++)
            count_ordinals(self, from, share_of(self, count, thread),
                           self->spaces[thread].ordinal_counts);
#pragma omp for
        for (size_t thread = 0; thread < self->threads; thread++)
            sum_counts(self, share_of(self, SHORT_KEYS, thread));
#pragma omp for
        for (size_t thread = 0; thread < self->threads; thread++)
            write_runs(self, share_of(self, count, thread), to);
    }
}

void sort_short_keys(const sorter *self, const char *from, size_t count, char *to)
{
    const sorter alone = on_one_thread(self, 0);
    const sorter *workers = count < FEWEST_PARALLEL_KEYS ? &alone : self;
    if (workers->threads == 1 && holds_one_key(self, from, count))
        passes_of(self)->fill(to, count, *(const uint16_t *)from);
    else if (count <= LEAF_ITEMS)
        sort_widened(self, from, count, to);
    else
        sort_by_counts(workers, from, count, (uint16_t *)to);
}
