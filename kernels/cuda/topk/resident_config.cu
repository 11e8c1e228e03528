// Chooses the block size and the cluster size of cuda/resident. The limits are in tuning.cuh.

#include "kernels/cuda/topk/resident.cuh"

#include <cmath>

namespace sortbench::topk {
namespace {

constexpr uint64_t kFewestThreads = kTradingWarps * kLanes;

ResidentConfig lay_out(const Job &job, int threads_shift, int shares_shift)
{
    const uint32_t threads = 1u << threads_shift;
    const uint32_t bins = std::min(threads * kResidentThreadBins, kMostResidentBins);
    const uint64_t k = most_winners(job.problem);
    const bool is_sorted = job.problem.sorted;
    const uint64_t all_threads = threads << shares_shift;
    ResidentConfig config = {
        {threads_shift, shares_shift, log2_up(bins), is_sorted, job.problem.in_index_order != 0},
        is_sorted && k * k > kMostSortingPairs * all_threads,
        uint32_t(std::sqrt(kMostUndecidedPairs * all_threads))};

    const uint64_t listed = (is_sorted ? k : 0) + config.most_undecided;
    const uint64_t list_bytes = (listed + 4) * sizeof(Candidate<uint32_t>);
    const uint64_t indices = is_sorted ? 0 : std::min<uint64_t>(k, threads * kResidentKeys);
    uint64_t bytes = sizeof(ResidentShared) + (bins + 4) * sizeof(uint32_t);
    const auto take = [&](uint64_t count) {
        const uint64_t at = bytes;
        bytes += divide_up<uint64_t>(count, 16) * 16;
        return uint32_t(at);
    };
    config.marks_at = take(job.problem.in_index_order ? (threads + 1) * sizeof(uint32_t) : 0);
    config.list_at = take(list_bytes);
    config.spare_at = take(config.sorts_by_bins ? list_bytes : indices * sizeof(uint32_t));
    config.splitters_at =
        take(config.sorts_by_bins ? kMostSplitters * sizeof(Candidate<uint32_t>) : 0);
    config.tables_at = take(shares_shift > 0 ? sizeof(ShareTables) : 0);
    config.joined_at = take(shares_shift > 0 ? list_bytes : 0);
    config.shared_bytes = uint32_t(bytes);
    return bytes + kStaticSharedBytes <= uint64_t(job.device.shared_bytes_per_block)
               ? config
               : ResidentConfig{};
}

// As many blocks as can run at once and have enough to do. 0 if one block is quicker.
int wanted_shares_shift(const Job &job)
{
    const sb_problem &problem = job.problem;
    const uint64_t segments = std::max<uint64_t>(segment_count(problem), 1);
    const uint64_t room = kMostClusteredBlocks.on(job.device) / segments;
    const uint64_t work =
        problem.n + most_winners(problem) * kResidentWinnerKeys[problem.sorted != 0];
    bool repays = segments <= kMostResidentClusters.on(job.device);
    if (problem.sorted && problem.k > kLargestBusySortedShareK)
        repays = problem.n > kLongestLoneResident && room >= kMostResidentShares;
    else if (problem.n <= kLongestLoneResident)
        repays = work > kLeastSharedResidentWork && room >= kFewestResidentShares;
    const uint64_t shares = std::clamp<uint64_t>(std::min(room, work / kLeastResidentShareWork),
                                                 kFewestResidentShares, kMostResidentShares);
    return repays ? bit_width(shares) - 1 : 0;
}

// Small blocks waste least on a full device, and large ones are quickest on an idle one.
int wanted_threads_shift(const Job &job, int shares_shift)
{
    const sb_problem &problem = job.problem;
    const uint64_t waves =
        divide_up<uint64_t>(segment_count(problem) << shares_shift, job.device.multiprocessors);
    const ResidentLoad load = kResidentLoads[waves <= 1 ? 0 : waves <= kFewResidentWaves ? 1 : 2];
    const uint64_t keys = shares_shift > 0 || has_windows(problem)
                              ? std::max(load.keys, kFewestSharedThreadKeys)
                              : load.keys;
    const uint64_t for_keys = std::min(problem.n / keys >> shares_shift, load.most_threads);
    const uint64_t for_winners =
        most_winners(problem) / (problem.sorted ? load.sorted_winners : load.winners) >>
        shares_shift;
    return log2_up(std::clamp<uint64_t>(std::max(for_keys, for_winners),
                                        shares_shift > 0 ? 2 * kFewestThreads : kFewestThreads,
                                        waves <= 1 ? kMostThreads : kMostThreads / 2));
}

} // namespace

ResidentConfig configure_resident(const Job &job)
{
    const uint64_t most_shares =
        job.problem.in_index_order
            ? 1
            : std::min<uint64_t>(job.device.cluster_blocks, kMostResidentShares);
    const int most_shift = most_shares < kFewestResidentShares ? 0 : bit_width(most_shares) - 1;
    const int needed = log2_up(divide_up<uint64_t>(job.problem.n, kResidentKeys));
    int shares_shift = std::min(wanted_shares_shift(job), most_shift);
    // Blocks of the largest size are slower in a cluster, since no two share a multiprocessor.
    if (shares_shift > 0 || needed > log2_up(kMostThreads))
        shares_shift = std::min(std::max({shares_shift, needed - log2_up(kMostThreads / 2),
                                          log2_up(kFewestResidentShares)}),
                                most_shift);
    const int threads_shift =
        std::max(wanted_threads_shift(job, shares_shift), needed - shares_shift);
    return threads_shift > log2_up(kMostThreads) ? ResidentConfig{}
                                                 : lay_out(job, threads_shift, shares_shift);
}

} // namespace sortbench::topk
