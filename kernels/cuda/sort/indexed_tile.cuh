// A tile that stays in shared memory as it arrived, while a list of its 16-bit positions is put in
// order, one digit of up to 13 bits at a time. Keys are 32 or 64 bits wide.
//
// A counter for each warp and digit would be too many, so warps share the counters and take turns.
// An atomic addition then gives each item the number of earlier ones with its digit. That is stable
// only if lanes that meet at one counter are served in lane order. NVIDIA's GPUs do so, but do not
// promise it: callers check the order, and if it is wrong ask again with Ranking::kByVotes.
//
// A source has `arrays`, and `place_of(position)` says where in them an item is. Without values,
// the item at position 0 has `first_index`.
#pragma once

#include "kernels/cuda/sort/orders.cuh"
#include "kernels/cuda/sort/tile_share.cuh"

#include <cuda_pipeline_primitives.h>

namespace sortbench::sorting {

// Dynamic shared memory holds the counters, the positions, the keys, and the values if they have
// room of their own. If not, they take the keys' place once those are written.
struct IndexedLayout {
    int counters; // a multiple of kLanes, and at most kThreadCounters a thread
    int items;    // a multiple of kWarpGroupItems
    int key_bytes;
    int value_bytes;
    bool has_room_for_values;

    __host__ __device__ int item_bytes() const
    {
        const int widest = key_bytes > value_bytes ? key_bytes : value_bytes;
        return sizeof(uint16_t) + (has_room_for_values ? key_bytes + value_bytes : widest);
    }

    __host__ __device__ int bytes() const
    {
        return counters * sizeof(uint32_t) + items * item_bytes();
    }

    // Takes as many items as fit, up to `most`.
    void fill(int shared_bytes, int most)
    {
        const int room = shared_bytes - counters * int(sizeof(uint32_t));
        items = std::min(room / item_bytes(), most) / kWarpGroupItems * kWarpGroupItems;
    }
};

constexpr int kThreadCounters = 8;

// The block calls `use(place, load(place))` for each place below `length`. A thread loads a group
// before it uses any. Warps begin at `begin`, which is 0 or less, and at multiples of 32 from
// there.
template <class Load, class Use>
__device__ void for_each_place(int length, Load load, Use use, int begin = 0)
{
#pragma unroll 1
    for (int first = begin + warp_index() * kWarpGroupItems + lane_index(); first < length;
         first += blockDim.x * kGroupItems) {
        decltype(load(0)) loaded[kGroupItems];
        // Past the end it loads its own place again, since another thread may be writing any other.
        const uint32_t spare = min(uint32_t(first), uint32_t(length - 1));
#pragma unroll
        for (int turn = 0; turn < kGroupItems; turn++) {
            const uint32_t place = first + turn * kLanes;
            loaded[turn] = load(place < uint32_t(length) ? place : spare);
        }
#pragma unroll
        for (int turn = 0; turn < kGroupItems; turn++) {
            if (uint32_t(first + turn * kLanes) < uint32_t(length))
                use(first + turn * kLanes, loaded[turn]);
        }
    }
}

struct StretchSource {
    Arrays arrays;
    uint32_t first_index;

    __device__ int place_of(int position) const
    {
        return position;
    }
};

// The arrays from item `start` on.
template <class Key>
__device__ Arrays arrays_from(const Arrays &arrays, uint64_t start, int value_bytes)
{
    return {arrays.keys ? static_cast<Key *>(arrays.keys) + start : nullptr,
            arrays.values ? static_cast<char *>(arrays.values) + start * value_bytes : nullptr};
}

enum class Ranking { kQuickest, kByVotes };

// With Marks, the first position of each digit from either half of the tile has kFirstOfDigit.
template <class Key, int Items, bool Marks>
class IndexedTile {
public:
    static constexpr uint32_t kFirstOfDigit = 1 << 15;

    // Needs a barrier after the block's last use of dynamic shared memory.
    __device__ IndexedTile(const IndexedLayout &layout, int length)
        : layout_(layout), length_(length), share_(length, blockDim.x),
          turns_(divide_up<uint32_t>(length, 2 * share_.stretch())),
          positions_(reinterpret_cast<uint16_t *>(counters() + layout.counters)),
          keys_(reinterpret_cast<Key *>(positions_ + layout.items))
    {
    }

    __device__ static uint32_t *counters()
    {
        return &dynamic_shared<uint32_t>();
    }

    __device__ uint16_t *positions() const
    {
        return positions_;
    }

    __device__ Key *keys() const
    {
        return keys_;
    }

    __device__ const TileShare<Items> &share() const
    {
        return share_;
    }

    // The items arrive in the background.
    template <class Source>
    __device__ void start_loading(const Source &source) const
    {
        const Key *keys = in_global<Key>(source.arrays.keys);
        if (!source.arrays.values || layout_.value_bytes == 0 || !layout_.has_room_for_values)
            return start_copy(source, keys_, keys);
        with_value_width(layout_.value_bytes, [&](auto value) {
            using Value = decltype(value);
            const Value *values = in_global<Value>(source.arrays.values);
            each_item(source, [&](int position, auto place) {
                __pipeline_memcpy_async(keys_ + position, keys + place, sizeof(Key));
                __pipeline_memcpy_async(staged_values<Value>() + position, values + place,
                                        sizeof(Value));
            });
        });
    }

    template <class Source, class T>
    __device__ void start_copy(const Source &source, T *to, const T *from) const
    {
        each_item(source, [&](int position, auto place) {
            __pipeline_memcpy_async(to + position, from + place, sizeof(T));
        });
    }

    // Warps work in whole groups, so places just past the end need positions that can be read.
    __device__ void pad_positions() const
    {
#pragma unroll 1
        for (int place = length_ + threadIdx.x;
             place < divide_up(length_, kWarpGroupItems) * kWarpGroupItems; place += blockDim.x)
            positions_[place] = place;
    }

    // Holds a barrier.
    __device__ static void await_copies()
    {
        __pipeline_commit();
        __pipeline_wait_prior(0);
        __syncthreads();
    }

    // Orders the positions by a digit below `digits`; if `is_first`, starting from input order.
    // `find_digits(keys, digits)` turns kGroupItems keys into theirs. `report(digit, starts, ends)`
    // is told where each four digits lie. Ends with a barrier.
    template <class FindDigits, class Report>
    __device__ void order(uint32_t digits, bool is_first, Ranking ranking, FindDigits find_digits,
                          Report report) const
    {
        const int vectors = divide_up(digits, 4u);
#pragma unroll
        for (int half = 0; half < 2; half++) {
            if (threadIdx.x + half * blockDim.x < vectors)
                reinterpret_cast<uint4 *>(counters())[threadIdx.x + half * blockDim.x] = {};
        }

        uint32_t entries[Items] = {}; // a position over its counter's place in bytes
        read_entries(entries, is_first, find_digits);

        // Two warps go at once: the tile's first half counts in the counters' low halves.
        const int turns = turns_;
        const int warp = warp_uniform(warp_index());
        const bool is_second = warp >= turns;
        const uint32_t one = is_second ? 1 << 16 : 1;
        const uint32_t common = common_digit(uint16_t(entries[0]));
        const bool pools = ranking == Ranking::kByVotes || common != kNoDigit;
        uint32_t ranks[Items] = {};
        if (ranking == Ranking::kByVotes)
            share_.each_padded([&](int item) {
                ranks[item] = pool(__match_any_sync(kAllLanes, entries[item] & 0xffff), item, one);
            });
        else if (pools)
            share_.each_padded([&](int item) {
                ranks[item] = pool(likely_peers(uint16_t(entries[item]), common), item, one);
            });
        __syncthreads();
#pragma unroll 1
        for (int turn = 0; turn < turns; turn++) {
            if (turn == (is_second ? warp - turns : warp))
                pools ? count_pooled(entries, ranks) : count(entries, ranks, one);
            __syncthreads();
        }
        if (pools)
            share_.each_padded([&](int item) { ranks[item] = unpool(ranks[item], one); });

        uint32_t packed_ranks[Items / 2];
#pragma unroll
        for (int item = 0; item < Items; item += 2)
            packed_ranks[item / 2] =
                __byte_perm(ranks[item], ranks[item + 1], is_second ? 0x7632 : 0x5410);
        turn_counts_into_starts(vectors, report);
        place(entries, packed_ranks, is_second);
        __syncthreads();
    }

    // Stores `item_at(position)` for each position in order. Warps' stores begin on sectors.
    template <class T, class ItemAt>
    __device__ void write(void *array, ItemAt item_at) const
    {
        T *to = in_global<T>(array);
        for_each_place(
            length_, [&](int place) { return T(item_at(position_at(place))); },
            [&](int place, T item) { to[place] = item; },
            -int(reinterpret_cast<uintptr_t>(to) / sizeof(T) % kLanes));
    }

    // Comes after the keys are written. The output may be where the source was.
    template <class Source>
    __device__ void write_values(const Source &source, void *to) const
    {
        with_value_width(layout_.value_bytes, [&](auto value) {
            using Value = decltype(value);
            if (!source.arrays.values)
                return write<Value>(to,
                                    [&](int position) { return source.first_index + position; });
            Value *values = staged_values<Value>();
            if (!layout_.has_room_for_values) {
                __syncthreads();
                start_copy(source, values, in_global<Value>(source.arrays.values));
                await_copies();
            }
            write<Value>(to, [&](int position) { return values[position]; });
        });
    }

private:
    // Before its turn, a lane's rank holds what it adds. One that adds nothing has this bit, over
    // the number of earlier lanes with its digit and the first of them.
    static constexpr uint32_t kFollows = 1u << 31;
    static constexpr uint32_t kNoDigit = 0xffff;

    __device__ int position_at(int place) const
    {
        return Marks ? positions_[place] % kFirstOfDigit : positions_[place];
    }

    template <class Source, class Action>
    __device__ void each_item(const Source &source, Action action) const
    {
        for_each_place(
            length_, [&](int position) { return source.place_of(position); }, action);
    }

    template <class Value>
    __device__ Value *staged_values() const
    {
        return reinterpret_cast<Value *>(keys_ + (layout_.has_room_for_values ? layout_.items : 0));
    }

    template <class Counter>
    __device__ static Counter *counter_of(uint32_t entry)
    {
        return reinterpret_cast<Counter *>(reinterpret_cast<char *>(counters()) + uint16_t(entry));
    }

    template <class FindDigits>
    __device__ void read_entries(uint32_t (&entries)[Items], bool is_first,
                                 FindDigits find_digits) const
    {
        share_.each_group([&](int group) {
            uint32_t positions[kGroupItems];
            Key keys[kGroupItems];
            uint32_t digits[kGroupItems];
#pragma unroll
            for (int turn = 0; turn < kGroupItems; turn++) {
                const int place = share_.place_of(group * kGroupItems + turn);
                positions[turn] = is_first ? place : positions_[place];
                keys[turn] = keys_[positions[turn]];
            }
            find_digits(keys, digits);
#pragma unroll
            for (int turn = 0; turn < kGroupItems; turn++)
                entries[group * kGroupItems + turn] =
                    pack_halves(digits[turn] * sizeof(uint32_t), positions[turn]);
        });
    }

    // The commonest of a few lanes' digits, or kNoDigit if that is too rare to be worth pooling.
    __device__ static uint32_t common_digit(uint32_t digit)
    {
        uint32_t best = (kCommonDigitLanes - 1) << 16 | kNoDigit;
#pragma unroll
        for (int lane = 0; lane < kLanes; lane += kLanes / 4)
            best = max(best, lanes_like(digit, lane) << 16 | __shfl_sync(kAllLanes, digit, lane));
        return uint16_t(best);
    }

    // Pools the lanes with the common digit, and those with the middle lane's, which serves runs.
    __device__ static unsigned likely_peers(uint32_t digit, uint32_t common)
    {
        const bool is_like_middle = digit == __shfl_sync(kAllLanes, digit, kLanes / 2);
        const unsigned like_middle = __ballot_sync(kAllLanes, is_like_middle);
        const unsigned like_common = __ballot_sync(kAllLanes, digit == common);
        return digit == common ? like_common : is_like_middle ? like_middle : 1u << lane_index();
    }

    __device__ uint32_t pool(unsigned peers, int item, uint32_t one) const
    {
        peers &= __ballot_sync(kAllLanes, share_.has(item));
        const uint32_t earlier = __popc(peers & lower_lanes());
        const uint32_t follower = kFollows | earlier << 8 | __popc(~peers & (peers - 1));
        return share_.has(item) & (earlier == 0) ? __popc(peers) * one : follower;
    }

    __device__ static uint32_t unpool(uint32_t rank, uint32_t one)
    {
        const uint32_t leader = __shfl_sync(kAllLanes, rank, rank % kLanes);
        return rank & kFollows ? leader + uint8_t(rank >> 8) * one : rank;
    }

    __device__ void count(const uint32_t (&entries)[Items], uint32_t (&ranks)[Items],
                          uint32_t one) const
    {
        share_.each_padded([&](int item) {
            ranks[item] =
                atomicAdd(counter_of<uint32_t>(entries[item]), share_.has(item) ? one : 0);
            __syncwarp();
        });
    }

    // Followers add nothing to a counter of their own, which is quicker than a branch.
    __device__ void count_pooled(const uint32_t (&entries)[Items], uint32_t (&ranks)[Items]) const
    {
        share_.each_group([&](int group) {
            uint32_t counts[kGroupItems];
#pragma unroll
            for (int turn = 0; turn < kGroupItems; turn++) {
                const int item = group * kGroupItems + turn;
                const bool follows = ranks[item] & kFollows;
                const uint32_t entry = follows ? lane_index() * sizeof(uint32_t) : entries[item];
                counts[turn] = atomicAdd(counter_of<uint32_t>(entry), follows ? 0 : ranks[item]);
                __syncwarp();
            }
#pragma unroll
            for (int turn = 0; turn < kGroupItems; turn++) {
                uint32_t &rank = ranks[group * kGroupItems + turn];
                rank = rank & kFollows ? rank : counts[turn];
            }
        });
    }

    // A thread takes two vectors, a block's width apart, and one scan serves both. Ends with a
    // barrier.
    template <class Report>
    __device__ void turn_counts_into_starts(int vectors, Report report) const
    {
        __shared__ BlockSum<uint32_t> sum;
        uint4 *all = reinterpret_cast<uint4 *>(counters());
        const auto both_halves = [](uint32_t counter) { return counter * 0x10001 >> 16; };
        uint4 counts[2];
        uint32_t totals = 0;
#pragma unroll
        for (int half = 0; half < 2; half++) {
            const int at = threadIdx.x + half * blockDim.x;
            const uint4 four = counts[half] = at < vectors ? all[at] : uint4{};
            totals += both_halves(four.x + four.y + four.z + four.w) << 16 * half;
        }
        const uint32_t before = sum.before(totals);
        const uint32_t firsts[2] = {uint16_t(before), (before >> 16) + uint16_t(sum.total())};
#pragma unroll
        for (int half = 0; half < 2; half++) {
            const int at = threadIdx.x + half * blockDim.x;
            if (at >= vectors)
                break;
            const uint4 four = counts[half];
            uint4 starts = {firsts[half], firsts[half] + both_halves(four.x)};
            starts.z = starts.y + both_halves(four.y);
            starts.w = starts.z + both_halves(four.z);
            report(4 * at, starts, {starts.y, starts.z, starts.w, starts.w + both_halves(four.w)});
            all[at] = {starts.x * 0x10001 + (four.x << 16), starts.y * 0x10001 + (four.y << 16),
                       starts.z * 0x10001 + (four.z << 16), starts.w * 0x10001 + (four.w << 16)};
        }
        __syncthreads();
    }

    __device__ void place(const uint32_t (&entries)[Items], const uint32_t (&ranks)[Items / 2],
                          bool is_second) const
    {
        share_.each_group([&](int group) {
            uint32_t starts[kGroupItems];
#pragma unroll
            for (int turn = 0; turn < kGroupItems; turn++)
                starts[turn] = counter_of<uint16_t>(entries[group * kGroupItems + turn])[is_second];
#pragma unroll
            for (int turn = 0; turn < kGroupItems; turn++) {
                const int item = group * kGroupItems + turn;
                const uint32_t rank = uint16_t(ranks[item / 2] >> item % 2 * 16);
                const uint32_t mark = Marks && rank == 0 ? kFirstOfDigit : 0;
                if (share_.has(item))
                    positions_[starts[turn] + rank] = entries[item] >> 16 | mark;
            }
        });
    }

    const IndexedLayout &layout_;
    int length_;
    TileShare<Items> share_;
    int turns_;
    uint16_t *positions_;
    Key *keys_;
};

} // namespace sortbench::sorting
