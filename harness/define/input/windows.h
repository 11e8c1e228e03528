/* The lengths and starts of windows: generated, or read from files. */
#ifndef SB_INPUT_WINDOWS_H
#define SB_INPUT_WINDOWS_H

#include "cases/case.h"

/* The built-in kinds' spellings, as sb_choose takes them. */
extern const char *const sb_length_kinds[];
extern const char *const sb_start_kinds[];

/* Refuses a file that does not hold one integer for each row. `what` is "lengths" or "starts". */
bool sb_check_window_file(const char *path, const char *what, uint64_t rows, sb_error *error);

/* Each row's start and length, as sb_segment_at takes them. They fit in 32 bits. */
bool sb_make_windows(const sb_case *subject, uint64_t seed, int64_t *windows, sb_error *error);

/*
 * Changes windows that were drawn at random, and keeps the work the same: each row gets another's.
 * A lone row's start and length move by one, and back the next time.
 */
void sb_vary_windows(const sb_case *subject, uint64_t word, int64_t *windows);

#endif
