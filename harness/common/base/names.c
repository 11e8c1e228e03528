#include "base/names.h"

#include "base/memory.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_COMPARED = 64 };

static int folded(char letter)
{
    return letter == '_' ? '-' : tolower((unsigned char)letter);
}

static bool matches(const char *typed, const char *name, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (folded(typed[i]) != folded(name[i]))
            return false;
    }
    return typed[length] == '\0';
}

static const char *next_spelling(const char *spellings)
{
    const char *bar = strchr(spellings, '|');
    return bar ? bar + 1 : NULL;
}

bool sb_same_name(const char *left, const char *right)
{
    return matches(left, right, strlen(right));
}

bool sb_is_spelling(const char *typed, const char *spellings)
{
    for (const char *name = spellings; name; name = next_spelling(name)) {
        if (matches(typed, name, strcspn(name, "|")))
            return true;
    }
    return false;
}

bool sb_has_ending(const char *path, const char *spellings)
{
    const char *dot = strrchr(path, '.');
    return dot && sb_is_spelling(dot + 1, spellings);
}

const char *sb_main_spelling(const char *spellings)
{
    return sb_intern_format("%.*s", (int)strcspn(spellings, "|"), spellings);
}

/* Insertions, deletions, changes and swaps of neighbours. */
static size_t edit_distance(const char *typed, const char *name, size_t name_length)
{
    const size_t rows = strnlen(typed, LONGEST_COMPARED);
    const size_t columns = SB_MIN(name_length, (size_t)LONGEST_COMPARED);
    size_t cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            const size_t changed =
                cost[i - 1][j - 1] + (folded(typed[i - 1]) != folded(name[j - 1]));
            cost[i][j] = SB_MIN(changed, SB_MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && folded(typed[i - 1]) == folded(name[j - 2]) &&
                folded(typed[i - 2]) == folded(name[j - 1]))
                cost[i][j] = SB_MIN(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[rows][columns];
}

void sb_offer(sb_suggestion *suggestion, const char *spellings)
{
    const char *main_name = sb_main_spelling(spellings);
    SB_ADD_TEXT(suggestion->choices, "%s%s", suggestion->choices[0] ? ", " : "", main_name);
    for (const char *name = spellings; name; name = next_spelling(name)) {
        const size_t distance = edit_distance(suggestion->typed, name, strcspn(name, "|"));
        if (!suggestion->nearest || distance < suggestion->distance) {
            suggestion->nearest = main_name;
            suggestion->distance = distance;
        }
    }
}

bool sb_is_near(const sb_suggestion *suggestion)
{
    return suggestion->nearest && suggestion->distance <= 1 + strlen(suggestion->typed) / 4;
}

bool sb_reject_unknown(const sb_suggestion *suggestion, const char *what, sb_error *error)
{
    if (sb_is_near(suggestion))
        return sb_reject(error, "unknown %s '%.200s'; did you mean '%s'?", what, suggestion->typed,
                         suggestion->nearest);
    return sb_reject(error, "unknown %s '%.200s'; the choices are: %s", what, suggestion->typed,
                     suggestion->nearest ? suggestion->choices : "(none)");
}

bool sb_reject_among(const char *typed, sb_strings names, const char *what, sb_error *error)
{
    sb_suggestion suggestion = {.typed = typed};
    for (size_t i = 0; i < names.count; i++)
        sb_offer(&suggestion, names.items[i]);
    return sb_reject_unknown(&suggestion, what, error);
}

bool sb_require_among(const char *typed, sb_strings names, const char *what, sb_error *error)
{
    for (size_t i = 0; i < names.count; i++) {
        if (sb_is_spelling(typed, names.items[i]))
            return true;
    }
    return sb_reject_among(typed, names, what, error);
}

bool sb_choose(const char *typed, const char *const *choices, const char *what, size_t *chosen,
               sb_error *error)
{
    for (*chosen = 0; choices[*chosen]; ++*chosen) {
        if (sb_is_spelling(typed, choices[*chosen]))
            return true;
    }
    const sb_strings names = {(const char **)choices, *chosen};
    *chosen = 0;
    return sb_reject_among(typed, names, what, error);
}

/* Past a word of a name, or NULL if none starts here. */
static const char *skip_word(const char *text)
{
    if (!isalnum((unsigned char)*text))
        return NULL;
    while (isalnum((unsigned char)*text) || (*text && strchr("-_.+=", *text)))
        text++;
    return text;
}

bool sb_check_plain_name(const char *name, bool is_kernel, sb_error *error)
{
    const char *rest = skip_word(name);
    if (is_kernel && rest && *rest == '/')
        rest = skip_word(rest + 1);
    return (rest && !*rest) || sb_reject(error,
                                         "'%.200s' cannot name a %s: start with a letter or digit, "
                                         "and use only those and - _ . + =%s",
                                         name, is_kernel ? "kernel" : "backend",
                                         is_kernel ? " on each side of one slash" : "");
}
