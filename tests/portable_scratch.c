/*
 * Plans the Vulkan and OpenCL sorts of one array for an H100, with no driver, and fails if one
 * needs more scratch than CUB plus 10% and 16 MiB. CUB needs at least a copy of the keys and
 * values, and its caller needs room for the indices that go in and for any keys that it does not
 * want.
 */
#include "kernels/portable/strategies.h"

#include <inttypes.h>
#include <stdlib.h>

static bool fits(const portable_device *device, sb_problem problem, uint64_t n)
{
    problem.n = problem.k = problem.items = problem.output_items = n;
    problem.rows = problem.inner = 1;
    const portable_step job = job_of_call(&(sb_call){.problem = &problem});
    portable_plan plan = {.device = device};
    plan_auto(&plan, &job);
    free(plan.steps);
    const uint64_t item_bytes = problem.key_bytes * (1 + problem.indices_only) +
                                problem.payload_bytes + 2 * problem.index_bytes;
    const uint64_t look_back_bytes = n / 9; /* CCCL 3.5 takes 0.116 to 0.178 bytes a key */
    if (plan.scratch_bytes <= (n * item_bytes + look_back_bytes) * 11 / 10 + (16 << 20))
        return true;
    (void)fprintf(stderr, "op %u on %" PRIu64 " keys of %u bytes takes %" PRIu64 " bytes\n",
                  problem.op, n, problem.key_bytes, plan.scratch_bytes);
    return false;
}

int main(void)
{
    portable_device h100 = {.compute_units = 132,
                            .lanes = 32,
                            .largest_group = 1024,
                            .on_chip_bytes = 48 << 10,
                            .tuning = tuning_for(false, false)};
    h100.tuning.sample.usual_list = 3072; /* as on Vulkan, which takes more */
    sb_problem problems[] = {{.op = SB_OP_SORT},
                             {.op = SB_OP_SORT, .has_lengths = true},
                             {.op = SB_OP_PAIRS, .payload_bytes = 4},
                             {.op = SB_OP_PAIRS, .payload_bytes = 8},
                             {.op = SB_OP_ARGSORT, .index_bytes = 4},
                             {.op = SB_OP_ARGSORT, .index_bytes = 4, .indices_only = true}};
    bool all_fit = true;
    for (sb_problem *problem = problems; problem < (&problems)[1]; problem++) {
        for (problem->key_bytes = 4; problem->key_bytes <= 8; problem->key_bytes *= 2) {
            for (uint64_t n = 1000; n < UINT32_MAX - 65535; n += n / 16)
                all_fit = fits(&h100, *problem, n) && all_fit;
        }
    }
    return all_fit ? EXIT_SUCCESS : EXIT_FAILURE;
}
