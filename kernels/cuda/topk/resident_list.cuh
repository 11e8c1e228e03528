// The candidates that cuda/resident lists, and each one's place among those of the whole segment.
// The blocks of a cluster send each other their lists, and each places an equal part of them all.
#pragma once

#include "kernels/cuda/topk/resident.cuh"
#include "kernels/cuda/topk/sort_candidates.cuh"

namespace sortbench::topk {

template <class Key, class Block>
class ResidentList {
public:
    Candidate<Key> *const own;

    // `listed(sides)` says how many of the keys on a cut's sides are listed.
    template <class Listed>
    __device__ ResidentList(const Block &block, const Cut &cut, Listed listed)
        : own(block.template at<Candidate<Key>>(block.config.list_at)), block_(block),
          joined_(Block::kIsShared ? block.template at<Candidate<Key>>(block.config.joined_at)
                                   : own),
          earlier_(listed(cut.earlier)), count_(listed(cut.own)), total_(listed(cut.all))
    {
    }

    // The block has passed a barrier since it wrote `list`.
    __device__ void send(const Candidate<Key> *list) const
    {
        const auto *from = reinterpret_cast<const uint64_t *>(list);
        auto *to = reinterpret_cast<uint64_t *>(joined_ + earlier_);
#pragma unroll 1
        for (uint32_t run = block_.warp();; run += warp_count()) {
            const uint32_t at = (run >> block_.shares_shift()) * kLanes + block_.lane();
            if (at >= count_)
                break;
            mailbox().send(run & (block_.shares() - 1), to + at, from[at]);
        }
    }

    // ---- A short list is compared in all pairs.

    __device__ void add(Candidate<Key> candidate) const
    {
        own[add_seldom(block_.shared.listed, 1)] = candidate;
    }

    __device__ void pad_for_pairs() const
    {
        Quad<Key>::pad(joined_, total_, block_.thread);
    }

    // Calls `action(candidate, place)` once for each candidate, in one of the segment's blocks.
    template <class Action>
    __device__ void place_by_pairs(Action action) const
    {
        constexpr uint32_t kQuad = Quad<Key>::kSize;
        constexpr uint32_t kSubWarp = 8;
        place_each<kSubWarp>(action, [&](Candidate<Key> mine, uint32_t lane) {
            uint32_t better = 0;
#pragma unroll 1
            for (uint32_t at = lane * kQuad; at < total_; at += kSubWarp * kQuad)
                better += Quad<Key>(Quad<Key>::at(joined_, at)).count_better(mine);
            return better;
        });
    }

    // ---- A long list is sorted in each block, mostly by the first histogram's bins.

    // Turns the bins' ends into their starts.
    __device__ void add_to_bin(uint32_t bin, Candidate<Key> candidate) const
    {
        own[atomicAdd(block_.bins() + bin, ~0u) - 1] = {bin << kIndexBits | candidate.index,
                                                        candidate.rank};
    }

    template <class Action>
    __device__ void place_by_sorting(bool is_binned, uint32_t last_bin, Action action) const
    {
        Candidate<Key> *const spare = block_.template at<Candidate<Key>>(block_.config.spare_at);
        Quad<Key>::pad(own, count_, block_.thread);
        __syncthreads();
        const Candidate<Key> *list = is_binned ? own : sort_anyhow(spare);
#pragma unroll 1
        for (uint32_t at = block_.thread; at < count_ && (is_binned || !Block::kIsShared);
             at += blockDim.x) {
            Candidate<Key> candidate = list[at];
            uint32_t place = at;
            if (is_binned) {
                const uint32_t bin = candidate.index >> kIndexBits;
                place = place_of(candidate, own, block_.bins()[bin],
                                 bin == last_bin ? count_ : block_.bins()[bin + 1]);
                candidate.index ^= bin << kIndexBits;
            }
            if constexpr (Block::kIsShared)
                spare[place] = candidate;
            else
                action(candidate, place);
        }
        if constexpr (Block::kIsShared) {
            __syncthreads();
            send(is_binned ? spare : list);
            place_among_runs(action);
        }
    }

private:
    static constexpr int kIndexBits = 19;
    static_assert(kMostResidentShares * kMostThreads * kResidentKeys <= 1 << kIndexBits);

    __device__ Mailbox &mailbox() const
    {
        return block_.shared.mailboxes[ResidentShared::kLists];
    }

    // Each candidate has a sub-warp, whose lanes each count some of the better ones.
    template <uint32_t kSubWarp, class Action, class CountBetter>
    __device__ void place_each(Action action, CountBetter count_better) const
    {
        const uint32_t first = total_ * block_.share() >> block_.shares_shift();
        const uint32_t end = total_ * (block_.share() + 1) >> block_.shares_shift();
        if constexpr (Block::kIsShared)
            mailbox().receive(block_.thread, total_ * sizeof(Candidate<Key>), 0);
#pragma unroll 1
        for (uint32_t of_warp = first + block_.warp() * (kLanes / kSubWarp); of_warp < end;
             of_warp += blockDim.x / kSubWarp) {
            const uint32_t at = of_warp + block_.lane() / kSubWarp;
            const Candidate<Key> mine = joined_[min(at, end - 1)];
            const uint32_t place = warp_sum(count_better(mine, block_.thread % kSubWarp), kSubWarp);
            if (block_.thread % kSubWarp == 0 && at < end)
                action(mine, place);
        }
    }

    // A lane bisects several blocks' sorted runs at once.
    template <class Action>
    __device__ void place_among_runs(Action action) const
    {
        constexpr uint32_t kSubWarp = kFewestResidentShares;
        constexpr uint32_t kRuns = kMostResidentShares / kSubWarp;
        uint32_t length = 0;
        if (block_.lane() < block_.shares())
            length = block_.shared.share_sides[block_.lane()].better +
                     block_.shared.share_sides[block_.lane()].inside;
        const uint32_t start = sum_up_to_lane(length) - length;
        const uint32_t longest_step = 1u << (bit_width(warp_max(length)) - 1);
        const Candidate<Key> *runs[kRuns];
        uint32_t lengths[kRuns];
#pragma unroll
        for (uint32_t run = 0; run < kRuns; run++) {
            const uint32_t share = run * kSubWarp + block_.thread % kSubWarp;
            runs[run] = joined_ + __shfl_sync(kAllLanes, start, share);
            lengths[run] = __shfl_sync(kAllLanes, length, share);
        }
        place_each<kSubWarp>(action, [&](Candidate<Key> mine, uint32_t) {
            uint32_t better[kRuns] = {};
#pragma unroll 1
            for (uint32_t step = longest_step; step > 0; step /= 2) {
#pragma unroll
                for (uint32_t run = 0; run < kRuns; run++) {
                    const uint32_t tried = better[run] + step;
                    const Candidate<Key> other =
                        tried <= lengths[run] ? runs[run][tried - 1] : mine;
                    better[run] = other < mine ? tried : better[run];
                }
            }
            return better[0] + better[1] + better[2] + better[3];
        });
    }

    __device__ const Candidate<Key> *sort_anyhow(Candidate<Key> *spare) const
    {
        Workspace<Key> space = {{reinterpret_cast<ThreadBins<uint32_t> *>(block_.bins())},
                                block_.template at<Candidate<Key>>(block_.config.splitters_at),
                                own,
                                spare};
        space.histogram.own() = {};
        space.sort_list(count_);
        return space.list;
    }

    const Block &block_;
    Candidate<Key> *const joined_;
    const uint32_t earlier_; // listed by earlier blocks
    const uint32_t count_;   // by this one
    const uint32_t total_;
};

} // namespace sortbench::topk
