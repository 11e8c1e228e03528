// What every CUDA strategy is given: the problem, its buffers, the limits to plan for, and scratch.
#pragma once

#include "kernels/cuda/common/windows.cuh"

#include <cuda_runtime.h>
#include <sortbench/plugin.h>

#include <cstddef>
#include <cstdint>

namespace sortbench {

// What one context can run. A green context or an MPS client has only part of a device.
struct DeviceLimits {
    int architecture; // the newest that both the device and this build have: 75, 80, 90...
    int multiprocessors;
    int threads_per_multiprocessor;
    int shared_bytes_per_block; // with opt-in
    int shared_bytes_per_multiprocessor;
    int l2_bytes;
    int cluster_blocks; // the most in a cluster; 1 without clusters
};

// While scratch is being sized the pointers are null, so sizes must not depend on them.
struct Job {
    sb_problem problem;
    DeviceLimits device;
    const void *keys;
    const void *payload;
    const int64_t *offsets; // null unless ragged
    void *out_keys;         // null if only indices are wanted
    void *out_values;       // the payload or the indices
    Windows windows;
};

inline bool has_windows(const sb_problem &problem)
{
    return problem.has_lengths || problem.has_starts;
}

// The most keys that count. `items` is the extent of the buffer, with the gaps between rows.
inline uint64_t key_count(const sb_problem &problem)
{
    return problem.ragged ? problem.items : problem.rows * problem.n * problem.inner;
}

inline bool has_bit_range(const sb_problem &problem)
{
    return problem.end_bit - problem.begin_bit != 8 * problem.key_bytes;
}

constexpr uint64_t kEveryCapability = SB_TAKES_LENGTHS | SB_TAKES_STARTS | SB_TAKES_STRIDE |
                                      SB_TAKES_OUT_STRIDE | SB_TAKES_INDICES_ONLY |
                                      SB_TAKES_INDEX_ORDER | SB_TAKES_BIT_RANGE;

inline uint64_t needed_capabilities(const sb_problem &problem)
{
    const bool has_output_rows = !problem.ragged || problem.op == SB_OP_TOPK;
    const bool has_input_gaps = !problem.ragged && problem.stride != problem.n * problem.inner;
    const bool has_output_gaps = has_output_rows && problem.out_stride != problem.k * problem.inner;
    return (problem.has_lengths ? SB_TAKES_LENGTHS : 0) |
           (problem.has_starts ? SB_TAKES_STARTS : 0) | (has_input_gaps ? SB_TAKES_STRIDE : 0) |
           (has_output_gaps ? SB_TAKES_OUT_STRIDE : 0) |
           (problem.indices_only ? SB_TAKES_INDICES_ONLY : 0) |
           (problem.in_index_order ? SB_TAKES_INDEX_ORDER : 0) |
           (has_bit_range(problem) ? SB_TAKES_BIT_RANGE : 0);
}

inline bool has_output(const sb_problem &problem)
{
    return problem.output_items > 0 && problem.rows > 0 && problem.k > 0;
}

// Hands out pieces of the scratch buffer. With no buffer it only counts.
class Scratch {
public:
    static Scratch counting()
    {
        return Scratch(nullptr, true);
    }

    static Scratch at(void *base)
    {
        return Scratch(base, false);
    }

    template <class T>
    T *take(size_t count)
    {
        T *piece = sizing_ ? nullptr : reinterpret_cast<T *>(base_ + used_);
        used_ += (count * sizeof(T) + kAlignment - 1) / kAlignment * kAlignment;
        return piece;
    }

    bool sizing() const
    {
        return sizing_;
    }

    size_t used() const
    {
        return used_;
    }

    // Hands out again what was taken since used() had this value.
    void rewind(size_t used)
    {
        used_ = used;
    }

private:
    static constexpr size_t kAlignment = 256;

    Scratch(void *base, bool sizing) : base_(static_cast<char *>(base)), sizing_(sizing)
    {
    }

    char *base_;
    bool sizing_;
    size_t used_ = 0;
};

template <class T>
__host__ __device__ constexpr T divide_up(T value, T divisor)
{
    return (value + divisor - 1) / divisor;
}

// Calls `action(T{})` with the unsigned type of this many bytes.
template <class Action>
void with_width(uint32_t bytes, Action action)
{
    switch (bytes) {
    case 1:
        return action(uint8_t{});
    case 2:
        return action(uint16_t{});
    case 4:
        return action(uint32_t{});
    default:
        return action(uint64_t{});
    }
}

} // namespace sortbench

#define SB_CUDA_TRY(call)                                                                          \
    do {                                                                                           \
        const cudaError_t failure = (call);                                                        \
        if (failure != cudaSuccess)                                                                \
            return failure;                                                                        \
    } while (false)
