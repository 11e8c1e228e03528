/*
 * A right sort and top-k for the host, with a hook at each stage. The faulty kernels and the
 * right-but-different ones each replace a stage or two.
 */
#ifndef TESTS_PLUGINS_VARIANT_H
#define TESTS_PLUGINS_VARIANT_H

#include "kernels/cpu/rows.h"

#include <stdbool.h>

typedef struct entry {
    uint64_t rank; /* lower comes first */
    uint64_t index;
} entry;

typedef struct row_work {
    const sb_call *call;
    const sb_problem *problem;
    host_row row;
    entry *entries;
    size_t count;
} row_work;

typedef struct variant {
    uint64_t (*rank)(const sb_problem *problem, uint64_t key);
    void (*before_sort)(row_work *work);
    void (*after_sort)(row_work *work);
    void (*after_output)(row_work *work);
} variant;

/* Room in scratch for the entries that a hook may add to a row. */
enum { SPARE_ENTRIES = 32 };

static inline uint64_t sign_of(const sb_problem *problem)
{
    return UINT64_C(1) << (8 * problem->key_bytes - 1);
}

static inline uint64_t all_bits_of(const sb_problem *problem)
{
    return 2 * sign_of(problem) - 1;
}

static inline bool is_nan(const sb_problem *problem, uint64_t key)
{
    return problem->key_kind == SB_KEY_FLOAT && (key & ~sign_of(problem)) > problem->key_infinity;
}

/* The usual radix transform: NaNs go by their bits, and -0 is below +0. */
static inline uint64_t rank_by_bits(const sb_problem *problem, uint64_t key)
{
    if (problem->key_kind == SB_KEY_FLOAT && (key & sign_of(problem)))
        key ^= all_bits_of(problem);
    else if (problem->key_kind != SB_KEY_UNSIGNED)
        key ^= sign_of(problem);
    return problem->descending ? key ^ all_bits_of(problem) : key;
}

static inline uint64_t right_rank(const sb_problem *problem, uint64_t key)
{
    if (is_nan(problem, key))
        key = sign_of(problem) - 1;
    else if (problem->key_kind == SB_KEY_FLOAT && key == sign_of(problem))
        key = 0;
    return rank_by_bits(problem, key);
}

static inline uint64_t key_in_row(const row_work *work, size_t index)
{
    return load_element(work->call->keys.data, work->row.input + index * work->row.stride,
                        work->problem->key_bytes);
}

static inline void reverse_entries(entry *entries, size_t count)
{
    for (size_t front = 0; front < count / 2; front++) {
        const entry kept = entries[front];
        entries[front] = entries[count - 1 - front];
        entries[count - 1 - front] = kept;
    }
}

static inline void insert_entry(entry *entries, size_t place, entry item)
{
    for (; place > 0 && entries[place - 1].rank > item.rank; place--)
        entries[place] = entries[place - 1];
    entries[place] = item;
}

static inline void radix_pass(const entry *from, entry *to, size_t count, uint32_t shift)
{
    size_t starts[257] = {0};
    for (size_t i = 0; i < count; i++)
        starts[1 + (from[i].rank >> shift & 255)]++;
    for (size_t digit = 1; digit < 256; digit++)
        starts[digit] += starts[digit - 1];
    for (size_t i = 0; i < count; i++)
        to[starts[from[i].rank >> shift & 255]++] = from[i];
}

/* Stable. It moves the entries to and fro between the two halves of the scratch. */
static inline void sort_entries(row_work *work)
{
    for (size_t i = 1; work->count <= 64 && i < work->count; i++)
        insert_entry(work->entries, i, work->entries[i]);
    entry *other = work->entries + work->problem->n + SPARE_ENTRIES;
    for (uint32_t byte = 0; work->count > 64 && byte < work->problem->key_bytes; byte++) {
        entry *from = work->entries;
        radix_pass(from, other, work->count, 8 * byte);
        work->entries = other;
        other = from;
    }
}

static inline void run_row(const sb_call *call, host_row row)
{
    const variant *hooks = call->data;
    row_work work = {call, call->problem, row, call->scratch.data, row.length};
    for (size_t i = 0; i < row.length; i++) {
        const uint64_t key = key_in_row(&work, i);
        work.entries[i] = (entry){
            hooks->rank ? hooks->rank(call->problem, key) : right_rank(call->problem, key), i};
    }
    if (hooks->before_sort)
        hooks->before_sort(&work);
    sort_entries(&work);
    if (hooks->after_sort)
        hooks->after_sort(&work);
    for (size_t place = 0; place < row.kept && place < work.count; place++)
        emit_element(call, &row, place, work.entries[place].index);
    pad_row(call, &row);
    if (hooks->after_output)
        hooks->after_output(&work);
}

static inline sb_status run_rows(const sb_call *call, sb_message *message)
{
    (void)message;
    for (size_t row = 0; row < count_rows(call->problem); row++)
        run_row(call, locate_row(call, row));
    return SB_OK;
}

static inline sb_status size_scratch(const sb_call *call, uint64_t *bytes, sb_message *message)
{
    (void)message;
    *bytes = 2 * (call->problem->n + SPARE_ENTRIES) * sizeof(entry);
    return SB_OK;
}

static inline sb_status require(bool holds, const char *limit, sb_message *message)
{
    return holds ? SB_OK : sb_fail(message, SB_UNSUPPORTED, "takes only %s", limit);
}

/* The common fields of a table. The arguments after the name fill in its variant. */
#define VARIANT_ON(backend_name, kernel_name, ...)                                                 \
    SB_TABLE(sb_kernel), .backend = (backend_name), .name = (kernel_name),                         \
                         .data = &(const variant){__VA_ARGS__}, .scratch_bytes = size_scratch
#define VARIANT(kernel_name, ...) VARIANT_ON("cpu", kernel_name, __VA_ARGS__)

#endif
