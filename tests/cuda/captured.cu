// Finds the largest key of each window. Each of these is right until it is captured in a graph.
#include <sortbench/plugin.h>

enum class Lengths { kOnDevice, kCopiedToHost, kAwaited };

__global__ void find_largest(const uint32_t *keys, int32_t n, const int32_t *length_on_device,
                             int32_t length_from_host, uint32_t *largest, int32_t *index)
{
    const int32_t length = min(length_on_device ? *length_on_device : length_from_host, n);
    *index = -1;
    for (int32_t i = 0; i < length; i++) {
        if (i == 0 || keys[i] > *largest) {
            *largest = keys[i];
            *index = i;
        }
    }
}

static sb_status supports(sb_call *call, sb_message *message)
{
    const sb_problem &problem = *call->problem;
    if (problem.op != SB_OP_TOPK || problem.dtype != SB_U32 || !problem.descending ||
        !problem.has_lengths || problem.rows != 1 || problem.k != 1 || problem.n > 4096 ||
        problem.index_bytes != 4)
        return sb_fail(message, SB_UNSUPPORTED, "it takes one short window of u32 keys, and k = 1");
    return SB_OK;
}

static sb_status open_side_stream(sb_call *call, sb_message *)
{
    cudaStream_t stream = nullptr;
    const cudaError_t error = cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    call->device_state = stream;
    return error == cudaSuccess ? SB_OK : SB_ERROR;
}

template <Lengths kLengths>
static sb_status enqueue(const sb_call *call, sb_message *message)
{
    const auto stream =
        static_cast<cudaStream_t>(static_cast<const sb_cuda_handles *>(call->native)->stream);
    const auto *lengths = static_cast<const int32_t *>(call->lengths.data);
    int32_t length = 0;
    // A copy to pageable memory returns only once it is done, and a side stream is not captured.
    if (kLengths == Lengths::kCopiedToHost)
        cudaMemcpyAsync(&length, lengths, sizeof length, cudaMemcpyDeviceToHost,
                        static_cast<cudaStream_t>(call->device_state));
    if (kLengths == Lengths::kAwaited)
        cudaStreamSynchronize(stream);
    find_largest<<<1, 1, 0, stream>>>(static_cast<const uint32_t *>(call->keys.data),
                                      static_cast<int32_t>(call->problem->n),
                                      kLengths == Lengths::kCopiedToHost ? nullptr : lengths,
                                      length, static_cast<uint32_t *>(call->out_keys.data),
                                      static_cast<int32_t *>(call->out_indices.data));
    const cudaError_t error = cudaGetLastError();
    return error == cudaSuccess ? SB_OK
                                : sb_fail(message, SB_ERROR, "%s", cudaGetErrorString(error));
}

template <Lengths kLengths>
static const sb_kernel *table(const char *name)
{
    static const sb_kernel kernel = {SB_TABLE(sb_kernel),
                                     .backend = "cuda",
                                     .name = name,
                                     .traits = {.flags = SB_CAPTURABLE},
                                     .open = open_side_stream,
                                     .supports = supports,
                                     .enqueue = enqueue<kLengths>,
                                     .capabilities = SB_TAKES_LENGTHS};
    return &kernel;
}

const sb_plugin *sortbench_plugin(void)
{
    static const sb_kernel *const kernels[] = {
        table<Lengths::kOnDevice>("captured/right"),
        table<Lengths::kCopiedToHost>("captured/lengths-on-host"),
        table<Lengths::kAwaited>("captured/waits"), nullptr};
    static const sb_plugin plugin = {SB_TABLE(sb_plugin), .kernels = kernels};
    return &plugin;
}
