// cuda/transposed: top-k of strided segments that keeps a large share of them: `auto` on a
// transposed copy. That adds a pass over the input and one over the output.
//
// Read in place, each winner costs a whole sector for every key of its group, and again to write.

#include "kernels/cuda/sort/strategies.cuh"
#include "kernels/cuda/topk/strategies.cuh"

namespace sortbench::topk {
namespace {

void plan_transposed(const Job &job, Plan &plan)
{
    const sb_problem &problem = job.problem;
    char *keys = plan.take<char>(problem.items * problem.key_bytes);
    Job dense = job;
    dense.problem.rows *= problem.inner;
    dense.problem.inner = 1;
    dense.problem.stride = problem.n;
    dense.problem.out_stride = problem.k;
    dense.keys = keys;
    dense.out_keys = plan.take<char>(problem.output_items * problem.key_bytes);
    dense.out_values = plan.take<char>(problem.output_items * problem.index_bytes);

    const auto transpose_back = [&](const void *from, void *to, int item_bytes) {
        transpose_array(job, plan, from, to, item_bytes, problem.inner, problem.k);
    };
    transpose_array(job, plan, job.keys, keys, problem.key_bytes, problem.n, problem.inner);
    plan_auto(dense, plan);
    transpose_back(dense.out_keys, job.out_keys, problem.key_bytes);
    transpose_back(dense.out_values, job.out_values, problem.index_bytes);
}

const char *refusal(const Job &job)
{
    return job.problem.inner > 1 ? nullptr : "it takes strided rows, with inner above 1";
}

} // namespace

const Strategy kTransposed = {"transposed", "auto on a transposed copy of strided rows",
                              plan_transposed, refusal};

} // namespace sortbench::topk
