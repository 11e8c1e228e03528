// Finds the bin in which a histogram's count reaches what is wanted. In a cluster that is the sum
// of the blocks' histograms, of which they trade only two short stretches.
#pragma once

#include "kernels/cuda/topk/resident.cuh"

namespace sortbench::topk {

struct alignas(16) ResidentBins {
    uint32_t counts[kResidentThreadBins];
};

template <class Block>
__device__ bool has_bins(const Block &block)
{
    return block.thread < kMostResidentBins / kResidentThreadBins;
}

template <class Block>
__device__ ResidentBins &own_bins(const Block &block)
{
    return reinterpret_cast<ResidentBins *>(block.bins())[block.thread];
}

template <class Block>
__device__ void clear_bins(const Block &block)
{
    if (has_bins(block))
        own_bins(block) = {};
}

// The sum over the block's earlier warps. The block has passed a barrier since they wrote theirs.
template <class Block>
__device__ uint32_t of_earlier_warps(const Block &block, const uint32_t (&warp_sums)[kMostWarps])
{
    return warp_sum(block.lane() < block.warp() ? warp_sums[block.lane()] : 0);
}

// Sends the block's running counts, two a lane, to every block. Gives how many of their sums are
// below `wanted`.
__device__ inline uint32_t trade_ends(const ResidentBlock<true> &block, Mailbox &mailbox,
                                      uint32_t (&table)[kMostResidentShares][kGroupBins],
                                      const uint32_t *own, uint32_t wanted, uint32_t round)
{
    const auto pair_at = [&](auto *ends) { return (uint64_t *)ends + block.lane(); };
    const uint64_t pair = *pair_at(own);
#pragma unroll
    for (uint32_t first = 0; first < kMostResidentShares; first += kTradingWarps)
        if (first < block.shares())
            mailbox.send(first + block.warp(), pair_at(table[block.share()]), pair);
    mailbox.receive(block.thread, sizeof table[0] << block.shares_shift(), round);
    uint64_t sums = 0;
#pragma unroll
    for (uint32_t other = 0; other < kMostResidentShares; other++) {
        if (other % kFewestResidentShares == 0 && other > 0 && other >= block.shares())
            break;
        sums += *pair_at(table[other]);
    }
    return warp_sum(uint32_t(uint32_t(sums) < wanted) + (uint32_t(sums >> 32) < wanted));
}

__device__ inline void cut_together(const ResidentBlock<true> &block, uint32_t wanted,
                                    uint32_t round)
{
    ResidentShared &shared = block.shared;
    ShareTables &tables = *block.at<ShareTables>(block.config.tables_at);
    const uint32_t group = trade_ends(block, shared.mailboxes[shared.kGroups], tables.group_ends,
                                      shared.own_group_ends, wanted, round);
    const uint32_t bin = trade_ends(block, shared.mailboxes[shared.kBins], tables.bin_ends,
                                    block.bins() + group * kGroupBins, wanted, round);
    if (block.warp() > 0)
        return;
    const uint32_t share = block.lane();
    BinSides sides = {};
    if (share < block.shares()) {
        const uint32_t *before =
            bin > 0 ? &tables.bin_ends[share][bin - 1] : &tables.group_ends[share][group] - 1;
        sides.better = bin + group > 0 ? *before : 0;
        sides.inside = tables.bin_ends[share][bin] - sides.better;
        shared.share_sides[share] = {
            sides.better + (round > 0 ? shared.share_sides[share].better : 0), sides.inside};
    }
    const BinSides earlier = share < block.share() ? sides : BinSides{};
    const Cut cut = {group * kGroupBins + bin,
                     {warp_sum(sides.better), warp_sum(sides.inside)},
                     {warp_sum(earlier.better), warp_sum(earlier.inside)},
                     sides};
    if (share == block.share())
        shared.cut = cut;
}

// Waits for the block's counting, which does reach `wanted`. `round` counts the calls. With
// kKeepsEnds, each bin is left with the block's running count up to its end, and `fullest` is the
// most in one of the thread's bins.
template <bool kKeepsEnds, class Block>
__device__ Cut find_cut(const Block &block, uint32_t wanted, uint32_t round, uint32_t &fullest)
{
    constexpr uint32_t kLast = kResidentThreadBins - 1;
    constexpr uint32_t kGroupThreads = kGroupBins / kResidentThreadBins;
    ResidentShared &shared = block.shared;
    __syncthreads();
    const ResidentBins counted = has_bins(block) ? own_bins(block) : ResidentBins{};
    ResidentBins ends = counted;
#pragma unroll
    for (uint32_t bin = 1; bin <= kLast; bin++)
        ends.counts[bin] += ends.counts[bin - 1];
    const uint32_t in_warp = sum_up_to_lane(ends.counts[kLast]);
    if (block.lane() == kLanes - 1)
        shared.warp_sums[0][block.warp()] = in_warp;
    __syncthreads();
    const uint32_t end = of_earlier_warps(block, shared.warp_sums[0]) + in_warp;
    const uint32_t before = end - ends.counts[kLast];

    if (!Block::kIsShared && before < wanted && wanted <= end) {
        uint32_t bin = 0;
        BinSides sides = {0, counted.counts[0]};
#pragma unroll
        for (uint32_t next = 1; next <= kLast; next++) {
            if (ends.counts[next - 1] < wanted - before) {
                bin = next;
                sides = {ends.counts[next - 1], counted.counts[next]};
            }
        }
        shared.cut.bin = block.thread * kResidentThreadBins + bin;
        shared.cut.all = {before + sides.better, sides.inside};
    }
    if ((kKeepsEnds || Block::kIsShared) && has_bins(block)) {
        fullest = 0;
#pragma unroll
        for (uint32_t bin = 0; bin <= kLast; bin++) {
            fullest = max(fullest, counted.counts[bin]);
            ends.counts[bin] += before;
        }
        own_bins(block) = ends;
        if (Block::kIsShared && block.thread % kGroupThreads == kGroupThreads - 1)
            shared.own_group_ends[block.thread / kGroupThreads] = end;
    }
    __syncthreads();
    if constexpr (Block::kIsShared) {
        if (block.warp() < kTradingWarps)
            cut_together(block, wanted, round);
        __syncthreads();
        return shared.cut;
    } else {
        return {shared.cut.bin, shared.cut.all, {}, shared.cut.all};
    }
}

} // namespace sortbench::topk
