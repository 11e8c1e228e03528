/* A table of numbers in a text or CSV file, as NumPy and spreadsheets save one. */
#ifndef SB_INPUT_TEXT_TABLE_H
#define SB_INPUT_TEXT_TABLE_H

#include "cases/dtype.h"

typedef struct sb_text_table {
    uint64_t rows;
    uint64_t columns;
    sb_dtype dtype;         /* i64 or u64 if every number is written as one, and otherwise f64 */
    uint64_t heading_count; /* of lines before the numbers, not counting blanks and comments */
    const char *doubt;      /* why it might have another shape, or NULL */
} sb_text_table;

/* Whether a file is text and not raw binary, by its name and its first bytes. */
bool sb_is_text_table(const char *path, const char *start, size_t length);

/* Whether a line holds names or a title. One that might be a damaged row of numbers does not. */
bool sb_is_heading(const char *line);

/*
 * Reads the whole file, and checks that `type` can hold each number. The first `room` keys go to
 * `keys`. With a NULL `type`, it only finds what the file holds.
 */
bool sb_read_text_table(const char *path, const sb_type *type, void *keys, uint64_t room,
                        sb_text_table *table, sb_error *error);

#endif
