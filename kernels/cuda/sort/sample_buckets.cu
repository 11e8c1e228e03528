// The sample sort's second pass: a block gathers its bucket's run from every tile, sorts them on
// chip (digit_sort.cuh) and writes the result. Neighbouring buckets run together, so a sector that
// their runs share comes from memory once.

#include "kernels/cuda/sort/digit_sort.cuh"
#include "kernels/cuda/sort/sample_state.cuh"

namespace sortbench::sorting {
namespace {

// A bucket's runs that are not empty, in shared memory. Laid end to end they are in input order.
struct RunTable {
    uint32_t *starts; // in the bucket
    uint32_t *shifts; // from a place in the bucket to one in the row
    int count;
};

// The items of a bucket from `first` on.
struct GatherSource {
    Arrays arrays;
    uint32_t first_index; // never used, since scratch holds the indices
    RunHeads *heads;
    RunTable runs;
    uint32_t first;

    // Comes before place_of(), and ends with a barrier.
    __device__ void find_heads(int length) const
    {
        if (threadIdx.x * kLanes < length) {
            const uint32_t place = first + threadIdx.x * kLanes;
            int run =
                partition_point(runs.count, [&](int tried) { return runs.starts[tried] < place; });
            RunHeads found = {0, run - 1};
            for (; run < runs.count && runs.starts[run] - place < kLanes; run++)
                found.lanes |= 1u << (runs.starts[run] - place);
            heads[threadIdx.x] = found;
        }
        __syncthreads();
    }

    // Lane i takes the positions that leave i when divided by 32.
    __device__ uint32_t place_of(uint32_t position) const
    {
        const RunHeads mine = heads[position / kLanes];
        const int run = mine.run_before + __popc(mine.lanes << (kLanes - 1 - lane_index()));
        return first + position + runs.shifts[run];
    }
};

struct Bucket {
    uint32_t start; // in the sorted row
    uint32_t length;
};

// Ends with a barrier.
template <class Key>
__device__ Bucket list_runs(const SampleSort<Key> &sort, uint32_t row, uint32_t bucket,
                            const RowCuts &cuts, RunTable &table)
{
    __shared__ BlockSum<uint32_t> lengths;
    __shared__ BlockSum<uint32_t> counts;
    __shared__ BlockSum<uint32_t> earlier_keys;
    const uint32_t first_tile = threadIdx.x * kThreadRuns;
    Run runs[kThreadRuns] = {};
#pragma unroll
    for (uint32_t turn = 0; turn < kThreadRuns; turn++) {
        if (first_tile + turn < cuts.tiles)
            runs[turn] = *in_global<Run>(sort.runs_of(row, first_tile + turn) + bucket);
    }
    uint32_t length = 0;
    uint32_t count = 0;
    uint32_t earlier = 0;
#pragma unroll
    for (const Run &run : runs) {
        length += run.end - run.start;
        count += run.end > run.start;
        earlier += run.start;
    }
    uint32_t start = lengths.before(length);
    uint32_t number = counts.before(count);
#pragma unroll
    for (uint32_t turn = 0; turn < kThreadRuns; turn++) {
        if (runs[turn].end == runs[turn].start)
            continue;
        table.starts[number] = start;
        table.shifts[number++] = (first_tile + turn) * cuts.tile_items + runs[turn].start - start;
        start += runs[turn].end - runs[turn].start;
    }
    table.count = counts.total();
    earlier_keys.before(earlier);
    return {earlier_keys.total(), lengths.total()};
}

template <class Key>
__device__ bool holds_one_key(const SampleSort<Key> &sort, uint32_t row, uint32_t bucket,
                              uint32_t buckets)
{
    return bucket > 0 && bucket + 1 < buckets &&
           sort.splitter(row, bucket - 1, buckets).rank == sort.splitter(row, bucket, buckets).rank;
}

// A bucket that is too long is first gathered into the output, a block's worth at a time. Unless
// its keys are equal, stretches that overlap by half are then sorted there from front to back. Such
// a sweep settles the last half stretch, so the work is quadratic and the length must be limited.
template <class Key>
__global__ void __launch_bounds__(kMostThreads, 1)
    gather_and_sort(const __grid_constant__ SampleSort<Key> sort)
{
    const IndexedLayout &layout = sort.bucket_layout;
    const uint32_t row_number = blockIdx.x < sort.most.buckets ? 0 : blockIdx.x / sort.most.buckets;
    const uint32_t bucket_number = blockIdx.x - row_number * sort.most.buckets;
    await_earlier_kernels();
    const Span row = sort.rows[row_number];
    const RowCuts cuts = sort.cuts_of(row);
    if (bucket_number >= cuts.buckets || (sort.may_decline && sort.flags->is_declined))
        return;

    auto *heads = reinterpret_cast<RunHeads *>(&dynamic_shared<char>() + layout.bytes());
    auto *table = reinterpret_cast<uint32_t *>(heads + layout.items / kLanes);
    GatherSource source = {arrays_from<Key>(sort.buffers.spare, row.to, layout.value_bytes),
                           0,
                           heads,
                           {table, table + cuts.tiles}};
    const Bucket bucket = list_runs(sort, row_number, bucket_number, cuts, source.runs);
    const uint32_t most = layout.items;
    const bool needs_sweeps =
        bucket.length > most && !holds_one_key(sort, row_number, bucket_number, cuts.buckets);
    if (needs_sweeps && bucket.length > kMostBucketOverflow * most) {
        sort.flags->wants_radix = true;
        return;
    }
    Arrays output =
        arrays_from<Key>(sort.buffers.output, row.to + bucket.start, layout.value_bytes);
    if (!sort.writes_keys && !needs_sweeps)
        output.keys = nullptr;

    uint32_t step = most;
    for (uint32_t end = bucket.length; end > 0;) {
        const int length = min(end - source.first, most);
        source.find_heads(length);
        DigitSorter<Key> sorter(sort.order, layout, length);
        sorter.sort(source);
        sorter.write(source, arrays_from<Key>(output, source.first, layout.value_bytes));
        const bool is_last = source.first + length == end;
        if (is_last && (!needs_sweeps || source.first == 0))
            return;
        __syncthreads();
        source.first = is_last ? 0 : source.first + step;
        if (is_last && step < most)
            end -= step;
        if (is_last && step == most) {
            step = most / 2;
            source.arrays = output;
            source.runs.count = 1;
            if (threadIdx.x == 0)
                source.runs.shifts[0] = 0;
        }
    }
}

} // namespace

template <class Key>
void sort_buckets(Plan &plan, const SampleSort<Key> &sort, int threads)
{
    const size_t shared_bytes =
        sort.bucket_layout.bytes() + run_table_bytes(sort.most.tiles, sort.bucket_layout.items);
    plan.launch(gather_and_sort<Key>,
                {sort.rows.count * sort.most.buckets, threads, shared_bytes, kDependent}, sort);
}

template void sort_buckets(Plan &, const SampleSort<uint32_t> &, int);
template void sort_buckets(Plan &, const SampleSort<uint64_t> &, int);

} // namespace sortbench::sorting
