// The sorts that top-k builds on. Each takes sort, pairs and argsort, dense, padded or ragged. A
// caller that makes its own Job fills in all of `problem`, as complete_problem() does, and keeps
// the outputs apart from the inputs.
#pragma once

#include "kernels/cuda/common/plan.cuh"

namespace sortbench {

void radix_sort(const Job &job, Plan &plan);
void auto_sort(const Job &job, Plan &plan);

// Zeroes 32-bit words with a kernel, which unlike a memset allows dependent launches around it.
void zero_words(Plan &plan, void *words, uint64_t count);

// Items from one matrix to the next; 0 if they are packed.
struct MatrixStrides {
    uint64_t from;
    uint64_t to;
};

// Transposes each of the job's `rows` matrices of height x width. Items of 0 bytes are left alone.
void transpose_array(const Job &job, Plan &plan, const void *from, void *to, int item_bytes,
                     uint64_t height, uint64_t width, MatrixStrides strides = {});

} // namespace sortbench
