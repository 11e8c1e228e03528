// `auto` takes the first rule that suits the job and whose strategy does not refuse it. The limits
// are in tuning.cuh. The strategies are listed by name at the end.

#include "kernels/cuda/common/catalog.cuh"
#include "kernels/cuda/topk/filter.cuh"
#include "kernels/cuda/topk/resident.cuh"
#include "kernels/cuda/topk/strategies.cuh"

namespace sortbench::topk {
namespace {

// The network's work for each key grows with k; the others' work for each segment does.
bool is_short_for_its_k(const sb_problem &problem, uint64_t busy_keys)
{
    const uint64_t k = most_winners(problem);
    const bool is_narrow = problem.key_bytes <= 2;
    if (k <= kLanes) {
        const uint64_t warp_lanes = 1 << log2_up(std::max<uint64_t>(k, 4));
        return problem.n <= warp_lanes * (is_narrow || problem.ragged ? kNarrowNetworkKeysPerLane
                                                                      : kNetworkKeysPerLane);
    }
    if (problem.inner > 1 && k > kLargestStridedNetworkK && key_count(problem) >= busy_keys)
        return false;
    if (!is_narrow || key_count(problem) < busy_keys / 2)
        return problem.n <= kLongestNetworkSegment;
    return problem.n <= longest_narrow_network_segment(k);
}

// It takes a whole warp for a segment, however short.
bool suits_tournament(const Job &job)
{
    const sb_problem &problem = job.problem;
    if (problem.n <= kLongestNetworkTournament)
        return segment_count(problem) <= kMostTinyTournaments.on(job.device);
    if (problem.k <= (problem.key_bytes == 2 ? 8 : 1) &&
        typical_length(problem) >= kShortestBusyTournament)
        return true;
    const uint64_t warp_keys = std::max(problem.n, kFewestTournamentKeys);
    // Its work on 4-byte keys grows fastest with k.
    const uint64_t weight = problem.key_bytes == 2 ? 1
                            : problem.k <= 2       ? 2
                            : problem.k <= 8       ? 4
                                                   : 8;
    return segment_count(problem) * warp_keys * weight <= kMostTournamentKeys.on(job.device);
}

// Whether two of resident's blocks share a multiprocessor.
bool go_in_pairs(ResidentShape shape)
{
    return 1 << shape.threads_shift < kMostThreads;
}

// The filter is quicker once resident's clusters do not all run at once.
bool suits_unsorted_clusters(const Job &job, ResidentShape shape)
{
    const sb_problem &problem = job.problem;
    const uint64_t k = most_winners(problem);
    const uint64_t segments = segment_count(problem);
    const bool is_one_wave =
        go_in_pairs(shape) ? segments << log2_up(problem.n) <= kMostResidentSlots.on(job.device)
                           : segments << shape.shares_shift <= kMostClusteredBlocks.on(job.device);
    return (is_one_wave && (k >= kLargeResidentK ||
                            key_count(problem) <= kMostUnsortedSharedKeys.on(job.device))) ||
           problem.n <= kClusterKeysPerWinner * k || kFilter.refuses(job);
}

bool suits_unsorted_blocks(const Job &job, ResidentShape shape)
{
    const sb_problem &problem = job.problem;
    const uint64_t k = most_winners(problem);
    const uint64_t waves = divide_up<uint64_t>(segment_count(problem), job.device.multiprocessors);
    if (go_in_pairs(shape))
        return k >= kLargeResidentK || waves <= kMostPairedResidentWaves;
    return problem.n <= longest_unsorted_resident(waves, k);
}

bool suits_resident(const Job &job)
{
    const sb_problem &problem = job.problem;
    const uint64_t k = most_winners(problem);
    const uint64_t segments = segment_count(problem);
    if (problem.n < kShortestResident || problem.n > kUnevenFilterRatio * typical_length(problem))
        return false;
    if (problem.n <= kLongestShortSegment && k <= kLanes)
        return false;
    if (problem.sorted &&
        (k > kLargestSortedResidentK || (2 * k > problem.n && problem.n > kLongestBusyResident)))
        return false;
    if (problem.n <= kLongestBusyResident)
        return true;

    const ResidentShape shape = configure_resident(job).shape;
    if (!problem.sorted)
        return shape.shares_shift > 0 ? suits_unsorted_clusters(job, shape)
                                      : suits_unsorted_blocks(job, shape);
    if (shape.shares_shift > 0)
        return key_count(problem) <= kMostSharedResidentKeys.on(job.device);
    return problem.n <= kResidentKeysPerWinner * k ||
           segments <= uint64_t(job.device.multiprocessors) ||
           (go_in_pairs(shape) &&
            key_count(problem) <= kMostPairedResidentKeys.on(job.device) * problem.key_bytes / 2);
}

bool suits_cluster(const Job &job)
{
    const sb_problem &problem = job.problem;
    const uint64_t multiprocessors = job.device.multiprocessors;
    const uint64_t segments = segment_count(problem);
    if (problem.inner > 1 || problem.ragged || problem.n <= kLongestUnclusteredSegment)
        return false;
    return segments < multiprocessors / kMultiprocessorsPerCluster ||
           (segments <= multiprocessors / kMultiprocessorsPerSmallCluster &&
            key_count(problem) <= kBusyKeys.on(job.device));
}

// The sieve has smaller blocks for short segments, and larger ones for sorting most of a segment.
bool is_better_sieved(const Job &job)
{
    const sb_problem &problem = job.problem;
    const uint64_t k = most_winners(problem);
    if (problem.ragged && problem.n > kUnevenFilterRatio * typical_length(problem))
        return true;
    if (problem.key_bytes == 1 && key_count(problem) > kMostFilteredBytes.on(job.device))
        return true;
    if (problem.sorted && k > kLongestShortSegment && kSortedKeysPerWinner * k > problem.n)
        return true;
    return problem.sorted && problem.n <= kLongestShortSegment &&
           segment_count(problem) >= kManySegments.on(job.device);
}

// Elsewhere the filter has less to do for each job and winner, but the sieve reads evenly with the
// whole device. Costs are in bytes that a multiprocessor reads in the time, at its share of the
// memory's speed.
bool suits_filter(const Job &job)
{
    const sb_problem &problem = job.problem;
    const FilterConfig config = configure_filter(job);
    if (config.threads == 0)
        return false;
    const uint64_t multiprocessors = job.device.multiprocessors;
    const uint64_t k = most_winners(problem);
    const uint64_t block_bytes = problem.n * problem.key_bytes >> config.shares_shift;
    const uint64_t waves =
        divide_up(segment_count(problem) << config.shares_shift, multiprocessors);
    const uint64_t filter_cost = std::max(block_bytes * kFairShareThreads / config.threads,
                                          waves * block_bytes * kBusiestCostPercent / 100) +
                                 waves * kFilterBlockCost;
    const uint64_t sieve_cost =
        key_count(problem) * problem.key_bytes / multiprocessors + kSieveJobCost +
        (has_windows(problem) ? kSieveWindowCost : 0) +
        kSieveWinnerCost[problem.sorted != 0] * std::min(k, kMostCostedWinners) +
        kSieveWaveWinnerCost * k * waves;
    if (filter_cost <= sieve_cost && !is_better_sieved(job))
        return true;
    return filter_cost <= kLeadOverSelect * sieve_cost && kSieve.refuses(job);
}

} // namespace

void plan_auto(const Job &job, Plan &plan)
{
    const sb_problem &problem = job.problem;
    const uint64_t busy_keys = kBusyKeys.on(job.device);
    const uint64_t segments = segment_count(problem);
    const uint64_t keys = key_count(problem);
    const uint64_t n = problem.n;
    const uint64_t k = most_winners(problem);
    const bool is_strided = problem.inner > 1;
    const bool is_long = n > kLongestShortSegment;
    const bool is_uneven = is_long && n > kUnevenRatio * typical_length(problem);

    const bool suits_sub_warps =
        (problem.key_bytes <= 2 && n <= kLongestNetworkArgmax) || (is_strided && n >= kLanes);
    const bool keeps_many_strided = keys >= busy_keys / 2 && k > kLargestUntransposedK &&
                                    (kStridedKeysPerWinner * k > n || k > kLargestStridedSieveK);
    const bool keeps_most =
        problem.key_kind == SB_KEY_FLOAT
            ? (is_long || keys >= busy_keys) && 8 * k > kMostSievedFloatEighths * n
            : n > kLongestSievedIntegers && 8 * k > kMostSievedIntegerEighths * n;
    const bool keeps_many = !is_uneven && keys >= busy_keys &&
                            segments >= kFewestSelectSegments.on(job.device) &&
                            k > kLargestUnsortedSieveK && kUnsortedKeysPerWinner * k > n;

    const bool is_mostly_tiny = is_uneven &&
                                typical_length(problem) <= kLongestTypicalSplitSegment &&
                                segments >= kFewestSplitSegments.on(job.device);
    const bool suits_argmax = is_long ? !is_uneven : keys >= busy_keys / 2 && !suits_sub_warps;
    const bool is_quick_to_sort = kSortedKeysPerWinner * k >= n || keys <= busy_keys;

    // Later rules are not even worked out, since a small job takes the host as long as the device.
    const auto takes = [&](bool suits, const Strategy &strategy) {
        if (!suits || strategy.refuses(job))
            return false;
        strategy.plan(job, plan);
        return true;
    };
    // clang-format off
    takes(suits_tournament(job), kTournament) ||
    takes(suits_argmax, kArgmax) ||
    takes(is_short_for_its_k(problem, busy_keys), kNetwork) ||
    takes(suits_resident(job), kResident) ||
    takes(true, kWarp) ||
    takes(is_mostly_tiny, kSplit) ||
    takes(suits_cluster(job), kCluster) ||
    takes(keeps_many_strided, kTransposed) ||
    takes(problem.sorted && keeps_most, kSortThenKeep) ||
    takes(suits_filter(job), kFilter) ||
    takes(!problem.sorted && keeps_many, kSelect) ||
    takes(true, kSieve) ||
    takes(problem.sorted && is_quick_to_sort, kSortThenKeep) ||
    takes(true, kSelect);
    // clang-format on
}

} // namespace sortbench::topk

const std::vector<sortbench::Strategy> &sortbench::topk_strategies()
{
    using namespace topk;
    static const std::vector<Strategy> strategies = {
        {"auto", "picks a strategy by shape", plan_auto, nullptr, kEveryCapability},
        kBitonic,
        kRadixSortThenKeep,
        kSelect,
        kArgmax,
        kHeap,
        kWarp,
        kCluster,
        kFilter,
        kResident,
        kTournament,
        kNetwork,
        kSieve,
        kSplit,
        kSortThenKeep,
        kTransposed};
    return strategies;
}
