/* The lengths and starts of windows: generated, or read from files. */
#ifndef SB_INPUT_WINDOWS_H
#define SB_INPUT_WINDOWS_H

#include "cases/case.h"

/* The built-in kinds' spellings, as sb_choose takes them. */
extern const char *const sb_length_kinds[];
extern const char *const sb_start_kinds[];

/*
 * Refuses a file that does not hold one integer for each row, and raises `greatest` to its
 * greatest. `what` is "lengths" or "starts".
 */
bool sb_check_window_file(const char *path, const char *what, uint64_t rows, int64_t *greatest,
                          sb_error *error);

/* The least n at which the kind `most` gives this length. */
static inline uint64_t sb_bound_for_most(uint64_t length)
{
    return (8 * length + 6) / 7;
}

/* In any of the six octaves up to n, and mostly at or next to a multiple of some tile. */
uint64_t sb_draw_octave_length(uint64_t n, uint64_t word);

/* Each row's start and length, as sb_segment_at takes them. They fit in 32 bits. */
bool sb_make_windows(const sb_case *subject, uint64_t seed, int64_t *windows, sb_error *error);

/* Such as "start 1, length 2147483647 (clamped to 3)". Interned. */
const char *sb_describe_window(const sb_problem *problem, const int64_t *windows, uint64_t row);

/*
 * Changes windows that were drawn at random, and keeps the work the same: each row gets another's.
 * A lone row's start and length move by one, and back the next time.
 */
void sb_vary_windows(const sb_case *subject, uint64_t word, int64_t *windows);

#endif
