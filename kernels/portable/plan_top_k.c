/* The top-k strategies. Each gives a row to one group, unless that would leave the device idle. */
#include "tuning.h"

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

static void plan_filter_launch(portable_plan *plan, portable_step step, uint32_t kind,
                               uint32_t piece_length, uint32_t span)
{
    step.pass.step = kind;
    take_pieces(&step, piece_length, span);
    plan_add(plan, &step);
}

static void plan_shared_filter(portable_plan *plan, portable_step step, uint32_t piece_length)
{
    const uint64_t slots = job_slots(&step, piece_length);
    const uint32_t entry_bytes = job_entry_bytes(&step);
    const uint32_t pieces = (uint32_t)divide_up(step.pass.n, piece_length);
    step.buffers[TABLE] = plan_scratch(plan, slots * job_kept(&step) * entry_bytes);
    /* A guess for the whole row costs a launch, and spares each piece a sort. */
    const bool few_lists =
        (uint64_t)pieces * job_kept(&step) <= 2 * (uint64_t)step.constants.capacity;
    if (!few_lists) {
        step.buffers[SOURCE_VALUES] = plan_scratch(plan, slots * 2 * entry_bytes);
        plan_filter_launch(plan, step, FILTER_GUESS, piece_length, pieces);
    }
    plan_filter_launch(plan, step, few_lists ? FILTER_LISTS : FILTER_PIECES, piece_length, 1);
    plan_filter_launch(plan, step, few_lists ? FILTER_MERGE : FILTER_POOL, piece_length, pieces);
}

/* Each piece pays for a guess and a sort, so it takes the fewest waves that keep the device busy.
 */
static uint32_t even_piece_length(const portable_device *device, const portable_step *pieces,
                                  uint32_t least)
{
    enum { MOST_WAVES = 4, BUSY_EIGHTHS = 7 };
    const uint32_t one_wave = groups_per_unit(pieces->constants);
    uint32_t waves = 1;
    for (; waves < MOST_WAVES; waves++) {
        const uint64_t room = (uint64_t)device->compute_units * one_wave * waves;
        if (pieces->pass.mode == MODE_DENSE &&
            (room - room % pieces->pass.rows) * 8 >= room * BUSY_EIGHTHS)
            break;
    }
    return tune_piece(device, pieces, tile_of(pieces->constants), least, waves * one_wave);
}

static uint32_t filter_piece_length(const portable_device *device, const portable_step *pieces)
{
    /* Sharing a row costs a launch or two, which is about the time of this many keys. Two groups to
     * a row also share the memory's speed, and gain less. */
    enum { LONGEST_UNSHARED_ROW = 32768, LONGEST_UNHALVED_ROW = 262144, TILES_WORTH_A_GROUP = 8 };
    const uint32_t n = pieces->pass.n;
    const uint32_t tile = tile_of(pieces->constants);
    const uint32_t one_wave = groups_per_unit(pieces->constants);
    const bool only_halves = pieces->pass.mode == MODE_DENSE &&
                             device->compute_units * one_wave / pieces->pass.rows <= 2;
    const uint32_t least =
        n <= (only_halves ? LONGEST_UNHALVED_ROW : LONGEST_UNSHARED_ROW) ? n : 2 * tile;
    const uint32_t length = tune_piece(
        device, pieces, tile, (uint32_t)larger(least, pieces->constants.capacity), one_wave);
    if (n <= length)
        return length;
    return (uint32_t)smaller(length, even_piece_length(device, pieces, TILES_WORTH_A_GROUP * tile));
}

void plan_filter(portable_plan *plan, const portable_step *job, uint32_t method)
{
    portable_step rows = job_step(job, PROGRAM_filter, tune_filter(plan->device, job, method));
    const portable_step pieces =
        job_step(job, PROGRAM_filter, tune_shared_filter(plan->device, job, method));
    const uint32_t piece_length = filter_piece_length(plan->device, &pieces);
    if (take_short_rows(&rows, piece_length))
        plan_add(plan, &rows);
    if (job->pass.n > piece_length)
        plan_shared_filter(plan, pieces, piece_length);
}

void plan_teams(portable_plan *plan, const portable_step *job)
{
    const team_tuning tuning = tune_teams(plan->device, job);
    portable_step step = job_step(job, PROGRAM_teams, tuning.constants);
    step.pass.step = log2_up(tuning.team_size);
    step.groups = divide_up(job->pass.rows, tuning.constants.group_size / tuning.team_size);
    plan_add(plan, &step);
}

void plan_shortlist(portable_plan *plan, const portable_step *job)
{
    const shortlist_tuning tuning = tune_shortlist(plan->device, job);
    portable_step step = job_step(job, PROGRAM_shortlist, tuning.constants);
    step.pass.step = tuning.hands;
    step.pass.width = tuning.pieces;
    step.pass.piece_length = job->pass.n / tuning.pieces;
    step.groups = (uint64_t)job->pass.rows * tuning.pieces;
    if (tuning.pieces > 1) {
        step.buffers[TABLE] =
            plan_scratch(plan, step.groups * job_kept(job) * job_entry_bytes(job));
        plan_add(plan, &step);
        step.pass.span = tuning.pieces;
        step.groups = job->pass.rows;
    }
    plan_add(plan, &step);
}

/* Adds a step whose work items each take `threads` threads of a group. */
static void plan_reduction(portable_plan *plan, portable_step step, uint32_t threads)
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

/* Given enough rows, fewer threads take a few loads each, and have less to reduce. */
static uint32_t threads_for_rows(const portable_device *device, const portable_step *step,
                                 uint32_t length)
{
    enum { FEWEST_THREADS = 32, MOST_LOADS = 4 };
    const uint64_t at_once = (uint64_t)device->compute_units * THREADS_PER_UNIT;
    const uint64_t for_loads = divide_up(length, (uint64_t)step->constants.items * MOST_LOADS);
    const uint64_t least =
        larger(larger(for_loads, divide_up(at_once, step->pass.rows)), FEWEST_THREADS);
    return (uint32_t)smaller(1U << log2_up(least), threads_for(step, length));
}

static void plan_short_argmax(portable_plan *plan, portable_step step)
{
    /* Ragged rows up to this length do not get a whole group. */
    enum { SHORT_RAGGED_ROW = 256 };
    const uint32_t longest = (uint32_t)smaller(step.pass.longest, step.pass.n);
    if (step.pass.mode == MODE_RAGGED && longest > SHORT_RAGGED_ROW) {
        portable_step shortest = step;
        shortest.pass.longest = SHORT_RAGGED_ROW;
        plan_reduction(plan, shortest, threads_for(&step, SHORT_RAGGED_ROW));
        step.pass.shortest = SHORT_RAGGED_ROW + 1;
    }
    plan_reduction(plan, step, threads_for_rows(plan->device, &step, longest));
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
    plan_reduction(plan, step, threads);

    const uint32_t pieces = (uint32_t)divide_up(job->pass.n, piece_length);
    take_pieces(&step, piece_length, pieces);
    step.pass.step = 1;
    plan_reduction(plan, step, (uint32_t)smaller(1U << log2_up(pieces), step.constants.group_size));
}
