// The best rank of each group of keys, the best of each group of those, and so on.
//
// Level 0 is the keys. Groups tile a level with no regard for where segments start, so building one
// is a plain pass over memory for dense and ragged rows alike. The price is that the groups at the
// two ends of a segment may owe their rank to a neighbour's key.
#pragma once

#include "kernels/cuda/topk/segments.cuh"

namespace sortbench::topk {

constexpr int kMostLevels = 4;       // above the keys
constexpr int kWarpGroupShift = 5;   // a warp loads 2^5 vectors at once
constexpr int kWidestGroupShift = 9; // and a block of the building pass at least 2^9
constexpr uint32_t kUntrustedGroups = 2;

struct PyramidShape {
    int levels;
    int group_shifts[kMostLevels]; // 2^this vectors of level i make one entry of level i + 1
};

template <class Key>
struct Pyramid {
    PyramidShape shape;
    Key *entries[kMostLevels + 1];   // from level 1
    int key_shifts[kMostLevels + 1]; // an entry of level i stands for 2^this keys
    uint64_t lead;                   // the place of key 0 in its group
    uint64_t column_pitch;           // strided segments are laid end to end, this many keys apart

    // The entries of one level that a segment touches.
    struct Span {
        uint64_t first;
        uint64_t count;
    };

    __device__ Span span(const Segment &segment, uint64_t segment_number, int level) const
    {
        const uint64_t start = column_pitch ? segment_number * column_pitch : lead + segment.start;
        if (level == 0)
            return {start, segment.length};
        const uint64_t first = start >> key_shifts[level];
        return {first, ((start + segment.length - 1) >> key_shifts[level]) - first + 1};
    }

    // A segment's part of a level. A contiguous segment must fill whole aligned vectors. With
    // `in_groups`, its vector 0 is the first of a group.
    __device__ View<Key> view(const Segments<Key> &segments, const Segment &segment,
                              uint64_t segment_number, int level, bool in_groups) const
    {
        const Span part = span(segment, segment_number, level);
        View<Key> view = {segments.keys + segment.start, segments.inner, uint32_t(segment.length),
                          0, segments.order};
        if (level > 0)
            view = View<Key>::at(entries[level] + part.first, uint32_t(part.count), {});
        if (in_groups)
            view.lead =
                uint32_t(part.first) & ((KeyVector<Key>::kKeys << shape.group_shifts[level]) - 1);
        return view;
    }
};

// A block writes the best rank in each 2^group_shift vectors of a view, up to a warp's worth.
template <class Key>
__device__ void write_group_bests(const View<Key> &view, int group_shift, Key *bests)
{
    constexpr int kInFlight = kUsualInFlight<Key>;
    const uint32_t lane = threadIdx.x % kLanes;
    const uint32_t group_lanes = 1u << group_shift;
    const uint32_t end = view.vectors();
    const uint32_t end_of_writes = (lane & (group_lanes - 1)) == 0 ? end : 0;
#pragma unroll 1
    for (uint32_t first = (threadIdx.x - lane) * kInFlight + lane; first - lane < end;
         first += kInFlight * blockDim.x) {
        KeyVector<Key> ranks[kInFlight];
        view.load_ranks(ranks, [&](int load) { return first + load * kLanes; });
        Rank<Key> best[kInFlight];
#pragma unroll
        for (int load = 0; load < kInFlight; load++)
            best[load] = ranks[load].best();
#pragma unroll 1
        for (uint32_t distance = 1; distance < group_lanes; distance *= 2)
#pragma unroll
            for (Rank<Key> &rank : best)
                rank = min(rank, from_partner(rank, distance));
        Key *target = bests + (first >> group_shift);
#pragma unroll
        for (int load = 0; load < kInFlight; load++, target += kLanes >> group_shift)
            if (first + load * kLanes < end_of_writes)
                *target = Key(best[load]);
    }
}

// Takes the levels from the scratch and plans their building. The first kernel also zeroes one of
// `counters` for each segment, if they are not null.
template <class Key>
void build_pyramid(const Job &job, Plan &plan, const PyramidShape &shape, uint32_t *counters,
                   Pyramid<Key> &pyramid);

} // namespace sortbench::topk
