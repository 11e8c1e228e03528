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
#pragma unroll 1
        for (uint32_t bucket = threadIdx.x; bucket + 1 < 1 << levels_; bucket += blockDim.x) {
            Splitter<Key> splitter = {kAllBits<Key>, INT32_MAX};
            if (bucket + 1 < buckets)
                splitter = sort.splitter(row, bucket, buckets);
            if (splitter.number < samples_before) {
                if (splitter.rank == 0)
                    atomicAdd(first_bucket(), 1);
                else
                    splitter.rank--;
            }
            nodes_[((1 << levels_) + bucket + 1) >> __ffs(bucket + 1)] = splitter.rank;
        }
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

// Whether each position is marked as its digit's first, or follows a lower one. Holds a barrier.
template <class Tile>
__device__ bool is_stable(const Tile &tile, int length)
{
    bool rises = true;
    const uint16_t *positions = tile.positions();
    for_each_place(
        length - 1,
        [&](int place) {
            return int(positions[place + 1] - positions[place] % Tile::kFirstOfDigit);
        },
        [&](int, int rise) { rises &= rise > 0; });
    return __syncthreads_and(rises);
}

// Keys that differ in only their low two bytes are quicker in the radix sort.
template <class Key>
__device__ bool declines(const SampleSort<Key> &sort)
{
    const bool is_declined =
        sort.may_decline &&
        (sort.sample_rank(0, 0) ^ sort.sample_rank(0, sort.samples - 1)) < kDigits * kDigits;
    if (blockIdx.x == 0 && threadIdx.x == 0)
        *sort.flags = {is_declined, is_declined};
    return is_declined;
}

template <class Key>
__global__ void __launch_bounds__(kMostThreads, 1)
    order_by_bucket(const __grid_constant__ SampleSort<Key> sort)
{
    const IndexedLayout &layout = sort.tile_layout;
    const uint32_t row_number = blockIdx.x < sort.most.tiles ? 0 : blockIdx.x / sort.most.tiles;
    const uint32_t tile_number = blockIdx.x - row_number * sort.most.tiles;
    await_earlier_kernels();
    const Span row = sort.rows[row_number];
    const RowCuts cuts = sort.cuts_of(row);
    if (declines(sort) || tile_number >= cuts.tiles)
        return;

    const uint32_t begin = tile_number * cuts.tile_items;
    const int length = min(cuts.tile_items, uint32_t(row.length) - begin);
    const StretchSource source = {
        arrays_from<Key>(sort.buffers.input, row.from + begin, layout.value_bytes), begin};
    const IndexedTile<Key, kSampleTileItems, true> tile(layout, length);
    tile.start_loading(source);
    if (threadIdx.x == 0 && !layout.has_room_for_values)
        bulk_prefetch(source.arrays.values, 0, length, layout.value_bytes);
    SplitterTree<Key> tree(reinterpret_cast<Key *>(&dynamic_shared<char>() + layout.bytes()),
                           cuts.buckets);
    tree.build(sort, row_number, cuts.buckets,
               int32_t(float(begin + length / 2) / float(row.length) * float(sort.samples)));
    tile.await_copies();

    const auto find_buckets = [&](Key(&keys)[kGroupItems], uint32_t(&buckets)[kGroupItems]) {
        sort.order.with_ranks([&](auto rank_of) {
#pragma unroll
            for (Key &key : keys)
                key = rank_of(key);
        });
        tree.find(keys, buckets);
    };
    Run *runs = sort.runs_of(row_number, tile_number);
    const auto note_runs = [&](int bucket, const uint4 &starts, const uint4 &ends) {
        *in_global<uint4>(runs + bucket) = {starts.x | ends.x << 16, starts.y | ends.y << 16,
                                            starts.z | ends.z << 16, starts.w | ends.w << 16};
    };
#pragma unroll 1
    for (Ranking ranking = Ranking::kQuickest;; ranking = Ranking::kByVotes) {
        tile.order(cuts.buckets, true, ranking, find_buckets, note_runs);
        if (!sort.is_stable || ranking == Ranking::kByVotes || is_stable(tile, length))
            break;
    }
    const Arrays to = arrays_from<Key>(sort.buffers.spare, row.to + begin, layout.value_bytes);
    tile.template write<Key>(to.keys, [&](int position) { return tile.keys()[position]; });
    tile.write_values(source, to.values);
}

} // namespace

template <class Key>
void order_tiles(Plan &plan, const SampleSort<Key> &sort, int threads)
{
    const size_t shared_bytes =
        sort.tile_layout.bytes() + tree_nodes(sort.most.buckets) * sizeof(Key);
    plan.launch(order_by_bucket<Key>,
                {sort.rows.count * sort.most.tiles, threads, shared_bytes, kDependent}, sort);
}

template void order_tiles(Plan &, const SampleSort<uint32_t> &, int);
template void order_tiles(Plan &, const SampleSort<uint64_t> &, int);

} // namespace sortbench::sorting
