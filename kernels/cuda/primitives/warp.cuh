// Shuffles, reductions and scans over a warp. With `lanes`, each sub-warp of that many works apart:
// an aligned power of two, chosen at run time so that one kernel serves all sizes. Every lane of
// the warp must call.
#pragma once

#include "kernels/cuda/primitives/intrinsics.cuh"

namespace sortbench {

__device__ inline unsigned lower_lanes()
{
    return (1u << lane_index()) - 1;
}

// The shuffle tells the compiler that a branch on the result keeps the warp together.
__device__ inline int warp_uniform(int value)
{
    return __shfl_sync(kAllLanes, value, 0);
}

// The value of the lane whose number differs in `lane_bits`. A struct shuffles its own fields.
template <class T>
__device__ T from_partner(T value, uint32_t lane_bits)
{
    if constexpr (std::is_class_v<T>)
        return value.of_partner(lane_bits);
    else
        return __shfl_xor_sync(kAllLanes, value, lane_bits);
}

template <class T, class Combine>
__device__ T warp_fold(T value, Combine combine, uint32_t lanes = kLanes)
{
#pragma unroll
    for (uint32_t distance = 1; distance < kLanes; distance *= 2)
        if (distance < lanes)
            value = combine(value, from_partner(value, distance));
    return value;
}

template <class T>
__device__ T warp_sum(T value, uint32_t lanes = kLanes)
{
#if __CUDA_ARCH__ >= 800
    if constexpr (sizeof(T) == 4)
        if (lanes == kLanes)
            return __reduce_add_sync(kAllLanes, value);
#endif
    return warp_fold(
        value, [](T left, T right) { return left + right; }, lanes);
}

template <class T>
__device__ T warp_min(T value, uint32_t lanes = kLanes)
{
#if __CUDA_ARCH__ >= 800
    if constexpr (std::is_same_v<T, uint32_t>) {
        if (lanes == kLanes)
            return __reduce_min_sync(kAllLanes, value);
    } else if constexpr (std::is_same_v<T, uint64_t>) {
        if (lanes == kLanes) {
            const uint32_t high = warp_min(uint32_t(value >> 32));
            return T(high) << 32 | warp_min(value >> 32 == high ? uint32_t(value) : ~0u);
        }
    }
#endif
    return warp_fold(
        value, [](T left, T right) { return right < left ? right : left; }, lanes);
}

template <class T>
__device__ T warp_max(T value, uint32_t lanes = kLanes)
{
    return ~warp_min(T(~value), lanes);
}

template <class T>
__device__ T warp_or(T bits)
{
#if __CUDA_ARCH__ >= 800
    if constexpr (sizeof(T) == 4)
        return __reduce_or_sync(kAllLanes, bits);
    else
        return T(warp_or(uint32_t(bits >> 32))) << 32 | warp_or(uint32_t(bits));
#else
    return warp_fold(bits, [](T left, T right) { return left | right; });
#endif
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

// The lanes in `peers` take consecutive places from the counter that they share, in lane order.
__device__ inline uint32_t claim_in_order(uint32_t &next, unsigned peers)
{
    const uint32_t place = next + __popc(peers & lower_lanes());
    __syncwarp();
    if (peers >> lane_index() == 1)
        next = place + 1;
    __syncwarp();
    return place;
}

template <class T>
struct Scanned {
    T before; // the sum over earlier threads
    T total;
};

template <class T>
__device__ Scanned<T> warp_scan(T value, uint32_t lanes)
{
    Scanned<T> scanned = {0, value};
#pragma unroll
    for (uint32_t distance = 1; distance < kLanes; distance *= 2) {
        if (distance < lanes) {
            const T other_half = from_partner(scanned.total, distance);
            if (threadIdx.x & distance)
                scanned.before += other_half;
            scanned.total += other_half;
        }
    }
    return scanned;
}

} // namespace sortbench
