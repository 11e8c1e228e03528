// Which CUB call is fastest for a problem, and what that call promises.
#pragma once

#include "calls.cuh"

#include "kernels/cuda/common/job.cuh"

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
// Up to here DeviceMergeSort beats a radix sort of 0 to 8 passes. Measured for 6 and 8 on an H100.
constexpr uint64_t kLongestMergedRow[] = {0, 0, 0, 0, 0, 0, 60'000, 200'000, 700'000};
// Above this, DeviceSegmentedSort groups the rows by length and reads the counts on the host.
constexpr uint64_t kMostRowsWithoutSynchronising = 500;
// A call for each row makes about a dozen launches, and the driver queues about a thousand.
constexpr uint64_t kMostRowsBehindBlocker = 32;

// These take one row, so they are called once for each.
inline bool takes_one_row(Algorithm algorithm)
{
    return algorithm == kRadixSort || algorithm == kMergeSort || algorithm == kTopK;
}

// A segmented sort has one set of offsets for its input and its output.
inline bool has_unlike_strides(const sb_problem &problem)
{
    return problem.op != SB_OP_TOPK && problem.stride != problem.out_stride;
}

inline bool selects(Algorithm algorithm)
{
    return algorithm == kTopK || algorithm == kBatchedTopK;
}

// The merge sort's passes grow with the length, and the radix sort's with the bits.
inline Algorithm choose_row_sort(const sb_problem &problem)
{
    const uint32_t passes = (problem.end_bit - problem.begin_bit + 7) / 8;
    const bool merges =
        compiled_calls[kMergeSort][problem.dtype] && problem.n <= kLongestMergedRow[passes];
    return merges ? kMergeSort : kRadixSort;
}

inline Algorithm choose_algorithm(const sb_problem &problem)
{
    const bool is_topk = problem.op == SB_OP_TOPK;
    if (is_topk && compiled_calls[kBatchedTopK][problem.dtype] &&
        problem.n <= longest_batched_row(problem.key_bytes))
        return kBatchedTopK;
    // Only the radix sorts take a bit range.
    const bool is_short = problem.ragged || problem.n < kShortestRadixRow;
    const Algorithm all_rows =
        is_short && !has_bit_range(problem) ? kSegmentedSort : kSegmentedRadixSort;
    if (problem.ragged || has_windows(problem))
        return all_rows;

    const double rows = double(problem.rows);
    const double n = double(problem.n);
    const double row_by_row =
        rows * (is_topk ? Nanoseconds::kTopKCall + n * Nanoseconds::kTopKItem
                        : Nanoseconds::kRadixSortCall + n * Nanoseconds::kRadixSortItem);
    const double segmented =
        n * std::max(Nanoseconds::kSegmentedItemInBlock, rows * Nanoseconds::kSegmentedItem);
    if (problem.rows <= 1 || row_by_row < segmented || has_unlike_strides(problem))
        return is_topk ? kTopK : choose_row_sort(problem);
    return all_rows;
}

inline sb_traits traits_of(Algorithm algorithm, const sb_problem &problem)
{
    sb_traits traits{};
    // These order keys with `<`, though DeviceSegmentedSort does so only in short rows.
    traits.nan_rule =
        algorithm == kSegmentedSort || algorithm == kMergeSort ? SB_NAN_UNDEFINED : SB_NAN_BY_BITS;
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
