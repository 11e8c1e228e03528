// Stable LSD radix sort with 8-bit digits, in the OneSweep manner.
//
// One read of the keys counts every digit of every row. Then each byte of the key takes one pass,
// in which a tile ranks its keys warp by warp and finds their places by look-back. A row that fits
// one tile needs neither counts nor look-back.

#include "kernels/cuda/common/key_order.cuh"
#include "kernels/cuda/sort/pass_tuning.cuh"
#include "kernels/cuda/sort/steps.cuh"
#include "kernels/cuda/sort/tile_scatter.cuh"

namespace sortbench::sorting {
namespace {

constexpr int kCountThreads = 512;

template <class Key>
struct RadixDigits {
    KeyOrder<Key> order;
    int pass;

    __device__ uint32_t operator()(Key key) const
    {
        return uint32_t(order.rank(key) >> pass * kDigitBits) % kDigits;
    }

    template <class Action>
    __device__ void with(Action action) const
    {
        const int shift = pass * kDigitBits;
        if (order.infinity == 0)
            action([&](Key key) { return uint32_t(Key(key ^ order.flip) >> shift) % kDigits; });
        else
            action(*this);
    }
};

struct RadixPlan {
    Tiles tiles;
    const uint32_t *wanted;
    unsigned long long *tickets; // one for each pass; the counts follow
    unsigned long long *counts;  // for each row of several tiles, pass and digit
    uint64_t counted_spacing;    // no two such rows start closer than this
    void *states;
    int state_bytes;
    int passes;

    __device__ bool is_wanted() const
    {
        return !wanted || *wanted;
    }

    __device__ unsigned long long *counts_of(const Tile &tile) const
    {
        return counts + tile.row_start / counted_spacing * passes * kDigits;
    }

    // A row's last tile keeps no states, so those that do are whole and cannot share a slot.
    __device__ void *states_of(const Tile &tile) const
    {
        const uint64_t slot = (tile.row_start ? tile.row_start / tiles.items : 0) + tile.index;
        return static_cast<char *>(states) + slot * kDigits * state_bytes;
    }
};

template <class Key>
__global__ void __launch_bounds__(kCountThreads)
    count_digits(const Key *keys, KeyOrder<Key> order, RadixPlan plan)
{
    constexpr int kCounters = sizeof(Key) * kDigits;
    __shared__ uint32_t counts[kCounters];
    await_earlier_kernels();
    if (!plan.is_wanted())
        return;

    const uint32_t most_at_once = UINT32_MAX / plan.tiles.items;
    const BlockShare share(plan.tiles.count());
    for (uint64_t number = share.begin; number < share.end;) {
        const Tile tile = plan.tiles[number];
        const uint32_t rest_of_row = tile.row_tiles - tile.index;
        const uint32_t run = min(share.end - number, uint64_t(min(rest_of_row, most_at_once)));
        number += run;
        if (tile.row_tiles == 1)
            continue;

        const int state_vectors = min(run, rest_of_row - 1) * kDigits * plan.state_bytes / 16;
        block_fill(static_cast<uint4 *>(plan.states_of(tile)), state_vectors, uint4{});
        block_fill(counts, kCounters, 0u);
        __syncthreads();
        const uint64_t begin = uint64_t(tile.index) * plan.tiles.items;
        const uint64_t length = min(uint64_t(run) * plan.tiles.items, tile.row_length - begin);
        visit_keys(keys + tile.row_start + begin, length, [&](Key key) {
            const Key rank = order.rank(key);
#pragma unroll
            for (int pass = 0; pass < int(sizeof(Key)); pass++)
                atomicAdd(&counts[pass * kDigits + (rank >> pass * kDigitBits) % kDigits], 1);
        });
        __syncthreads();
        unsigned long long *row_counts = plan.counts_of(tile);
        for (int counter = threadIdx.x; counter < kCounters; counter += kCountThreads)
            atomicAdd(&row_counts[counter], counts[counter]);
    }
}

template <class Key, class Value>
constexpr int kItems = radix_items(kWidestBytes<Key, Value>);

template <class Key, class Value>
using RadixScatter = TileScatter<Key, Value, kItems<Key, Value>, true>;

template <class Key, class Value>
__device__ void scatter_tile(const Tile &tile, const Arrays &from, const Arrays &to,
                             const RadixDigits<Key> &digits, const RadixPlan &plan)
{
    auto &header = dynamic_shared<ScatterHeader>();
    const uint64_t begin = uint64_t(tile.index) * plan.tiles.items;
    const uint64_t left = tile.row_length - begin;
    const int length = int(min(left, uint64_t(plan.tiles.items)));
    RadixScatter<Key, Value> scatter(from, tile.row_start + begin, length, begin);
    prefetch(from.values, tile.row_start + begin, length, kValueBytes<Value>);

    const LookBack look_back(plan.states_of(tile), plan.state_bytes, tile.index,
                             tile.index + 1 == tile.row_tiles, digits.pass);
    scatter.order_stably(digits, look_back, [&](uint32_t start_in_tile) -> uint64_t {
        if (tile.row_tiles == 1)
            return start_in_tile;
        const unsigned long long *counts = plan.counts_of(tile) + digits.pass * kDigits;
        return header.row_sum.before(threadIdx.x < kDigits ? counts[threadIdx.x] : 0);
    });
    scatter.store(digits, to, tile.row_start);
}

// Tiles are handed out by ticket, so every tile that a block waits for is already running.
template <class Key, class Value>
__global__ void __launch_bounds__(kMostThreads, 1)
    scatter_pass(Arrays from, Arrays to, RadixDigits<Key> digits, RadixPlan plan)
{
    __shared__ unsigned long long ticket;
    await_earlier_kernels();
    if (!plan.is_wanted())
        return;
    while (true) {
        if (threadIdx.x == 0)
            ticket = atomicAdd(&plan.tickets[digits.pass], 1);
        __syncthreads();
        if (ticket >= plan.tiles.count())
            return;
        scatter_tile<Key, Value>(plan.tiles[ticket], from, to, digits, plan);
    }
}

template <class Key, class Value>
cudaError_t run_passes(const Job &job, Scratch &scratch, const Arrays &spare, Lengths lengths,
                       const uint32_t *wanted)
{
    using Scatter = RadixScatter<Key, Value>;
    const sb_problem &problem = job.problem;
    const int threads =
        threads_that_fit(job, scatter_threads(job, Scatter::kItems), Scatter::shared_bytes);
    const uint64_t tile_items = threads * Scatter::kItems;
    const uint64_t counted_items = problem.n > tile_items ? problem.items : 0;

    RadixPlan plan = {take_tiles(job, scratch, int(tile_items), lengths), wanted};
    plan.passes = sizeof(Key);
    plan.counted_spacing = problem.ragged ? std::max(tile_items, lengths.above) : problem.n;
    plan.state_bytes = problem.n < kNarrowStateLimit ? 4 : 8;
    plan.states = scratch.take<char>(counted_items / tile_items * kDigits * plan.state_bytes);
    const size_t zeroed = plan.passes * (1 + counted_items / plan.counted_spacing * kDigits);
    plan.tickets = scratch.take<unsigned long long>(zeroed);
    if (scratch.sizing())
        return cudaSuccess;
    plan.counts = plan.tickets + plan.passes;

    const auto order = KeyOrder<Key>::of(problem);
    SB_CUDA_TRY(list_tiles(job, plan.tiles));
    SB_CUDA_TRY(zero_words(job, plan.tickets, 2 * zeroed));
    if (counted_items)
        SB_CUDA_TRY(launch_resident(job, count_digits<Key>,
                                    early_start(plan.tiles.most, kCountThreads),
                                    static_cast<const Key *>(job.keys), order, plan));

    const LaunchShape shape = early_start(plan.tiles.most, threads, Scatter::shared_bytes(threads));
    Arrays from = input_of(job);
    for (int pass = 0; pass < plan.passes; pass++) {
        const Arrays to = (plan.passes - pass) % 2 ? output_of(job) : spare;
        SB_CUDA_TRY(launch_resident(job, scatter_pass<Key, Value>, shape, from, to,
                                    RadixDigits<Key>{order, pass}, plan));
        from = to;
    }
    return cudaSuccess;
}

cudaError_t radix_all_rows(const Job &job, Scratch &scratch)
{
    const Arrays spare = job.problem.key_bytes > 1 ? take_arrays(job, scratch) : Arrays{};
    return radix_rows(job, scratch, spare, {});
}

} // namespace

cudaError_t radix_rows(const Job &job, Scratch &scratch, const Arrays &spare, Lengths lengths,
                       const uint32_t *wanted)
{
    return with_key_type(job, [&](auto key) {
        return with_value_type(job, [&](auto value) {
            return run_passes<decltype(key), decltype(value)>(job, scratch, spare, lengths, wanted);
        });
    });
}

} // namespace sortbench::sorting

cudaError_t sortbench::radix_sort(const Job &job, Scratch &scratch)
{
    return sorting::sort_along_rows(job, scratch, sorting::radix_all_rows);
}
