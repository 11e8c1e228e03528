// Launching a kernel, and its dynamic shared memory.
#pragma once

#include "kernels/cuda/common/job.cuh"

#include <algorithm>

namespace sortbench {

struct LaunchShape {
    uint64_t blocks;
    int threads;
    size_t shared_bytes = 0;
    int cluster_blocks = 1; // more needs architecture 90
    // The kernel may start before the one ahead has ended. It must call await_earlier_kernels().
    bool starts_early = false;
    bool cooperative = false; // all blocks run at once, and may wait for each other
};

template <class Kernel>
cudaError_t allow_shared_bytes(Kernel kernel, size_t bytes)
{
    constexpr size_t kBytesWithoutOptIn = 32 << 10; // leaves room for static variables
    if (bytes <= kBytesWithoutOptIn)
        return cudaSuccess;
    return cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, int(bytes));
}

template <class... Parameters, class... Arguments>
cudaError_t launch(const Job &job, void (*kernel)(Parameters...), const LaunchShape &shape,
                   const Arguments &...arguments)
{
    constexpr int kPortableClusterBlocks = 8;
    SB_CUDA_TRY(allow_shared_bytes(kernel, shape.shared_bytes));
    if (shape.cluster_blocks > kPortableClusterBlocks)
        SB_CUDA_TRY(
            cudaFuncSetAttribute(kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));

    cudaLaunchAttribute attributes[3] = {};
    unsigned count = 0;
    if (shape.cluster_blocks > 1) {
        attributes[count].id = cudaLaunchAttributeClusterDimension;
        attributes[count++].val.clusterDim = {unsigned(shape.cluster_blocks), 1, 1};
    }
    if (shape.starts_early && job.device.architecture >= 90) {
        attributes[count].id = cudaLaunchAttributeProgrammaticStreamSerialization;
        attributes[count++].val.programmaticStreamSerializationAllowed = 1;
    }
    if (shape.cooperative) {
        attributes[count].id = cudaLaunchAttributeCooperative;
        attributes[count++].val.cooperative = 1;
    }
    const cudaLaunchConfig_t config = {dim3(unsigned(shape.blocks)),
                                       dim3(unsigned(shape.threads)),
                                       shape.shared_bytes,
                                       job.stream,
                                       attributes,
                                       count};
    return cudaLaunchKernelEx(&config, kernel, arguments...);
}

// For kernels that loop over their work: launches no more blocks than the device holds at once.
template <class... Parameters, class... Arguments>
cudaError_t launch_resident(const Job &job, void (*kernel)(Parameters...), LaunchShape shape,
                            const Arguments &...arguments)
{
    int per_multiprocessor;
    SB_CUDA_TRY(allow_shared_bytes(kernel, shape.shared_bytes));
    SB_CUDA_TRY(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_multiprocessor, kernel,
                                                              shape.threads, shape.shared_bytes));
    shape.blocks =
        std::min(shape.blocks, uint64_t(per_multiprocessor) * job.device.multiprocessors);
    return launch(job, kernel, shape, arguments...);
}

// The shape of a kernel that starts early and has no clusters.
inline LaunchShape early_start(uint64_t blocks, int threads, size_t shared_bytes = 0)
{
    return {blocks, threads, shared_bytes, 1, true};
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

} // namespace sortbench
