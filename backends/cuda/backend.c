/* The `cuda` backend: finds, describes and opens devices. */
#include "device.h"

#include <stdlib.h>

enum { OLDEST_ARCHITECTURE = 75 };

/* The arguments for "%d.%d". */
#define CUDA_RELEASE(version) (version) / 1000, (version) % 1000 / 10

static sb_status explain_no_device(cudaError_t error, sb_message *message)
{
    int driver = 0;
    (void)cudaDriverGetVersion(&driver);
    if (driver == 0)
        return sb_fail(message, SB_UNSUPPORTED,
                       "no NVIDIA driver (libcuda.so.1): install it from nvidia.com/drivers, or "
                       "start the container with --gpus all");
    if (error == cudaErrorInsufficientDriver)
        return sb_fail(message, SB_UNSUPPORTED,
                       "the NVIDIA driver supports CUDA %d.%d, and this build uses %d.%d: update "
                       "the driver, or build with an older toolkit",
                       CUDA_RELEASE(driver), CUDA_RELEASE(CUDART_VERSION));
    return sb_fail(message, SB_UNSUPPORTED, "%s: check nvidia-smi and CUDA_VISIBLE_DEVICES",
                   cudaGetErrorString(error));
}

static sb_status count_devices(uint32_t *count, sb_message *message)
{
    int found = 0;
    const cudaError_t error = cudaGetDeviceCount(&found);
    *count = error == cudaSuccess ? (uint32_t)found : 0;
    if (*count == 0)
        return explain_no_device(error == cudaSuccess ? cudaErrorNoDevice : error, message);
    return SB_OK;
}

static sb_status describe_device(uint32_t index, sb_device_info *info, sb_message *message)
{
    struct cudaDeviceProp properties;
    const cudaError_t error = cudaGetDeviceProperties(&properties, (int)index);
    if (error != cudaSuccess)
        return sb_fail(message, SB_ERROR, "cuda device %u: %s", index, cudaGetErrorString(error));

    int driver = 0;
    (void)cudaDriverGetVersion(&driver);
    (void)snprintf(info->name, sizeof info->name, "%s", properties.name);
    (void)snprintf(info->driver, sizeof info->driver,
                   "driver %s (CUDA %d.%d), runtime %d.%d, sm_%d%d", nvidia_driver_release(),
                   CUDA_RELEASE(driver), CUDA_RELEASE(CUDART_VERSION), properties.major,
                   properties.minor);
    info->kind = properties.integrated ? SB_DEVICE_INTEGRATED : SB_DEVICE_GPU;
    info->flags = cuda_can_guard((int)index) ? SB_DEVICE_GUARD_PAGES : 0;
    info->compute_units = (uint32_t)properties.multiProcessorCount;
    info->memory_bytes = properties.totalGlobalMem;
    info->cache_bytes = (uint64_t)properties.l2CacheSize;
    return SB_OK;
}

static void close_device(sb_device *device)
{
    (void)cudaDeviceSynchronize();
    cuda_close_staging(device);
    cuda_close_memory(device);
    if (device->start)
        (void)cudaEventDestroy(device->start);
    if (device->end)
        (void)cudaEventDestroy(device->end);
    if (device->stream)
        (void)cudaStreamDestroy(device->stream);
    (void)cudaFreeHost(device->gate);
    (void)cudaGetLastError();
    free(device);
}

static cudaError_t create_timer(sb_device *device)
{
    CUDA_TRY(cudaStreamCreateWithFlags(&device->stream, cudaStreamNonBlocking));
    CUDA_TRY(cudaEventCreate(&device->start));
    CUDA_TRY(cudaEventCreate(&device->end));
    CUDA_TRY(cudaHostAlloc((void **)&device->gate, sizeof *device->gate, cudaHostAllocMapped));
    *device->gate = (cuda_gate){.lifted = 1};
    return cuda_launch_blocker(device->gate, device->stream);
}

static cudaError_t create_resources(sb_device *device)
{
    CUDA_TRY(cudaSetDevice(device->handles.ordinal));
    CUDA_TRY(create_timer(device));
    CUDA_TRY(cuda_open_memory(device));
    CUDA_TRY(cuda_open_staging(device));
    device->handles.stream = device->stream;
    return cudaStreamSynchronize(device->stream);
}

static int find_architecture(int ordinal)
{
    int major = 0;
    int minor = 0;
    (void)cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, ordinal);
    (void)cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, ordinal);
    return 10 * major + minor;
}

static sb_status open_device(const sb_device_options *options, sb_device **opened,
                             sb_message *message)
{
    const int ordinal = (int)options->index;
    const int architecture = find_architecture(ordinal);
    if (architecture > 0 && architecture < OLDEST_ARCHITECTURE)
        return sb_fail(message, SB_UNSUPPORTED, "cuda device %d is sm_%d; sm_%d or later is needed",
                       ordinal, architecture, OLDEST_ARCHITECTURE);

    sb_device *device = calloc(1, sizeof *device);
    if (!device)
        return sb_fail(message, SB_OUT_OF_MEMORY, "out of host memory");
    device->handles = (sb_cuda_handles){SB_TABLE(sb_cuda_handles), .ordinal = ordinal};
    const cudaError_t error = create_resources(device);
    if (error != cudaSuccess) {
        close_device(device);
        return sb_fail(message, error == cudaErrorMemoryAllocation ? SB_OUT_OF_MEMORY : SB_ERROR,
                       "cannot open cuda device %d: %s", ordinal, cudaGetErrorString(error));
    }
    struct cudaDeviceProp properties;
    if (cudaGetDeviceProperties(&properties, ordinal) == cudaSuccess)
        device->monitor = nvidia_find_gpu(&properties.uuid);
    *opened = device;
    return SB_OK;
}

static const void *native_handles(sb_device *device)
{
    return &device->handles;
}

static uint32_t throttling(sb_device *device, sb_message *message)
{
    return nvidia_throttling(&device->monitor, message);
}

static const sb_backend backend = {
    SB_TABLE(sb_backend),
    .name = "cuda",
    .description = "NVIDIA GPUs through the CUDA runtime, timed by events",
    .count_devices = count_devices,
    .describe_device = describe_device,
    .open = open_device,
    .close = close_device,
    .native = native_handles,
    .allocate = cuda_allocate,
    .release = cuda_release,
    .upload = cuda_upload,
    .download = cuda_download,
    .copy = cuda_copy,
    .fill = cuda_fill,
    .read = cuda_read,
    .flush_cache = cuda_flush_cache,
    .time = cuda_time,
    .throttling = throttling,
    .allocate_guarded = cuda_allocate_guarded,
    .release_guarded = cuda_release_guarded,
    .protect = cuda_protect,
    .capture = cuda_capture,
    .replay = cuda_replay,
    .drop_capture = cuda_drop_capture,
};

const sb_plugin *sortbench_plugin(void)
{
    static const sb_backend *const backends[] = {&backend, NULL};
    static const sb_plugin plugin = {SB_TABLE(sb_plugin), .backends = backends};
    return &plugin;
}
