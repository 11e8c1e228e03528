// How the filter is set up for a job. filter_config.cu chooses; filter.cu carries it out.
#pragma once

#include "kernels/cuda/primitives/fixed_block.cuh"
#include "kernels/cuda/primitives/mailbox.cuh"
#include "kernels/cuda/topk/histogram.cuh"

#include <cmath>

namespace sortbench::topk {

constexpr int kMostFilterShares = 16;
constexpr uint32_t kMostUndecided = 32;     // entries that are compared in pairs, not counted again
constexpr uint32_t kMostThreadEntries = 32; // of the list, so that a mask has a bit for each
constexpr uint32_t kListGrain = 16;         // a capacity is a whole number of any key's vectors
constexpr uint32_t kStages = 2;

// What each thread adds to the sample.
template <class Key>
constexpr int kSampleVectors = sizeof(Key) < 4 ? 1 : 2;

template <class Key>
constexpr int kSampleKeys = kSampleVectors<Key> *KeyVector<Key>::kKeys;

// How many of a sample must pass a bound, for it to be very likely that k of the segment do.
__host__ __device__ inline uint32_t sample_winners(uint32_t sample, uint32_t k, uint32_t length)
{
    const float expected = quick_quotient(float(sample) * float(k), float(length));
    return uint32_t(expected + kSampleDeviations * quick_root(expected)) + kSampleSpares;
}

struct FilterConfig {
    int threads; // 0 if the list does not fit
    int shares_shift;
    uint32_t capacity;         // of the list. A segment up to this length is listed whole
    uint32_t longest_unshared; // a segment up to this length has one block

    // Offsets in shared memory. The ranks follow FilterShared, and the indices follow them.
    uint32_t chosen_at;
    uint32_t stages_at;
    uint32_t shared_bytes;

    bool outgrows_l2; // the stream then gives way there to the sample, which it will read again
};

FilterConfig configure_filter(const Job &job);

template <class Key, int kThreads>
struct FilterShared {
    static constexpr int kWarps = kThreads / kLanes;

    ThreadBins<uint32_t> bins[kThreads + 1]; // the last counts what is out of range
    uint4 crossing;
    Candidate<Key> undecided[kMostUndecided];
    Rank<Key> extremes[2][kWarps][2];
    Rank<Key> share_bests[kMostFilterShares];
    uint32_t share_counts[kMostFilterShares];
    uint32_t warp_sums[3][kWarps];
    uint32_t undecided_count;
    uint32_t tie_thread;
    Mailbox summaries;
    Mailbox lists;
};

template <class Key, int kThreads>
using FilterBlock = FixedBlock<kThreads, FilterShared<Key, kThreads>>;

// Calls `action` with the block size as a constant. The rarer widths have one size.
template <class Key, class Action>
void with_filter_threads(int threads, Action action)
{
    if constexpr (sizeof(Key) == 2 || sizeof(Key) == 4) {
        if (threads == 128)
            return action(std::integral_constant<int, 128>{});
        if (threads == 512)
            return action(std::integral_constant<int, 512>{});
    }
    action(std::integral_constant<int, 256>{});
}

} // namespace sortbench::topk
