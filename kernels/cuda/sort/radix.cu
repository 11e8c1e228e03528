// cuda/radix: stable LSD radix sort with 8-bit digits, after Adinets and Merrill's Onesweep
// (arXiv:2206.01784). It takes any job.
//
// One read of the keys counts every digit of every row. Then each byte of the key takes one pass,
// in which a tile orders its keys warp by warp and finds their places by decoupled look-back. A row
// that fits one tile needs neither counts nor look-back, and a single row skips the bytes on which
// all its keys agree. All of it is one cooperative kernel.

#include "kernels/cuda/common/key_order.cuh"
#include "kernels/cuda/sort/dynamic_tile_index.cuh"
#include "kernels/cuda/sort/steps.cuh"
#include "kernels/cuda/sort/tile_scatter.cuh"

#include <cooperative_groups.h>

namespace sortbench::sorting {
namespace {

template <class Key>
struct RadixDigits {
    KeyOrder<Key> order;
    int shift;
    uint32_t mask;

    __device__ uint32_t operator()(Key key) const
    {
        return uint32_t(order.rank(key) >> shift) & mask;
    }

    template <class Action>
    __device__ void with(Action action) const
    {
        if (order.infinity == 0)
            action([&](Key key) { return uint32_t(Key(key ^ order.flip) >> shift) & mask; });
        else
            action(*this);
    }
};

template <class Key>
struct RadixParams {
    static constexpr int kCounters = sizeof(Key) * kDigits; // of a row

    KeyOrder<Key> order;
    int begin_bit;
    int bytes;      // of the bit range, which are counted from its low end
    Key range_bits; // as many ones as it has bits
    Buffers buffers;
    void *final_keys; // null if only indices are wanted
    Tiles tiles;
    const uint32_t *predicate;
    unsigned long long *tile_counters; // one for each pass
    unsigned long long *counts;        // for each row of several tiles, byte and digit
    uint64_t counted_rows;
    uint64_t counted_spacing; // no two such rows start closer than this
    void *states;
    int state_bytes;

    __device__ RadixDigits<Key> digits_of(int byte) const
    {
        return {order, begin_bit + byte * kDigitBits, uint8_t(range_bits >> byte * kDigitBits)};
    }

    __device__ unsigned long long *counts_of(const Tile &tile) const
    {
        return counts + tile.packed_start / counted_spacing * kCounters;
    }

    // A row's last tile keeps no states, so those that do are whole and cannot share a slot.
    __device__ void *states_of(const Tile &tile) const
    {
        const uint64_t slot =
            (tile.packed_start ? tile.packed_start / tiles.items : 0) + tile.index;
        return static_cast<char *>(states) + slot * kDigits * state_bytes;
    }
};

template <class Key>
__device__ void clear_counts(const RadixParams<Key> &params)
{
    if (blockIdx.x == 0)
        block_fill(params.tile_counters, sizeof(Key), 0ull);
    for (uint64_t row = blockIdx.x; row < params.counted_rows; row += gridDim.x)
        block_fill(params.counts + row * params.kCounters, params.kCounters, 0ull);
}

// Counts the digits in `run` tiles from this one on, and clears their states.
template <class Key>
__device__ void count_tiles(const RadixParams<Key> &params, const Tile &tile, uint32_t run)
{
    constexpr int kLoads = sizeof(Key) < 4 ? kUsualLoads : kPassLoads; // narrow keys would spill
    uint32_t *counts = &dynamic_shared<uint32_t>();
    const uint32_t with_states = min(run, tile.row_tiles - tile.index - 1);
    block_fill(static_cast<uint4 *>(params.states_of(tile)),
               with_states * (kDigits * params.state_bytes / sizeof(uint4)), uint4{});
    block_fill(counts, params.kCounters, 0u);
    __syncthreads();

    const uint64_t begin = uint64_t(tile.index) * params.tiles.items;
    const uint64_t length = min(uint64_t(run) * params.tiles.items, tile.row.length - begin);
    visit_keys<kLoads>(
        in_global<Key>(params.buffers.input.keys) + tile.row.from + begin, length, [&](Key key) {
            const Key rank = (params.order.rank(key) >> params.begin_bit) & params.range_bits;
#pragma unroll
            for (int byte = 0; byte < int(sizeof(Key)); byte++)
                atomicAdd(&counts[byte * kDigits + (rank >> byte * kDigitBits) % kDigits], 1);
        });
    __syncthreads();
    unsigned long long *row_counts = params.counts_of(tile);
    for (int counter = threadIdx.x; counter < params.kCounters; counter += blockDim.x) {
        if (counts[counter])
            atomicAdd(&row_counts[counter], counts[counter]);
    }
}

template <class Key>
__device__ void count_digits(const RadixParams<Key> &params)
{
    const uint32_t most_at_once = UINT32_MAX / params.tiles.items;
    const BlockShare share(params.tiles.count());
    for (uint64_t number = share.begin; number < share.end;) {
        const Tile tile = params.tiles[number];
        const uint32_t rest_of_row = tile.row_tiles - tile.index;
        const uint32_t run = min(share.end - number, uint64_t(min(rest_of_row, most_at_once)));
        number += run;
        if (tile.row_tiles > 1)
            count_tiles(params, tile, run);
    }
}

// A bit for each byte that needs a pass. There is at least one, since the keys must be copied.
template <class Key>
__device__ unsigned bytes_to_sort(const RadixParams<Key> &params)
{
    const unsigned all_bytes = (1 << params.bytes) - 1;
    if (params.counted_rows != 1 || params.tiles.list)
        return all_bytes;
    const Span row = params.tiles.rows[0];
    if (row.length <= uint64_t(params.tiles.items))
        return all_bytes;
    const int byte = min(lane_index(), params.bytes - 1);
    const Key first = in_global<Key>(params.buffers.input.keys)[row.from];
    const bool differs =
        params.counts[byte * kDigits + params.digits_of(byte)(first)] != row.length;
    return max(__ballot_sync(kAllLanes, differs) & all_bytes, 1u);
}

template <class Key, class Value>
using RadixScatter = TileScatter<Key, Value, stable_items(kWidestBytes<Key, Value>), true>;

struct Pass {
    int number;
    int byte;
    int left; // with this one
};

template <class Key, class Value>
__device__ void scatter_tile(const RadixParams<Key> &params, const Pass &pass, uint64_t number,
                             DynamicTileIndex &next_tile)
{
    __shared__ BlockSum<uint64_t> row_sum;
    __shared__ uint64_t out_start; // registers are scarce
    const Tile tile = params.tiles[number];
    if (threadIdx.x == 0)
        out_start = tile.row.to;
    const Buffers &buffers = params.buffers;
    const bool writes_output = pass.left % 2;
    const Arrays &from = pass.number == 0 ? buffers.input
                         : writes_output  ? buffers.spare
                                          : buffers.output;
    const uint64_t row_start = pass.number == 0 ? tile.row.from : tile.row.to;
    const uint64_t begin = uint64_t(tile.index) * params.tiles.items;
    const int length = int(min(tile.row.length - begin, uint64_t(params.tiles.items)));
    RadixScatter<Key, Value> scatter(from, row_start + begin, length, begin);
    const uint64_t ahead = begin + uint64_t(kTilesAhead) * params.tiles.items;
    if (threadIdx.x == kPassThreads - 1 && should_prefetch<Value>(number + kTilesAhead) &&
        ahead + length <= tile.row.length)
        bulk_prefetch(from.keys, row_start + ahead, length, sizeof(Key));

    const LookBack look_back(params.states_of(tile), params.state_bytes, tile.index,
                             tile.index + 1 == tile.row_tiles, pass.number);
    const auto first_place = [&](uint32_t start_in_tile) -> uint64_t {
        if (tile.row_tiles == 1)
            return start_in_tile;
        const unsigned long long *counts = params.counts_of(tile) + pass.byte * kDigits;
        return row_sum.before(threadIdx.x < kDigits ? counts[threadIdx.x] : 0);
    };
    scatter.order_stably(params.digits_of(pass.byte), look_back, first_place, out_start);
    const Arrays &to = writes_output ? buffers.output : buffers.spare;
    scatter.store({pass.left == 1 ? params.final_keys : to.keys, to.values},
                  [&] { next_tile.ask(); });
}

template <class Key, class Value>
__global__ void __launch_bounds__(kPassThreads, kPassBlocks)
    sort_by_bytes(const __grid_constant__ RadixParams<Key> params)
{
    const auto grid = cooperative_groups::this_grid();
    await_earlier_kernels();
    if (params.predicate && !*params.predicate)
        return;
    clear_counts(params);
    if (params.counted_rows) {
        grid.sync();
        count_digits(params);
    }
    grid.sync();

    unsigned bytes = bytes_to_sort(params);
    for (int number = 0;; number++) {
        const Pass pass = {number, __ffs(bytes) - 1, __popc(bytes)};
        DynamicTileIndex next_tile(&params.tile_counters[number]);
        for (uint64_t tile; (tile = next_tile.take()) < params.tiles.count();)
            scatter_tile<Key, Value>(params, pass, tile, next_tile);
        bytes &= bytes - 1;
        if (!bytes)
            return;
        grid.sync();
    }
}

template <class Key, class Value>
void plan_passes(const Job &job, Plan &plan, const Buffers &buffers, Lengths lengths,
                 const uint32_t *predicate)
{
    using Scatter = RadixScatter<Key, Value>;
    const sb_problem &problem = job.problem;
    const uint32_t tile_items = tile_items_for(job, Scatter::kItems, Scatter::shared_bytes);
    const uint64_t counted_items = problem.n > tile_items ? key_count(problem) : 0;
    const int bits = int(problem.end_bit - problem.begin_bit);

    RadixParams<Key> params = {KeyOrder<Key>::of(problem),
                               int(problem.begin_bit),
                               divide_up(bits, kDigitBits),
                               Key(kAllBits<Key> >> (8 * sizeof(Key) - bits)),
                               buffers,
                               job.out_keys,
                               take_tiles(job, plan, int(tile_items), lengths),
                               predicate};
    params.counted_spacing =
        problem.ragged ? std::max<uint64_t>(tile_items, lengths.above) : problem.n;
    params.counted_rows = counted_items / params.counted_spacing;
    params.state_bytes = problem.n < kNarrowStateLimit ? 4 : 8;
    params.states = plan.take<char>(counted_items / tile_items * kDigits * params.state_bytes);
    params.tile_counters = plan.take<unsigned long long>(sizeof(Key));
    params.counts = plan.take<unsigned long long>(params.counted_rows * params.kCounters);

    plan.note_branch((params.counted_rows > 0) + params.state_bytes);
    list_tiles(job, plan, params.tiles);
    plan.launch(sort_by_bytes<Key, Value>,
                {params.tiles.most, kPassThreads, Scatter::shared_bytes(tile_items),
                 kDependent | kCooperative},
                params);
}

void radix_all_rows(const Job &job, Plan &plan)
{
    const bool is_one_pass = job.problem.end_bit - job.problem.begin_bit <= kDigitBits;
    radix_rows(job, plan, take_buffers(job, plan, is_one_pass), {});
}

} // namespace

void radix_rows(const Job &job, Plan &plan, const Buffers &buffers, Lengths lengths,
                const uint32_t *predicate)
{
    with_width(job.problem.key_bytes, [&](auto key) {
        with_value_type(job, [&](auto value) {
            plan_passes<decltype(key), decltype(value)>(job, plan, buffers, lengths, predicate);
        });
    });
}

} // namespace sortbench::sorting

void sortbench::radix_sort(const Job &job, Plan &plan)
{
    sorting::sort_along_rows(job, plan, sorting::radix_all_rows);
}
