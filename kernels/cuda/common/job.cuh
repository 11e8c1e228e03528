// What every CUDA strategy is given, and the shape of a strategy.
#pragma once

#include <cuda_runtime.h>
#include <sortbench/plugin.h>

#include <cstddef>
#include <cstdint>

namespace sortbench {

struct DeviceLimits {
    int architecture; // the newest that both the device and this build have: 75, 80, 90...
    int multiprocessors;
    int shared_bytes_per_block; // with opt-in
    int shared_bytes_per_multiprocessor;
    int l2_bytes;
    int cluster_blocks; // the most in a cluster; 1 without clusters
};

// While scratch is being sized the pointers are null, so sizes must not depend on them.
struct Job {
    sb_problem problem;
    DeviceLimits device;
    cudaStream_t stream;
    const void *keys;
    const void *payload;
    const int64_t *offsets; // null unless ragged
    void *out_keys;
    void *out_values; // the payload or the indices
};

// Hands out pieces of the scratch buffer. With no buffer it only counts, so one function both
// sizes and runs a strategy: take every piece, then return early if sizing().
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

private:
    static constexpr size_t kAlignment = 256;

    Scratch(void *base, bool sizing) : base_(static_cast<char *>(base)), sizing_(sizing)
    {
    }

    char *base_;
    bool sizing_;
    size_t used_ = 0;
};

// `run` never synchronises or allocates, and is only given problems with some output.
struct Strategy {
    const char *(*refusal)(const Job &job); // why it cannot take the job, or null
    cudaError_t (*run)(const Job &job, Scratch &scratch);
};

template <class T>
__host__ __device__ constexpr T divide_up(T value, T divisor)
{
    return (value + divisor - 1) / divisor;
}

// Calls `action(Key{})` with the unsigned type as wide as the job's keys.
template <class Action>
auto with_key_type(const Job &job, Action action)
{
    switch (job.problem.key_bytes) {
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
