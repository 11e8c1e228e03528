/* The same table in plain C, for any processor. Insertion stands in for the networks. */
#include "code.h"

#define CODE scalar_code
#define PIVOTS                                                                                     \
    {                                                                                              \
        NULL                                                                                       \
    } /* without vectors, counting beats comparing */

enum { REACH = 7, MOST_FEW = 16 };

static void settle(const uint32_t *from, size_t count, uint32_t *to)
{
    for (size_t index = 0; index < count; index++) {
        const uint32_t word = from[index];
        size_t place = index;
        for (; place > 0 && to[place - 1] > word; place--)
            to[place] = to[place - 1];
        to[place] = word;
    }
}

static void sort_few(uint32_t *words, size_t count)
{
    settle(words, count, words);
}

static void scan_counts(uint16_t *counts, size_t bins)
{
    uint16_t total = 0;
    for (size_t bin = 0; bin < bins; bin++) {
        const uint16_t count = counts[bin];
        counts[bin] = total;
        total += count;
    }
}

#include "table.h"
