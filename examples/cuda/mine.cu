// cuda/mine: sorts short rows of u32 keys. Each thread counts the keys that go before its own.
#include <sortbench/plugin.h>

constexpr unsigned kLongestRow = 256;

__global__ void rank_sort(const uint32_t *keys, uint32_t *sorted, uint32_t flip)
{
    __shared__ uint32_t row[kLongestRow];
    const size_t start = size_t{blockIdx.x} * blockDim.x;
    const uint32_t key = keys[start + threadIdx.x] ^ flip;
    row[threadIdx.x] = key;
    __syncthreads();

    unsigned rank = 0;
    for (unsigned other = 0; other < blockDim.x; other++)
        rank += row[other] < key || (row[other] == key && other < threadIdx.x);
    sorted[start + rank] = key ^ flip;
}

static sb_status supports(sb_call *call, sb_message *message)
{
    const sb_problem &problem = *call->problem;
    if (problem.op != SB_OP_SORT || problem.dtype != SB_U32 || problem.ragged || problem.inner != 1)
        return sb_fail(message, SB_UNSUPPORTED, "it only sorts dense rows of u32 keys");
    if (problem.n > kLongestRow || problem.rows > INT32_MAX)
        return sb_fail(message, SB_UNSUPPORTED, "it takes under 2^31 rows of up to 256 keys");
    return SB_OK;
}

static sb_status enqueue(const sb_call *call, sb_message *message)
{
    const sb_problem &problem = *call->problem;
    const auto *cuda = static_cast<const sb_cuda_handles *>(call->native);
    if (problem.items == 0)
        return SB_OK;
    rank_sort<<<problem.rows, problem.n, 0, static_cast<cudaStream_t>(cuda->stream)>>>(
        static_cast<const uint32_t *>(call->keys.data),
        static_cast<uint32_t *>(call->out_keys.data), problem.descending ? UINT32_MAX : 0);
    const cudaError_t error = cudaGetLastError();
    return error ? sb_fail(message, SB_ERROR, "%s", cudaGetErrorString(error)) : SB_OK;
}

const sb_plugin *sortbench_plugin(void)
{
    static const uint64_t thresholds[] = {kLongestRow, 0};
    static const sb_kernel mine = {
        SB_TABLE(sb_kernel),      .backend = "cuda",
        .name = "mine",           .description = "a block for each row, ranking by counting",
        .thresholds = thresholds, .supports = supports,
        .enqueue = enqueue,
    };
    static const sb_kernel *const kernels[] = {&mine, nullptr};
    static const sb_plugin plugin = {SB_TABLE(sb_plugin), .kernels = kernels};
    return &plugin;
}
