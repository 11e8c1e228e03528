// Offers the CUDA strategies through sortbench/cuda.h. The harness vouches for what it gives the
// plugin; here the caller's job is checked first.

#include "kernels/cuda/common/catalog.cuh"
#include "kernels/cuda/common/device_limits.cuh"
#include "kernels/cuda/include/sortbench/cuda.h"

#include <algorithm>
#include <cstring>
#include <iterator>

namespace sortbench {
namespace {

struct KeyType {
    sb_key_kind kind;
    uint32_t bytes;
    uint64_t infinity;
};

// In the order of sb_dtype.
constexpr KeyType kKeyTypes[] = {
    {SB_KEY_UNSIGNED, 1},          {SB_KEY_SIGNED, 1},
    {SB_KEY_UNSIGNED, 2},          {SB_KEY_SIGNED, 2},
    {SB_KEY_UNSIGNED, 4},          {SB_KEY_SIGNED, 4},
    {SB_KEY_UNSIGNED, 8},          {SB_KEY_SIGNED, 8},
    {SB_KEY_FLOAT, 2, 0x7c00},     {SB_KEY_FLOAT, 2, 0x7f80},
    {SB_KEY_FLOAT, 4, 0x7f800000}, {SB_KEY_FLOAT, 8, 0x7ff0000000000000},
};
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
    if (job.op > SB_OP_TOPK || job.dtype >= std::size(kKeyTypes))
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

void *out_values_of(const sb_cuda_job &job)
{
    return job.op == SB_OP_SORT    ? nullptr
           : job.op == SB_OP_PAIRS ? job.out_payload
                                   : job.out_indices;
}

const char *fault_in_memory(const sb_cuda_job &job, const sb_problem &problem, uint64_t needed)
{
    if ((!job.keys && problem.items > 0) || !job.out_keys ||
        (job.op != SB_OP_SORT && !out_values_of(job)) || (job.op == SB_OP_PAIRS && !job.payload) ||
        (job.ragged && !job.offsets))
        return "a buffer that this op needs is NULL";
    if (job.keys == job.out_keys || (job.op == SB_OP_PAIRS && job.payload == job.out_payload))
        return "the outputs must be apart from the inputs";
    if (needed > 0 && (!job.scratch || job.scratch_bytes < needed))
        return "the scratch is smaller than sb_cuda_scratch_bytes asks for";
    if (needed > 0 && reinterpret_cast<uintptr_t>(job.scratch) % 256 != 0)
        return "the scratch is not aligned to 256 bytes";
    return nullptr;
}

sb_problem problem_of(const sb_cuda_job &job)
{
    const bool is_topk = job.op == SB_OP_TOPK;
    sb_problem problem = {SB_PLUGIN_VERSION, sizeof problem, job.op, job.dtype};
    problem.key_kind = kKeyTypes[job.dtype].kind;
    problem.key_bytes = kKeyTypes[job.dtype].bytes;
    problem.key_infinity = kKeyTypes[job.dtype].infinity;
    problem.payload_bytes = job.op == SB_OP_PAIRS ? job.payload_bytes : 0;
    problem.index_bytes = is_topk || job.op == SB_OP_ARGSORT ? job.index_bytes : 0;
    problem.descending = job.descending != 0;
    problem.sorted = !(is_topk && job.unsorted);
    problem.ragged = job.ragged != 0;
    problem.threads = 1;
    problem.rows = job.rows;
    problem.n = job.n;
    problem.inner = job.inner;
    problem.k = is_topk ? job.k : job.n;
    problem.items = job.ragged ? job.items : job.rows * job.n * job.inner;
    problem.output_items = is_topk ? job.rows * job.k * job.inner : problem.items;
    return problem;
}

const Strategy *find_strategy(const sb_cuda_job &job)
{
    static const std::vector<NamedStrategy> sorts = sort_strategies();
    static const std::vector<NamedStrategy> selections = topk_strategies();
    const char *name = job.kernel ? job.kernel : "auto";
    name += std::strncmp(name, "cuda/", 5) == 0 ? 5 : 0;
    for (const NamedStrategy &named : job.op == SB_OP_TOPK ? selections : sorts) {
        if (std::strcmp(named.name, name) == 0)
            return &named.strategy;
    }
    return nullptr;
}

cudaError_t current_limits(DeviceLimits &limits)
{
    thread_local int known_device = -1;
    thread_local DeviceLimits known_limits;
    int device;
    SB_CUDA_TRY(cudaGetDevice(&device));
    if (device != known_device) {
        SB_CUDA_TRY(read_device_limits(limits));
        known_limits = limits;
        known_device = device;
    }
    limits = known_limits;
    return cudaSuccess;
}

struct Plan {
    const Strategy *strategy; // null when there is nothing to write
    Job job;
    uint64_t scratch_bytes;
};

sb_status make_plan(const sb_cuda_job &job, Plan &plan, sb_message *message)
{
    if (const char *fault = fault_in_shape(job))
        return report(message, SB_ERROR, fault);
    const Strategy *strategy = find_strategy(job);
    if (!strategy)
        return report(message, SB_UNSUPPORTED,
                      "no kernel of that name does this op; see `sortbench list kernels`");
    const sb_problem &problem = plan.job.problem = problem_of(job);
    if (problem.output_items == 0 || problem.rows == 0 || problem.k == 0)
        return SB_OK;

    if (const cudaError_t error = current_limits(plan.job.device))
        return report(message, error);
    if (const char *refusal = strategy->refusal ? strategy->refusal(plan.job) : nullptr)
        return report(message, SB_UNSUPPORTED, refusal);
    Scratch scratch = Scratch::counting();
    const cudaError_t error = strategy->run(plan.job, scratch);
    plan.strategy = strategy;
    plan.scratch_bytes = scratch.used();
    return report(message, error);
}

} // namespace
} // namespace sortbench

using namespace sortbench;

sb_status sb_cuda_scratch_bytes(const sb_cuda_job *job, uint64_t *bytes, sb_message *message)
{
    Plan plan = {};
    const sb_status status = make_plan(widened(job), plan, message);
    *bytes = plan.scratch_bytes;
    return status;
}

sb_status sb_cuda_enqueue(const sb_cuda_job *given, void *stream, sb_message *message)
{
    const sb_cuda_job job = widened(given);
    Plan plan = {};
    const sb_status status = make_plan(job, plan, message);
    if (status != SB_OK || !plan.strategy)
        return status;
    if (const char *fault = fault_in_memory(job, plan.job.problem, plan.scratch_bytes))
        return report(message, SB_ERROR, fault);

    plan.job.stream = static_cast<cudaStream_t>(stream);
    plan.job.keys = job.keys;
    plan.job.payload = job.op == SB_OP_PAIRS ? job.payload : nullptr;
    plan.job.offsets = job.ragged ? job.offsets : nullptr;
    plan.job.out_keys = job.out_keys;
    plan.job.out_values = out_values_of(job);
    Scratch scratch = Scratch::at(job.scratch);
    return report(message, plan.strategy->run(plan.job, scratch));
}
