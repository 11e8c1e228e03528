// The peer cub/batched: the DeviceBatchedTopK of CCCL 3.6, which spreads long rows over clusters.
#include "../rival.h"

#include <cub/device/device_batched_topk.cuh>
#include <cuda/iterator>
#include <cuda_bf16.h>

#include <stdexcept>

namespace sortbench::rivals {
namespace {

constexpr int kLongestRow = 1 << 21;
constexpr uint64_t kThresholds[] = {256, 1024, 4096, 8192, 0};

template <class Element>
struct RowOf {
    Element *first;
    int stride;
    const int32_t *starts;

    __host__ __device__ Element *operator()(int64_t row) const
    {
        return first + row * stride + (starts ? starts[row] : 0);
    }
};

template <class Element>
auto rows_of(Element *first, int stride, const int32_t *starts = nullptr)
{
    return cuda::make_transform_iterator(cuda::counting_iterator<int64_t>(0),
                                         RowOf<Element>{first, stride, starts});
}

template <class Key, int kLongest, class Values, class Lengths>
cudaError_t select_from(const Selection &selection, Lengths lengths, Values values, void *scratch,
                        size_t &bytes)
{
    namespace execution = cuda::execution;
    const auto environment =
        cuda::std::execution::env{cuda::stream_ref{selection.stream},
                                  execution::require(execution::determinism::not_guaranteed,
                                                     execution::tie_break::unspecified,
                                                     execution::output_ordering::unsorted)};
    return cub::DeviceBatchedTopK::MaxPairs(
        scratch, bytes,
        rows_of(static_cast<const Key *>(selection.keys), selection.stride, selection.starts),
        values, cuda::make_constant_iterator(cuda::counting_iterator<int32_t>(0)),
        rows_of(selection.indices, selection.out_stride), lengths,
        cuda::args::immediate{selection.k, cuda::args::bounds<1, kLongest>()},
        cuda::args::immediate{int64_t(selection.rows)}, environment);
}

template <class Key, int kLongest, class Values>
cudaError_t select_up_to(const Selection &selection, Values values, void *scratch, size_t &bytes)
{
    if (!selection.has_windows) {
        const cuda::args::immediate length{selection.n, cuda::args::bounds<1, kLongest>()};
        return select_from<Key, kLongest>(selection, length, values, scratch, bytes);
    }
    // The second bound sizes the launch.
    const cuda::args::deferred_sequence lengths{
        selection.lengths, cuda::args::bounds<0, kLongest>(), cuda::args::bounds(0, selection.n)};
    return select_from<Key, kLongest>(selection, lengths, values, scratch, bytes);
}

// The bound that is compiled in chooses the tile, and above 8192 the cluster kernel.
template <class Key, class Values>
cudaError_t select_into(const Selection &selection, Values values, void *scratch, size_t &bytes)
{
    if (selection.n <= 256)
        return select_up_to<Key, 256>(selection, values, scratch, bytes);
    if (selection.n <= 1024)
        return select_up_to<Key, 1024>(selection, values, scratch, bytes);
    if (selection.n <= 4096)
        return select_up_to<Key, 4096>(selection, values, scratch, bytes);
    if (selection.n <= 8192)
        return select_up_to<Key, 8192>(selection, values, scratch, bytes);
    return select_up_to<Key, kLongestRow>(selection, values, scratch, bytes);
}

template <class Key>
cudaError_t select_of(const Selection &selection, void *scratch, size_t &bytes)
{
    if (!selection.writes_values)
        return select_into<Key>(selection, cuda::make_constant_iterator(cuda::discard_iterator{}),
                                scratch, bytes);
    return select_into<Key>(selection,
                            rows_of(static_cast<Key *>(selection.values), selection.out_stride),
                            scratch, bytes);
}

// A null `scratch` asks for its size.
cudaError_t call_cub(const Selection &selection, void *scratch, size_t &bytes)
{
    return selection.dtype == SB_F32 ? select_of<float>(selection, scratch, bytes)
                                     : select_of<nv_bfloat16>(selection, scratch, bytes);
}

size_t scratch_bytes(const Selection &selection)
{
    size_t bytes = 0;
    if (const cudaError_t error = call_cub(selection, nullptr, bytes))
        throw std::runtime_error(cudaGetErrorString(error));
    return std::max<size_t>(bytes, 1);
}

// CUB leaves the rest of a short window's output as it was.
__global__ void pad_short_windows(Selection selection)
{
    int32_t *indices = selection.indices + blockIdx.x * selection.out_stride;
    for (int place = selection.lengths[blockIdx.x] + threadIdx.x; place < selection.k;
         place += blockDim.x)
        indices[place] = -1;
}

cudaError_t select(const Selection &selection)
{
    size_t bytes = selection.scratch_bytes;
    if (const cudaError_t error = call_cub(selection, selection.scratch, bytes))
        return error;
    if (selection.has_windows)
        pad_short_windows<<<selection.rows, 128, 0, selection.stream>>>(selection);
    return cudaGetLastError();
}

const char *refusal(const Selection &selection)
{
    return selection.n > kLongestRow ? "it takes rows of up to 2^21 keys" : nullptr;
}

const Rival kBatched{
    .name = "cub/batched",
    .description = "cub::DeviceBatchedTopK, with clusters for long rows",
    .library = RIVAL_LIBRARY,
    .traits = {SB_NAN_BY_BITS, SB_ZEROS_EQUAL, SB_TIES_ANY, SB_CAPTURABLE},
    .capabilities = SB_TAKES_LENGTHS | SB_TAKES_STARTS | SB_TAKES_STRIDE | SB_TAKES_OUT_STRIDE,
    .thresholds = kThresholds,
    .refusal = refusal,
    .scratch_bytes = scratch_bytes,
    .select = select,
};

} // namespace
} // namespace sortbench::rivals

const sb_plugin *sortbench_plugin(void)
{
    return sortbench::rivals::plugin_of({&sortbench::rivals::kBatched});
}
