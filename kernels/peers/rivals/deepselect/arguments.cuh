#pragma once

#include "calls.h"

#include <cuda_bf16.h>
#include <cuda_kernels/config.h>
#include <structs.h>

namespace sortbench::rivals::deepselect {

template <class Key, Order kOrder, bool kWritesValues>
struct Form {
    template <uint32_t kMostWinners, uint32_t kThreads, uint32_t kBlocksPerMultiprocessor,
              uint32_t kMostCandidates, uint32_t kBuffers, uint32_t kClusterSize = 1>
    using Tuned =
        TopkSelectConfig<Key, int32_t, kOrder == Order::kByValue, kOrder == Order::kByIndex,
                         kWritesValues, kMostWinners, kThreads, kBlocksPerMultiprocessor,
                         16 * kThreads, kMostCandidates, kBuffers, 512, kClusterSize>;
};

inline int most_shared_bytes()
{
    int device = 0;
    int bytes = 0;
    (void)cudaGetDevice(&device);
    (void)cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, device);
    return bytes;
}

inline TopkSelectArgs arguments_of(const Selection &selection)
{
    TopkSelectArgs arguments{};
    arguments.batch_size = selection.rows;
    arguments.vocab_size = selection.n;
    arguments.topk = selection.k;
    arguments.input = const_cast<void *>(selection.keys);
    arguments.output_value = selection.values;
    arguments.output_index = selection.indices;
    arguments.end_ptr = selection.has_windows ? const_cast<int32_t *>(selection.lengths) : nullptr;
    arguments.stride_input_batch = selection.stride;
    arguments.stride_output_value_batch = selection.out_stride;
    arguments.stride_output_index_batch = selection.out_stride;
    arguments.sorted_value = selection.order == Order::kByValue;
    arguments.sorted_index = selection.order == Order::kByIndex;
    arguments.return_value = selection.writes_values;
    arguments.idx_oob_fill_value = -1;
    arguments.value_oob_fill_value = -INFINITY;
    arguments.shared_memory_size_per_sm = most_shared_bytes();
    arguments.stream = selection.stream;
    return arguments;
}

} // namespace sortbench::rivals::deepselect
