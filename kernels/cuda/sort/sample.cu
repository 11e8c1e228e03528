// cuda/sample: a stable sample sort in two passes, whose speed hardly depends on the keys. It takes
// dense rows of 32- or 64-bit keys, up to some tens of millions long.
//
// 1. A sample of each row is drawn and sorted. Evenly spaced keys of it are the splitters.
// 2. Each tile is ordered by bucket where it stands (sample_tiles.cu).
// 3. Each bucket is gathered from the tiles and sorted on chip (sample_buckets.cu).
// 4. The radix sort is a predicated fallback, for input built against the sample.
//
// Gathering needs no counts beforehand, and all writes are in long stretches. So one pass can make
// thousands of buckets, where a scatter's runs would be too short.

#include "kernels/cuda/common/catalog.cuh"
#include "kernels/cuda/sort/block_sort.cuh"
#include "kernels/cuda/sort/digit_sort.cuh"
#include "kernels/cuda/sort/sample_state.cuh"

#include <cmath>

namespace sortbench::sorting {
namespace {

constexpr int kThreads = 256;

template <class Key>
__global__ void draw_sample(const __grid_constant__ SampleSort<Key> sort, Key *drawn)
{
    const uint64_t at = uint64_t(blockIdx.x) * kThreads + threadIdx.x;
    await_earlier_kernels();
    if (at >= sort.rows.count * sort.samples)
        return;
    const Span row = sort.rows[at / sort.samples];
    const uint32_t number = at % sort.samples;
    const Arrays &input = sort.buffers.input;
    const SampleSource source(input, row.from, row.length, sort.samples);
    drawn[at] = row.length ? in_global<Key>(input.keys)[row.from + source.place_of(number)] : 0;
}

template <class Key>
__global__ void pick_splitters(const __grid_constant__ SampleSort<Key> sort)
{
    const uint64_t at = uint64_t(blockIdx.x) * kThreads + threadIdx.x;
    const uint32_t row = at / sort.most.buckets;
    const uint32_t bucket = at % sort.most.buckets;
    await_earlier_kernels();
    if (row >= sort.rows.count)
        return;
    const uint32_t buckets = sort.cuts_of(sort.rows[row]).buckets;
    if (bucket + 1 < buckets)
        sort.splitters[at] = sort.pick_splitter(row, bucket, buckets);
}

// The sizes of the two passes.
struct Shape {
    int tile_threads;
    int bucket_threads;
    Cutting tiling;
    Cutting bucketing;
    IndexedLayout tile_layout;
    IndexedLayout bucket_layout;
    bool fits;
};

int blocks_per_multiprocessor(const Job &job, int threads)
{
    return job.device.shared_bytes_per_multiprocessor < kLeastSharedForTwoBlocks
               ? 1
               : kMostThreads / threads;
}

int shared_room(const Job &job, int threads)
{
    constexpr int kReservedBytes = 1024; // for each block, by the driver
    const int share =
        job.device.shared_bytes_per_multiprocessor / blocks_per_multiprocessor(job, threads);
    return std::min(share - kReservedBytes, job.device.shared_bytes_per_block) - kStaticSharedBytes;
}

// Of one row's blocks, so that all rows together fill the device once.
uint32_t wave_of(const Job &job, int threads)
{
    const uint64_t blocks = job.device.multiprocessors * blocks_per_multiprocessor(job, threads);
    return uint32_t(std::max<uint64_t>(blocks / job.problem.rows, 1));
}

// Values get room of their own if `wanted` items still fit.
void fill(IndexedLayout &layout, int room, int most, uint64_t wanted)
{
    layout.has_room_for_values = true;
    layout.fill(room, most);
    layout.has_room_for_values = uint64_t(layout.items) >= wanted;
    layout.fill(room, most);
}

Shape shape_for(const Job &job, int tile_threads, int bucket_threads)
{
    const uint32_t n = uint32_t(job.problem.n);
    Shape shape = {tile_threads, bucket_threads};

    // A power of two wastes no level of the search.
    const uint32_t bucket_wave = 1 << (bit_width(wave_of(job, bucket_threads)) - 1);
    const uint32_t most_tiles = std::min<uint32_t>(
        kThreadRuns * bucket_threads, divide_up<uint32_t>(n, kFewestSampleTileItems / 4));
    shape.bucket_layout = digit_sort_layout(job, bucket_threads, 0);
    fill(shape.bucket_layout,
         shared_room(job, bucket_threads) -
             run_table_bytes(most_tiles, bucket_threads * kDigitSortItems),
         bucket_threads * kDigitSortItems,
         std::min(2 * n / bucket_wave, uint32_t(bucket_threads * kDigitSortItems)));
    if (shape.bucket_layout.items < kFewestHeldItems)
        return shape;
    shape.bucketing = {uint32_t(shape.bucket_layout.items * kBucketFillPercent / 100),
                       kFewestBucketItems, bucket_wave};
    const uint32_t buckets = shape.bucketing.pieces_of(n);
    if (buckets > uint32_t(kThreadCounters * tile_threads))
        return shape;

    const uint32_t tile_wave = wave_of(job, tile_threads);
    shape.tile_layout = shape.bucket_layout;
    shape.tile_layout.counters = divide_up<uint32_t>(buckets, kLanes) * kLanes;
    const int room = shared_room(job, tile_threads) - tree_nodes(buckets) * job.problem.key_bytes;
    fill(shape.tile_layout, room, tile_threads * kSampleTileItems,
         job.problem.op == SB_OP_PAIRS ? divide_up(n, tile_wave) : UINT64_MAX);
    if (shape.tile_layout.items < kFewestHeldItems)
        return shape;
    shape.tiling = {uint32_t(shape.tile_layout.items), kFewestSampleTileItems, tile_wave};
    const uint64_t tiles = shape.tiling.pieces_of(n);
    const uint64_t row_bytes = uint64_t(n) * (job.problem.key_bytes + value_bytes_of(job));
    shape.fits = tiles <= most_tiles &&
                 tiles * buckets * sizeof(Run) <=
                     row_bytes / kRowBytesPerRunByte + kFreeRunBytes / job.problem.rows;
    return shape;
}

// Small blocks hide each other's waits, but make shorter runs. So they grow with the row.
Shape shape_for(const Job &job)
{
    const sb_problem &problem = job.problem;
    if (problem.n > kLongestSampledRow)
        return {};
    const int bucket_threads = is_batch(job) ? kBucketThreads / 2 : kBucketThreads;
    const int tile_threads =
        problem.n * problem.key_bytes >= kFewestLargeTileBytes ? kMostThreads : bucket_threads;
    Shape shape = shape_for(job, tile_threads, bucket_threads);
    for (int threads = kBucketThreads; !shape.fits && threads <= kMostThreads; threads *= 2)
        shape = shape_for(job, threads, threads);
    return shape;
}

// With s keys of the sample to a bucket, one of r times the mean length has a chance of about
// exp(-s (r - 1 - ln r)).
uint32_t samples_for(const Job &job, const Shape &shape, uint32_t buckets)
{
    const double ratio = double(shape.bucket_layout.items) * buckets / double(job.problem.n);
    const double each = kOverflowRarity / (ratio - 1 - std::log(ratio));
    return buckets * std::max<uint32_t>(uint32_t(each), kFewestBucketSamples);
}

template <class Key>
void sort_sample(const Job &job, Plan &plan, SampleSort<Key> &sort)
{
    const uint64_t count = job.problem.rows * sort.samples;
    Key *drawn = plan.take<Key>(count);
    sort.sample_keys = plan.take<Key>(count);
    sort.sample_numbers = plan.take<int32_t>(count);
    plan.launch(draw_sample<Key>, {divide_up<uint64_t>(count, kThreads), kThreads, 0, kDependent},
                sort, drawn);

    Job argsort = {job.problem,      job.device,         drawn, nullptr, nullptr,
                   sort.sample_keys, sort.sample_numbers};
    sb_problem &problem = argsort.problem;
    problem.op = SB_OP_ARGSORT;
    problem.n = sort.samples;
    problem.index_bytes = sizeof(int32_t);
    problem.stride = problem.out_stride = problem.payload_bytes = 0;
    problem.has_lengths = problem.has_starts = problem.indices_only = false;
    complete_problem(problem);
    auto_sort(argsort, plan);
}

template <class Key>
void plan_sample_sort(const Job &job, Plan &plan)
{
    const sb_problem &problem = job.problem;
    const uint32_t n = uint32_t(problem.n);
    const Shape shape = shape_for(job);
    SampleSort<Key> sort = {StableOrder<Key>(problem),
                            take_buffers(job, plan),
                            rows_of(job),
                            !problem.indices_only,
                            needs_stability(job),
                            problem.rows == 1 && n >= kShortestDeclinedRow,
                            shape.tiling,
                            shape.bucketing,
                            {shape.tiling.pieces_of(n), 0, shape.bucketing.pieces_of(n)},
                            shape.tile_layout,
                            shape.bucket_layout};
    sort.whole = sort.cuts_for(n);
    sort.samples = samples_for(job, shape, sort.most.buckets);
    sort.runs = plan.take<Run>(problem.rows * sort.most.tiles * sort.runs_pitch());
    sort.flags = plan.take<SampleFlags>(1);
    plan.note_branch(shape.tile_threads + 4 * sort.may_decline +
                     2 * shape.tile_layout.has_room_for_values +
                     shape.bucket_layout.has_room_for_values);

    sort_sample(job, plan, sort);
    if (sort.most.buckets > kMostUnlistedSplitters) {
        const uint64_t count = problem.rows * sort.most.buckets;
        sort.splitters = plan.take<Splitter<Key>>(count);
        plan.launch(pick_splitters<Key>,
                    {divide_up<uint64_t>(count, kThreads), kThreads, 0, kDependent}, sort);
    }
    order_tiles(plan, sort, shape.tile_threads);
    sort_buckets(plan, sort, shape.bucket_threads);
    radix_rows(job, plan, sort.buffers, {}, &sort.flags->wants_radix);
}

} // namespace

bool is_batch(const Job &job)
{
    const sb_problem &problem = job.problem;
    return problem.rows >= kFewestBatchRows && problem.n <= kLongestBatchRow &&
           key_count(problem) >= fewest_batch_items(problem.key_bytes).on(job.device);
}

bool fits_sample_sort(const Job &job)
{
    return job.problem.key_bytes >= 4 && !job.problem.ragged && shape_for(job).fits;
}

void sample_rows(const Job &job, Plan &plan)
{
    if (job.problem.n <= kLongestFewBlockRow && job.problem.n <= longest_block_row(job))
        return block_rows(job, plan);
    return job.problem.key_bytes == 8 ? plan_sample_sort<uint64_t>(job, plan)
                                      : plan_sample_sort<uint32_t>(job, plan);
}

} // namespace sortbench::sorting
