// A block whose size is a constant, for kernels whose time goes on chains of instructions. Its
// collectives take about half the instructions of those in block.cuh. Every thread must call.
#pragma once

#include "kernels/cuda/primitives/block.cuh"

namespace sortbench {

// The shuffle says which lanes have a source, which saves comparing lane numbers.
__device__ inline uint32_t sum_up_to_lane(uint32_t value)
{
#pragma unroll
    for (int distance = 1; distance < kLanes; distance *= 2)
        asm volatile("{ .reg .u32 below; .reg .pred has_source;"
                     "shfl.sync.up.b32 below|has_source, %0, %1, 0, 0xffffffff;"
                     "@has_source add.u32 %0, %0, below; }"
                     : "+r"(value)
                     : "r"(distance));
    return value;
}

// The compiler cannot see through these two, so it neither works them out again at each use, nor
// moves what depends on them out of a loop's rare branch and ahead of the loop.
__device__ inline uint32_t opaque_thread_index()
{
    return __shfl_xor_sync(kAllLanes, threadIdx.x, 0);
}

template <class Layout>
__device__ Layout *opaque_dynamic_shared()
{
    const uint32_t address = uint32_t(__cvta_generic_to_shared(&dynamic_shared<Layout>()));
    return static_cast<Layout *>(__cvta_shared_to_generic(__shfl_xor_sync(kAllLanes, address, 0)));
}

// Shared lies at the start of the dynamic shared memory.
template <int kThreads, class Shared>
class FixedBlock {
public:
    static constexpr uint32_t kWarps = kThreads / kLanes;

    const uint32_t thread = opaque_thread_index();
    Shared *const shared = opaque_dynamic_shared<Shared>();

    __device__ uint32_t lane() const
    {
        return thread % kLanes;
    }

    __device__ uint32_t warp() const
    {
        return thread / kLanes;
    }

    template <class T>
    __device__ T *shared_at(uint32_t offset) const
    {
        return reinterpret_cast<T *>(reinterpret_cast<char *>(shared) + offset);
    }

    // These hold one barrier each. Their shared memory may be used again after the next one.
    __device__ Scanned<uint32_t> scan(uint32_t value, uint32_t (&warp_sums)[kWarps]) const
    {
        const uint32_t inclusive = sum_up_to_lane(value);
        if (lane() == kLanes - 1)
            warp_sums[warp()] = inclusive;
        __syncthreads();
        const uint32_t other = warp_sums[thread % kWarps];
        return {warp_sum(lane() < warp() ? other : 0) + inclusive - value,
                warp_sum(lane() < kWarps ? other : 0)};
    }

    template <class T>
    __device__ Extremes<T> extremes(Extremes<T> own, T (&of_warps)[kWarps][2]) const
    {
        own = {warp_min(own.smallest), warp_min(T(~own.largest))};
        if (lane() == 0) {
            of_warps[warp()][0] = own.smallest;
            of_warps[warp()][1] = own.largest;
        }
        __syncthreads();
        const T(&other)[2] = of_warps[thread % kWarps];
        return {warp_min(other[0]), T(~warp_min(other[1]))};
    }
};

} // namespace sortbench
