// cuda/split: top-k of ragged rows that are nearly all short. The network does the short ones, many
// to a warp, and lists the others. The filter then gives each of those a block.

#include "kernels/cuda/topk/split.cuh"

#include "kernels/cuda/sort/strategies.cuh"
#include "kernels/cuda/topk/segments.cuh"
#include "kernels/cuda/topk/strategies.cuh"

namespace sortbench::topk {
namespace {

void plan_split(const Job &job, Plan &plan)
{
    const uint64_t most =
        std::clamp<uint64_t>(job.problem.items / kLongestSplitSegment, 1, job.problem.rows);
    const LongSegments long_ones = {plan.take<uint32_t>(1), plan.take<uint32_t>(most),
                                    kLongestSplitSegment};
    zero_words(plan, long_ones.count, 1);
    network_of_short(job, plan, long_ones);
    filter_of_long(job, plan, long_ones, most);
}

const char *refusal(const Job &job)
{
    if (!job.problem.ragged || job.problem.k > kLanes)
        return "it takes ragged rows, and k up to 32";
    return kFilter.refuses(job);
}

} // namespace

const Strategy kSplit = {"split",
                         "network for short ragged rows and filter for the rest, k up to 32",
                         plan_split, refusal, kSegmentCapabilities};

} // namespace sortbench::topk
