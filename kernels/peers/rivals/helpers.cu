// FlashInfer's block sorts and CUB's segmented sort order the winners, as they do for the users of
// FlashInfer and RAFT.
#include "helpers.h"

// topk.cuh needs it, and does not include it.
#include <flashinfer/math.cuh>

#include <flashinfer/topk.cuh>

#include <cuda/iterator>

namespace sortbench::rivals {
namespace {

namespace sampling = flashinfer::sampling;

constexpr int kThreads = 256;

template <class Key>
cudaError_t sort_rows_by_value(const Selection &selection)
{
    return sampling::StableSortTopKByValue(selection.indices, static_cast<Key *>(selection.values),
                                           selection.rows, selection.k, selection.n,
                                           selection.stream);
}

template <sampling::FilteredTopKMode Mode, class Bits>
cudaError_t sort_rows_by_index(const Selection &selection)
{
    return sampling::LaunchFinalizeTopKIndices<true, Mode, Bits, int32_t>(
        selection.indices, static_cast<Bits *>(selection.values), selection.zeros, 0, nullptr,
        nullptr, selection.rows, selection.k, selection.n, selection.stream);
}

template <class Key>
cudaError_t sort_long_rows(const Selection &selection, void *values, int32_t *indices,
                           void *temporary, size_t &temporary_bytes)
{
    const auto starts = cuda::make_strided_iterator(cuda::counting_iterator<int>(0), selection.k);
    return cub::DeviceSegmentedRadixSort::SortPairsDescending(
        temporary, temporary_bytes, static_cast<const Key *>(selection.values),
        static_cast<Key *>(values), selection.indices, indices, selection.rows * selection.k,
        selection.rows, starts, starts + 1, 0, 8 * sizeof(Key), selection.stream);
}

template <class Bits>
__global__ void keep_first_kernel(Selection selection, int k, Bits *values, int32_t *indices)
{
    const int from = blockIdx.x * selection.k;
    const int to = blockIdx.x * k;
    for (int place = threadIdx.x; place < k; place += kThreads) {
        indices[to + place] = selection.indices[from + place];
        if (values)
            values[to + place] = static_cast<const Bits *>(selection.values)[from + place];
    }
}

__global__ void clamp_windows_kernel(Selection selection, int32_t *lengths, int32_t *starts)
{
    const int row = blockIdx.x * kThreads + threadIdx.x;
    if (row >= selection.rows)
        return;
    const int start = selection.starts ? min(max(selection.starts[row], 0), selection.n) : 0;
    const int length = selection.lengths ? max(selection.lengths[row], 0) : selection.n;
    starts[row] = start;
    lengths[row] = min(length, selection.n - start);
    // SGLang reads windows before it waits for the launch that precedes its own.
    __threadfence();
}

} // namespace

cudaError_t sort_by_value(const Selection &selection)
{
    return selection.dtype == SB_F32 ? sort_rows_by_value<float>(selection)
                                     : sort_rows_by_value<nv_bfloat16>(selection);
}

cudaError_t sort_by_index(const Selection &selection)
{
    using Mode = sampling::FilteredTopKMode;
    if (!selection.writes_values)
        return sort_rows_by_index<Mode::Ragged, uint8_t>(selection);
    return selection.dtype == SB_F32 ? sort_rows_by_index<Mode::Plain, uint32_t>(selection)
                                     : sort_rows_by_index<Mode::Plain, uint16_t>(selection);
}

cudaError_t sort_by_value_into(const Selection &selection, void *values, int32_t *indices,
                               void *temporary, size_t &temporary_bytes)
{
    const auto sort =
        selection.dtype == SB_F32 ? sort_long_rows<float> : sort_long_rows<nv_bfloat16>;
    return sort(selection, values, indices, temporary, temporary_bytes);
}

cudaError_t keep_first(const Selection &selection, int k, void *values, int32_t *indices)
{
    if (selection.dtype == SB_F32)
        keep_first_kernel<<<selection.rows, kThreads, 0, selection.stream>>>(
            selection, k, static_cast<uint32_t *>(values), indices);
    else
        keep_first_kernel<<<selection.rows, kThreads, 0, selection.stream>>>(
            selection, k, static_cast<uint16_t *>(values), indices);
    return cudaGetLastError();
}

cudaError_t clamp_windows(const Selection &selection, int32_t *lengths, int32_t *starts)
{
    const int blocks = (selection.rows - 1) / kThreads + 1;
    clamp_windows_kernel<<<blocks, kThreads, 0, selection.stream>>>(selection, lengths, starts);
    return cudaGetLastError();
}

cudaError_t load_helpers()
{
    cudaFuncAttributes attributes;
    return cudaFuncGetAttributes(&attributes, clamp_windows_kernel);
}

} // namespace sortbench::rivals
