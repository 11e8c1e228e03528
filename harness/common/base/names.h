/* Matching what a user typed against the valid names, and saying what they may have meant. */
#ifndef SB_BASE_NAMES_H
#define SB_BASE_NAMES_H

#include "base/text.h"

#include <stddef.h>

/* Ignores letter case, and takes '_' for '-'. */
bool sb_same_name(const char *left, const char *right);
/* `spellings` is a name and its aliases, with '|' between them. */
bool sb_is_spelling(const char *typed, const char *spellings);
/* Whether what follows a file name's last dot is one of the spellings. */
bool sb_has_ending(const char *path, const char *spellings);
/* The first of the spellings, interned. */
const char *sb_main_spelling(const char *spellings);

/* Whether a kernel or backend has a name that lists, globs and --device all take as plain text. */
bool sb_check_plain_name(const char *name, bool is_kernel, sb_error *error);

/* Start with {.typed = ...}, offer each valid name, then reject. */
typedef struct sb_suggestion {
    const char *typed;
    const char *nearest;
    size_t distance;
    char choices[1024];
} sb_suggestion;

void sb_offer(sb_suggestion *suggestion, const char *spellings);
bool sb_is_near(const sb_suggestion *suggestion);
/* "unknown WHAT 'x'", with the nearest name or else all of them. Always false. */
bool sb_reject_unknown(const sb_suggestion *suggestion, const char *what, sb_error *error);

/* The same, with each of the names on offer. */
bool sb_reject_among(const char *typed, sb_strings names, const char *what, sb_error *error);
/* Rejects `typed` in that way unless it is one of the names. */
bool sb_require_among(const char *typed, sb_strings names, const char *what, sb_error *error);

/* Finds `typed` in a list of spellings that ends in NULL, or rejects it as an unknown `what`. */
bool sb_choose(const char *typed, const char *const *choices, const char *what, size_t *chosen,
               sb_error *error);

#endif
