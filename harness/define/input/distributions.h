/* The distributions. Each key is a pure function of the seed and its place. */
#ifndef SB_INPUT_DISTRIBUTIONS_H
#define SB_INPUT_DISTRIBUTIONS_H

#include "cases/dtype.h"
#include "cases/ops.h"
#include "input/mix.h"

/* What a distribution knows when it makes one key. */
typedef struct sb_draw {
    const sb_problem *problem;
    const sb_type *type;
    uint64_t parameter;
    uint64_t case_word;    /* random, and the same for the whole case */
    uint64_t variation;    /* 0, or random for another draw of the same case */
    uint64_t segment_word; /* random, and the same along the segment */
    uint64_t word;         /* random, and this key's own */
    uint64_t position;     /* along the segment */
    uint64_t length;       /* of the segment */
    uint64_t segment;
    double normal; /* standard, and made from `word`, if the distribution needs it */
} sb_draw;

typedef struct sb_distribution {
    const char *spellings;
    const char *parameter_name; /* "N" for few:N; NULL if it takes none */
    const char *description;
    uint64_t (*key)(const sb_draw *draw); /* NULL for `mix`, which makes whole segments */
    bool needs_normal;
} sb_distribution;

/* Ends in an entry with no spellings. */
extern const sb_distribution sb_distributions[];

typedef struct sb_chosen_distribution {
    const sb_distribution *distribution;
    uint64_t parameter;
    const char *name; /* canonical and interned, such as "few:16" */
    sb_mix_recipe mix;
} sb_chosen_distribution;

bool sb_parse_distribution(const char *text, sb_chosen_distribution *chosen, sb_error *error);

/* Rises with `fraction`, out of 2^64, over the whole range of an integer type or over [-1, 1). */
uint64_t sb_key_at_fraction(const sb_type *type, uint64_t fraction);

#endif
