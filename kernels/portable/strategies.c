/* The kernels that Vulkan and OpenCL both offer, and how `auto` chooses. */
#include "strategies.h"

#include "driver.h"
#include "tuning.h"

enum {
    LARGEST_BITONIC_K = 1024,
    /* Up to this length the network has fewer steps than a radix sort has work in its passes. */
    LONGEST_NETWORK_ROW = 64
};

static const char *refuse_large_k(const sb_problem *problem)
{
    return problem->op == SB_OP_TOPK && smaller(problem->k, problem->n) > LARGEST_BITONIC_K
               ? "k is over 1024, the most that the on-chip network merges"
               : NULL;
}

static const char *refuse_sorts(const sb_problem *problem)
{
    return problem->op == SB_OP_TOPK ? NULL : "it does top-k only";
}

static const char *refuse_all_but_k_of_one(const sb_problem *problem)
{
    return problem->op == SB_OP_TOPK && problem->k <= 1 ? NULL : "it does top-k with k = 1 only";
}

static void bitonic(portable_plan *plan, const portable_step *job, const sb_problem *problem)
{
    if (problem->op == SB_OP_TOPK && problem->n > LONGEST_NETWORK_ROW &&
        tune_filter(plan->device, job, METHOD_PORTABLE).capacity)
        plan_filter(plan, job, METHOD_PORTABLE);
    else
        plan_bitonic_sort(plan, job);
}

static void radix(portable_plan *plan, const portable_step *job, const sb_problem *problem)
{
    (void)problem;
    plan_radix_sort(plan, job);
}

static void radix_select(portable_plan *plan, const portable_step *job, const sb_problem *problem)
{
    plan_select(plan, job, problem->sorted);
}

static void argmax(portable_plan *plan, const portable_step *job, const sb_problem *problem)
{
    (void)problem;
    plan_argmax(plan, job);
}

static void automatic_top_k(portable_plan *plan, const portable_step *job, bool sorted)
{
    const bool drops_most = job->pass.keep <= job->pass.n / 2;
    if (drops_most && tune_shortlist(plan->device, job).pieces)
        plan_shortlist(plan, job);
    else if (drops_most && tune_filter(plan->device, job, METHOD_BINS).capacity)
        plan_filter(plan, job, METHOD_BINS);
    else if (drops_most || !sorted)
        plan_select(plan, job, sorted);
    else
        plan_radix_sort(plan, job);
}

static void automatic(portable_plan *plan, const portable_step *job, const sb_problem *problem)
{
    const bool top_k = problem->op == SB_OP_TOPK;
    if (top_k && problem->k == 1) {
        plan_argmax(plan, job);
    } else if (top_k && problem->k <= problem->n / 2 && tune_teams(plan->device, job).team_size) {
        plan_teams(plan, job);
    } else if (problem->n <= LONGEST_NETWORK_ROW) {
        plan_bitonic_sort(plan, job);
    } else if (top_k) {
        const portable_step rows = problem->inner >= WIDE_STRIDE ? plan_transpose(plan, job) : *job;
        automatic_top_k(plan, &rows, problem->sorted);
    } else if (partition_sort_suits(plan->device, job)) {
        plan_partition_sort(plan, job);
    } else {
        plan_radix_sort(plan, job);
    }
}

#define PORTABLE_KERNEL(kernel_name, refusal, planner, kernel_thresholds, text)                    \
    &(const sb_kernel)                                                                             \
    {                                                                                              \
        SB_TABLE(sb_kernel), .backend = driver_backend, .name = (kernel_name),                     \
                             .description = (text), .thresholds = (kernel_thresholds),             \
                             .data = &(const portable_strategy){(refusal), (planner)},             \
                             .open = portable_open, .supports = portable_supports,                 \
                             .scratch_bytes = portable_scratch_bytes, .prepare = portable_prepare, \
                             .enqueue = portable_enqueue, .release = portable_release,             \
                             .close = portable_close                                               \
    }

static const sb_kernel *const kernels[] = {
    PORTABLE_KERNEL("auto", NULL, automatic, auto_thresholds,
                    "Picks a strategy by shape and device"),
    PORTABLE_KERNEL("argmax", refuse_all_but_k_of_one, argmax, top_k_thresholds,
                    "Top-k for k = 1, as a reduction"),
    PORTABLE_KERNEL("bitonic", refuse_large_k, bitonic, top_k_thresholds,
                    "Bitonic network: sorts any n, and merges candidates for k up to 1024"),
    PORTABLE_KERNEL("radix", NULL, radix, sort_thresholds,
                    "Stable 8-bit LSD radix sort; as top-k it sorts and keeps k"),
    PORTABLE_KERNEL("select", refuse_sorts, radix_select, top_k_thresholds,
                    "Radix-select top-k for any k"),
    NULL};

const sb_plugin *sortbench_plugin(void)
{
    static const sb_plugin plugin = {SB_TABLE(sb_plugin), .kernels = kernels};
    return &plugin;
}
