// The blocker, and the passes that flush the cache and measure the roofs.
#include "kernels.h"

namespace {

constexpr unsigned kThreads = 256;
constexpr unsigned kReadsPerThread = 4; // enough loads in flight to fill the memory system
// Far longer than queueing one launch takes, and under a desktop's two-second watchdog.
constexpr uint64_t kBlockerTimeoutNanoseconds = 500'000'000;

__device__ uint64_t now_nanoseconds()
{
    uint64_t now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

__global__ void block_until_lifted(cuda_gate *gate)
{
    const uint64_t start = now_nanoseconds();
    while (!gate->lifted) {
        if (now_nanoseconds() - start > kBlockerTimeoutNanoseconds) {
            gate->expired = 1;
            return;
        }
    }
}

// Plain loads, since streaming ones would evict each other and spare what is in the cache.
__global__ void read_vectors(const uint4 *from, size_t count, uint32_t *sink)
{
    const size_t first = size_t(blockIdx.x) * kThreads * kReadsPerThread + threadIdx.x;
    uint4 vectors[kReadsPerThread];
#pragma unroll
    for (unsigned read = 0; read < kReadsPerThread; read++) {
        const size_t index = first + read * kThreads;
        vectors[read] = index < count ? from[index] : uint4{};
    }
    uint32_t digest = 0;
#pragma unroll
    for (const uint4 &vector : vectors)
        digest ^= vector.x ^ vector.y ^ vector.z ^ vector.w;

    // A store that almost never happens keeps the loads from being optimised away.
    constexpr uint32_t kUnlikelyDigest = 0x9e3779b9;
    if (digest == kUnlikelyDigest)
        *sink = digest;
}

__global__ void copy_vectors(uint4 *to, const uint4 *from, size_t count)
{
    const size_t index = size_t(blockIdx.x) * kThreads + threadIdx.x;
    if (index < count)
        to[index] = from[index];
}

unsigned count_blocks(size_t items, size_t items_per_block)
{
    return unsigned((items + items_per_block - 1) / items_per_block);
}

} // namespace

cudaError_t cuda_launch_blocker(cuda_gate *gate, cudaStream_t stream)
{
    block_until_lifted<<<1, 1, 0, stream>>>(gate);
    return cudaGetLastError();
}

cudaError_t cuda_launch_read(const void *from, size_t bytes, uint32_t *sink, cudaStream_t stream)
{
    const size_t count = bytes / sizeof(uint4);
    read_vectors<<<count_blocks(count, kThreads * kReadsPerThread), kThreads, 0, stream>>>(
        static_cast<const uint4 *>(from), count, sink);
    return cudaGetLastError();
}

cudaError_t cuda_launch_copy(void *to, const void *from, size_t bytes, cudaStream_t stream)
{
    const size_t count = bytes / sizeof(uint4);
    copy_vectors<<<count_blocks(count, kThreads), kThreads, 0, stream>>>(
        static_cast<uint4 *>(to), static_cast<const uint4 *>(from), count);
    return cudaGetLastError();
}
