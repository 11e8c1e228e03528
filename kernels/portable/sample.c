/*
 * The sample sort, which no distribution slows. A short row takes one launch: of
 * sample_tally.kernel, or else of sample_sort.kernel. A longer one takes three, which find
 * splitters, split each tile by them, and sort the buckets. A row too long for that is first moved
 * into batches by a pass of the radix sort that goes by splitters. Each batch is then a row.
 */
#include "strategies.h"

enum { MOST_BATCHES = DIGITS - 1 }; /* the last digit is for a tile's missing keys */

static portable_step sample_step(const portable_step *job, portable_program program,
                                 portable_constants constants)
{
    if (job->pass.source_inner <= 1)
        constants.method |= METHOD_PLAIN;
    return job_step(job, program, constants);
}

static void give_each_row(portable_step *step, uint64_t groups)
{
    step->pass.span = (uint32_t)groups;
    step->groups = step->pass.rows * groups;
}

/* Places `draws` keys of each row, with as many groups as run at once. */
static portable_step tally_step(const portable_device *device, const portable_step *job,
                                uint64_t draws)
{
    const portable_tuning *tuning = &device->tuning;
    const uint64_t units = steady_units(device);
    const bool is_alone = job->pass.rows * divide_up(draws, tuning->sample.tally.capacity) <= units;
    portable_constants constants = fit_shape(
        device, job->pass.key_bytes, is_alone ? tuning->sample.lone_tally : tuning->sample.tally);
    constants.capacity = (uint32_t)smaller(constants.capacity, constants.group_size);
    portable_step step = sample_step(job, PROGRAM_sample_tally, constants);
    const uint64_t most = divide_up(draws, tuning->sample.fewest_tallied);
    give_each_row(&step, larger(divide_up(draws, constants.capacity - 1),
                                smaller(units / job->pass.rows, most)));
    return step;
}

static bool suits_tally(const portable_device *device, const portable_step *job)
{
    const portable_tuning *tuning = &device->tuning;
    const portable_step step = tally_step(device, job, job->pass.n);
    const bool beats_list = job->pass.n > tuning->sample.list.capacity ||
                            job->pass.n / step.pass.span < tuning->sample.most_tallied_of_a_list;
    return step.groups <= steady_units(device) && job->pass.n <= tuning->sample.longest_tally &&
           beats_list;
}

/* An upper bound on OnChip in sample_sort.kernel. */
static uint64_t on_chip_bytes(const portable_step *job, portable_constants constants)
{
    return (constants.capacity + 2 * MOST_INTERVALS + 8) *
               (job_word_bytes(job) + sizeof(uint32_t)) +
           (SAMPLE_BINS_FOR(constants.capacity) + 2 * MOST_INTERVALS) * sizeof(uint32_t) +
           sundry_bytes(constants);
}

static portable_constants fit_list(const portable_device *device, const portable_step *job,
                                   tile_shape shape)
{
    shape = override_shape(shape, device->tuning.sample.chosen);
    portable_constants constants = fit_shape(device, job->pass.key_bytes, shape);
    /* The runs take two words a thread, in place of the bins. */
    constants.capacity = (uint32_t)larger(constants.capacity, 4 * (uint64_t)constants.group_size);
    constants.capacity -= constants.capacity % constants.group_size;
    while (on_chip_bytes(job, constants) > device->on_chip_bytes) {
        if (constants.capacity > 3 * constants.group_size)
            constants.capacity -= constants.group_size;
        else
            constants.group_size /= 2;
    }
    return constants;
}

static portable_step whole_row_step(const portable_device *device, const portable_step *job)
{
    const portable_tuning *tuning = &device->tuning;
    const bool is_short = job->pass.n <= tuning->sample.short_list.capacity &&
                          job->pass.rows > 2 * steady_units(device);
    const tile_shape shape = is_short ? tuning->sample.short_list : tuning->sample.list;
    portable_step step = sample_step(job, PROGRAM_sample_sort, fit_list(device, job, shape));
    give_each_row(&step, 1);
    return step;
}

static bool takes_one_launch(const portable_device *device, const portable_step *job)
{
    return job->pass.n <= whole_row_step(device, job).constants.capacity ||
           suits_tally(device, job);
}

static portable_constants fit_bucket(const portable_device *device, const portable_step *job)
{
    const portable_tuning *tuning = &device->tuning;
    const bool is_few =
        job->pass.key_bytes < 8 && job_items(job) <= tuning->sample.most_keys_for_large_groups;
    portable_constants constants =
        fit_list(device, job, is_few ? tuning->sample.lone_bucket : tuning->sample.bucket);
    constants.method = METHOD_RUNS;
    return constants;
}

static uint64_t usual_bucket(const portable_device *device, const portable_step *job)
{
    return fit_bucket(device, job).capacity * device->tuning.sample.bucket_percent / 100;
}

/* In three launches. Its buckets fill half a list. */
static uint64_t longest_row(const portable_device *device, const portable_step *job)
{
    return (uint64_t)device->tuning.sample.split.capacity * fit_bucket(device, job).capacity / 2;
}

bool sample_takes(const portable_device *device, const portable_step *job)
{
    const Pass *pass = &job->pass;
    if (pass->n == 0 || pass->rows == 0 || takes_one_launch(device, job))
        return true;
    const bool takes_batches = pass->rows == 1 && !job->top_k;
    return pass->mode != MODE_RAGGED &&
           pass->n <= longest_row(device, job) * (takes_batches ? MOST_BATCHES / 2 : 1);
}

/* Returns the table, which has the rows' splitters just before it. */
static sb_buffer plan_splitters(portable_plan *plan, const portable_step *job, uint64_t draws,
                                uint64_t bucket_keys, uint32_t most_buckets, uint64_t table_bytes)
{
    portable_step step = tally_step(plan->device, job, draws);
    plan_scratch(plan, (uint64_t)job->pass.rows * (most_buckets + 1) * job_entry_bytes(job));
    step.buffers[TABLE] = plan_scratch(plan, table_bytes);
    step.arguments.sample.buckets = most_buckets;
    step.pass.piece_length = (uint32_t)bucket_keys;
    step.pass.keep = (uint32_t)draws;
    step.pass.source_value_bytes = 0;
    step.pass.flags &= ~SKIPS_SHORT_ROWS;
    plan_add(plan, &step);
    return step.buffers[TABLE];
}

static portable_step split_step(const portable_device *device, const portable_step *job)
{
    const portable_tuning *tuning = &device->tuning;
    tile_shape shape = tuning->sample.split;
    if (job_items(job) <= tuning->sample.most_keys_for_short_tiles)
        shape.items = tuning->sample.short_tile_items;
    portable_step step =
        sample_step(job, PROGRAM_sample_split, fit_shape(device, job->pass.key_bytes, shape));
    take_pieces(&step, tile_of(step.constants), 1);
    if (job->pass.mode == MODE_RAGGED)
        step.groups = job->input_items / step.pass.piece_length + job->pass.rows;
    return step;
}

static void plan_work(portable_plan *plan, portable_step step, bool is_fallback)
{
    if (is_fallback)
        thin_out(&step, plan->device, plan->device->tuning.grid_stride.most_fallback_pieces);
    plan_add(plan, &step);
}

/* Plans for rows of up to about `length` keys. Longer ones only take more time. */
static void plan_buckets(portable_plan *plan, const portable_step *job, uint64_t length,
                         bool is_fallback)
{
    const portable_device *device = plan->device;
    const portable_tuning *tuning = &device->tuning;
    const uint64_t groups = steady_units(device) * tuning->sample.groups_per_unit;
    const uint64_t bucket_keys =
        smaller(larger(divide_up(job_items(job), groups), tuning->sample.least_bucket),
                usual_bucket(device, job));
    portable_step split = split_step(device, job);
    const uint32_t buckets =
        (uint32_t)smaller(divide_up(length, bucket_keys), split.constants.capacity - 1);
    const uint64_t slot_bytes =
        (RUN_STARTS_FOR(buckets) + split.pass.piece_length) * sizeof(uint16_t);
    const uint64_t draws = (uint64_t)buckets * tuning->sample.draws_a_bucket;
    split.buffers[TABLE] =
        plan_splitters(plan, job, draws, bucket_keys, buckets, split.groups * slot_bytes);
    split.arguments.sample.buckets = buckets;
    plan_work(plan, split, is_fallback);

    portable_step sort = sample_step(&split, PROGRAM_sample_sort, fit_bucket(device, job));
    sort.arguments.sample.buckets = buckets;
    give_each_row(&sort, buckets);
    plan_work(plan, sort, is_fallback);
}

void plan_batches(portable_plan *plan, const portable_step *job)
{
    const portable_tuning *tuning = &plan->device->tuning;
    const uint64_t batch_keys = usual_bucket(plan->device, job) * tuning->sample.buckets_a_batch;
    const uint64_t batches = smaller(divide_up(job->pass.n, batch_keys), MOST_BATCHES);
    const sb_buffer offsets = plan_scratch(plan, DIGITS * sizeof(uint64_t));
    portable_step scatter = batching_step(plan->device, job);
    scatter.buffers[TABLE] =
        plan_splitters(plan, job, tuning->sample.draws_for_batches, batch_keys, MOST_BATCHES,
                       scatter.groups * DIGITS * sizeof(uint32_t));

    portable_step rows = plan_batching(plan, job, scatter);
    rows.buffers[OFFSETS] = offsets;
    rows.input_items = job->pass.n;
    rows.pass.rows = (uint32_t)batches;
    rows.pass.mode = MODE_RAGGED;
    rows.pass.source_inner = rows.pass.target_inner = BY_OFFSETS;
    rows.pass.flags &= DROPS_KEYS;
    plan_buckets(plan, &rows, job->pass.n / batches * 5 / 4, job->pass.mode == MODE_FALLBACK);
}

void plan_sample(portable_plan *plan, const portable_step *job)
{
    const portable_device *device = plan->device;
    if (takes_one_launch(device, job)) {
        const portable_step step = suits_tally(device, job) ? tally_step(device, job, job->pass.n)
                                                            : whole_row_step(device, job);
        plan_add(plan, &step);
    } else if (job->pass.n <= longest_row(device, job)) {
        plan_buckets(plan, job, job->pass.n, false);
    } else {
        plan_batches(plan, job);
    }
}

bool sample_suits(const portable_device *device, const portable_step *job)
{
    const portable_tuning *tuning = &device->tuning;
    const uint32_t digits = job_digits(job);
    if (job->pass.source_inner != 1 || !sample_takes(device, job))
        return false;
    if (job->pass.n > longest_row(device, job))
        return digits >= tuning->sample.fewest_digits_for_batches;
    if (digits <= 2)
        return job_items(job) <= tuning->sample.most_keys_by_digits[digits - 1];
    if (digits <= 4 && !job->pass.target_value_bytes && !takes_one_launch(device, job))
        return job_items(job) <= tuning->sample.most_bare_keys;
    return job->pass.n >= tuning->sample.shortest_row || suits_tally(device, job);
}

bool sample_suits_top_k(const portable_device *device, const portable_step *job)
{
    const portable_tuning *tuning = &device->tuning;
    if (job->in_index_order || !sample_suits(device, job))
        return false;
    const bool is_short = job->pass.n <= tuning->sample.list.capacity;
    if (!job->sorted)
        return is_short && suits_tally(device, job);
    const bool keeps_many = job_kept(job) > job->pass.n / tuning->sample.keys_per_winner;
    if (!filter_suits(device, job))
        return keeps_many || job_items(job) <= tuning->sample.most_keys_for_top_k;
    if (suits_tally(device, job))
        return keeps_many || is_short;
    return keeps_many && is_short && job->pass.rows <= steady_units(device);
}
