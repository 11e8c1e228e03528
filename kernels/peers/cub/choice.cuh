// Which CUB call is fastest for a problem, and what that call promises.
#pragma once

#include "calls.cuh"

#include <algorithm>

namespace sortbench::cub_peer {

// Fitted to an H100 and 4-byte keys. Only their ratios matter.
struct Nanoseconds {
    static constexpr double kRadixSortCall = 45'000;
    static constexpr double kRadixSortItem = 0.03;
    static constexpr double kTopKCall = 15'000;
    static constexpr double kTopKItem = 0.003;
    static constexpr double kSegmentedItem = 0.06;      // with every multiprocessor busy
    static constexpr double kSegmentedItemInBlock = 10; // a row is sorted by one block
};

// From here on, the radix passes of DeviceSegmentedRadixSort are the faster ones.
constexpr uint64_t kShortestRadixRow = 100'000;
// Above this, DeviceSegmentedSort groups the rows by length and reads the counts on the host.
constexpr uint64_t kMostRowsWithoutSynchronising = 500;
// A call for each row makes about a dozen launches, and the driver queues about a thousand.
constexpr uint64_t kMostRowsBehindBlocker = 32;

// These take one row, so they are called once for each.
inline bool takes_one_row(Algorithm algorithm)
{
    return algorithm == kRadixSort || algorithm == kTopK;
}

inline bool selects(Algorithm algorithm)
{
    return algorithm == kTopK || algorithm == kBatchedTopK;
}

inline Algorithm choose_algorithm(const sb_problem &problem)
{
    const bool is_topk = problem.op == SB_OP_TOPK;
    if (is_topk && compiled_calls[kBatchedTopK][problem.dtype] &&
        problem.n <= longest_batched_row(problem.key_bytes))
        return kBatchedTopK;
    if (problem.ragged)
        return kSegmentedSort;

    const double rows = double(problem.rows);
    const double n = double(problem.n);
    const double row_by_row =
        rows * (is_topk ? Nanoseconds::kTopKCall + n * Nanoseconds::kTopKItem
                        : Nanoseconds::kRadixSortCall + n * Nanoseconds::kRadixSortItem);
    const double segmented =
        n * std::max(Nanoseconds::kSegmentedItemInBlock, rows * Nanoseconds::kSegmentedItem);
    if (problem.rows <= 1 || row_by_row < segmented)
        return is_topk ? kTopK : kRadixSort;
    return problem.n < kShortestRadixRow ? kSegmentedSort : kSegmentedRadixSort;
}

inline sb_traits traits_of(Algorithm algorithm, const sb_problem &problem)
{
    sb_traits traits{};
    // DeviceSegmentedSort orders short rows with `<`, and long ones by their bits.
    traits.nan_rule = algorithm == kSegmentedSort ? SB_NAN_UNDEFINED : SB_NAN_BY_BITS;
    if (selects(algorithm)) {
        traits.zero_rule = SB_ZEROS_SIGNED;
        traits.tie_rule = SB_TIES_ANY;
        traits.flags |= SB_TOPK_UNSORTED;
    }
    if (algorithm == kSegmentedSort && problem.rows > kMostRowsWithoutSynchronising)
        traits.flags |= SB_SYNCHRONISES;
    if (takes_one_row(algorithm) && problem.rows > kMostRowsBehindBlocker)
        traits.flags |= SB_LAUNCHES_OFTEN;
    return traits;
}

} // namespace sortbench::cub_peer
