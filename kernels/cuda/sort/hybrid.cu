// cuda/hybrid: MSD partitioning until every bucket fits a block, then a sort of each on chip. The
// outline is that of Stehle and Jacobsen's hybrid radix sort (SIGMOD 2017). Here the parts are cut
// from a histogram, not at fixed digits. hybrid_state.cuh defines region, cell, part and bucket.
//
// 1. A sample sets the root's cells, and one read counts them (hybrid_root.cu).
// 2. For each level: count its regions unless the root's counts serve, split them into parts
//    (hybrid_split.cuh), and move the keys. One cooperative kernel does this, so the data decides
//    how many levels there are.
// 3. Blocks sort the buckets (hybrid_finish.cu).
// 4. The radix sort is a predicated fallback, for keys that are uneven at every scale or vary in
//    only a few bytes, and for input that overflows the list of buckets.
//
// Even keys take one read, one or two moves and the final sort; skewed keys one more read a level.
// Keys move stably if they have values or a bit range, and else in any order. It takes dense rows
// of 32- or 64-bit keys, shorter than 2^30, one after another.

#include "kernels/cuda/sort/dynamic_tile_index.cuh"
#include "kernels/cuda/sort/hybrid_split.cuh"
#include "kernels/cuda/sort/tile_scatter.cuh"

#include <cooperative_groups.h>

namespace sortbench::sorting {
namespace {

template <class Order>
struct PartDigits {
    const Order &order;
    Cells<typename Order::Rank> cells;
    uint32_t scale; // 0 to use the table
    const uint8_t *table;

    template <class Action>
    __device__ void with(Action action) const
    {
        using Rank = typename Order::Rank;
        order.with_ranks([&](auto rank_of) {
            if (scale)
                action([&](Rank key) { return cells.of(rank_of(key)) * scale >> kScaleBits; });
            else
                action([&](Rank key) { return uint32_t(table[cells.of(rank_of(key))]); });
        });
    }
};

template <class Order, class Value>
class Levels {
public:
    using Rank = typename Order::Rank;
    static constexpr int kItems =
        Order::kStable ? stable_items(kWidestBytes<Rank, Value>) : free_items(sizeof(Rank));
    using Scatter = TileScatter<Rank, Value, kItems, Order::kStable>;

    __device__ Levels(const Hybrid<Order> &hybrid, int depth) : hybrid_(hybrid), depth_(depth)
    {
    }

    __device__ void count() const
    {
        const BlockShare share(hybrid_.level(depth_).tiles());
        for (uint32_t tile = share.begin; tile < share.end;) {
            Region<Rank> &region = hybrid_.regions(depth_)[tile_at(tile).owner];
            const uint32_t begin = (tile - region.first_tile) * hybrid_.tile_items;
            tile = min(uint32_t(share.end), region.first_tile + hybrid_.tiles_of(region.length));
            const uint32_t end =
                min(region.length, (tile - region.first_tile) * hybrid_.tile_items);
            if (region.needs_counting())
                count_cells<kPassLoads>(hybrid_, region, hybrid_.source(depth_).keys,
                                        region.start + begin, region.start + end);
        }
    }

    __device__ void split() const
    {
        const Level level = hybrid_.level(depth_);
        if (blockIdx.x == 0 && threadIdx.x == 0)
            hybrid_.level(depth_ + 2) = {};
        for (uint32_t number = blockIdx.x; number < level.regions(); number += gridDim.x) {
            Region<Rank> &region = hybrid_.regions(depth_)[number];
            Splitter<Order>(hybrid_, depth_, region).split(region);
            __syncthreads();
        }
        if constexpr (Order::kStable) {
            const BlockShare share(level.tiles() * (kDigits / 4));
            block_fill(reinterpret_cast<uint4 *>(hybrid_.states) + share.begin,
                       int(share.end - share.begin), uint4{});
        }
    }

    __device__ void prepare_next() const
    {
        const uint32_t regions = hybrid_.level(depth_ + 1).regions();
        for (uint32_t number = blockIdx.x; number < regions; number += gridDim.x) {
            const Region<Rank> &region = hybrid_.regions(depth_ + 1)[number];
            RegionTile *tile_list = hybrid_.tile_list(depth_ + 1) + region.first_tile;
            const uint32_t tiles = hybrid_.tiles_of(region.length);
            for (uint32_t tile = threadIdx.x; tile < tiles; tile += blockDim.x)
                tile_list[tile] = hybrid_.tile_at(number, region.start, region.length, tile);
            if (region.needs_counting())
                block_fill(reinterpret_cast<uint4 *>(hybrid_.counters + region.counters),
                           divide_up(region.cells.count, 4u), uint4{});
        }
    }

    __device__ void move() const
    {
        const uint32_t tiles = hybrid_.level(depth_).tiles();
        uint32_t loaded = kNoOwner;
        DynamicTileIndex next_tile(&hybrid_.level(depth_).tile_counter);
        for (uint32_t tile; (tile = next_tile.take()) < tiles;) {
            const RegionTile extent = tile_at(tile);
            // Only the root can have indices for values.
            Scatter scatter(hybrid_.source(depth_), extent.start, extent.length,
                            tile * hybrid_.tile_items);
            prefetch_tile(tile + kTilesAhead, tiles);
            const Region<Rank> &region = load_region(extent.owner, loaded);
            if (region.move == Move::kCopy) {
                next_tile.ask();
                scatter.store_unmoved(hybrid_.buffers.output, extent.start);
            } else {
                order(scatter, tile, extent, region);
                scatter.store(hybrid_.destination(depth_), [&] { next_tile.ask(); });
            }
        }
    }

private:
    static constexpr uint32_t kNoOwner = UINT32_MAX;

    __device__ uint8_t *table() const
    {
        return &dynamic_shared<uint8_t>() + Scatter::shared_bytes(hybrid_.tile_items);
    }

    __device__ RegionTile tile_at(uint32_t tile) const
    {
        if (depth_)
            return hybrid_.tile_list(depth_)[tile];
        const Window root = hybrid_.root();
        return hybrid_.tile_at(0, root.start, root.length, tile);
    }

    __device__ void prefetch_tile(uint32_t tile, uint32_t tiles) const
    {
        if (threadIdx.x == kPassThreads - 1 && should_prefetch<Value>(tile) && tile < tiles) {
            const RegionTile extent = tile_at(tile);
            bulk_prefetch(hybrid_.source(depth_).keys, extent.start, extent.length, sizeof(Rank));
        }
    }

    // Brings a region and its table into shared memory. Holds at least one barrier.
    __device__ const Region<Rank> &load_region(uint32_t owner, uint32_t &loaded) const
    {
        __shared__ Region<Rank> shared;
        __syncthreads();
        if (owner == loaded)
            return shared;
        loaded = owner;
        const Region<Rank> &stored = hybrid_.regions(depth_)[owner];
        if (threadIdx.x == 0)
            shared = stored;
        if (stored.move == Move::kByTable) {
            const auto *parts = reinterpret_cast<const uint32_t *>(hybrid_.parts + stored.tables);
            const uint32_t words = divide_up(stored.cells.count, 4u);
            for (uint32_t word = threadIdx.x; word < words; word += blockDim.x)
                reinterpret_cast<uint32_t *>(table())[word] = parts[word];
        }
        __syncthreads();
        return shared;
    }

    __device__ void order(Scatter &scatter, uint32_t tile, const RegionTile &extent,
                          const Region<Rank> &region) const
    {
        const PartDigits<Order> digits = {hybrid_.order, region.cells, region.scale, table()};
        uint32_t *cursors = hybrid_.cursors + region.tables;
        if constexpr (Order::kStable) {
            const bool is_last = extent.start + extent.length == region.start + region.length;
            const LookBack look_back(hybrid_.states + size_t(tile) * kDigits, sizeof(uint32_t),
                                     extent.index, is_last, 0);
            // Digits past the region's last part hold no keys, so what they read here is unused.
            scatter.order_stably(
                digits, look_back,
                [&](uint32_t) { return cursors[threadIdx.x % kDigits] % kNarrowStateLimit; }, 0);
        } else {
            scatter.order_freely(digits, cursors);
        }
    }

    const Hybrid<Order> &hybrid_;
    int depth_;
};

template <class Order, class Value>
__global__ void __launch_bounds__(kPassThreads, kPassBlocks)
    partition(const __grid_constant__ Hybrid<Order> hybrid)
{
    const auto grid = cooperative_groups::this_grid();
    await_earlier_kernels();
    if (hybrid.level(0).regions() == 0)
        return;
    for (int depth = 0;; depth++) {
        const Levels<Order, Value> level(hybrid, depth);
        if (hybrid.level(depth).needs_counting) {
            level.count();
            grid.sync();
        }
        level.split();
        grid.sync();
        level.prepare_next();
        level.move();
        if (hybrid.level(depth + 1).regions() == 0)
            return;
        grid.sync();
    }
}

// As many cells as leave a few to a bucket, if their counters fit.
uint32_t root_cells_for(const Job &job)
{
    const sb_problem &problem = job.problem;
    const bool is_recounted = problem.key_kind == SB_KEY_FLOAT && problem.key_bytes == 4;
    uint32_t cells = kMostRootCells;
    while (is_recounted && cells > kFloatRootCells && cells / 2 * kFloatKeysPerCell >= problem.n)
        cells /= 2;
    while (cells > kDigits &&
           (cells * kRootKeysPerCell > problem.n ||
            cells * sizeof(uint32_t) >= size_t(job.device.shared_bytes_per_block)))
        cells /= 2;
    return cells;
}

template <class Order>
void take_tables(Hybrid<Order> &hybrid, Plan &plan)
{
    // Only input built against the splits needs more, and the radix sort then takes over.
    constexpr uint32_t kMostBucketsPerFullOne = 8;
    hybrid.most_regions = hybrid.n / hybrid.bucket_sizes.usual;
    hybrid.most_tiles = hybrid.n / hybrid.tile_items + hybrid.most_regions;
    hybrid.most_buckets = kMostBucketsPerFullOne * hybrid.most_regions + kDigits;
    const uint32_t entries = hybrid.tables_at(hybrid.n);

    hybrid.region_lists = plan.take<Region<typename Order::Rank>>(2 * hybrid.most_regions);
    hybrid.tile_lists = plan.take<RegionTile>(2 * hybrid.most_tiles);
    hybrid.buckets = plan.take<Bucket>(hybrid.most_buckets);
    hybrid.counters = plan.take<uint32_t>(entries);
    hybrid.parts = plan.take<uint8_t>(entries);
    hybrid.cursors = plan.take<uint32_t>(entries + kDigits);
    hybrid.states = plan.take<uint32_t>(Order::kStable ? size_t(hybrid.most_tiles) * kDigits : 0);
}

template <class Order, class Value>
void plan_row(const Job &job, Plan &plan, BucketSizes sizes)
{
    using Scatter = typename Levels<Order, Value>::Scatter;
    Hybrid<Order> hybrid = {Order(job.problem), take_buffers(job, plan), job.windows,
                            uint32_t(job.problem.n), root_cells_for(job)};
    const auto shared_bytes = [&](uint32_t tile_items) {
        return Scatter::shared_bytes(tile_items) +
               std::clamp(hybrid.root_cells, kMostCells, kMostTableCells);
    };
    hybrid.tile_items = tile_items_for(job, Scatter::kItems, shared_bytes);
    hybrid.bucket_sizes = sizes;
    hybrid.most_radix_passes = Order::kStable && hybrid.n < kLongestThreePassRow ? 3 : 2;
    hybrid.control = plan.take<HybridControl>(1);
    const size_t before_tables = plan.used();
    take_tables(hybrid, plan);

    plan.note_branch(sizes.large + (hybrid.n > longest_last_region(sizes.large)));
    start_hybrid(plan, hybrid);
    plan.launch(partition<Order, Value>,
                {hybrid.most_tiles, kPassThreads, shared_bytes(hybrid.tile_items),
                 kDependent | kCooperative},
                hybrid);
    finish_hybrid(job, plan, hybrid);

    // The fallback's tables take the place of those that are now finished with.
    const size_t after_tables = plan.used();
    plan.rewind(before_tables);
    radix_rows(job, plan, hybrid.buffers, {}, &hybrid.control->wants_radix);
    plan.rewind(std::max(plan.used(), after_tables));
}

template <class Rank>
void plan_row(const Job &job, Plan &plan, BucketSizes sizes)
{
    with_value_type(job, [&](auto value) {
        if (needs_stability(job))
            plan_row<StableOrder<Rank>, decltype(value)>(job, plan, sizes);
        else
            plan_row<KeysOnlyOrder<Rank>, NoValue>(job, plan, sizes);
    });
}

// Each size costs a launch, so a window has two only if lengths from half its bound up need both.
// A grid group takes the shortest of those.
BucketSizes bucket_sizes_for(const Job &job)
{
    const uint32_t large = longest_block_row(job);
    const BucketSizes both = {std::min<uint32_t>(kBucketThreads * kThreadWords, large), large};
    const uint32_t whole = both.for_length(job.problem.n);
    const uint64_t shortest =
        std::clamp(longest_grid_group_row(job), job.problem.n / 2, job.problem.n);
    const bool needs_both = has_windows(job.problem) && both.for_length(shortest) != whole;
    return needs_both ? both : BucketSizes{whole, whole};
}

// An array that the job lacks stays null.
template <class T>
void advance(T *&array, uint64_t bytes)
{
    if (array)
        array = reinterpret_cast<T *>(uintptr_t(array) + bytes);
}

Job row_of(Job job, uint64_t row)
{
    sb_problem &problem = job.problem;
    advance(job.keys, row * problem.stride * problem.key_bytes);
    advance(job.payload, row * problem.stride * problem.payload_bytes);
    advance(job.out_keys, row * problem.out_stride * problem.key_bytes);
    advance(job.out_values, row * problem.out_stride * value_bytes_of(job));
    advance(job.windows.lengths, row * sizeof(int32_t));
    advance(job.windows.starts, row * sizeof(int32_t));
    problem.rows = 1;
    problem.items = problem.output_items = problem.stride = problem.out_stride = problem.n;
    return job;
}

} // namespace

void hybrid_rows(const Job &job, Plan &plan)
{
    const BucketSizes sizes = bucket_sizes_for(job);
    if (job.problem.n <= sizes.usual)
        return block_rows(job, plan);
    const size_t scratch_before = plan.used();
    for (uint64_t row = 0; row < job.problem.rows; row++) {
        plan.rewind(scratch_before);
        const Job one = row_of(job, row);
        job.problem.key_bytes == 4 ? plan_row<uint32_t>(one, plan, sizes)
                                   : plan_row<uint64_t>(one, plan, sizes);
    }
}

} // namespace sortbench::sorting
