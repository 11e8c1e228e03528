/*
 * Top-k in one read, by a bound guessed from a sample: see filter.kernel. A row gets one group,
 * unless that would leave the device idle.
 */
#include "strategies.h"

enum { CAPACITY_STEP = 1024 }; /* which leaves the largest group whole bins a thread */

static bool is_good_choice(const portable_device *device, const portable_step *job,
                           const filter_choice *choice)
{
    /* While all rows can have a larger group at once, that is sooner done. Vulkan's may need a few
     * registers too many for the last eighth of the threads. */
    const uint64_t threads = (uint64_t)job->pass.rows * choice->shape.group_size;
    const bool is_too_small =
        choice->shape.group_size < device->tuning.filter.shared.group_size &&
        2 * threads <= (uint64_t)device->compute_units * device->tuning.threads_per_unit * 7 / 8;
    return job->pass.n <= choice->longest_row && job_kept(job) <= choice->largest_k &&
           !is_too_small;
}

static tile_shape choose_shape(const portable_device *device, const portable_step *job,
                               uint32_t method)
{
    const portable_tuning *tuning = &device->tuning;
    size_t index = 0;
    while (index + 1 < FILTER_CHOICES &&
           !is_good_choice(device, job, &tuning->filter.choices[index]))
        index++;
    tile_shape shape = tuning->filter.choices[index].shape;
    if (!(method & METHOD_BINS))
        shape.capacity = (uint32_t)larger(shape.capacity, tuning->filter.least_network_capacity);
    if (method & METHOD_SHARING) {
        shape.group_size = tuning->filter.shared.group_size;
        if (job_items(job) <= tuning->filter.most_keys_for_short_code)
            shape.items = tuning->filter.shared.items;
        else if (job_has_windows(job))
            shape.items = (uint32_t)smaller(shape.items, tuning->filter.window_items);
    }
    return override_shape(shape, tuning->filter.chosen);
}

/* An upper bound on OnChip in candidates.inc. */
static uint64_t on_chip_bytes(const portable_step *job, portable_constants constants)
{
    const uint64_t bins =
        constants.method & METHOD_BINS ? FILTER_BINS_FOR(constants.capacity) : constants.group_size;
    return constants.capacity * (job_word_bytes(job) + sizeof(uint32_t)) + bins * sizeof(uint32_t) +
           sundry_bytes(constants);
}

static bool may_span_zero(const portable_device *device, const portable_step *job)
{
    const uint32_t few = job_has_windows(job) ? device->tuning.filter.least_k_for_gap
                                              : job->pass.n / device->tuning.filter.keys_per_winner;
    return job->pass.key_infinity && job->sorted && job_kept(job) > few;
}

static portable_constants fit_filter(const portable_device *device, const portable_step *job,
                                     uint32_t method)
{
    const bool few_programs = device->tuning.few_programs;
    const tile_shape shape = choose_shape(device, job, method);
    portable_constants constants = fit_shape(device, job->pass.key_bytes, shape);
    constants.method = method | (few_programs ? METHOD_SHARING : 0);
    if (method & METHOD_BINS && (few_programs || shape.group_size > LEAST_GROUP_SIZE))
        constants.method |= METHOD_TIES; /* which costs a small group more than it saves */
    if (method & METHOD_BINS && (few_programs || may_span_zero(device, job)))
        constants.method |= METHOD_GAP;
    if (few_programs || !job->sorted || job_has_windows(job))
        constants.method |= METHOD_ANY_ORDER;
    constants.capacity = (uint32_t)larger(constants.capacity, 2 * (uint64_t)constants.group_size);
    while (on_chip_bytes(job, constants) > device->on_chip_bytes)
        constants.capacity -= (uint32_t)smaller(constants.capacity / 2, CAPACITY_STEP);
    return constants;
}

/* A list that is cut to k must have room to grow, and one group may have to read a whole row. */
static bool fits(const portable_device *device, const portable_step *job, uint32_t method)
{
    return job_kept(job) <= fit_filter(device, job, method).capacity * 4 / 5 &&
           job->pass.n <= device->tuning.longest_row_for_a_group;
}

bool filter_takes(const portable_device *device, const portable_step *job)
{
    return job->top_k && fits(device, job, METHOD_BINS);
}

/* The fewest waves of groups that keep seven eighths of the device busy. */
static uint32_t count_waves(const portable_device *device, const Pass *pass, uint32_t one_wave)
{
    uint32_t waves = 1;
    for (; waves < device->tuning.filter.most_waves; waves++) {
        const uint64_t room = (uint64_t)device->compute_units * one_wave * waves;
        if (pass->mode == MODE_DENSE && (room - room % pass->rows) * 8 >= room * 7)
            break;
    }
    return waves;
}

static uint32_t choose_piece_length(const portable_device *device, const portable_step *pieces)
{
    const portable_tuning *tuning = &device->tuning;
    const Pass *pass = &pieces->pass;
    const uint32_t tile = tile_of(pieces->constants);
    const uint32_t one_wave = tuning->threads_per_unit / pieces->constants.group_size;
    const bool only_halves =
        pass->mode == MODE_DENSE && device->compute_units * one_wave / pass->rows <= 2;
    const uint32_t unshared =
        only_halves ? tuning->filter.longest_unhalved_row : tuning->filter.longest_unshared_row;
    const uint64_t least =
        larger(pass->n <= unshared ? pass->n : 2 * tile, pieces->constants.capacity);
    const uint32_t length = fit_piece(device, pieces, tile, (uint32_t)least, one_wave);
    if (pass->n <= length)
        return length;
    return (uint32_t)smaller(length, fit_piece(device, pieces, tile,
                                               tuning->filter.tiles_worth_a_group * tile,
                                               count_waves(device, pass, one_wave) * one_wave));
}

static void plan_phase(portable_plan *plan, portable_step step, uint32_t phase,
                       uint32_t piece_length, uint32_t span)
{
    step.arguments.filter.phase = phase;
    take_pieces(&step, piece_length, span);
    plan_add(plan, &step);
}

static void plan_shared_rows(portable_plan *plan, portable_step step, uint32_t piece_length)
{
    const uint64_t slots = job_slots(&step, piece_length);
    const uint32_t entry_bytes = job_entry_bytes(&step);
    const uint32_t pieces = (uint32_t)divide_up(step.pass.n, piece_length);
    step.buffers[TABLE] = plan_scratch(plan, slots * job_kept(&step) * entry_bytes);
    /* A guess for the whole row costs a launch, and spares each piece a sort. */
    const bool few_lists =
        (uint64_t)pieces * job_kept(&step) <= 2 * (uint64_t)step.constants.capacity;
    if (!few_lists) {
        step.buffers[FILTER_RECORDS] = plan_scratch(plan, slots * 2 * entry_bytes);
        plan_phase(plan, step, FILTER_GUESS, piece_length, pieces);
    }
    plan_phase(plan, step, few_lists ? FILTER_LISTS : FILTER_PIECES, piece_length, 1);
    plan_phase(plan, step, few_lists ? FILTER_MERGE : FILTER_POOL, piece_length, pieces);
}

static void plan_rows(portable_plan *plan, const portable_step *job, uint32_t method)
{
    portable_step rows = job_step(job, PROGRAM_filter, fit_filter(plan->device, job, method));
    portable_step pieces =
        job_step(job, PROGRAM_filter, fit_filter(plan->device, job, method | METHOD_SHARING));
    rows.arguments.filter.sorts = pieces.arguments.filter.sorts = job->sorted;
    const uint32_t piece_length = choose_piece_length(plan->device, &pieces);
    if (take_short_rows(&rows, piece_length))
        plan_add(plan, &rows);
    if (job->pass.n > piece_length)
        plan_shared_rows(plan, pieces, piece_length);
}

void plan_filter(portable_plan *plan, const portable_step *job)
{
    const portable_step rows =
        job->pass.source_inner >= WIDE_STRIDE ? plan_transpose(plan, job) : *job;
    plan_rows(plan, &rows, METHOD_BINS);
}

bool plan_network_filter(portable_plan *plan, const portable_step *job)
{
    if (!fits(plan->device, job, 0))
        return false;
    plan_rows(plan, job, 0);
    return true;
}
