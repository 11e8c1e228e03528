/*
 * A sort of one long row of bare keys, from the top: two partitions into buckets that fit on chip,
 * and one pass that finishes each. It needs no stable ranking, and three passes for any key width.
 * Whether the keys suit it is decided on the device, with the radix sort standing by.
 */
#include "tuning.h"

enum {
    MOST_BUCKETS = DIGITS * DIGITS,
    LARGEST_SAMPLE = 1 << 20, /* hundreds of keys a cell, so shares are right to a few percent */
    COUNT_GROUPS_PER_UNIT = 2
};

static uint64_t buckets_for(const portable_step *job, const partition_tuning *tuning)
{
    return divide_up(job->pass.n, tuning->bucket_keys);
}

bool partition_sort_suits(const portable_device *device, const portable_step *job)
{
    const Pass *pass = &job->pass;
    const partition_tuning tuning = tune_partition(device, job);
    return pass->rows == 1 && pass->mode == MODE_DENSE && pass->target_value_bytes == 0 &&
           pass->key_bytes >= 4 && pass->n >= tuning.shortest_row &&
           buckets_for(job, &tuning) <= MOST_BUCKETS;
}

static void plan_sample(portable_plan *plan, portable_step step)
{
    const uint32_t tile = tile_of(step.constants);
    step.groups = smaller(step.pass.n / 4, LARGEST_SAMPLE) / tile;
    step.pass.span = step.pass.n / (uint32_t)(step.groups * tile / SAMPLE_RUN);
    for (step.pass.step = 0; step.pass.step < 2; step.pass.step++)
        plan_add(plan, &step);
    step.program = PROGRAM_partition_share;
    step.groups = 1;
    plan_add(plan, &step);
}

static void plan_counts(portable_plan *plan, portable_step step)
{
    const uint32_t tile = tile_of(step.constants);
    const uint32_t buckets_at_once = 2 * COUNT_WORDS_PER_THREAD * step.constants.group_size;
    take_pieces(&step, tune_piece(plan->device, &step, tile, tile, COUNT_GROUPS_PER_UNIT), 1);
    for (step.pass.step = 0; step.pass.step < step.pass.width; step.pass.step += buckets_at_once)
        plan_add(plan, &step);
}

static sb_buffer after_words(sb_buffer buffer, uint32_t words)
{
    buffer.offset += words * sizeof(uint32_t);
    buffer.bytes -= words * sizeof(uint32_t);
    return buffer;
}

/* The keys go to the target in batches, to `spare` in buckets, and back to the target in order. */
static void plan_moves(portable_plan *plan, const portable_step *job,
                       const partition_tuning *tuning, sb_buffer spare)
{
    const uint32_t batch_bits = log2_up(job->pass.width) / 2;
    portable_step place = job_step(job, PROGRAM_partition_place, tuning->scatter);
    place.groups = 1;
    place.pass.step = batch_bits;
    place.pass.keep = tile_of(tuning->finish);
    place.pass.span = tile_of(tuning->scatter);
    plan_add(plan, &place);

    portable_step scatter = job_step(job, PROGRAM_partition_scatter, tuning->scatter);
    scatter.groups = divide_up(job->pass.n, tile_of(tuning->scatter));
    scatter.pass.step = batch_bits;
    scatter.pass.span = DIGIT_BITS;
    plan_add(plan, &scatter);

    scatter.pass.step = 0;
    scatter.pass.span = batch_bits;
    scatter.pass.key_flip = scatter.pass.key_infinity = 0; /* they are ranks by now */
    scatter.buffers[SOURCE_KEYS] = job->buffers[TARGET_KEYS];
    scatter.buffers[TARGET_KEYS] = spare;
    scatter.buffers[TARGET_VALUES] = after_words(job->buffers[TARGET_VALUES], DIGITS);
    plan_add(plan, &scatter);

    portable_step finish = job_step(job, PROGRAM_partition_finish, tuning->finish);
    finish.groups = job->pass.width;
    finish.pass.span = job->pass.width / 64 + 4; /* so that crowded buckets stay a small cost */
    finish.buffers[SOURCE_KEYS] = spare;
    finish.buffers[TARGET_VALUES] = scatter.buffers[TARGET_VALUES];
    plan_add(plan, &finish);
}

void plan_partition_sort(portable_plan *plan, const portable_step *job)
{
    const partition_tuning tuning = tune_partition(plan->device, job);
    const uint32_t buckets = (uint32_t)buckets_for(job, &tuning);
    const uint32_t cells = CELLS_PER_THREAD * tuning.scatter.group_size;
    const sb_buffer zeroed =
        plan_scratch(plan, (STATE_WORDS + cells + divide_up(buckets, 2)) * sizeof(uint32_t));
    plan_fill(plan, zeroed, 0);

    portable_step partition = *job;
    partition.pass.width = buckets;
    partition.buffers[OFFSETS] = zeroed;
    partition.buffers[TABLE] = after_words(zeroed, STATE_WORDS);
    partition.buffers[SOURCE_VALUES] = after_words(zeroed, STATE_WORDS + cells);
    partition.buffers[TARGET_VALUES] = plan_scratch(plan, (DIGITS + buckets) * sizeof(uint32_t));
    plan_sample(plan, job_step(&partition, PROGRAM_partition_sample, tuning.scatter));
    plan_counts(plan, job_step(&partition, PROGRAM_partition_count, tuning.scatter));

    /* The radix sort's scratch is larger than the spare keys, and starts where they do. */
    const uint64_t scratch_so_far = plan->scratch_bytes;
    plan_moves(plan, &partition, &tuning, plan_scratch(plan, job_items(job) * job->pass.key_bytes));
    plan->scratch_bytes = scratch_so_far;

    portable_step standby = *job;
    standby.pass.mode = MODE_STANDBY;
    standby.buffers[OFFSETS] = zeroed;
    plan_radix_sort(plan, &standby);
}
