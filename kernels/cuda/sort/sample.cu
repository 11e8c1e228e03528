// cuda/sample: a stable sample sort in two passes, whose speed hardly depends on the keys. It takes
// dense rows of 32- or 64-bit keys, up to some tens of millions long.
//
// 1. A sample of each row is drawn and sorted. Evenly spaced keys of it are the splitters,
//    unless it shows a short cut (sample_splitters.cu).
// 2. Each tile is ordered by bucket where it stands (sample_tiles.cu).
// 3. Each bucket is gathered from the tiles and sorted on chip (sample_buckets.cu).
// 4. The radix sort is a predicated fallback, for keys of few bits, for input built against the
//    sample, and for a tile whose order fails its check (warp_counters.cuh).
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
    if (at == 0)
        *sort.flags = {};
    if (at >= sort.rows.count * sort.samples)
        return;
    const Span row = sort.rows[at / sort.samples];
    const uint32_t number = at % sort.samples;
    const Arrays &input = sort.buffers.input;
    const SampleSource source(input, row.from, row.length, sort.samples);
    drawn[at] = row.length ? in_global<Key>(input.keys)[row.from + source.place_of(number)] : 0;
}

// The sizes of the two passes.
struct Shape {
    int tile_threads;
    Cutting tiling;
    Cutting bucketing;
    Cutting even_bucketing;
    DigitLayout bucket_layout;
    bool fits;
};

// Of one row's blocks, so that all rows together fill the device once.
uint32_t wave_of(const Job &job, int threads)
{
    const DeviceLimits &device = job.device;
    const uint64_t blocks = device.multiprocessors *
                            (device.shared_bytes_per_multiprocessor / shared_room(device, threads));
    return uint32_t(std::max<uint64_t>(blocks / job.problem.rows, 1));
}

Shape shape_for(const Job &job, int tile_threads, int bucket_threads)
{
    const uint32_t n = uint32_t(job.problem.n);
    const int key_bytes = job.problem.key_bytes;
    const int value_bytes = value_bytes_of(job);
    const auto whole_groups = [](int items) { return items / kWarpGroupItems * kWarpGroupItems; };
    Shape shape = {tile_threads};

    const uint32_t tile_wave = wave_of(job, tile_threads);
    const int tile_room = shared_room(job.device, tile_threads);
    const int tile_items =
        whole_groups(std::min({INT16_MAX, tile_threads * kSampleTileItems,
                               int(divide_up(n, tile_wave) + kFewestSampleTileItems),
                               (tile_room - kSectorBytes) / std::max(key_bytes, value_bytes)}));
    shape.tiling = {uint32_t(tile_items), kFewestSampleTileItems, tile_wave};
    const uint32_t tiles = shape.tiling.pieces_of(n);

    const int most_items = bucket_threads * kDigitSortItems;
    DigitLayout &layout = shape.bucket_layout = digit_layout(job, bucket_threads, 0);
    if (bucket_threads >= kBucketThreads || key_bytes == 8)
        layout.digit_bits = std::min(layout.digit_bits, kBucketDigitBits);
    const int room = shared_room(job.device, bucket_threads) - layout.counter_bytes() -
                     run_table_bytes(tiles, most_items);
    layout.items = whole_groups(std::min(most_items, room / layout.item_bytes));
    if (layout.items < kFewestHeldItems)
        return shape;
    // A long row's buckets come in multiples of the multiprocessors, rounded to a power of two.
    const bool is_long = n > kLongestBatchRow;
    const uint32_t bucket_wave = wave_of(job, is_long ? kMostThreads : bucket_threads);
    shape.bucketing = {uint32_t(layout.items * bucket_fill_percent(n) / 100), kFewestBucketItems,
                       1u << (bit_width(bucket_wave) - 1)};
    shape.even_bucketing = shape.bucketing;
    shape.even_bucketing.most = uint32_t(layout.items * kEvenFillPercent / 100);
    const uint32_t buckets = shape.bucketing.pieces_of(n);

    const uint64_t row_bytes = uint64_t(n) * (key_bytes + value_bytes);
    shape.fits =
        tiles <= uint32_t(kThreadRuns * bucket_threads) &&
        tile_shared_bytes(tile_threads, buckets, tile_items, key_bytes, value_bytes) <= tile_room &&
        uint64_t(tiles) * buckets * sizeof(Run) <=
            row_bytes / kRowBytesPerRunByte + kFreeRunBytes / job.problem.rows;
    return shape;
}

// Small blocks hide each other's waits, but make shorter runs. So they grow with the row.
Shape shape_for(const Job &job)
{
    const sb_problem &problem = job.problem;
    if (problem.n > kLongestSampledRow)
        return {};
    const int usual = is_batch(job) ? kBucketThreads / 2 : kBucketThreads;
    Shape shape = shape_for(
        job, problem.n * problem.key_bytes >= kFewestLargeTileBytes ? kMostThreads : usual,
        problem.n >= kShortestLargeBucketRow ? kMostThreads : usual);
    for (int threads = kBucketThreads; !shape.fits && threads <= kMostThreads; threads *= 2)
        shape = shape_for(job, threads, threads);
    return shape;
}

// With s keys of the sample to a bucket, one of r times the mean length has a chance of about
// exp(-s (r - 1 - ln r)).
uint32_t samples_for(const Job &job, const Shape &shape, uint32_t buckets)
{
    const double ratio = double(shape.bucket_layout.items) * buckets / double(job.problem.n);
    const auto each_for = [&](int rarity) {
        return std::max<uint64_t>(uint64_t(rarity / (ratio - 1 - std::log(ratio))),
                                  kFewestBucketSamples);
    };
    const uint64_t fewest = buckets * each_for(kLeastOverflowRarity);
    const bool is_tallied = job.problem.rows * fewest <= kMostTalliedItems.on(job.device);
    return uint32_t(is_tallied ? fewest : buckets * each_for(kOverflowRarity));
}

template <class Key>
void sort_sample(const Job &job, Plan &plan, SampleSort<Key> &sort)
{
    const uint64_t count = job.problem.rows * sort.samples;
    Key *drawn = plan.take<Key>(count);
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
                            shape.even_bucketing,
                            {shape.tiling.pieces_of(n), 0, shape.bucketing.pieces_of(n)},
                            shape.bucket_layout};
    sort.whole = sort.cuts_for(n);
    sort.samples = samples_for(job, shape, sort.most.buckets);
    sort.sample_keys = plan.take<Key>(problem.rows * sort.samples);
    sort.sample_numbers = plan.take<int32_t>(problem.rows * sort.samples);
    sort.flags = plan.take<SampleFlags>(1);
    const uint64_t count = problem.rows * sort.most.buckets;
    const bool lists_splitters = sort.most.buckets > kMostUnlistedSplitters || sort.has_short_cuts;
    if (lists_splitters)
        sort.splitters = plan.take<Splitter<Key>>(count);
    plan.note_branch(shape.tile_threads + 4 * sort.has_short_cuts +
                     shape.bucket_layout.threads / kLanes);

    // The sample's sort, the table of runs and the fallback use the same scratch in turn.
    const size_t kept = plan.used();
    size_t most_used = kept;
    const auto give_back = [&] {
        most_used = std::max(most_used, plan.used());
        plan.rewind(kept);
    };
    sort_sample(job, plan, sort);
    give_back();
    sort.runs = plan.take<Run>(problem.rows * sort.most.tiles * sort.runs_pitch());
    if (lists_splitters)
        list_splitters(job, plan, sort);
    order_tiles(plan, sort, shape.tile_threads);
    sort_buckets(plan, sort);
    give_back();
    radix_rows(job, plan, sort.buffers, {}, &sort.flags->wants_radix);
    plan.rewind(std::max(most_used, plan.used()));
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
