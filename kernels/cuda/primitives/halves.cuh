// Two 16-bit floats in one word.
#pragma once

#include <cstdint>

namespace sortbench {

__device__ inline uint32_t nearest_f16s(float low, float high)
{
    uint32_t halves;
#if __CUDA_ARCH__ >= 800
    asm("cvt.rn.f16x2.f32 %0, %2, %1;" : "=r"(halves) : "f"(low), "f"(high));
#else
    asm("{ .reg .f16 low, high;"
        "cvt.rn.f16.f32 low, %1;"
        "cvt.rn.f16.f32 high, %2;"
        "mov.b32 %0, {low, high}; }"
        : "=r"(halves)
        : "f"(low), "f"(high));
#endif
    return halves;
}

// Adding zero turns -0 into +0 and every NaN into 0x7fff.
__device__ inline uint32_t plain_f16s(uint32_t halves)
{
    asm("add.rn.f16x2 %0, %0, %1;" : "+r"(halves) : "r"(0));
    return halves;
}

// Each of these fills a half with ones where `left` is not less than `right`, which a NaN is not.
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

// One bit for each of 32 halves, from two words that each have the bits of 8 low halves at the even
// places of their low half, and those of 8 high halves at the odd places of their high half.
__device__ inline uint32_t join_half_bits(const uint32_t (&sixteens)[2])
{
    return __byte_perm(sixteens[0], sixteens[1], 0x5410) |
           __byte_perm(sixteens[0], sixteens[1], 0x7632);
}

} // namespace sortbench
