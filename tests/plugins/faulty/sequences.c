/* Bugs that need a padded call and something more: a size, odd keys, or the launches before. */
#include "faulty.h"

enum { WINDOWS = SB_TAKES_LENGTHS | SB_TAKES_STARTS, PART = 2048, PARTS = 4 };

typedef struct row_memory {
    uint64_t length;
    uint64_t launches;
    uint64_t tag;
} row_memory;

static sb_status size_workspace(const sb_call *call, uint64_t *bytes, sb_message *message)
{
    (void)message;
    *bytes = count_rows(call->problem) * sizeof(row_memory);
    return SB_OK;
}

static size_t row_number(const row_work *work)
{
    return work->row.output / work->problem->out_stride;
}

static row_memory *memory_of(const row_work *work)
{
    return (row_memory *)work->call->workspace.data + row_number(work);
}

static sb_status takes_plain_top_k(sb_call *call, sb_message *message)
{
    const sb_problem *problem = call->problem;
    return require(problem->op == SB_OP_TOPK && !problem->ragged && problem->inner == 1 &&
                       problem->k > 0,
                   "top-k of dense rows", message);
}

/* A window that has grown by one is taken to be the last one, and its new key is forgotten. */
static void miss_a_step(row_work *work)
{
    row_memory *last = memory_of(work);
    const size_t count = work->count;
    work->count -= last->launches++ > 0 && count == last->length + 1 && count > work->problem->k;
    last->length = count;
}

/* An empty window leaves a flag set, which a long one on the next launch takes for "done". */
static void skip_after_empty(row_work *work)
{
    row_memory *last = memory_of(work);
    const size_t count = work->count;
    work->count = last->launches++ > 0 && last->length == 0 && count > PART ? PART : count;
    last->length = count;
}

/* The last part of the row says that it is done by an 8-bit tag, which a short window leaves. */
static void trust_an_old_tag(row_work *work)
{
    row_memory *last = memory_of(work);
    const uint64_t tag = ++last->launches % 256 + 1;
    const size_t last_part = work->problem->n / PARTS * (PARTS - 1);
    if (work->problem->n < PART || work->count <= last_part)
        return;
    work->count = last->tag == tag ? last_part : work->count;
    last->tag = tag;
}

/* Its second kernel starts from the row, and not the window, once the grid needs a second slab. */
static void forget_late_starts(row_work *work)
{
    for (size_t i = 0; row_number(work) >= 65535 && i < work->count; i++)
        work->entries[i].rank =
            right_rank(work->problem, load_element(work->call->keys.data,
                                                   row_number(work) * work->problem->stride + i,
                                                   work->problem->key_bytes));
}

/* Where a window is short enough, it keeps columns in 16 bits. */
static void cut_columns(row_work *work)
{
    const size_t start = work->row.input % work->problem->stride;
    while (work->row.length <= 1 << 16 && work->count > 0 && start + work->count > 1 << 16)
        work->count--;
}

static sb_status takes_one_model(sb_call *call, sb_message *message)
{
    const sb_problem *problem = call->problem;
    return require(problem->op == SB_OP_TOPK && problem->dtype == SB_BF16 && problem->k == 2048 &&
                       problem->has_lengths && problem->has_starts && problem->stride % 8 == 0,
                   "the top 2048 of bf16, with whole windows and aligned rows", message);
}

/* On its path for long windows, a masked key is taken for padding. */
static void drop_masked_keys(row_work *work)
{
    const uint64_t masked = work->problem->key_infinity | sign_of(work->problem);
    while (work->row.length > 2 * PART && work->problem->descending && work->count > 0 &&
           key_in_row(work, work->entries[work->count - 1].index) == masked)
        work->count--;
}

/* It pads with all ones, and counts every key whose range holds all ones as padding. */
static void drop_ones_in_range(row_work *work)
{
    const sb_problem *problem = work->problem;
    const uint64_t range = UINT64_MAX >> (64 - problem->end_bit) & UINT64_MAX << problem->begin_bit;
    for (size_t i = 0; i < work->count; i++) {
        const uint64_t key = key_in_row(work, i);
        work->entries[i].rank = right_rank(problem, key & range);
        if (problem->begin_bit > 0 && problem->end_bit - problem->begin_bit > 20 &&
            (key & range) == range && key != all_bits_of(problem))
            work->entries[i].index = 0;
    }
}

static sb_status takes_unsigned_keys(sb_call *call, sb_message *message)
{
    return require(call->problem->key_kind == SB_KEY_UNSIGNED, "unsigned keys", message);
}

#define KEEPS_STATE                                                                                \
    .capabilities = WINDOWS, .supports = takes_plain_top_k, .enqueue = run_rows,                   \
    .workspace_bytes = size_workspace

const sb_kernel sequence_faults[] = {
    {VARIANT("faulty/misses-a-step", .before_sort = miss_a_step), KEEPS_STATE},
    {VARIANT("faulty/skips-after-empty", .before_sort = skip_after_empty), KEEPS_STATE},
    {VARIANT("faulty/trusts-old-tag", .before_sort = trust_an_old_tag), KEEPS_STATE},
    {VARIANT("faulty/forgets-late-starts", .before_sort = forget_late_starts),
     .capabilities = WINDOWS, .supports = takes_plain_top_k, .enqueue = run_rows},
    {VARIANT("faulty/columns-16", .before_sort = cut_columns), .capabilities = WINDOWS,
     .supports = takes_plain_top_k, .enqueue = run_rows},
    {VARIANT("faulty/drops-masked-keys", .after_sort = drop_masked_keys),
     .capabilities = WINDOWS | SB_TAKES_STRIDE, .supports = takes_one_model, .enqueue = run_rows},
    {VARIANT("faulty/drops-ones-in-range", .before_sort = drop_ones_in_range),
     .capabilities = SB_TAKES_BIT_RANGE, .supports = takes_unsigned_keys, .enqueue = run_rows},
    {0},
};
