// Sorts strided rows by transposing them into contiguous ones and back: two more passes, all
// coalesced, and no other kernel needs to know of strides.

#include "kernels/cuda/sort/steps.cuh"

namespace sortbench::sorting {
namespace {

constexpr int kThreads = 256;
constexpr int kPatchBits = 11;
constexpr int kPatchItems = 1 << kPatchBits;
constexpr int kSquareSideBits = 5;

// Matrices of height x width, cut into patches that are nearly square unless a side is short.
struct Matrices {
    uint64_t count;
    uint64_t height;
    uint64_t width;
    int patch_width_bits;
    MatrixStrides strides;

    __host__ __device__ uint64_t patches_across() const
    {
        return divide_up(width, uint64_t(1) << patch_width_bits);
    }

    __host__ __device__ uint64_t patches_each() const
    {
        return patches_across() * divide_up(height, uint64_t(kPatchItems) >> patch_width_bits);
    }
};

template <class T>
__global__ void __launch_bounds__(kThreads) transpose(const T *from, T *to, Matrices matrices)
{
    __shared__ T patch[kPatchItems + kPatchItems / kLanes];
    const auto slot = [&](int at) -> T & { return patch[at + at / kLanes]; };
    const int width_bits = matrices.patch_width_bits;
    const int height_bits = kPatchBits - width_bits;
    const uint64_t across = matrices.patches_across();
    const uint64_t each = matrices.patches_each();
    await_earlier_kernels();

    for (uint64_t number = blockIdx.x; number < matrices.count * each; number += gridDim.x) {
        const uint64_t matrix = number / each;
        const uint64_t top = number % each / across << height_bits;
        const uint64_t left = number % each % across << width_bits;
#pragma unroll
        for (int first = 0; first < kPatchItems; first += kThreads) {
            const int at = first + threadIdx.x;
            const uint64_t row = top + (at >> width_bits);
            const uint64_t column = left + (at & ((1 << width_bits) - 1));
            if (row < matrices.height && column < matrices.width)
                slot(at) = from[matrix * matrices.strides.from + row * matrices.width + column];
        }
        __syncthreads();
        for (int at = threadIdx.x; at < kPatchItems; at += kThreads) {
            const int down = at & ((1 << height_bits) - 1);
            const int right = at >> height_bits;
            if (top + down < matrices.height && left + right < matrices.width)
                to[matrix * matrices.strides.to + (left + right) * matrices.height + top + down] =
                    slot(down << width_bits | right);
        }
        __syncthreads();
    }
}

// Matrices that would leave most of a patch empty are gathered directly, through the cache.
template <class T>
__global__ void __launch_bounds__(kThreads) transpose_small(const T *from, T *to, Matrices matrices)
{
    const uint32_t height = matrices.height;
    const uint32_t width = matrices.width;
    const uint64_t step = uint64_t(gridDim.x) * kThreads;
    uint64_t at = uint64_t(blockIdx.x) * kThreads + threadIdx.x;
    uint64_t matrix = at / (height * width);
    uint32_t within = at % (height * width);
    const uint64_t step_matrices = step / (height * width);
    const uint32_t step_within = step % (height * width);
    await_earlier_kernels();
#pragma unroll 4
    for (; at < matrices.count * height * width; at += step) {
        in_global<T>(to)[matrix * matrices.strides.to + within] = __ldg(
            from + matrix * matrices.strides.from + within % height * width + within / height);
        matrix += step_matrices + (within + step_within >= height * width);
        within = (within + step_within) % (height * width);
    }
}

} // namespace

void sort_along_rows(const Job &job, Plan &plan, SortFunction sort)
{
    const sb_problem &problem = job.problem;
    if (problem.inner == 1)
        return sort(job, plan);

    const uint64_t n = problem.n;
    const uint64_t inner = problem.inner;
    const uint64_t items = key_count(problem);
    // Packed outputs hold the transposed input until the result is transposed into them.
    const bool borrows_outputs = !problem.indices_only && problem.out_stride == n * inner;
    Arrays transposed = output_of(job);
    if (!borrows_outputs)
        transposed = {plan.take<char>(items * problem.key_bytes),
                      plan.take<char>(items * problem.payload_bytes)};
    const int out_key_bytes = problem.indices_only ? 0 : problem.key_bytes;

    Job dense = job;
    dense.problem.rows *= inner;
    dense.problem.inner = 1;
    dense.problem.stride = dense.problem.out_stride = n;
    dense.problem.items = dense.problem.output_items = items;
    dense.keys = transposed.keys;
    dense.payload = transposed.values;
    dense.out_keys = problem.indices_only ? nullptr : plan.take<char>(items * out_key_bytes);
    dense.out_values = plan.take<char>(items * value_bytes_of(job));

    const MatrixStrides in = {problem.stride, 0};
    const MatrixStrides out = {0, problem.out_stride};
    transpose_array(job, plan, job.keys, transposed.keys, problem.key_bytes, n, inner, in);
    transpose_array(job, plan, job.payload, transposed.values, problem.payload_bytes, n, inner, in);
    sort(dense, plan);
    transpose_array(job, plan, dense.out_keys, job.out_keys, out_key_bytes, inner, n, out);
    transpose_array(job, plan, dense.out_values, job.out_values, value_bytes_of(job), inner, n,
                    out);
}

} // namespace sortbench::sorting

void sortbench::transpose_array(const Job &job, Plan &plan, const void *from, void *to,
                                int item_bytes, uint64_t height, uint64_t width,
                                MatrixStrides strides)
{
    using namespace sorting;
    if (item_bytes == 0)
        return;
    const int wide_enough = std::max(kSquareSideBits, kPatchBits - bit_width(height - 1));
    const Matrices matrices = {
        job.problem.rows,
        height,
        width,
        std::min(bit_width(width - 1), wide_enough),
        {std::max(strides.from, height * width), std::max(strides.to, height * width)}};
    with_width(item_bytes, [&](auto item) {
        using T = decltype(item);
        const bool is_small = height * width < kPatchItems / 2;
        const uint64_t blocks = is_small
                                    ? divide_up<uint64_t>(matrices.count * height * width, kThreads)
                                    : matrices.count * matrices.patches_each();
        plan.launch(is_small ? transpose_small<T> : transpose<T>,
                    {blocks, kThreads, 0, kDependent | kPersistent}, static_cast<const T *>(from),
                    static_cast<T *>(to), matrices);
    });
}
