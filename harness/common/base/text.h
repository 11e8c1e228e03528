/* Strings, and numbers written for people. */
#ifndef SB_BASE_TEXT_H
#define SB_BASE_TEXT_H

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

typedef struct sb_strings {
    const char **items;
    size_t count;
} sb_strings;

void sb_add_string(sb_strings *list, const char *text);
/* For interned strings. False if the list had it already. */
bool sb_add_once(sb_strings *list, const char *text);

/* A new string, which the caller frees. */
SB_PRINTF(1) char *sb_format(const char *format, ...);
/* A copy that lasts as long as the process. Equal strings give one pointer; NULL gives NULL. */
const char *sb_intern(const char *text);
SB_PRINTF(1) const char *sb_intern_format(const char *format, ...);
/* Adds to the string in a buffer of `size` bytes, and cuts what does not fit. */
SB_PRINTF(3) void sb_append_text(char *buffer, size_t size, const char *format, ...);
#define SB_ADD_TEXT(array, ...) sb_append_text(array, sizeof(array), __VA_ARGS__)
/* The same for a sentence, unless the buffer has it already. */
SB_PRINTF(3) void sb_append_once(char *buffer, size_t size, const char *format, ...);

/* Text that is written as a stream and then interned. It must stay where it is meanwhile. */
typedef struct sb_draft {
    char *text;
    size_t size;
    FILE *stream;
} sb_draft;

FILE *sb_begin_draft(sb_draft *draft);
const char *sb_finish_draft(sb_draft *draft);

/* Cuts white space from both ends, in place. */
char *sb_trim(char *text);
/* Replaces control characters, so that a user's text cannot break a line or steer the terminal. */
char *sb_make_printable(char *text);
/* The same, as an interned copy. */
const char *sb_printable(const char *text);
char *sb_skip_byte_order_mark(char *text);
/* One or more, and nothing else. */
bool sb_is_digits(const char *text);
bool sb_starts_with(const char *text, const char *start);
/* Ignores letter case. */
bool sb_ends_with(const char *text, const char *ending);

/* A short string held by value, for use inside one printf call. */
typedef struct sb_short_text {
    char text[48];
} sb_short_text;

sb_short_text sb_duration_text(double nanoseconds); /* "12.3 us" */
sb_short_text sb_bytes_text(double bytes);          /* "1.50 GiB" */
sb_short_text sb_rate_text(double per_second);      /* "42.1 G" */

static inline const char *sb_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

#endif
