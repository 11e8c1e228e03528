// What the hybrid sort keeps on the device between its steps.
//
// A region is a stretch of the row that is too long for a block. Its range of ranks is cut into
// equal cells, which are counted; neighbouring cells are then grouped into at most kDigits parts,
// and the keys are moved to their parts. Each part is a bucket, to be sorted on chip, or a region
// of the next level. The root region is the whole row, or its window.
#pragma once

#include "kernels/cuda/sort/look_back.cuh"
#include "kernels/cuda/sort/orders.cuh"
#include "kernels/cuda/sort/steps.cuh"

namespace sortbench::sorting {

// One level of even parts can cut this many keys into buckets, with room for their chance sizes.
__host__ __device__ constexpr uint32_t longest_last_region(uint32_t bucket_items)
{
    return kDigits * (bucket_items - bucket_items / 24);
}

// Buckets that fill a multiprocessor sort more slowly, but are worth it where they save a level.
struct BucketSizes {
    uint32_t usual;
    uint32_t large;

    __host__ __device__ uint32_t for_length(uint64_t length) const
    {
        const bool saves_level =
            length > longest_last_region(usual) && length <= longest_last_region(large);
        return saves_level ? large : usual;
    }
};

// Ranks outside the cells count as in the first or last.
template <class Rank>
struct Cells {
    Rank low;
    uint32_t shift;
    uint32_t count;

    __device__ uint32_t of(Rank rank) const
    {
        return uint32_t(min(Rank((max(rank, low) - low) >> shift), Rank(count - 1)));
    }

    __device__ Rank first_rank(uint32_t cell) const
    {
        return low + (Rank(cell) << shift);
    }

    __device__ static Cells covering(Rank smallest, Rank largest, uint32_t most)
    {
        int shift = max(0, bit_width(largest - smallest) - bit_width(most));
        shift += (largest - smallest) >> shift >= most;
        return {smallest, uint32_t(shift), uint32_t((largest - smallest) >> shift) + 1};
    }
};

enum class Move : uint32_t {
    kCopy,      // all its keys are equal
    kByScaling, // a cell's part is cell * scale >> kScaleBits
    kByTable
};

constexpr int kScaleBits = 16;

template <class Rank>
struct Region {
    uint32_t start;
    uint32_t length;
    uint32_t first_tile;
    uint32_t tables;   // its place in `parts` and `cursors`
    uint32_t counters; // its place in `counters`, which is within the root's if it inherits them
    uint32_t fullest;  // no cell holds more; 0 until the counters are summed
    Move move;
    uint32_t scale;
    Cells<Rank> cells;
    Extremes<Rank> ranks;

    __device__ bool needs_counting() const
    {
        return fullest == 0;
    }
};

// A tile of a region.
struct alignas(16) RegionTile {
    uint32_t owner;
    uint32_t index;
    uint32_t start;
    uint32_t length;
};

struct alignas(16) Bucket {
    uint32_t start;
    uint32_t length;
    uint32_t is_in_spare;
};

// Levels take turns with three of these, so that one can be reset while two are in use.
struct Level {
    unsigned long long listed; // regions in the high half, their tiles in the low half
    unsigned long long tile_counter;
    uint32_t needs_counting;

    __device__ uint32_t regions() const
    {
        return uint32_t(listed >> 32);
    }

    __device__ uint32_t tiles() const
    {
        return uint32_t(listed);
    }
};

struct HybridControl {
    Level levels[3];
    uint32_t buckets; // may pass `most_buckets`, but the list never does
    uint32_t buckets_taken;
    uint32_t wants_radix;
    bool has_gaps; // the keys are uneven within buckets too
};

template <class Order>
struct Hybrid {
    using Rank = typename Order::Rank;

    Order order;
    Buffers buffers; // from the row's start
    Windows window;
    uint32_t n;
    uint32_t root_cells;
    uint32_t tile_items;
    BucketSizes bucket_sizes;
    uint32_t most_regions;
    uint32_t most_tiles;
    uint32_t most_buckets;
    int most_radix_passes; // keys that vary in no more bytes go to the radix sort

    HybridControl *control;
    Region<Rank> *region_lists; // two, which levels take turns with
    RegionTile *tile_lists;     // likewise
    Bucket *buckets;
    uint32_t *counters; // each cell's count, then the place where it ends
    uint8_t *parts;     // each cell's part
    uint32_t *cursors;  // where each part's next key goes
    uint32_t *states;   // for look-back, if there are values

    __device__ Window root() const
    {
        return window.of(0, n);
    }

    __device__ uint32_t bucket_items() const
    {
        return bucket_sizes.for_length(root().length);
    }

    __device__ Level &level(int depth) const
    {
        return control->levels[depth % 3];
    }

    __device__ Region<Rank> *regions(int depth) const
    {
        return region_lists + depth % 2 * most_regions;
    }

    __device__ RegionTile *tile_list(int depth) const
    {
        return tile_lists + depth % 2 * most_tiles;
    }

    __device__ RegionTile tile_at(uint32_t owner, uint32_t start, uint32_t length,
                                  uint32_t index) const
    {
        const uint32_t begin = index * tile_items;
        return {owner, index, start + begin, min(length - begin, tile_items)};
    }

    // The first level writes the output, so that runs of equal keys found there need no more moves.
    __device__ static bool writes_spare(int depth)
    {
        return depth % 2;
    }

    __device__ Arrays source(int depth) const
    {
        return depth == 0 ? buffers.input : destination(depth - 1);
    }

    __device__ Arrays destination(int depth) const
    {
        return writes_spare(depth) ? buffers.spare : buffers.output;
    }

    __host__ __device__ uint32_t tiles_of(uint32_t length) const
    {
        return divide_up(length, tile_items);
    }

    // Tables need no allocation: a region's are at a place that follows from its own. They start
    // on multiples of 4, so that they can be read several entries at a time.
    __host__ __device__ static uint32_t table_entries(uint32_t keys)
    {
        return keys / (4 * kKeysPerCell) * 4;
    }

    __host__ __device__ uint32_t tables_at(uint32_t start) const
    {
        return root_cells + table_entries(start);
    }
};

// The block adds a stretch of the region's keys to its counters and its extremes.
template <int InFlight, class Order>
__device__ void count_cells(const Hybrid<Order> &hybrid, Region<typename Order::Rank> &region,
                            const void *keys, uint32_t begin, uint32_t end)
{
    using Rank = typename Order::Rank;

    uint32_t *counts = &dynamic_shared<uint32_t>();
    const Cells<Rank> cells = region.cells;
    block_fill(counts, cells.count, 0u);
    __syncthreads();

    Extremes<Rank> seen;
    hybrid.order.with_ranks([&](auto rank_of) {
        visit_keys<InFlight>(in_global<Rank>(keys) + begin, end - begin, [&](Rank key) {
            const Rank rank = rank_of(key);
            seen.include(rank);
            atomicAdd(&counts[cells.of(rank)], 1);
        });
    });
    __shared__ BlockExtremes<Rank> extremes;
    seen = extremes.of(seen);
    if (threadIdx.x == 0) {
        // libcu++ would make a compare-and-swap loop of these for 64 bits.
        using Atomic = std::conditional_t<sizeof(Rank) == 4, unsigned, unsigned long long>;
        atomicMin(reinterpret_cast<Atomic *>(&region.ranks.smallest), Atomic(seen.smallest));
        atomicMax(reinterpret_cast<Atomic *>(&region.ranks.largest), Atomic(seen.largest));
    }
    uint32_t *counters = hybrid.counters + region.counters;
    for (uint32_t cell = threadIdx.x; cell < cells.count; cell += blockDim.x) {
        if (counts[cell])
            atomicAdd(&counters[cell], counts[cell]);
    }
    __syncthreads();
}

// Samples the row, and either sets up and counts the root or asks for the radix sort.
template <class Order>
void start_hybrid(Plan &plan, const Hybrid<Order> &hybrid);

// Sorts the buckets into the output.
template <class Order>
void finish_hybrid(const Job &job, Plan &plan, const Hybrid<Order> &hybrid);

} // namespace sortbench::sorting
