// Counting by a subtraction's borrow, which takes half the instructions of a comparison and a sum.
#pragma once

#include <cstdint>

namespace sortbench {

// Takes one from `count` if the first pair is less than the second. The high words count first.
__device__ inline void count_down_if_less(uint32_t &count, uint32_t high, uint32_t low,
                                          uint32_t other_high, uint32_t other_low)
{
    asm("{ .reg .u32 difference;"
        "sub.cc.u32 difference, %2, %4;"
        "subc.cc.u32 difference, %1, %3;"
        "subc.u32 %0, %0, 0; }"
        : "+r"(count)
        : "r"(high), "r"(low), "r"(other_high), "r"(other_low));
}

} // namespace sortbench
