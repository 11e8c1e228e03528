// cuda/team: a grid group holds each row in shared memory and sorts it (grid_group_sort.cuh).
//
// One cooperative launch makes either one pass over memory into buckets, or one pass for each byte
// that varies. Where rows are short and few the same blocks then sort the buckets, and otherwise a
// second launch does. A row's tiles must all run at once, so a row has no more of them than the
// context has multiprocessors.

#include "kernels/cuda/sort/grid_group_sort.cuh"
#include "kernels/cuda/sort/steps.cuh"

#include <cooperative_groups.h>

namespace sortbench::sorting {
namespace {

// Clears the scratch once earlier kernels are done with it, and returns the number of tiles.
template <class Order>
__device__ uint64_t prepare_tiles(const GridGroupParams<Order> &params)
{
    constexpr int kSlotVectors = sizeof(GridGroupSlot) / sizeof(uint4);
    await_earlier_kernels();
    const uint64_t count = params.tiles.count();
    const uint64_t thread = blockIdx.x * blockDim.x + threadIdx.x;
    for (uint64_t at = thread; at < count * kSlotVectors; at += gridDim.x * blockDim.x)
        in_global<uint4>(params.slots)[at] = {};
    if (thread == 0) {
        *params.tile_counter = gridDim.x;
        *params.buckets.listed = 0;
        if (params.length_left)
            *params.length_left = count ? 0 : int32_t(params.tiles.rows[0].length);
    }
    return count;
}

// Tiles are handed out in order, and only to blocks that will not wait for their grid group again.
// No row has more tiles than there are blocks, so the earliest unfinished row always gets its whole
// grid group.
template <class Order>
__global__ void __launch_bounds__(kMostThreads, 1)
    sort_in_waves(const __grid_constant__ GridGroupParams<Order> params)
{
    __shared__ GridGroupMemory<typename Order::Rank> memory;
    __shared__ uint64_t tile_index;
    const cooperative_groups::grid_group grid = cooperative_groups::this_grid();
    const uint64_t count = prepare_tiles(params);
    if (count == 0)
        return;
    if (blockIdx.x >= count)
        grid.sync();

    for (uint64_t number = blockIdx.x; number < count;) {
        GridGroupSorter<Order, false> sorter(params, number, params.tiles[number], memory);
        if (number == blockIdx.x)
            grid.sync();
        sorter.sort();
        if (count <= gridDim.x)
            return;
        if (threadIdx.x == 0)
            tile_index = atomicAdd(params.tile_counter, 1);
        __syncthreads();
        number = tile_index;
    }
}

template <int kWords, class Order>
__device__ void sort_own_buckets(const GridGroupParams<Order> &params,
                                 const GridGroupMemory<typename Order::Rank> &memory)
{
#pragma unroll 1
    for (int number = 0; number < memory.own_bucket_count; number++) {
        const DigitRange digits = memory.own_buckets[number];
        const ContiguousSource source = {params.buffers.output,
                                         memory.share.to + memory.starts[digits.first], 0};
        BlockSorter<Order, Order::kStable, kWords> sorter(params.order, memory.length_of(digits));
        sorter.sort(source);
        sorter.write_keys(params.result, source.start);
        sorter.write_values(source, params.layout.value_bytes, params.result, source.start);
        __syncthreads();
    }
}

// Every tile has a multiprocessor, and so twice the registers. Its block also sorts its buckets,
// with kWords a thread, unless that is 0. A kernel has only one such sort, since blocks that run
// different ones evict each other's instructions.
template <class Order, int kWords>
__global__ void __launch_bounds__(kBucketThreads, 1)
    sort_in_one_wave(const __grid_constant__ GridGroupParams<Order> params)
{
    __shared__ GridGroupMemory<typename Order::Rank> memory;
    const cooperative_groups::grid_group grid = cooperative_groups::this_grid();
    const uint64_t count = prepare_tiles(params);
    if (count == 0)
        return;
    if (blockIdx.x >= count)
        return grid.sync();

    GridGroupSorter<Order, (kWords > 0)> sorter(params, blockIdx.x, params.tiles[blockIdx.x],
                                                memory);
    grid.sync();
    sorter.sort();
    if constexpr (kWords > 0)
        sort_own_buckets<kWords>(params, memory);
}

constexpr size_t kStaticBytes = sizeof(GridGroupMemory<uint64_t>) + sizeof(uint4);

uint64_t most_group_tiles(const Job &job)
{
    return std::min(job.device.multiprocessors, kMostGridGroupTiles);
}

// The most items that a block of `threads` can stage in `shared_bytes`.
uint64_t items_that_fit(const Job &job, int threads, size_t shared_bytes)
{
    const size_t room = shared_bytes - kStaticBytes - TileLayout::counter_bytes(threads);
    return room / TileLayout::item_bytes(job) / kLanes * kLanes;
}

struct GridGroupShape {
    int threads;
    int tile_items;
};

// Few rows are spread over the whole device. Many are cut into tiles that fit two to a
// multiprocessor, so that one block works while the other waits for its grid group.
GridGroupShape group_shape(const Job &job, uint64_t longest)
{
    constexpr int kReservedBytes = 1024; // for each block, by the driver
    const DeviceLimits &device = job.device;
    const int small_threads = std::min(kBucketThreads, block_sort_threads(job));
    const uint64_t small_items = std::min<uint64_t>(
        items_that_fit(job, small_threads,
                       device.shared_bytes_per_multiprocessor / 2 - kReservedBytes),
        small_threads * kGridGroupThreadItems);
    const uint64_t rows = divide_up(key_count(job.problem), longest);
    const uint64_t row_blocks = std::max<uint64_t>(device.multiprocessors / rows, 1);
    const uint64_t wanted = std::max(divide_up(longest, row_blocks), kFewestGridGroupTileItems);
    const uint64_t items =
        std::max(std::min(wanted, small_items), divide_up(longest, most_group_tiles(job)));
    return {items <= small_items ? small_threads : block_sort_threads(job),
            int(divide_up<uint64_t>(items, kLanes) * kLanes)};
}

// The most bits for which a pass for each byte beats one into buckets and their sorts.
int most_bytewise_bits(const Job &job)
{
    return kDigitBits * (is_small(job) && needs_stability(job) ? 3 : 2);
}

uint64_t longest_skewed_bucket(const Tiles &tiles)
{
    return kMostMeansInBucket * tiles.longest_row / kDigits;
}

// Keys that are sure to be sorted by bytes get no list of buckets. Buckets much longer than a tile
// are not taken, as the whole device would wait for their blocks.
Spans take_buckets(const Job &job, Plan &plan, const Tiles &tiles)
{
    const bool is_bytewise =
        job.problem.key_bytes < 4 ||
        int(job.problem.end_bit - job.problem.begin_bit) <= most_bytewise_bits(job);
    const uint64_t rows = is_bytewise ? 0 : tiles.lengths.most_rows(job.problem);
    const uint64_t for_tiles =
        std::min(kMostTilesInBucket * tiles.items, kBucketThreads * kThreadWords);
    const uint64_t longest = std::max(for_tiles, longest_skewed_bucket(tiles));
    return {{},
            plan.take<Span>(rows * kDigits),
            plan.take<unsigned long long>(1),
            rows * kDigits,
            uint32_t(std::min<uint64_t>(longest, longest_block_row(job)))};
}

// Returns false, and launches nothing, if a block could not hold a tile or a skewed bucket.
template <int kWords, class Order>
bool launch_with_bucket_sort(const Job &job, Plan &plan, LaunchShape shape,
                             GridGroupParams<Order> params)
{
    const uint32_t room = shape.threads * kWords;
    const size_t sort_bytes =
        BlockSorter<Order, Order::kStable, kWords>::shared_bytes(shape.threads);
    const uint64_t needed =
        std::max<uint64_t>(params.tiles.items, longest_skewed_bucket(params.tiles));
    if ((params.buckets.most > 0 && needed > room) ||
        sort_bytes + kStaticBytes > size_t(job.device.shared_bytes_per_block))
        return false;
    params.buckets.longest = std::min(params.buckets.longest, room);
    shape.shared_bytes = std::max(shape.shared_bytes, sort_bytes);
    plan.launch(sort_in_one_wave<Order, kWords>, shape, params);
    return true;
}

// The fewest words a thread that hold the buckets, of those that are quicker for this Order.
template <class Order>
bool launch_whole_sort(const Job &job, Plan &plan, const LaunchShape &shape,
                       const GridGroupParams<Order> &params)
{
    bool is_launched = launch_with_bucket_sort<kFewestThreadWords>(job, plan, shape, params);
    if constexpr (Order::kStable)
        is_launched =
            is_launched || launch_with_bucket_sort<kFewThreadWords>(job, plan, shape, params);
    if constexpr (!std::is_same_v<Order, StableOrder<uint64_t>>)
        is_launched =
            is_launched || launch_with_bucket_sort<kThreadWords>(job, plan, shape, params);
    return is_launched;
}

template <class Order>
void plan_grid_groups(const Job &job, Plan &plan, const Buffers &buffers, Lengths lengths,
                      int32_t *length_left, const Order &order)
{
    const GridGroupShape group = group_shape(job, std::min(job.problem.n, lengths.most));
    GridGroupParams<Order> params = {order,
                                     KeysOnlyOrder<typename Order::Rank>(job.problem),
                                     take_tiles(job, plan, group.tile_items, lengths),
                                     {group.tile_items, value_bytes_of(job)},
                                     buffers,
                                     output_of(job)};
    params.tiles.fewest_items = std::min<int>(group.tile_items, kFewestGridGroupTileItems);
    params.bit_range = bit_range_of<typename Order::Rank>(job.problem);
    params.most_bytewise_bits = most_bytewise_bits(job) + job.problem.begin_bit;
    params.most_unsplit_bits = most_unsplit_bits(is_small(job)) + job.problem.begin_bit;
    params.buckets = take_buckets(job, plan, params.tiles);
    params.slots = plan.take<GridGroupSlot>(params.tiles.most);
    params.length_left = length_left;
    params.tile_counter = plan.take<unsigned long long>(1);

    const size_t shared_bytes =
        TileLayout::counter_bytes(group.threads) + group.tile_items * TileLayout::item_bytes(job);
    LaunchShape shape = {params.tiles.most, group.threads, shared_bytes, kCooperative};
    const bool is_one_wave = group.threads <= kBucketThreads &&
                             params.tiles.most <= uint64_t(job.device.multiprocessors);
    shape.fewest_blocks = is_one_wave ? params.tiles.most : params.tiles.most_per_row;
    plan.note_branch(group.threads + (params.tiles.most_per_row > kPartialSumTiles) +
                     (uint64_t(group.tile_items) > kFewestGridGroupTileItems));
    list_tiles(job, plan, params.tiles);
    if (is_one_wave && launch_whole_sort(job, plan, shape, params))
        return;
    auto *kernel = sort_in_waves<Order>;
    if constexpr (Order::kStable)
        kernel = is_one_wave ? sort_in_one_wave<Order, 0> : kernel;
    plan.launch(kernel, shape, params);
    // Long buckets of 64-bit keys are as quick by digits if even, and far quicker if skewed.
    const bool is_wide = job.problem.key_bytes == 8 && !is_small(job);
    if (params.buckets.most > 0)
        sort_in_blocks(job, plan, params.buckets,
                       is_wide ? BlockMethod::kQuickest : BlockMethod::kInterpolating,
                       buffers.output);
}

} // namespace

uint64_t longest_grid_group_row(const Job &job)
{
    return most_group_tiles(job) *
           items_that_fit(job, block_sort_threads(job), job.device.shared_bytes_per_block);
}

// The ranks of 8-byte keys are not shifted down to their range, so 8 bits may lie in two bytes.
Buffers take_grid_group_buffers(const Job &job, Plan &plan)
{
    const sb_problem &problem = job.problem;
    const uint32_t bits_below = problem.key_bytes == 8 ? problem.begin_bit % kDigitBits : 0;
    return take_buffers(job, plan, bits_below + problem.end_bit - problem.begin_bit <= kDigitBits);
}

void grid_group_rows(const Job &job, Plan &plan, const Buffers &buffers, Lengths lengths,
                     int32_t *length_left)
{
    with_order(job, [&](auto order) {
        plan_grid_groups(job, plan, buffers, lengths, length_left, order);
    });
}

void grid_group_all_rows(const Job &job, Plan &plan)
{
    grid_group_rows(job, plan, take_grid_group_buffers(job, plan), {});
}

} // namespace sortbench::sorting
