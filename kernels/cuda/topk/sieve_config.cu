// Chooses the sieve's levels, block size and shares for a job, by a cost model whose constants are
// in tuning.cuh.

#include "kernels/cuda/topk/sieve.cuh"

#include <cmath>

namespace sortbench::topk {
namespace {

class Configurer {
public:
    explicit Configurer(const Job &job)
        : problem_(job.problem), segments_(std::max<uint64_t>(segment_count(problem_), 1)),
          k_(most_winners(problem_)), vector_keys_(16 / problem_.key_bytes),
          multiprocessors_(job.device.multiprocessors),
          most_plain_keys_(kMostPlainKeys.on(job.device)),
          room_(job.device.shared_bytes_per_block - kStaticSharedBytes), top_(problem_.n)
    {
    }

    SieveConfig configure()
    {
        // Half as many again as k, which a bound from the fewest groups lets through.
        const uint64_t capacity = std::min(k_ + k_ / 2 + kListSlack, problem_.n + 1);
        config_.capacity = uint32_t(divide_up<uint64_t>(capacity, 4) * 4);
        config_.shares = 1;
        if (problem_.ragged)
            configure_ragged();
        else if (is_plain())
            configure_plain();
        else if (wants_pyramid())
            configure_pyramid();
        else
            configure_shared_level(problem_.n, most_groups(problem_.n));
        config_.threads = threads();
        if (has_windows(problem_) && config_.pyramid.levels > 0)
            provide_for_short_windows();
        return config_;
    }

private:
    uint64_t vectors(uint64_t entries) const
    {
        return divide_up(entries, vector_keys_);
    }

    uint64_t least_groups() const
    {
        return kLeastGroupsPerWinner * (k_ + kUntrustedGroups);
    }

    // More groups cost more to search; fewer are larger, and so cost more to read again.
    uint64_t most_groups(uint64_t entries) const
    {
        const uint64_t balanced =
            uint64_t(kGroupsPerRootOfWork * std::sqrt(double(vectors(entries) * k_)));
        return std::max(std::min(balanced, kMostTopEntries), 2 * least_groups());
    }

    int group_shift(uint64_t entries, uint64_t groups) const
    {
        return log2_up(divide_up(vectors(entries), groups));
    }

    bool is_plain() const
    {
        return vectors(problem_.n) < least_groups() ||
               (problem_.n <= kLongestPlainSegment && key_count(problem_) <= most_plain_keys_);
    }

    bool wants_pyramid() const
    {
        const uint64_t bytes = problem_.n * problem_.key_bytes;
        if (problem_.inner * problem_.key_bytes >= kNarrowestBand || bytes > kLongestBlockBytes ||
            group_shift(problem_.n, kMostTopEntries) > kWarpGroupShift)
            return true;

        const double idle_share =
            1 - double(segments_) / (kSaturatingShare * double(multiprocessors_));
        return double(bytes * problem_.inner) * idle_share > kBytesPerLaunch;
    }

    void configure_plain()
    {
        if (problem_.inner > 1 && problem_.n * problem_.key_bytes <= kMostCopiedBytes)
            config_.shared_entries = uint32_t(problem_.n);
    }

    void configure_shared_level(uint64_t length, uint64_t groups)
    {
        groups = std::max(groups, (vectors(length) >> kWarpGroupShift) + 2);
        config_.shared_entries = uint32_t(groups);
        const int shift = group_shift(length, groups);
        streamed_vectors_ = vectors(length);
        gathered_vectors_ = k_ << shift;
        top_ = vectors(length) >> shift;
    }

    void add_level(int shift)
    {
        config_.pyramid.group_shifts[config_.pyramid.levels++] = shift;
        top_ = (vectors(top_) >> shift) + kUntrustedGroups;
    }

    void configure_pyramid()
    {
        const uint64_t gathered_keys = std::clamp(key_count(problem_) / kKeysPerGatheredKey,
                                                  kFewestGatheredKeys, kMostGatheredKeys);
        const int widest =
            std::clamp(bit_width(gathered_keys / vector_keys_ / k_) - 1, 0, kWidestGroupShift);
        const uint64_t groups = most_groups(problem_.n);
        do {
            const bool from_columns = problem_.inner > 1 && config_.pyramid.levels == 0;
            const bool is_last_chance = config_.pyramid.levels == kMostLevels - 1;
            int shift = group_shift(top_, groups);
            if (shift > widest + 1 || shift > kWidestGroupShift - 1) // two levels, about even
                shift = (shift + 1) / 2 + 1;
            shift = std::min(shift, from_columns     ? kWidestColumnShift
                                    : is_last_chance ? kWidestGroupShift
                                                     : widest);
            add_level(shift);
            gathered_vectors_ = std::max(gathered_vectors_, k_ << shift);
        } while (top_ > 2 * groups && vectors(top_) >= least_groups() &&
                 config_.pyramid.levels < kMostLevels);
        config_.longest_top = uint32_t(top_ + kUntrustedGroups);
        const uint64_t shares = std::clamp<uint64_t>(multiprocessors_ / segments_, 1, kMostShares);
        if (gathered_vectors_ >
            kVectorsPerLaunch * (shares < kFewestShares ? kLaunchesOfFewShares : 1))
            config_.shares = uint32_t(shares);
        gathered_vectors_ /= config_.shares;
    }

    // The pyramid's groups are too large for a short window, which builds its own if there is room.
    void provide_for_short_windows()
    {
        SieveConfig roomy = config_;
        roomy.fewest_groups = uint32_t(kFittingGroupsPerWinner * (k_ + kUntrustedGroups));
        roomy.shared_entries = uint32_t(most_groups(problem_.n));
        if (roomy.shared_bytes(problem_.key_bytes) <= room_)
            config_ = roomy;
    }

    // Every segment gets a shared level, and those too long for one start from a level of the
    // pyramid.
    void configure_ragged()
    {
        const uint64_t length = typical_length(problem_);
        const uint64_t groups = std::max<uint64_t>(most_groups(length), kFewestRaggedGroups);
        const bool segments_are_few = segments_ < multiprocessors_ / 2;
        const int shift =
            segments_are_few || k_ < kSmallRaggedK ? kRaggedGroupShift + 1 : kRaggedGroupShift;
        const uint64_t longest_vectors =
            segments_are_few ? 4 * groups
                             : std::max<uint64_t>(least_groups(), kFewestRaggedGroups / 2) << shift;
        config_.longest_top = uint32_t(longest_vectors * vector_keys_);
        // Among segments that are all long, one more pass over memory would only add time.
        const bool longest_stands_out = problem_.n * multiprocessors_ > key_count(problem_) / 2;
        const uint64_t most_shared = std::max(groups, kMostTopEntries);
        if (!longest_stands_out && vectors(problem_.n) < most_shared << kWarpGroupShift) {
            const uint64_t needed = (vectors(problem_.n) >> kWarpGroupShift) + 2;
            return configure_shared_level(length, std::max(groups, needed));
        }
        while (top_ > config_.longest_top && config_.pyramid.levels < kMostLevels)
            add_level(shift);
        // The longest segments' blocks finish last, and the others' cost grows with their size.
        if (longest_stands_out)
            fewest_threads_ =
                kStragglerThreadsFactor * std::sqrt(double(k_) / std::sqrt(double(segments_)));
        configure_shared_level(std::min<uint64_t>(length, config_.longest_top), groups);
    }

    // A lone block is quickest when its threads' fixed costs balance their shares of the work.
    double quickest_threads() const
    {
        const uint64_t vector_work =
            4 * vectors(top_) + 2 * gathered_vectors_ + streamed_vectors_ / 4;
        const uint64_t work = vector_work * std::max<uint64_t>(vector_keys_ / 4, 1) + 2 * k_;
        return (segments_ < kFewSegments && work < kLittleWork ? kLittleWorkThreadsFactor
                                                               : kWorkThreadsFactor) *
               std::sqrt(double(work));
    }

    // Once the device is full, smaller blocks waste less, as long as enough threads stay resident.
    double thriftiest_threads() const
    {
        return std::max(
            {double(kResidentThreads / 2 * multiprocessors_) / double(segments_),
             double(k_) / kWinnersPerThread,
             kStreamThreadsFactor * std::sqrt(double(streamed_vectors_)),
             gathered_vectors_ == 0 ? double(vectors(top_)) / kTopVectorsPerThread : 0});
    }

    int threads() const
    {
        const double most = segments_ > multiprocessors_ ? kMostThreads / 2 : kMostThreads;
        const double wanted =
            std::max(std::min(quickest_threads(), thriftiest_threads()), fewest_threads_);
        const uint64_t threads = 1 << log2_up(uint64_t(std::clamp(wanted, 32.0, most)));
        // Half as many are better than a second wave of blocks that leaves the device half idle.
        const double waves =
            double(segments_ * threads) / double(kResidentThreads * multiprocessors_);
        return int(waves > 1 && waves < 1.5 && threads > 64 && k_ < 2 * threads ? threads / 2
                                                                                : threads);
    }

    const sb_problem &problem_;
    const uint64_t segments_;
    const uint64_t k_;
    const uint64_t vector_keys_;
    const uint64_t multiprocessors_;
    const uint64_t most_plain_keys_;
    const uint64_t room_; // in shared memory
    SieveConfig config_ = {};
    uint64_t top_; // a segment's entries on its highest level
    uint64_t streamed_vectors_ = 0;
    uint64_t gathered_vectors_ = 0;
    double fewest_threads_ = 0;
};

} // namespace

SieveConfig configure_sieve(const Job &job)
{
    return Configurer(job).configure();
}

} // namespace sortbench::topk
