// Sums and extremes over a warp or a block. Block sizes are chosen at launch, in whole warps.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>

namespace sortbench::sorting {

constexpr int kLanes = 32;
constexpr int kMostThreads = 1024;
constexpr int kMostWarps = kMostThreads / kLanes;
constexpr unsigned kAllLanes = 0xffffffff;

template <class Unsigned>
constexpr Unsigned kAllBits = Unsigned(~Unsigned(0));

__device__ inline int lane_index()
{
    return threadIdx.x % kLanes;
}

__device__ inline int warp_index()
{
    return threadIdx.x / kLanes;
}

__device__ inline int warp_count()
{
    return blockDim.x / kLanes;
}

__device__ inline unsigned lower_lanes()
{
    return (1u << lane_index()) - 1;
}

// The number of bits that `value` needs.
__host__ __device__ inline int bit_width(uint64_t value)
{
#ifdef __CUDA_ARCH__
    return 64 - __clzll(static_cast<long long>(value));
#else
    return value ? 64 - __builtin_clzll(value) : 0;
#endif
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

template <class T, class Combine>
__device__ T warp_fold(T value, Combine combine)
{
#pragma unroll
    for (int distance = kLanes / 2; distance > 0; distance /= 2)
        value = combine(value, __shfl_xor_sync(kAllLanes, value, distance));
    return value;
}

template <class T>
__device__ T warp_sum(T value)
{
#if __CUDA_ARCH__ >= 800
    if constexpr (sizeof(T) == 4)
        return __reduce_add_sync(kAllLanes, value);
    else
#endif
        return warp_fold(value, [](T left, T right) { return left + right; });
}

__device__ inline uint32_t warp_max(uint32_t value)
{
#if __CUDA_ARCH__ >= 800
    return __reduce_max_sync(kAllLanes, value);
#else
    return warp_fold(value, [](uint32_t left, uint32_t right) { return max(left, right); });
#endif
}

__device__ inline uint64_t warp_max(uint64_t value)
{
    const uint32_t high = warp_max(uint32_t(value >> 32));
    return uint64_t(high) << 32 | warp_max(uint32_t(value >> 32) == high ? uint32_t(value) : 0);
}

template <class T>
__device__ T warp_min(T value)
{
    return ~warp_max(T(~value));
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

// The block-wide steps hold one barrier. Their workspace may be reused after the next one.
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

template <class T>
struct Extremes {
    T smallest = kAllBits<T>;
    T largest = 0;

    __device__ void include(T value)
    {
        smallest = min(smallest, value);
        largest = max(largest, value);
    }
};

template <class T>
struct BlockExtremes {
    T smallest[kMostWarps];
    T largest[kMostWarps];

    __device__ Extremes<T> of(Extremes<T> mine)
    {
        mine = {warp_min(mine.smallest), warp_max(mine.largest)};
        if (lane_index() == 0) {
            smallest[warp_index()] = mine.smallest;
            largest[warp_index()] = mine.largest;
        }
        __syncthreads();
        const int warp = min(lane_index(), warp_count() - 1);
        return {warp_min(smallest[warp]), warp_max(largest[warp])};
    }
};

} // namespace sortbench::sorting
