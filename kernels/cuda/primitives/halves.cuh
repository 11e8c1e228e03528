// Comparisons of two 16-bit floats in one word. Each fills a half with ones where `left` is not
// less than `right`, which a NaN is not.
#pragma once

#include <cstdint>

namespace sortbench {

__device__ inline uint32_t f16_not_less(uint32_t left, uint32_t right)
{
    uint32_t halves;
    asm("set.geu.u32.f16x2 %0, %1, %2;" : "=r"(halves) : "r"(left), "r"(right));
    return halves;
}

__device__ inline uint32_t bf16_not_less(uint32_t left, uint32_t right)
{
#if __CUDA_ARCH__ >= 900
    uint32_t halves;
    asm("set.geu.u32.bf16x2 %0, %1, %2;" : "=r"(halves) : "r"(left), "r"(right));
    return halves;
#else
    constexpr uint32_t kHigh = 0xffff0000;
    return (__uint_as_float(left << 16) < __uint_as_float(right << 16) ? 0 : ~kHigh) |
           (__uint_as_float(left & kHigh) < __uint_as_float(right & kHigh) ? 0 : kHigh);
#endif
}

} // namespace sortbench
