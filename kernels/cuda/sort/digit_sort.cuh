// A block sorts 32- or 64-bit keys stably on chip, by only those bits that tell them apart.
//
// One look at the keys finds their range, the bits that vary, and how close some thousands of pairs
// come. Digits are laid over the varying bits from the top, down to a little below where the
// closest pair differs. They are sorted lowest first (indexed_tile.cuh). The few keys that they
// leave in the wrong order are mended by swaps; if there are many, all varying bits are sorted.
//
// So keys with few different values take one step, most take two or three, and none depends on
// how evenly they are spread.
#pragma once

#include "kernels/cuda/sort/indexed_tile.cuh"

namespace sortbench::sorting {

template <class Key>
__device__ int trailing_zeros(Key bits)
{
    return (sizeof(Key) == 8 ? __ffsll(bits) : __ffs(int(bits))) - 1;
}

// What a look at some ranks found.
template <class Key>
struct Survey {
    Extremes<Key> range;
    Key varying = 0;
    Key closest = kAllBits<Key>; // one less than the least XOR of a pair that differs

    __device__ void include(Key rank, Key other)
    {
        range.include(rank);
        varying |= rank ^ other;
        closest = min(closest, Key((rank ^ other) - 1));
    }

    // `one` is any of this lane's ranks.
    __device__ Survey of_warp(Key one) const
    {
        const Key smallest = warp_min(range.smallest);
        return {{smallest, warp_max(range.largest)},
                warp_or(Key(varying | (one ^ smallest))),
                warp_min(closest)};
    }
};

template <class Key>
class DigitSorter {
public:
    using Tile = IndexedTile<Key, kDigitSortItems, false>;

    // `layout.counters` is a power of two, and at least the block's size.
    __device__ DigitSorter(const StableOrder<Key> &order, const IndexedLayout &layout, int length)
        : order_(order), tile_(layout, length), length_(length),
          digit_bits_(bit_width(layout.counters - 1))
    {
    }

    template <class Source>
    __device__ void sort(const Source &source)
    {
        tile_.start_loading(source);
        tile_.pad_positions();
        tile_.await_copies();
        const Survey<Key> survey = turn_keys_into_ranks();
        if (survey.varying == 0) {
            for_each_place(
                length_, [](int place) { return place; },
                [&](int place, int position) { tile_.positions()[place] = position; });
            return __syncthreads();
        }
        int lowest_bit = max(0, bit_width(Key(survey.closest + 1)) - 1 - kBitsBelowClosest);
#pragma unroll 1
        for (int attempt = 0;; attempt++) {
            sort_down_to(lowest_bit, survey, attempt < 2 ? Ranking::kQuickest : Ranking::kByVotes);
            if (attempt == 2 || mend())
                return;
            lowest_bit = 0;
        }
    }

    // The output may be where the source was.
    template <class Source>
    __device__ void write(const Source &source, const Arrays &to) const
    {
        if (to.keys)
            write_keys(source, to.keys);
        tile_.write_values(source, to.values);
    }

private:
    __device__ Key *ranks() const
    {
        return tile_.keys();
    }

    __device__ Key rank_at(int position) const
    {
        return ranks()[position] & order_.bit_range;
    }

    // The ranks keep the bits outside the range, so they give back every key but -0 and NaNs.
    __device__ Survey<Key> turn_keys_into_ranks()
    {
        __shared__ Key of_warps[kMostWarps][4];
        const KeyOrder<Key> &order = order_.order;
        const Key first =
            order.rank(ranks()[min(int(threadIdx.x), length_ - 1)]) & order_.bit_range;
        __syncthreads();

        Survey<Key> survey;
        survey.include(first, from_partner(first, 1));
        Key previous = first;
        bool loses_bits = false;
        const auto look = [&](auto rank_of) {
            for_each_place(
                length_, [&](int position) { return ranks()[position]; },
                [&](int position, Key key) {
                    const Key rank = rank_of(key, ranks()[position]) & order_.bit_range;
                    survey.include(rank, previous);
                    previous = rank;
                });
        };
        if (order.infinity != 0)
            look([&](Key key, Key &stored) {
                loses_bits |= (key == order.kSign) | ((key & ~order.kSign) > order.infinity);
                return stored = order.rank(key);
            });
        else if (order.flip != 0)
            look([&](Key key, Key &stored) { return stored = key ^ order.flip; });
        else
            look([&](Key key, Key &) { return key; });

        survey = survey.of_warp(first);
        auto *surveys = reinterpret_cast<Survey<Key> *>(of_warps);
        if (lane_index() == 0)
            surveys[warp_index()] = survey;
        loses_bits_ = __syncthreads_or(loses_bits);
        survey = surveys[min(lane_index(), warp_count() - 1)];
        return survey.of_warp(survey.range.smallest);
    }

    __device__ void sort_down_to(int lowest_bit, const Survey<Key> &survey, Ranking ranking) const
    {
        // Only the top digit counts from the smallest key. The others are plain bits, so that they
        // can step over those that are constant.
        const Key varying = survey.varying;
        const auto start_below = [&](int end_bit) {
            const int shift = max(0, end_bit - digit_bits_);
            return shift + trailing_zeros(Key(varying >> shift));
        };
        const auto span_from = [&](int shift) {
            return uint32_t(survey.range.largest >> shift) -
                   uint32_t(survey.range.smallest >> shift);
        };
        int shift = start_below(bit_width(Key(survey.range.largest - survey.range.smallest)));
        if (span_from(shift) >> digit_bits_)
            shift = start_below(shift + 1 + digit_bits_);
        const auto varying_below = [&](int bit) { return Key(varying & ((Key(1) << bit) - 1)); };
        Key shifts = Key(1) << shift;
        while (varying_below(shift) >> lowest_bit) {
            shift = start_below(bit_width(varying_below(shift)));
            shifts |= Key(1) << shift;
        }

#pragma unroll 1
        for (bool is_first = true; shifts; is_first = false) {
            shift = trailing_zeros(shifts);
            shifts &= shifts - 1;
            const uint32_t last =
                shifts ? uint32_t(varying >> shift) & ((1 << digit_bits_) - 1) : span_from(shift);
            const uint32_t mask = shifts ? last : (1 << bit_width(last)) - 1;
            const uint32_t offset = shifts ? 0 : uint32_t(survey.range.smallest >> shift);
            tile_.order(
                last + 1, is_first, ranking,
                [&](const Key(&keys)[kGroupItems], uint32_t(&digits)[kGroupItems]) {
#pragma unroll
                    for (int turn = 0; turn < kGroupItems; turn++)
                        digits[turn] = (uint32_t(keys[turn] >> shift) - offset) & mask;
                },
                [](int, const uint4 &, const uint4 &) {});
        }
    }

    __device__ static bool is_reversed(Key rank_before, int position_before, Key rank, int position)
    {
        return (rank < rank_before) | ((rank == rank_before) & (position < position_before));
    }

    // Sets a bit for each place whose item belongs before its neighbour's. Returns whether this
    // thread found one.
    __device__ bool find_reversals(uint32_t *reversals) const
    {
        const uint16_t *positions = tile_.positions();
        const int begin = warp_index() * tile_.share().stretch();
        const int end = min(begin + tile_.share().stretch(), length_);
        Key carried = rank_at(positions[min(max(begin - 1, 0), length_ - 1)]);
        bool found = false;
#pragma unroll 1
        for (int first = begin; first < end; first += kWarpGroupItems) {
            uint32_t mine = 0;
#pragma unroll
            for (int turn = 0; turn < kGroupItems; turn++) {
                const int place = first + turn * kLanes + lane_index();
                const int position = positions[place];
                const int position_before = positions[place - 1];
                const Key rank = rank_at(position);
                const Key rank_before =
                    __shfl_sync(kAllLanes, lane_index() == kLanes - 1 ? carried : rank,
                                lane_index() + kLanes - 1);
                carried = rank;
                const bool reversed = is_reversed(rank_before, position_before, rank, position) &
                                      (uint32_t(place - 1) < uint32_t(length_ - 1));
                const unsigned lanes = __ballot_sync(kAllLanes, reversed);
                mine = lane_index() == turn ? lanes : mine;
                found |= reversed;
            }
            if (lane_index() < kGroupItems)
                reversals[first / kLanes + lane_index()] = mine;
        }
        return found;
    }

    // Odd-even transposition, at only those places that may be wrong. A thread looks after 32.
    // Returns whether that was enough, and ends with a barrier.
    __device__ bool mend() const
    {
        uint32_t *suspects = tile_.counters();
        const int finders = __syncthreads_count(find_reversals(suspects));
        if (finders == 0 || finders > length_ / kKeysPerReversal + kLanes)
            return finders == 0;
        uint16_t *positions = tile_.positions();
        const auto suspect = [&](int place) {
            if (place > 0 && place < length_)
                atomicOr(&suspects[place / kLanes], 1u << place % kLanes);
        };
#pragma unroll 1
        for (int round = 0; round < kMostMendingRounds; round++) {
            const uint32_t parity = 0x55555555u << round % 2;
            uint32_t places = 0;
            if (threadIdx.x * kLanes < length_)
                places = atomicAnd(&suspects[threadIdx.x], ~parity) & parity;
            bool goes_on = round == 0;
            for (; places; places &= places - 1) {
                const int place = threadIdx.x * kLanes + trailing_zeros(places);
                const int before = positions[place - 1];
                const int position = positions[place];
                if (!is_reversed(rank_at(before), before, rank_at(position), position))
                    continue;
                positions[place - 1] = position;
                positions[place] = before;
                suspect(place - 1);
                suspect(place + 1);
                goes_on = true;
            }
            if (!__syncthreads_or(goes_on))
                return true;
        }
        return false;
    }

    template <class Source>
    __device__ void write_keys(const Source &source, void *to) const
    {
        const KeyOrder<Key> &order = order_.order;
        if (order.infinity != 0 && !loses_bits_)
            return tile_.template write<Key>(to, [&](int position) {
                const Key number = ranks()[position] ^ order.flip;
                return Key(number & order.kSign ? number - order.kSign : 0 - number);
            });
        if (loses_bits_) {
            tile_.start_copy(source, tile_.keys(), in_global<Key>(source.arrays.keys));
            tile_.await_copies();
        }
        const Key flip = loses_bits_ ? 0 : order.flip;
        tile_.template write<Key>(to, [&](int position) { return tile_.keys()[position] ^ flip; });
    }

    const StableOrder<Key> &order_;
    Tile tile_;
    int length_;
    int digit_bits_;
    bool loses_bits_;
};

// Has as many counters as a block of `threads` can scan, and the device can hold beside the items.
inline IndexedLayout digit_sort_layout(const Job &job, int threads, uint32_t items)
{
    IndexedLayout layout = {1 << (bit_width(threads * kThreadCounters) - 1),
                            divide_up<int>(items, kWarpGroupItems) * kWarpGroupItems,
                            int(job.problem.key_bytes), value_bytes_of(job)};
    while (layout.bytes() + kStaticSharedBytes > size_t(job.device.shared_bytes_per_block) &&
           layout.counters > threads)
        layout.counters /= 2;
    return layout;
}

} // namespace sortbench::sorting
