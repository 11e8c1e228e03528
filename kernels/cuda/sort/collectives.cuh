// Running sums over a warp or a block, and a binary search.
#pragma once

#include "kernels/cuda/common/collectives.cuh"

namespace sortbench::sorting {

__device__ inline unsigned lower_lanes()
{
    return (1u << lane_index()) - 1;
}

// The first of 0 to count - 1 for which `is_before` is false, or count.
template <class Index, class Predicate>
__device__ Index partition_point(Index count, Predicate is_before)
{
    Index low = 0;
    while (low < count) {
        const Index middle = low + (count - low) / 2;
        if (is_before(middle))
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

template <class T>
__device__ T warp_inclusive_sum(T value)
{
#pragma unroll
    for (int distance = 1; distance < kLanes; distance *= 2) {
        const T below = __shfl_up_sync(kAllLanes, value, distance);
        if (lane_index() >= distance)
            value += below;
    }
    return value;
}

// Holds one barrier. It may be used again after the next one.
template <class T>
struct BlockSum {
    T warp_sums[kMostWarps];

    __device__ T before(T value)
    {
        const T inclusive = warp_inclusive_sum(value);
        if (lane_index() == kLanes - 1)
            warp_sums[warp_index()] = inclusive;
        __syncthreads();
        return first_warps(warp_index()) + inclusive - value;
    }

    // Of the values last given to before().
    __device__ T total() const
    {
        return first_warps(warp_count());
    }

private:
    __device__ T first_warps(int warps) const
    {
        return warp_sum(lane_index() < warps ? warp_sums[lane_index()] : T(0));
    }
};

} // namespace sortbench::sorting
