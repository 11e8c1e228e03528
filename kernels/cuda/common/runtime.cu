#include "kernels/cuda/common/runtime.cuh"

#include "kernels/cuda/primitives/intrinsics.cuh"

#include <cuda.h>
#include <dlfcn.h>

#include <climits>
#include <map>
#include <tuple>

namespace sortbench {
namespace {

// Version 1 of CUdevResource. Toolkits before 12.4 lack it, but run on drivers that have it.
struct MultiprocessorResource {
    static constexpr int kType = 1;

    int type;
    char reserved[92];
    unsigned count;
    char unused[44];
};

// Found by name, so that the library loads without a driver and no toolkit swaps their versions.
template <class... Parameters>
CUresult (*driver_call(const char *name))(Parameters...)
{
    static void *const driver = dlopen("libcuda.so.1", RTLD_NOW);
    return reinterpret_cast<CUresult (*)(Parameters...)>(driver ? dlsym(driver, name) : nullptr);
}

// Handles are reused after a context is destroyed, and a green context may share its parent's id.
struct Context {
    CUcontext handle;
    unsigned long long id;
    int multiprocessors = INT_MAX;
};

cudaError_t find_context(cudaStream_t stream, Context &context)
{
    static const auto context_of = driver_call<CUstream, CUcontext *>("cuStreamGetCtx");
    static const auto id_of = driver_call<CUcontext, unsigned long long *>("cuCtxGetId");
    static const auto resource_of =
        driver_call<CUcontext, MultiprocessorResource *, int>("cuCtxGetDevResource");
    int device;
    SB_CUDA_TRY(cudaGetDevice(&device));
    if (!context_of || !id_of)
        return cudaErrorInsufficientDriver;
    if (context_of(stream, &context.handle) != CUDA_SUCCESS) {
        SB_CUDA_TRY(cudaSetDevice(device)); // a new thread has no context yet
        SB_CUDA_TRY(cudaError_t(context_of(stream, &context.handle)));
    }
    MultiprocessorResource resource = {};
    if (resource_of && resource_of(context.handle, &resource, resource.kType) == CUDA_SUCCESS)
        context.multiprocessors = int(resource.count);
    return cudaError_t(id_of(context.handle, &context.id));
}

// MPS shows an active thread percentage in the device's attribute, but an affinity only here.
int multiprocessors_by_affinity()
{
    static const auto affinity_of =
        driver_call<CUexecAffinityParam *, CUexecAffinityType>("cuCtxGetExecAffinity");
    CUexecAffinityParam affinity = {};
    const bool is_set = affinity_of(&affinity, CU_EXEC_AFFINITY_TYPE_SM_COUNT) == CUDA_SUCCESS &&
                        affinity.param.smCount.val > 0;
    return is_set ? int(affinity.param.smCount.val) : INT_MAX;
}

// Never launched: the driver says which of this build's architectures it would run.
__global__ void probe()
{
}

cudaError_t ask_for_limits(cudaStream_t stream, const Context &context, DeviceLimits &limits)
{
    cudaFuncAttributes attributes;
    SB_CUDA_TRY(cudaFuncGetAttributes(&attributes, probe));
    limits.architecture = attributes.ptxVersion;

    int device;
    SB_CUDA_TRY(cudaGetDevice(&device));
    const std::pair<int *, cudaDeviceAttr> fields[] = {
        {&limits.multiprocessors, cudaDevAttrMultiProcessorCount},
        {&limits.threads_per_multiprocessor, cudaDevAttrMaxThreadsPerMultiProcessor},
        {&limits.shared_bytes_per_block, cudaDevAttrMaxSharedMemoryPerBlockOptin},
        {&limits.shared_bytes_per_multiprocessor, cudaDevAttrMaxSharedMemoryPerMultiprocessor},
        {&limits.l2_bytes, cudaDevAttrL2CacheSize},
    };
    for (const auto &[field, attribute] : fields)
        SB_CUDA_TRY(cudaDeviceGetAttribute(field, attribute, device));
    limits.multiprocessors =
        std::min({limits.multiprocessors, context.multiprocessors, multiprocessors_by_affinity()});

    limits.cluster_blocks = 1;
    if (limits.architecture < 90)
        return cudaSuccess;
    SB_CUDA_TRY(cudaFuncSetAttribute(probe, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
    // With all the shared memory no two blocks share a multiprocessor, so any kernel's cluster
    // fits.
    SB_CUDA_TRY(cudaFuncSetAttribute(probe, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                     limits.shared_bytes_per_block));
    const cudaLaunchConfig_t config = {dim3(kMostThreads), dim3(kMostThreads),
                                       size_t(limits.shared_bytes_per_block), stream};
    return cudaOccupancyMaxPotentialClusterSize(&limits.cluster_blocks, probe, &config);
}

// A kernel's attributes are shared by every thread and every captured graph. So each is only ever
// set to one value, the most that the device allows, and never to what one launch needs.
cudaError_t opt_in(const Launch &launch, const DeviceLimits &limits)
{
    constexpr int kPortableClusterBlocks = 8;
    constexpr size_t kBytesWithoutOptIn = 32 << 10; // leaves room for static variables
    if (launch.shape.cluster_blocks > kPortableClusterBlocks)
        SB_CUDA_TRY(
            cudaFuncSetAttribute(launch.kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
    if (launch.shape.shared_bytes <= kBytesWithoutOptIn)
        return cudaSuccess;
    cudaFuncAttributes attributes;
    SB_CUDA_TRY(cudaFuncGetAttributes(&attributes, launch.kernel));
    const int most = limits.shared_bytes_per_block - int(attributes.sharedSizeBytes);
    if (attributes.maxDynamicSharedSizeBytes == most)
        return cudaSuccess;
    return cudaFuncSetAttribute(launch.kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, most);
}

cudaError_t enqueue(const Launch &launch, const DeviceLimits &limits, cudaStream_t stream)
{
    LaunchShape shape = launch.shape;
    SB_CUDA_TRY(opt_in(launch, limits));
    if (shape.flags & kPersistent) {
        int per_multiprocessor;
        SB_CUDA_TRY(cudaOccupancyMaxActiveBlocksPerMultiprocessor(
            &per_multiprocessor, launch.kernel, shape.threads, shape.shared_bytes));
        shape.blocks =
            std::min(shape.blocks, uint64_t(per_multiprocessor) * limits.multiprocessors);
    }
    if (shape.blocks < shape.fewest_blocks || shape.blocks > INT32_MAX)
        return cudaErrorInvalidConfiguration;

    cudaLaunchAttribute attributes[3] = {};
    unsigned count = 0;
    if (shape.cluster_blocks > 1) {
        attributes[count].id = cudaLaunchAttributeClusterDimension;
        attributes[count++].val.clusterDim = {unsigned(shape.cluster_blocks), 1, 1};
    }
    if ((shape.flags & kDependent) && limits.architecture >= 90) {
        attributes[count].id = cudaLaunchAttributeProgrammaticStreamSerialization;
        attributes[count++].val.programmaticStreamSerializationAllowed = 1;
    }
    if ((shape.flags & kCooperative) == kCooperative) {
        attributes[count].id = cudaLaunchAttributeCooperative;
        attributes[count++].val.cooperative = 1;
    }
    const cudaLaunchConfig_t config = {dim3(unsigned(shape.blocks)),
                                       dim3(unsigned(shape.threads)),
                                       shape.shared_bytes,
                                       stream,
                                       attributes,
                                       count};
    return cudaLaunchKernelExC(&config, launch.kernel, launch.arguments);
}

} // namespace

cudaError_t read_limits(cudaStream_t stream, DeviceLimits &limits)
{
    thread_local std::map<std::tuple<CUcontext, unsigned long long, int>, DeviceLimits> known;
    Context context;
    SB_CUDA_TRY(find_context(stream, context));
    const std::tuple key(context.handle, context.id, context.multiprocessors);
    if (known.count(key) == 0) {
        SB_CUDA_TRY(ask_for_limits(stream, context, limits));
        known[key] = limits;
    }
    limits = known[key];
    return cudaSuccess;
}

cudaError_t enqueue(const Strategy &strategy, const Job &job, void *scratch, cudaStream_t stream)
{
    cudaError_t error = cudaSuccess;
    Plan plan(Scratch::at(scratch), [&](const Launch &launch) {
        if (error == cudaSuccess)
            error = enqueue(launch, job.device, stream);
    });
    strategy.plan(job, plan);
    return error;
}

} // namespace sortbench
