// Reductions and scans over a warp, a block, or a team: an aligned power of two of a warp's lanes.
// Sizes are run-time values, so that one kernel serves them all. Every lane of a warp must call.
#pragma once

#include "kernels/cuda/topk/lines.cuh"

namespace sortbench::topk {

constexpr uint32_t kWarpLanes = 32;
constexpr uint32_t kAllLanes = ~0u;
constexpr uint32_t kMostWarps = 32;

// How many bits it takes to write `value`.
template <class T>
__host__ __device__ int bit_width(T value)
{
#ifdef __CUDA_ARCH__
    return sizeof(T) == 8 ? 64 - __clzll(value) : 32 - __clz(int(value));
#else
    return value == 0 ? 0 : 64 - __builtin_clzll(value);
#endif
}

// The smallest shift that takes 1 to `value` or beyond.
template <class T>
__host__ __device__ int log2_up(T value)
{
    return value <= 1 ? 0 : bit_width(T(value - 1));
}

template <class T>
__device__ T from_partner(T value, uint32_t lane_bits)
{
    return __shfl_xor_sync(kAllLanes, value, lane_bits);
}

template <class Key>
__device__ Candidate<Key> from_partner(Candidate<Key> value, uint32_t lane_bits)
{
    return {from_partner(value.index, lane_bits), from_partner(value.rank, lane_bits)};
}

template <class T, class Combine>
__device__ T team_reduce(T value, uint32_t lanes, Combine combine)
{
#pragma unroll
    for (uint32_t distance = 1; distance < kWarpLanes; distance *= 2)
        if (distance < lanes)
            value = combine(value, from_partner(value, distance));
    return value;
}

template <class T>
__device__ T team_min(T value, uint32_t lanes = kWarpLanes)
{
#if __CUDA_ARCH__ >= 800
    if constexpr (std::is_same_v<T, uint32_t>)
        if (lanes == kWarpLanes)
            return __reduce_min_sync(kAllLanes, value);
#endif
    return team_reduce(value, lanes, [](T left, T right) { return right < left ? right : left; });
}

template <class T>
__device__ T team_max(T value, uint32_t lanes = kWarpLanes)
{
    return ~team_min(T(~value), lanes);
}

template <class T>
__device__ T team_sum(T value, uint32_t lanes = kWarpLanes)
{
#if __CUDA_ARCH__ >= 800
    if constexpr (std::is_same_v<T, uint32_t>)
        if (lanes == kWarpLanes)
            return __reduce_add_sync(kAllLanes, value);
#endif
    return team_reduce(value, lanes, [](T left, T right) { return left + right; });
}

template <class T>
struct Scanned {
    T before; // the sum over earlier threads
    T total;
};

template <class T>
__device__ Scanned<T> team_scan(T value, uint32_t lanes = kWarpLanes)
{
    Scanned<T> scanned = {0, value};
#pragma unroll
    for (uint32_t distance = 1; distance < kWarpLanes; distance *= 2) {
        if (distance < lanes) {
            const T other_half = from_partner(scanned.total, distance);
            if (threadIdx.x & distance)
                scanned.before += other_half;
            scanned.total += other_half;
        }
    }
    return scanned;
}

// Lane w of every warp gets the value of warp w, or `absent` if the block has no such warp.
// The block must pass a barrier before it calls this again with the same type.
template <class T>
__device__ T across_warps(T value, T absent)
{
    __shared__ T values[kMostWarps];
    const uint32_t lane = threadIdx.x % kWarpLanes;
    if (lane == 0)
        values[threadIdx.x / kWarpLanes] = value;
    __syncthreads();
    return lane < blockDim.x / kWarpLanes ? values[lane] : absent;
}

// The block must pass a barrier before the next scan.
template <class T>
__device__ Scanned<T> block_scan(T value)
{
    const Scanned<T> in_warp = team_scan(value);
    const T warp_total = across_warps(in_warp.total, T(0));
    const bool is_earlier = threadIdx.x % kWarpLanes < threadIdx.x / kWarpLanes;
    return {in_warp.before + team_sum(is_earlier ? warp_total : T(0)), team_sum(warp_total)};
}

template <class T>
struct Range {
    T low;
    T high;

    __device__ static Range empty()
    {
        return {T(~T(0)), 0};
    }

    __device__ void include(T value)
    {
        low = min(low, value);
        high = max(high, value);
    }
};

template <class T>
__device__ Range<T> block_range(Range<T> range)
{
    range = across_warps(Range<T>{team_min(range.low), team_max(range.high)}, Range<T>::empty());
    __syncthreads();
    return {team_min(range.low), team_max(range.high)};
}

} // namespace sortbench::topk
