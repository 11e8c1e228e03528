// cuda/tally: sorts a few tens of thousands of keys in one launch by counting, for each, the keys
// before it. Rows are dense, and the work grows with the square of their length.
//
// A block owns a short chunk of a row and sorts it into a search tree. Every other key of the row
// then finds its gap in the chunk, and the gaps' running totals place the chunk's keys. Each block
// reads the whole row, but none waits for another, and every distribution takes the same time.

#include "kernels/cuda/sort/orders.cuh"
#include "kernels/cuda/sort/steps.cuh"

namespace sortbench::sorting {
namespace {

constexpr int kThreads = 1024;
constexpr int kMostGaps = kLongestTalliedChunk + 1;
constexpr int kSearches = 8; // that a thread makes in step, so that their loads overlap

// They end within the kernel's second line of parameters, since each line is a wait.
template <class Rank>
struct TallyParams {
    StableOrder<Rank> order;
    Arrays from;
    Arrays to;
    Windows windows;
    uint64_t stride;
    uint64_t out_stride;
    int n;
    int value_bytes;
    int chunk_items;
    uint32_t row_chunks;

    __device__ Span row(uint32_t number) const
    {
        const Window window = windows.of(number, n);
        return {number * stride + window.start, number * out_stride + window.start, window.length};
    }

    // Of a tree that holds a chunk.
    __device__ int levels() const
    {
        return bit_width(chunk_items);
    }
};

// Lives in shared memory. Node i has the children 2i and 2i + 1, so that a level has no bank
// conflicts until it is wider than a warp. Unused nodes hold the last rank.
template <class Rank>
class ChunkTree {
public:
    // The first `count` threads each give a rank, and get its place in the chunk. Ends with a
    // barrier.
    __device__ int build(Rank rank, int count, int levels)
    {
        const int gaps = 1 << levels;
        if (threadIdx.x < gaps) {
            unsorted_[threadIdx.x] = threadIdx.x < count ? rank : kAllBits<Rank>;
            places_[threadIdx.x] = 0;
            gap_counts_[threadIdx.x] = 0;
        }
        __syncthreads();
        const int own = threadIdx.x & (gaps - 1);
        const Rank mine = unsorted_[own];
        int before = 0;
        for (int other = threadIdx.x >> levels; other < count; other += kThreads >> levels)
            before += (unsorted_[other] < mine) | ((unsorted_[other] == mine) & (other < own));
        atomicAdd(&places_[own], before);
        __syncthreads();

        const int place = own < count ? places_[own] : own;
        if (threadIdx.x < gaps - 1)
            nodes_[(gaps + place + 1) >> __ffs(place + 1)] = mine;
        __syncthreads();
        return place;
    }

    // Counts a key in the gap after the chunk's ranks below its bound.
    __device__ void count(const Rank (&bounds)[kSearches], int levels)
    {
        uint32_t offsets[kSearches]; // of each search's node, in bytes
#pragma unroll
        for (uint32_t &offset : offsets)
            offset = sizeof(Rank);
#pragma unroll 1
        for (int level = 0; level < levels; level++) {
#pragma unroll
            for (int search = 0; search < kSearches; search++) {
                const bool goes_right = node_at(offsets[search]) < bounds[search];
                offsets[search] *= 2;
                if (goes_right)
                    offsets[search] += sizeof(Rank);
            }
        }
#pragma unroll
        for (const uint32_t offset : offsets)
            atomicAdd(&gap_counts_[offset / sizeof(Rank) - (1 << levels)], 1);
    }

    // Takes back counts that were made with a bound of 0. The whole warp calls this.
    __device__ void uncount(uint32_t keys)
    {
        keys = warp_sum(keys);
        if (lane_index() == 0)
            atomicSub(&gap_counts_[0], keys);
    }

    // The counted keys before the chunk's key at `place`. All threads call this.
    __device__ int counted_before(int place, int levels)
    {
        __syncthreads();
        const bool has_gap = threadIdx.x < 1 << levels;
        const uint32_t count = has_gap ? gap_counts_[threadIdx.x] : 0;
        const uint32_t total = sum_.before(count) + count;
        if (has_gap)
            gap_counts_[threadIdx.x] = total;
        __syncthreads();
        return gap_counts_[place];
    }

private:
    __device__ Rank node_at(uint32_t offset) const
    {
        return *reinterpret_cast<const Rank *>(reinterpret_cast<const char *>(nodes_) + offset);
    }

    Rank nodes_[kMostGaps];
    Rank unsorted_[kMostGaps];
    uint32_t places_[kMostGaps];
    uint32_t gap_counts_[kMostGaps];
    BlockSum<uint32_t> sum_;
};

// A thread's keys from `first` on, a warp's width apart. They are not widened yet, which would
// wait for them.
template <class Rank>
__device__ void load_keys(const TallyParams<Rank> &params, const Span &row, int first,
                          Rank (&bits)[kSearches])
{
    params.order.width.with_type([&](auto key) {
        const auto *keys = in_global<decltype(key)>(params.from.keys) + row.from + first;
#pragma unroll
        for (int search = 0; search < kSearches; search++) {
            if (first + search * kLanes < int(row.length))
                bits[search] = keys[search * kLanes];
        }
    });
}

// A key that lies after the chunk also comes after its equals there, so its bound is one higher.
// If that wraps round, it is before none of the chunk. Such keys, the chunk's own and those past
// the end are counted with a bound of 0, which saves branches. Returns how many those are.
template <class Rank, class RankOf>
__device__ int count_keys(const TallyParams<Rank> &params, RankOf rank_of, ChunkTree<Rank> &tree,
                          int length, int begin, int first, const Rank (&bits)[kSearches])
{
    Rank bounds[kSearches];
    int unwanted = 0;
#pragma unroll
    for (int search = 0; search < kSearches; search++) {
        bounds[search] = rank_of(bits[search] << params.order.width.spare_bits());
        const int index = first + search * kLanes;
        const bool is_later = index >= begin + params.chunk_items && index < length;
        if (index >= begin) {
            bounds[search] = is_later ? bounds[search] + 1 : 0;
            unwanted += bounds[search] == 0;
        }
    }
    tree.count(bounds, params.levels());
    return unwanted;
}

template <class Rank>
__global__ void __launch_bounds__(kThreads) place_chunks(TallyParams<Rank> params)
{
    __shared__ ChunkTree<Rank> tree;
    int first = warp_index() * kLanes * kSearches + lane_index();
    const uint32_t row_number = blockIdx.x < params.row_chunks ? 0 : blockIdx.x / params.row_chunks;
    const int begin = (blockIdx.x - row_number * params.row_chunks) * params.chunk_items;
    await_earlier_kernels();
    const Span row = params.row(row_number);
    const int length = row.length;
    const int count = min(params.chunk_items, length - begin);
    if (count <= 0)
        return;

    Rank own_bits = 0;
    uint64_t value = 0;
    Rank bits[kSearches] = {};
    load_keys(params, row, first, bits);
    if (threadIdx.x < count) {
        value = load_value(params.value_bytes, params.from, row.from, begin + threadIdx.x);
        own_bits = params.order.width.load(params.from.keys, row.from + begin + threadIdx.x);
    }
    const int place_in_chunk = tree.build(params.order.rank(own_bits), count, params.levels());

    int unwanted = 0;
    params.order.with_ranks([&](auto rank_of) {
        while (first < length) {
            unwanted += count_keys(params, rank_of, tree, length, begin, first, bits);
            first += kThreads * kSearches;
            load_keys(params, row, first, bits);
        }
    });
    tree.uncount(unwanted);
    const uint64_t place =
        row.to + place_in_chunk + tree.counted_before(place_in_chunk, params.levels());
    if (threadIdx.x < count) {
        if (params.to.keys)
            params.order.width.store(params.to.keys, place, own_bits);
        store_value(params.value_bytes, params.to, place, value);
    }
}

template <class Rank>
void plan_tally(const Job &job, Plan &plan)
{
    const sb_problem &problem = job.problem;
    const int n = int(problem.n);
    const int row_blocks = std::max(job.device.multiprocessors / int(problem.rows), 1);
    const int chunk_items =
        std::clamp(divide_up(n, row_blocks), kShortestTalliedChunk, kLongestTalliedChunk);
    const TallyParams<Rank> params = {StableOrder<Rank>(problem),
                                      input_of(job),
                                      output_of(job),
                                      job.windows,
                                      problem.stride,
                                      problem.out_stride,
                                      n,
                                      value_bytes_of(job),
                                      chunk_items,
                                      uint32_t(divide_up(n, chunk_items))};
    plan.note_branch((chunk_items > kShortestTalliedChunk) + (chunk_items == kLongestTalliedChunk));
    plan.launch(place_chunks<Rank>, {problem.rows * params.row_chunks, kThreads, 0, kDependent},
                params);
}

} // namespace

void tally_rows(const Job &job, Plan &plan)
{
    return job.problem.key_bytes == 8 ? plan_tally<uint64_t>(job, plan)
                                      : plan_tally<uint32_t>(job, plan);
}

} // namespace sortbench::sorting
