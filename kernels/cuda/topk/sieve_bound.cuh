// The sieve's two block-wide steps: finding a bound that few entries pass, and listing those.
#pragma once

#include "kernels/cuda/topk/histogram.cuh"

namespace sortbench::topk {

// Better ranks pass, and so does the rank itself up to the end of `last_vector`.
template <class Key>
struct Bound {
    Rank<Key> rank;
    uint32_t last_vector;

    __device__ bool admits(Rank<Key> other, uint32_t vector) const
    {
        return other < rank || (other == rank && vector <= last_vector);
    }

    __device__ uint32_t passing_slots(const KeyVector<Key> &ranks, uint32_t vector) const
    {
        const bool ties_pass = vector <= last_vector;
        const uint32_t slots = ranks.at_most(ties_pass ? rank : rank - 1);
        return ties_pass || rank > 0 ? slots : 0;
    }
};

// Some of a row's vectors: those of the listed groups or, with no list, a run from `first`.
template <class Key>
struct Source {
    static constexpr int kInFlight = sizeof(Key) == 1 ? 2 : 4; // a mask has a bit for each key

    Row<Key> row;
    const Candidate<Key> *groups;
    int group_shift;
    uint32_t first;
    uint32_t vectors;

    __device__ static Source whole(const Row<Key> &row)
    {
        return {row, nullptr, 0, 0, row.vectors()};
    }

    __device__ uint32_t locate(uint32_t place) const
    {
        if (!groups)
            return first + place;
        return groups[place >> group_shift].index << group_shift |
               (place & ((1u << group_shift) - 1));
    }

    template <class Visit>
    __device__ void visit(Visit action) const
    {
        visit_vectors<2>(
            row, threadIdx.x, vectors, blockDim.x, [&](uint32_t place) { return locate(place); },
            action);
    }
};

// A bound is tight enough once it lets through between `least` and `most` entries.
struct Quota {
    uint32_t least;
    uint32_t most;
};

// Radix select: narrows `range` until the quota's least is met at its top with the most not passed
// (true), or until it is one value that too many share (false). `tally(range, shift)` counts the
// entries in the range by (value - range.low) >> shift. `better` counts those below the range.
template <class T, class Tally>
__device__ bool narrow(Range<T> &range, uint32_t &better, Quota quota,
                       Histogram<uint32_t> histogram, Tally tally)
{
    while (range.low < range.high) {
        const int shift = max(bit_width(T(range.high - range.low)) - histogram.bits(), 0);
        tally(range, shift);
        const Crossing<uint32_t> crossing = histogram.take_crossing(quota.least - better);
        if (!crossing.found)
            return true;
        range.low += T(crossing.bin) << shift;
        range.high = range.low + min(T(range.high - range.low), T((T(1) << shift) - 1));
        better += crossing.before;
        if (better + crossing.inside <= quota.most)
            return true;
    }
    return false;
}

// A bound no looser than `bound` that meets the quota, or that too few pass already. No rank in the
// source is below `best`. The quota leaves room for one vector of ties.
template <class Key>
__device__ Bound<Key> tighten(const Source<Key> &source, Rank<Key> best, Bound<Key> bound,
                              Quota quota, Histogram<uint32_t> histogram)
{
    using Vector = KeyVector<Key>;
    uint32_t better = 0;
    Range<Rank<Key>> ranks = {best, bound.rank};
    const bool ranks_suffice =
        narrow(ranks, better, quota, histogram, [&](Range<Rank<Key>> range, int shift) {
            source.visit([&](uint32_t, const Vector &entries) {
#pragma unroll
                for (int slot = 0; slot < Vector::kKeys; slot++)
                    if (entries[slot] - range.low <= range.high - range.low)
                        atomicAdd(&histogram[uint32_t((entries[slot] - range.low) >> shift)], 1);
            });
        });
    if (ranks.high < bound.rank)
        bound = {ranks.high, source.row.vectors() - 1};
    if (ranks_suffice)
        return bound;

    Range<uint32_t> vectors = {0, bound.last_vector};
    narrow(vectors, better, quota, histogram, [&](Range<uint32_t> range, int shift) {
        source.visit([&](uint32_t vector, const Vector &entries) {
            const uint32_t ties = entries.at_most(bound.rank) & ~entries.below(bound.rank);
            if (ties != 0 && vector - range.low <= range.high - range.low)
                atomicAdd(&histogram[(vector - range.low) >> shift],
                          __popc(source.row.inside(vector, ties)));
        });
    });
    return {bound.rank, vectors.high};
}

// Lists the entries that pass the bound, in any order, and returns their number. If that is above
// `capacity` the list is of no use.
template <class Key>
__device__ uint32_t list_passing(const Source<Key> &source, Bound<Key> bound, Candidate<Key> *list,
                                 uint32_t capacity)
{
    using Vector = KeyVector<Key>;
    constexpr int kInFlight = Source<Key>::kInFlight;
    __shared__ uint32_t listed;
    if (threadIdx.x == 0)
        listed = 0;
    __syncthreads();

    const Row<Key> &row = source.row;
    const uint32_t lane = threadIdx.x % kWarpLanes;
    for (uint32_t first = threadIdx.x; first - lane < source.vectors;
         first += kInFlight * blockDim.x) {
        uint32_t vectors[kInFlight];
#pragma unroll
        for (int load = 0; load < kInFlight; load++) {
            const uint32_t place = first + load * blockDim.x;
            vectors[load] = place < source.vectors ? source.locate(place) : kNoVector;
        }
        Vector entries[kInFlight];
        row.load_ranks(entries, [&](int load) { return vectors[load]; });
        uint32_t passing = 0;
#pragma unroll
        for (int load = 0; load < kInFlight; load++) {
            if (vectors[load] != kNoVector) {
                const uint32_t slots = bound.passing_slots(entries[load], vectors[load]);
                passing |= row.inside(vectors[load], slots) << load * Vector::kKeys;
            }
        }

        const Scanned<uint32_t> in_warp = team_scan(uint32_t(__popc(passing)));
        uint32_t place = lane == 0 ? atomicAdd(&listed, in_warp.total) : 0;
        place = __shfl_sync(kAllLanes, place, 0);
        if (place + in_warp.total > capacity)
            break;
        Candidate<Key> *next = list + place + in_warp.before;
#pragma unroll
        for (int load = 0; load < kInFlight; load++) {
            if (passing >> load * Vector::kKeys == 0)
                break;
#pragma unroll
            for (int slot = 0; slot < Vector::kKeys; slot++)
                if (passing & 1u << (load * Vector::kKeys + slot))
                    *next++ = {row.first_index(vectors[load]) + slot, entries[load][slot]};
        }
    }
    __syncthreads();
    const uint32_t count = listed;
    __syncthreads();
    return count;
}

} // namespace sortbench::topk
