// How the threads of a block share a tile's items.
#pragma once

#include "kernels/cuda/sort/arrays.cuh"

namespace sortbench::sorting {

// The first tiles are all being read already.
template <class Value>
__device__ bool should_prefetch(uint64_t tile)
{
    return kValueBytes<Value> == 0 && tile >= gridDim.x;
}

// How many lanes have the digit of this one.
__device__ inline int lanes_like(uint32_t digit, int lane)
{
    return __popc(__ballot_sync(kAllLanes, digit == __shfl_sync(kAllLanes, digit, lane)));
}

// A thread's items come in groups, whose digits share a register.
constexpr int kGroupItems = 4;
constexpr int kWarpGroupItems = kGroupItems * kLanes;

// A thread's share of a tile. Each warp takes a stretch of as few groups as will do, so a short
// tile takes a short time, and its lanes take turns in that stretch.
template <int Items>
class TileShare {
public:
    __device__ explicit TileShare(int count, int threads = kPassThreads)
        : stretch_(divide_up<uint32_t>(count, threads * kGroupItems) * kWarpGroupItems)
    {
        const int start = warp_index() * stretch_;
        warp_items_ = warp_uniform(min(stretch_, count - start));
        first_ = start + lane_index();
    }

    __device__ int stretch() const
    {
        return stretch_;
    }

    __device__ int place_of(int item) const
    {
        return first_ + item * kLanes;
    }

    __device__ bool has(int item) const
    {
        return item * kLanes < warp_items_ - lane_index();
    }

    __device__ bool warp_has(int group) const
    {
        return group * kWarpGroupItems < warp_items_;
    }

    // Calls `action(group)` for the groups in which the warp has items.
    template <class Action>
    __device__ void each_group(Action action) const
    {
#pragma unroll
        for (int group = 0; group < Items / kGroupItems; group++) {
            if (!warp_has(group))
                break;
            action(group);
        }
    }

    // Calls `action(item)` for all of those groups' items, even the padding that ends the tile.
    template <class Action>
    __device__ void each_padded(Action action) const
    {
        each_group([&](int group) {
#pragma unroll
            for (int item = group * kGroupItems; item < (group + 1) * kGroupItems; item++)
                action(item);
        });
    }

    // Calls `fill(group, four)` to set each group's words. Those of absent groups are 0.
    template <class Fill>
    __device__ void fill_groups(uint32_t (&words)[Items], Fill fill) const
    {
#pragma unroll
        for (int group = 0; group < Items / kGroupItems; group++) {
            uint32_t four[kGroupItems] = {};
            if (warp_has(group))
                fill(group, four);
#pragma unroll
            for (int turn = 0; turn < kGroupItems; turn++)
                words[group * kGroupItems + turn] = four[turn];
        }
    }

    // Calls `use(place, load(place))` for the same items, in a rolled loop that takes any number. A
    // group is loaded before any of it is used.
    template <class Load, class Use>
    __device__ void each_place(Load load, Use use) const
    {
        int first = first_;
#pragma unroll 1
        for (int left = warp_items_; left > 0; left -= kWarpGroupItems, first += kWarpGroupItems) {
            decltype(load(0)) loaded[kGroupItems];
#pragma unroll
            for (int turn = 0; turn < kGroupItems; turn++)
                loaded[turn] = load(first + turn * kLanes);
#pragma unroll
            for (int turn = 0; turn < kGroupItems; turn++)
                use(first + turn * kLanes, loaded[turn]);
        }
    }

    template <class T>
    __device__ void load(const T *from, T (&items)[Items]) const
    {
        from += first_;
#pragma unroll
        for (int item = 0; item < Items; item++)
            items[item] = has(item) ? from[item * kLanes] : T();
    }

    template <class T>
    __device__ void store(const T (&items)[Items], T *to) const
    {
        to += first_;
#pragma unroll
        for (int item = 0; item < Items; item++) {
            if (has(item))
                to[item * kLanes] = items[item];
        }
    }

private:
    int stretch_;
    int first_;
    int warp_items_;
};

} // namespace sortbench::sorting
