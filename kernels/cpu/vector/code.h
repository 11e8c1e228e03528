/* The loops that gain from vectors. Each instruction set compiles its own table of them. */
#ifndef SORTBENCH_KERNELS_CPU_VECTOR_CODE_H
#define SORTBENCH_KERNELS_CPU_VECTOR_CODE_H

#include "kernels/cpu/order.h"

enum {
    GROUP_UNIT = 16, /* a top-k group is a multiple of this many keys */
    WORD_BYTES = sizeof(uint32_t),
    CACHE_LINE_BYTES = 64,
    PREFETCH_BYTES = 4096 /* far enough ahead to cover the wait for memory, across page ends */
};

static const key_order word_order = {.bytes = WORD_BYTES};

/* A key's word is ((ordinal - low) >> shift << index_bits), with the key's index in the low bits.
 */
typedef struct word_format {
    uint64_t low;
    unsigned shift;
    unsigned index_bits;
} word_format;

typedef struct float_ties {
    uint8_t zeros;
    uint8_t nans;
} float_ties;

/* For keys of one width. */
typedef struct key_passes {
    ordinal_range (*find_range)(const key_order *order, const void *keys, size_t count);
    void (*encode)(const key_order *order, const void *keys, size_t count, word_format format,
                   uint32_t *words);
    /* Undoes an encoding that had no shift and no index. */
    void (*decode)(const key_order *order, const uint32_t *words, size_t count, uint64_t low,
                   void *keys);
    /* Writes the least ordinal of each of `groups` whole groups, as wide as a key. */
    void (*ordinal_groups)(const key_order *order, const void *keys, size_t groups,
                           size_t group_size, void *ordinals);
    /* Sets a flag to 1 where the ordinal is at most `bound`, and to 0 elsewhere. */
    void (*flag_within)(const key_order *order, const void *keys, size_t count, uint64_t bound,
                        uint8_t *flags);
    /* Sets a flag to 1 where the next key's ordinal is lower, and to 0 elsewhere. Gives their OR.
     * Reads `count` + 1 keys. */
    bool (*flag_falls)(const key_order *order, const void *keys, size_t count, uint8_t *flags);
    /* Among up to 255 floats. */
    float_ties (*count_ties)(uint64_t infinity, const void *keys, size_t count);
    /* Whether any is -0 or a NaN. */
    bool (*has_odd_float)(uint64_t infinity, const void *keys, size_t count);
    void (*fill)(void *keys, size_t count, uint64_t key);
} key_passes;

/* How many keys come before a pivot, and how many after it. */
typedef struct sides {
    size_t before;
    size_t after;
} sides;

/* Each output needs room for `count` keys. */
typedef sides split_function(const key_order *order, const void *keys, size_t count, uint64_t pivot,
                             void *before, void *after);

/* The steps of a quicksort, for bare keys of one width. An output may be the input itself. */
typedef struct pivot_passes {
    size_t most_few;              /* at least 64 */
    size_t most_at_once;          /* those of them that are never worth a partition */
    size_t most_unsampled;        /* up to here, quicksort beats counting even on even keys */
    size_t most_unsampled_floats; /* which counting parts less evenly */
    /* Sorts from 1 to `most_few` keys. */
    void (*sort_few)(const key_order *order, const void *keys, size_t count, void *to);
    /* A key near the median of over `most_at_once` keys. */
    uint64_t (*choose_pivot)(const key_order *order, const void *keys, size_t count);
    /* In sixteenths, how often two of over `most_at_once` keys are equal, by a small sample.
     * NULL if that is `most_few`. */
    size_t (*count_repeats)(const void *keys, size_t count);
    split_function *split; /* drops the keys that equal the pivot */
    split_function *halve; /* is faster, and puts most of those after it */
    /* Or NULL. As `split`, into the two ends of `to`, for over `most_at_once` keys. */
    sides (*split_in_place)(const key_order *order, const void *keys, size_t count, uint64_t pivot,
                            void *to);
    /* Keeps and counts the keys that are not `common`, and fills `filled` with `count` that are. */
    size_t (*sift)(const void *keys, size_t count, uint64_t common, void *filled, void *others);
    /* Or NULL. The fastest: it fills `to`, which lies apart, from both ends. Gives how many of the
     * over `most_at_once` keys come before the pivot. */
    size_t (*bisect)(const key_order *order, const void *keys, size_t count, uint64_t pivot,
                     void *to);
} pivot_passes;

typedef struct vector_code {
    key_passes by_width[4];        /* 1, 2, 4 and 8 bytes */
    const pivot_passes *pivots[4]; /* likewise, or NULL */
    size_t reach;
    size_t most_few;
    /* Sorts from 1 to `most_few` words. */
    void (*sort_few)(uint32_t *words, size_t count);
    /* Sorts over `most_few` words that are in order but for bins of up to `reach` + 1. */
    void (*settle)(const uint32_t *from, size_t count, uint32_t *to);
    /* A counting sort by `bin`. `ends` arrives zeroed, and `bins` is a multiple of 32. */
    void (*spread)(const uint32_t *from, size_t count, word_format bin, uint16_t *ends, size_t bins,
                   uint32_t *to);
    /* The first bin from `bin` on with over `reach` + 1 words, or `bins`. Reads ends[-1]. */
    size_t (*find_crowded)(const uint16_t *ends, size_t bin, size_t bins);
    /* Flags and counts the words that differ from the next only in the low bits. Reads `count` + 1.
     * If there are none, it may leave the flags unwritten. */
    size_t (*flag_ties)(const uint32_t *words, size_t count, unsigned low_bits, uint8_t *flags);
} vector_code;

extern const vector_code scalar_code;
extern const vector_code avx2_code;
extern const vector_code avx512_code;

static inline const key_passes *passes_for(const vector_code *code, size_t key_bytes)
{
    return &code->by_width[bit_width(key_bytes) - 1];
}

static inline const pivot_passes *pivots_for(const vector_code *code, size_t key_bytes)
{
    return code->pivots[bit_width(key_bytes) - 1];
}

/* Into L2, which can wait for more lines at once than L1. */
static inline void prefetch_far(const void *data)
{
    __builtin_prefetch(data, 0, 2);
}

static inline void prefetch_ahead(const void *data, size_t bytes)
{
    for (size_t line = 0; line < bytes; line += CACHE_LINE_BYTES)
        __builtin_prefetch((const char *)data + PREFETCH_BYTES + line);
}

#endif
