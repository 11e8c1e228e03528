// Top-k by radix select, for any k and any length.
//
// One pass for each digit of 8 to 11 bits finds the k-th rank, stopping early once the digits so
// far decide the winners. One more writes the winners in index order, and a stable sort orders them
// if that is asked for. A short line is copied to shared memory and a long one is read anew in each
// pass. When lines are too few to fill the device, each is cut into pieces for many blocks.

#include "kernels/cuda/common/launch.cuh"
#include "kernels/cuda/sort/strategies.cuh"
#include "kernels/cuda/topk/radix_select.cuh"
#include "kernels/cuda/topk/strategies.cuh"

namespace sortbench::topk {
namespace {

constexpr int kFullBlock = 512; // and so digits of 11 bits
constexpr int kFewestThreads = 64;
constexpr uint64_t kCachedBytes = 40 * 1024;   // with the histogram, within every device's 48 KiB
constexpr uint64_t kShortestPiece = 32 * 1024; // bytes; shorter ones do not repay their launches
constexpr uint64_t kFewestPieces = 8;
constexpr uint64_t kBlocksPerMultiprocessor = 4;
constexpr uint64_t kMostBlocks = 1 << 30;

template <class Key>
__device__ Row<Key> cache_ranks(const Row<Key> &row, KeyVector<Key> *cache)
{
    copy_ranks(row, cache);
    return Row<Key>::at(reinterpret_cast<Key *>(cache) + row.lead, row.count, {});
}

template <class Key>
__global__ void __launch_bounds__(kFullBlock) select_in_block(Lines<Key> lines, bool is_cached)
{
    const Histogram<uint32_t> histogram = {&dynamic_shared<ThreadBins<uint32_t>>()};
    histogram.own() = {};
    for (uint64_t line_number = blockIdx.x; line_number < lines.count; line_number += gridDim.x) {
        const Line line = lines[line_number];
        Row<Key> row = lines.row(line);
        if (is_cached)
            row = cache_ranks(row, reinterpret_cast<KeyVector<Key> *>(histogram.bins + blockDim.x));
        __syncthreads();
        Threshold<Key> threshold = {};
        while (line.length > lines.k && !threshold.is_settled) {
            count_digits(row, threshold, histogram);
            threshold.advance(histogram, lines.k);
        }
        write_winners(lines, line, 0, row, threshold, {});
        lines.pad(line, threadIdx.x, blockDim.x);
        __syncthreads();
    }
}

// What the blocks that share a line keep between launches. It starts as zeros.
template <class Key>
struct LineState {
    ThreadBins<unsigned long long> bins[kFullBlock];
    Threshold<Key> threshold;
};

template <class Key>
struct SharedLines {
    Lines<Key> lines;
    uint32_t pieces;
    LineState<Key> *states;
    Tally<uint32_t> *tallies;

    __device__ Line line() const
    {
        return lines[blockIdx.x / pieces];
    }

    __device__ Piece piece() const
    {
        return lines.piece(line(), blockIdx.x % pieces, pieces);
    }

    __device__ Row<Key> row() const
    {
        return lines.row(piece().keys);
    }

    __device__ LineState<Key> &state() const
    {
        return states[blockIdx.x / pieces];
    }
};

template <class Key>
__global__ void __launch_bounds__(kFullBlock) count_piece(SharedLines<Key> work)
{
    __shared__ ThreadBins<uint32_t> bins[kFullBlock];
    await_earlier_kernels();
    const Threshold<Key> threshold = work.state().threshold;
    if (threshold.is_settled || work.line().length <= work.lines.k)
        return;
    const Histogram<uint32_t> histogram = {bins};
    histogram.own() = {};
    __syncthreads();
    count_digits(work.row(), threshold, histogram);
    __syncthreads();
    const Histogram<unsigned long long> totals = {work.state().bins};
    for (uint32_t bin = threadIdx.x; bin < kFullBlock * kBinsPerThread; bin += kFullBlock)
        if (histogram[bin] != 0)
            atomicAdd(&totals[bin], histogram[bin]);
}

template <class Key>
__global__ void __launch_bounds__(kFullBlock) choose_digit(SharedLines<Key> work)
{
    await_earlier_kernels();
    LineState<Key> &state = work.states[blockIdx.x];
    Threshold<Key> threshold = state.threshold;
    if (threshold.is_settled || work.lines[blockIdx.x].length <= work.lines.k)
        return;
    threshold.advance(Histogram<unsigned long long>{state.bins}, work.lines.k);
    if (threadIdx.x == 0)
        state.threshold = threshold;
}

template <class Key>
__global__ void __launch_bounds__(kFullBlock) tally_piece(SharedLines<Key> work)
{
    await_earlier_kernels();
    const Threshold<Key> threshold = work.state().threshold;
    const Row<Key> row = work.row();
    uint64_t counts = 0;
    visit_row(row, threadIdx.x, kFullBlock, [&](uint32_t vector, const KeyVector<Key> &ranks) {
        const Tally<uint32_t> slots = classify(row, vector, ranks, threshold);
        counts += uint64_t(__popc(slots.better)) << 32 | __popc(slots.matching);
    });
    counts = block_scan(counts).total;
    if (threadIdx.x == 0)
        work.tallies[blockIdx.x] = {uint32_t(counts >> 32), uint32_t(counts)};
}

template <class Key>
__global__ void __launch_bounds__(kFullBlock) write_piece(SharedLines<Key> work)
{
    await_earlier_kernels();
    const uint32_t piece_number = blockIdx.x % work.pieces;
    const Tally<uint32_t> *tallies = work.tallies + (blockIdx.x - piece_number);
    Tally<uint64_t> earlier = {};
    for (uint32_t other = threadIdx.x; other < piece_number; other += kFullBlock) {
        earlier.better += tallies[other].better;
        earlier.matching += tallies[other].matching;
    }
    earlier.better = block_scan(earlier.better).total;
    __syncthreads();
    earlier.matching = block_scan(earlier.matching).total;
    const Threshold<Key> threshold = work.state().threshold;
    write_winners(work.lines, work.line(), work.piece().first, work.row(), threshold, earlier);
    work.lines.pad(work.line(), uint64_t(piece_number) * kFullBlock + threadIdx.x,
                   uint64_t(work.pieces) * kFullBlock);
}

// Sorting needs padding that comes last, but the output's padding is zeros.
template <class Key>
__global__ void restore_padding(Lines<Key> lines)
{
    for (uint64_t line = blockIdx.x; line < lines.count; line += gridDim.x)
        lines.pad(lines[line], threadIdx.x, blockDim.x);
}

uint32_t pieces_per_line(const Job &job)
{
    const sb_problem &problem = job.problem;
    const uint64_t to_fill =
        std::min(job.device.multiprocessors * kBlocksPerMultiprocessor / line_count(problem),
                 problem.n * problem.key_bytes / kShortestPiece);
    return uint32_t(
        std::max(to_fill < kFewestPieces ? 1 : to_fill, divide_up(problem.n, kLongestRow)));
}

template <class Key>
cudaError_t select_with_one_block(const Job &job, const Lines<Key> &lines)
{
    const uint64_t vectors = lines.n / KeyVector<Key>::kKeys + 2;
    const bool is_cached = vectors * 16 <= kCachedBytes;
    const int threads = 1 << log2_up(std::clamp<uint64_t>(vectors / 8, kFewestThreads, kFullBlock));
    const size_t bytes = threads * sizeof(ThreadBins<uint32_t>) + (is_cached ? vectors * 16 : 0);
    return launch(job, select_in_block<Key>, {std::min(lines.count, kMostBlocks), threads, bytes},
                  lines, is_cached);
}

template <class Key>
cudaError_t select_unsorted(const Job &job, Scratch &scratch, const Lines<Key> &lines)
{
    const uint32_t pieces = pieces_per_line(job);
    if (pieces == 1)
        return scratch.sizing() ? cudaSuccess : select_with_one_block(job, lines);
    const uint64_t blocks = lines.count * pieces;
    const SharedLines<Key> work = {lines, pieces, scratch.take<LineState<Key>>(lines.count),
                                   scratch.take<Tally<uint32_t>>(blocks)};
    if (scratch.sizing())
        return cudaSuccess;

    SB_CUDA_TRY(cudaMemsetAsync(work.states, 0, lines.count * sizeof *work.states, job.stream));
    const int digit_bits = log2_up(kFullBlock * kBinsPerThread);
    for (int known_bits = 0; known_bits < Threshold<Key>::kKeyBits; known_bits += digit_bits) {
        SB_CUDA_TRY(
            launch(job, count_piece<Key>, {blocks, kFullBlock, 0, 1, known_bits > 0}, work));
        SB_CUDA_TRY(launch(job, choose_digit<Key>, {lines.count, kFullBlock, 0, 1, true}, work));
    }
    SB_CUDA_TRY(launch(job, tally_piece<Key>, {blocks, kFullBlock, 0, 1, true}, work));
    return launch(job, write_piece<Key>, {blocks, kFullBlock, 0, 1, true}, work);
}

// Sorts dense (rows, k, inner) winners, with their indices as the payload, into the job's output.
Job winner_sort(const Job &job, const void *keys, const void *indices)
{
    Job sort = job;
    sort.problem.op = SB_OP_PAIRS;
    sort.problem.payload_bytes = job.problem.index_bytes;
    sort.problem.index_bytes = 0;
    sort.problem.ragged = false;
    sort.problem.n = job.problem.k;
    sort.problem.items = job.problem.output_items;
    sort.keys = keys;
    sort.payload = indices;
    sort.offsets = nullptr;
    return sort;
}

template <class Key>
cudaError_t run(const Job &job, Scratch &scratch)
{
    const sb_problem &problem = job.problem;
    const Lines<Key> lines = Lines<Key>::of(job);
    if (!problem.sorted || problem.k == 1)
        return select_unsorted(job, scratch, lines);

    Lines<Key> staged = lines;
    staged.out_keys = scratch.take<Key>(problem.output_items);
    staged.out_indices = scratch.take<char>(problem.output_items * problem.index_bytes);
    staged.padding = last_key(lines.order);
    SB_CUDA_TRY(select_unsorted(job, scratch, staged));
    SB_CUDA_TRY(auto_sort(winner_sort(job, staged.out_keys, staged.out_indices), scratch));
    if (scratch.sizing() || !problem.ragged)
        return cudaSuccess;
    return launch(job, restore_padding<Key>, {std::min(lines.count, kMostBlocks), kFewestThreads},
                  lines);
}

} // namespace

cudaError_t run_select(const Job &job, Scratch &scratch)
{
    return with_key_type(job, [&](auto key) { return run<decltype(key)>(job, scratch); });
}

} // namespace sortbench::topk
