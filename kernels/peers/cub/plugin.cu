// The peers cuda/cub, cuda/cub-merge, cuda/cub-segmented and cuda/cub-segmented-radix.
#include "choice.cuh"
#include "indices.cuh"

#include "kernels/cuda/common/job.cuh"

#include <cub/version.cuh>

#include <string>

namespace sortbench::cub_peer {
namespace {

// A table's `data` is the one algorithm that it uses, or null for the fastest.
Algorithm algorithm_of(const sb_call &call)
{
    return call.data ? *static_cast<const Algorithm *>(call.data) : choose_algorithm(*call.problem);
}

sb_status report(cudaError_t error, sb_message *message)
{
    if (error == cudaSuccess)
        return SB_OK;
    (void)cudaGetLastError();
    return sb_fail(message, SB_ERROR, "CUB: %s", cudaGetErrorString(error));
}

sb_status open(sb_call *, sb_message *message)
{
    const cudaError_t error = load_index_kernels();
    if (error == cudaSuccess)
        return SB_OK;
    (void)cudaGetLastError();
    return sb_fail(message, SB_UNSUPPORTED,
                   "%s: build on this machine, or add its GPU to CMAKE_CUDA_ARCHITECTURES",
                   cudaGetErrorString(error));
}

const char *refusal(const sb_call &call, Algorithm algorithm)
{
    const sb_problem &problem = *call.problem;
    if (problem.inner > 1)
        return "CUB orders contiguous rows only, and inner is above 1";
    if (!compiled_calls[kRadixSort][problem.dtype])
        return "this dtype was not compiled: add it to the CMake option SORTBENCH_CUB_DTYPES";
    if (problem.op == SB_OP_TOPK && call.data)
        return "this CUB call has no top-k: use cuda/cub";
    if (problem.op == SB_OP_TOPK && !compiled_calls[kTopK][problem.dtype])
        return "CUB has top-k from CCCL 3.2 on: point the CMake option SORTBENCH_CCCL_DIR at one";
    if (problem.op == SB_OP_TOPK && needed_capabilities(problem))
        return "its top-k takes no padded calls";
    if (takes_one_row(algorithm) ? problem.ragged || has_windows(problem)
                                 : has_unlike_strides(problem))
        return "ragged rows and windows need a segmented sort, which has one stride for input and "
               "output";
    if (algorithm == kSegmentedSort && has_bit_range(problem))
        return "DeviceSegmentedSort takes no bit range";
    if (algorithm == kMergeSort && !compiled_calls[algorithm][problem.dtype])
        return "CUB's merge sort was not compiled for this dtype: add it to the CMake option "
               "SORTBENCH_CUB_MERGE_DTYPES";
    if (!compiled_calls[algorithm][problem.dtype])
        return "CUB's segmented sorts were not compiled for this dtype: add it to the CMake option "
               "SORTBENCH_CUB_SEGMENTED_DTYPES";
    const uint64_t most_items = takes_one_row(algorithm) ? UINT32_MAX : INT32_MAX;
    if (std::max({problem.items, problem.output_items, problem.rows}) > most_items)
        return "CUB is compiled with 32-bit offsets, and the case has too many items for them";
    return nullptr;
}

sb_status supports(sb_call *call, sb_message *message)
{
    const Algorithm algorithm = algorithm_of(*call);
    if (const char *reason = refusal(*call, algorithm))
        return sb_fail(message, SB_UNSUPPORTED, "%s", reason);
    call->traits = traits_of(algorithm, *call->problem);
    return SB_OK;
}

Arguments arguments_of(const sb_call &call)
{
    const sb_problem &problem = *call.problem;
    Arguments arguments{};
    arguments.keys = call.keys.data;
    arguments.out_keys = call.out_keys.data;
    arguments.values = call.payload.data;
    arguments.out_values = problem.index_bytes ? call.out_indices.data : call.out_payload.data;
    arguments.value_bytes = problem.index_bytes + problem.payload_bytes;
    arguments.descending = problem.descending != 0;
    arguments.items = uint32_t(problem.items);
    arguments.rows = int(problem.rows);
    arguments.n = uint32_t(problem.n);
    arguments.k = uint32_t(problem.k);
    arguments.row_start = {static_cast<const int64_t *>(call.offsets.data), int(problem.stride)};
    arguments.windows = {static_cast<const int32_t *>(call.lengths.data),
                         static_cast<const int32_t *>(call.starts.data)};
    arguments.begin_bit = int(problem.begin_bit);
    arguments.end_bit = int(problem.end_bit);
    arguments.key_kind = problem.key_kind;
    arguments.stream = cudaStream_t(static_cast<const sb_cuda_handles *>(call.native)->stream);
    return arguments;
}

template <class Pointer>
void advance(Pointer *&pointer, size_t bytes)
{
    if (pointer)
        pointer = const_cast<char *>(static_cast<const char *>(pointer)) + bytes;
}

cudaError_t call_for_each_row(Call cub_call, Arguments arguments, const sb_problem &problem)
{
    for (int row = 0; row < arguments.rows; row++) {
        SB_CUDA_TRY(cub_call(arguments));
        advance(arguments.keys, problem.key_bytes * problem.stride);
        advance(arguments.values, arguments.value_bytes * problem.stride);
        advance(arguments.out_keys, problem.key_bytes * problem.out_stride);
        advance(arguments.out_values, arguments.value_bytes * problem.out_stride);
    }
    return cudaSuccess;
}

// Sizes the scratch or runs the case. An argsort is a sort of pairs whose payload counts up, and
// a top-k that no selecting call fits is the start of each row's argsort.
cudaError_t run(const sb_call &call, Scratch &scratch)
{
    const sb_problem &problem = *call.problem;
    const Algorithm algorithm = algorithm_of(call);
    const Call cub_call = compiled_calls[algorithm][problem.dtype];
    const bool numbers = problem.index_bytes && !selects(algorithm);
    const bool cuts = numbers && problem.op == SB_OP_TOPK;

    Arguments arguments = arguments_of(call);
    char *indices = numbers ? scratch.take<char>(problem.items * problem.index_bytes) : nullptr;
    if (numbers)
        arguments.values = indices;
    if (problem.indices_only)
        arguments.out_keys = scratch.take<char>(problem.output_items * problem.key_bytes);
    if (cuts) {
        arguments.out_keys = scratch.take<char>(problem.items * problem.key_bytes);
        arguments.out_values = scratch.take<char>(problem.items * problem.index_bytes);
    }
    if (scratch.sizing()) {
        SB_CUDA_TRY(cub_call(arguments));
        scratch.take<char>(arguments.temporary_bytes + 1);
        return cudaSuccess;
    }
    arguments.temporary_bytes = call.scratch.bytes - scratch.used();
    arguments.temporary = scratch.take<char>(arguments.temporary_bytes);

    if (numbers)
        SB_CUDA_TRY(number_items(arguments, indices));
    SB_CUDA_TRY(takes_one_row(algorithm) ? call_for_each_row(cub_call, arguments, problem)
                                         : cub_call(arguments));
    return cuts ? cut_rows(arguments, problem.key_bytes, call.out_keys.data, call.out_indices.data)
                : cudaSuccess;
}

bool has_keys_to_move(const sb_problem &problem)
{
    // With a stride, even rows of no outputs take room.
    return problem.output_items > 0 && problem.n > 0 && problem.rows > 0 && problem.inner > 0 &&
           problem.k > 0;
}

sb_status scratch_bytes(const sb_call *call, uint64_t *bytes, sb_message *message)
{
    Scratch scratch = Scratch::counting();
    const cudaError_t error = has_keys_to_move(*call->problem) ? run(*call, scratch) : cudaSuccess;
    *bytes = scratch.used();
    return report(error, message);
}

// The calls that follow leave the rest of a short row as it was.
cudaError_t pad_short_rows(const sb_call &call)
{
    const sb_problem &problem = *call.problem;
    if (problem.op != SB_OP_TOPK || !problem.ragged || problem.output_items == 0)
        return cudaSuccess;
    return cudaMemsetAsync(call.out_indices.data, 0xff, problem.output_items * problem.index_bytes,
                           arguments_of(call).stream);
}

sb_status enqueue(const sb_call *call, sb_message *message)
{
    cudaError_t error = pad_short_rows(*call);
    Scratch scratch = Scratch::at(call->scratch.data);
    if (error == cudaSuccess && has_keys_to_move(*call->problem))
        error = run(*call, scratch);
    return report(error, message);
}

sb_kernel describe(const char *name, const char *description, const Algorithm *only)
{
    static const std::string library = "CCCL " + std::to_string(CUB_MAJOR_VERSION) + "." +
                                       std::to_string(CUB_MINOR_VERSION) + "." +
                                       std::to_string(CUB_SUBMINOR_VERSION);
    static const uint64_t thresholds[] = {kMostRowsWithoutSynchronising, kShortestRadixRow, 0};
    sb_kernel kernel{SB_PLUGIN_VERSION, sizeof(sb_kernel), "cuda", name, description};
    kernel.library = library.c_str();
    kernel.flags = SB_KERNEL_PEER;
    kernel.traits = traits_of(only ? *only : kRadixSort, sb_problem{});
    kernel.thresholds = thresholds;
    kernel.data = only;
    kernel.capabilities = kEveryCapability;
    kernel.open = open;
    kernel.supports = supports;
    kernel.scratch_bytes = scratch_bytes;
    kernel.enqueue = enqueue;
    return kernel;
}

} // namespace
} // namespace sortbench::cub_peer

const sb_plugin *sortbench_plugin(void)
{
    using namespace sortbench::cub_peer;
    static const Algorithm only[] = {kSegmentedSort, kSegmentedRadixSort, kMergeSort};
    static const sb_kernel tables[] = {
        describe("cub", "The fastest fitting CUB call for the case", nullptr),
        describe("cub-segmented", "cub::DeviceSegmentedSort, for any shape", &only[0]),
        describe("cub-segmented-radix", "cub::DeviceSegmentedRadixSort, for any shape", &only[1]),
        describe("cub-merge", "cub::DeviceMergeSort on each row", &only[2]),
    };
    static const sb_kernel *const kernels[] = {&tables[0], &tables[1], &tables[2], &tables[3],
                                               nullptr};
    static const sb_plugin plugin{SB_PLUGIN_VERSION, sizeof(sb_plugin), kernels, nullptr};
    return &plugin;
}
