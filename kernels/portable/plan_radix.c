/*
 * Stable LSD radix sort, a byte a pass. Rows that fit a tile are sorted on chip. Longer ones take
 * a count, a scan and a scatter for each byte, so no group ever waits for another.
 */
#include "tuning.h"

typedef struct array {
    sb_buffer keys;
    sb_buffer values;
    uint32_t value_bytes;
    uint32_t inner;
    uint32_t pitch;
} array;

static array target_of(const portable_step *job)
{
    return (array){job->buffers[TARGET_KEYS], job->buffers[TARGET_VALUES],
                   job->pass.target_value_bytes, job->pass.target_inner, job->pass.keep};
}

/* Between passes a row's keys lie side by side, whatever the tensor's layout. */
static array spare_array(portable_plan *plan, const portable_step *job)
{
    const Pass *pass = &job->pass;
    array spare = {.inner = pass->source_inner == BY_OFFSETS ? BY_OFFSETS : 1, .pitch = pass->n};
    if (pass->target_value_bytes)
        spare.value_bytes = (uint32_t)larger(pass->source_value_bytes, sizeof(uint32_t));
    spare.keys = plan_scratch(plan, job_items(job) * pass->key_bytes);
    spare.values = plan_scratch(plan, job_items(job) * spare.value_bytes);
    return spare;
}

/* The target serves as the second spare array if it has room for whole rows. */
static array second_spare_array(portable_plan *plan, const portable_step *job)
{
    const Pass *pass = &job->pass;
    if (pass->keep != pass->n ||
        (pass->source_inner == BY_OFFSETS) != (pass->target_inner == BY_OFFSETS))
        return spare_array(plan, job);
    array spare = target_of(job);
    spare.inner = (uint32_t)smaller(spare.inner, 1);
    return spare;
}

static void write_to(portable_step *job, const array *target)
{
    job->buffers[TARGET_KEYS] = target->keys;
    job->buffers[TARGET_VALUES] = target->values;
    job->pass.target_value_bytes = target->value_bytes;
    job->pass.target_inner = target->inner;
    job->pass.keep = target->pitch;
}

static void read_from(portable_step *job, const array *source)
{
    job->buffers[SOURCE_KEYS] = source->keys;
    job->buffers[SOURCE_VALUES] = source->values;
    job->pass.source_value_bytes = source->value_bytes;
    job->pass.source_inner = source->inner;
}

static void plan_scan(portable_plan *plan, const portable_step *job, uint32_t block)
{
    const uint32_t pieces = (uint32_t)divide_up(job->pass.n, job->pass.piece_length);
    if (pieces <= block)
        return;
    portable_step scan = job_step(job, PROGRAM_radix_scan, tune_scan(plan->device));
    take_pieces(&scan, job->pass.piece_length, pieces);
    scan.pass.width = block;
    scan.pass.step = log2_up(tune_scan_threads(&scan, divide_up(pieces, block)));
    scan.groups *= (DIGITS << scan.pass.step) / scan.constants.group_size;
    plan_add(plan, &scan);
}

static bool is_plain(const Pass *pass)
{
    return larger(pass->source_inner, pass->target_inner) <= 1 && pass->keep >= pass->n &&
           larger(pass->source_value_bytes, pass->target_value_bytes) <= sizeof(uint32_t);
}

static void plan_pass(portable_plan *plan, const portable_step *scatter)
{
    portable_step step = *scatter;
    if (is_plain(&step.pass) && !plan->device->small_tiles)
        step.constants.method |= METHOD_PLAIN;
    portable_step count = job_step(&step, PROGRAM_radix_count, step.constants);
    count.constants.method &= METHOD_BUCKETS;
    step.pass.width = tune_count_block(plan->device, scatter);
    take_pieces(&count, count.pass.piece_length, step.pass.width);
    plan_add(plan, &count);
    plan_scan(plan, scatter, step.pass.width);
    if (step.pass.mode == MODE_STANDBY)
        take_turns(&step, plan->device);
    plan_add(plan, &step);
}

/* Moves the job's keys to `target` in `passes` passes, whose pass.step grows by `step_size`. */
static void plan_passes(portable_plan *plan, const portable_step *job, const array *target,
                        uint32_t passes, uint32_t step_size, const array spares[2],
                        portable_constants constants)
{
    const uint32_t tile = tile_of(constants);
    portable_step scatter = job_step(job, PROGRAM_radix_scatter, constants);
    take_pieces(&scatter, tile, 1);
    scatter.buffers[TABLE] = plan_scratch(plan, job_slots(job, tile) * DIGITS * sizeof(uint32_t));

    for (uint32_t pass = 0; pass < passes; pass++) {
        const uint32_t passes_left = passes - 1 - pass;
        const array *destination = passes_left == 0 ? target : &spares[passes_left % 2];
        write_to(&scatter, destination);
        scatter.pass.step = pass * step_size;
        plan_pass(plan, &scatter);
        read_from(&scatter, destination);
    }
}

void plan_radix_sort(portable_plan *plan, const portable_step *job)
{
    const portable_constants constants = tune_radix_rows(plan->device, job);
    plan_packed_rows(plan, job_step(job, PROGRAM_radix_rows, constants));
    if (job->pass.n <= tile_of(constants))
        return;

    const uint32_t passes = job->pass.key_bytes;
    const array target = target_of(job);
    const array spares[] = {passes > 2 ? second_spare_array(plan, job) : (array){.pitch = 0},
                            passes > 1 ? spare_array(plan, job) : (array){.pitch = 0}};
    plan_passes(plan, job, &target, passes, DIGIT_BITS, spares,
                tune_radix_pass(plan->device, job, 0));
}

portable_step plan_stable_partition(portable_plan *plan, const portable_step *job, uint32_t cells)
{
    const array spare = spare_array(plan, job);
    const array between[] = {{.pitch = 0}, target_of(job)};
    plan_passes(plan, job, &spare, 2, 1, between, tune_radix_pass(plan->device, job, cells));
    portable_step in_buckets = *job;
    read_from(&in_buckets, &spare);
    return in_buckets;
}
