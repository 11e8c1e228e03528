/* Orders unsigned keys by a range of their bits, while the other bits travel along. */
#ifndef SORTBENCH_KERNELS_CPU_BIT_RANGE_H
#define SORTBENCH_KERNELS_CPU_BIT_RANGE_H

#include "arena.h"

typedef struct bit_range {
    unsigned begin;
    unsigned end;
} bit_range;

/* Whether the other bits are alike in all the keys, and the usual sort is then the faster. */
bool orders_as_whole_keys(const sorter *self, bit_range bits, const char *keys, size_t count);

/* Enough for any row of up to `count` keys. */
size_t bit_range_scratch_bytes(const sorter *self, size_t count, bool selects);

/* Writes the first `kept` of the stably sorted items. Needs 0 < kept <= count. */
void order_by_bit_range(const sorter *self, bit_range bits, items from, size_t count, size_t kept,
                        items to, arena scratch);

#endif
