/*
 * The partition sort of one long dense row of 4- or 8-byte keys, in three passes over memory for
 * any key width. Interpolating in a sample's histogram maps keys to buckets that fit on chip (see
 * buckets.inc). The first pass moves the keys into batches of neighbouring buckets, the second into
 * the buckets, and the third sorts each bucket.
 *
 * Bare keys need no stable ranking. Keys with values take two stable passes of the radix sort, by
 * the lower and upper half of the bucket's number. Whether the keys spread evenly enough is decided
 * on the device, and another sort is queued behind as a predicated fallback (fallback.inc).
 */
#include "strategies.h"

typedef struct partition {
    portable_step job;        /* with the state among its buffers */
    portable_constants count; /* and the other steps that move no keys */
    portable_constants scatter;
    portable_constants finish;
    uint32_t bucket_keys; /* on average */
    uint32_t buckets;
    uint32_t batch_bits;
    uint32_t merged_bits; /* the first count takes 2^merged_bits buckets together */
    sb_buffer counts[2];
    sb_buffer cursors; /* DIGITS for the batches, and then the buckets' */
    sb_buffer specials;
} partition;

static bool is_stable(const portable_step *job)
{
    return job->pass.target_value_bytes != 0 || job_has_bit_range(job);
}

static portable_constants fit_count(const portable_device *device, const portable_step *job)
{
    portable_constants constants =
        fit_shape(device, job->pass.key_bytes, device->tuning.partition.count);
    constants.method = METHOD_PLAIN | (device->tuning.few_programs ? METHOD_SAMPLE : 0);
    for (;; constants.group_size /= 2) {
        constants.capacity = device->tuning.partition.cells_per_thread * constants.group_size;
        const uint64_t words = COUNT_WORDS_FOR(constants.group_size) + constants.capacity + 2;
        if (words * sizeof(uint32_t) <= device->on_chip_bytes)
            return constants;
    }
}

static portable_constants fit_scatter(const portable_device *device, const portable_step *job,
                                      uint32_t cells)
{
    portable_constants constants =
        fit_shape(device, job->pass.key_bytes, device->tuning.partition.scatter);
    constants.method = METHOD_PLAIN | (device->ranking & METHOD_SKEWED);
    constants.capacity = cells;
    const uint64_t tables = (cells + 4 * DIGITS) * sizeof(uint32_t) + sundry_bytes(constants);
    while (tile_of(constants) * job_word_bytes(job) + tables > device->on_chip_bytes)
        constants.items /= 2;
    return constants;
}

/* A bucket takes what its bins leave on chip. */
static portable_constants fit_finish(const portable_device *device, const portable_step *job,
                                     uint32_t threads)
{
    const portable_tuning *tuning = &device->tuning;
    const bool values = is_stable(job) || tuning->few_programs;
    portable_constants constants = fit_shape(device, job->pass.key_bytes, tuning->partition.finish);
    constants.group_size = threads;
    constants.method = values ? METHOD_VALUES : 0;
    constants.capacity = threads * (values ? tuning->partition.bins_per_thread_with_values
                                           : tuning->partition.bins_per_thread);
    const uint64_t room =
        device->on_chip_bytes - constants.capacity * sizeof(uint32_t) - sundry_bytes(constants);
    const uint64_t item_bytes = job_word_bytes(job) + (values ? sizeof(uint16_t) : 0);
    constants.items =
        (uint32_t)smaller(constants.items, (room / item_bytes - SETTLED_RUN) / threads);
    return constants;
}

static partition fit_partition(const portable_device *device, const portable_step *job)
{
    partition sort = {.job = *job, .count = fit_count(device, job)};
    sort.scatter = fit_scatter(device, job, sort.count.capacity);
    sort.finish = fit_finish(device, job, sort.count.group_size);
    if ((job->pass.key_infinity && !is_stable(job)) || device->tuning.few_programs) {
        sort.count.method |= METHOD_ZEROS;
        sort.scatter.method |= METHOD_ZEROS;
        sort.finish.method |= METHOD_ZEROS;
    }
    sort.bucket_keys = AVERAGE_ITEMS_OF(sort.finish.items) * sort.finish.group_size;
    sort.buckets = (uint32_t)smaller(divide_up(job->pass.n, sort.bucket_keys), MOST_BUCKETS);
    sort.batch_bits = log2_up(sort.buckets) / 2;
    sort.merged_bits = log2_up(divide_up(sort.buckets, 2 * COUNT_WORDS_FOR(sort.count.group_size)));
    return sort;
}

bool partition_takes(const portable_device *device, const portable_step *job)
{
    const Pass *pass = &job->pass;
    const partition sort = fit_partition(device, job);
    /* The sample, a quarter of a short row, must fill a tile. A bucket needs room to grow by half.
     */
    const uint64_t shortest_row = larger(16 * sort.bucket_keys, 4 * tile_of(sort.count));
    const uint64_t longest_row = (uint64_t)MOST_BUCKETS * tile_of(sort.finish) * 2 / 3;
    return !job->top_k && pass->rows == 1 && pass->mode == MODE_DENSE && pass->key_bytes >= 4 &&
           pass->n >= shortest_row && pass->n <= longest_row;
}

bool partition_suits(const portable_device *device, const portable_step *job)
{
    const portable_tuning *tuning = &device->tuning;
    const uint32_t shortest_row = is_stable(job) ? tuning->partition.shortest_stable_row

                                                 : tuning->partition.shortest_row;
    if (is_stable(job) && job->pass.key_bytes == 8)
        return false;
    return job->pass.n >= shortest_row && job_digits(job) > 3 && partition_takes(device, job);
}

static sb_buffer after_words(sb_buffer buffer, uint64_t words)
{
    buffer.offset += words * sizeof(uint32_t);
    buffer.bytes -= words * sizeof(uint32_t);
    return buffer;
}

static void plan_tables(portable_plan *plan, partition *sort)
{
    const uint64_t state_words = STATE_WORDS + sort->count.capacity;
    const uint64_t count_words = divide_up(sort->buckets, 2);
    const sb_buffer zeroed = plan_scratch(plan, (state_words + 2 * count_words) * sizeof(uint32_t));
    portable_step fill = fill_step(plan->device, zeroed);
    fill.pass.flags = sort->job.pass.flags & HAS_LENGTHS;
    fill.buffers[LENGTHS] = sort->job.buffers[LENGTHS];
    plan_add(plan, &fill);
    sort->job.buffers[PARTITION_STATE] = zeroed;
    sort->counts[0] = after_words(zeroed, state_words);
    sort->counts[1] = after_words(sort->counts[0], count_words);
    sort->cursors = plan_scratch(plan, (DIGITS + sort->buckets) * sizeof(uint32_t));
    sort->specials = plan_scratch(plan, MOST_SPECIALS * sizeof(uint32_t));
}

/* Each group takes a tile of the sample. */
static portable_step sampling_step(const portable_plan *plan, const partition *sort,
                                   portable_program program)
{
    const portable_tuning *tuning = &plan->device->tuning;
    portable_step step = job_step(&sort->job, program, sort->count);
    const uint64_t keys = larger(smaller(step.pass.n / 4, tuning->partition.usual_sample),
                                 (uint64_t)sort->buckets * tuning->partition.least_sample_a_bucket);
    step.groups = keys / tile_of(step.constants);
    return step;
}

static void plan_map(portable_plan *plan, const partition *sort)
{
    portable_step sample = sampling_step(plan, sort, PROGRAM_partition_sample);
    plan_add(plan, &sample);
    sample.arguments.partition_sample.has_range = true;
    plan_add(plan, &sample);
    portable_step map = job_step(&sort->job, PROGRAM_partition_map, sort->count);
    map.arguments.partition_map = (partition_map_arguments){sort->bucket_keys, sort->batch_bits};
    map.groups = 1;
    plan_add(plan, &map);
}

/* Adds a count, the `second` once the keys are in batches, and returns the step that sums it. */
static portable_step plan_count(portable_plan *plan, const partition *sort, portable_step count,
                                bool second)
{
    const uint32_t merged_bits = second ? 0 : sort->merged_bits;
    count.arguments.partition_count =
        (partition_count_arguments){merged_bits, second ? sort->batch_bits : 0};
    count.constants.method |= plan->device->ranking & METHOD_SKEWED;
    count.buffers[TABLE] = sort->counts[second];
    count.buffers[SPECIALS_LIST] = sort->specials;
    plan_add(plan, &count);

    portable_step place = job_step(&sort->job, PROGRAM_partition_place, sort->count);
    place.arguments.partition_place =
        (partition_place_arguments){merged_bits, tile_of(sort->finish) << merged_bits};
    place.groups = divide_up(sort->buckets, (uint64_t)PLACED_PER_THREAD * place.constants.group_size
                                                << merged_bits);
    place.buffers[PARTITION_COUNTS] = sort->counts[second];
    place.buffers[TABLE] = sort->cursors;
    return place;
}

static void plan_cursors(portable_plan *plan, const partition *sort, const portable_step *job,
                         bool second)
{
    portable_step count = job_step(job, PROGRAM_partition_count, sort->count);
    const uint32_t tile = tile_of(count.constants);
    take_pieces(&count,
                fit_piece(plan->device, job, tile, tile,
                          plan->device->tuning.partition.count_groups_per_unit),
                1);
    portable_step place = plan_count(plan, sort, count, second);
    place.pass.piece_length = tile_of(sort->scatter);
    plan_add(plan, &place);
}

/* Gives up early if the sample shows a bucket that is sure to overflow. */
static void plan_forecast(portable_plan *plan, const partition *sort)
{
    portable_step count = sampling_step(plan, sort, PROGRAM_partition_count);
    count.constants.method |= METHOD_SAMPLE;
    portable_step check = plan_count(plan, sort, count, false);
    check.pass.keep = (uint32_t)(count.groups * tile_of(count.constants));
    plan_add(plan, &check);
}

/* Returns the job that reads what it wrote. */
static portable_step plan_scatter(portable_plan *plan, const partition *sort,
                                  const portable_step *job, bool second)
{
    portable_step step = job_step(job, PROGRAM_partition_scatter, sort->scatter);
    take_grid_stride(&step, plan->device);
    step.arguments.partition_scatter.merged_bits = second ? 0 : sort->batch_bits;
    step.arguments.partition_scatter.window_bits = second ? sort->batch_bits : DIGIT_BITS;
    step.buffers[TABLE] = after_words(sort->cursors, second ? DIGITS : 0);
    if (second)
        step.buffers[TARGET_KEYS] = plan_scratch(plan, job_items(job) * job->pass.key_bytes);
    plan_add(plan, &step);

    portable_step next = *job;
    next.pass.key_flip = next.pass.key_infinity = 0; /* they are ordinals by now */
    next.buffers[SOURCE_KEYS] = step.buffers[TARGET_KEYS];
    return next;
}

static void plan_finish(portable_plan *plan, const partition *sort, const portable_step *in_buckets)
{
    portable_step finish = job_step(in_buckets, PROGRAM_partition_finish, sort->finish);
    finish.groups = sort->buckets;
    finish.pass.key_flip = sort->job.pass.key_flip;
    finish.pass.key_infinity = sort->job.pass.key_infinity;
    finish.arguments.partition_finish.most_crowded =
        sort->buckets / plan->device->tuning.partition.buckets_per_crowded + 4;
    finish.buffers[TABLE] = after_words(sort->cursors, DIGITS);
    plan_add(plan, &finish);
}

static void plan_bare_keys(portable_plan *plan, const partition *sort)
{
    plan_cursors(plan, sort, &sort->job, false);
    const portable_step in_batches = plan_scatter(plan, sort, &sort->job, false);
    if (sort->merged_bits > 0)
        plan_cursors(plan, sort, &in_batches, true);
    const portable_step in_buckets = plan_scatter(plan, sort, &in_batches, true);
    plan_finish(plan, sort, &in_buckets);
    if (!sort->job.pass.key_infinity)
        return;

    portable_step restore = job_step(&sort->job, PROGRAM_partition_restore, sort->count);
    restore.groups = larger(MOST_SPECIALS / restore.constants.group_size,
                            (uint64_t)plan->device->compute_units *
                                plan->device->tuning.partition.count_groups_per_unit);
    restore.buffers[SPECIALS_LIST] = sort->specials;
    plan_add(plan, &restore);
}

static void plan_keys_with_values(portable_plan *plan, const partition *sort)
{
    plan_forecast(plan, sort);
    const portable_step in_buckets = plan_stable_partition(plan, &sort->job, sort->count.capacity);
    portable_step search = job_step(
        &in_buckets, PROGRAM_partition_search,
        fit_shape(plan->device, in_buckets.pass.key_bytes, plan->device->tuning.partition.search));
    search.constants.capacity = sort->count.capacity;
    search.constants.method = METHOD_PLAIN;
    search.groups = divide_up(sort->buckets, search.constants.group_size);
    search.buffers[TABLE] = after_words(sort->cursors, DIGITS);
    plan_add(plan, &search);
    plan_finish(plan, sort, &in_buckets);
}

/* The keys go to the target, to scratch in buckets, and back to the target in order. */
void plan_partition(portable_plan *plan, const portable_step *job)
{
    partition sort = fit_partition(plan->device, job);
    plan_tables(plan, &sort);
    const uint64_t table_bytes = plan->scratch_used;
    plan_map(plan, &sort);
    if (is_stable(job))
        plan_keys_with_values(plan, &sort);
    else
        plan_bare_keys(plan, &sort);

    /* If the fallback runs, it may overwrite all but the tables. */
    plan->scratch_used = table_bytes;
    portable_step fallback = *job;
    fallback.is_fallback = true;
    fallback.pass.flags |= HAS_LENGTHS;
    fallback.buffers[LENGTHS] =
        after_words(sort.job.buffers[PARTITION_STATE], STATE_FALLBACK_LENGTH);
    (sample_suits(plan->device, &fallback) ? plan_sample : plan_radix)(plan, &fallback);
}
