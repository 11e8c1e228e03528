// The two launches of cuda/split, and what the first tells the second.
#pragma once

#include "kernels/cuda/common/plan.cuh"

namespace sortbench::topk {

struct LongSegments {
    uint32_t *count; // null if every segment is to be done at once
    uint32_t *numbers;
};

// At most `most` are listed.
void filter_of_long(const Job &job, Plan &plan, LongSegments long_ones, uint64_t most);

} // namespace sortbench::topk
