// cuda/sort, and cuda/radix's top-k: an argsort of every segment into scratch, and then one pass
// that copies the first k of each. They take any shape.

#include "kernels/cuda/sort/strategies.cuh"
#include "kernels/cuda/topk/segments.cuh"
#include "kernels/cuda/topk/strategies.cuh"

namespace sortbench::topk {
namespace {

constexpr int kThreads = 256;

// One thread for each element of the output. `segments.keys` are the sorted keys.
template <class Key>
__global__ void keep_first(Segments<Key> segments, const void *sorted_indices)
{
    const uint64_t element = uint64_t(blockIdx.x) * kThreads + threadIdx.x;
    if (element >= segments.count * segments.k)
        return;
    const uint64_t outer = element / (segments.k * segments.inner);
    const uint64_t within = element - outer * segments.k * segments.inner;
    const uint64_t place = segments.inner == 1 ? within : within / segments.inner;
    const Segment segment = segments[outer * segments.inner + (within - place * segments.inner)];
    if (place >= segment.length)
        return segments.write_without_key(segment, place);
    const uint64_t source = segment.start + place * segments.inner;
    segments.write(segment, place, segments.keys[source],
                   segments.wide_indices ? static_cast<const int64_t *>(sorted_indices)[source]
                                         : static_cast<const int32_t *>(sorted_indices)[source]);
}

template <void sort(const Job &, Plan &)>
void sort_then_keep(const Job &job, Plan &plan)
{
    const sb_problem &problem = job.problem;
    Job argsort = job;
    argsort.problem.op = SB_OP_ARGSORT;
    argsort.problem.sorted = true;
    argsort.problem.k = problem.n;
    if (problem.k == problem.n && !problem.ragged && !has_windows(problem))
        return sort(argsort, plan);

    argsort.problem.out_stride = problem.stride;
    argsort.problem.output_items = problem.items;
    argsort.problem.indices_only = false;
    argsort.out_keys = plan.take<char>(problem.items * problem.key_bytes);
    argsort.out_values = plan.take<char>(problem.items * problem.index_bytes);
    if (problem.n > 0)
        sort(argsort, plan);
    with_segments(job, [&](auto sorted, auto key) {
        using Key = decltype(key);
        sorted.keys = static_cast<const Key *>(argsort.out_keys);
        const uint64_t blocks = divide_up<uint64_t>(sorted.count * sorted.k, kThreads);
        plan.launch(keep_first<Key>, {blocks, kThreads}, sorted, argsort.out_values);
    });
}

} // namespace

const Strategy kRadixSortThenKeep = {"radix", "sort, then keep k", sort_then_keep<radix_sort>};
const Strategy kSortThenKeep = {"sort", "the sort that auto picks, then keep k",
                                sort_then_keep<auto_sort>, nullptr, kSegmentCapabilities};

} // namespace sortbench::topk
