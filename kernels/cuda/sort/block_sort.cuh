// A block sorts keys, and their values, on chip.
//
// Keys without values are sorted as ranks. Keys whose ties must keep their order are Indexed: each
// is sorted as one word, the rank followed by the position, and the keys and values are then
// gathered through shared memory.
//
// A source's items are in `arrays` from `start` on, and item 0 has `first_index` if the values are
// indices. A source that is not contiguous has `locate`, which turns item numbers into places.
#pragma once

#include "kernels/cuda/sort/orders.cuh"
#include "kernels/cuda/sort/word_sort.cuh"

namespace sortbench::sorting {

struct ContiguousSource {
    Arrays arrays;
    uint64_t start;
    uint64_t first_index;
};

// One item from a scrambled place in each of `count` stretches, so that no period hides from it.
struct SampleSource {
    Arrays arrays;
    uint64_t start;
    uint64_t spacing; // with 16 bits of fraction

    __device__ SampleSource(const Arrays &from, uint64_t first, uint32_t length, uint32_t count)
        : arrays(from), start(first), spacing((uint64_t(length) << 16) / count)
    {
    }

    __device__ int place_of(uint32_t item) const
    {
        uint32_t noise = (item + 1) * 0x9e3779b9u;
        noise = (noise ^ noise >> 15) * 0x85ebca6bu;
        return int((uint64_t(item) << 16 | noise >> 16) * spacing >> 32);
    }

    template <int kWords>
    __device__ void locate(int (&items)[kWords]) const
    {
#pragma unroll
        for (int &item : items)
            item = place_of(item);
    }
};

template <class Order, bool Indexed = Order::kStable, int kWords = kThreadWords>
class BlockSorter {
public:
    using Rank = typename Order::Rank;
    using Word = std::conditional_t<Indexed, uint64_t, Rank>;

    __host__ __device__ static size_t shared_bytes(int threads)
    {
        return sizeof(Header) +
               threads * (kWords * sizeof(Word) + WordSorter<Word, kWords>::kBins * 4);
    }

    // Needs a barrier between it and the block's last use of dynamic shared memory.
    __device__ BlockSorter(const Order &order, int length)
        : order_(order), header_(dynamic_shared<Header>()),
          words_(reinterpret_cast<Word *>(&header_ + 1)),
          bins_(reinterpret_cast<uint32_t *>(words_ + blockDim.x * kWords)), length_(length),
          stripes_(length)
    {
    }

    // With `may_decline`, it returns false and does nothing if the keys lie in tight clumps.
    template <class Source>
    __device__ bool sort(const Source &source, bool counts_first = true, bool may_decline = false)
    {
        WordSorter<Word, kWords> sorter = sorter_of<Word>();
        Rank ranks[kWords] = {};
        load_keys(source, ranks);
        sorter.clear_bins();
        Extremes<Rank> range;
        order_.with_ranks([&](auto rank_of) {
            stripes_.each_quickly([&](int item, int) {
                ranks[item] = rank_of(ranks[item]);
                range.include(ranks[item]);
            });
        });
        range = header_.extremes.of(range);
        if (may_decline && is_clumped(ranks, range.largest - range.smallest))
            return false;
        smallest_ = range.smallest;
#pragma unroll
        for (Rank &rank : ranks)
            rank -= smallest_;

        const Rank spread = range.largest - smallest_;
        if constexpr (!Indexed)
            sorter.sort(ranks, spread, 0, counts_first);
        else if constexpr (sizeof(Rank) == 8)
            sort_wide_ranks(source, ranks, spread, counts_first);
        else
            sort_narrow_ranks(source, ranks, spread, counts_first);
        return true;
    }

    // These two hold from sort() until write_values().
    __device__ Rank rank_at(int place) const
    {
        return Indexed ? order_.rank(staged_keys()[position_at(place)]) : words_[place] + smallest_;
    }

    __device__ int position_at(int place) const
    {
        return positions()[place];
    }

    // The output may be where the source was.
    __device__ void write_keys(const Arrays &to, uint64_t start) const
    {
        if (!to.keys)
            return;
        order_.width.with_type([&](auto key) {
            using Key = decltype(key);
            stripes_.store<sizeof(Key) == sizeof(Rank)>(
                in_global<Key>(to.keys) + start,
                [&](int place) { return order_.width.template narrow<Key>(bits_at(place)); });
        });
    }

    template <class Source>
    __device__ void write_values(const Source &source, int value_bytes, const Arrays &to,
                                 uint64_t start)
    {
        if constexpr (Indexed)
            with_value_width(value_bytes, [&](auto value) {
                gather_values(source, in_global<decltype(value)>(to.values) + start);
            });
    }

private:
    struct alignas(16) Header {
        BlockSum<uint32_t> sum;
        BlockExtremes<Rank> extremes;
    };

    __device__ static bool is_clumped(const Rank (&ranks)[kWords], Rank spread)
    {
        constexpr int kPairs = 4;
        bool has_close_pair = false;
#pragma unroll
        for (int item = 0; item < kPairs; item++)
            has_close_pair |= Rank((ranks[item] ^ ranks[item + 1]) - 1) >> kClumpBits == 0;
        return bit_width(spread) >= kFewestClumpedRangeBits &&
               __syncthreads_count(has_close_pair) >= kFewestClumpedThreads;
    }

    __device__ Rank *staged_keys() const
    {
        return reinterpret_cast<Rank *>(words_);
    }

    __device__ uint16_t *positions() const
    {
        return reinterpret_cast<uint16_t *>(bins_);
    }

    __device__ Rank bits_at(int place) const
    {
        if constexpr (Indexed)
            return staged_keys()[position_at(place)];
        else
            return order_.bits(rank_at(place));
    }

    template <bool IsCommon, class T, class Loaded>
    __device__ void load(const ContiguousSource &, const T *from, Loaded (&loaded)[kWords]) const
    {
        stripes_.each_quickly<IsCommon>([&](int item, int place) { loaded[item] = from[place]; });
    }

    // All places are found before any load, so that the loads overlap.
    template <bool IsCommon, class Source, class T, class Loaded>
    __device__ void load(const Source &source, const T *from, Loaded (&loaded)[kWords]) const
    {
        if (!stripes_.warp_has_items())
            return;
        int places[kWords];
        stripes_.all([&](int item, int place) { places[item] = min(place, length_ - 1); });
        source.locate(places);
        stripes_.all([&](int item, int) { loaded[item] = from[places[item]]; });
    }

    template <class Source>
    __device__ void load_keys(const Source &source, Rank (&bits)[kWords]) const
    {
        order_.width.with_type([&](auto key) {
            using Key = decltype(key);
            load<sizeof key == sizeof(Rank)>(
                source, in_global<Key>(source.arrays.keys) + source.start, bits);
#pragma unroll
            for (Rank &loaded : bits)
                loaded <<= 8 * (sizeof(Rank) - sizeof key);
        });
    }

    template <class Joined>
    __device__ WordSorter<Joined, kWords> sorter_of() const
    {
        return {reinterpret_cast<Joined *>(words_), bins_, header_.sum, length_};
    }

    __device__ int position_bits() const
    {
        return bit_width(length_ - 1);
    }

    template <class Joined>
    __device__ Joined join(Joined high, int position) const
    {
        return high << position_bits() | position;
    }

    // Sorts words that end in a position, and keeps those positions.
    template <class Joined>
    __device__ void sort_joined(const Joined (&words)[kWords], Joined largest, bool counts_first)
    {
        sorter_of<Joined>().sort(words, largest, position_bits(), counts_first);
        const uint32_t mask = (1u << position_bits()) - 1;
        stripes_.each_quickly([&](int, int place) {
            positions()[place] = uint32_t(reinterpret_cast<Joined *>(words_)[place]) & mask;
        });
    }

    template <class Source>
    __device__ void sort_narrow_ranks(const Source &source, const Rank (&ranks)[kWords],
                                      Rank spread, bool counts_first)
    {
        const auto sort_as = [&](auto word) {
            using Joined = decltype(word);
            Joined words[kWords];
            stripes_.all(
                [&](int item, int place) { words[item] = join<Joined>(ranks[item], place); });
            sort_joined(words, join<Joined>(spread, length_ - 1), counts_first);
        };
        // Half the work, for the short keys and narrow buckets that it is built for.
        if (std::is_same_v<Source, ContiguousSource> && bit_width(spread) + position_bits() <= 32)
            sort_as(uint32_t{});
        else
            sort_as(uint64_t{});
        stage_keys(source);
    }

    // Where a 64-bit rank leaves no room for the position, its low bits are dropped. If that
    // misplaces a key, a second round sorts by the first one's groups and those bits.
    template <class Source>
    __device__ void sort_wide_ranks(const Source &source, const Rank (&ranks)[kWords], Rank spread,
                                    bool counts_first)
    {
        int dropped = max(0, bit_width(spread) + position_bits() - 64);
        Word words[kWords];
        Word largest = join(spread >> dropped, length_ - 1);
        stripes_.all(
            [&](int item, int place) { words[item] = join(ranks[item] >> dropped, place); });

#pragma unroll 1
        while (true) {
            sort_joined(words, largest, counts_first);
            stage_keys(source);
            if (dropped == 0 || is_in_order())
                return;
                // A rolled loop keeps this rare path small; each turn shifts the words along by
                // one.
#pragma unroll 1
            for (int turn = 0; turn < kWords; turn++) {
                const int place = min(stripes_.first + turn * kLanes, length_ - 1);
#pragma unroll
                for (int item = 0; item + 1 < kWords; item++)
                    words[item] = words[item + 1];
                words[kWords - 1] = join(regrouped_rank(place, dropped), position_at(place));
            }
            largest = join(Word(length_) << dropped, 0);
            dropped = 0;
            __syncthreads();
            sorter_of<Word>().clear_bins();
            __syncthreads();
        }
    }

    // Puts the keys, in input order, where the words were.
    template <class Source>
    __device__ void stage_keys(const Source &source)
    {
        Rank bits[kWords] = {};
        load_keys(source, bits);
        __syncthreads();
        stripes_.each([&](int item, int place) { staged_keys()[place] = bits[item]; });
        __syncthreads();
    }

    __device__ bool is_in_order() const
    {
        bool in_order = true;
        for (int place = threadIdx.x + 1; place < length_; place += blockDim.x)
            in_order &= rank_at(place - 1) <= rank_at(place);
        return __syncthreads_and(in_order);
    }

    // The first place of the keys that share this one's kept bits, then its dropped bits.
    __device__ Word regrouped_rank(int place, int dropped) const
    {
        const Rank rank = rank_at(place) - smallest_;
        const int group = partition_point(place, [&](int earlier) {
            return (rank_at(earlier) - smallest_) >> dropped < rank >> dropped;
        });
        return Word(group) << dropped | (rank & ((1u << dropped) - 1));
    }

    template <class Source, class Value>
    __device__ void gather_values(const Source &source, Value *to)
    {
        if (!source.arrays.values) {
            stripes_.store(to, [&](int place) { return source.first_index + position_at(place); });
            return;
        }
        const Value *from = in_global<Value>(source.arrays.values) + source.start;
        Value *staged = reinterpret_cast<Value *>(words_);
        Value values[kWords] = {};
        load<false>(source, from, values);
        __syncthreads();
        stripes_.each([&](int item, int place) { staged[place] = values[item]; });
        __syncthreads();
        stripes_.store(to, [&](int place) { return staged[position_at(place)]; });
    }

    const Order &order_;
    Header &header_;
    Word *words_;
    uint32_t *bins_;
    int length_;
    WarpStripes<kWords> stripes_;
    Rank smallest_;
};

inline int threads_to_hold(uint64_t length, int thread_words = kThreadWords)
{
    return int(divide_up<uint64_t>(length, kLanes * thread_words)) * kLanes;
}

} // namespace sortbench::sorting
