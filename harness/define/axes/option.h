/* An option is a flag and a sweep file's key of one name. Axes and settings are options. */
#ifndef SB_AXES_OPTION_H
#define SB_AXES_OPTION_H

#include "base/error.h"

#include <stdint.h>

/* Strings are interned. */
typedef struct sb_value {
    uint64_t number;
    double real;
    const char *text; /* the canonical name, or a file's name as written; NULL for plain numbers */
    const char *path; /* for files */
} sb_value;

typedef struct sb_choice {
    const char *spellings;
    uint64_t number;
    const char *label;   /* in plots */
    const char *word;    /* in a case's name, in place of AXIS=VALUE; or NULL */
    uint64_t capability; /* in place of the axis's own */
    const char *capability_name;
    bool is_stored_by_name; /* though the others are stored as numbers */
} sb_choice;

typedef struct sb_option sb_option;

/* Relative paths start from `folder`, or from the current one if that is NULL. */
typedef bool sb_parser(const sb_option *option, const char *text, const char *folder,
                       sb_value *value, sb_error *error);

struct sb_option {
    const char *spellings;
    const char *placeholder;
    const char *help;
    sb_parser *parse;          /* NULL for sizes, which also take ranges */
    const char *what;          /* for "unknown WHAT 'x'" */
    const sb_choice *choices;  /* for sb_parse_choice; they end in one with no spellings */
    const char *const *kinds;  /* for sb_parse_kind_or_path, as sb_choose takes them */
    const char *word_for_zero; /* for a size whose 0 means more than that; or NULL */
    bool takes_sizes;          /* as further kinds, whose names are their digits */
};

/* The head of a parser, few of which need every argument. */
#define SB_PARSER(name)                                                                            \
    bool name(__attribute__((unused)) const sb_option *option, const char *text,                   \
              __attribute__((unused)) const char *folder, sb_value *value,                         \
              __attribute__((unused)) sb_error *error)

sb_parser sb_parse_choice;
sb_parser sb_parse_path;
/* `none` leaves the value empty. */
sb_parser sb_parse_kind_or_path;
/* Whether that takes the text for a kind, and not for a file. */
bool sb_is_kind(const sb_option *option, const char *text);

/* NULL if the option has no such choice. */
const sb_choice *sb_find_choice(const sb_option *option, uint64_t number);

#endif
