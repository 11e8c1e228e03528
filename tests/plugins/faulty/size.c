/* Bugs that only certain shapes and addresses bring out. */
#include "faulty.h"

#include <unistd.h>

enum { TILE = 1024, SHORT_ROW = 777, VECTOR_BYTES = 16 };

/* Counts its tiles as (n + TILE - 2) / TILE. */
static void lose_lone_tail(row_work *work)
{
    if (work->count > TILE && work->count % TILE == 1)
        work->count--;
}

/* One path takes n < SHORT_ROW, and the other n > SHORT_ROW. */
static void fall_between_paths(row_work *work)
{
    if (work->problem->n == SHORT_ROW)
        work->count = 0;
}

static sb_status launch_a_block_for_each_row(const sb_call *call, sb_message *message)
{
    if (count_rows(call->problem) == 0)
        return sb_fail(message, SB_ERROR, "invalid configuration: a grid of 0 blocks");
    return run_rows(call, message);
}

static sb_status skip_empty_rows(const sb_call *call, sb_message *message)
{
    (void)message;
    for (size_t number = 0; number < count_rows(call->problem); number++) {
        const host_row row = locate_row(call, number);
        if (row.length > 0)
            run_row(call, row);
    }
    return SB_OK;
}

static sb_status clamp_the_grid(const sb_call *call, sb_message *message)
{
    (void)message;
    for (size_t row = 0; row < count_rows(call->problem) && row < UINT16_MAX; row++)
        run_row(call, locate_row(call, row));
    return SB_OK;
}

static sb_status clamp_a_grid_of_warps(const sb_call *call, sb_message *message)
{
    (void)message;
    for (size_t row = 0; row < count_rows(call->problem) && row / 32 < UINT16_MAX; row++)
        run_row(call, locate_row(call, row));
    return SB_OK;
}

static void hold_indices_in_16_bits(row_work *work)
{
    for (size_t i = 0; i < work->count; i++)
        work->entries[i].index = (uint16_t)work->entries[i].index;
}

static sb_status takes_dense_top_k(sb_call *call, sb_message *message)
{
    const sb_problem *problem = call->problem;
    return require(problem->op == SB_OP_TOPK && !problem->ragged && problem->k <= TILE,
                   "the top 1024 of dense rows", message);
}

/* In one pass and no scratch, so that the longest rows are cheap. */
static void stream_top_k(const sb_call *call,
                         uint64_t (*address_of)(uint64_t index, uint32_t bytes))
{
    const sb_problem *problem = call->problem;
    entry best[TILE];
    for (size_t number = 0; problem->k > 0 && number < count_rows(problem); number++) {
        const row_work work = {call, problem, locate_row(call, number)};
        size_t count = 0;
        for (size_t i = 0; i < problem->n; i++) {
            const entry item = {
                right_rank(problem, key_in_row(&work, address_of(i, problem->key_bytes))), i};
            if (count < problem->k)
                insert_entry(best, count++, item);
            else if (item.rank < best[count - 1].rank)
                insert_entry(best, count - 1, item);
        }
        for (size_t place = 0; place < count; place++)
            emit_element(call, &work.row, place, best[place].index);
    }
}

static uint64_t through_float(uint64_t index, uint32_t bytes)
{
    (void)bytes;
    const uint64_t rounded = (uint64_t)(float)index;
    return rounded <= index ? rounded : index - 1;
}

static uint64_t through_32_bit_offset(uint64_t index, uint32_t bytes)
{
    return (uint32_t)(index * bytes) >> __builtin_ctz(bytes);
}

static sb_status index_with_floats(const sb_call *call, sb_message *message)
{
    (void)message;
    stream_top_k(call, through_float);
    return SB_OK;
}

static sb_status offset_in_32_bits(const sb_call *call, sb_message *message)
{
    (void)message;
    stream_top_k(call, through_32_bit_offset);
    return SB_OK;
}

/* Stores four keys at a time, whole. The next row covers the excess, but the last has no next. */
static void store_whole_vectors(row_work *work)
{
    const host_row *row = &work->row;
    for (size_t place = row->kept; row->stride == 1 && !work->problem->ragged && place % 4 != 0;
         place++)
        store_element(work->call->out_keys.data, row->output + place, work->problem->key_bytes, 0);
}

/* Loads four keys at a time, and counts on the memory after the input to hold keys that lose. */
static void load_whole_vectors(row_work *work)
{
    const sb_problem *problem = work->problem;
    const bool is_last = work->row.input + work->row.length == problem->items;
    for (; is_last && work->row.stride == 1 && work->count % 4 != 0; work->count++)
        work->entries[work->count] =
            (entry){right_rank(problem, key_in_row(work, work->count)), work->count};
}

static void write_a_sentinel(row_work *work)
{
    ((char *)work->call->scratch.data)[work->call->scratch.bytes] = 1;
}

/* Marks each winner as taken, in the input. */
static void strike_out_winners(row_work *work)
{
    for (size_t place = 0; place < work->row.kept; place++)
        store_element(work->call->keys.data,
                      work->row.input + work->entries[place].index * work->row.stride,
                      work->problem->key_bytes, 0);
}

/* A vector load ignores the low bits of its address. */
static sb_status load_aligned_vectors(const sb_call *call, sb_message *message)
{
    sb_call rounded = *call;
    if (call->keys.bytes > 0)
        rounded.keys.data = (char *)call->keys.data - (uintptr_t)call->keys.data % VECTOR_BYTES;
    return run_rows(&rounded, message);
}

static sb_status start_at_zero(const sb_call *call, sb_message *message)
{
    (void)message;
    for (size_t number = 0; number < count_rows(call->problem); number++) {
        host_row row = locate_row(call, number);
        row.input -= locate_row(call, 0).input;
        run_row(call, row);
    }
    return SB_OK;
}

static sb_status clear_output_first(const sb_call *call, sb_message *message)
{
    if (call->out_keys.bytes > 0)
        memset(call->out_keys.data, 0, call->out_keys.bytes);
    return run_rows(call, message);
}

static sb_status takes_nothing(sb_call *call, sb_message *message)
{
    (void)call;
    return require(false, "a device that is not here", message);
}

static void lose_tail_and_ties(row_work *work)
{
    lose_lone_tail(work);
    reverse_entries(work->entries, work->count);
}

/* It is right, and takes as long as a slow device would to compare all pairs. */
static sb_status take_quadratic_time(const sb_call *call, sb_message *message)
{
    usleep((useconds_t)(call->problem->n * call->problem->n / 200));
    return run_rows(call, message);
}

/* Its time on an eighth of that would explain the wait, if it grew as the square. */
static sb_status hang_on_long_rows(const sb_call *call, sb_message *message)
{
    if (call->problem->n > 40000)
        pause();
    usleep(100000);
    return run_rows(call, message);
}

static sb_status takes_one_key(sb_call *call, sb_message *message)
{
    return require(call->problem->n <= 1, "rows of one key", message);
}

static sb_status run_out_of_memory(const sb_call *call, sb_message *message)
{
    return call->problem->n > 1 && call->problem->k > 0
               ? sb_fail(message, SB_OUT_OF_MEMORY, "no room to work")
               : run_rows(call, message);
}

static const uint64_t short_row_threshold[] = {SHORT_ROW, 0};

const sb_kernel size_faults[] = {
    {VARIANT("faulty/loses-tail", .before_sort = lose_lone_tail), .enqueue = run_rows},
    {VARIANT("faulty/between-paths", .before_sort = fall_between_paths),
     .thresholds = short_row_threshold, .enqueue = run_rows},
    {VARIANT("faulty/empty-grid", NULL), .enqueue = launch_a_block_for_each_row},
    {VARIANT("faulty/skips-empty-rows", NULL), .enqueue = skip_empty_rows},
    {VARIANT("faulty/clamps-grid", NULL), .enqueue = clamp_the_grid},
    {VARIANT("faulty/clamps-grid-of-warps", NULL), .supports = takes_top_k,
     .enqueue = clamp_a_grid_of_warps},
    {VARIANT("faulty/index-16", .before_sort = hold_indices_in_16_bits), .enqueue = run_rows},
    {SB_TABLE(sb_kernel), .backend = "cpu", .name = "faulty/index-float",
     .supports = takes_dense_top_k, .enqueue = index_with_floats},
    {SB_TABLE(sb_kernel), .backend = "cpu", .name = "faulty/offset-32",
     .supports = takes_dense_top_k, .enqueue = offset_in_32_bits},
    {VARIANT("faulty/writes-past-end", .after_output = store_whole_vectors), .enqueue = run_rows},
    {VARIANT("faulty/reads-past-end", .before_sort = load_whole_vectors), .supports = takes_top_k,
     .enqueue = run_rows},
    {VARIANT("faulty/overruns-scratch", .after_output = write_a_sentinel), .enqueue = run_rows},
    {VARIANT("faulty/changes-input", .after_output = strike_out_winners), .supports = takes_top_k,
     .enqueue = run_rows},
    {VARIANT("faulty/assumes-alignment", NULL), .enqueue = load_aligned_vectors},
    {VARIANT("faulty/ignores-first-offset", NULL), .enqueue = start_at_zero},
    {VARIANT("faulty/writes-gaps", NULL), .enqueue = clear_output_first},
    {VARIANT("faulty/supports-nothing", NULL), .supports = takes_nothing, .enqueue = run_rows},
    {VARIANT("faulty/supports-one-key", NULL), .supports = takes_one_key, .enqueue = run_rows},
    {VARIANT("faulty/never-has-room", NULL), .enqueue = run_out_of_memory},
    {VARIANT("faulty/two-bugs", .before_sort = lose_tail_and_ties), .enqueue = run_rows},
    {VARIANT("faulty/hangs-on-long-rows", NULL), .enqueue = hang_on_long_rows},
    {VARIANT("faulty/quadratic", NULL), .enqueue = take_quadratic_time},
    {0},
};
