// Sorts the ragged or windowed rows that fit a block. One read of their bounds bins them by length,
// in classes that double. Each class then has a launch of sub-warps or blocks of its size, which
// reads and writes its rows once. There must be fewer than 2^32 rows.

#include "kernels/cuda/sort/steps.cuh"

namespace sortbench::sorting {
namespace {

constexpr int kThreads = 1024;

// Each class holds rows up to twice as long as the one before.
constexpr int kWarpClasses = 6;
constexpr int kBlockClasses = 6;
constexpr int kClasses = kWarpClasses + kBlockClasses;
static_assert(kLaneWords << (kWarpClasses - 1) == kLongestWarpRow);
static_assert(kLanes << (kBlockClasses - 1) == kMostThreads);

__host__ __device__ constexpr uint32_t longest_in_class(int number)
{
    return number < kWarpClasses ? kLaneWords << number
                                 : kLanes * kThreadWords << (number - kWarpClasses);
}

struct Classes {
    void *lists[kClasses]; // row numbers for the warps' classes, spans for the blocks'
    unsigned long long *listed;
    int count;
};

__global__ void __launch_bounds__(kThreads)
    bin_rows(Rows rows, const __grid_constant__ Classes classes)
{
    __shared__ uint32_t counts[kClasses];
    __shared__ uint32_t firsts[kClasses];
    block_fill(counts, kClasses, 0u);
    await_earlier_kernels();
    __syncthreads();

    const uint64_t row = uint64_t(blockIdx.x) * kThreads + threadIdx.x;
    const Span span = row < rows.count ? rows[row] : Span{};
    int number = 0;
    while (number < classes.count && span.length > longest_in_class(number))
        number++;
    const bool taken = span.length > 0 && number < classes.count;
    const uint32_t turn = taken ? atomicAdd(&counts[number], 1) : 0;
    __syncthreads();
    if (threadIdx.x < kClasses)
        firsts[threadIdx.x] = atomicAdd(&classes.listed[threadIdx.x], counts[threadIdx.x]);
    __syncthreads();

    if (!taken)
        return;
    const uint32_t place = firsts[number] + turn;
    if (number < kWarpClasses)
        static_cast<uint32_t *>(classes.lists[number])[place] = uint32_t(row);
    else
        static_cast<Span *>(classes.lists[number])[place] = span;
}

uint64_t most_rows_in_class(const Job &job, int number)
{
    return Lengths{number ? longest_in_class(number - 1) : 0}.most_rows(job.problem);
}

void sort_class(const Job &job, Plan &plan, const Classes &classes, int number, BlockMethod method)
{
    void *list = classes.lists[number];
    unsigned long long *listed = classes.listed + number;
    const uint64_t most = most_rows_in_class(job, number);
    const uint32_t longest = uint32_t(std::min<uint64_t>(longest_in_class(number), job.problem.n));
    if (number < kWarpClasses)
        return sort_in_warps(job, plan, {static_cast<uint32_t *>(list), listed, most, longest});
    sort_in_blocks(job, plan, {{}, static_cast<Span *>(list), listed, most, longest}, method,
                   input_of(job));
}

} // namespace

void sort_short_uneven_rows(const Job &job, Plan &plan, BlockMethod method)
{
    const sb_problem &problem = job.problem;
    const uint64_t longest = std::min<uint64_t>(problem.n, longest_block_row(job));
    Classes classes = {};
    classes.listed = plan.take<unsigned long long>(kClasses);
    do {
        const size_t entry_bytes = classes.count < kWarpClasses ? sizeof(uint32_t) : sizeof(Span);
        classes.lists[classes.count] =
            plan.take<char>(most_rows_in_class(job, classes.count) * entry_bytes);
    } while (longest_in_class(classes.count++) < longest);

    zero_words(plan, classes.listed, 2 * kClasses);
    plan.launch(bin_rows, {divide_up<uint64_t>(problem.rows, kThreads), kThreads, 0, kDependent},
                rows_of(job), classes);
    for (int number = 0; number < classes.count; number++)
        sort_class(job, plan, classes, number, method);
}

} // namespace sortbench::sorting
