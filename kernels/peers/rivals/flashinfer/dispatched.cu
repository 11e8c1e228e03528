// The two kernels that TopKDispatch chooses between, in their modes that leave ties to chance.
#include "calls.h"

// topk.cuh needs it, and does not include it.
#include <flashinfer/math.cuh>

#include <flashinfer/topk.cuh>

namespace sortbench::rivals::flashinfer_calls {
namespace {

namespace sampling = flashinfer::sampling;

template <class Key>
cudaError_t filtered_of(const Selection &selection)
{
    auto *keys = static_cast<Key *>(const_cast<void *>(selection.keys));
    auto *lengths = selection.has_windows ? const_cast<int32_t *>(selection.lengths) : nullptr;
    const auto any_ties = sampling::TopKTieBreak::None;
    if (selection.has_starts)
        return sampling::FilteredTopKRaggedTransform<Key, int32_t>(
            keys, selection.indices, selection.zeros, lengths, selection.starts, selection.rows,
            selection.k, selection.n, false, any_ties, selection.stream);
    return sampling::FilteredTopK<Key, int32_t>(
        keys, selection.indices, static_cast<Key *>(selection.values), lengths, selection.rows,
        selection.k, selection.n, false, any_ties, selection.stream);
}

template <class Key>
cudaError_t radix_of(const Selection &selection)
{
    auto *keys = static_cast<Key *>(const_cast<void *>(selection.keys));
    auto *states = static_cast<sampling::RadixRowState *>(selection.workspace);
    if (selection.has_windows)
        return sampling::RadixTopKRaggedTransformMultiCTA<Key, int32_t>(
            keys, selection.indices, selection.zeros, const_cast<int32_t *>(selection.lengths),
            selection.starts, selection.rows, selection.k, selection.n, states, false,
            selection.stream);
    return sampling::RadixTopKMultiCTA<Key, int32_t>(
        keys, selection.indices, static_cast<Key *>(selection.values), nullptr, selection.rows,
        selection.k, selection.n, states, false, selection.stream);
}

} // namespace

cudaError_t filtered(const Selection &selection)
{
    return selection.dtype == SB_F32 ? filtered_of<float>(selection)
                                     : filtered_of<nv_bfloat16>(selection);
}

cudaError_t radix(const Selection &selection)
{
    return selection.dtype == SB_F32 ? radix_of<float>(selection)
                                     : radix_of<nv_bfloat16>(selection);
}

} // namespace sortbench::rivals::flashinfer_calls
