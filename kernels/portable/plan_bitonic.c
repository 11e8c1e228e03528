/* Bitonic sort. Steps inside a tile run on chip, and each longer step is a launch of its own. */
#include "tuning.h"

void plan_bitonic_sort(portable_plan *plan, const portable_step *job)
{
    const portable_constants constants = tune_bitonic(plan->device, job);
    const uint32_t tile = tile_of(constants);
    plan_packed_rows(plan, job_step(job, PROGRAM_bitonic_rows, constants));
    if (job->pass.n <= tile)
        return;

    portable_step tiles = job_step(job, PROGRAM_bitonic_tiles, constants);
    take_pieces(&tiles, tile, 1);
    tiles.buffers[TABLE] = plan_scratch(plan, job_slots(job, tile) * tile * job_entry_bytes(job));
    plan_add(plan, &tiles);

    for (uint64_t run = tile; run < job->pass.n; run *= 2) {
        tiles.pass.step = (uint32_t)run;
        portable_step step = job_step(&tiles, PROGRAM_bitonic_step, constants);
        for (step.pass.width = (uint32_t)run; step.pass.width >= tile; step.pass.width /= 2)
            plan_add(plan, &step);
        plan_add(plan, &tiles);
    }
}
