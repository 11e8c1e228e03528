// Sorts rows, or the hybrid's buckets, one to a block: one read and one write.

#include "kernels/cuda/sort/block_sort.cuh"
#include "kernels/cuda/sort/steps.cuh"

namespace sortbench::sorting {
namespace {

struct BlockRows {
    Spans spans;
    Arrays first_source;
    Arrays second_source;
    Arrays to;
    int value_bytes;
    bool counts_first;

    __device__ Arrays source_of(const Span &span) const
    {
        return span.source ? second_source : first_source;
    }
};

template <class Order>
__global__ void __launch_bounds__(kMostThreads, 1) sort_spans(BlockRows rows, Order order)
{
    await_earlier_kernels();
    const uint64_t count = rows.spans.count();
    for (uint64_t number = blockIdx.x; number < count; number += gridDim.x) {
        const Span span = rows.spans[number];
        const ContiguousSource source = {rows.source_of(span), span.start, 0};
        if constexpr (Order::kStable)
            prefetch(source.arrays.values, span.start, span.length, rows.value_bytes);

        BlockSorter<Order> sorter(order, span.length);
        sorter.sort(source, rows.counts_first);
        if (number + gridDim.x < count) {
            const Span next = rows.spans[number + gridDim.x];
            prefetch(rows.source_of(next).keys, next.start, next.length, order.width.bytes);
        }
        sorter.write_keys(rows.to, span.start);
        sorter.write_values(source, rows.value_bytes, rows.to, span.start);
        __syncthreads();
    }
}

} // namespace

// Bare keys too are sized as indexed ones, since the split sort's sample is indexed.
int block_sort_threads(const Job &job)
{
    return threads_that_fit(job, kMostThreads, BlockSorter<StableOrder<uint64_t>>::shared_bytes);
}

uint32_t longest_block_row(const Job &job)
{
    return block_sort_threads(job) * kThreadWords;
}

cudaError_t sort_in_blocks(const Job &job, const Spans &spans, BlockMethod method,
                           const Arrays &first_source, const Arrays &second_source)
{
    const BlockRows rows = {spans,          first_source,        second_source,
                            output_of(job), value_bytes_of(job), method == BlockMethod::kCounting};
    const int threads = threads_to_hold(spans.longest);
    return with_order(job, [&](auto order) {
        using Order = decltype(order);
        const size_t shared_bytes = BlockSorter<Order>::shared_bytes(threads);
        return launch_resident(job, sort_spans<Order>,
                               early_start(spans.most, threads, shared_bytes), rows, order);
    });
}

} // namespace sortbench::sorting
