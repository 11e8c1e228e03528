// The seam to the hardware and the compiler: single instructions, and ways to steer the optimiser.
#pragma once

#include "kernels/cuda/common/job.cuh"

#include <type_traits>

namespace sortbench {

constexpr int kLanes = 32;
constexpr int kMostThreads = 1024;
constexpr int kMostWarps = kMostThreads / kLanes;
constexpr unsigned kAllLanes = 0xffffffff;

template <class Unsigned>
constexpr Unsigned kAllBits = Unsigned(~Unsigned(0));

__device__ inline int lane_index()
{
    return threadIdx.x % kLanes;
}

__device__ inline int warp_index()
{
    return threadIdx.x / kLanes;
}

__device__ inline int warp_count()
{
    return blockDim.x / kLanes;
}

// The number of bits that `value` needs.
template <class T>
__host__ __device__ int bit_width(T value)
{
#ifdef __CUDA_ARCH__
    return sizeof(T) == 8 ? 64 - __clzll(value) : 32 - __clz(int(value));
#else
    return value == 0 ? 0 : 64 - __builtin_clzll(value);
#endif
}

// The smallest shift that takes 1 to `value` or beyond.
template <class T>
__host__ __device__ int log2_up(T value)
{
    return value <= 1 ? 0 : bit_width(T(value - 1));
}

// Within a few units in the last place, in one or two instructions.
__host__ __device__ inline float quick_quotient(float dividend, float divisor)
{
#ifdef __CUDA_ARCH__
    return __fdividef(dividend, divisor);
#else
    return dividend / divisor;
#endif
}

__host__ __device__ inline float quick_root(float positive)
{
    return positive * rsqrtf(positive);
}

// Waits until the kernel ahead has ended and its writes can be seen, then lets the next one load.
__device__ inline void await_earlier_kernels()
{
#if __CUDA_ARCH__ >= 900
    cudaGridDependencySynchronize();
    cudaTriggerProgrammaticLaunchCompletion();
#endif
}

template <class Layout>
__device__ Layout &dynamic_shared()
{
    extern __shared__ __align__(16) unsigned char dynamic_shared_bytes[];
    return *reinterpret_cast<Layout *>(dynamic_shared_bytes);
}

// ---- Memory

// A pointer chosen at run time might be to shared memory, for all the compiler knows, and it would
// then keep every store through it in order with the shared loads around it.
template <class T>
__device__ T *in_global(const void *array)
{
    __builtin_assume(__isGlobal(array));
    return static_cast<T *>(const_cast<void *>(array));
}

constexpr int kLineBytes = 128;

__device__ inline void prefetch_line(const void *address)
{
    asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
}

// The block asks for memory that it will soon read, so that DRAM works while it computes.
__device__ inline void block_prefetch(const void *array, uint64_t start, int count, int item_bytes)
{
    if (!array)
        return;
    const char *bytes = static_cast<const char *>(array) + start * item_bytes;
#pragma unroll 1
    for (int at = threadIdx.x * kLineBytes; at < count * item_bytes; at += blockDim.x * kLineBytes)
        prefetch_line(bytes + at);
}

// One thread asks for items that some block will soon read to be brought into the L2.
__device__ inline void bulk_prefetch(const void *array, uint64_t start, uint32_t count,
                                     int item_bytes)
{
#if __CUDA_ARCH__ >= 900
    constexpr uintptr_t kAlignment = 16;
    const uintptr_t first = uintptr_t(array) + start * item_bytes;
    const uintptr_t begin = divide_up(first, kAlignment) * kAlignment;
    const uintptr_t end = (first + count * item_bytes) / kAlignment * kAlignment;
    if (array && begin < end)
        asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;"
                     :
                     : "l"(begin), "r"(uint32_t(end - begin)));
#endif
}

// ---- What the compiler would do worse

// Stops the compiler from taking a pointer apart and adding it up again at every use.
template <class T>
__device__ T *kept_whole(T *pointer)
{
    asm("" : "+l"(pointer));
    return pointer;
}

// Stops the compiler from merging the ends of branches that differ only in constants.
__device__ inline void keep_branch_apart()
{
    asm volatile("");
}

// Two 16-bit values in one register, where the compiler would see through C++ and keep two.
__device__ inline uint32_t pack_halves(uint32_t low, uint32_t high)
{
    uint32_t both;
    asm volatile("mad.lo.u32 %0, %2, 0x10000, %1;" : "=r"(both) : "r"(low), "r"(high));
    return both;
}

// Fills each 16-bit half with its sign bit.
__device__ inline uint32_t spread_signs(uint32_t halves)
{
    uint32_t spread;
    asm("prmt.b32 %0, %1, 0, 0xbb99;" : "=r"(spread) : "r"(halves));
    return spread;
}

// By halves, or the compiler makes this a min and a max, and compares twice.
__device__ inline void compare_and_swap(uint64_t &low, uint64_t &high)
{
    asm("{ .reg .b32 low0, low1, high0, high1, half0, half1; .reg .pred swap;"
        "setp.lt.u64 swap, %1, %0;"
        "mov.b64 {low0, low1}, %0;"
        "mov.b64 {high0, high1}, %1;"
        "selp.b32 half0, high0, low0, swap;"
        "selp.b32 half1, high1, low1, swap;"
        "mov.b64 %0, {half0, half1};"
        "selp.b32 half0, low0, high0, swap;"
        "selp.b32 half1, low1, high1, swap;"
        "mov.b64 %1, {half0, half1}; }"
        : "+l"(low), "+l"(high));
}

// The lanes that agree with this one on the bit of `word` in `mask`. In PTX, because the compiler
// spends twice the instructions on the same in C++.
__device__ inline unsigned lanes_with_bit(uint32_t word, uint32_t mask)
{
    unsigned lanes;
    asm volatile("{ .reg .pred set;"
                 "and.b32 %0, %1, %2;"
                 "setp.ne.u32 set, %0, 0;"
                 "vote.sync.ballot.b32 %0, set, 0xffffffff;"
                 "@!set not.b32 %0, %0; }"
                 : "=r"(lanes)
                 : "r"(word), "r"(mask));
    return lanes;
}

__device__ inline unsigned lanes_with_byte(uint32_t word, int byte)
{
    unsigned lanes = kAllLanes;
#pragma unroll
    for (int bit = 8 * byte; bit < 8 * byte + 8; bit += 2) {
        const unsigned first = lanes_with_bit(word, 1u << bit);
        const unsigned second = lanes_with_bit(word, 2u << bit);
        asm("lop3.b32 %0, %0, %1, %2, 0x80;"
            : "+r"(lanes)
            : "r"(first), "r"(second)); // AND of three
    }
    return lanes;
}

// An atomic addition that few of a warp's lanes make. The compiler would join additions to one
// address by a scan, which only many repay, but it cannot know that threadIdx.y is 0.
__device__ inline uint32_t add_seldom(uint32_t &total, uint32_t count)
{
    return atomicAdd(&total + threadIdx.y, count);
}

} // namespace sortbench
