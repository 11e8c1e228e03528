// The cluster kernel. FlashInfer offers it only on Blackwell, but it is often its best on Hopper.
#include "calls.h"

#include <flashinfer/fast_topk_clusters_exact.cuh>

namespace sortbench::rivals::flashinfer_calls {
namespace {

namespace sampling = flashinfer::sampling;

template <class Key>
void launch(const Selection &selection)
{
    const ClusterSettings settings = cluster_settings(selection);
    const auto *keys = static_cast<const Key *>(selection.keys);
    auto *spilled = static_cast<int *>(selection.scratch);
    if (selection.has_windows)
        sampling::launch_fast_topk_clusters_exact_ragged_transform<Key>(
            keys, selection.indices, const_cast<int *>(selection.lengths),
            const_cast<int *>(selection.zeros), nullptr, spilled, settings.spilled_keys,
            selection.rows, selection.stride, selection.out_stride, settings.cached_keys,
            settings.size, false, selection.k, selection.stream);
    else
        sampling::launch_fast_topk_clusters_exact<Key, int>(
            keys, selection.indices, static_cast<Key *>(selection.values), selection.n, nullptr,
            spilled, settings.spilled_keys, selection.rows, selection.stride, selection.out_stride,
            settings.cached_keys, settings.size, false, selection.k, selection.stream);
}

} // namespace

ClusterSettings cluster_settings(const Selection &selection)
{
    const int rows = selection.rows;
    const int size = selection.n < 8192 || rows >= 256 ? 1 : rows >= 128 ? 2 : rows > 32 ? 4 : 8;
    // Two blocks share a multiprocessor, and CUDA keeps 1 KiB for each.
    const int64_t spare_bytes = sampling::MAX_SMEM_CARVEOUT / 2 - 1024 -
                                sampling::get_shared_mem_bytes(0, 0) - 4LL * selection.k;
    return {size, int(spare_bytes / 16), selection.n / size};
}

cudaError_t clusters(const Selection &selection)
{
    (selection.dtype == SB_F32 ? launch<float> : launch<nv_bfloat16>)(selection);
    return cudaGetLastError();
}

} // namespace sortbench::rivals::flashinfer_calls
