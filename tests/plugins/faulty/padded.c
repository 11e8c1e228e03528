/* Bugs in windows, strides and bit ranges. */
#include "faulty.h"

#include <stdlib.h>

enum {
    WINDOWS = SB_TAKES_LENGTHS | SB_TAKES_STARTS,
    STRIDES = SB_TAKES_STRIDE | SB_TAKES_OUT_STRIDE
};

/* It loads four keys at a time, and masks them by the row's end and not the window's. */
static void load_past_the_window(row_work *work)
{
    const sb_problem *problem = work->problem;
    const size_t start = problem->has_lengths && problem->stride > 0
                             ? work->row.input % problem->stride
                             : problem->n;
    for (; work->count % 4 != 0 && start + work->count < problem->n; work->count++)
        work->entries[work->count] =
            (entry){right_rank(problem, key_in_row(work, work->count)), work->count};
}

static sb_status run_with_lengths(const sb_call *call, int32_t *lengths, sb_message *message)
{
    sb_call changed = *call;
    changed.lengths.data = lengths;
    return run_rows(&changed, message);
}

sb_status prepare_lengths(sb_call *call, sb_message *message)
{
    call->case_state = calloc(call->problem->rows + 1, sizeof(int32_t));
    return call->case_state ? SB_OK : sb_fail(message, SB_OUT_OF_MEMORY, "no room");
}

void release_lengths(sb_call *call)
{
    free(call->case_state);
}

/* It clamps a length as an unsigned number, so a negative one becomes the whole row. */
static sb_status trust_negative_lengths(const sb_call *call, sb_message *message)
{
    int32_t *lengths = call->case_state;
    for (size_t row = 0; call->problem->has_lengths && row < call->problem->rows; row++) {
        const int32_t given = ((const int32_t *)call->lengths.data)[row];
        lengths[row] = given < 0 ? INT32_MAX : given;
    }
    return run_with_lengths(call, lengths, message);
}

static sb_status keep_the_lengths(const sb_call *call, sb_message *message)
{
    int32_t *lengths = call->case_state;
    if (call->lengths.bytes > 0 && lengths[call->problem->rows]++ == 0)
        memcpy(lengths, call->lengths.data, call->lengths.bytes);
    return run_with_lengths(call, lengths, message);
}

static sb_status keep_the_starts(const sb_call *call, sb_message *message)
{
    int32_t *starts = call->case_state;
    if (call->starts.bytes > 0 && starts[call->problem->rows]++ == 0)
        memcpy(starts, call->starts.data, call->starts.bytes);
    sb_call changed = *call;
    changed.starts.data = starts;
    return run_rows(&changed, message);
}

static sb_status takes_no_padding(sb_call *call, sb_message *message)
{
    const sb_problem *problem = call->problem;
    return require(!problem->has_lengths && !problem->has_starts, "whole rows", message);
}

static sb_status takes_u32_windows(sb_call *call, sb_message *message)
{
    const sb_problem *problem = call->problem;
    const bool takes = problem->op == SB_OP_SORT && problem->dtype == SB_U32 &&
                       !problem->descending && problem->has_lengths;
    return takes ? SB_OK : sb_fail(message, SB_UNSUPPORTED, "it sorts windows of u32 upwards");
}

static int compare_words(const void *left, const void *right)
{
    return (*(const uint32_t *)left > *(const uint32_t *)right) -
           (*(const uint32_t *)left < *(const uint32_t *)right);
}

static size_t length_of(const sb_call *call, size_t row)
{
    const int32_t given = ((const int32_t *)call->lengths.data)[row];
    return given < 0 ? 0 : (size_t)given < call->problem->n ? (size_t)given : call->problem->n;
}

static sb_status sort_in_place(const sb_call *call, sb_message *message)
{
    (void)message;
    for (size_t row = 0; call->keys.bytes > 0 && row < call->problem->rows; row++)
        qsort((uint32_t *)call->keys.data + row * call->problem->stride, length_of(call, row),
              sizeof(uint32_t), compare_words);
    return SB_OK;
}

/* It then sets the rest of the row to the best key. */
static sb_status clear_the_rest(const sb_call *call, sb_message *message)
{
    const size_t n = call->problem->n;
    for (size_t row = 0; row < call->problem->rows; row++)
        memset((uint32_t *)call->keys.data + row * n + length_of(call, row), 0,
               (n - length_of(call, row)) * sizeof(uint32_t));
    return sort_in_place(call, message);
}

/* A short window's last entry goes to the end of the row, after the padding. */
static void pad_among_the_entries(row_work *work)
{
    const sb_problem *problem = work->problem;
    const host_row *row = &work->row;
    if (!problem->has_lengths || row->kept == 0 || row->kept == problem->k)
        return;
    emit_element(work->call, row, problem->k - 1, work->entries[row->kept - 1].index);
    store_element(work->call->out_indices.data, row->output + row->kept - 1, problem->index_bytes,
                  UINT64_MAX);
}

/* The path for short windows takes one of k + 1 keys too, and gives it one entry too few. */
static void come_back_short(row_work *work)
{
    if (work->problem->has_lengths && work->row.kept >= 8 && work->count == work->row.kept + 1)
        store_element(work->call->out_indices.data, work->row.output + work->row.kept - 1,
                      work->problem->index_bytes, UINT64_MAX);
}

/* Its path for one model's k needs a whole warp of losers. */
static void repeat_just_past_k(row_work *work)
{
    const sb_problem *problem = work->problem;
    if (problem->k == 2048 && work->count > 2049 && work->count < 2048 + 32)
        emit_element(work->call, &work->row, 0, work->entries[1].index);
}

/* It stores whole pairs of indices where the stride leaves room. */
static void write_past_the_row(row_work *work)
{
    const sb_problem *problem = work->problem;
    if (problem->inner == 1 && problem->k % 2 == 1 && problem->out_stride > problem->k)
        store_element(work->call->out_indices.data, work->row.output + problem->k,
                      problem->index_bytes, 0);
}

static uint64_t rank_between(const sb_problem *problem, uint64_t key, uint32_t begin, uint32_t end)
{
    return right_rank(problem, key & UINT64_MAX >> (64 - end) & UINT64_MAX << begin);
}

/* Its last pass takes a whole byte, past the end of the range. */
static uint64_t rank_by_whole_bytes(const sb_problem *problem, uint64_t key)
{
    return rank_between(problem, key, problem->begin_bit, (problem->end_bit + 7) / 8 * 8);
}

static uint64_t rank_in_range(const sb_problem *problem, uint64_t key)
{
    return rank_between(problem, key, problem->begin_bit, problem->end_bit);
}

static void load_backwards(row_work *work)
{
    reverse_entries(work->entries, work->count);
}

/* As the kernels of inference servers do. */
static sb_status takes_only_windows(sb_call *call, sb_message *message)
{
    const sb_problem *problem = call->problem;
    return require(problem->op == SB_OP_TOPK && problem->dtype == SB_F32 && problem->has_lengths &&
                       problem->indices_only && problem->items <= 1 << 20,
                   "indices of top-k of f32, with lengths", message);
}

const sb_kernel padded_faults[] = {
    {VARIANT("faulty/reads-past-window", .before_sort = load_past_the_window),
     .capabilities = WINDOWS, .supports = takes_top_k, .enqueue = run_rows},
    {VARIANT("faulty/trusts-negative-length", NULL), .capabilities = WINDOWS,
     .prepare = prepare_lengths, .enqueue = trust_negative_lengths, .release = release_lengths},
    {VARIANT("faulty/keeps-lengths", NULL), .capabilities = WINDOWS, .prepare = prepare_lengths,
     .enqueue = keep_the_lengths, .release = release_lengths},
    {VARIANT("faulty/pads-among-entries", .after_output = pad_among_the_entries),
     .capabilities = WINDOWS, .supports = takes_top_k, .enqueue = run_rows},
    {VARIANT("faulty/comes-back-short", .after_output = come_back_short),
     .capabilities = WINDOWS | SB_TAKES_INDICES_ONLY, .supports = takes_only_windows,
     .enqueue = run_rows},
    {VARIANT("faulty/repeats-past-k", .after_output = repeat_just_past_k), .capabilities = WINDOWS,
     .supports = takes_top_k, .enqueue = run_rows},
    {VARIANT("faulty/writes-past-row", .after_output = write_past_the_row), .capabilities = STRIDES,
     .supports = takes_top_k, .enqueue = run_rows},
    {VARIANT("faulty/orders-by-more-bits", rank_by_whole_bytes), .capabilities = SB_TAKES_BIT_RANGE,
     .enqueue = run_rows},
    {VARIANT("padded/clears-the-rest", NULL), .traits.flags = SB_IN_PLACE,
     .capabilities = SB_TAKES_LENGTHS, .supports = takes_u32_windows, .enqueue = clear_the_rest},
    {VARIANT("padded/keeps-starts", NULL), .capabilities = WINDOWS, .prepare = prepare_lengths,
     .enqueue = keep_the_starts, .release = release_lengths},
    {VARIANT("padded/refuses-windows", NULL), .capabilities = WINDOWS, .supports = takes_no_padding,
     .enqueue = run_rows},
    {VARIANT("padded/in-place", NULL), .traits.flags = SB_IN_PLACE,
     .capabilities = SB_TAKES_LENGTHS | SB_TAKES_STRIDE, .supports = takes_u32_windows,
     .enqueue = sort_in_place},
    {VARIANT("padded/swaps-ties", .before_sort = load_backwards), .capabilities = WINDOWS | STRIDES,
     .enqueue = run_rows},
    {VARIANT("padded/right", rank_in_range), .traits = {SB_NAN_UNDEFINED},
     .capabilities = WINDOWS | STRIDES | SB_TAKES_BIT_RANGE, .enqueue = run_rows},
    {0},
};
