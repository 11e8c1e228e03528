// CUB's entry points behind one signature, so that each can be compiled in a file of its own.
#pragma once

#include "kernels/cuda/common/windows.cuh"

#include <cuda_runtime.h>
#include <sortbench/plugin.h>

#include <cstddef>
#include <cstdint>

namespace sortbench::cub_peer {

// Where each row starts. It gives ints, as CUB is fastest with 32-bit offsets.
struct RowStart {
    const int64_t *offsets; // null for dense rows
    int stride;

    __host__ __device__ int operator()(int row) const
    {
        return offsets ? int(offsets[row]) : row * stride;
    }
};

// As in CUB itself, a null `temporary` asks for its size.
struct Arguments {
    void *temporary;
    size_t temporary_bytes;
    const void *keys;
    void *out_keys;
    const void *values; // null for top-k, which numbers the keys as it reads them
    void *out_values;
    uint32_t value_bytes;
    bool descending;
    uint32_t items;
    int rows;
    uint32_t n;
    uint32_t k;
    RowStart row_start;
    sb_key_kind key_kind;
    cudaStream_t stream;
    Windows windows;
    int begin_bit;
    int end_bit;
};

using Call = cudaError_t (*)(Arguments &arguments);

enum Algorithm {
    kRadixSort,
    kMergeSort,
    kSegmentedSort,
    kSegmentedRadixSort,
    kTopK,
    kBatchedTopK,
    kAlgorithms
};

constexpr sb_dtype kDtypes = SB_F64 + 1;

// A null entry was not compiled.
inline Call compiled_calls[kAlgorithms][kDtypes];

// Each generated file holds one `const bool added = add<Family, dtypes...>()`.
template <template <sb_dtype> class Family, sb_dtype... Dtypes>
bool add() noexcept
{
    (Family<Dtypes>::add_to(compiled_calls), ...);
    return true;
}

// DeviceBatchedTopK keeps a row in one block's 48 KiB of shared memory.
constexpr uint32_t longest_batched_row(size_t key_bytes)
{
    return key_bytes == 8 ? 4096 : 8192;
}

} // namespace sortbench::cub_peer
