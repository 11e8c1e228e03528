// What the steps of the sample sort share. sample.cu has the outline.
#pragma once

#include "kernels/cuda/sort/digit_sort.cuh"
#include "kernels/cuda/sort/steps.cuh"

namespace sortbench::sorting {

// Cuts a length into pieces of up to `most`. If that leaves `fewest` to each, there are whole waves
// of them. A greater length never gets fewer.
struct Cutting {
    uint32_t most;
    uint32_t fewest;
    uint32_t wave;

    __host__ __device__ uint32_t pieces_of(uint32_t length) const
    {
        const uint32_t in_waves = divide_up(length, most * wave) * wave;
        const uint32_t of_fewest = divide_up(length, fewest < most ? fewest : most);
        return in_waves < of_fewest ? in_waves : of_fewest;
    }
};

// How a row is cut. A window is cut as a row of its length would be.
struct RowCuts {
    uint32_t tiles;
    uint32_t tile_items;
    uint32_t buckets;
    uint32_t even_buckets; // which are fewer
};

// A bucket ends before its splitter. A key that equals it goes by its place in the row.
template <class Key>
struct alignas(2 * sizeof(Key)) Splitter {
    Key rank;
    int32_t number; // in the sample, which is in the row's order
};

// A tile's keys of one bucket.
struct alignas(4) Run {
    uint16_t start;
    uint16_t end;
};

struct alignas(16) SampleFlags {
    uint32_t wants_radix;
    uint32_t is_unsorted;
    bool is_declined; // the radix sort will be quicker
    bool looks_sorted;
    bool is_even;

    __device__ bool skips_passes() const
    {
        return is_declined | (looks_sorted & !is_unsorted);
    }
};

template <class Key>
struct SampleSort {
    StableOrder<Key> order;
    Buffers buffers;
    Rows rows;
    bool writes_keys;
    bool is_stable;
    bool has_short_cuts;
    Cutting tiling;
    Cutting bucketing;
    Cutting even_bucketing;
    RowCuts most; // that any window needs
    DigitLayout bucket_layout;

    RowCuts whole;
    uint32_t samples;         // of each row
    Key *sample_keys;         // sorted
    int32_t *sample_numbers;  // where each stood before
    Splitter<Key> *splitters; // null if there are so few that each block picks its own
    Run *runs;                // for each row, tile and bucket
    SampleFlags *flags;

    __host__ __device__ RowCuts cuts_for(uint32_t length) const
    {
        if (length == 0)
            return {};
        const uint32_t tiles = tiling.pieces_of(length);
        const uint32_t tile_items = divide_up(length, tiles * kWarpGroupItems) * kWarpGroupItems;
        const uint32_t buckets = bucketing.pieces_of(length);
        const uint32_t even = even_bucketing.pieces_of(length);
        return {divide_up(length, tile_items), tile_items, buckets,
                even < buckets ? even : buckets};
    }

    __device__ RowCuts cuts_of(const Span &row, bool is_even) const
    {
        RowCuts cuts = row.length == rows.n ? whole : cuts_for(row.length);
        if (is_even)
            cuts.buckets = cuts.even_buckets;
        return cuts;
    }

    __host__ __device__ uint32_t runs_pitch() const
    {
        return most.buckets / 4 * 4 + 4;
    }

    __device__ Run *runs_of(uint32_t row, uint32_t tile) const
    {
        return runs + (uint64_t(row) * most.tiles + tile) * runs_pitch();
    }

    __device__ Key sample_rank(uint32_t row, uint32_t place) const
    {
        return order.rank(sample_keys[uint64_t(row) * samples + place]);
    }

    // A key that is the splitter of several buckets gets those between them to itself. They need no
    // sort, and so may be of any length.
    __device__ Splitter<Key> pick_splitter(uint32_t row, uint32_t bucket, uint32_t buckets) const
    {
        const auto place_after = [&](uint32_t earlier) {
            return min(earlier * samples / buckets, samples - 1);
        };
        const uint32_t place = place_after(bucket + 1);
        const Key rank = sample_rank(row, place);
        const Key before = sample_rank(row, place_after(bucket));
        const Key after = sample_rank(row, place_after(bucket + 2));
        const int32_t number = sample_numbers[uint64_t(row) * samples + place];
        const bool repeats = bucket > 0 && before == rank;
        const bool is_repeated = bucket + 2 < buckets && after == rank;
        return {rank, repeats == is_repeated ? number : repeats ? INT32_MAX : -1};
    }

    __device__ Splitter<Key> splitter(uint32_t row, uint32_t bucket, uint32_t buckets) const
    {
        return splitters ? splitters[uint64_t(row) * most.buckets + bucket]
                         : pick_splitter(row, bucket, buckets);
    }
};

// The tree of splitters, which follows the counters in shared memory, has this many nodes.
__host__ __device__ inline int tree_nodes(uint32_t buckets)
{
    return 1 << log2_up(buckets);
}

// The table of a bucket's runs, which follows the bucket in shared memory.
constexpr int kThreadRuns = 3;

// Which of 32 neighbouring items begin a run, and the run of the item before them.
struct alignas(8) RunHeads {
    uint32_t lanes;
    int run_before;
};

struct alignas(8) ListedRun {
    uint32_t start; // in the bucket
    uint32_t shift; // from a place in the bucket to one in the row
};

inline int run_table_bytes(uint32_t tiles, int items)
{
    return items / kLanes * sizeof(RunHeads) + tiles * sizeof(ListedRun);
}

// A tile's keys, and then its values, take the place of the counters and the tree.
inline int tile_shared_bytes(int threads, uint32_t buckets, int items, int key_bytes,
                             int value_bytes)
{
    return std::max(WarpCounters::bytes(threads, buckets + 1) + tree_nodes(buckets) * key_bytes,
                    items * std::max(key_bytes, value_bytes) + kSectorBytes);
}

template <class Key>
void list_splitters(const Job &job, Plan &plan, const SampleSort<Key> &sort);

template <class Key>
void order_tiles(Plan &plan, const SampleSort<Key> &sort, int threads);

template <class Key>
void sort_buckets(Plan &plan, const SampleSort<Key> &sort);

} // namespace sortbench::sorting
