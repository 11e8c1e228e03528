/* How `auto` chooses a strategy. */
#include "strategies.h"

void plan_sort(portable_plan *plan, const portable_step *job)
{
    const portable_device *device = plan->device;
    const uint32_t on_chip = (uint32_t)smaller(job->pass.n, radix_tile(device, job));
    if (bitonic_suits(device, job)) {
        plan_bitonic_rows(plan, job);
    } else if (partition_suits(device, job)) {
        plan_partition(plan, job);
    } else if (sample_suits(device, job)) {
        plan_sample(plan, job);
    } else if (lists_suit(device, job, on_chip)) {
        plan_ragged_lists(plan, job, on_chip);
        plan_long_rows(plan, job);
    } else {
        plan_radix(plan, job);
    }
}

static void plan_long_top_k(portable_plan *plan, const portable_step *job, bool drops_most)
{
    const portable_device *device = plan->device;
    const portable_step rows =
        job->pass.source_inner >= WIDE_STRIDE ? plan_transpose(plan, job) : *job;
    if (drops_most && shortlist_suits(device, &rows))
        plan_shortlist(plan, &rows);
    else if (sample_suits_top_k(device, &rows))
        plan_sample(plan, &rows);
    else if ((drops_most || !rows.sorted) && filter_takes(device, &rows))
        plan_filter(plan, &rows);
    else if (drops_most || !rows.sorted)
        plan_select(plan, &rows);
    else
        plan_sort(plan, &rows);
}

void plan_auto(portable_plan *plan, const portable_step *job)
{
    const portable_device *device = plan->device;
    const bool drops_most = job->pass.keep <= job->pass.n / 2;
    if (argmax_takes(device, job))
        plan_argmax(plan, job);
    else if ((drops_most || job->in_index_order) && subwarp_takes(device, job))
        plan_subwarp(plan, job);
    else if (job->top_k && (!bitonic_suits(device, job) || job->in_index_order))
        plan_long_top_k(plan, job, drops_most);
    else
        plan_sort(plan, job);
}
