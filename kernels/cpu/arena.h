/* Hands out pieces of the scratch buffer. Started at address 0, it counts their bytes. */
#ifndef SORTBENCH_KERNELS_CPU_ARENA_H
#define SORTBENCH_KERNELS_CPU_ARENA_H

#include "sort.h"

typedef struct arena {
    uintptr_t next;
} arena;

static inline void *take_bytes(arena *from, size_t bytes)
{
    enum { ALIGNMENT = 64 };
    void *piece = (void *)from->next;
    from->next += (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    return piece;
}

static inline items take_items(arena *from, const sorter *self, size_t count)
{
    char *keys = take_bytes(from, count * self->order.bytes);
    return (items){keys, self->value_bytes ? take_bytes(from, count * self->value_bytes) : NULL};
}

#endif
