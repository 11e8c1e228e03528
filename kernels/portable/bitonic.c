/* Bitonic sort. Steps inside a tile run on chip, and each longer step is a launch of its own. */
#include "strategies.h"

static void plan_short_rows(portable_plan *plan, const portable_step *job,
                            portable_constants constants)
{
    const portable_tuning *tuning = &plan->device->tuning;
    if (job->pass.source_inner == 1 && job->pass.mode == MODE_DENSE && !tuning->few_programs) {
        constants.method = METHOD_PLAIN;
        if (job_items(job) >= tuning->bitonic.fewest_unrolled_keys &&
            job->pass.n <= tuning->bitonic.longest_narrow_row)
            constants.capacity = packed_row_bits(job->pass.n, tile_of(constants));
    }
    plan_packed_rows(plan, job_step(job, PROGRAM_bitonic_rows, constants));
}

void plan_bitonic_rows(portable_plan *plan, const portable_step *job)
{
    const portable_device *device = plan->device;
    plan_short_rows(plan, job,
                    fit_shape(device, job->pass.key_bytes, device->tuning.bitonic.short_rows));
}

static void plan_bitonic_sort(portable_plan *plan, const portable_step *job)
{
    const portable_constants constants =
        fit_shape(plan->device, job->pass.key_bytes, plan->device->tuning.bitonic.shape);
    const uint32_t tile = tile_of(constants);
    plan_short_rows(plan, job, constants);
    if (job->pass.n <= tile)
        return;

    portable_step tiles = job_step(job, PROGRAM_bitonic_tiles, constants);
    take_pieces(&tiles, tile, 1);
    tiles.buffers[TABLE] = plan_scratch(plan, job_slots(job, tile) * tile * job_entry_bytes(job));
    plan_add(plan, &tiles);

    portable_step step = job_step(&tiles, PROGRAM_bitonic_step, constants);
    for (uint64_t run = tile; run < job->pass.n; run *= 2) {
        for (uint32_t stride = (uint32_t)run; stride >= tile; stride /= 2) {
            step.arguments.bitonic_step = (bitonic_step_arguments){(uint32_t)run, stride};
            plan_add(plan, &step);
        }
        tiles.arguments.bitonic_tiles.run_length = (uint32_t)run;
        plan_add(plan, &tiles);
    }
}

bool bitonic_takes(const portable_device *device, const portable_step *job)
{
    return !job->top_k || job_kept(job) <= device->tuning.bitonic.largest_k;
}

bool bitonic_suits(const portable_device *device, const portable_step *job)
{
    const portable_tuning *tuning = &device->tuning;
    const uint32_t n = job->pass.n;
    if (job->pass.rows <= tuning->bitonic.fewest_rows_per_unit * steady_units(device))
        return n < tuning->sample.shortest_row && !sample_suits(device, job);
    if (job->pass.mode == MODE_RAGGED || job_has_windows(job)) /* most rows may be far shorter */
        return n < tuning->sample.shortest_row;
    if (job->pass.key_bytes != 2)
        return n <= tuning->bitonic.longest_row;
    /* The filter does not pay for padding. */
    const uint32_t longest = tuning->bitonic.longest_narrow_row;
    const bool may_be_filtered = job->pass.keep <= n / 2 && n > longest / 2;
    return n <= longest && (!may_be_filtered || n > longest * 3 / 4);
}

void plan_bitonic(portable_plan *plan, const portable_step *job)
{
    const bool filters = job->top_k && job->pass.n > plan->device->tuning.bitonic.longest_row;
    if (!filters || !plan_network_filter(plan, job))
        plan_bitonic_sort(plan, job);
}
