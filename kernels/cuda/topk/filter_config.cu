// Chooses the filter's block size, cluster size and list for a job. The limits are in tuning.cuh.

#include "kernels/cuda/topk/key_stream.cuh"
#include "kernels/cuda/topk/sort_candidates.cuh"

namespace sortbench::topk {

namespace {

uint64_t in_grains(uint64_t count)
{
    return divide_up<uint64_t>(count, kListGrain) * kListGrain;
}

template <class Key, int kThreads>
class Sizer {
public:
    explicit Sizer(const Job &job)
        : device_(job.device), n_(std::max<uint64_t>(job.problem.n, 1)),
          k_(most_winners(job.problem)), sorted_(job.problem.sorted),
          room_(device_.shared_bytes_per_block - kStaticSharedBytes)
    {
    }

    // Somewhat more than the keys that pass a sample's bound, if they are in no order.
    uint64_t likely_most() const
    {
        constexpr uint32_t kSample = kThreads * kSampleKeys<Key>;
        const double passing = sample_winners(kSample, uint32_t(k_), uint32_t(n_));
        const double most = passing * (1 + 0.5 / kSampleTolerance) +
                            kSampleDeviations * std::sqrt(passing) + kListSpares;
        return std::max(in_grains(uint64_t(most * double(n_) / kSample)), least());
    }

    FilterConfig configure(uint64_t blocks, bool is_shared) const
    {
        const bool is_whole = n_ <= std::max<uint64_t>(kKeysPerSampledListEntry * likely_most(),
                                                       kFewestSampledThreadKeys * kThreads) &&
                              n_ <= kMostWholeThreadKeys * kThreads;
        if ((is_whole || n_ <= least()) && fits(in_grains(n_)))
            return lay_out(in_grains(n_));
        if (is_shared && fits(likely_most()))
            return lay_out(likely_most());
        if (!fits(least()))
            return {};

        // The list grows from the least that is useful, as long as no fewer blocks run at once.
        const uint64_t frugal = std::min(likely_most(), in_grains(k_ + k_ / 2 + kThreads));
        const uint64_t resident = std::min({resident_blocks(frugal), kResidentThreads / kThreads,
                                            divide_up<uint64_t>(blocks, device_.multiprocessors)});
        uint64_t capacity = least();
        for (uint64_t step = kMostEntries / 2; step >= kListGrain; step /= 2) {
            if (capacity + step <= likely_most() && fits(capacity + step) &&
                resident_blocks(capacity + step) >= resident)
                capacity += step;
        }
        return lay_out(capacity);
    }

private:
    static constexpr uint64_t kMostEntries = kMostThreadEntries * kThreads;

    // A cut must leave room for a good many more, and a sample needs whole vectors.
    uint64_t least() const
    {
        return in_grains(k_ + k_ / 4 + 2 * kLanes);
    }

    bool fits(uint64_t capacity) const
    {
        return capacity <= kMostEntries && lay_out(capacity).shared_bytes <= room_;
    }

    uint64_t resident_blocks(uint64_t capacity) const
    {
        return device_.shared_bytes_per_multiprocessor /
               (lay_out(capacity).shared_bytes + kStaticSharedBytes);
    }

    // Sorted winners take the place of the stream's stages, and the list's memory is their spare.
    FilterConfig lay_out(uint64_t capacity) const
    {
        constexpr uint64_t kRanksAt = sizeof(FilterShared<Key, kThreads>);
        constexpr uint64_t kSplitterBytes = kMostSplitters * sizeof(Candidate<Key>);
        const uint64_t sorted_bytes = sorted_ ? in_grains(k_ + 1) * sizeof(Candidate<Key>) : 0;
        const uint64_t stream_bytes = n_ > capacity ? KeyStream<Key, kThreads>::kSharedBytes : 0;

        FilterConfig config = {kThreads, 0, uint32_t(capacity), uint32_t(capacity)};
        config.chosen_at = kRanksAt + capacity * (sizeof(Rank<Key>) + sizeof(uint32_t));
        const uint64_t list_end =
            std::max(config.chosen_at + k_ * sizeof(uint16_t), kRanksAt + sorted_bytes);
        config.stages_at = divide_up<uint64_t>(list_end, kLineBytes) * kLineBytes;
        config.shared_bytes =
            config.stages_at + std::max(stream_bytes, sorted_ ? kSplitterBytes + sorted_bytes : 0);
        return config;
    }

    const DeviceLimits &device_;
    const uint64_t n_;
    const uint64_t k_;
    const bool sorted_;
    const uint64_t room_;
};

// Blocks share a segment only if their lists are likely to fit in one.
FilterConfig configure_as(const Job &job, int threads, int shares_shift)
{
    FilterConfig config = {};
    with_width(job.problem.key_bytes, [&](auto key) {
        using Key = decltype(key);
        with_filter_threads<Key>(threads, [&](auto size) {
            const Sizer<Key, size()> sizer(job);
            config = sizer.configure(segment_count(job.problem) << shares_shift, shares_shift > 0);
            config.outgrows_l2 =
                key_count(job.problem) * sizeof(Key) > uint64_t(job.device.l2_bytes);
            if (shares_shift == 0 || job.problem.n <= config.capacity ||
                config.capacity < sizer.likely_most())
                return;
            config.shares_shift = shares_shift;
            config.longest_unshared =
                std::max<uint32_t>(config.capacity, kMostUnsharedBytes / sizeof(Key));
        });
    });
    return config;
}

int wanted_shares_shift(const Job &job)
{
    const uint64_t segments = std::max<uint64_t>(segment_count(job.problem), 1);
    const uint64_t bytes = job.problem.n * job.problem.key_bytes;
    const uint64_t multiprocessors = job.device.multiprocessors;
    const uint64_t most =
        std::min<uint64_t>({kMostFilterShares, uint64_t(job.device.cluster_blocks),
                            multiprocessors / kMultiprocessorsPerCluster, bytes / kFewestShareBytes,
                            std::max(kMostClusteredBlocks.on(job.device) / segments,
                                     std::min<uint64_t>(multiprocessors / segments, 2))});
    const bool repays =
        bytes > kMostUnsharedBytes && (most > 2 || (most == 2 && bytes >= kFewestPairedBytes));
    return repays ? bit_width(most) - 1 : 0;
}

// Small blocks waste least on a full device, and large ones are quickest on an idle one.
int wanted_threads(const Job &job, int shares_shift)
{
    const sb_problem &problem = job.problem;
    const uint64_t bytes = problem.n * problem.key_bytes >> shares_shift;
    const uint64_t k = most_winners(problem);
    const uint64_t waves = std::max<uint64_t>(
        divide_up<uint64_t>(segment_count(problem), job.device.multiprocessors), 1);
    const uint64_t thread_bytes =
        shares_shift > 0 ? kSharedThreadBytes : kThreadBytes[std::min<uint64_t>(waves, 3) - 1];
    const uint64_t for_winners = !problem.sorted ? 0
                                 : waves <= 2    ? k
                                                 : k / kBusySortedWinnersPerThread;
    const uint64_t for_whole =
        kKeysPerSampledListEntry * k >= problem.n ? problem.n / kMostWholeThreadKeys : 0;
    const uint64_t wanted = std::max({bytes / thread_bytes, for_winners, for_whole});
    return 1 << log2_up(std::clamp<uint64_t>(wanted, waves > 1 ? 128 : 256, 512));
}

} // namespace

FilterConfig configure_filter(const Job &job)
{
    if (job.problem.k > kMostThreadEntries * kMostThreads)
        return {};
    const int shares_shift = wanted_shares_shift(job);
    // A larger block draws a larger sample, and so needs a shorter list and can hold a longer one.
    FilterConfig unshared = {};
    for (const int threads : {wanted_threads(job, shares_shift), 256, 512}) {
        const FilterConfig config = configure_as(job, threads, shares_shift);
        if (config.threads > 0 &&
            (config.shares_shift == shares_shift || job.problem.n <= config.capacity))
            return config;
        if (config.threads > unshared.threads)
            unshared = config;
    }
    return unshared;
}

} // namespace sortbench::topk
