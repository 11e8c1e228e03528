#include "kernels/cuda/common/catalog.cuh"
#include "kernels/cuda/sort/look_back.cuh"
#include "kernels/cuda/sort/pass_tuning.cuh"
#include "kernels/cuda/sort/steps.cuh"

namespace sortbench {
namespace {

using namespace sorting;

// Each row that the hybrid partitions costs it five launches.
constexpr uint64_t kMostHybridRows = 32;

const char *bitonic_refusal(const Job &job)
{
    return job.problem.n > UINT32_MAX ? "its rows must be shorter than 2^32" : nullptr;
}

const char *merge_refusal(const Job &job)
{
    if (job.problem.n > longest_block_row(job))
        return "a row must fit one block's shared memory: 17408 keys at most, fewer on small GPUs";
    return job.problem.ragged && job.problem.rows > UINT32_MAX ? "it takes under 2^32 ragged rows"
                                                               : nullptr;
}

cudaError_t merge_sort(const Job &job, Scratch &scratch)
{
    return sort_along_rows(job, scratch, [](const Job &rows, Scratch &rest) {
        return sort_on_chip(rows, rest, BlockMethod::kMerging);
    });
}

const char *hybrid_refusal(const Job &job)
{
    const sb_problem &problem = job.problem;
    if (problem.key_bytes < 4)
        return "it takes 32- and 64-bit keys";
    if (problem.ragged || problem.rows * problem.inner > kMostHybridRows)
        return "it takes at most 32 rows, all of one length";
    return problem.n >= kNarrowStateLimit ? "its rows must be shorter than 2^30" : nullptr;
}

cudaError_t hybrid_sort(const Job &job, Scratch &scratch)
{
    return sort_along_rows(job, scratch, hybrid_rows);
}

std::vector<uint64_t> block_thresholds()
{
    std::vector<uint64_t> lengths = {kThreadWords, kLongestWarpRow};
    for (int threads = kLanes; threads <= kMostThreads; threads *= 2)
        lengths.push_back(threads * kThreadWords);
    return lengths;
}

std::vector<uint64_t> radix_thresholds()
{
    return {kFewestTileItems, kNarrowStateLimit};
}

std::vector<uint64_t> hybrid_thresholds()
{
    constexpr uint32_t kBucketItems = kBucketThreads * kThreadWords;
    return {kBucketItems, longest_last_segment(kBucketItems),
            longest_last_segment(kMostThreads * kThreadWords)};
}

std::vector<uint64_t> auto_thresholds()
{
    std::vector<uint64_t> lengths = block_thresholds();
    const std::vector<uint64_t> hybrid = hybrid_thresholds();
    lengths.insert(lengths.end(), hybrid.begin(), hybrid.end());
    lengths.insert(lengths.end(), {kShortestHybridRow32, kShortestHybridFloatPairs});
    lengths.insert(lengths.end(),
                   {shortest_counted_row(1), shortest_counted_row(2), kMostSmallRadixItems,
                    kShortestHybridRow, kLongestTalliedRow, kNarrowStateLimit});
    for (int threads = kFewestSplitThreads; threads <= kMostThreads; threads *= 2)
        lengths.push_back(longest_split_row_for(threads));
    return lengths;
}

} // namespace

std::vector<NamedStrategy> sort_strategies()
{
    return {
        {"auto", "picks a sort by shape", {nullptr, auto_sort}, auto_thresholds()},
        {"hybrid",
         "partitions from the top bits, then sorts each bucket on chip",
         {hybrid_refusal, hybrid_sort},
         hybrid_thresholds()},
        {"radix", "stable 8-bit LSD radix sort", {nullptr, radix_sort}, radix_thresholds()},
        {"merge",
         "merge sort of short rows on chip",
         {merge_refusal, merge_sort},
         block_thresholds()},
        {"bitonic", "bitonic sorting network", {bitonic_refusal, bitonic_sort}, {2048, 4096, 8192}},
    };
}

} // namespace sortbench
