/* Every option, which is the axes and the settings, and the values that were given for them. */
#ifndef SB_CONFIG_OPTIONS_H
#define SB_CONFIG_OPTIONS_H

#include "axes/axes.h"

#include <stddef.h>
#include <stdint.h>

enum { SB_MOST_CASES = 1000000 };

/* An axis's place in its table, or one of these. */
typedef size_t sb_option_id;
enum {
    /* Each value of it makes a case, as an axis's does, but is folded into the shape. */
    SB_OPTION_DIMENSION = SB_AXIS_COUNT,
    SB_CROSSED_COUNT,

    /* Lists that belong to a sweep as a whole. */
    SB_OPTION_SHAPE = SB_CROSSED_COUNT,
    SB_OPTION_KERNELS,
    /* Each value has a parameter's name as its text, and where it was given as its path. */
    SB_OPTION_PARAMETERS,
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
};

/* A set of options, a bit for each. */
_Static_assert(SB_OPTION_COUNT < 64, "a set of options is one word");
#define SB_OPTION(id) ((uint64_t)1 << (id))
#define SB_SWEEP_OPTIONS (SB_OPTION(SB_FIRST_SETTING) - 1)
#define SB_SETTING_OPTIONS (SB_OPTION(SB_OPTION_COUNT) - SB_OPTION(SB_FIRST_SETTING))

/* The options that filter stored results. */
#define SB_FILTER_OPTIONS                                                                          \
    (SB_SWEEP_OPTIONS & ~(SB_OPTION(SB_OPTION_DIMENSION) | SB_OPTION(SB_OPTION_SHAPE)))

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

const sb_option *sb_option_at(sb_option_id id);

/* SB_OPTION_COUNT if none of the `allowed` options has this name. */
sb_option_id sb_find_option(const char *name, uint64_t allowed);

/* Parses one value, or several with commas between them, and adds them to the option's list. */
bool sb_add_values(sb_option_set *set, sb_option_id id, const char *text, const sb_source *source,
                   sb_error *error);
bool sb_has_parameter(const sb_values *parameters, const char *name);
/* Adds those of `more` whose names the list lacks. */
void sb_inherit_parameters(sb_values *parameters, const sb_values *more);
void sb_option_set_free(sb_option_set *set);

/* What a reader of the store asks for. */
typedef struct sb_filters {
    const sb_strings *runs[2]; /* as flags and as operands */
    const sb_strings *devices;
    const sb_option_set *options;
} sb_filters;

#endif
