/* How `auto` chooses a strategy. */
#include "strategies.h"

static void plan_long_top_k(portable_plan *plan, const portable_step *job, bool drops_most)
{
    const portable_step rows =
        job->pass.source_inner >= WIDE_STRIDE ? plan_transpose(plan, job) : *job;
    if (drops_most && shortlist_suits(plan->device, &rows))
        plan_shortlist(plan, &rows);
    else if (drops_most && filter_suits(plan->device, &rows))
        plan_filter(plan, &rows);
    else if (drops_most || !rows.sorted)
        plan_select(plan, &rows);
    else
        plan_radix(plan, &rows);
}

void plan_auto(portable_plan *plan, const portable_step *job)
{
    const portable_device *device = plan->device;
    const bool drops_most = job->pass.keep <= job->pass.n / 2;
    if (argmax_takes(device, job))
        plan_argmax(plan, job);
    else if ((drops_most || job->in_index_order) && subwarp_takes(device, job))
        plan_subwarp(plan, job);
    else if (job->pass.n <= device->tuning.bitonic.longest_row && !job->in_index_order)
        plan_bitonic_sort(plan, job);
    else if (job->top_k)
        plan_long_top_k(plan, job, drops_most);
    else if (partition_suits(device, job))
        plan_partition(plan, job);
    else
        plan_radix(plan, job);
}
