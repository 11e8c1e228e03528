/* The one table of options. It drives sweep files, flags, help and "did you mean". */
#ifndef SB_CONFIG_OPTIONS_H
#define SB_CONFIG_OPTIONS_H

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

enum { SB_MOST_CASES = 1000000 };

typedef enum sb_option_id {
    /* Axes, from the one that varies slowest. Each takes a list, and a case has one of each. */
    SB_OPTION_OP,
    SB_OPTION_INPUT,
    SB_OPTION_AXIS,
    SB_OPTION_DTYPE,
    SB_OPTION_DIST,
    SB_OPTION_SEGMENTS,
    SB_OPTION_DIRECTION,
    SB_OPTION_SORTED,
    SB_OPTION_INDEX,
    SB_OPTION_PAYLOAD,
    SB_OPTION_THREADS,
    SB_OPTION_INNER,
    SB_OPTION_ROWS,
    SB_OPTION_N,
    SB_OPTION_K,
    SB_AXIS_COUNT,

    /* Lists that belong to a sweep as a whole. */
    SB_OPTION_SHAPE = SB_AXIS_COUNT,
    SB_OPTION_KERNELS,
    SB_FIRST_SETTING,

    /* Settings: one value for the whole run. */
    SB_OPTION_SEED = SB_FIRST_SETTING,
    SB_OPTION_CACHE,
    SB_OPTION_NOISE,
    SB_OPTION_MAX_TIME,
    SB_OPTION_MIN_SAMPLES,
    SB_OPTION_MAX_SAMPLES,
    SB_OPTION_TIMEOUT,
    SB_OPTION_COUNT
} sb_option_id;

/* A set of options, a bit for each. */
#define SB_OPTION(id) ((uint32_t)1 << (id))
#define SB_SWEEP_OPTIONS (SB_OPTION(SB_FIRST_SETTING) - 1)
#define SB_SETTING_OPTIONS (SB_OPTION(SB_OPTION_COUNT) - SB_OPTION(SB_FIRST_SETTING))

/* The options that filter stored results. */
#define SB_FILTER_OPTIONS                                                                          \
    (SB_SWEEP_OPTIONS & ~(SB_OPTION(SB_OPTION_AXIS) | SB_OPTION(SB_OPTION_SHAPE)))

/* Strings are interned. */
typedef struct sb_value {
    uint64_t number;
    double real;
    const char *text; /* the canonical name, or a file's name as written; NULL for plain numbers */
    const char *path; /* for files */
} sb_value;

/* Where options came from. A later one overrides an earlier one. */
typedef enum sb_level { SB_UNSET, SB_FROM_DEFAULTS, SB_FROM_SWEEP, SB_FROM_FLAGS } sb_level;

typedef struct sb_values {
    sb_value *items;
    size_t count;
    sb_level level;
    const char *place; /* for messages: "sweep.yaml:4: n" or "--n" */
} sb_values;

typedef struct sb_option_set {
    sb_values of[SB_OPTION_COUNT];
    const char *place;
} sb_option_set;

typedef struct sb_source {
    sb_level level;
    const char *place;
    const char *folder;  /* that relative paths start from; NULL for the current one */
    size_t *values_left; /* shared by all the sources of one config, to bound its memory */
} sb_source;

typedef struct sb_option {
    const char *spellings;
    const char *placeholder;
    const char *help;
    /* NULL for sizes, which also take ranges. */
    bool (*parse)(const char *text, const sb_source *source, sb_value *value, sb_error *error);
} sb_option;

extern const sb_option sb_options[SB_OPTION_COUNT];

/* SB_OPTION_COUNT if none of the `allowed` options has this name. */
sb_option_id sb_find_option(const char *name, uint32_t allowed);

/* Parses one value, or several with commas between them, and adds them to the option's list. */
bool sb_add_values(sb_option_set *set, sb_option_id id, const char *text, const sb_source *source,
                   sb_error *error);
void sb_option_set_free(sb_option_set *set);

#endif
