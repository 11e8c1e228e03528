// Moves one tile's items to their places by digit. The tile is first ordered by digit in shared
// memory, so that its writes come in runs. Values follow their keys through the same memory, which
// lets a tile be twice as large. A block has at least kDigits threads.
//
// `digits(key)` gives a key's digit. `digits.with(action)` calls `action(digit_of)` with a quicker
// function, whose choices are made once for a whole loop.
#pragma once

#include "kernels/cuda/sort/arrays.cuh"
#include "kernels/cuda/sort/look_back.cuh"

namespace sortbench::sorting {

struct ScatterHeader {
    int64_t shifts[kDigits]; // from a place in the tile to a place in the output
    BlockSum<uint32_t> tile_sum;
    BlockSum<uint64_t> row_sum;
};

// The lanes that agree with this one on the bit of `word` in `mask`. In PTX, because the compiler
// spends twice the instructions on the same in C++.
__device__ inline unsigned lanes_with_bit(uint32_t word, uint32_t mask)
{
    unsigned lanes;
    asm volatile("{ .reg .pred set;"
                 "and.b32 %0, %1, %2;"
                 "setp.ne.u32 set, %0, 0;"
                 "vote.sync.ballot.b32 %0, set, 0xffffffff;"
                 "@!set not.b32 %0, %0; }"
                 : "=r"(lanes)
                 : "r"(word), "r"(mask));
    return lanes;
}

__device__ inline unsigned lanes_with_byte(uint32_t word, int byte)
{
    unsigned lanes = kAllLanes;
#pragma unroll
    for (int bit = 8 * byte; bit < 8 * byte + 8; bit += 2) {
        const unsigned first = lanes_with_bit(word, 1u << bit);
        const unsigned second = lanes_with_bit(word, 2u << bit);
        asm("lop3.b32 %0, %0, %1, %2, 0x80;"
            : "+r"(lanes)
            : "r"(first), "r"(second)); // AND of three
    }
    return lanes;
}

template <class Key, class Value, int Items, bool Stable>
class TileScatter {
public:
    static constexpr int kItems = Items;

    __host__ __device__ static size_t shared_bytes(int threads)
    {
        return sizeof(ScatterHeader) + counters(threads) * sizeof(uint32_t) +
               size_t(threads) * Items * kWidestBytes<Key, Value>;
    }

    // Starts loading the tile's keys.
    __device__ TileScatter(const Arrays &from, uint64_t start, int count, uint64_t first_index)
        : header_(&dynamic_shared<ScatterHeader>()),
          counts_(reinterpret_cast<uint32_t *>(header_ + 1)),
          sorted_keys_(reinterpret_cast<Key *>(counts_ + counters(blockDim.x))), stripes_(count),
          from_values_(from.values ? static_cast<Value *>(from.values) + start : nullptr),
          first_index_(first_index)
    {
        const Key *keys = in_global<Key>(from.keys) + start;
        stripes_.each_quickly([&](int item, int place) { keys_[item] = keys[place]; });
    }

    // Keeps input order within each digit. `first_place(start_in_tile)` is called by every thread
    // of a row's first tile, and gives the place of the row's first key with that thread's digit.
    template <class Digits, class FirstPlace>
    __device__ void order_stably(const Digits &digits, const LookBack &look_back,
                                 FirstPlace first_place)
    {
        uint32_t *warp_counts = counts_ + warp_index() * kDigits;
#pragma unroll
        for (int digit = 0; digit < kDigits; digit += kLanes)
            warp_counts[digit + lane_index()] = 0;
        __syncwarp();
        count_digits(digits, warp_counts);

        const bool owns_digit = threadIdx.x < kDigits;
        const uint32_t count = owns_digit ? sum_over_warps() : 0;
        if (owns_digit && !look_back.is_first())
            look_back.publish_count(count);
        const uint32_t start = header_->tile_sum.before(count);
        uint64_t place = look_back.is_first() ? first_place(start) : 0;
        if (owns_digit) {
            if (look_back.is_first())
                look_back.publish_total(place + count);
            start_each_warp(start);
        }
        __syncthreads();

        if (stripes_.warp_has_items())
            place_in_order(warp_counts);
        load_values();
        if (owns_digit) {
            if (!look_back.is_first()) {
                place = look_back.total_before();
                look_back.publish_total(place + count);
            }
            header_->shifts[threadIdx.x] = int64_t(place) - start;
        }
        __syncthreads();
    }

    // One shared atomic ranks a key, and one global atomic on `cursors` places a digit's run.
    template <class Digits>
    __device__ void order_freely(const Digits &digits, uint32_t *cursors)
    {
        const bool owns_digit = threadIdx.x < kDigits;
        if (owns_digit)
            counts_[threadIdx.x] = 0;
        __syncthreads();
        count_digits(digits, counts_);

        const uint32_t count = owns_digit ? counts_[threadIdx.x] : 0;
        const uint32_t place = count ? atomicAdd(&cursors[threadIdx.x], count) : 0;
        const uint32_t start = header_->tile_sum.before(count);
        if (owns_digit)
            counts_[threadIdx.x] = start;
        __syncthreads();

        place_freely();
        if (owns_digit)
            header_->shifts[threadIdx.x] = int64_t(place) - start;
        __syncthreads();
    }

    template <class Digits>
    __device__ void store(const Digits &digits, const Arrays &to, uint64_t start)
    {
        Key *keys = in_global<Key>(to.keys) + start;
        each_with(digits, [&](auto digit_of, int item, int place) {
            const Key key = sorted_keys_[place];
            const uint32_t mine = digit_of(key);
            (keys + header_->shifts[mine])[place] = key;
            set_digit(item, mine);
        });
        if constexpr (kHasValues)
            store_values(in_global<Value>(to.values) + start);
    }

    __device__ void store_unmoved(const Arrays &to, uint64_t start)
    {
        Key *keys = in_global<Key>(to.keys) + start;
        stripes_.each([&](int item, int place) { keys[place] = keys_[item]; });
        load_values();
        if constexpr (kHasValues) {
            Value *values = in_global<Value>(to.values) + start;
            stripes_.each([&](int item, int place) { values[place] = values_[item]; });
        }
    }

private:
    static constexpr bool kHasValues = kValueBytes<Value> > 0;

    __host__ __device__ static int counters(int threads)
    {
        return Stable ? threads / kLanes * kDigits : kDigits;
    }

    __device__ uint32_t digit(int item) const
    {
        return __byte_perm(digits_[item / 4], 0, 0x4440 + item % 4);
    }

    __device__ void set_digit(int item, uint32_t value)
    {
        const int nibble = 4 * (item % 4);
        const uint32_t selector = (0x3210 & ~(0xf << nibble)) | 4 << nibble;
        digits_[item / 4] = __byte_perm(digits_[item / 4], value, selector);
    }

    __device__ void load_values()
    {
        if constexpr (kHasValues) {
            if (from_values_) {
                const Value *values = in_global<Value>(from_values_);
                stripes_.each_quickly([&](int item, int place) { values_[item] = values[place]; });
            } else {
                stripes_.all([&](int item, int place) { values_[item] = first_index_ + place; });
            }
        }
    }

    __device__ void store_values(Value *values)
    {
        Value *sorted_values = reinterpret_cast<Value *>(sorted_keys_);
        __syncthreads();
        if (stripes_.warp_has_items())
            stripes_.all([&](int item, int) {
                sorted_values[uint16_t(places_[item / 2] >> item % 2 * 16)] = values_[item];
            });
        __syncthreads();
        stripes_.each_quickly([&](int item, int place) {
            (values + header_->shifts[digit(item)])[place] = sorted_values[place];
        });
    }

    template <class Digits, class Action>
    __device__ void each_with(const Digits &digits, Action action) const
    {
        if (stripes_.warp_is_full())
            digits.with([&](auto digit_of) {
                stripes_.all([&](int item, int place) { action(digit_of, item, place); });
            });
        else if (stripes_.warp_has_items())
            stripes_.each([&](int item, int place) { action(digits, item, place); });
    }

    // Items past the end keep the last digit, so that they rank behind all others.
    template <class Digits>
    __device__ void count_digits(const Digits &digits, uint32_t *counts)
    {
#pragma unroll
        for (uint32_t &four : digits_)
            four = kAllBits<uint32_t>;
        each_with(digits, [&](auto digit_of, int item, int) {
            const uint32_t mine = digit_of(keys_[item]);
            set_digit(item, mine);
            atomicAdd(&counts[mine], 1);
        });
        __syncthreads();
    }

    __device__ uint32_t sum_over_warps() const
    {
        uint32_t sum = 0;
#pragma unroll 4
        for (int warp = 0; warp < warp_count(); warp++)
            sum += counts_[warp * kDigits + threadIdx.x];
        return sum;
    }

    __device__ void start_each_warp(uint32_t start)
    {
#pragma unroll 4
        for (int warp = 0; warp < warp_count(); warp++) {
            uint32_t &counter = counts_[warp * kDigits + threadIdx.x];
            const uint32_t count = counter;
            counter = start;
            start += count;
        }
    }

    __device__ void put(int item, uint32_t place)
    {
        sorted_keys_[place] = keys_[item];
        places_[item / 2] = item % 2 ? __byte_perm(places_[item / 2], place, 0x5410) : place;
    }

    __device__ void place_in_order(uint32_t *next_places)
    {
#pragma unroll
        for (int item = 0; item < Items; item++) {
            const unsigned peers = lanes_with_byte(digits_[item / 4], item % 4);
            uint32_t &next = next_places[digit(item)];
            const uint32_t place = next + __popc(peers & lower_lanes());
            __syncwarp();
            if (peers >> lane_index() == 1)
                next = place + 1;
            __syncwarp();
            put(item, place);
        }
    }

    // Atomics on one address take turns, so a warp with one common digit pools those.
    __device__ void place_freely()
    {
        static_assert(Items % 4 == 0);
        constexpr int kCommonLanes = 10;
        const uint32_t common = __shfl_sync(kAllLanes, digit(0), 0);
        const int common_lanes = __popc(__ballot_sync(kAllLanes, digit(0) == common));
        if (!stripes_.warp_is_full() || common_lanes < kCommonLanes) {
            stripes_.each_quickly(
                [&](int item, int) { put(item, atomicAdd(&counts_[digit(item)], 1)); });
            return;
        }
        uint32_t pooled = 0;
#pragma unroll
        for (const uint32_t four : digits_)
            pooled += __popc(__vcmpeq4(four, common * 0x01010101)) / 8;
        pooled = warp_sum(pooled);
        uint32_t next = lane_index() == 0 ? atomicAdd(&counts_[common], pooled) : 0;
        next = __shfl_sync(kAllLanes, next, 0);
#pragma unroll
        for (int item = 0; item < Items; item++) {
            const unsigned pool = __ballot_sync(kAllLanes, digit(item) == common);
            put(item, digit(item) == common ? next + __popc(pool & lower_lanes())
                                            : atomicAdd(&counts_[digit(item)], 1));
            next += __popc(pool);
        }
    }

    ScatterHeader *header_;
    uint32_t *counts_;

    Key *sorted_keys_;
    WarpStripes<Items> stripes_;
    const Value *from_values_;
    uint64_t first_index_;
    Key keys_[Items] = {};
    Value values_[Items] = {};
    uint32_t digits_[divide_up(Items, 4)] = {}; // a byte each
    uint32_t places_[divide_up(Items, 2)] = {}; // 16 bits each
};

} // namespace sortbench::sorting
