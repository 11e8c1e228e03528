// Steps 1 and 2 of cuda/resident: histograms that leave only a few of a segment's keys undecided.
#pragma once

#include "kernels/cuda/topk/resident_cut.cuh"
#include "kernels/cuda/topk/resident_keys.cuh"

namespace sortbench::topk {

// What the histograms have found: the thread's slots, and how many keys, on each side.
struct Selection {
    BinSides slots;
    Cut cut;
    bool is_by_first_bins;
    uint32_t fullest; // of the thread's bins
};

template <class Block>
__device__ Extremes<uint32_t> segment_extremes(const Block &block, Extremes<uint32_t> own,
                                               uint32_t delivery)
{
    own = block_extremes(own);
    if (!Block::kIsShared)
        return own;
    Mailbox &mailbox = block.shared.mailboxes[ResidentShared::kExtremes];
    Extremes<uint32_t> *of_shares = block.shared.share_extremes;
    if (block.thread < block.shares()) {
        mailbox.send(block.thread, &of_shares[block.share()].smallest, own.smallest);
        mailbox.send(block.thread, &of_shares[block.share()].largest, own.largest);
    }
    mailbox.receive(block.thread, sizeof own << block.shares_shift(), delivery);
    own = of_shares[block.thread & (block.shares() - 1)];
    return {warp_min(own.smallest), warp_max(own.largest)};
}

// Once the undecided all tie, a bin spans too few indices to hold many.
template <Format kFormat, class Block>
__device__ void count_undecided(const Block &block, const ResidentKeys<kFormat> &keys,
                                RankOrder<KeyOf<kFormat>> order, uint32_t length, uint32_t slots,
                                uint32_t round, BinnedSlots<kFormat> &binned)
{
    using Keys = ResidentKeys<kFormat>;
    constexpr uint32_t kKeys = Keys::Vector::kKeys;
    typename Keys::Vectors ranks;
    keys.load(ranks);
    clear_bins(block);
    const uint32_t loads = keys.loads();
    Extremes<uint32_t> range;
#pragma unroll
    for (uint32_t load = 0; load < Keys::kVectors && load < loads; load++) {
#pragma unroll
        for (uint32_t &word : ranks[load].words)
            word = float_ranks(order, word);
#pragma unroll
        for (uint32_t slot = 0; slot < kKeys; slot++)
            if (slots >> (load * kKeys + slot) & 1)
                range.include(ranks[load][slot]);
    }
    range = segment_extremes(block, range, round);

    const int spare_bits = block.shape.bins_shift - bit_width(range.largest - range.smallest);
    const int rank_shift = max(-spare_bits, 0);
    const uint32_t rank_bins = 1u << max(spare_bits, 0);
    const int index_shift = max(bit_width(length - 1) - max(spare_bits, 0), 0);
    const auto offset_of = [&](uint32_t load, uint32_t slot) {
        return (((ranks[load][slot] - range.smallest) >> rank_shift) * rank_bins +
                (keys.index_of(load * kKeys + slot) >> index_shift)) *
               4;
    };
    binned.count(block, slots, ~0u, [&](uint32_t load, int pair) {
        return __byte_perm(offset_of(load, 2 * pair), offset_of(load, 2 * pair + 1), 0x5410);
    });
}

template <Format kFormat, class Block>
__device__ FloatBins<kFormat> float_bins(const Segments<KeyOf<kFormat>> &segments,
                                         const Block &block)
{
    return {segments.order.flip != 0, block.shape.bins_shift};
}

// Step 1.
template <bool kSortsByBins, Format kFormat, class Block>
__device__ Selection select(const Segments<KeyOf<kFormat>> &segments, uint32_t length,
                            const Block &block, const ResidentKeys<kFormat> &keys,
                            const typename ResidentKeys<kFormat>::Vectors &vectors)
{
    // All this is done while the keys are on their way.
    const uint32_t wanted = min(uint32_t(segments.k), length);
    if constexpr (Block::kIsShared) {
        if (block.thread == 0) {
#pragma unroll
            for (Mailbox &mailbox : block.shared.mailboxes)
                mailbox.open();
        }
        __syncwarp();
        Mailbox::announce_open();
        if (block.thread < kGroupBins) // a small block has fewer groups
            block.shared.own_group_ends[block.thread] = wanted;
    }
    clear_bins(block);
    if (block.thread == 0)
        block.shared.listed = 0;
    if (!Block::kIsShared && block.shape.is_in_index_order)
        block.template at<uint32_t>(block.config.marks_at)[block.thread] = 0;
    BinnedSlots<kFormat> binned(keys.loads());
    Selection selection = {{0, keys.filled()}, {}, true};
    const uint32_t gaps = warp_or(~selection.slots.inside);
    const FloatBins<kFormat> bins = float_bins<kFormat>(segments, block);
    __syncthreads();
    if constexpr (Block::kIsShared)
        Mailbox::await_all_open();

    binned.count(block, selection.slots.inside, gaps,
                 [&](uint32_t load, int pair) { return bins.offsets(vectors[load].words, pair); });
    selection.cut = find_cut<kSortsByBins>(block, wanted, 0, selection.fullest);
    selection.slots = binned.sides_of(selection.cut.bin, selection.slots.inside);
    return selection;
}

// Step 2.
template <Format kFormat, class Block>
__device__ void narrow(const Segments<KeyOf<kFormat>> &segments, uint32_t length,
                       const Block &block, const ResidentKeys<kFormat> &keys, Selection &selection)
{
    const uint32_t wanted = min(uint32_t(segments.k), length);
    Cut &cut = selection.cut;
#pragma unroll 1
    for (uint32_t round = 1; cut.all.inside > block.config.most_undecided; round++) {
        BinnedSlots<kFormat> binned(keys.loads());
        count_undecided(block, keys.unhoisted(), segments.order, length, selection.slots.inside,
                        round - 1, binned);
        const Cut next = find_cut<false>(block, wanted - cut.all.better, round, selection.fullest);
        cut.all.narrow_to(next.all);
        cut.earlier.narrow_to(next.earlier);
        cut.own.narrow_to(next.own);
        selection.slots.narrow_to(binned.sides_of(next.bin, selection.slots.inside));
    }
    selection.is_by_first_bins = false;
}

} // namespace sortbench::topk
