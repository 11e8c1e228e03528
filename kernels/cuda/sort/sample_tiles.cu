// The sample sort's first pass: a block orders its tile stably by bucket, writes it to the same
// place in scratch, and notes where each bucket's run lies. No block waits for another.

#include "kernels/cuda/sort/sample_state.cuh"

namespace sortbench::sorting {
namespace {

// Finds keys' buckets by binary search. Node i has the children 2i and 2i + 1, so that a level has
// no bank conflicts until it is wider than a warp.
template <class Key>
class SplitterTree {
public:
    __device__ SplitterTree(Key *nodes, uint32_t buckets) : nodes_(nodes), levels_(log2_up(buckets))
    {
    }

    // A key goes right if it is above a node. So a splitter that was drawn before the tile, whose
    // equals must go right, is lowered by one. Node 0 counts those that cannot be, being 0.
    // A barrier must come before find().
    __device__ void build(const SampleSort<Key> &sort, uint32_t row, uint32_t buckets,
                          int32_t samples_before)
    {
        if (threadIdx.x == 0)
            *first_bucket() = 0;
        __syncthreads();
        const auto set_node = [&](uint32_t bucket, Splitter<Key> splitter) {
            if (bucket + 1 >= buckets)
                splitter = {kAllBits<Key>, INT32_MAX};
            if (splitter.number < samples_before && splitter.rank == 0)
                atomicAdd(first_bucket(), 1);
            if (bucket + 1 < 1 << levels_)
                nodes_[((1 << levels_) + bucket + 1) >> __ffs(bucket + 1)] =
                    splitter.rank - (splitter.number < samples_before && splitter.rank != 0);
        };
        if (!sort.splitters)
            return set_node(threadIdx.x,
                            sort.pick_splitter(row, min(threadIdx.x, buckets), buckets));
        const auto *listed =
            in_global<Splitter<Key>>(sort.splitters + uint64_t(row) * sort.most.buckets);
        TileShare<kGroupItems>(1 << levels_, blockDim.x)
            .each_place([&](uint32_t bucket) { return listed[min(bucket, buckets - 1)]; },
                        set_node);
    }

    __device__ void find(const Key (&ranks)[kGroupItems], uint32_t (&buckets)[kGroupItems]) const
    {
        const char *bytes = reinterpret_cast<const char *>(nodes_);
        uint32_t offsets[kGroupItems]; // of each search's node
#pragma unroll
        for (uint32_t &offset : offsets)
            offset = sizeof(Key);
#pragma unroll 1
        for (int level = 0; level < levels_; level++) {
#pragma unroll
            for (int turn = 0; turn < kGroupItems; turn++) {
                const Key node = *reinterpret_cast<const Key *>(bytes + offsets[turn]);
                offsets[turn] *= 2;
                if (node < ranks[turn])
                    offsets[turn] += sizeof(Key);
            }
        }
#pragma unroll
        for (int turn = 0; turn < kGroupItems; turn++)
            buckets[turn] =
                max(offsets[turn] / uint32_t(sizeof(Key)) - (1 << levels_), *first_bucket());
    }

private:
    __device__ uint32_t *first_bucket() const
    {
        return reinterpret_cast<uint32_t *>(nodes_);
    }

    Key *nodes_;
    int levels_;
};

// Finds even keys' buckets by equal steps along the sample's range. Each rounding keeps the order.
template <class Key>
class EqualSteps {
public:
    __device__ EqualSteps(const SampleSort<Key> &sort, uint32_t buckets)
        : smallest_(sort.sample_rank(0, 0)),
          scale_(float(buckets) / float(sort.sample_rank(0, sort.samples - 1) - smallest_)),
          last_(buckets - 1)
    {
    }

    __device__ void find(const Key (&ranks)[kGroupItems], uint32_t (&buckets)[kGroupItems]) const
    {
#pragma unroll
        for (int turn = 0; turn < kGroupItems; turn++)
            buckets[turn] = min(
                __float2uint_rz(float(max(ranks[turn], smallest_) - smallest_) * scale_), last_);
    }

private:
    Key smallest_;
    float scale_;
    uint32_t last_;
};

// A thread keeps only its items' places. The keys are read again, from the L2, to be moved.
template <class Key>
class TileMover {
public:
    __device__ explicit TileMover(int length) : length_(length), share_(length, blockDim.x)
    {
    }

    // Items that pad the last group get a bucket past the last.
    template <class Finder>
    __device__ void find_buckets(const StableOrder<Key> &order, const Key *keys,
                                 const Finder &finder, uint32_t buckets)
    {
        Key next[kGroupItems];
        load(keys, 0, next);
        __syncthreads();
        share_.fill_groups(entries_, [&](int group, uint32_t(&found)[kGroupItems]) {
            Key ranks[kGroupItems];
            order.with_ranks([&](auto rank_of) {
#pragma unroll
                for (int turn = 0; turn < kGroupItems; turn++)
                    ranks[turn] = rank_of(next[turn]);
            });
            load(keys, (group + 1) * kGroupItems, next);
            finder.find(ranks, found);
#pragma unroll
            for (int turn = 0; turn < kGroupItems; turn++)
                found[turn] = share_.has(group * kGroupItems + turn) ? found[turn] : buckets;
        });
    }

    // Returns whether this thread's items kept their order.
    __device__ bool find_places(const WarpCounters &counters, Run *runs, bool checks)
    {
        counters.count(share_, entries_, Ranking::kQuickest);
        counters.turn_into_starts([&](int bucket, const uint4 &starts, uint32_t end) {
            *in_global<uint4>(runs + bucket) = {starts.x | starts.y << 16,
                                                starts.y | starts.z << 16,
                                                starts.z | starts.w << 16, starts.w | end << 16};
        });
        // An entry becomes a place over the number of earlier items in its warp's run.
        share_.each_group([&](int group) {
#pragma unroll
            for (int item = group * kGroupItems; item < (group + 1) * kGroupItems; item++)
                entries_[item] =
                    __byte_perm(entries_[item], counters.place_of(entries_[item]), 0x5410);
        });
        __syncthreads();
        const bool is_stable = !checks || follows_earlier_items();
#pragma unroll
        for (int item = 0; item < kItems; item += 2)
            places_[item / 2] = __byte_perm(entries_[item], entries_[item + 1], 0x7632);
        return is_stable;
    }

    // Puts an array in order in shared memory. `meanwhile()` is the last use of what was there.
    // A null array stands for the indices from `first_index` on.
    template <class T, class Action>
    __device__ void stage(const void *from, uint32_t first_index, const void *to,
                          Action meanwhile) const
    {
        constexpr int kBatch = kItems * sizeof(uint16_t) / sizeof(T);
        T *staged = &dynamic_shared<T>() + skew_of<T>(to);
#pragma unroll
        for (int first = 0; first < kItems; first += kBatch) {
            T items[kBatch];
            if (from) {
                load<true>(in_global<T>(from), first, items);
            } else {
#pragma unroll
                for (int item = 0; item < kBatch; item++)
                    items[item] = first_index + share_.place_of(first + item);
            }
            if (first == 0) {
                meanwhile();
                __syncthreads();
            }
            share_.each_padded([&](int item) {
                if (item >= first && item < first + kBatch)
                    staged[uint16_t(places_[item / 2] >> item % 2 * 16)] = items[item - first];
            });
        }
    }

    // Holds a barrier. Warps' stores begin on sectors, and leave the L2 before the keys do.
    template <class T>
    __device__ void write(void *array) const
    {
        using Vector = AlignedKeys<T>;
        const int begin = skew_of<T>(array);
        const int end = begin + length_;
        T *to = in_global<T>(array) - begin;
        __syncthreads();
#pragma unroll 2
        for (int at = threadIdx.x; at < end / Vector::kKeys; at += blockDim.x) {
            if (at * Vector::kKeys >= begin)
                __stcs(reinterpret_cast<uint4 *>(to) + at, (&dynamic_shared<uint4>())[at]);
        }
        const int loose = threadIdx.x < Vector::kKeys ? begin + threadIdx.x
                                                      : end + Vector::kKeys - 1 - threadIdx.x;
        if (threadIdx.x < 2 * Vector::kKeys && loose >= begin && loose < end)
            to[loose] = (&dynamic_shared<T>())[loose];
    }

private:
    static constexpr int kItems = kSampleTileItems;

    template <class T>
    __device__ static int skew_of(const void *array)
    {
        return reinterpret_cast<uintptr_t>(array) % kSectorBytes / sizeof(T);
    }

    template <bool IsLastRead = false, class T, int Count>
    __device__ void load(const T *from, int first, T (&items)[Count]) const
    {
        from += share_.place_of(first);
#pragma unroll
        for (int item = 0; item < Count; item++)
            items[item] = !share_.has(first + item) ? T()
                          : IsLastRead              ? __ldcs(from + item * kLanes)
                                                    : from[item * kLanes];
    }

    // Each item leaves its number at its place, where the next one of its warp's run looks.
    __device__ bool follows_earlier_items() const
    {
        uint16_t *numbers = &dynamic_shared<uint16_t>();
        bool follows = true;
        share_.each_group([&](int group) {
#pragma unroll
            for (int item = group * kGroupItems; item < (group + 1) * kGroupItems; item++)
                numbers[entries_[item] >> 16] = share_.place_of(item);
            __syncwarp();
#pragma unroll
            for (int item = group * kGroupItems; item < (group + 1) * kGroupItems; item++) {
                const int before =
                    uint16_t(entries_[item]) ? numbers[(entries_[item] >> 16) - 1] : -1;
                follows &= before < share_.place_of(item);
            }
        });
        return follows;
    }

    int length_;
    TileShare<kItems> share_;
    uint32_t entries_[kItems];
    uint32_t places_[kItems / 2];
};

template <class Key>
__global__ void __launch_bounds__(kMostThreads, 1)
    order_by_bucket(const __grid_constant__ SampleSort<Key> sort)
{
    const int value_bytes = sort.bucket_layout.value_bytes;
    const uint32_t row_number = blockIdx.x < sort.most.tiles ? 0 : blockIdx.x / sort.most.tiles;
    const uint32_t tile_number = blockIdx.x - row_number * sort.most.tiles;
    await_earlier_kernels();
    const Span row = sort.rows[row_number];
    const bool is_even = sort.flags->is_even;
    const RowCuts cuts = sort.cuts_of(row, is_even);
    if (sort.flags->skips_passes() || tile_number >= cuts.tiles)
        return;

    const uint32_t begin = tile_number * cuts.tile_items;
    const int length = min(cuts.tile_items, uint32_t(row.length) - begin);
    const Arrays from = arrays_from<Key>(sort.buffers.input, row.from + begin, value_bytes);
    const Arrays to = arrays_from<Key>(sort.buffers.spare, row.to + begin, value_bytes);
    WarpCounters::clear(cuts.buckets + 1);
    TileMover<Key> tile(length);
    const auto find_buckets = [&](const auto &finder) {
        tile.find_buckets(sort.order, in_global<Key>(from.keys), finder, cuts.buckets);
    };
    if (is_even) {
        find_buckets(EqualSteps<Key>(sort, cuts.buckets));
    } else {
        SplitterTree<Key> tree(
            reinterpret_cast<Key *>(&dynamic_shared<char>() +
                                    WarpCounters::bytes(blockDim.x, cuts.buckets + 1)),
            cuts.buckets);
        tree.build(sort, row_number, cuts.buckets,
                   int32_t(float(begin + length / 2) / float(row.length) * float(sort.samples)));
        find_buckets(tree);
    }
    // Lanes that were served out of order leave the row to the fallback.
    if (!tile.find_places(WarpCounters(cuts.buckets + 1), sort.runs_of(row_number, tile_number),
                          sort.is_stable))
        sort.flags->wants_radix = true;
    tile.template stage<Key>(from.keys, 0, to.keys, [] {});
    const auto write_keys = [&] { tile.template write<Key>(to.keys); };
    if (value_bytes == 0)
        write_keys();
    with_value_width(value_bytes, [&](auto value) {
        tile.template stage<decltype(value)>(from.values, begin, to.values, write_keys);
        tile.template write<decltype(value)>(to.values);
    });
}

} // namespace

template <class Key>
void order_tiles(Plan &plan, const SampleSort<Key> &sort, int threads)
{
    const size_t shared_bytes = tile_shared_bytes(threads, sort.most.buckets, sort.tiling.most,
                                                  sizeof(Key), sort.bucket_layout.value_bytes);
    plan.launch(order_by_bucket<Key>,
                {sort.rows.count * sort.most.tiles, threads, shared_bytes, kDependent}, sort);
}

template void order_tiles(Plan &, const SampleSort<uint32_t> &, int);
template void order_tiles(Plan &, const SampleSort<uint64_t> &, int);

} // namespace sortbench::sorting
