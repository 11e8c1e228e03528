// A tile that waits in shared memory while its items are ordered by digit, and is then written in
// runs. Its loops are rolled, so a short tile takes little time and a long one no more registers.
// A block has at least kDigits threads.
#pragma once

#include "kernels/cuda/sort/orders.cuh"

#include <cuda_pipeline_primitives.h>

namespace sortbench::sorting {

// How a tile lies in dynamic shared memory: a counter for each warp and digit, then its arrays.
struct TileLayout {
    int items; // a multiple of kLanes
    int value_bytes;

    static size_t counter_bytes(int threads)
    {
        return threads / kLanes * kDigits * sizeof(uint32_t);
    }

    // A key and its value, a place in the order and a digit.
    static size_t item_bytes(const Job &job)
    {
        return std::max(job.problem.key_bytes, 4u) + value_bytes_of(job) + sizeof(uint16_t) + 1;
    }
};

template <class Rank, bool HasValues>
class StagedTile {
public:
    // The tile is `length` items from `begin` on, in its row.
    __device__ StagedTile(const TileLayout &layout, KeyWidth<Rank> width, int begin, int length)
        : width_(width), value_bytes_(layout.value_bytes), begin_(begin),
          counters_(&dynamic_shared<uint32_t>()),
          keys_(reinterpret_cast<Rank *>(counters_ + warp_count() * kDigits)),
          values_(reinterpret_cast<char *>(keys_ + layout.items)),
          origins_(reinterpret_cast<uint16_t *>(values_ + layout.items * value_bytes_)),
          digits_(reinterpret_cast<uint8_t *>(origins_ + layout.items))
    {
        const int warp_items = divide_up<uint32_t>(length, blockDim.x) * kLanes;
        first_ = warp_index() * warp_items + lane_index();
        end_ = min(length, (warp_index() + 1) * warp_items);
    }

    // The items arrive in the background: the keys by find_digits(), and the values by order().
    __device__ void load(const Arrays &from, uint64_t row_start)
    {
        width_.with_type(
            [&](auto key) { load_keys(in_global<decltype(key)>(from.keys) + row_start + begin_); });
        __pipeline_commit();
        if constexpr (HasValues)
            with_value_width(value_bytes_,
                             [&](auto value) { load_values<decltype(value)>(from, row_start); });
        __pipeline_commit();
    }

    template <class DigitOf>
    __device__ void find_digits(DigitOf digit_of)
    {
#pragma unroll
        for (int digit = 0; digit < kDigits; digit += kLanes)
            warp_counters()[digit + lane_index()] = 0;
        __syncwarp();
        __pipeline_wait_prior(1);
        each_of_warp([&](int item) {
            const uint32_t digit = digit_of(keys_[item]);
            digits_[item] = digit;
            atomicAdd(&warp_counters()[digit], 1);
        });
    }

    // Of this thread's digit. Needs a barrier after find_digits().
    __device__ uint32_t count() const
    {
        uint32_t sum = 0;
        each_counter([&](uint32_t counter) { sum += counter; });
        return sum;
    }

    // Orders the items, given where this thread's digit starts in the tile. Needs a barrier after.
    __device__ void order(uint32_t start, bool stably)
    {
        each_counter([&](uint32_t &counter) {
            const uint32_t count = counter;
            counter = start;
            start += count;
        });
        __syncthreads();
        if (stably)
            order_stably();
        else
            each_of_warp(
                [&](int item) { origins_[atomicAdd(&warp_counters()[digits_[item]], 1)] = item; });
        __pipeline_wait_prior(0);
    }

    // A digit's shift leads from a place in the ordered tile to one in the row.
    __device__ void store(const Arrays &to, uint64_t row_start, const int *shifts) const
    {
        width_.with_type([&](auto key) {
            using Key = decltype(key);
            Key *keys = in_global<Key>(to.keys) + row_start;
            const auto store_key = [&](int item, int place) {
                keys[place] = width_.template narrow<Key>(keys_[item]);
            };
            if (!HasValues || value_bytes_ == 0)
                each_in_order(shifts, store_key);
            else
                with_value_width(value_bytes_, [&](auto value) {
                    using Value = decltype(value);
                    Value *values = in_global<Value>(to.values) + row_start;
                    each_in_order(shifts, [&](int item, int place) {
                        store_key(item, place);
                        values[place] = reinterpret_cast<const Value *>(values_)[item];
                    });
                });
        });
    }

private:
    __device__ uint32_t *warp_counters() const
    {
        return counters_ + warp_index() * kDigits;
    }

    template <class Action>
    __device__ void each_of_warp(Action action) const
    {
#pragma unroll 2
        for (int item = first_; item < end_; item += kLanes)
            action(item);
    }

    template <class Action>
    __device__ void each_counter(Action action) const
    {
        constexpr int kFewestWarps = kDigits / kLanes;
        if (threadIdx.x >= kDigits)
            return;
#pragma unroll 1
        for (int first = 0; first < warp_count(); first += kFewestWarps) {
#pragma unroll
            for (int warp = 0; warp < kFewestWarps; warp++)
                action(counters_[(first + warp) * kDigits + threadIdx.x]);
        }
    }

    template <class Action>
    __device__ void each_in_order(const int *shifts, Action action) const
    {
#pragma unroll 2
        for (int place = first_; place < end_; place += kLanes) {
            const int item = origins_[place];
            action(item, place + shifts[digits_[item]]);
        }
    }

    template <class T>
    __device__ void start_copy(T *to, const T *from)
    {
        each_of_warp([&](int item) { __pipeline_memcpy_async(to + item, from + item, sizeof(T)); });
    }

    __device__ void load_keys(const Rank *keys)
    {
        start_copy(keys_, keys);
    }

    // Narrow keys must be widened on the way.
    template <class Key>
    __device__ void load_keys(const Key *keys)
    {
        constexpr int kInFlight = 8;
#pragma unroll 1
        for (int first = first_; first < end_; first += kInFlight * kLanes) {
            Rank loaded[kInFlight];
#pragma unroll
            for (int turn = 0; turn < kInFlight; turn++)
                loaded[turn] = keys[min(first + turn * kLanes, end_ - 1)];
#pragma unroll
            for (int turn = 0; turn < kInFlight; turn++) {
                if (first + turn * kLanes < end_)
                    keys_[first + turn * kLanes] = loaded[turn] << width_.spare_bits();
            }
        }
    }

    template <class Value>
    __device__ void load_values(const Arrays &from, uint64_t row_start)
    {
        Value *staged = reinterpret_cast<Value *>(values_);
        if (from.values)
            start_copy(staged, in_global<Value>(from.values) + row_start + begin_);
        else
            each_of_warp([&](int item) { staged[item] = begin_ + item; });
    }

    // The tile is filled up to whole warps with the last digit, which ranks behind all real items.
    __device__ void order_stably()
    {
        const int filled_end = divide_up(end_, kLanes) * kLanes;
        const int last = filled_end - kLanes + lane_index();
        if (last >= max(first_, end_))
            digits_[last] = kDigits - 1;
#pragma unroll 1
        for (int item = first_; __any_sync(kAllLanes, item < filled_end); item += kLanes) {
            const uint32_t digit = digits_[item];
            origins_[claim_in_order(warp_counters()[digit], lanes_with_byte(digit, 0))] = item;
        }
    }

    KeyWidth<Rank> width_;
    int value_bytes_;
    int begin_;
    int first_; // each warp takes a stretch, and its lanes take turns in it
    int end_;
    uint32_t *counters_;
    Rank *keys_;
    char *values_;
    uint16_t *origins_; // the item at each place in the order
    uint8_t *digits_;
};

} // namespace sortbench::sorting
