/* The top-k strategies. Each gives a row to one group, unless that would leave the device idle. */
#include "tuning.h"

/* About as many threads as a compute unit runs at once with these kernels' registers. */
enum { THREADS_PER_UNIT = 1024 };

static uint32_t groups_per_unit(portable_constants constants)
{
    return THREADS_PER_UNIT / constants.group_size;
}

static void plan_shared_select(portable_plan *plan, const portable_step *job, uint32_t piece_length)
{
    const uint64_t slots = job_slots(job, piece_length);
    portable_step collect = job_step(job, PROGRAM_select_collect, tune_select(plan->device, job));
    take_pieces(&collect, piece_length, 1);
    collect.buffers[TABLE] = plan_scratch(plan, slots * SELECT_RECORD_WORDS * sizeof(uint32_t));

    portable_step count =
        job_step(&collect, PROGRAM_select_count, tune_streaming(plan->device, job));
    count.buffers[SOURCE_VALUES] =
        plan_scratch(plan, slots * job->pass.key_bytes * DIGITS * sizeof(uint32_t));
    plan_fill(plan, count.buffers[SOURCE_VALUES], 0);
    for (count.pass.step = 0; count.pass.step <= job->pass.key_bytes; count.pass.step++)
        plan_add(plan, &count);
    plan_add(plan, &collect);
}

static void plan_unsorted_select(portable_plan *plan, const portable_step *job)
{
    /* Sharing a row costs a launch a digit, which is about the time of this many tiles. */
    enum { FEWEST_TILES_A_PIECE = 4 };
    portable_step rows = job_step(job, PROGRAM_select_rows, tune_select(plan->device, job));
    const uint32_t tile = tile_of(rows.constants);
    const uint32_t piece_length = tune_piece(plan->device, job, tile, FEWEST_TILES_A_PIECE * tile,
                                             groups_per_unit(rows.constants));
    if (take_short_rows(&rows, piece_length))
        plan_add(plan, &rows);
    if (job->pass.n > piece_length)
        plan_shared_select(plan, job, piece_length);
}

/* The winners come in input order, so a stable sort of them settles ties. */
void plan_select(portable_plan *plan, const portable_step *job, bool sorted)
{
    const uint32_t k = job_kept(job);
    if (!sorted || k == 1) {
        plan_unsorted_select(plan, job);
        return;
    }
    const uint64_t winners = (uint64_t)job->pass.rows * k;
    portable_step select = *job;
    portable_step sort = *job;
    select.buffers[TARGET_KEYS] = sort.buffers[SOURCE_KEYS] =
        plan_scratch(plan, winners * job->pass.key_bytes);
    select.buffers[TARGET_VALUES] = sort.buffers[SOURCE_VALUES] =
        plan_scratch(plan, winners * sizeof(uint32_t));
    select.pass.target_value_bytes = sort.pass.source_value_bytes = sizeof(uint32_t);
    select.pass.target_inner = sort.pass.source_inner = 1;
    select.pass.keep = sort.pass.n = k;
    plan_unsorted_select(plan, &select);
    plan_radix_sort(plan, &sort);
}

/* Each run merges several lists into one, until one spans the row. */
static void plan_list_merges(portable_plan *plan, portable_step step)
{
    /* A longer stream than this takes longer than one more launch. */
    enum { LONGEST_STREAM_TILES = 4, LEAST_FAN_IN = 4 };
    const uint32_t piece_length = step.pass.piece_length;
    const uint64_t pieces = divide_up(step.pass.n, piece_length);
    const uint64_t fan_in =
        larger(LONGEST_STREAM_TILES * tile_of(step.constants) / step.pass.keep, LEAST_FAN_IN);
    sb_buffer free_lists = plan_scratch(plan, pieces > fan_in ? step.buffers[TABLE].bytes : 0);
    while (step.pass.span < pieces) {
        step.buffers[SOURCE_VALUES] = step.buffers[TABLE];
        step.buffers[TABLE] = free_lists;
        free_lists = step.buffers[SOURCE_VALUES];
        step.pass.width = step.pass.span;
        take_pieces(&step, piece_length, (uint32_t)smaller(step.pass.span * fan_in, pieces));
        plan_add(plan, &step);
    }
}

void plan_filter(portable_plan *plan, const portable_step *job, uint32_t method)
{
    /* A piece must shrink a good deal for the merge to be worth a launch. */
    enum { LEAST_REDUCTION = 8 };
    portable_step step = job_step(job, PROGRAM_filter, tune_filter(plan->device, job, method));
    const uint32_t tile = tile_of(step.constants);
    const uint32_t least = job->pass.n <= 4 * tile ? job->pass.n : LEAST_REDUCTION * job_kept(job);
    const uint32_t piece_length =
        tune_piece(plan->device, job, tile, least, groups_per_unit(step.constants));
    if (take_short_rows(&step, piece_length))
        plan_add(plan, &step);
    if (job->pass.n <= piece_length)
        return;

    take_pieces(&step, piece_length, 1);
    step.buffers[TABLE] =
        plan_scratch(plan, job_slots(job, piece_length) * job->pass.keep * job_entry_bytes(job));
    plan_add(plan, &step);
    plan_list_merges(plan, step);
}

/* Adds a step whose work items each take `threads` threads of a group. */
static void plan_teams(portable_plan *plan, portable_step step, uint32_t threads)
{
    step.pass.width = threads;
    step.groups = divide_up(step.groups * threads, step.constants.group_size);
    plan_add(plan, &step);
}

static uint32_t threads_for(const portable_step *step, uint32_t length)
{
    /* Neighbouring threads read neighbouring columns. */
    if (step->pass.source_inner >= WIDE_STRIDE)
        return 1;
    const uint32_t threads = 1U << log2_up(divide_up(length, step->constants.items));
    return (uint32_t)smaller(threads, step->constants.group_size);
}

static void plan_short_argmax(portable_plan *plan, portable_step step)
{
    /* Ragged rows up to this length do not get a whole group. */
    enum { SHORT_RAGGED_ROW = 256 };
    const uint32_t longest = (uint32_t)smaller(step.pass.longest, step.pass.n);
    if (step.pass.mode == MODE_RAGGED && longest > SHORT_RAGGED_ROW) {
        portable_step shortest = step;
        shortest.pass.longest = SHORT_RAGGED_ROW;
        plan_teams(plan, shortest, threads_for(&step, SHORT_RAGGED_ROW));
        step.pass.shortest = SHORT_RAGGED_ROW + 1;
    }
    plan_teams(plan, step, threads_for(&step, longest));
}

void plan_argmax(portable_plan *plan, const portable_step *job)
{
    enum { FEWEST_LOADS_A_PIECE = 4, WAVES = 2 };
    portable_step step = job_step(job, PROGRAM_argmax, tune_streaming(plan->device, job));
    const uint32_t threads = threads_for(&step, job->pass.n);
    const uint32_t load = threads * step.constants.items;
    const uint32_t piece_length = tune_piece(plan->device, job, load, FEWEST_LOADS_A_PIECE * load,
                                             WAVES * THREADS_PER_UNIT / threads);
    if (take_short_rows(&step, piece_length))
        plan_short_argmax(plan, step);
    if (job->pass.n <= piece_length)
        return;

    take_pieces(&step, piece_length, 1);
    step.buffers[TABLE] = plan_scratch(plan, job_slots(job, piece_length) * job_entry_bytes(job));
    plan_teams(plan, step, threads);

    const uint32_t pieces = (uint32_t)divide_up(job->pass.n, piece_length);
    take_pieces(&step, piece_length, pieces);
    step.pass.step = 1;
    plan_teams(plan, step, (uint32_t)smaller(1U << log2_up(pieces), step.constants.group_size));
}
