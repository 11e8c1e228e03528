// Copies of 16 bytes from global to shared memory that pass through no register. Before
// architecture 80 they are plain copies.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>

namespace sortbench {

class AsyncCopier {
public:
    // What is read only once may leave the L2 first.
    __device__ explicit AsyncCopier([[maybe_unused]] bool is_read_once)
    {
#if __CUDA_ARCH__ >= 800
        if (is_read_once)
            asm("createpolicy.fractional.L2::evict_first.b64 %0;" : "=l"(policy_));
        else
            asm("createpolicy.fractional.L2::evict_normal.b64 %0;" : "=l"(policy_));
#endif
    }

    __device__ void copy(void *to, const void *from) const
    {
#if __CUDA_ARCH__ >= 800
        asm volatile("cp.async.cg.shared.global.L2::cache_hint [%0], [%1], 16, %2;"
                     :
                     : "r"(uint32_t(__cvta_generic_to_shared(to))), "l"(from), "l"(policy_)
                     : "memory");
#else
        *static_cast<uint4 *>(to) = *static_cast<const uint4 *>(from);
#endif
    }

    __device__ static void end_batch()
    {
#if __CUDA_ARCH__ >= 800
        asm volatile("cp.async.commit_group;" : : : "memory");
#endif
    }

    // For this thread's own copies.
    __device__ static void await_all_but_last_batch()
    {
#if __CUDA_ARCH__ >= 800
        asm volatile("cp.async.wait_group 1;" : : : "memory");
#endif
    }

private:
    uint64_t policy_ = 0;
};

} // namespace sortbench
