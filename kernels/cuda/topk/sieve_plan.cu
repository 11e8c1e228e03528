// Chooses the sieve's levels, block size and shares for a job.

#include "kernels/cuda/topk/sieve.cuh"
#include "kernels/cuda/topk/strategies.cuh"

#include <cmath>

namespace sortbench::topk {
namespace {

constexpr uint64_t kLargestK = 8192;
constexpr size_t kStaticSharedBytes = 2048;

uint32_t list_capacity(uint64_t winners, uint64_t n)
{
    return uint32_t(divide_up<uint64_t>(std::min(winners + winners / 2 + 48, n + 1), 2) * 2);
}

} // namespace

SievePlan plan_sieve(const Job &job)
{
    const sb_problem &problem = job.problem;
    const uint64_t lines = line_count(problem);
    const uint64_t k = most_winners(problem);
    const uint64_t n = problem.n;
    const uint64_t vector_keys = 16 / problem.key_bytes;
    const uint64_t processors = job.device.multiprocessors;
    SievePlan plan = {};
    plan.capacity = list_capacity(k, n);
    plan.shares = 1;
    uint64_t top = n;
    const uint64_t groups_wanted =
        std::max<uint64_t>(std::min<uint64_t>(std::sqrt(double(n) * k), 8192), 6 * (k + 2));
    const bool split = (lines < processors && n * problem.key_bytes > 65536) ||
                       (problem.inner > 1 && n > 64) || n > 32 * vector_keys * 8192;
    if (split) {
        while (plan.pyramid.levels < kMostLevels && top > 2 * groups_wanted &&
               top / vector_keys >= 3 * (k + 2)) {
            const int shift = std::min(log2_up(divide_up(top, vector_keys * groups_wanted)), 5);
            plan.pyramid.group_shifts[plan.pyramid.levels++] = shift;
            top = divide_up(top, vector_keys << shift) + 2;
        }
        plan.longest_top = uint32_t(top);
        if (plan.pyramid.levels > 0 && (k * vector_keys << plan.pyramid.group_shifts[0]) > 65536)
            plan.shares = uint32_t(std::clamp<uint64_t>(processors / lines, 1, 32));
    }
    if (plan.pyramid.levels == 0 || problem.ragged)
        plan.shared_groups = uint32_t(
            divide_up<uint64_t>(std::max(groups_wanted, top / (32 * vector_keys) + 2), 16) * 16);
    const uint64_t work = std::max(k / 4, top / vector_keys / (lines < 4 * processors ? 2 : 32));
    plan.threads = 1 << log2_up(std::clamp<uint64_t>(work, 32, lines <= processors ? 1024 : 512));
    return plan;
}

const char *sieve_refusal(const Job &job)
{
    if (most_winners(job.problem) > kLargestK)
        return "k is above 8192";
    if (line_count(job.problem) > INT32_MAX)
        return "there are 2^31 rows or more";
    if (const char *refusal = row_length_refusal(job))
        return refusal;
    const size_t bytes = plan_sieve(job).shared_bytes(job.problem.key_bytes) + kStaticSharedBytes;
    return bytes > size_t(job.device.shared_bytes_per_block) ? "k is too large for shared memory"
                                                             : nullptr;
}

cudaError_t run_sieve(const Job &job, Scratch &scratch)
{
    return run_sieve_plan(job, scratch, plan_sieve(job));
}

} // namespace sortbench::topk
