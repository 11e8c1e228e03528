/* Top-k of few keys for small k, in one or two launches of little code: see shortlist.kernel. */
#include "strategies.h"

static portable_constants fit_group(const portable_device *device, const portable_step *job)
{
    portable_constants constants =
        fit_shape(device, job->pass.key_bytes, device->tuning.shortlist.shape);
    constants.method = METHOD_PLAIN | METHOD_SHARING;
    return constants;
}

static uint32_t strided_groups_for(const portable_device *device, const portable_step *job)
{
    return 1U << log2_up(
               larger(2 * (uint64_t)job->pass.keep, device->tuning.shortlist.fewest_groups));
}

bool shortlist_takes(const portable_device *device, const portable_step *job)
{
    const uint64_t most_groups =
        smaller(fit_group(device, job).group_size, device->tuning.shortlist.most_groups);
    return job->top_k && job->pass.mode == MODE_DENSE && job->pass.keep <= most_groups / 2 &&
           job->pass.n <= device->tuning.longest_row_for_a_group;
}

bool shortlist_suits(const portable_device *device, const portable_step *job)
{
    if (!shortlist_takes(device, job) || job->pass.source_inner != 1)
        return false;
    const portable_tuning *tuning = &device->tuning;
    const uint64_t units = steady_units(device);
    const uint64_t usual = tuning->shortlist.usual_groups;
    /* With a large k of wide keys, one launch of the filter beats two of these. */
    const uint64_t tiles = divide_up(job->pass.n, tile_of(fit_group(device, job)));
    if (job->pass.key_bytes == 8 && strided_groups_for(device, job) > usual &&
        tiles > tuning->shortlist.most_unshared_tiles &&
        job->pass.n <= tuning->filter.longest_unshared_row)
        return false;
    return job->pass.rows <= units * tuning->shortlist.most_rows_per_unit &&
           job_items(job) <= units * tuning->shortlist.most_keys_per_unit * usual /
                                 larger(strided_groups_for(device, job), usual);
}

static uint32_t count_pieces(const portable_device *device, const portable_step *step)
{
    const uint64_t tiles = divide_up(step->pass.n, tile_of(step->constants));
    const uint64_t units = device->software ? UINT32_MAX : device->compute_units / step->pass.rows;
    if (tiles <= device->tuning.shortlist.most_unshared_tiles || units == 0)
        return 1;
    /* An odd number of pieces spreads each one's list over different strided groups, which matters
     * once the lists outnumber those. One more than the tiles lets it be rounded down. */
    const uint32_t pieces = (uint32_t)smaller(tiles + 1, units);
    return pieces <= device->tuning.shortlist.few_pieces ? pieces : (pieces - 1) | 1;
}

void plan_shortlist(portable_plan *plan, const portable_step *job)
{
    const portable_step rows = job->pass.source_inner > 1 ? plan_transpose(plan, job) : *job;
    portable_step step = job_step(&rows, PROGRAM_shortlist, fit_group(plan->device, job));
    const uint32_t pieces = count_pieces(plan->device, &step);
    step.arguments.shortlist = (shortlist_arguments){strided_groups_for(plan->device, job), pieces};
    step.pass.piece_length = job->pass.n / pieces;
    step.groups = (uint64_t)job->pass.rows * pieces;
    if (pieces > 1) {
        step.buffers[TABLE] =
            plan_scratch(plan, step.groups * job_kept(job) * job_entry_bytes(job));
        plan_add(plan, &step);
        /* The same program is still in the cache. */
        step.constants.method |= step.pass.flags ? METHOD_PADDED : 0;
        step.pass.flags &= HAS_STARTS | DROPS_KEYS;
        step.pass.span = pieces;
        step.groups = job->pass.rows;
    }
    plan_add(plan, &step);
}
