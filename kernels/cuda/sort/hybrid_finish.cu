// The hybrid's last step: blocks sort its buckets on chip, with one read and one write.

#include "kernels/cuda/sort/block_sort.cuh"
#include "kernels/cuda/sort/hybrid_state.cuh"
#include "kernels/cuda/sort/tickets.cuh"

namespace sortbench::sorting {
namespace {

template <class Order>
__global__ void __launch_bounds__(kMostThreads, 1)
    sort_buckets(const __grid_constant__ Hybrid<Order> hybrid, int value_bytes)
{
    __shared__ Span next;
    await_earlier_kernels();
    const uint32_t count = hybrid.buckets.count();
    const auto bucket = [&](uint32_t number) {
        return number < count ? hybrid.buckets.list[number] : Span{};
    };
    const auto arrays_of = [&](const Span &span) {
        return span.source ? hybrid.spare : hybrid.output;
    };
    for (Span span = bucket(blockIdx.x); span.length; span = next) {
        const ContiguousSource source = {arrays_of(span), span.start, 0};
        uint32_t ticket = 0;
        if (threadIdx.x == 0) {
            ticket = gridDim.x + atomicAdd(&hybrid.control->bucket_tickets, 1);
            fetch_ahead(source.arrays.values, span.start, span.length, value_bytes);
        }
        BlockSorter<Order> sorter(hybrid.order, span.length);
        sorter.sort(source);
        const Span mine = threadIdx.x == 0 ? bucket(ticket) : Span{};
        sorter.write_keys(hybrid.output, span.start);
        if (threadIdx.x == 0) {
            next = mine;
            fetch_ahead(arrays_of(mine).keys, mine.start, mine.length,
                        sizeof(typename Order::Rank));
        }
        sorter.write_values(source, value_bytes, hybrid.output, span.start);
        __syncthreads();
    }
}

} // namespace

template <class Order>
cudaError_t finish_hybrid(const Job &job, const Hybrid<Order> &hybrid)
{
    const int threads = threads_to_hold(hybrid.buckets.longest);
    const size_t shared_bytes = BlockSorter<Order>::shared_bytes(threads);
    return launch_resident(job, sort_buckets<Order>,
                           early_start(hybrid.buckets.most, threads, shared_bytes), hybrid,
                           value_bytes_of(job));
}

template cudaError_t finish_hybrid(const Job &, const Hybrid<BareOrder<uint32_t>> &);
template cudaError_t finish_hybrid(const Job &, const Hybrid<BareOrder<uint64_t>> &);
template cudaError_t finish_hybrid(const Job &, const Hybrid<StableOrder<uint32_t>> &);
template cudaError_t finish_hybrid(const Job &, const Hybrid<StableOrder<uint64_t>> &);

} // namespace sortbench::sorting
