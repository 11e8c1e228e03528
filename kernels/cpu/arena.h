/* Hands out pieces of the scratch buffer. With no buffer it only counts. */
#ifndef SORTBENCH_KERNELS_CPU_ARENA_H
#define SORTBENCH_KERNELS_CPU_ARENA_H

#include "sort.h"

typedef struct arena {
    char *base;
    size_t used;
} arena;

static inline void *take_bytes(arena *from, size_t bytes)
{
    enum { ALIGNMENT = 64 };
    char *piece = from->base && bytes ? from->base + from->used : NULL;
    from->used += (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    return piece;
}

static inline items take_items(arena *from, const sorter *self, size_t count)
{
    char *keys = take_bytes(from, count * self->order.bytes);
    return (items){keys, take_bytes(from, count * self->value_bytes)};
}

/* Only a range longer than a leaf ever uses its spare. */
static inline items take_spare(arena *from, const sorter *self, size_t count)
{
    return take_items(from, self, count > LEAF_ITEMS ? count : 0);
}

#endif
