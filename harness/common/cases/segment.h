/* A segment is one run of keys that is ordered together: a row, at one place along `inner`. */
#ifndef SB_CASES_SEGMENT_H
#define SB_CASES_SEGMENT_H

#include "cases/ops.h"

typedef struct sb_segment {
    uint64_t start; /* in elements */
    uint64_t length;
    uint64_t stride; /* the same in the input and the outputs */
    uint64_t output_start;
    uint64_t output_length; /* with top-k's padding */
} sb_segment;

static inline bool sb_has_windows(const sb_problem *problem)
{
    return problem->has_lengths || problem->has_starts;
}

/* Segments that hold nothing and give nothing are not counted, however many there are. */
static inline uint64_t sb_segment_count(const sb_problem *problem)
{
    return problem->items || problem->output_items ? problem->rows * problem->inner : 0;
}

static inline uint64_t sb_clamped(int64_t value, uint64_t most)
{
    return value < 0 ? 0 : (uint64_t)value < most ? (uint64_t)value : most;
}

/* `offsets` are those of ragged rows or, with windows, each row's start and length, unclamped. */
static inline sb_segment sb_segment_at(const sb_problem *problem, const int64_t *offsets,
                                       uint64_t number)
{
    const bool selects = sb_selects(problem->op);
    if (problem->ragged) {
        const uint64_t start = (uint64_t)offsets[number];
        const uint64_t length = (uint64_t)offsets[number + 1] - start;
        return (sb_segment){start, length, 1, selects ? number * problem->out_stride : start,
                            selects ? problem->k : length};
    }
    const uint64_t row = number / problem->inner;
    uint64_t first = number % problem->inner;
    uint64_t output_first = first;
    uint64_t length = problem->n;
    if (sb_has_windows(problem)) {
        first = sb_clamped(offsets[2 * row], problem->n);
        output_first = selects ? 0 : first;
        length = sb_clamped(offsets[2 * row + 1], problem->n - first);
    }
    return (sb_segment){row * problem->stride + first, length, problem->inner,
                        row * problem->out_stride + output_first, selects ? problem->k : length};
}

/* The elements from `first` up to `end`. */
typedef struct sb_span {
    uint64_t first;
    uint64_t end;
} sb_span;

typedef enum sb_side_of_call { SB_INPUT, SB_OUTPUT } sb_side_of_call;

/* Whether dense rows have elements between them, or outside their windows. */
static inline bool sb_is_padded(const sb_problem *problem)
{
    return sb_has_windows(problem) ||
           (!problem->ragged && problem->stride != problem->n * problem->inner);
}

/* All the segments of a row. */
sb_span sb_row_span(const sb_problem *problem, const int64_t *offsets, uint64_t row,
                    sb_side_of_call side);

/* A gap lies before a row, or after the last. The count is 0 if all are sure to be empty. */
uint64_t sb_gap_count(const sb_problem *problem, sb_side_of_call side);
sb_span sb_gap_at(const sb_problem *problem, const int64_t *offsets, uint64_t number,
                  sb_side_of_call side);

/* The least that any kernel must do. */
typedef struct sb_traffic {
    uint64_t keys; /* in rows and windows */
    uint64_t read_bytes;
    uint64_t written_bytes;
} sb_traffic;

sb_traffic sb_traffic_of(const sb_problem *problem, const int64_t *offsets);

#endif
