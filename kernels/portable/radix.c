/*
 * Stable LSD radix sort, a byte a pass. Rows that fit a tile are sorted on chip. Longer ones take
 * a count, a scan and a scatter for each byte, so no group ever waits for another.
 */
#include "arrays.h"
#include "strategies.h"

/* An upper bound on OnChip in radix_scatter.kernel. */
static uint64_t on_chip_bytes(const portable_step *job, portable_constants constants)
{
    const uint32_t warp = constants.lanes > 1 ? constants.lanes : EMULATED_WARP;
    const uint64_t counters = larger(constants.group_size / warp * DIGITS, tile_of(constants));
    return tile_of(constants) * job_word_bytes(job) +
           (counters + DIGITS + constants.capacity) * sizeof(uint32_t) + sundry_bytes(constants);
}

/* With METHOD_BUCKETS, the shape's capacity is the cells of a partition sort's map. */
static portable_constants fit_radix(const portable_device *device, const portable_step *job,
                                    tile_shape shape, uint32_t method)
{
    portable_constants constants = fit_shape(device, job->pass.key_bytes, shape);
    constants.method = method;
    while (on_chip_bytes(job, constants) > device->on_chip_bytes)
        constants.group_size /= 2;
    return constants;
}

static portable_step scatter_step(const portable_device *device, const portable_step *job,
                                  tile_shape shape, uint32_t method)
{
    /* Without the code for values, one more group fits a compute unit's registers. */
    if (job->pass.target_value_bytes || device->tuning.few_programs)
        method |= METHOD_VALUES;
    portable_step scatter = job_step(job, PROGRAM_radix_scatter,
                                     fit_radix(device, job, shape, method | device->ranking));
    take_pieces(&scatter, tile_of(scatter.constants), 1);
    return scatter;
}

static void plan_scan(portable_plan *plan, const portable_step *job, uint32_t block)
{
    const portable_tuning *tuning = &plan->device->tuning;
    const uint32_t pieces = (uint32_t)divide_up(job->pass.n, job->pass.piece_length);
    if (pieces <= block)
        return;
    portable_step scan = job_step(job, PROGRAM_radix_scan,
                                  fit_shape(plan->device, sizeof(uint32_t), tuning->radix.scan));
    const uint32_t most_threads =
        job->pass.mode == MODE_RAGGED
            ? tuning->radix.most_ragged_scan_threads
            : scan.constants.group_size / tuning->radix.fewest_scanned_digits;
    const uint32_t thread_bits =
        log2_up(smaller(divide_up(divide_up(pieces, block), scan.constants.items), most_threads));
    scan.arguments.radix_scan = (radix_scan_arguments){block, thread_bits};
    take_pieces(&scan, job->pass.piece_length, pieces);
    scan.groups *= (DIGITS << thread_bits) / scan.constants.group_size;
    plan_add(plan, &scan);
}

static bool is_plain(const Pass *pass)
{
    return larger(pass->source_inner, pass->target_inner) <= 1 && pass->keep >= pass->n &&
           !(pass->flags & PADS) &&
           larger(pass->source_value_bytes, pass->target_value_bytes) <= sizeof(uint32_t);
}

static void plan_pass(portable_plan *plan, portable_step scatter, uint32_t shift)
{
    const portable_tuning *tuning = &plan->device->tuning;
    const uint64_t tiles = divide_up(job_items(&scatter), scatter.pass.piece_length);
    const uint64_t blocks = steady_units(plan->device) * tuning->radix.blocks_per_unit *
                            (job_has_windows(&scatter) ? tuning->radix.blocks_for_windows : 1);
    const uint32_t block =
        1U << log2_up(smaller(divide_up(tiles, blocks), tuning->radix.longest_block));

    portable_step count = job_step(&scatter, PROGRAM_radix_count, scatter.constants);
    count.constants.method &= METHOD_BUCKETS;
    count.arguments.radix_count.shift = shift;
    take_pieces(&count, count.pass.piece_length, block);
    plan_add(plan, &count);
    if (block == 1 &&
        divide_up(scatter.pass.n, scatter.pass.piece_length) <= tuning->radix.most_unscanned_tiles)
        scatter.constants.method |= METHOD_UNSCANNED;
    else
        plan_scan(plan, &scatter, block);

    if (is_plain(&scatter.pass) && !tuning->few_programs)
        scatter.constants.method |= METHOD_PLAIN;
    scatter.arguments.radix_scatter = (radix_scatter_arguments){shift, block};
    plan_add(plan, &scatter);
}

/* Moves the job's keys to `target`, through the spares in turn. */
static void plan_passes(portable_plan *plan, const portable_step *job, const array *target,
                        uint32_t passes, const array spares[2], uint32_t cells)
{
    const portable_tuning *tuning = &plan->device->tuning;
    /* Ragged rows keep the tile that says which of them are long. */
    const bool is_few = job->pass.mode == MODE_DENSE && !cells &&
                        job_items(job) <= tuning->radix.most_keys_for_short_code;
    tile_shape shape = is_few ? tuning->radix.short_code : tuning->streaming;
    shape.capacity = cells;
    portable_step scatter = scatter_step(plan->device, job, shape, cells ? METHOD_BUCKETS : 0);
    scatter.buffers[TABLE] =
        plan_scratch(plan, job_slots(job, scatter.pass.piece_length) * DIGITS * sizeof(uint32_t));

    const uint32_t digit_bits = (uint32_t)divide_up(job->pass.key_bits, passes);
    const uint32_t lowest_bit = job->pass.key_bytes == 8 && !cells ? 64 - passes * digit_bits : 0;
    for (uint32_t pass = 0; pass < passes; pass++) {
        const uint32_t passes_left = passes - 1 - pass;
        const array *destination = passes_left == 0 ? target : &spares[passes_left % 2];
        write_to(&scatter, destination);
        plan_pass(plan, scatter, lowest_bit + pass * digit_bits);
        read_from(&scatter, destination);
    }
}

uint32_t radix_tile(const portable_device *device, const portable_step *job)
{
    return tile_of(fit_radix(device, job, device->tuning.streaming, 0));
}

void plan_long_rows(portable_plan *plan, const portable_step *job)
{
    if (job->pass.n <= radix_tile(plan->device, job))
        return;
    const uint32_t passes = job_digits(job);
    const array target = target_of(job);
    const array spares[] = {passes > 2 ? second_spare_array(plan, job) : (array){.pitch = 0},
                            passes > 1 ? spare_array(plan, job) : (array){.pitch = 0}};
    plan_passes(plan, job, &target, passes, spares, 0);
}

void plan_radix(portable_plan *plan, const portable_step *job)
{
    const portable_constants constants =
        fit_radix(plan->device, job, plan->device->tuning.streaming, 0);
    plan_packed_rows(plan, job_step(job, PROGRAM_radix_rows, constants));
    plan_long_rows(plan, job);
}

portable_step plan_stable_partition(portable_plan *plan, const portable_step *job, uint32_t cells)
{
    const array spare = spare_array(plan, job);
    const array between[] = {{.pitch = 0}, second_spare_array(plan, job)};
    plan_passes(plan, job, &spare, 2, between, cells);
    portable_step in_buckets = *job;
    read_from(&in_buckets, &spare);
    return in_buckets;
}
