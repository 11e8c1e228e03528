// How cuda/resident is set up for a job. resident_config.cu chooses; resident.cu carries it out.
#pragma once

#include "kernels/cuda/primitives/fixed_block.cuh"
#include "kernels/cuda/primitives/mailbox.cuh"
#include "kernels/cuda/topk/segments.cuh"

namespace sortbench::topk {

constexpr uint32_t kResidentKeys = 32; // of a thread, so that a mask has a bit for each
constexpr uint32_t kMostResidentShares = 16;
constexpr uint32_t kResidentThreadBins = 8;

// A cluster finds a bin in two steps: its group, and then its place in the group.
constexpr uint32_t kGroupBins = 2 * kLanes;
constexpr uint32_t kMostResidentBins = kGroupBins * kGroupBins;

// A cluster's exchanges are shared by one warp for each of a multiprocessor's schedulers.
constexpr uint32_t kTradingWarps = 4;
constexpr uint32_t kFewestResidentShares = kTradingWarps;

// Whole words, which the device reads with no wait.
struct ResidentShape {
    int threads_shift; // 0 if the job does not fit
    int shares_shift;
    int bins_shift;
    int is_sorted;
    int is_in_index_order;
};

// Offsets are in shared memory, where the histogram follows ResidentShared.
struct ResidentConfig {
    ResidentShape shape;
    bool sorts_by_bins;      // since k is too large to compare the winners in all pairs
    uint32_t most_undecided; // that are listed
    uint32_t marks_at;       // a bit for each place, to put the winners in index order
    uint32_t list_at;
    uint32_t spare_at; // first holds the indices of the block's winners
    uint32_t splitters_at;
    uint32_t tables_at;
    uint32_t joined_at;
    uint32_t shared_bytes;
};

ResidentConfig configure_resident(const Job &job);

struct BinSides {
    uint32_t better; // than some bin
    uint32_t inside;

    __device__ void narrow_to(BinSides within)
    {
        better += within.better;
        inside = within.inside;
    }
};

// The bin in which the count reaches what is wanted, and the keys on its sides.
struct alignas(16) Cut {
    uint32_t bin;
    BinSides all;
    alignas(16) BinSides earlier; // in the cluster's earlier blocks
    BinSides own;
};

// Every block of a cluster has every block's running counts.
struct ShareTables {
    uint32_t group_ends[kMostResidentShares][kGroupBins];
    uint32_t bin_ends[kMostResidentShares][kGroupBins];
};

struct alignas(16) ResidentShared {
    Cut cut;
    uint32_t warp_sums[2][kMostWarps];
    uint32_t own_group_ends[kGroupBins];
    BinSides share_sides[kMostResidentShares];
    Extremes<uint32_t> share_extremes[kMostResidentShares];
    uint32_t listed;

    // A block may be one exchange ahead of another, so each kind has a mailbox of its own.
    enum { kGroups, kBins, kExtremes, kLists, kMailboxes };
    Mailbox mailboxes[kMailboxes];
};

// Which part of a segment a block holds. The variants are constants, since each branch that a
// thread takes costs as much as several instructions.
template <bool kInCluster>
struct ResidentShare {
    static constexpr bool kIsShared = kInCluster;

    const ResidentShape shape;

    __device__ int shares_shift() const
    {
        return kIsShared ? shape.shares_shift : 0;
    }

    __device__ uint32_t shares() const
    {
        return 1u << shares_shift();
    }

    __device__ uint32_t share() const
    {
        return blockIdx.x & (shares() - 1);
    }
};

template <bool kInCluster>
struct ResidentBlock : ResidentShare<kInCluster> {
    const ResidentConfig &config;
    const uint32_t thread = opaque_thread_index();
    ResidentShared &shared = *opaque_dynamic_shared<ResidentShared>();

    __device__ uint32_t lane() const
    {
        return thread % kLanes;
    }

    __device__ uint32_t warp() const
    {
        return thread / kLanes;
    }

    __device__ uint32_t bin_count() const
    {
        return 1u << this->shape.bins_shift;
    }

    // One more than bin_count(): the last counts the slots that have no key.
    __device__ uint32_t *bins() const
    {
        return at<uint32_t>(sizeof shared);
    }

    template <class T>
    __device__ T *at(uint32_t offset) const
    {
        return reinterpret_cast<T *>(reinterpret_cast<char *>(&shared) + offset);
    }
};

} // namespace sortbench::topk
