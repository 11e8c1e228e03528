// cuda/counting: counting sort of 8- and 16-bit keys without values, in dense rows under 2^32.
//
// One kernel builds a histogram, and two write each key out as often as it was counted. The
// counters of all 16-bit keys do not fit in shared memory, so blocks take a slice of them each and
// the keys are read once for each slice. There is one write.

#include "kernels/cuda/sort/orders.cuh"
#include "kernels/cuda/sort/steps.cuh"

namespace sortbench::sorting {
namespace {

constexpr int kThreads = 1024;
constexpr int kWriteThreads = 256;
constexpr int kWriteVectors = 8; // of each thread, for one pair of searches by its warp
constexpr int kGroupRanks = 256; // ranks are summed in groups, so that many blocks can share that

template <class Key>
struct Counting {
    static constexpr uint32_t kRanks = 1u << 8 * sizeof(Key);
    static constexpr uint32_t kGroups = kRanks / kGroupRanks;

    KeysOnlyOrder<Key> order;
    Rows rows;
    uint32_t *counts;       // for each row and rank; then where that rank ends
    uint32_t *group_counts; // for each row and group
    uint32_t slice_ranks;
    uint32_t stretches; // of each row
};

template <class Key>
__global__ void __launch_bounds__(kThreads) count_keys(const Key *keys, Counting<Key> params)
{
    uint32_t *counts = &dynamic_shared<uint32_t>();
    const uint32_t slices = params.kRanks / params.slice_ranks;
    const uint32_t first_rank = blockIdx.x % slices * params.slice_ranks;
    const uint64_t stretch = blockIdx.x / slices % params.stretches;
    const uint64_t row = blockIdx.x / slices / params.stretches;
    block_fill(counts, params.slice_ranks, 0u);
    await_earlier_kernels();
    const Span span = params.rows[row];
    const uint64_t begin = span.length * stretch / params.stretches;
    const uint64_t end = span.length * (stretch + 1) / params.stretches;
    __syncthreads();

    params.order.with_ranks([&](auto rank_of) {
        visit_keys(keys + span.from + begin, end - begin, [&](Key key) {
            const uint32_t counter = rank_of(key) - first_rank;
            if (counter < params.slice_ranks)
                atomicAdd(&counts[counter], 1);
        });
    });
    __syncthreads();

    for (uint32_t group = warp_index(); group < params.slice_ranks / kGroupRanks;
         group += kThreads / kLanes) {
        const uint64_t first = row * params.kRanks + first_rank + group * kGroupRanks;
        uint32_t total = 0;
        for (int rank = lane_index(); rank < kGroupRanks; rank += kLanes) {
            const uint32_t count = counts[group * kGroupRanks + rank];
            total += count;
            if (count)
                atomicAdd(&params.counts[first + rank], count);
        }
        total = warp_sum(total);
        if (lane_index() == 0 && total)
            atomicAdd(&params.group_counts[first / kGroupRanks], total);
    }
}

// Finds where each rank ends, and writes those of its keys that do not fill an aligned vector.
template <class Key>
__global__ void __launch_bounds__(kGroupRanks) write_edges(Key *keys, Counting<Key> params)
{
    __shared__ BlockSum<uint32_t> groups;
    __shared__ BlockSum<uint32_t> ranks;
    await_earlier_kernels();
    const uint32_t group = blockIdx.x % params.kGroups;
    uint32_t &counter = params.counts[uint64_t(blockIdx.x) * kGroupRanks + threadIdx.x];
    const uint32_t count = counter;
    groups.before(threadIdx.x < group ? params.group_counts[blockIdx.x - group + threadIdx.x] : 0);
    const uint32_t start = groups.total() + ranks.before(count);
    counter = start + count;

    Key *run = keys + params.rows[blockIdx.x / params.kGroups].to + start;
    const Key key = params.order.bits(Key(group * kGroupRanks + threadIdx.x));
    const uint32_t head = keys_before_alignment(run, count);
    for (uint32_t at = 0; at < head; at++)
        run[at] = key;
    for (uint32_t at = count - (count - head) % AlignedKeys<Key>::kKeys; at < count; at++)
        run[at] = key;
}

// The rank at `place`, with the warp trying 32 at a time.
__device__ uint32_t warp_rank_at(const uint32_t *ends, uint32_t ranks, uint32_t place)
{
    uint32_t low = 0;
    while (ranks > 1) {
        const uint32_t step = divide_up<uint32_t>(ranks, kLanes);
        const uint32_t tried = (lane_index() + 1) * step;
        low += step *
               __popc(__ballot_sync(kAllLanes, tried < ranks && ends[low + tried - 1] <= place));
        ranks = step;
    }
    return low;
}

// Searches for the ranks at all of a thread's places in step, so that their loads overlap.
__device__ void find_ranks(const uint32_t *ends, uint32_t first_place, uint32_t spacing,
                           uint32_t first_rank, uint32_t last_rank,
                           uint32_t (&ranks)[kWriteVectors])
{
#pragma unroll
    for (uint32_t &rank : ranks)
        rank = first_rank;
#pragma unroll 1
    for (uint32_t step = (1u << bit_width(last_rank - first_rank)) / 2; step > 0; step /= 2) {
#pragma unroll
        for (int turn = 0; turn < kWriteVectors; turn++) {
            const uint32_t tried = min(ranks[turn] + step - 1, last_rank);
            ranks[turn] += ends[tried] <= first_place + turn * spacing ? step : 0;
        }
    }
}

// Writes the aligned vectors that hold one rank only.
template <class Key>
__global__ void __launch_bounds__(kWriteThreads) write_vectors(Key *keys, Counting<Key> params)
{
    using Vector = AlignedKeys<Key>;
    constexpr uint32_t kSpacing = kLanes * Vector::kKeys;
    await_earlier_kernels();
    const uint32_t row_blocks = gridDim.x / params.rows.count;
    const uint64_t row = blockIdx.x / row_blocks;
    const uint32_t *ends = params.counts + row * params.kRanks;
    const Span span = params.rows[row];
    keys += span.to;

    const uint64_t warp = blockIdx.x % row_blocks * (kWriteThreads / kLanes) + warp_index();
    const uint64_t begin =
        keys_before_alignment(keys, span.length) + warp * kWriteVectors * kSpacing;
    const uint64_t end = min(begin + kWriteVectors * kSpacing, span.length);
    if (begin >= end)
        return;
    const uint64_t first = begin + lane_index() * Vector::kKeys;
    uint32_t ranks[kWriteVectors];
    find_ranks(ends, first, kSpacing, warp_rank_at(ends, params.kRanks, begin),
               warp_rank_at(ends, params.kRanks, end - 1), ranks);

#pragma unroll
    for (int turn = 0; turn < kWriteVectors; turn++) {
        const uint64_t place = first + turn * kSpacing;
        if (place >= end || place + Vector::kKeys > ends[ranks[turn]])
            continue;
        const uint32_t word = params.order.bits(Key(ranks[turn])) * (UINT32_MAX / kAllBits<Key>);
        *reinterpret_cast<uint4 *>(keys + place) = {word, word, word, word};
    }
}

template <class Key>
void plan_counting(const Job &job, Plan &plan)
{
    const sb_problem &problem = job.problem;
    Counting<Key> params = {KeysOnlyOrder<Key>(problem), rows_of(job)};
    const uint64_t counters = problem.rows * (params.kRanks + params.kGroups);
    params.counts = plan.take<uint32_t>(counters);
    params.group_counts = params.counts + problem.rows * params.kRanks;

    params.slice_ranks = params.kRanks;
    while (params.slice_ranks * sizeof(uint32_t) > size_t(job.device.shared_bytes_per_block))
        params.slice_ranks /= 2;
    const uint64_t row_slices = problem.rows * (params.kRanks / params.slice_ranks);
    params.stretches = uint32_t(std::max<uint64_t>(
        1, std::min(job.device.multiprocessors / row_slices, problem.n / kFewestCountedBlockKeys)));

    constexpr uint64_t kVectorKeys = AlignedKeys<Key>::kKeys;
    const uint64_t row_blocks = divide_up(problem.n, kWriteThreads * kWriteVectors * kVectorKeys);
    zero_words(plan, params.counts, counters);
    plan.launch(count_keys<Key>,
                {row_slices * params.stretches, kThreads, params.slice_ranks * sizeof(uint32_t),
                 kDependent},
                static_cast<const Key *>(job.keys), params);
    plan.launch(write_edges<Key>, {problem.rows * params.kGroups, kGroupRanks, 0, kDependent},
                static_cast<Key *>(job.out_keys), params);
    plan.launch(write_vectors<Key>, {problem.rows * row_blocks, kWriteThreads, 0, kDependent},
                static_cast<Key *>(job.out_keys), params);
}

} // namespace

void count_rows(const Job &job, Plan &plan)
{
    return job.problem.key_bytes == 1 ? plan_counting<uint8_t>(job, plan)
                                      : plan_counting<uint16_t>(job, plan);
}

} // namespace sortbench::sorting
