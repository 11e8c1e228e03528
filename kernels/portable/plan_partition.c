/*
 * A sort of one long row from the top: two partitions into buckets that fit on chip, and one pass
 * that finishes each, which is three passes for any key width. Bare keys need no stable ranking.
 * Keys with values take two stable passes of the radix sort, by the halves of the bucket's number.
 * Whether the keys suit it is decided on the device, with the radix sort standing by.
 */
#include "tuning.h"

enum {
    MOST_BUCKETS = DIGITS * DIGITS,
    USUAL_SAMPLE = 1 << 20, /* hundreds of keys a cell, so shares are right to a few percent */
    LEAST_SAMPLE_A_BUCKET = 48,
    COUNT_GROUPS_PER_UNIT = 2
};

typedef struct partition {
    portable_step job; /* with the state at `offsets`, and the number of buckets as its width */
    partition_tuning tuning;
    uint32_t batch_bits;
    uint32_t count_bits; /* the first count takes 2^count_bits buckets together */
    sb_buffer counts[2];
    sb_buffer cursors;
    sb_buffer twins;
} partition;

static uint32_t buckets_for(const portable_step *job, const partition_tuning *tuning)
{
    return (uint32_t)smaller(divide_up(job->pass.n, tuning->bucket_keys), MOST_BUCKETS);
}

bool partition_sort_suits(const portable_device *device, const portable_step *job)
{
    const Pass *pass = &job->pass;
    const partition_tuning tuning = tune_partition(device, job);
    /* A bucket needs room to grow by half. */
    const uint64_t longest_row = (uint64_t)MOST_BUCKETS * tile_of(tuning.finish) * 2 / 3;
    return pass->rows == 1 && pass->mode == MODE_DENSE && pass->key_bytes >= 4 &&
           pass->n >= tuning.shortest_row && pass->n <= longest_row;
}

static sb_buffer after_words(sb_buffer buffer, uint64_t words)
{
    buffer.offset += words * sizeof(uint32_t);
    buffer.bytes -= words * sizeof(uint32_t);
    return buffer;
}

static partition plan_tables(portable_plan *plan, const portable_step *job)
{
    partition sort = {.job = *job, .tuning = tune_partition(plan->device, job)};
    const uint64_t buckets = buckets_for(job, &sort.tuning);
    const uint32_t counts_on_chip = 2 * COUNT_WORDS_FOR(sort.tuning.count.group_size);
    sort.job.pass.width = (uint32_t)buckets;
    sort.batch_bits = log2_up(buckets) / 2;
    sort.count_bits = log2_up(divide_up(buckets, counts_on_chip));

    const uint64_t state_words = STATE_WORDS + sort.tuning.count.capacity;
    const uint64_t count_words = divide_up(buckets, 2);
    const sb_buffer zeroed = plan_scratch(plan, (state_words + 2 * count_words) * sizeof(uint32_t));
    plan_fill(plan, zeroed, 0);
    sort.job.buffers[OFFSETS] = zeroed;
    sort.counts[0] = after_words(zeroed, state_words);
    sort.counts[1] = after_words(sort.counts[0], count_words);
    sort.cursors = plan_scratch(plan, (DIGITS + buckets) * sizeof(uint32_t));
    sort.twins = plan_scratch(plan, MOST_TWINS * sizeof(uint32_t));
    return sort;
}

static portable_step sampling_step(const partition *sort, portable_program program)
{
    portable_step step = job_step(&sort->job, program, sort->tuning.count);
    const uint32_t tile = tile_of(step.constants);
    const uint64_t keys = larger(smaller(step.pass.n / 4, USUAL_SAMPLE),
                                 (uint64_t)step.pass.width * LEAST_SAMPLE_A_BUCKET);
    step.groups = keys / tile;
    step.pass.span = step.pass.n / (uint32_t)(step.groups * tile / SAMPLE_RUN);
    return step;
}

static void plan_map(portable_plan *plan, const partition *sort)
{
    portable_step step = sampling_step(sort, PROGRAM_partition_sample);
    for (step.pass.step = 0; step.pass.step < 2; step.pass.step++)
        plan_add(plan, &step);
    step.program = PROGRAM_partition_share;
    step.groups = 1;
    plan_add(plan, &step);
}

/* Adds a count of 2^count_bits buckets at a time, and returns the step that sums and checks it. */
static portable_step plan_count(portable_plan *plan, const partition *sort, portable_step count,
                                uint32_t count_bits, sb_buffer counts)
{
    count.pass.step = count_bits;
    count.buffers[TABLE] = counts;
    count.buffers[TARGET_VALUES] = sort->twins;
    plan_add(plan, &count);

    portable_step place = job_step(&sort->job, PROGRAM_partition_place, sort->tuning.count);
    place.pass.width = (uint32_t)divide_up(place.pass.width, 1U << count_bits);
    place.groups =
        divide_up(place.pass.width, (uint64_t)PLACED_PER_THREAD * place.constants.group_size);
    place.pass.step = sort->batch_bits - count_bits;
    place.pass.keep = tile_of(sort->tuning.finish) << count_bits;
    place.pass.span = tile_of(sort->tuning.scatter);
    place.buffers[SOURCE_VALUES] = counts;
    place.buffers[TABLE] = sort->cursors;
    return place;
}

/* Sets the cursors for the keys of `job`, which are in batches by the second time. */
static void plan_cursors(portable_plan *plan, const partition *sort, const portable_step *job,
                         bool second)
{
    portable_step count = job_step(job, PROGRAM_partition_count, sort->tuning.count);
    const uint32_t tile = tile_of(count.constants);
    take_pieces(&count, tune_piece(plan->device, job, tile, tile, COUNT_GROUPS_PER_UNIT), 1);
    count.pass.keep = second ? sort->batch_bits : 0;
    const portable_step place =
        plan_count(plan, sort, count, second ? 0 : sort->count_bits, sort->counts[second]);
    plan_add(plan, &place);
}

/* Gives up early if the sample shows a bucket that is sure to overflow. */
static void plan_forecast(portable_plan *plan, const partition *sort)
{
    portable_step count = sampling_step(sort, PROGRAM_partition_count);
    count.constants.method |= METHOD_SAMPLE;
    count.pass.keep = 0;
    portable_step check = plan_count(plan, sort, count, sort->count_bits, sort->counts[0]);
    const uint64_t sample = count.groups * tile_of(count.constants);
    check.pass.keep = (uint32_t)(check.pass.keep * sample / check.pass.n * 3 / 2);
    check.pass.n = (uint32_t)sample;
    check.pass.span = 0;
    plan_add(plan, &check);
}

/* Returns the job that reads what it wrote. */
static portable_step plan_scatter(portable_plan *plan, const partition *sort,
                                  const portable_step *job, bool second)
{
    portable_step step = job_step(job, PROGRAM_partition_scatter, sort->tuning.scatter);
    take_turns(&step, plan->device);
    step.pass.step = second ? 0 : sort->batch_bits;
    step.pass.keep = second ? sort->batch_bits : DIGIT_BITS;
    step.buffers[TABLE] = after_words(sort->cursors, second ? DIGITS : 0);
    if (second)
        step.buffers[TARGET_KEYS] = plan_scratch(plan, job_items(job) * job->pass.key_bytes);
    plan_add(plan, &step);

    portable_step next = *job;
    next.pass.key_flip = next.pass.key_infinity = 0; /* they are ranks by now */
    next.buffers[SOURCE_KEYS] = step.buffers[TARGET_KEYS];
    return next;
}

static void plan_finish(portable_plan *plan, const partition *sort, const portable_step *in_buckets)
{
    portable_step finish = job_step(in_buckets, PROGRAM_partition_finish, sort->tuning.finish);
    finish.groups = finish.pass.width;
    finish.pass.key_flip = sort->job.pass.key_flip;
    finish.pass.key_infinity = sort->job.pass.key_infinity;
    finish.pass.span = finish.pass.width / 64 + 4; /* so that crowded buckets stay a small cost */
    finish.buffers[TABLE] = after_words(sort->cursors, DIGITS);
    plan_add(plan, &finish);
}

static void plan_bare_keys(portable_plan *plan, const partition *sort)
{
    plan_cursors(plan, sort, &sort->job, false);
    const portable_step in_batches = plan_scatter(plan, sort, &sort->job, false);
    if (sort->count_bits > 0)
        plan_cursors(plan, sort, &in_batches, true);
    const portable_step in_buckets = plan_scatter(plan, sort, &in_batches, true);
    plan_finish(plan, sort, &in_buckets);
    if (!sort->job.pass.key_infinity)
        return;

    portable_step twins = job_step(&sort->job, PROGRAM_partition_twins, sort->tuning.count);
    twins.groups = MOST_TWINS / twins.constants.group_size;
    twins.buffers[TABLE] = sort->twins;
    plan_add(plan, &twins);
}

static void plan_keys_with_values(portable_plan *plan, const partition *sort)
{
    plan_forecast(plan, sort);
    const portable_step in_buckets =
        plan_stable_partition(plan, &sort->job, sort->tuning.count.capacity);
    portable_step search = job_step(&in_buckets, PROGRAM_partition_search, sort->tuning.search);
    search.groups = divide_up(search.pass.width, search.constants.group_size);
    search.buffers[TABLE] = after_words(sort->cursors, DIGITS);
    plan_add(plan, &search);
    plan_finish(plan, sort, &in_buckets);
}

/* The keys go to the target, to scratch in buckets, and back to the target in order. */
void plan_partition_sort(portable_plan *plan, const portable_step *job)
{
    const partition sort = plan_tables(plan, job);
    const uint64_t table_bytes = plan->scratch_bytes;
    plan_map(plan, &sort);
    if (job->pass.target_value_bytes)
        plan_keys_with_values(plan, &sort);
    else
        plan_bare_keys(plan, &sort);

    /* If the radix sort runs, it may overwrite all but the tables. */
    const uint64_t partition_bytes = plan->scratch_bytes;
    plan->scratch_bytes = table_bytes;
    portable_step standby = *job;
    standby.pass.mode = MODE_STANDBY;
    standby.buffers[OFFSETS] = sort.job.buffers[OFFSETS];
    plan_radix_sort(plan, &standby);
    plan->scratch_bytes = larger(plan->scratch_bytes, partition_bytes);
}
