// cuda/select: top-k by radix select, for any k and any length.
//
// One pass for each digit of 8 to 11 bits finds the k-th rank, stopping early once the digits so
// far decide the winners. One more writes the winners in index order, and a stable sort orders them
// if that is asked for. A short segment is copied to shared memory and a long one is read anew in
// each pass. When segments are too few to fill the device, each is cut into pieces for many blocks.

#include "kernels/cuda/sort/strategies.cuh"
#include "kernels/cuda/topk/radix_select.cuh"
#include "kernels/cuda/topk/strategies.cuh"

namespace sortbench::topk {
namespace {

constexpr uint64_t kMostBlocks = 1 << 30;

template <class Key>
__device__ View<Key> cache_ranks(const View<Key> &view, KeyVector<Key> *cache)
{
    copy_ranks(view, cache);
    return View<Key>::at(reinterpret_cast<Key *>(cache) + view.lead, view.count, {});
}

template <class Key>
__global__ void __launch_bounds__(kSelectThreads)
    select_in_block(Segments<Key> segments, bool is_cached)
{
    const Histogram<uint32_t> histogram = {&dynamic_shared<ThreadBins<uint32_t>>()};
    histogram.own() = {};
    for (uint64_t segment_number = blockIdx.x; segment_number < segments.count;
         segment_number += gridDim.x) {
        const Segment segment = segments[segment_number];
        View<Key> view = segments.view(segment);
        if (is_cached)
            view =
                cache_ranks(view, reinterpret_cast<KeyVector<Key> *>(histogram.bins + blockDim.x));
        __syncthreads();
        Threshold<Key> threshold = {};
        while (segment.length > segments.k && !threshold.is_settled) {
            count_digits(view, threshold, histogram);
            threshold.advance(histogram, segments.k);
        }
        write_winners(segments, segment, 0, view, threshold, {});
        segments.pad(segment, threadIdx.x, blockDim.x);
        __syncthreads();
    }
}

// What the blocks that share a segment keep between launches. It starts as zeros.
template <class Key>
struct SegmentState {
    ThreadBins<unsigned long long> bins[kSelectThreads];
    Threshold<Key> threshold;
};

template <class Key>
struct SharedSegments {
    Segments<Key> segments;
    uint32_t pieces;
    SegmentState<Key> *states;
    Sides<uint32_t> *piece_sides;

    __device__ Segment segment() const
    {
        return segments[blockIdx.x / pieces];
    }

    __device__ Piece piece() const
    {
        return segments.piece(segment(), blockIdx.x % pieces, pieces);
    }

    __device__ View<Key> view() const
    {
        return segments.view(piece().keys);
    }

    __device__ SegmentState<Key> &state() const
    {
        return states[blockIdx.x / pieces];
    }
};

template <class Key>
__global__ void __launch_bounds__(kSelectThreads) count_piece(SharedSegments<Key> work)
{
    __shared__ ThreadBins<uint32_t> bins[kSelectThreads];
    await_earlier_kernels();
    const Threshold<Key> threshold = work.state().threshold;
    if (threshold.is_settled || work.segment().length <= work.segments.k)
        return;
    const Histogram<uint32_t> histogram = {bins};
    histogram.own() = {};
    __syncthreads();
    count_digits(work.view(), threshold, histogram);
    __syncthreads();
    const Histogram<unsigned long long> totals = {work.state().bins};
    for (uint32_t bin = threadIdx.x; bin < kSelectThreads * kBinsPerThread; bin += kSelectThreads)
        if (histogram[bin] != 0)
            atomicAdd(&totals[bin], histogram[bin]);
}

template <class Key>
__global__ void __launch_bounds__(kSelectThreads) choose_digit(SharedSegments<Key> work)
{
    await_earlier_kernels();
    SegmentState<Key> &state = work.states[blockIdx.x];
    Threshold<Key> threshold = state.threshold;
    if (threshold.is_settled || work.segments[blockIdx.x].length <= work.segments.k)
        return;
    threshold.advance(Histogram<unsigned long long>{state.bins}, work.segments.k);
    if (threadIdx.x == 0)
        state.threshold = threshold;
}

template <class Key>
__global__ void __launch_bounds__(kSelectThreads) count_sides(SharedSegments<Key> work)
{
    await_earlier_kernels();
    const Threshold<Key> threshold = work.state().threshold;
    const View<Key> view = work.view();
    uint64_t counts = 0;
    visit_view(view, threadIdx.x, kSelectThreads,
               [&](uint32_t vector, const KeyVector<Key> &ranks) {
                   const Sides<uint32_t> slots = classify(view, vector, ranks, threshold);
                   counts += uint64_t(__popc(slots.better)) << 32 | __popc(slots.matching);
               });
    counts = block_scan(counts).total;
    if (threadIdx.x == 0)
        work.piece_sides[blockIdx.x] = {uint32_t(counts >> 32), uint32_t(counts)};
}

template <class Key>
__global__ void __launch_bounds__(kSelectThreads) write_piece(SharedSegments<Key> work)
{
    await_earlier_kernels();
    const uint32_t piece_number = blockIdx.x % work.pieces;
    const Sides<uint32_t> *piece_sides = work.piece_sides + (blockIdx.x - piece_number);
    Sides<uint64_t> earlier = {};
    for (uint32_t other = threadIdx.x; other < piece_number; other += kSelectThreads) {
        earlier.better += piece_sides[other].better;
        earlier.matching += piece_sides[other].matching;
    }
    earlier.better = block_scan(earlier.better).total;
    __syncthreads();
    earlier.matching = block_scan(earlier.matching).total;
    const Threshold<Key> threshold = work.state().threshold;
    write_winners(work.segments, work.segment(), work.piece().first, work.view(), threshold,
                  earlier);
    work.segments.pad(work.segment(), uint64_t(piece_number) * kSelectThreads + threadIdx.x,
                      uint64_t(work.pieces) * kSelectThreads);
}

// Sorting needs padding that comes last, but the output's padding is zeros.
template <class Key>
__global__ void restore_padding(Segments<Key> segments)
{
    for (uint64_t segment = blockIdx.x; segment < segments.count; segment += gridDim.x)
        segments.pad(segments[segment], threadIdx.x, blockDim.x);
}

uint32_t pieces_per_segment(const Job &job)
{
    const sb_problem &problem = job.problem;
    const uint64_t to_fill =
        std::min(job.device.multiprocessors * kPiecesPerMultiprocessor / segment_count(problem),
                 problem.n * problem.key_bytes / kShortestSelectPieceBytes);
    return uint32_t(
        std::max(to_fill < kFewestSelectPieces ? 1 : to_fill, divide_up(problem.n, kLongestView)));
}

template <class Key>
void select_with_one_block(const Job &job, Plan &plan, const Segments<Key> &segments)
{
    const uint64_t vectors = segments.n / KeyVector<Key>::kKeys + 2;
    const bool is_cached = vectors * 16 <= kMostSelectCachedBytes;
    const int threads =
        1 << log2_up(std::clamp<uint64_t>(vectors / 8, kFewestSelectThreads, kSelectThreads));
    const size_t bytes = threads * sizeof(ThreadBins<uint32_t>) + (is_cached ? vectors * 16 : 0);
    plan.note_branch(is_cached);
    plan.launch(select_in_block<Key>, {std::min(segments.count, kMostBlocks), threads, bytes},
                segments, is_cached);
}

template <class Key>
void select_unsorted(const Job &job, Plan &plan, const Segments<Key> &segments)
{
    const uint32_t pieces = pieces_per_segment(job);
    if (pieces == 1)
        return select_with_one_block(job, plan, segments);
    const uint64_t blocks = segments.count * pieces;
    const SharedSegments<Key> work = {segments, pieces,
                                      plan.take<SegmentState<Key>>(segments.count),
                                      plan.take<Sides<uint32_t>>(blocks)};

    zero_words(plan, work.states, segments.count * sizeof *work.states / sizeof(uint32_t));
    const int digit_bits = log2_up(kSelectThreads * kBinsPerThread);
    for (int known_bits = 0; known_bits < Threshold<Key>::kKeyBits; known_bits += digit_bits) {
        plan.launch(count_piece<Key>, {blocks, kSelectThreads, 0, kDependent}, work);
        plan.launch(choose_digit<Key>, {segments.count, kSelectThreads, 0, kDependent}, work);
    }
    plan.launch(count_sides<Key>, {blocks, kSelectThreads, 0, kDependent}, work);
    plan.launch(write_piece<Key>, {blocks, kSelectThreads, 0, kDependent}, work);
}

// Sorts the winners that a job has staged, with their indices as the payload, into its output.
void sort_winners(const Job &job, const Job &staged, Plan &plan)
{
    const sb_problem &problem = job.problem;
    Job sort = {problem, job.device,   staged.out_keys, staged.out_values,
                nullptr, job.out_keys, job.out_values};
    sort.problem.op = SB_OP_PAIRS;
    sort.problem.payload_bytes = problem.index_bytes;
    sort.problem.index_bytes = 0;
    sort.problem.ragged = sort.problem.has_lengths = sort.problem.has_starts = false;
    sort.problem.indices_only = false;
    sort.problem.n = problem.k;
    sort.problem.stride = staged.problem.out_stride;
    sort.problem.items = staged.problem.output_items;
    if (problem.indices_only)
        sort.out_keys = plan.take<char>(problem.output_items * problem.key_bytes);
    auto_sort(sort, plan);
}

void plan_select(const Job &job, Plan &plan)
{
    with_segments(job, [&](const auto &segments, auto key) {
        using Key = decltype(key);
        const sb_problem &problem = job.problem;
        if (!problem.sorted || problem.k == 1)
            return select_unsorted(job, plan, segments);

        Job staged = job;
        staged.problem.out_stride = problem.k * problem.inner;
        staged.problem.output_items = segments.count * problem.k;
        staged.out_keys = plan.take<Key>(staged.problem.output_items);
        staged.out_values = plan.take<char>(staged.problem.output_items * problem.index_bytes);
        Segments<Key> staging = Segments<Key>::of(staged);
        staging.padding = last_key(segments.order);
        select_unsorted(job, plan, staging);
        sort_winners(job, staged, plan);
        if ((problem.ragged || has_windows(problem)) && !problem.indices_only)
            plan.launch(restore_padding<Key>,
                        {std::min(segments.count, kMostBlocks), kFewestSelectThreads}, segments);
    });
}

} // namespace

const Strategy kSelect = {"select", "radix select, for any k", plan_select, nullptr,
                          kEveryCapability};

} // namespace sortbench::topk
