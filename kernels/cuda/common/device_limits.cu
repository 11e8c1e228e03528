#include "kernels/cuda/common/device_limits.cuh"

#include "kernels/cuda/common/collectives.cuh"

namespace sortbench {
namespace {

// Never launched: the driver says which of this build's architectures it would run.
__global__ void architecture_probe()
{
}

cudaError_t read_cluster_blocks(DeviceLimits &limits)
{
    limits.cluster_blocks = 1;
    if (limits.architecture < 90)
        return cudaSuccess;
    SB_CUDA_TRY(cudaFuncSetAttribute(architecture_probe,
                                     cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
    const cudaLaunchConfig_t config = {dim3(kMostThreads), dim3(kMostThreads)};
    return cudaOccupancyMaxPotentialClusterSize(&limits.cluster_blocks, architecture_probe,
                                                &config);
}

} // namespace

cudaError_t read_device_limits(DeviceLimits &limits)
{
    cudaFuncAttributes probe;
    SB_CUDA_TRY(cudaFuncGetAttributes(&probe, architecture_probe));
    limits.architecture = probe.ptxVersion;

    int device;
    SB_CUDA_TRY(cudaGetDevice(&device));
    const auto read = [device](int &value, cudaDeviceAttr attribute) {
        return cudaDeviceGetAttribute(&value, attribute, device);
    };
    SB_CUDA_TRY(read(limits.multiprocessors, cudaDevAttrMultiProcessorCount));
    SB_CUDA_TRY(read(limits.shared_bytes_per_block, cudaDevAttrMaxSharedMemoryPerBlockOptin));
    SB_CUDA_TRY(
        read(limits.shared_bytes_per_multiprocessor, cudaDevAttrMaxSharedMemoryPerMultiprocessor));
    SB_CUDA_TRY(read(limits.l2_bytes, cudaDevAttrL2CacheSize));
    return read_cluster_blocks(limits);
}

} // namespace sortbench
