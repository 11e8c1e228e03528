// The sample sort's second pass: a block gathers its bucket's run from every tile, sorts them on
// chip (digit_sort.cuh) and writes the result. Neighbouring buckets run together, so a sector that
// their runs share comes from memory once.

#include "kernels/cuda/sort/digit_sort.cuh"
#include "kernels/cuda/sort/sample_state.cuh"

namespace sortbench::sorting {
namespace {

// Where a block stands. It lives in shared memory, since the sort needs all the registers.
struct Progress {
    Arrays from;
    Arrays to;
    uint32_t runs;  // that are not empty
    uint32_t first; // of the stretch in hand
    uint32_t end;
};

// The items of a bucket from `first` on. Its runs, laid end to end, are in input order.
class GatherSource {
public:
    const Arrays &arrays;

    __device__ GatherSource(const Progress &progress, const DigitLayout &layout)
        : arrays(progress.from), progress_(progress), layout_(layout)
    {
    }

    __device__ ListedRun *runs() const
    {
        return reinterpret_cast<ListedRun *>(heads() + layout_.items / kLanes);
    }

    // Comes before place_of(), and ends with a barrier.
    __device__ void find_heads(int length) const
    {
        if (threadIdx.x / kGroupItems * kWarpGroupItems < length) {
            const uint32_t place = progress_.first + threadIdx.x * kLanes;
            const int count = progress_.runs;
            int run =
                partition_point(count, [&](int tried) { return runs()[tried].start < place; });
            RunHeads found = {0, run - 1};
            for (; run < count && runs()[run].start - place < kLanes; run++)
                found.lanes |= 1u << (runs()[run].start - place);
            heads()[threadIdx.x] = found;
        }
        __syncthreads();
    }

    __device__ auto places() const
    {
        return [this, first = progress_.first](uint32_t position, int lane) {
            const RunHeads mine = heads()[position / kLanes];
            const int run = mine.run_before + __popc(mine.lanes << (kLanes - 1 - lane));
            return first + position + runs()[run].shift;
        };
    }

private:
    __device__ RunHeads *heads() const
    {
        return reinterpret_cast<RunHeads *>(&dynamic_shared<char>() + layout_.bytes());
    }

    const Progress &progress_;
    const DigitLayout &layout_;
};

struct Bucket {
    uint32_t start; // in the sorted row
    uint32_t length;
    uint32_t runs;
};

// Holds a barrier.
template <class Key>
__device__ Bucket list_runs(const SampleSort<Key> &sort, uint32_t row, uint32_t bucket,
                            const RowCuts &cuts, ListedRun *table)
{
    constexpr int kCountBits = 7; // of a warp's runs
    __shared__ uint2 of_warps[kMostWarps];
    const uint32_t first_tile = threadIdx.x * kThreadRuns;
    Run runs[kThreadRuns] = {};
#pragma unroll
    for (uint32_t turn = 0; turn < kThreadRuns; turn++) {
        if (first_tile + turn < cuts.tiles)
            runs[turn] = *in_global<Run>(sort.runs_of(row, first_tile + turn) + bucket);
    }
    uint32_t both = 0; // the runs' length over their count
    uint32_t earlier = 0;
#pragma unroll
    for (const Run &run : runs) {
        both += (run.end - run.start) << kCountBits | (run.end > run.start);
        earlier += run.start;
    }
    const uint32_t inclusive = warp_inclusive_sum(both);
    earlier = warp_sum(earlier);
    if (lane_index() == kLanes - 1)
        of_warps[warp_index()] = {inclusive, earlier};
    __syncthreads();

    const uint2 other = lane_index() < warp_count() ? of_warps[lane_index()] : uint2{};
    const auto length_of = [](uint32_t sum) { return sum >> kCountBits; };
    const auto count_of = [](uint32_t sum) { return sum % (1 << kCountBits); };
    const uint32_t before = lane_index() < warp_index() ? other.x : 0;
    uint32_t start = warp_sum(length_of(before)) + length_of(inclusive - both);
    uint32_t number = warp_sum(count_of(before)) + count_of(inclusive - both);
#pragma unroll
    for (uint32_t turn = 0; turn < kThreadRuns; turn++) {
        if (runs[turn].end == runs[turn].start)
            continue;
        const uint32_t place = (first_tile + turn) * cuts.tile_items + runs[turn].start;
        table[number++] = {start, place - start};
        start += runs[turn].end - runs[turn].start;
    }
    return {warp_sum(other.y), warp_sum(length_of(other.x)), warp_sum(count_of(other.x))};
}

template <class Key>
__device__ bool holds_one_key(const SampleSort<Key> &sort, uint32_t row, uint32_t bucket,
                              uint32_t buckets)
{
    return bucket > 0 && bucket + 1 < buckets &&
           sort.splitter(row, bucket - 1, buckets).rank == sort.splitter(row, bucket, buckets).rank;
}

// Begins and ends with a barrier.
template <class Change>
__device__ void update(Progress &progress, Change change)
{
    __syncthreads();
    if (threadIdx.x == 0)
        change(progress);
    __syncthreads();
}

// A bucket that is too long is first copied to the output. Stretches that overlap by half are then
// sorted there from front to back. Such a sweep settles the last half stretch, so the work is
// quadratic and the length must be limited.
template <class Key>
__global__ void __launch_bounds__(kMostThreads, 1)
    gather_and_sort(const __grid_constant__ SampleSort<Key> sort)
{
    __shared__ Progress progress;
    const DigitLayout &layout = sort.bucket_layout;
    const uint32_t row_number = blockIdx.x < sort.most.buckets ? 0 : blockIdx.x / sort.most.buckets;
    const uint32_t bucket_number = blockIdx.x - row_number * sort.most.buckets;
    await_earlier_kernels();
    const Span row = sort.rows[row_number];
    const bool is_even = sort.flags->is_even;
    const RowCuts cuts = sort.cuts_of(row, is_even);
    if (__any_sync(kAllLanes, bucket_number >= cuts.buckets || sort.flags->skips_passes()))
        return;

    const GatherSource source(progress, layout);
    const Arrays from = arrays_from<Key>(sort.buffers.spare, row.to, layout.value_bytes);
    const bool is_one_key =
        holds_one_key(sort, row_number, bucket_number, cuts.buckets) && !is_even;
    const Bucket bucket = list_runs(sort, row_number, bucket_number, cuts, source.runs());
    const uint32_t most = layout.items;
    const bool is_sorted = __any_sync(kAllLanes, is_one_key || bucket.length == 0);
    const bool needs_sweeps = !is_sorted && bucket.length > most;
    if (needs_sweeps && bucket.length > kMostBucketOverflow * most) {
        sort.flags->wants_radix = true;
        return;
    }
    if (threadIdx.x == 0) {
        Arrays to =
            arrays_from<Key>(sort.buffers.output, row.to + bucket.start, layout.value_bytes);
        if (!sort.writes_keys && !needs_sweeps)
            to.keys = nullptr;
        progress = {from, to, bucket.runs, 0, bucket.length};
    }
    __syncthreads();

    const auto output = [&] {
        return arrays_from<Key>(progress.to, progress.first, layout.value_bytes);
    };
    if (is_sorted || needs_sweeps) {
#pragma unroll 1
        for (uint32_t first = 0; first < bucket.length; first += most) {
            const uint32_t length = min(bucket.length - first, most);
            source.find_heads(length);
            const DigitSorter<Key> sorter(sort.order, layout, length);
            sorter.copy_keys(source, output().keys);
            sorter.write_values(source, output().values);
            update(progress, [&](Progress &next) { next.first += most; });
        }
        if (is_sorted)
            return;
        update(progress, [&](Progress &next) {
            next = {next.to, next.to, 1, 0, next.end};
            source.runs()[0] = {};
        });
    }
#pragma unroll 1
    while (true) {
        const int length = warp_min(min(progress.end - progress.first, most));
        source.find_heads(length);
        DigitSorter<Key> sorter(sort.order, layout, length);
        sorter.sort(source, [&] { return output().keys; });
        sorter.write_values(source, output().values);
        if (__any_sync(kAllLanes, progress.end <= most))
            return;
        update(progress, [&](Progress &next) {
            const bool is_last = next.first + most >= next.end;
            next.first = is_last ? 0 : next.first + most / 2;
            next.end -= is_last ? most / 2 : 0;
        });
    }
}

} // namespace

template <class Key>
void sort_buckets(Plan &plan, const SampleSort<Key> &sort)
{
    const size_t shared_bytes =
        sort.bucket_layout.bytes() + run_table_bytes(sort.most.tiles, sort.bucket_layout.items);
    plan.launch(
        gather_and_sort<Key>,
        {sort.rows.count * sort.most.buckets, sort.bucket_layout.threads, shared_bytes, kDependent},
        sort);
}

template void sort_buckets(Plan &, const SampleSort<uint32_t> &);
template void sort_buckets(Plan &, const SampleSort<uint64_t> &);

} // namespace sortbench::sorting
