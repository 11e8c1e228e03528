/*
 * Sample sort by splitters, which no distribution slows: see sample_sort.kernel. A short row takes
 * one launch. A longer one takes three, which find splitters, split each tile by them, and sort the
 * buckets. A row too long for that is first moved into batches by a pass of the radix sort, which
 * also goes by splitters. Each batch is then sorted like a row.
 */
#include "strategies.h"

enum { MOST_PARTS = DIGITS - 1 }; /* the last digit is for a tile's missing keys */

/* An upper bound on OnChip in sample_sort.kernel. */
static uint64_t on_chip_bytes(const portable_step *job, portable_constants constants)
{
    const uint64_t intervals = 64;
    return (constants.capacity + 2 * intervals + 8) * (job_word_bytes(job) + sizeof(uint32_t)) +
           (SAMPLE_BINS_FOR(constants.capacity) + intervals) * sizeof(uint32_t) +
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

static portable_step sorting_step(const portable_step *job, portable_constants constants)
{
    if (job->pass.source_inner <= 1)
        constants.method |= METHOD_PLAIN;
    return job_step(job, PROGRAM_sample_sort, constants);
}

/* The one launch in which each group reads its whole row. */
static portable_step whole_row_step(const portable_device *device, const portable_step *job)
{
    const portable_tuning *tuning = &device->tuning;
    const uint32_t n = job->pass.n;
    const uint64_t units = steady_units(device) / job->pass.rows;
    const tile_shape shape = n <= tuning->sample.small.capacity && units == 0 ? tuning->sample.small
                             : units == 0                                     ? tuning->sample.shape
                                          : tuning->sample.alone;
    portable_step step = sorting_step(job, fit_list(device, job, shape));
    const uint32_t capacity = step.constants.capacity;
    const uint64_t least = n <= capacity ? 1 : divide_up(n, PART_OF(capacity));
    const uint64_t most =
        n <= tuning->sample.longest_unshared_row ? 1 : n / tuning->sample.least_part;
    step.pass.span = (uint32_t)larger(least, smaller(units, most));
    step.groups = (uint64_t)job->pass.rows * step.pass.span;
    return step;
}

static bool takes_one_launch(const portable_device *device, const portable_step *job)
{
    const portable_step step = whole_row_step(device, job);
    return job->pass.n <= step.constants.capacity * device->tuning.sample.most_lists_a_row ||
           divide_up(step.groups, steady_units(device)) * job->pass.n <=
               device->tuning.sample.most_keys_a_unit;
}

static portable_constants fit_buckets(const portable_device *device, const portable_step *job)
{
    portable_constants constants = fit_list(device, job, device->tuning.sample.shape);
    constants.method = METHOD_IN_TILES;
    return constants;
}

static uint64_t usual_bucket(const portable_device *device, const portable_step *job)
{
    return fit_buckets(device, job).capacity * device->tuning.sample.bucket_percent / 100;
}

static bool takes_batches(const portable_device *device, const portable_step *job)
{
    return job->pass.n >
           MOST_PARTS * usual_bucket(device, job) * device->tuning.sample.most_groups_a_bucket;
}

bool sample_takes(const portable_device *device, const portable_step *job)
{
    const Pass *pass = &job->pass;
    if (pass->n == 0 || pass->rows == 0 || takes_one_launch(device, job))
        return true;
    if (!takes_batches(device, job))
        return pass->mode == MODE_DENSE;
    return pass->mode == MODE_DENSE && pass->rows == 1 && !job->top_k &&
           pass->n <= usual_bucket(device, job) * MOST_PARTS * MOST_PARTS * 2;
}

/* Returns the table, which has the rows' splitters just before it. */
static sb_buffer plan_splitters(portable_plan *plan, const portable_step *job, uint64_t tiles,
                                uint64_t part_keys, uint64_t most_parts)
{
    portable_step step = sorting_step(job, fit_buckets(plan->device, job));
    plan_scratch(plan, (uint64_t)job->pass.rows * DIGITS * job_entry_bytes(job));
    step.buffers[TABLE] = plan_scratch(plan, tiles * DIGITS * sizeof(uint32_t));
    step.arguments.sample_sort.buckets = (uint32_t)most_parts;
    step.pass.piece_length = (uint32_t)part_keys;
    step.pass.span = 0;
    step.pass.flags &= HAS_LENGTHS | HAS_STARTS;
    step.groups = job->pass.rows;
    plan_add(plan, &step);
    return step.buffers[TABLE];
}

/* Plans for rows of up to about `length` keys. Longer ones only take more time. */
static void plan_buckets(portable_plan *plan, const portable_step *job, uint64_t length)
{
    const portable_device *device = plan->device;
    const portable_tuning *tuning = &device->tuning;
    const uint64_t groups = steady_units(device) * tuning->sample.groups_per_unit;
    const uint64_t bucket =
        smaller(larger(divide_up(job_items(job), groups), tuning->sample.least_bucket),
                usual_bucket(device, job));
    const uint64_t buckets = smaller(divide_up(length, bucket), MOST_PARTS);

    portable_step split = splitting_step(device, job, METHOD_IN_TILES);
    split.buffers[TABLE] = plan_splitters(plan, job, split.groups, bucket, buckets);
    const portable_step in_tiles = plan_split(plan, job, split);

    portable_step sort = sorting_step(&in_tiles, fit_buckets(device, job));
    sort.buffers[TABLE] = split.buffers[TABLE];
    sort.arguments.sample_sort.buckets = (uint32_t)buckets;
    sort.pass.piece_length = split.pass.piece_length;
    /* A bucket may be half as large again as the average. */
    const uint64_t largest = length / buckets * 3 / 2;
    const uint32_t capacity = sort.constants.capacity;
    sort.pass.span = largest <= capacity ? 1 : (uint32_t)divide_up(largest, PART_OF(capacity));
    sort.groups = job->pass.rows * buckets * sort.pass.span;
    plan_add(plan, &sort);
}

static void plan_batches(portable_plan *plan, const portable_step *job)
{
    const portable_device *device = plan->device;
    const uint64_t batch = usual_bucket(device, job) * device->tuning.sample.buckets_a_batch;
    const uint64_t batches = smaller(divide_up(job->pass.n, batch), MOST_PARTS);
    const sb_buffer offsets = plan_scratch(plan, DIGITS * sizeof(uint64_t));
    portable_step split = splitting_step(device, job, 0);
    split.buffers[TABLE] = plan_splitters(plan, job, split.groups, batch, batches);

    portable_step rows = plan_split(plan, job, split);
    rows.buffers[OFFSETS] = offsets;
    rows.input_items = job->pass.n;
    rows.pass.rows = (uint32_t)batches;
    rows.pass.mode = MODE_RAGGED;
    rows.pass.source_inner = rows.pass.target_inner = BY_OFFSETS;
    rows.pass.flags &= DROPS_KEYS;
    plan_buckets(plan, &rows, job->pass.n / batches * 5 / 4);
}

bool sample_suits(const portable_device *device, const portable_step *job)
{
    return device->software && sample_takes(device, job);
}

bool sample_suits_top_k(const portable_device *device, const portable_step *job)
{
    return device->software && job->sorted && job->pass.keep > job->pass.n / 5 &&
           sample_takes(device, job);
}

void plan_sample(portable_plan *plan, const portable_step *job)
{
    if (takes_one_launch(plan->device, job)) {
        const portable_step step = whole_row_step(plan->device, job);
        plan_add(plan, &step);
    } else if (takes_batches(plan->device, job)) {
        plan_batches(plan, job);
    } else {
        plan_buckets(plan, job, job->pass.n);
    }
}
