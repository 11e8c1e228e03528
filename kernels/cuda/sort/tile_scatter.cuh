// Moves one tile's items to their places by digit. The tile is first ordered by digit in shared
// memory, so that its writes come in runs. Values follow their keys through the same memory, which
// lets a tile be twice as large. A block has kPassThreads threads.
//
// `digits.with(action)` calls `action(digit_of)` with a function from a key to its digit, whose
// choices are made once for the whole tile.
#pragma once

#include "kernels/cuda/sort/look_back.cuh"
#include "kernels/cuda/sort/run_writer.cuh"
#include "kernels/cuda/sort/tile_share.cuh"

namespace sortbench::sorting {

template <class Key, class Value, int Items, bool Stable>
class TileScatter {
public:
    static constexpr int kItems = Items;
    static_assert(Items % kGroupItems == 0 && Items * kPassThreads <= UINT16_MAX);

    __host__ __device__ static size_t shared_bytes(uint32_t tile_items)
    {
        return sizeof(Memory) + (tile_items + kLanes) * kWidestBytes<Key, Value>;
    }

    // Starts loading the tile's keys. Needs a barrier after the block's last tile.
    __device__ TileScatter(const Arrays &from, uint64_t start, int count, uint64_t first_index)
        : share_(count), count_(count),
          from_values_(from.values ? static_cast<Value *>(from.values) + start : nullptr),
          first_index_(first_index)
    {
        share_.load(in_global<Key>(from.keys) + start, keys_);
    }

    // Keeps input order within each digit. `first_place(start_in_tile)` is called by every thread
    // of a row's first tile, and gives the place of the row's first key with that thread's digit.
    template <class Digits, class FirstPlace>
    __device__ void order_stably(const Digits &digits, const LookBack &look_back,
                                 FirstPlace first_place, const uint64_t &row_start)
    {
        uint32_t *warp_counts = counts() + warp_index() * kDigits;
#pragma unroll
        for (int digit = 0; digit < kDigits; digit += kLanes)
            warp_counts[digit + lane_index()] = 0;
        __syncwarp();
        count_digits(digits, warp_counts);

        const bool owns_digit = threadIdx.x < kDigits;
        const uint32_t count = owns_digit ? sum_over_warps() - padding() : 0;
        if (owns_digit && !look_back.is_first())
            look_back.publish_count(count);
        const uint32_t start = writer_.lay_out(count);
        if (look_back.is_first()) {
            const uint64_t place = first_place(start);
            if (owns_digit)
                settle(look_back, place, count, row_start);
        }
        if (owns_digit)
            start_each_warp(start);
        __syncthreads();

        place_in_order(warp_counts);
        if (owns_digit && !look_back.is_first())
            settle(look_back, look_back.total_before(), count, row_start);
        load_values();
        __syncthreads();
    }

    // One shared atomic ranks a key, and one global atomic on `cursors` places a digit's run.
    template <class Digits>
    __device__ void order_freely(const Digits &digits, uint32_t *cursors)
    {
        const bool owns_digit = threadIdx.x < kDigits;
        if (owns_digit)
            counts()[threadIdx.x] = 0;
        __syncthreads();
        count_digits(digits, counts());

        const uint32_t count = owns_digit ? counts()[threadIdx.x] - padding() : 0;
        const uint32_t place = count ? atomicAdd(&cursors[threadIdx.x], count) : 0;
        const uint32_t start = writer_.lay_out(count);
        if (owns_digit)
            counts()[threadIdx.x] = start;
        __syncthreads();

        place_freely();
        if (owns_digit)
            writer_.set_place(place);
        __syncthreads();
    }

    // `near_end()` is called before the last of the work, to start on what the next tile needs.
    template <class Action>
    __device__ void store(const Arrays &to, Action near_end)
    {
        writer_.cut();
        if constexpr (!kHasValues)
            near_end();
        if (!kHasValues || to.keys)
            writer_.write(staged<Key>(), in_global<Key>(to.keys));
        if constexpr (kHasValues) {
            __syncthreads();
            share_.each_padded([&](int item) {
                staged<Value>()[uint16_t(places_[item / 2] >> item % 2 * 16)] = values_[item];
            });
            __syncthreads();
            near_end();
            writer_.write(staged<Value>(), in_global<Value>(to.values));
        }
    }

    __device__ void store_unmoved(const Arrays &to, uint64_t start)
    {
        share_.store(keys_, in_global<Key>(to.keys) + start);
        load_values();
        if constexpr (kHasValues)
            share_.store(values_, in_global<Value>(to.values) + start);
    }

private:
    static constexpr bool kHasValues = kValueBytes<Value> > 0;
    static constexpr int kNarrowestBytes =
        kHasValues ? std::min(sizeof(Key), sizeof(Value)) : sizeof(Key);
    using Writer = RunWriter<kSectorBytes / kNarrowestBytes>;

    // The tile's keys, and then its values, follow this.
    struct alignas(16) Memory {
        typename Writer::Runs runs;
        union {
            uint32_t counts[(Stable ? kPassWarps : 1) * kDigits];
            Chunk chunks[Writer::most_chunks(kPassThreads * Items)];
        };
    };

    __device__ static uint32_t *counts()
    {
        return dynamic_shared<Memory>().counts;
    }

    template <class T>
    __device__ static T *staged()
    {
        return reinterpret_cast<T *>(&dynamic_shared<Memory>() + 1);
    }

    __device__ uint32_t digit(int item) const
    {
        return __byte_perm(digits_[item / kGroupItems], 0, 0x4440 + item % kGroupItems);
    }

    // Padding takes the last digit, so that it ranks behind all items.
    __device__ uint32_t padding() const
    {
        return threadIdx.x == kDigits - 1 ? uint32_t(-count_) % kWarpGroupItems : 0;
    }

    __device__ void load_values()
    {
        if constexpr (kHasValues) {
            if (from_values_) {
                share_.load(in_global<Value>(from_values_), values_);
            } else {
#pragma unroll
                for (int item = 0; item < Items; item++)
                    values_[item] = first_index_ + share_.place_of(item);
            }
        }
    }

    template <class Digits>
    __device__ void count_digits(const Digits &digits, uint32_t *counters)
    {
        digits.with([&](auto digit_of) {
            share_.each_group([&](int group) {
                uint32_t four[kGroupItems];
#pragma unroll
                for (int turn = 0; turn < kGroupItems; turn++) {
                    const int item = group * kGroupItems + turn;
                    const uint32_t mine = digit_of(keys_[item]);
                    four[turn] = share_.has(item) ? mine : kDigits - 1;
                }
#pragma unroll
                for (const uint32_t mine : four)
                    atomicAdd(&counters[mine], 1);
                digits_[group] = four[0] + (four[1] << 8) + (four[2] << 16) + (four[3] << 24);
            });
        });
        __syncthreads();
    }

    __device__ uint32_t sum_over_warps() const
    {
        uint32_t sum = 0;
#pragma unroll 4
        for (int warp = 0; warp < kPassWarps; warp++)
            sum += counts()[warp * kDigits + threadIdx.x];
        return sum;
    }

    __device__ void start_each_warp(uint32_t start)
    {
#pragma unroll 4
        for (int warp = 0; warp < kPassWarps; warp++) {
            uint32_t &counter = counts()[warp * kDigits + threadIdx.x];
            const uint32_t count = counter;
            counter = start;
            start += count;
        }
    }

    __device__ void settle(const LookBack &look_back, uint64_t place, uint32_t count,
                           uint64_t row_start)
    {
        look_back.publish_total(place + count);
        writer_.set_place(row_start + place);
    }

    __device__ uint32_t place_in_order(uint32_t *next_places, int item)
    {
        const unsigned peers = lanes_with_byte(digits_[item / kGroupItems], item % kGroupItems);
        const uint32_t place = claim_in_order(next_places[digit(item)], peers);
        staged<Key>()[place] = keys_[item];
        return place;
    }

    // With no early exit, a place takes a register only once its key has given one up.
    __device__ void place_in_order(uint32_t *next_places)
    {
#pragma unroll
        for (int first = 0; first < Items; first += kGroupItems) {
            uint32_t four[kGroupItems] = {};
            if (share_.warp_has(first / kGroupItems)) {
#pragma unroll
                for (int turn = 0; turn < kGroupItems; turn++)
                    four[turn] = place_in_order(next_places, first + turn);
            }
            places_[first / 2] = pack_halves(four[0], four[1]);
            places_[first / 2 + 1] = pack_halves(four[2], four[3]);
        }
    }

    // Atomics on one address take turns, so a warp with one common digit pools those.
    __device__ void place_freely()
    {
        const uint32_t common = __shfl_sync(kAllLanes, digit(0), 0);
        if (lanes_like(digit(0), 0) >= kCommonDigitLanes && count_ % kWarpGroupItems == 0) {
            place_pooling(common);
            return;
        }
        share_.each_group([&](int group) {
            uint32_t places[kGroupItems];
#pragma unroll
            for (int turn = 0; turn < kGroupItems; turn++) {
                const int item = group * kGroupItems + turn;
                places[turn] = atomicAdd(&counts()[digit(item)], share_.has(item) ? 1 : 0);
            }
#pragma unroll
            for (int turn = 0; turn < kGroupItems; turn++) {
                if (share_.has(group * kGroupItems + turn))
                    staged<Key>()[places[turn]] = keys_[group * kGroupItems + turn];
            }
        });
    }

    __device__ void place_pooling(uint32_t common)
    {
        uint32_t pooled = 0;
        share_.each_group([&](int group) {
            pooled += __popc(__vcmpeq4(digits_[group], common * 0x01010101)) / 8;
        });
        pooled = warp_sum(pooled);
        uint32_t next = lane_index() == 0 ? atomicAdd(&counts()[common], pooled) : 0;
        next = __shfl_sync(kAllLanes, next, 0);
        share_.each_padded([&](int item) {
            const unsigned pool = __ballot_sync(kAllLanes, digit(item) == common);
            const uint32_t place = digit(item) == common ? next + __popc(pool & lower_lanes())
                                                         : atomicAdd(&counts()[digit(item)], 1);
            staged<Key>()[place] = keys_[item];
            next += __popc(pool);
        });
    }

    Writer writer_{dynamic_shared<Memory>().runs, dynamic_shared<Memory>().chunks};
    TileShare<Items> share_;
    int count_;
    const Value *from_values_;
    uint64_t first_index_;
    Key keys_[Items];
    Value values_[Items];
    uint32_t digits_[Items / kGroupItems] = {}; // a byte each
    uint32_t places_[Items / 2] = {};           // 16 bits each
};

} // namespace sortbench::sorting
