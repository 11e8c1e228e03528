// `auto`: the first rule of the table that suits the job and whose strategy takes it.

#include "kernels/cuda/topk/lines.cuh"
#include "kernels/cuda/topk/strategies.cuh"

namespace sortbench::topk {
namespace {

struct Rule {
    bool (*suits)(const Job &job);
    Strategy strategy;
};

bool always(const Job &)
{
    return true;
}

const Rule kRules[] = {
    {always, {argmax_refusal, run_argmax}},
    {always, {warp_refusal, run_warp}},
    {always, {sieve_refusal, run_sieve}},
};

} // namespace

cudaError_t run_auto(const Job &job, Scratch &scratch)
{
    for (const Rule &rule : kRules)
        if (rule.suits(job) && !(rule.strategy.refusal && rule.strategy.refusal(job)))
            return rule.strategy.run(job, scratch);
    return run_select(job, scratch);
}

} // namespace sortbench::topk
