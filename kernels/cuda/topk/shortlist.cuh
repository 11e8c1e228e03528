// The filter's list of candidates, which lies in shared memory in index order, and the exact
// selection of the best of them. Every thread of the block calls every function.
#pragma once

#include "kernels/cuda/topk/filter.cuh"

namespace sortbench::topk {

// A range that holds the rank that is looked for.
template <class Key>
struct Bracket {
    Rank<Key> low;
    Rank<Key> high;
    uint32_t better; // entries below the range
    uint32_t inside;
};

// Gives the bin in which the count reaches `wanted`, the count before it and the count in it. If it
// does not, the bin is one past the last. It leaves the histogram empty.
template <class Key, int kThreads>
__device__ uint4 find_crossing(const FilterBlock<Key, kThreads> &block, uint32_t wanted)
{
    __syncthreads();
    const ThreadBins<uint32_t> own = block.shared->bins[block.thread];
    block.shared->bins[block.thread] = {};
    const uint32_t before = block.scan(own.sum(), block.shared->warp_sums[2]).before;
    if (before < wanted && (wanted <= before + own.sum() || block.thread == kThreads - 1)) {
        uint4 crossing = {(block.thread + 1) * kBinsPerThread, before + own.sum(), ~0u};
        uint32_t reached = crossing.y;
#pragma unroll
        for (int bin = kBinsPerThread - 1; bin >= 0; reached -= own.counts[bin--]) {
            if (reached >= wanted)
                crossing = {block.thread * kBinsPerThread + bin, reached - own.counts[bin],
                            own.counts[bin]};
        }
        block.shared->crossing = crossing;
    }
    __syncthreads();
    return block.shared->crossing;
}

// Radix select, until the range that holds the `wanted`-th rank is one value, holds `few` entries
// at most, or ends with that entry. `visit(action)` calls `action` for each of the thread's ranks.
template <class Key, int kThreads, class Visit>
__device__ Bracket<Key> bracket_rank(const FilterBlock<Key, kThreads> &block, RankOrder<Key> order,
                                     Extremes<Rank<Key>> range, uint32_t wanted, uint32_t few,
                                     Visit visit)
{
    using T = Rank<Key>;
    constexpr uint32_t kBins = kThreads * kBinsPerThread;
    constexpr int kBinBits = kThreads == 128 ? 9 : kThreads == 256 ? 10 : 11;
    static_assert(kBins == 1 << kBinBits);
    // Most ranks of floats lie near zero, where few keys do. So the first step looks only at the
    // octaves next to the best, in fine bins.
    const T octave = order.infinity & -T(order.infinity);
    T widest = octave == 0 ? kAllBits<T> : max(octave / kBinsPerOctave, T(1)) * kBins - 1;
    Bracket<Key> bracket = {range.smallest, range.largest, 0, ~0u};
#pragma unroll 1
    while (bracket.low < bracket.high) {
        const T span = min(bracket.high - bracket.low, widest);
        const int shift = bit_width(T(span >> kBinBits));
        widest = kAllBits<T>;
        visit([&](T rank) {
            const T offset = rank - bracket.low;
            atomicAdd(block.shared->bins->counts +
                          (offset <= span ? uint32_t(offset >> shift) : kBins),
                      1);
        });
        const uint4 crossing = find_crossing<Key>(block, wanted - bracket.better);
        bracket.low += T(crossing.x) << shift;
        bracket.better += crossing.y;
        bracket.inside = crossing.z;
        if (crossing.x < kBins)
            bracket.high = bracket.low + min(bracket.high - bracket.low, (T(1) << shift) - 1);
        if (bracket.inside <= few || bracket.better + bracket.inside == wanted)
            break;
    }
    return bracket;
}

template <class Key, int kThreads>
class Shortlist {
public:
    const FilterBlock<Key, kThreads> block;
    Rank<Key> *const ranks;
    uint32_t *const indices;
    uint16_t *const chosen; // places in the list

    __device__ explicit Shortlist(const FilterConfig &config)
        : ranks(reinterpret_cast<Rank<Key> *>(block.shared + 1)),
          indices(reinterpret_cast<uint32_t *>(ranks + config.capacity)),
          chosen(block.template shared_at<uint16_t>(config.chosen_at))
    {
    }

    __device__ void set(uint32_t place, Candidate<Key> candidate) const
    {
        ranks[place] = candidate.rank;
        indices[place] = candidate.index;
    }

    __device__ Candidate<Key> operator[](uint32_t place) const
    {
        return {indices[place], ranks[place]};
    }

    // Lists a vector whose indices are its places.
    __device__ void set_run(uint32_t first, const KeyVector<Key> &vector) const
    {
        constexpr int kKeys = KeyVector<Key>::kKeys;
        auto *own_ranks = static_cast<Rank<Key> *>(__builtin_assume_aligned(ranks + first, 16));
        auto *own_indices = static_cast<uint32_t *>(
            __builtin_assume_aligned(indices + first, kKeys < kQuad ? 8 : 16));
#pragma unroll
        for (int slot = 0; slot < kKeys; slot++)
            own_ranks[slot] = vector[slot];
#pragma unroll
        for (int slot = 0; slot < kKeys; slot++)
            own_indices[slot] = first + slot;
    }

    // The list is read four entries at a time. The padding comes last in every way.
    __device__ void pad(uint32_t count) const
    {
        if (block.thread < -count % kQuad)
            ranks[count + block.thread] = kAllBits<Rank<Key>>;
    }

    // Leaves the places of the best `wanted` in `chosen`, in order, and returns a rank that they
    // all reach. They lie in `range`. The block has passed a barrier since the list was padded.
    __device__ Rank<Key> choose(uint32_t count, uint32_t wanted, Extremes<Rank<Key>> range,
                                RankOrder<Key> order) const
    {
        // Each thread has adjacent entries, so that the threads' order is the list's.
        const uint32_t length = divide_up(count, kThreads * kQuad) * kQuad;
        const uint32_t first = block.thread * length;
        const uint32_t end = min(first + length, count);
        if (block.thread == 0)
            block.shared->undecided_count = 0;
        const Bracket<Key> bracket =
            bracket_rank<Key>(block, order, range, wanted, kMostUndecided, [&](auto action) {
#pragma unroll 1
                for (uint32_t at = first; at < end; at += kQuad)
                    visit_quad(at, [&](uint32_t, Rank<Key> rank) { action(rank); });
            });

        uint32_t winners = 0;
        uint32_t inside = 0;
#pragma unroll 1
        for (uint32_t at = first; at < end; at += kQuad) {
            uint32_t below = 0;
            uint32_t reaching = 0;
            visit_quad(at, [&](uint32_t slot, Rank<Key> rank) {
                below |= rank < bracket.low ? 1 << slot : 0;
                reaching |= rank <= bracket.high ? 1 << slot : 0;
            });
            winners |= below << (at - first);
            inside |= (reaching & ~below) << (at - first);
        }
        const uint32_t needed = wanted - bracket.better;
        if (bracket.low < bracket.high && bracket.inside > needed) {
            winners |= best_undecided(first, length, inside, bracket.inside, needed);
            inside = 0;
        }

        // Those still inside all win or are all equal, so the earliest are taken.
        const uint32_t before =
            block.scan(__popc(winners) << 16 | __popc(inside), block.shared->warp_sums[2]).before;
        const uint32_t taken = min(before & 0xffff, needed);
        inside = taken == needed ? 0 : inside;
#pragma unroll 1
        while (taken + __popc(inside) > needed)
            inside ^= 1u << (bit_width(inside) - 1);
        write_chosen(first, winners | inside, (before >> 16) + taken);
        __syncthreads();
        return bracket.high;
    }

    // After choose(). No entry moves up, so a round overwrites only what has been read.
    __device__ void move_chosen_to_front(uint32_t wanted) const
    {
#pragma unroll 1
        for (uint32_t first = 0; first < wanted; first += kThreads) {
            const uint32_t place = first + block.thread;
            const Candidate<Key> kept = (*this)[chosen[min(place, wanted - 1)]];
            __syncthreads();
            if (place < wanted)
                set(place, kept);
        }
    }

private:
    static constexpr uint32_t kQuad = 4;

    template <class Action>
    __device__ void visit_quad(uint32_t at, Action action) const
    {
        struct alignas(16) Quad {
            Rank<Key> ranks[kQuad];
        };
        const Quad quad = *reinterpret_cast<const Quad *>(ranks + at);
#pragma unroll
        for (uint32_t slot = 0; slot < kQuad; slot++)
            action(slot, quad.ranks[slot]);
    }

    // Which of the thread's undecided entries are among the best `needed` of the block's `count`.
    // Each lane holds one of those, and a warp ranks its own threads' by a vote each.
    __device__ uint32_t best_undecided(uint32_t first, uint32_t length, uint32_t own,
                                       uint32_t count, uint32_t needed) const
    {
#pragma unroll 1
        for (; own != 0; own &= own - 1) {
            const uint32_t place = first + __ffs(own) - 1;
            block.shared->undecided[add_seldom(block.shared->undecided_count, 1)] = {place,
                                                                                     ranks[place]};
        }
        __syncthreads();
        const Candidate<Key> held =
            block.lane() < count ? block.shared->undecided[block.lane()] : Candidate<Key>::none();
        const uint32_t warp_first = first - block.lane() * length;
        uint32_t winners = 0;
#pragma unroll 1
        for (uint32_t left = __ballot_sync(kAllLanes, held.index - warp_first < kLanes * length);
             left != 0; left &= left - 1) {
            const Candidate<Key> entry = block.shared->undecided[__ffs(left) - 1];
            const uint32_t place = __popc(__ballot_sync(kAllLanes, held < entry));
            if (place < needed && entry.index - first < length)
                winners |= 1u << (entry.index - first);
        }
        return winners;
    }

    __device__ void write_chosen(uint32_t first, uint32_t winners, uint32_t place) const
    {
        uint16_t *next = chosen + place;
#pragma unroll 1
        for (; winners != 0; winners >>= kQuad, first += kQuad) {
#pragma unroll
            for (uint32_t slot = 0; slot < kQuad; slot++)
                if (winners >> slot & 1)
                    *next++ = uint16_t(first + slot);
        }
    }
};

} // namespace sortbench::topk
