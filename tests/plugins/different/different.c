/* Kernels that differ from sortbench's contract, say so in their traits, and so must pass. */
#include "../variant.h"

#include <stdlib.h>

/* The longest rows add seconds to a test run, and nothing that is particular to these kernels. */
enum { MOST_ITEMS = 1 << 20, ALIGNMENT = 16 };

static sb_status takes_any_op(sb_call *call, sb_message *message)
{
    return require(call->problem->items <= MOST_ITEMS, "up to 2^20 keys", message);
}

static sb_status takes_top_k(sb_call *call, sb_message *message)
{
    return call->problem->op == SB_OP_TOPK ? takes_any_op(call, message)
                                           : require(false, "top-k", message);
}

static sb_status takes_sorts(sb_call *call, sb_message *message)
{
    return call->problem->op != SB_OP_TOPK ? takes_any_op(call, message)
                                           : require(false, "sorts", message);
}

static sb_status takes_one_shape(sb_call *call, sb_message *message)
{
    const sb_problem *problem = call->problem;
    return require(problem->op == SB_OP_TOPK && problem->dtype == SB_F32 && problem->descending &&
                       problem->index_bytes == 8 && problem->rows * problem->inner == 1 &&
                       problem->k <= 16 && !problem->ragged && problem->n <= MOST_ITEMS,
                   "the top 16 of one row of f32, with i64 indices", message);
}

static uint64_t rank_nan_smallest(const sb_problem *problem, uint64_t key)
{
    return is_nan(problem, key) ? rank_by_bits(problem, all_bits_of(problem))
                                : right_rank(problem, key);
}

static uint64_t rank_nan_last(const sb_problem *problem, uint64_t key)
{
    return is_nan(problem, key) ? all_bits_of(problem) : right_rank(problem, key);
}

static uint64_t rank_without_nans(const sb_problem *problem, uint64_t key)
{
    return is_nan(problem, key) ? key : right_rank(problem, key);
}

static void prefer_later_keys(row_work *work)
{
    reverse_entries(work->entries, work->count);
}

static void put_winners_backwards(row_work *work)
{
    reverse_entries(work->entries, work->row.kept);
}

static sb_status run_and_spoil_input(const sb_call *call, sb_message *message)
{
    const sb_status status = run_rows(call, message);
    if (call->keys.bytes > 0)
        memset(call->keys.data, 0, call->keys.bytes);
    return status;
}

static sb_status run_if_aligned(const sb_call *call, sb_message *message)
{
    if (((uintptr_t)call->keys.data | (uintptr_t)call->out_keys.data) % ALIGNMENT != 0)
        return sb_fail(message, SB_ERROR, "a buffer is not aligned as declared");
    return run_rows(call, message);
}

static void *copy_of(const sb_buffer *buffer)
{
    void *copy = calloc(buffer->bytes + 1, 1);
    return copy && buffer->bytes > 0 ? memcpy(copy, buffer->data, buffer->bytes) : copy;
}

static sb_status run_in_place(const sb_call *call, sb_message *message)
{
    sb_call copied = *call;
    copied.keys.data = copy_of(&call->out_keys);
    copied.payload.data = copy_of(&call->out_payload);
    const sb_status status = copied.keys.data && copied.payload.data
                                 ? run_rows(&copied, message)
                                 : sb_fail(message, SB_OUT_OF_MEMORY, "no room for a copy");
    free(copied.keys.data);
    free(copied.payload.data);
    return status;
}

static const sb_kernel tables[] = {
    {VARIANT("different/later-ties", rank_nan_smallest, prefer_later_keys),
     .traits = {SB_NAN_SMALLEST, .tie_rule = SB_TIES_ANY}, .supports = takes_any_op,
     .enqueue = run_rows},
    {VARIANT("different/unsorted", rank_nan_last, .after_sort = put_winners_backwards),
     .traits = {SB_NAN_LAST, .flags = SB_TOPK_UNSORTED | SB_OVERWRITES_INPUT},
     .supports = takes_top_k, .enqueue = run_and_spoil_input},
    {VARIANT("different/by-bits", rank_by_bits),
     .traits = {SB_NAN_BY_BITS, SB_ZEROS_SIGNED, .alignment = ALIGNMENT}, .supports = takes_any_op,
     .enqueue = run_if_aligned},
    {VARIANT("different/in-place", rank_without_nans),
     .traits = {SB_NAN_UNDEFINED, .flags = SB_IN_PLACE}, .supports = takes_sorts,
     .enqueue = run_in_place},
    {VARIANT("different/one-shape", NULL), .supports = takes_one_shape, .enqueue = run_rows},
};

const sb_plugin *sortbench_plugin(void)
{
    static const sb_kernel *const kernels[] = {&tables[0], &tables[1], &tables[2],
                                               &tables[3], &tables[4], NULL};
    static const sb_plugin plugin = {SB_TABLE(sb_plugin), .kernels = kernels};
    return &plugin;
}
