// Sorts a few thousand keys in one launch by counting, for each, the keys that come before it.
//
// The work is quadratic, but it spreads over the whole device and takes the same time for every
// distribution. A block places one chunk of 32 keys, and its warps share out the row's chunks.

#include "kernels/cuda/sort/orders.cuh"
#include "kernels/cuda/sort/steps.cuh"
#include "kernels/cuda/sort/tuning.cuh"

namespace sortbench::sorting {
namespace {

constexpr int kThreads = 1024;
constexpr int kWarps = kThreads / kLanes;
constexpr int kTurns = divide_up<int>(kLongestTalliedRow, kThreads);

struct TallyRows {
    Arrays from;
    Arrays to;
    int value_bytes;
    int n;
};

template <class Rank, class Predicate>
__device__ uint32_t count_in_chunk(const Rank *chunk, Predicate is_before)
{
    uint32_t count = 0;
#pragma unroll
    for (int other = 0; other < kLanes; other++) {
        if (is_before(chunk[other], other))
            count++;
    }
    return count;
}

// Counts in the chunks that this warp loaded. Equal keys come before if their index is lower.
template <class Rank>
__device__ uint32_t count_before(const Rank *ranks, int chunks, int own_chunk, Rank mine)
{
    uint32_t count = 0;
    for (int chunk = warp_index(); chunk < chunks; chunk += kWarps) {
        const Rank *others = ranks + chunk * kLanes;
        if (chunk < own_chunk)
            count += count_in_chunk(others, [&](Rank rank, int) { return rank <= mine; });
        else if (chunk > own_chunk)
            count += count_in_chunk(others, [&](Rank rank, int) { return rank < mine; });
        else
            count += count_in_chunk(others, [&](Rank rank, int lane) {
                return rank < mine || (rank == mine && lane < lane_index());
            });
    }
    return count;
}

template <class Order>
__global__ void __launch_bounds__(kThreads) place_chunks(TallyRows rows, Order order)
{
    using Rank = typename Order::Rank;
    alignas(16) __shared__ Rank ranks[kLongestTalliedRow];
    __shared__ uint32_t places[kLanes];
    block_fill(places, kLanes, 0u);
    const int chunks = divide_up(rows.n, kLanes);
    const int own_chunk = blockIdx.x % chunks;
    const int start = blockIdx.x / chunks * rows.n;
    const int index = min(own_chunk * kLanes + lane_index(), rows.n - 1);
    await_earlier_kernels();

    Rank bits[kTurns];
#pragma unroll
    for (int turn = 0; turn < kTurns; turn++)
        bits[turn] = order.width.load(rows.from.keys,
                                      start + min(turn * kThreads + int(threadIdx.x), rows.n - 1));
    const Rank own_bits = order.width.load(rows.from.keys, start + index);
    if constexpr (Order::kStable)
        prefetch(rows.from.values, start + index, 1, rows.value_bytes);
#pragma unroll
    for (int turn = 0; turn < kTurns; turn++) {
        const int at = turn * kThreads + threadIdx.x;
        if (at < chunks * kLanes)
            ranks[at] = at < rows.n ? order.rank(bits[turn]) : kAllBits<Rank>;
    }
    __syncthreads();
    atomicAdd(&places[lane_index()], count_before(ranks, chunks, own_chunk, order.rank(own_bits)));
    __syncthreads();

    if (threadIdx.x >= kLanes || own_chunk * kLanes + lane_index() >= rows.n)
        return;
    const int place = start + places[lane_index()];
    order.width.store(rows.to.keys, place, own_bits);
    if constexpr (Order::kStable)
        move_value(rows.value_bytes, rows.from, start, index, rows.to, place);
}

} // namespace

cudaError_t tally_rows(const Job &job, Scratch &scratch)
{
    if (scratch.sizing())
        return cudaSuccess;
    const TallyRows rows = {input_of(job), output_of(job), value_bytes_of(job), int(job.problem.n)};
    const LaunchShape shape = early_start(job.problem.rows * divide_up(rows.n, kLanes), kThreads);
    return with_order(job, [&](auto order) {
        return launch(job, place_chunks<decltype(order)>, shape, rows, order);
    });
}

} // namespace sortbench::sorting
