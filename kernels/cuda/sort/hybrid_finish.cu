// The hybrid's last step: blocks sort its buckets on chip, with one read and one write.

#include "kernels/cuda/sort/block_sort.cuh"
#include "kernels/cuda/sort/digit_sort.cuh"
#include "kernels/cuda/sort/hybrid_state.cuh"

namespace sortbench::sorting {
namespace {

// A 64-bit rank and a position overfill a word, so such keys are far quicker to sort by digits if
// they are uneven.
template <class Order>
constexpr bool kMayUseDigits = std::is_same_v<Order, StableOrder<uint64_t>>;

// The first thread takes the block's next bucket while this one is being sorted.
template <class Order, bool ByDigits>
__global__ void __launch_bounds__(kMostThreads, 1)
    sort_buckets(const __grid_constant__ Hybrid<Order> hybrid, Arrays output,
                 const __grid_constant__ DigitLayout layout, uint32_t bucket_items)
{
    using Key = typename Order::Rank;
    const int value_bytes = layout.value_bytes;
    __shared__ Bucket shared_next;
    await_earlier_kernels();
    if (hybrid.bucket_items() != bucket_items ||
        (kMayUseDigits<Order> && hybrid.control->has_gaps != ByDigits))
        return;
    const uint32_t count = min(hybrid.control->buckets, hybrid.most_buckets);
    const auto bucket_at = [&](uint32_t number) {
        return number < count ? hybrid.buckets[number] : Bucket{};
    };
    const auto arrays_of = [&](const Bucket &bucket) {
        return bucket.is_in_spare ? hybrid.buffers.spare : hybrid.buffers.output;
    };
    for (Bucket bucket = bucket_at(blockIdx.x); bucket.length; bucket = shared_next) {
        const ContiguousSource source = {arrays_of(bucket), bucket.start, 0};
        uint32_t next_number = 0;
        if (threadIdx.x == 0) {
            next_number = gridDim.x + atomicAdd(&hybrid.control->buckets_taken, 1);
            bulk_prefetch(source.arrays.values, bucket.start, bucket.length, value_bytes);
        }
        const auto announce = [&](const Bucket &next) {
            if (threadIdx.x == 0) {
                shared_next = next;
                bulk_prefetch(arrays_of(next).keys, next.start, next.length, sizeof(Key));
            }
        };
        if constexpr (ByDigits) {
            const StretchSource stretch = {
                arrays_from<Key>(source.arrays, bucket.start, value_bytes)};
            DigitSorter<Key> sorter(hybrid.order, layout, bucket.length);
            const Arrays to = arrays_from<Key>(output, bucket.start, value_bytes);
            sorter.sort(stretch, [&] { return to.keys; });
            announce(threadIdx.x == 0 ? bucket_at(next_number) : Bucket{});
            sorter.write_values(stretch, to.values);
        } else {
            BlockSorter<Order> sorter(hybrid.order, bucket.length);
            sorter.sort(source);
            const Bucket next = threadIdx.x == 0 ? bucket_at(next_number) : Bucket{};
            sorter.write_keys(output, bucket.start);
            announce(next);
            sorter.write_values(source, value_bytes, output, bucket.start);
        }
        __syncthreads();
    }
}

} // namespace

template <class Order>
void finish_hybrid(const Job &job, Plan &plan, const Hybrid<Order> &hybrid)
{
    const auto launch = [&](uint32_t bucket_items) {
        const int threads = threads_to_hold(bucket_items);
        const DigitLayout layout = digit_layout(job, threads, bucket_items);
        const auto launch_one = [&](auto kernel, size_t shared_bytes) {
            plan.launch(kernel,
                        {hybrid.most_buckets, threads, shared_bytes, kDependent | kPersistent},
                        hybrid, output_of(job), layout, bucket_items);
        };
        launch_one(sort_buckets<Order, false>, BlockSorter<Order>::shared_bytes(threads));
        if constexpr (kMayUseDigits<Order>)
            launch_one(sort_buckets<Order, true>, layout.bytes());
    };
    launch(hybrid.bucket_sizes.usual);
    if (hybrid.bucket_sizes.large != hybrid.bucket_sizes.usual)
        launch(hybrid.bucket_sizes.large);
}

template void finish_hybrid(const Job &, Plan &, const Hybrid<KeysOnlyOrder<uint32_t>> &);
template void finish_hybrid(const Job &, Plan &, const Hybrid<KeysOnlyOrder<uint64_t>> &);
template void finish_hybrid(const Job &, Plan &, const Hybrid<StableOrder<uint32_t>> &);
template void finish_hybrid(const Job &, Plan &, const Hybrid<StableOrder<uint64_t>> &);

} // namespace sortbench::sorting
