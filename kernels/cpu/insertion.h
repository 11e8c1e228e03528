/* A stable insertion sort of a few items, by the bits of their ordinals that are in `mask`. */
#ifndef SORTBENCH_KERNELS_CPU_INSERTION_H
#define SORTBENCH_KERNELS_CPU_INSERTION_H

#include "rows.h"
#include "sort.h"

SPECIALISED void insert_each(size_t key_bytes, size_t value_bytes, key_order order, uint64_t mask,
                             items run, size_t count)
{
    order.bytes = key_bytes;
    for (size_t next = 1; next < count; next++) {
        const uint64_t key = load_element(run.keys, next, key_bytes);
        const uint64_t value = value_bytes ? load_element(run.values, next, value_bytes) : 0;
        size_t place = next;
        for (; place > 0; place--) {
            const uint64_t before = load_element(run.keys, place - 1, key_bytes);
            if ((ordinal_of(&order, before) & mask) <= (ordinal_of(&order, key) & mask))
                break;
            store_element(run.keys, place, key_bytes, before);
            if (value_bytes)
                store_element(run.values, place, value_bytes,
                              load_element(run.values, place - 1, value_bytes));
        }
        store_element(run.keys, place, key_bytes, key);
        if (value_bytes)
            store_element(run.values, place, value_bytes, value);
    }
}

#endif
