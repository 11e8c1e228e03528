/* Sizes and ranges as people write them: 1e6, 2^20+1, 64Ki, 2^10..2^28:x4. */
#ifndef SB_BASE_SIZES_H
#define SB_BASE_SIZES_H

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

bool sb_parse_size(const char *text, uint64_t *size, sb_error *error);

/* A single size is a range of one. */
typedef struct sb_range {
    uint64_t first;
    uint64_t factor; /* each value is the last times `factor`, plus `step` */
    uint64_t step;
    uint64_t count;
} sb_range;

bool sb_parse_range(const char *text, sb_range *range, sb_error *error);

/* The length of a number such as "1,000" at the start of the text, or 0. */
size_t sb_thousands_span(const char *text);
/* Whether text such as "1,000" could be one number as well as a list. */
bool sb_has_thousands_commas(const char *text);
/* Says what to write in place of such text. Always false. */
bool sb_reject_thousands_commas(const char *text, sb_error *error);
/* For a list that could be one number. One with a group such as 000 is refused instead. */
void sb_note_thousands_commas(const char *place, const char *text);

/* "1.5", "1.5s", "200ms", "10m" or "2h", as seconds above 0. */
bool sb_parse_duration(const char *text, double *seconds, sb_error *error);
/* "3" or "3%", as 0.03. */
bool sb_parse_percent(const char *text, double *fraction, sb_error *error);

#endif
