// Between the sample's sort and the two passes: lists the splitters, and looks in the sample of a
// long row for a shorter way.

#include "kernels/cuda/primitives/atomics.cuh"
#include "kernels/cuda/sort/sample_state.cuh"

namespace sortbench::sorting {
namespace {

constexpr int kThreads = 256;
constexpr int kPickingBlocks = 4; // on a multiprocessor

// Copies the row, until some block finds that it is not in order after all.
template <class Key, class Value>
__device__ void copy_if_sorted(const SampleSort<Key> &sort)
{
    constexpr int kAtOnce = 32 / kWidestBytes<Key, Value>;
    const Span row = sort.rows[0];
    const Arrays from = arrays_from<Key>(sort.buffers.input, row.from, kValueBytes<Value>);
    const Arrays to = arrays_from<Key>(sort.buffers.output, row.to, kValueBytes<Value>);
    const auto is_unsorted = global_atomic(sort.flags->is_unsorted);
    const uint32_t last = row.length - 1;
    bool stops = false;
    for (uint32_t first = blockIdx.x * kThreads * kAtOnce + threadIdx.x;
         first < row.length && !stops; first += gridDim.x * kThreads * kAtOnce) {
        Key keys[kAtOnce];
        Key earlier[kAtOnce];
        Value values[kAtOnce];
#pragma unroll
        for (int turn = 0; turn < kAtOnce; turn++) {
            const uint32_t place = min(first + turn * kThreads, last);
            keys[turn] = in_global<Key>(from.keys)[place];
            earlier[turn] = in_global<Key>(from.keys)[max(place, 1u) - 1];
            if constexpr (kValueBytes < Value >> 0)
                values[turn] = from.values ? in_global<Value>(from.values)[place] : place;
        }
        stops = is_unsorted.load(memory_order_relaxed);
#pragma unroll
        for (int turn = 0; turn < kAtOnce; turn++) {
            const uint32_t place = min(first + turn * kThreads, last);
            in_global<Key>(to.keys)[place] = keys[turn];
            if constexpr (kValueBytes < Value >> 0)
                in_global<Value>(to.values)[place] = values[turn];
            if (sort.order.rank(keys[turn]) < sort.order.rank(earlier[turn]))
                is_unsorted.store(true, memory_order_relaxed);
        }
    }
}

// A thread's stretch of the sorted sample.
template <class Key>
struct SampleStretch {
    uint32_t first;
    uint32_t last;
    Key rise_before; // from the smallest rank
    Key rise;

    __device__ SampleStretch(const SampleSort<Key> &sort, Key smallest)
        : first(threadIdx.x * (sort.samples - 1) / kThreads),
          last((threadIdx.x + 1) * (sort.samples - 1) / kThreads),
          rise_before(sort.sample_rank(0, first) - smallest),
          rise(sort.sample_rank(0, last) - smallest - rise_before)
    {
    }

    // Whether even keys could have given all the threads' stretches. Holds a barrier.
    __device__ bool all_are_even(Key range, uint32_t samples) const
    {
        const float per_rank = float(samples - 1) / float(range);
        const float steps = float(last - first);
        const float deviations = (float(rise) * per_rank - steps) * rsqrtf(steps);
        const float drift = (float(rise_before) * per_rank - first) * rsqrtf(float(samples));
        const bool is_strange = deviations < -kMostEvenDeviations || fabsf(drift) > kMostEvenDrift;
        return !__syncthreads_or(is_strange || range < kDigits * kDigits) &&
               __syncthreads_count(fabsf(deviations) > 2) <= kThreads / kStretchesPerOutlier;
    }
};

// A row that is in order already skips both passes. So does one whose keys differ in only their low
// two bytes, which the radix sort takes more quickly. Even keys are cut by equal steps, which need
// no search, and whose buckets vary so little that they can be fuller.
template <class Key>
__device__ void try_short_cuts(const SampleSort<Key> &sort)
{
    const Key smallest = sort.sample_rank(0, 0);
    const Key largest = sort.sample_rank(0, sort.samples - 1);
    const SampleStretch<Key> stretch(sort, smallest);
    const bool looks_sorted =
        __syncthreads_and(sort.sample_numbers[stretch.last] == int32_t(stretch.last));
    const bool is_even = stretch.all_are_even(largest - smallest, sort.samples);
    if (blockIdx.x == 0 && threadIdx.x == 0) {
        const bool has_few_bits = (smallest ^ largest) < kDigits * kDigits;
        sort.flags->looks_sorted = looks_sorted;
        sort.flags->is_even = is_even;
        sort.flags->wants_radix = sort.flags->is_declined = has_few_bits && !looks_sorted;
    }
    if (!looks_sorted)
        return;
    if (sort.bucket_layout.value_bytes == 0)
        copy_if_sorted<Key, NoValue>(sort);
    with_value_width(sort.bucket_layout.value_bytes,
                     [&](auto value) { copy_if_sorted<Key, decltype(value)>(sort); });
}

template <class Key>
__global__ void __launch_bounds__(kThreads, kPickingBlocks)
    pick_splitters(const __grid_constant__ SampleSort<Key> sort)
{
    const uint64_t at = uint64_t(blockIdx.x) * kThreads + threadIdx.x;
    const uint32_t row = at / sort.most.buckets;
    const uint32_t bucket = at % sort.most.buckets;
    await_earlier_kernels();
    const uint32_t buckets =
        row < sort.rows.count ? sort.cuts_of(sort.rows[row], false).buckets : 0;
    if (bucket + 1 < buckets)
        sort.splitters[at] = sort.pick_splitter(row, bucket, buckets);
    if (sort.has_short_cuts)
        try_short_cuts(sort);
}

} // namespace

template <class Key>
void list_splitters(const Job &job, Plan &plan, const SampleSort<Key> &sort)
{
    const uint64_t pickers = divide_up<uint64_t>(sort.rows.count * sort.most.buckets, kThreads);
    const uint64_t copiers = sort.has_short_cuts ? kPickingBlocks * job.device.multiprocessors : 0;
    plan.launch(pick_splitters<Key>, {std::max(pickers, copiers), kThreads, 0, kDependent}, sort);
}

template void list_splitters(const Job &, Plan &, const SampleSort<uint32_t> &);
template void list_splitters(const Job &, Plan &, const SampleSort<uint64_t> &);

} // namespace sortbench::sorting
