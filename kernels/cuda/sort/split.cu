// Sorts rows of up to a few million keys in two passes, whatever their distribution.
//
// The first pass sorts tiles on chip. Meanwhile one block sorts a sample of the row, whose
// quantiles then cut every sorted tile into pieces. In the second pass a block gathers one piece
// from each tile and sorts that part on chip. A part is half of what a block holds, on average.

#include "kernels/cuda/sort/block_sort.cuh"
#include "kernels/cuda/sort/steps.cuh"

namespace sortbench::sorting {
namespace {

constexpr int kPartsPerTile = 2;
constexpr int kSamplesPerPart = 32; // a few parts in a million then overflow their block
constexpr int kSamplesPerTile = kPartsPerTile * kSamplesPerPart;
constexpr int kMostTiles = kMostThreads * kThreadWords / kSamplesPerTile;

// Keys equal to a splitter are divided by where they came from, so that no key is too common.
template <class Rank>
struct Splitter {
    Rank rank;
    uint16_t tile;
    uint16_t equal_samples_before; // in that tile
};

template <class Order>
struct SplitPlan {
    Order order;
    Tiles tiles;
    Arrays input;
    Arrays spare;
    Arrays output;
    int value_bytes;
    Splitter<typename Order::Rank> *splitters; // the first key of each part
    uint16_t *cuts;                            // for each tile, where each part starts in it

    __host__ __device__ uint64_t cuts_per_tile() const
    {
        return kPartsPerTile * tiles.most_per_row + 1;
    }
};

// A row's tiles are all about as long.
__device__ uint32_t tile_length_of(const Tile &tile)
{
    return divide_up(uint32_t(tile.row_length), tile.row_tiles);
}

template <class Order>
__global__ void __launch_bounds__(kMostThreads, 1) choose_splitters(SplitPlan<Order> plan)
{
    await_earlier_kernels();
    const uint64_t step = plan.tiles.list ? 1 : plan.tiles.most_per_row;
    const uint64_t count = plan.tiles.count();
    for (uint64_t number = blockIdx.x * step; number < count; number += gridDim.x * step) {
        const Tile tile = plan.tiles[number];
        if (tile.index != 0)
            continue;
        const uint32_t samples = tile.row_tiles * kSamplesPerTile;
        BlockSorter<Order, true> sorter(plan.order, samples);
        sorter.sort(SampleSource(plan.input, tile.row_start, tile.row_length, samples));

        const auto splitter_at = [&](int place) {
            return Splitter<typename Order::Rank>{
                sorter.rank_at(place), uint16_t(sorter.position_at(place) / kSamplesPerTile), 0};
        };
        for (uint32_t part = threadIdx.x; part < samples / kSamplesPerPart; part += blockDim.x) {
            const int place = part * kSamplesPerPart;
            auto splitter = splitter_at(place);
            splitter.equal_samples_before =
                partition_point(min(place, kSamplesPerTile), [&](int back) {
                    const auto earlier = splitter_at(place - 1 - back);
                    return earlier.rank == splitter.rank && earlier.tile == splitter.tile;
                });
            plan.splitters[number * kPartsPerTile + part] = splitter;
        }
        __syncthreads();
    }
}

template <class Order>
__device__ int find_cut(const BlockSorter<Order> &sorter, int length, uint32_t tile,
                        const Splitter<typename Order::Rank> &splitter)
{
    const auto count_before = [&](bool with_equals) {
        return partition_point(length, [&](int place) {
            const auto rank = sorter.rank_at(place);
            return rank < splitter.rank || (with_equals && rank == splitter.rank);
        });
    };
    const int cut = count_before(tile < splitter.tile);
    if (tile != splitter.tile || splitter.equal_samples_before == 0)
        return cut;
    return min(count_before(true), cut + splitter.equal_samples_before * length / kSamplesPerTile);
}

// Starts beside choose_splitters, which has already waited for the input.
template <class Order>
__global__ void __launch_bounds__(kMostThreads, 1) sort_tiles(SplitPlan<Order> plan)
{
    const uint64_t count = plan.tiles.count();
    for (uint64_t number = blockIdx.x; number < count; number += gridDim.x) {
        const Tile tile = plan.tiles[number];
        const uint32_t begin = tile.index * tile_length_of(tile);
        const int length = min(tile_length_of(tile), uint32_t(tile.row_length) - begin);
        const ContiguousSource source = {plan.input, tile.row_start + begin, begin};
        if constexpr (Order::kStable)
            prefetch(source.arrays.values, source.start, length, plan.value_bytes);
        BlockSorter<Order> sorter(plan.order, length);
        sorter.sort(source);
        sorter.write_keys(plan.spare, source.start);

        await_earlier_kernels();
        const uint32_t parts = tile.row_tiles * kPartsPerTile;
        const auto *splitters = plan.splitters + (number - tile.index) * kPartsPerTile;
        uint16_t *cuts = plan.cuts + number * plan.cuts_per_tile();
        for (uint32_t part = threadIdx.x; part <= parts; part += blockDim.x) {
            const bool is_inside = part > 0 && part < parts;
            cuts[part] = is_inside ? find_cut(sorter, length, tile.index, splitters[part])
                                   : (part ? length : 0);
        }
        sorter.write_values(source, plan.value_bytes, plan.spare, source.start);
        __syncthreads();
    }
    await_earlier_kernels();
}

// A part's pieces, laid end to end.
struct Pieces {
    BlockSum<uint32_t> length_sum;
    BlockSum<uint32_t> start_sum;
    int ends[kMostTiles];
    int shifts[kMostTiles];                        // from an item's number to its place in the row
    uint16_t first[kMostWarps * kThreadWords + 1]; // the piece of every 32nd item

    __device__ int holding(int item, int count) const
    {
        return partition_point(count, [&](int piece) { return ends[piece] <= item; });
    }
};

struct PartSource {
    Arrays arrays;
    uint64_t start;
    const Pieces &pieces;
    uint64_t first_index = 0;

    __device__ void locate(int (&items)[kThreadWords]) const
    {
#pragma unroll
        for (int &item : items) {
            const uint16_t *first = pieces.first + item / kLanes;
            const int piece = first[0] + partition_point(first[1] - first[0], [&](int later) {
                                  return pieces.ends[first[0] + later] <= item;
                              });
            item += pieces.shifts[piece];
        }
    }
};

// For a part too long for its block: each item counts those before it in every piece.
template <class Order>
__device__ void merge_by_searching(const SplitPlan<Order> &plan, const Tile &tile,
                                   const Pieces &pieces, int length, uint64_t start)
{
    const auto &width = plan.order.width;
    for (int item = threadIdx.x; item < length; item += blockDim.x) {
        const int own_piece = pieces.holding(item, tile.row_tiles);
        const uint64_t from = tile.row_start + item + pieces.shifts[own_piece];
        const auto bits = width.load(plan.spare.keys, from);
        const auto rank = plan.order.rank(bits);
        uint64_t to = start;
        for (int piece = 0, begin = 0; piece < int(tile.row_tiles); begin = pieces.ends[piece++]) {
            const uint64_t first = tile.row_start + begin + pieces.shifts[piece];
            to += partition_point(pieces.ends[piece] - begin, [&](int other) {
                const auto other_rank = plan.order.rank(width.load(plan.spare.keys, first + other));
                return other_rank < rank || (other_rank == rank && begin + other < item);
            });
        }
        width.store(plan.output.keys, to, bits);
        if constexpr (Order::kStable)
            move_value(plan.value_bytes, plan.spare, from, 0, plan.output, to);
    }
}

template <class Order>
__global__ void __launch_bounds__(kMostThreads, 1) sort_parts(SplitPlan<Order> plan)
{
    __shared__ Pieces pieces;
    await_earlier_kernels();
    const uint64_t count = plan.tiles.count() * kPartsPerTile;
    for (uint64_t number = blockIdx.x; number < count; number += gridDim.x) {
        const Tile tile = plan.tiles[number / kPartsPerTile];
        const uint64_t my_tile = number / kPartsPerTile - tile.index + threadIdx.x;
        const uint32_t part = tile.index * kPartsPerTile + number % kPartsPerTile;
        const uint16_t *cuts = plan.cuts + my_tile * plan.cuts_per_tile() + part;
        const bool has_piece = threadIdx.x < tile.row_tiles;
        const uint32_t piece_start = has_piece ? cuts[0] : 0;
        const uint32_t piece_length = has_piece ? cuts[1] - piece_start : 0;

        const uint32_t before = pieces.length_sum.before(piece_length);
        if (has_piece) {
            pieces.ends[threadIdx.x] = before + piece_length;
            pieces.shifts[threadIdx.x] = threadIdx.x * tile_length_of(tile) + piece_start - before;
        }
        pieces.start_sum.before(piece_start);
        const uint64_t start = tile.row_start + pieces.start_sum.total();
        const int length = pieces.ends[tile.row_tiles - 1];

        if (length > plan.tiles.items) {
            merge_by_searching(plan, tile, pieces, length, start);
        } else if (length > 0) {
            const int item = threadIdx.x * kLanes;
            if (item < length + kLanes)
                pieces.first[threadIdx.x] = pieces.holding(min(item, length - 1), tile.row_tiles);
            __syncthreads();
            const PartSource source = {plan.spare, tile.row_start, pieces};
            BlockSorter<Order> sorter(plan.order, length);
            sorter.sort(source);
            sorter.write_keys(plan.output, start);
            sorter.write_values(source, plan.value_bytes, plan.output, start);
        }
        __syncthreads();
    }
}

template <class Order>
cudaError_t run_split(const Job &job, Scratch &scratch, const Arrays &spare, Lengths lengths,
                      const Order &order)
{
    int threads = kFewestSplitThreads;
    while (longest_split_row_for(threads) < std::min(job.problem.n, lengths.most))
        threads *= 2;
    const Tiles tiles = take_tiles(job, scratch, threads * kThreadWords, lengths);
    SplitPlan<Order> plan = {order, tiles,          input_of(job),
                             spare, output_of(job), value_bytes_of(job)};
    const uint64_t parts = tiles.most * kPartsPerTile;
    plan.splitters = scratch.take<Splitter<typename Order::Rank>>(parts);
    plan.cuts = scratch.take<uint16_t>(tiles.most * plan.cuts_per_tile());
    if (scratch.sizing())
        return cudaSuccess;

    const int sample_threads = threads_to_hold(tiles.most_per_row * kSamplesPerTile);
    const size_t sample_bytes = BlockSorter<Order, true>::shared_bytes(sample_threads);
    const uint64_t sample_blocks = job.problem.ragged ? tiles.most : job.problem.rows;
    const size_t bytes = BlockSorter<Order>::shared_bytes(threads);
    SB_CUDA_TRY(list_tiles(job, tiles));
    SB_CUDA_TRY(launch_resident(job, choose_splitters<Order>,
                                early_start(sample_blocks, sample_threads, sample_bytes), plan));
    SB_CUDA_TRY(
        launch_resident(job, sort_tiles<Order>, early_start(tiles.most, threads, bytes), plan));
    return launch_resident(job, sort_parts<Order>, early_start(parts, threads, bytes), plan);
}

} // namespace

// The row's sample must fit one block.
uint64_t longest_split_row_for(int threads)
{
    const uint64_t tile_items = threads * kThreadWords;
    return tile_items / kSamplesPerTile * tile_items;
}

uint64_t longest_split_row(const Job &job)
{
    return longest_split_row_for(block_sort_threads(job));
}

cudaError_t split_rows(const Job &job, Scratch &scratch, const Arrays &spare, Lengths lengths)
{
    return with_order(job,
                      [&](auto order) { return run_split(job, scratch, spare, lengths, order); });
}

} // namespace sortbench::sorting
