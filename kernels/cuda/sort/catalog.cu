// The sorts by name, and what each refuses when it is asked for by name.
#include "kernels/cuda/common/catalog.cuh"
#include "kernels/cuda/sort/look_back.cuh"
#include "kernels/cuda/sort/steps.cuh"

namespace sortbench {
namespace {

using namespace sorting;

// Beyond this, the tally's quadratic work would take far too long.
constexpr uint64_t kTallyLimit = 1 << 17;

// However short, a row takes a table of counters in the scratch of these.
constexpr uint64_t kMostCountedRows = 256;
constexpr uint64_t kMostGridGroupRows = 1 << 14;

template <SortFunction Sort>
void along_rows(const Job &job, Plan &plan)
{
    sort_along_rows(job, plan, Sort);
}

uint64_t all_rows(const Job &job)
{
    return job.problem.rows * job.problem.inner;
}

const char *warp_refusal(const Job &job)
{
    const bool fits = !job.problem.ragged && job.problem.n <= kLongestWarpRow;
    return fits ? nullptr : "it sorts rows of one length, up to 256";
}

const char *tally_refusal(const Job &job)
{
    const bool fits = !job.problem.ragged && key_count(job.problem) <= kTallyLimit;
    return fits ? nullptr : "it takes rows of one length, and up to 2^17 keys in all";
}

const char *grid_group_refusal(const Job &job)
{
    if (job.problem.n > longest_grid_group_row(job))
        return "a row must fit the shared memory of all multiprocessors together";
    return all_rows(job) > kMostGridGroupRows ? "it takes at most 16384 rows" : nullptr;
}

const char *counting_refusal(const Job &job)
{
    const sb_problem &problem = job.problem;
    if (problem.op != SB_OP_SORT || problem.key_bytes > 2)
        return "it takes 8- and 16-bit keys without values";
    if (problem.ragged || all_rows(job) > kMostCountedRows)
        return "it takes at most 256 rows, all of one length";
    return problem.n > UINT32_MAX ? "its rows must be shorter than 2^32" : nullptr;
}

const char *bitonic_refusal(const Job &job)
{
    return job.problem.n > UINT32_MAX ? "its rows must be shorter than 2^32" : nullptr;
}

const char *block_refusal(const Job &job)
{
    if (job.problem.n > longest_block_row(job))
        return "a row must fit one block's shared memory: 17408 keys at most, fewer on small GPUs";
    return job.problem.ragged && job.problem.rows > UINT32_MAX ? "it takes under 2^32 ragged rows"
                                                               : nullptr;
}

const char *hybrid_refusal(const Job &job)
{
    const sb_problem &problem = job.problem;
    if (problem.key_bytes < 4)
        return "it takes 32- and 64-bit keys";
    if (problem.ragged || all_rows(job) > kMostHybridRows)
        return "it takes at most 32 rows, all of one length";
    return problem.n >= kNarrowStateLimit ? "its rows must be shorter than 2^30" : nullptr;
}

const char *sample_refusal(const Job &job)
{
    Job rows = job;
    rows.problem.rows = std::max<uint64_t>(all_rows(job), 1);
    rows.problem.n = std::max<uint64_t>(job.problem.n, 1);
    return fits_sample_sort(rows)
               ? nullptr
               : "it takes 32- and 64-bit keys, in rows of one length up to some tens of millions";
}

const char *ragged_refusal(const Job &job)
{
    const bool fits = job.problem.ragged && job.problem.rows <= UINT32_MAX;
    return fits ? nullptr : "it takes ragged rows, under 2^32 of them";
}

} // namespace

const std::vector<Strategy> &sort_strategies()
{
    static const std::vector<Strategy> strategies = {
        {"auto", "picks a sort by shape", auto_sort, nullptr, kEveryCapability},
        {"warp", "a network in registers, for rows of up to 256", along_rows<warp_rows>,
         warp_refusal, kEveryCapability},
        {"tally", "each key counts those before it", along_rows<tally_rows>, tally_refusal,
         kEveryCapability},
        {"block", "interpolation sort of short rows on chip", along_rows<block_rows<>>,
         block_refusal, kEveryCapability},
        {"team", "blocks hold a row together, and partition it or sort it by bytes",
         along_rows<grid_group_all_rows>, grid_group_refusal, kEveryCapability},
        {"counting", "counts 8- and 16-bit keys without values", along_rows<count_rows>,
         counting_refusal, kEveryCapability & ~SB_TAKES_BIT_RANGE},
        {"hybrid", "partitions from the top bits, then sorts each bucket on chip",
         along_rows<hybrid_rows>, hybrid_refusal, kEveryCapability},
        {"sample", "splits by a sorted sample, then gathers and sorts each bucket on chip",
         along_rows<sample_rows>, sample_refusal, kEveryCapability},
        {"radix", "stable 8-bit LSD radix sort", radix_sort, nullptr, kEveryCapability},
        {"merge", "merge sort of short rows on chip", along_rows<block_rows<BlockMethod::kMerging>>,
         block_refusal},
        {"bitonic", "bitonic sorting network", along_rows<bitonic_rows>, bitonic_refusal},
        {"ragged", "gives each ragged row to the sort for its length", ragged_rows, ragged_refusal},
    };
    return strategies;
}

} // namespace sortbench
