/*
 * The building blocks of `mix` distributions. One block gives a segment its values, a second lays
 * them out, and a third adds outliers. Each draws its own ranges, counts and lengths.
 *
 * Blocks work on codes: unsigned numbers as wide as the keys, of which the lower comes first in the
 * output. So a block that puts the winners last does so in either direction, for every dtype.
 */
#ifndef SB_INPUT_BLOCKS_H
#define SB_INPUT_BLOCKS_H

#include "base/random.h"
#include "cases/dtype.h"

typedef struct sb_codes {
    const sb_type *type;
    bool descending;
    uint64_t *at;
    uint64_t *spare;  /* as long as `at`, and free for any block's use */
    uint64_t count;   /* at least 1 */
    uint64_t winners; /* k, or some share of a sort's keys; from 1 to `count` */
    uint64_t plan;  /* the random state for choices; segments that are alike start with the same */
    uint64_t noise; /* the random state for single keys */
    uint64_t turn;  /* counts up from segment to segment, for choices that must all come round */
    bool is_early;  /* among the case's first keys, on which a block may spend more time */
} sb_codes;

typedef struct sb_block {
    const char *name;
    void (*apply)(sb_codes *codes);
    bool makes_nans;
    uint32_t turns; /* in which all its choices by turn come round, or 0 */
} sb_block;

enum { SB_VALUE_BLOCKS = 17, SB_LAYOUT_BLOCKS = 14, SB_OUTLIER_BLOCKS = 7 };

/* The first of each is the plain one. */
extern const sb_block sb_value_blocks[SB_VALUE_BLOCKS];
extern const sb_block sb_layout_blocks[SB_LAYOUT_BLOCKS];
extern const sb_block sb_outlier_blocks[SB_OUTLIER_BLOCKS];

static inline uint64_t sb_code_of(const sb_codes *codes, uint64_t key)
{
    const sb_type *type = codes->type;
    const uint64_t sign = type->kind == SB_KEY_UNSIGNED ? 0 : sb_sign_bit(type);
    /* Arithmetic in place of a branch, since signs are unpredictable. */
    const uint64_t is_mirrored = (type->kind == SB_KEY_FLOAT) & ((key & sign) != 0);
    return (key ^ (-is_mirrored | sign) ^ -(uint64_t)codes->descending) & sb_all_bits(type);
}

static inline uint64_t sb_key_of(const sb_codes *codes, uint64_t code)
{
    const sb_type *type = codes->type;
    const uint64_t sign = type->kind == SB_KEY_UNSIGNED ? 0 : sb_sign_bit(type);
    code ^= -(uint64_t)codes->descending;
    const uint64_t is_mirrored = (type->kind == SB_KEY_FLOAT) & !(code & sign);
    return (code ^ (-is_mirrored | sign)) & sb_all_bits(type);
}

/* From 0 to bound - 1. */
static inline uint64_t sb_pick(sb_codes *codes, uint64_t bound)
{
    return sb_draw_below(bound, &codes->plan);
}

/* The same, but 0 at least half the time. */
static inline uint64_t sb_pick_or_zero(sb_codes *codes, uint64_t bound)
{
    return sb_pick(codes, 2) ? sb_pick(codes, bound) : 0;
}

static inline uint64_t sb_noise(sb_codes *codes)
{
    return sb_random_at(codes->noise++, 0);
}

/* A power of two, or next to one, from 1 to `most`. It leans to the limits of counters. */
uint64_t sb_pick_near_power(sb_codes *codes, uint64_t most);
/* A length that a kernel's vector, tile or run might have, from 1 to the segment's own. */
uint64_t sb_pick_tile(sb_codes *codes);
/* An extreme, a zero, a padding value, or a limit of some narrower type. Never a NaN. */
uint64_t sb_pick_special(sb_codes *codes);
uint64_t sb_draw_nan(sb_codes *codes);

void sb_sort_codes(sb_codes *codes, uint64_t first, uint64_t end);
void sb_shuffle_codes(sb_codes *codes, uint64_t first, uint64_t end);
void sb_lay_out_pivot_killer(sb_codes *codes);

#endif
