// cuda/block and cuda/merge: a block sorts each row, or each bucket of a grid group, in shared
// memory (block_sort.cuh or digit_sort.cuh). One read and one write. No span may be longer than
// longest_block_row().

#include "kernels/cuda/sort/block_sort.cuh"
#include "kernels/cuda/sort/digit_sort.cuh"
#include "kernels/cuda/sort/steps.cuh"

namespace sortbench::sorting {
namespace {

struct BlockRows {
    Spans spans;
    Arrays from;
    Arrays to;
    int value_bytes;
    bool counts_first;
    bool *is_clumped; // for each span; if not null, such spans are left to be sorted by digits
};

// The block's threads share the numbers of its spans.
template <class Action>
__device__ void each_own_span(uint64_t count, Action action)
{
#pragma unroll 1
    for (uint64_t turn = threadIdx.x; blockIdx.x + turn * gridDim.x < count; turn += blockDim.x)
        action(blockIdx.x + turn * gridDim.x);
}

// After one span whose keys are clumped, a block leaves the rest of its own too.
template <class Order, int kWords = kThreadWords, bool MayDecline = false>
__global__ void __launch_bounds__(kMostThreads, 1)
    sort_spans(const __grid_constant__ BlockRows rows, const __grid_constant__ Order order)
{
    await_earlier_kernels();
    const uint64_t count = rows.spans.count();
    uint64_t number = blockIdx.x;
    for (; number < count; number += gridDim.x) {
        const Span span = rows.spans[number];
        if (span.length == 0)
            continue;
        const ContiguousSource source = {rows.from, span.from, 0};
        if constexpr (Order::kStable)
            block_prefetch(source.arrays.values, span.from, span.length, rows.value_bytes);

        BlockSorter<Order, Order::kStable, kWords> sorter(order, span.length);
        if (!sorter.sort(source, rows.counts_first, MayDecline))
            break;
        if (number + gridDim.x < count) {
            const Span next = rows.spans[number + gridDim.x];
            block_prefetch(rows.from.keys, next.from, next.length, order.width.bytes);
        }
        sorter.write_keys(rows.to, span.to);
        sorter.write_values(source, rows.value_bytes, rows.to, span.to);
        __syncthreads();
    }
    if constexpr (MayDecline)
        each_own_span(count, [&](uint64_t own) { rows.is_clumped[own] = own >= number; });
}

template <class Key>
__global__ void __launch_bounds__(kMostThreads, 1)
    sort_spans_by_digits(const __grid_constant__ BlockRows rows,
                         const __grid_constant__ StableOrder<Key> order,
                         const __grid_constant__ DigitLayout layout)
{
    await_earlier_kernels();
    const uint64_t count = rows.spans.count();
    if (rows.is_clumped) {
        bool has_work = false;
        each_own_span(count, [&](uint64_t own) { has_work |= rows.is_clumped[own]; });
        if (!__syncthreads_or(has_work))
            return;
    }
    for (uint64_t number = blockIdx.x; number < count; number += gridDim.x) {
        const Span span = rows.spans[number];
        if (span.length == 0 || (rows.is_clumped && !rows.is_clumped[number]))
            continue;
        const StretchSource source = {arrays_from<Key>(rows.from, span.from, rows.value_bytes)};
        if (threadIdx.x == 0)
            bulk_prefetch(source.arrays.values, 0, span.length, rows.value_bytes);
        DigitSorter<Key> sorter(order, layout, span.length);
        const Arrays to = arrays_from<Key>(rows.to, span.to, rows.value_bytes);
        sorter.sort(source, [&] { return to.keys; });
        if (threadIdx.x == 0 && number + gridDim.x < count) {
            const Span next = rows.spans[number + gridDim.x];
            bulk_prefetch(rows.from.keys, next.from, next.length, sizeof(Key));
        }
        sorter.write_values(source, to.values);
        __syncthreads();
    }
}

template <class Key>
void plan_digit_sort(const Job &job, Plan &plan, const BlockRows &rows)
{
    const int threads = divide_up<uint32_t>(rows.spans.longest, kLanes * kDigitSortItems) * kLanes;
    const DigitLayout layout = digit_layout(job, threads, rows.spans.longest);
    plan.launch(sort_spans_by_digits<Key>,
                {rows.spans.most, threads, size_t(layout.bytes()), kDependent | kPersistent}, rows,
                StableOrder<Key>(job.problem), layout);
}

template <int kWords, class Order>
void launch_sort(Plan &plan, void (*kernel)(BlockRows, Order), const BlockRows &rows,
                 const Order &order)
{
    const int threads = threads_to_hold(rows.spans.longest, kWords);
    const size_t shared_bytes = BlockSorter<Order, Order::kStable, kWords>::shared_bytes(threads);
    plan.launch(kernel, {rows.spans.most, threads, shared_bytes, kDependent | kPersistent}, rows,
                order);
}

// Returns false, and launches nothing, if a block could not hold the longest span.
template <int kWords, class Key>
bool launch_with_few_words(const Job &job, Plan &plan, const BlockRows &rows)
{
    using Order = StableOrder<Key>;
    if (threads_to_hold(rows.spans.longest, kWords) > block_sort_threads(job))
        return false;
    launch_sort<kWords>(plan, sort_spans<Order, kWords>, rows, Order(job.problem));
    return true;
}

// For a small job with values. Longer rows of 64-bit keys are left to the digit sort, since they
// would lose more on skew than they gain.
bool launch_small_job(const Job &job, Plan &plan, const BlockRows &rows, BlockMethod method)
{
    if (job.problem.key_bytes < 8)
        return rows.spans.longest <= kLongestSmallNarrowRow &&
               key_count(job.problem) <= kMostSmallNarrowItems.on(job.device) &&
               launch_with_few_words<kFewestThreadWords, uint32_t>(job, plan, rows);
    return launch_with_few_words<kFewestThreadWords, uint64_t>(job, plan, rows) ||
           (method == BlockMethod::kInterpolating &&
            launch_with_few_words<kFewThreadWords, uint64_t>(job, plan, rows));
}

} // namespace

// Sized for the widest words, so that all dtypes have the same limit. Every device holds 256
// threads.
int block_sort_threads(const Job &job)
{
    int threads = kMostThreads;
    while (BlockSorter<StableOrder<uint64_t>>::shared_bytes(threads) + kStaticSharedBytes >
           size_t(job.device.shared_bytes_per_block))
        threads /= 2;
    return threads;
}

uint32_t longest_block_row(const Job &job)
{
    return block_sort_threads(job) * kThreadWords;
}

void sort_in_blocks(const Job &job, Plan &plan, const Spans &spans, BlockMethod method,
                    const Arrays &from)
{
    BlockRows rows = {spans, from, output_of(job), value_bytes_of(job),
                      method != BlockMethod::kMerging};
    const int threads = threads_to_hold(spans.longest);
    if (!spans.list)
        plan.note_branch(log2_up(threads));
    if (rows.counts_first && needs_stability(job) && is_small(job) &&
        launch_small_job(job, plan, rows, method))
        return;
    const bool may_use_digits = method == BlockMethod::kQuickest && needs_stability(job);
    if (may_use_digits && job.problem.key_bytes == 8)
        return plan_digit_sort<uint64_t>(job, plan, rows);
    const bool may_decline = may_use_digits && job.problem.key_bytes == 4 &&
                             threads >= kFewestDigitSortThreads && threads <= kBucketThreads &&
                             key_count(job.problem) >= kFewestTwoLaunchItems.on(job.device);
    if (!may_decline)
        return with_order(job, [&](auto order) {
            launch_sort<kThreadWords>(plan, sort_spans<decltype(order)>, rows, order);
        });
    rows.is_clumped = plan.take<bool>(spans.most);
    launch_sort<kThreadWords>(plan, sort_spans<StableOrder<uint32_t>, kThreadWords, true>, rows,
                              StableOrder<uint32_t>(job.problem));
    plan_digit_sort<uint32_t>(job, plan, rows);
}

} // namespace sortbench::sorting
