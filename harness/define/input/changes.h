/* Changes the input between launches, in ways that a cache or a leftover plan would not notice. */
#ifndef SB_INPUT_CHANGES_H
#define SB_INPUT_CHANGES_H

#include "base/random.h"
#include "cases/case.h"

typedef enum sb_key_change {
    SB_SAME_KEYS,
    SB_ONE_KEY,      /* into a winner, which a sample of the keys misses */
    SB_SWAPPED_KEYS, /* the last such key and another, which a sum of the keys misses */
    SB_KEYS_B,       /* or back to A */
    SB_NEW_KEYS,     /* this and those after it make all the keys anew */
    SB_BETTER_KEYS,
    SB_WORSE_KEYS,
    SB_OTHER_KEYS,
    SB_KEY_CHANGES
} sb_key_change;

/* Any of these but the first puts ragged rows' lengths into the opposite order. */
typedef enum sb_row_change {
    SB_SAME_ROWS,
    SB_NEW_ROWS,
    SB_FIRST_ROWS,
    SB_CUT_ROWS,     /* by a quarter, at both ends; a tiny one moves and grows */
    SB_THINNED_ROWS, /* by as much at the end, and every second one is empty */
    SB_LONGER_ROWS,  /* this and those after it may leave some windows as they are */
    SB_SHORTER_ROWS,
    SB_SLID_ROWS,
    SB_RESIZED_ROWS,
    SB_WHOLE_ROWS,
    SB_TINY_ROWS,
    SB_EMPTY_ROWS,
    SB_ROW_CHANGES
} sb_row_change;

typedef struct sb_change {
    sb_key_change keys;
    sb_row_change rows;
    uint32_t launch;
    uint64_t word; /* random, for the change's own draws */
} sb_change;

/* The seed of the keys, if a launch gets new ones. */
static inline uint64_t sb_seed_of_launch(uint64_t seed, uint32_t launch)
{
    return sb_random_at(seed, launch) >> 32;
}

typedef struct sb_host_input {
    const sb_case *subject;
    const sb_problem *problem;
    uint64_t seed;
    int64_t *offsets; /* or windows, as sb_segment_at takes them */
    void *keys;
    bool drops_nans; /* from new keys */
} sb_host_input;

bool sb_change_input(const sb_host_input *input, sb_change change, sb_error *error);

#endif
