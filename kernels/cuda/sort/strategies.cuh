// The sorts. Each takes sort, pairs and argsort, dense or ragged, and has the shape of
// Strategy::run. A caller that makes its own Job fills in all of `problem` (k is n, output_items is
// items), keeps the outputs apart from the inputs, and passes its own Scratch on, sizing or not.
#pragma once

#include "kernels/cuda/common/job.cuh"

namespace sortbench {

cudaError_t radix_sort(const Job &job, Scratch &scratch);
cudaError_t bitonic_sort(const Job &job, Scratch &scratch); // rows of up to 2^32 keys
cudaError_t auto_sort(const Job &job, Scratch &scratch);

// Transposes each of the job's `rows` matrices of height x width. Items of 0 bytes are left alone.
cudaError_t transpose_array(const Job &job, const void *from, void *to, int item_bytes,
                            uint64_t height, uint64_t width);

} // namespace sortbench
