/* Makes one case from one value of each axis, filling in defaults and reading files' headers. */
#ifndef SB_PLAN_COMPOSE_H
#define SB_PLAN_COMPOSE_H

#include "cases/case.h"
#include "config/options.h"
#include "input/array_file.h"
#include "input/text_table.h"

/* A file of lengths or starts that has been checked. */
typedef struct sb_window_file {
    const char *path;
    uint64_t rows;
    int64_t greatest;
} sb_window_file;

/* Start with {.sweep = ...}. It remembers the last files that it read. */
typedef struct sb_composer {
    const sb_option_set *sweep;
    const sb_value *chosen[SB_CROSSED_COUNT]; /* NULL where the default holds */

    const char *input_path;
    sb_array_file input;
    sb_text_table table;
    uint32_t table_dtypes; /* a bit for each that is known to hold the table's numbers */
    sb_shape input_shape;  /* of the last case that had an input */
    uint32_t input_axis;

    const char *offsets_path;
    uint64_t offset_count;
    uint64_t first_offset;
    uint64_t last_offset;

    sb_window_file window_files[2];
} sb_composer;

/* Empties the axes that this op lacks or that a file displaces, and checks the rest. */
bool sb_narrow_sweep(sb_option_set *sweep, sb_op op, sb_error *error);

bool sb_compose_case(sb_composer *composer, sb_case *subject, sb_error *error);

/* Narrows options that have one value each, and starts the composer on them. */
bool sb_compose_only_case(sb_option_set *options, sb_composer *composer, sb_case *subject,
                          sb_error *error);

/* Dense top-k with k above n. */
bool sb_keeps_too_many(const sb_case *subject);

#endif
