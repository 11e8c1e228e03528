// Offers the CUDA strategies through sortbench/cuda.h. The harness vouches for what it gives the
// plugin; here the caller's job is checked first.

#include "kernels/cuda/common/catalog.cuh"
#include "kernels/cuda/common/runtime.cuh"
#include "kernels/cuda/include/sortbench/cuda.h"
#include "kernels/cuda/primitives/intrinsics.cuh"

#include <dtype_table.h>

#include <algorithm>
#include <cstring>

namespace sortbench {
namespace {

constexpr double kMostItems = 0x1p56;

sb_status report(sb_message *message, sb_status status, const char *cause)
{
    return message ? sb_fail(message, status, "%s", cause) : status;
}

sb_status report(sb_message *message, cudaError_t error)
{
    return error == cudaSuccess ? SB_OK : report(message, SB_ERROR, cudaGetErrorString(error));
}

// A caller built against an older header has a shorter job.
sb_cuda_job widened(const sb_cuda_job *given)
{
    sb_cuda_job job = {};
    if (given)
        std::memcpy(&job, given, std::min<size_t>(given->size, sizeof job));
    return job;
}

const char *fault_in_shape(const sb_cuda_job &job)
{
    const bool has_indices = job.op == SB_OP_ARGSORT || job.op == SB_OP_TOPK;
    const double longest = double(std::max({job.n, job.op == SB_OP_TOPK ? job.k : 0, uint64_t{1}}));
    if (job.version == 0 || job.version > SB_PLUGIN_VERSION)
        return "the job must start with SB_TABLE(sb_cuda_job), from this release or an earlier one";
    if (job.op > SB_OP_TOPK || job.dtype >= SB_DTYPE_COUNT)
        return "unknown op or dtype";
    if (job.inner == 0)
        return "inner must be 1 for contiguous rows, or more";
    if (job.op == SB_OP_PAIRS && job.payload_bytes != 4 && job.payload_bytes != 8)
        return "payload_bytes must be 4 or 8";
    if (has_indices && job.index_bytes != 4 && job.index_bytes != 8)
        return "index_bytes must be 4 or 8";
    if (has_indices && job.index_bytes == 4 && job.n > uint64_t{1} << 31)
        return "rows of over 2^31 keys need indices of 8 bytes";
    if (job.ragged && (job.inner != 1 || job.n > job.items))
        return "ragged rows need inner = 1, and n no more than items";
    if (job.op == SB_OP_TOPK && !job.ragged && job.k > job.n)
        return "k is more than n";
    if (double(job.rows) * longest * double(job.inner) > kMostItems ||
        (job.ragged && double(job.items) > kMostItems))
        return "the shape is over the limit of 2^56 elements";
    return nullptr;
}

const char *fault_in_padding(const sb_cuda_job &job)
{
    static constexpr sb_type kTypes[] = SB_DTYPE_TABLE;
    const bool is_topk = job.op == SB_OP_TOPK;
    const uint32_t width = 8 * kTypes[job.dtype].bytes;
    const uint32_t end_bit = job.end_bit ? job.end_bit : width;
    if (job.ragged && (job.stride || (job.out_stride && !is_topk)))
        return "ragged rows lie where their offsets say, and have no stride";
    if (job.stride && job.stride < job.n * job.inner)
        return "stride is below n x inner, so rows would overlap";
    if (job.out_stride && job.out_stride < (is_topk ? job.k : job.n) * job.inner)
        return "out_stride is below an output row's length, so rows would overlap";
    if (double(job.rows) * double(std::max(job.stride, job.out_stride)) > kMostItems)
        return "the strided rows are over the limit of 2^56 elements";
    if ((job.lengths || job.starts) && (job.ragged || job.inner != 1 || job.n > INT32_MAX))
        return "lengths and starts need inner = 1, n below 2^31, and rows that are not ragged";
    if (job.indices_only && !is_topk && job.op != SB_OP_ARGSORT)
        return "only argsort and top-k can write indices alone";
    if (job.in_index_order && !is_topk)
        return "only top-k can write in index order";
    if (job.begin_bit >= end_bit || end_bit > width)
        return "the bit range is empty, or reaches past the key";
    if (end_bit - job.begin_bit < width && kTypes[job.dtype].kind != SB_KEY_UNSIGNED)
        return "a bit range needs unsigned keys";
    return nullptr;
}

void *out_values_of(const sb_cuda_job &job)
{
    return job.op == SB_OP_SORT    ? nullptr
           : job.op == SB_OP_PAIRS ? job.out_payload
                                   : job.out_indices;
}

const char *fault_in_memory(const sb_cuda_job &job, const sb_problem &problem)
{
    if ((!job.keys && problem.items > 0) || (!job.out_keys && !job.indices_only) ||
        (job.op != SB_OP_SORT && !out_values_of(job)) || (job.op == SB_OP_PAIRS && !job.payload) ||
        (job.ragged && !job.offsets))
        return "a buffer that this op needs is NULL";
    const void *inputs[] = {job.keys, job.op == SB_OP_PAIRS ? job.payload : nullptr,
                            job.ragged ? job.offsets : nullptr, job.lengths, job.starts};
    const void *out_keys = job.indices_only ? nullptr : job.out_keys;
    const auto is_written = [&](const void *input) {
        return input && (input == out_keys || input == out_values_of(job));
    };
    if (out_keys == out_values_of(job) ||
        std::any_of(std::begin(inputs), std::end(inputs), is_written))
        return "the outputs must be apart from the inputs, and from each other";
    return nullptr;
}

sb_problem problem_of(const sb_cuda_job &job)
{
    const bool is_topk = job.op == SB_OP_TOPK;
    sb_problem problem = {SB_PLUGIN_VERSION, sizeof problem, job.op, job.dtype};
    problem.payload_bytes = job.op == SB_OP_PAIRS ? job.payload_bytes : 0;
    problem.index_bytes = is_topk || job.op == SB_OP_ARGSORT ? job.index_bytes : 0;
    problem.descending = job.descending != 0;
    problem.sorted = !(is_topk && (job.unsorted || job.in_index_order));
    problem.ragged = job.ragged != 0;
    problem.threads = 1;
    problem.rows = job.rows;
    problem.n = job.n;
    problem.inner = job.inner;
    problem.k = job.k;
    problem.items = job.items;
    problem.stride = job.stride;
    problem.out_stride = job.out_stride;
    problem.has_lengths = job.lengths != nullptr;
    problem.has_starts = job.starts != nullptr;
    problem.indices_only = job.indices_only != 0;
    problem.in_index_order = job.in_index_order != 0;
    problem.begin_bit = job.begin_bit;
    problem.end_bit = job.end_bit;
    complete_problem(problem);
    return problem;
}

// Leaves `strategy` null if there is nothing to write.
sb_status accept(const sb_cuda_job &given, cudaStream_t stream, const Strategy *&strategy, Job &job,
                 sb_message *message)
{
    if (const char *fault = fault_in_shape(given))
        return report(message, SB_ERROR, fault);
    if (const char *fault = fault_in_padding(given))
        return report(message, SB_ERROR, fault);
    const char *name = given.kernel ? given.kernel : "auto";
    const Strategy *named =
        find_strategy(std::strncmp(name, "cuda/", 5) == 0 ? name + 5 : name, given.op);
    if (!named)
        return report(message, SB_UNSUPPORTED,
                      "no kernel of that name does this op; see `sortbench list kernels`");
    job.problem = problem_of(given);
    if (!has_output(job.problem))
        return SB_OK;
    if (const cudaError_t error = read_limits(stream, job.device))
        return report(message, error);
    if (const char *refusal = named->refuses(job))
        return report(message, SB_UNSUPPORTED, refusal);
    strategy = named;
    return SB_OK;
}

// Scratch is sized with no stream, so for a context that is not known yet. It covers a ladder of
// smaller limits, powers of two of multiprocessors without clusters, and any context can run the
// plan for a rung below its own limits. This steps down one rung; false if there is none.
bool step_down(const Strategy &strategy, Job &job)
{
    DeviceLimits &limits = job.device;
    const int most = limits.multiprocessors - (limits.cluster_blocks > 1 ? 0 : 1);
    if (most == 0)
        return false;
    limits.multiprocessors = 1 << (bit_width(most) - 1);
    limits.cluster_blocks = 1;
    return !strategy.refuses(job);
}

uint64_t scratch_for_any_context(const Strategy &strategy, Job job)
{
    uint64_t bytes = strategy.scratch_bytes(job);
    while (step_down(strategy, job))
        bytes = std::max<uint64_t>(bytes, strategy.scratch_bytes(job));
    return bytes;
}

// Lowers the job's limits if the plan for its own context needs more scratch than the ladder does.
const char *fit_into_scratch(const sb_cuda_job &given, const Strategy &strategy, Job &job)
{
    const uint64_t room = given.scratch ? given.scratch_bytes : 0;
    uint64_t needed = strategy.scratch_bytes(job);
    uint64_t asked = 0;
    if (needed > room && sb_cuda_scratch_bytes(&given, &asked, nullptr) == SB_OK && asked <= room) {
        while (needed > room && step_down(strategy, job))
            needed = strategy.scratch_bytes(job);
    }
    if (needed > room)
        return "the scratch is smaller than sb_cuda_scratch_bytes asks for";
    const bool is_aligned = needed == 0 || reinterpret_cast<uintptr_t>(given.scratch) % 256 == 0;
    return is_aligned ? nullptr : "the scratch is not aligned to 256 bytes";
}

} // namespace
} // namespace sortbench

using namespace sortbench;

sb_status sb_cuda_scratch_bytes(const sb_cuda_job *given, uint64_t *bytes, sb_message *message)
{
    const Strategy *strategy = nullptr;
    Job job = {};
    const sb_status status = accept(widened(given), nullptr, strategy, job, message);
    *bytes = strategy ? scratch_for_any_context(*strategy, job) : 0;
    return status;
}

sb_status sb_cuda_enqueue(const sb_cuda_job *caller, void *handle, sb_message *message)
{
    const sb_cuda_job given = widened(caller);
    const auto stream = static_cast<cudaStream_t>(handle);
    const Strategy *strategy = nullptr;
    Job job = {};
    const sb_status status = accept(given, stream, strategy, job, message);
    if (!strategy)
        return status;
    if (const char *fault = fault_in_memory(given, job.problem))
        return report(message, SB_ERROR, fault);
    if (const char *fault = fit_into_scratch(given, *strategy, job))
        return report(message, SB_ERROR, fault);

    job.keys = given.keys;
    job.payload = given.op == SB_OP_PAIRS ? given.payload : nullptr;
    job.offsets = given.ragged ? given.offsets : nullptr;
    job.windows = {given.lengths, given.starts};
    job.out_keys = given.indices_only ? nullptr : given.out_keys;
    job.out_values = out_values_of(given);
    return report(message, enqueue(*strategy, job, given.scratch, stream));
}
