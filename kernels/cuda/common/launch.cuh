// Launching a kernel, and its dynamic shared memory.
#pragma once

#include "kernels/cuda/common/job.cuh"

namespace sortbench {

struct LaunchShape {
    uint64_t blocks;
    int threads;
    size_t shared_bytes = 0;
    int cluster_blocks = 1; // more needs architecture 90
    // The kernel may start before the one ahead has ended. It must call await_earlier_kernels().
    bool starts_early = false;
};

template <class... Parameters, class... Arguments>
cudaError_t launch(const Job &job, void (*kernel)(Parameters...), const LaunchShape &shape,
                   const Arguments &...arguments)
{
    constexpr size_t kSharedBytesWithoutOptIn = 32 << 10; // leaves room for static variables
    constexpr int kPortableClusterBlocks = 8;
    if (shape.shared_bytes > kSharedBytesWithoutOptIn)
        SB_CUDA_TRY(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                         int(shape.shared_bytes)));
    if (shape.cluster_blocks > kPortableClusterBlocks)
        SB_CUDA_TRY(
            cudaFuncSetAttribute(kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));

    cudaLaunchAttribute attributes[2] = {};
    unsigned count = 0;
    if (shape.cluster_blocks > 1) {
        attributes[count].id = cudaLaunchAttributeClusterDimension;
        attributes[count++].val.clusterDim = {unsigned(shape.cluster_blocks), 1, 1};
    }
    if (shape.starts_early && job.device.architecture >= 90) {
        attributes[count].id = cudaLaunchAttributeProgrammaticStreamSerialization;
        attributes[count++].val.programmaticStreamSerializationAllowed = 1;
    }
    const cudaLaunchConfig_t config = {dim3(unsigned(shape.blocks)),
                                       dim3(unsigned(shape.threads)),
                                       shape.shared_bytes,
                                       job.stream,
                                       attributes,
                                       count};
    return cudaLaunchKernelEx(&config, kernel, arguments...);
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
