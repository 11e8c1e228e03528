/* Top-k of one contiguous row. */
#ifndef SORTBENCH_KERNELS_CPU_SELECT_H
#define SORTBENCH_KERNELS_CPU_SELECT_H

#include "arena.h"

/* Enough for any row of up to `count` keys. */
size_t select_scratch_bytes(const sorter *self, size_t count, size_t k);

/* Writes the first k of the sorted keys, with their indices. Needs 0 < k < count. */
void select_items(const sorter *self, const char *keys, size_t count, size_t k, items to,
                  arena scratch);

#endif
