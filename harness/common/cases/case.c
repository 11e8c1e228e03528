#include "cases/case.h"

#include <omp.h>

uint64_t sb_default_index_bytes(const sb_case *subject)
{
    if (!sb_has_indices(subject->op))
        return 0;
    const uint64_t longest_row = subject->segments.name ? subject->items : subject->n;
    return longest_row <= INT32_MAX ? 4 : 8;
}

static uint64_t input_items(const sb_case *subject)
{
    return subject->stride ? subject->rows * subject->stride : subject->items;
}

uint64_t sb_output_items(const sb_case *subject)
{
    if (subject->out_stride)
        return subject->rows * subject->out_stride;
    return sb_selects(subject->op) ? subject->rows * subject->k * subject->inner : subject->items;
}

uint64_t sb_input_bytes(const sb_case *subject)
{
    const uint64_t offset_bytes =
        subject->segments.name ? (subject->rows + 1) * sizeof(int64_t) : 0;
    const uint64_t window_arrays = (subject->lengths.name != NULL) + (subject->starts.name != NULL);
    return input_items(subject) * (sb_types[subject->dtype].bytes + subject->payload_bytes) +
           offset_bytes + window_arrays * subject->rows * sizeof(int32_t);
}

uint64_t sb_output_bytes(const sb_case *subject)
{
    const uint32_t key_bytes = subject->indices_only ? 0 : sb_types[subject->dtype].bytes;
    return sb_output_items(subject) * (key_bytes + subject->payload_bytes + subject->index_bytes);
}

uint64_t sb_moved_bytes(const sb_case *subject)
{
    sb_case rows_alone = *subject;
    rows_alone.items = sb_keys_in_rows(subject);
    rows_alone.stride = rows_alone.out_stride = 0;
    return sb_input_bytes(&rows_alone) + sb_output_bytes(&rows_alone);
}

double sb_case_cost(const sb_case *subject)
{
    /* Sampling a tiny case takes about as long as moving and checking this many bytes. */
    const double fixed_bytes = 64e6;
    return fixed_bytes + (double)sb_input_bytes(subject) + (double)sb_output_bytes(subject);
}

sb_problem sb_problem_of(const sb_case *subject)
{
    const sb_type *type = &sb_types[subject->dtype];
    const uint64_t stride = subject->segments.name ? 0 : subject->n * subject->inner;
    const uint64_t out_stride = sb_selects(subject->op) ? subject->k * subject->inner : stride;
    return (sb_problem){
        SB_TABLE(sb_problem),
        .op = subject->op,
        .dtype = subject->dtype,
        .key_kind = type->kind,
        .key_bytes = type->bytes,
        .key_infinity = sb_infinity_bits(type),
        .payload_bytes = subject->payload_bytes,
        .index_bytes = subject->index_bytes,
        .descending = subject->descending,
        .sorted = subject->sorted == SB_SORTED_BY_KEY,
        .ragged = subject->segments.name != NULL,
        .threads = subject->threads ? subject->threads : (uint32_t)omp_get_max_threads(),
        .rows = subject->rows,
        .n = subject->n,
        .inner = subject->inner,
        .k = sb_selects(subject->op) ? subject->k : subject->n,
        .items = input_items(subject),
        .output_items = sb_output_items(subject),
        .stride = subject->stride ? subject->stride : stride,
        .out_stride = subject->out_stride ? subject->out_stride : out_stride,
        .has_lengths = subject->lengths.name != NULL,
        .has_starts = subject->starts.name != NULL,
        .indices_only = subject->indices_only,
        .in_index_order = subject->sorted == SB_SORTED_BY_INDEX,
        .begin_bit = subject->begin_bit,
        .end_bit = subject->end_bit ? subject->end_bit : 8 * type->bytes,
    };
}
