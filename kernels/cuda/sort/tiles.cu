// Lists the tiles of uneven rows in one read of their bounds, and zeroes counters.
#include "kernels/cuda/sort/tiles.cuh"

#include "kernels/cuda/sort/strategies.cuh"

namespace sortbench::sorting {
namespace {

constexpr int kThreads = 256;

// Each lane looks at one row; then the whole warp writes out the tiles of each row it takes.
__global__ void list_row_tiles(Tiles tiles)
{
    const uint64_t rows = tiles.rows.count;
    await_earlier_kernels();
    const uint64_t step = uint64_t(gridDim.x) * kThreads;
    for (uint64_t first = uint64_t(blockIdx.x) * kThreads; first < rows; first += step) {
        const uint64_t row = first + threadIdx.x;
        const uint64_t length = row < rows ? tiles.rows[row].length : 0;
        const bool taken = tiles.lengths.hold(length);
        const uint32_t count = taken ? uint32_t(divide_up<uint64_t>(length, tiles.items)) : 0;
        const unsigned long long place = taken ? atomicAdd(tiles.listed, count) : 0;

        for (unsigned left = __ballot_sync(kAllLanes, taken); left; left &= left - 1) {
            const int owner = __ffs(left) - 1;
            Tile *row_list = tiles.list + __shfl_sync(kAllLanes, place, owner);
            const uint64_t owned = row - lane_index() + owner;
            const Span span = tiles.rows[owned];
            Tile tile = {span, tiles.rows.offsets ? span.from : owned * tiles.rows.n,
                         uint32_t(lane_index()), __shfl_sync(kAllLanes, count, owner)};
            for (; tile.index < tile.row_tiles; tile.index += kLanes)
                row_list[tile.index] = tile;
        }
    }
}

__global__ void zero(uint32_t *words, uint64_t count)
{
    await_earlier_kernels();
    const uint64_t step = uint64_t(gridDim.x) * kThreads;
    for (uint64_t at = uint64_t(blockIdx.x) * kThreads + threadIdx.x; at < count; at += step)
        words[at] = 0;
}

} // namespace

Tiles take_tiles(const Job &job, Plan &plan, int tile_items, Lengths lengths)
{
    const sb_problem &problem = job.problem;
    Tiles tiles = {rows_of(job)};
    tiles.longest_row = std::min(problem.n, lengths.most);
    tiles.most_per_row = uint32_t(divide_up<uint64_t>(tiles.longest_row, tile_items));
    tiles.items = tiles.fewest_items = tile_items;
    tiles.is_lone_window = has_windows(problem) && problem.rows == 1;
    tiles.lengths = lengths;
    tiles.most = problem.rows * tiles.most_per_row;
    if (has_uneven_rows(problem)) {
        tiles.most =
            std::min(tiles.most, lengths.most_rows(problem) + key_count(problem) / tile_items);
        tiles.list = plan.take<Tile>(tiles.most);
        tiles.listed = plan.take<unsigned long long>(1);
    }
    return tiles;
}

void list_tiles(const Job &job, Plan &plan, const Tiles &tiles)
{
    if (!has_uneven_rows(job.problem))
        return;
    zero_words(plan, tiles.listed, 2);
    const uint64_t blocks = divide_up<uint64_t>(job.problem.rows, kThreads);
    plan.launch(list_row_tiles, {blocks, kThreads, 0, kDependent | kPersistent}, tiles);
}

} // namespace sortbench::sorting

void sortbench::zero_words(Plan &plan, void *words, uint64_t count)
{
    using namespace sorting;
    plan.launch(zero, {divide_up<uint64_t>(count, kThreads), kThreads, 0, kDependent | kPersistent},
                static_cast<uint32_t *>(words), count);
}
