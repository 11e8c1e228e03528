/* The distributions `mix:VALUES.LAYOUT.OUTLIERS.ROWS.NUMBER`, composed of building blocks. */
#ifndef SB_INPUT_MIX_H
#define SB_INPUT_MIX_H

#include "input/blocks.h"

/* How the segments of a batch differ. */
typedef enum sb_row_rule {
    SB_ROWS_VARIED, /* each draws its own ranges, counts and lengths */
    SB_ROWS_ALIKE,  /* only in single keys */
    SB_ROWS_MIXED,  /* half of them draw other blocks too */
    SB_ROWS_COPIES,
    SB_ROWS_LONE, /* one has the named blocks, and the rest are all plain or all constant */
    SB_ROW_RULES
} sb_row_rule;

typedef struct sb_mix_recipe {
    uint8_t values;
    uint8_t layout;
    uint8_t outliers;
    uint8_t rows;
    uint32_t number; /* with the seed, it fixes every draw */
} sb_mix_recipe;

#define SB_MIX_PREFIX "mix:"

/* The whole name, interned. */
const char *sb_name_mix(sb_mix_recipe recipe);
/* Any blocks that make no NaNs, which some kernels refuse. Plain ones come more often. */
const char *sb_draw_mix(uint64_t *state, sb_row_rule rows);
/* Reads what follows the prefix. */
bool sb_parse_mix(const char *text, sb_mix_recipe *recipe, sb_error *error);

/* A variation keeps each segment's choices, and draws its single keys again. */
bool sb_make_mixed_keys(sb_mix_recipe recipe, const sb_problem *problem, const int64_t *offsets,
                        uint64_t seed, uint64_t variation, void *keys, sb_error *error);

#endif
