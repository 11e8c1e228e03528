#include "kernels/cuda/common/device_limits.cuh"

namespace sortbench {
namespace {

// Never launched: the driver says which of this build's architectures it would run.
__global__ void architecture_probe()
{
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
    return read(limits.l2_bytes, cudaDevAttrL2CacheSize);
}

} // namespace sortbench
