// From dtypes, payload widths and directions to the types that CUB is instantiated with.
#pragma once

#include "calls.cuh"

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <tuple>

namespace sortbench::cub_peer {

template <sb_dtype Dtype>
using KeyOf =
    std::tuple_element_t<Dtype,
                         std::tuple<uint8_t, int8_t, uint16_t, int16_t, uint32_t, int32_t, uint64_t,
                                    int64_t, __half, __nv_bfloat16, float, double>>;

// A radix method sees only a sign bit and a magnitude, so bf16 shares the code of f16.
template <sb_dtype Dtype>
using RadixKeyOf = KeyOf<Dtype == SB_BF16 ? sb_dtype(SB_F16) : Dtype>;

// Chooses among CUB's four spellings of a sort. `sizes` are the arguments after the buffers.
template <class Sort, class Key, class Value, class... Sizes>
cudaError_t sort_pairs(Arguments &call, Sizes... sizes)
{
    const auto *keys = static_cast<const Key *>(call.keys);
    auto *out_keys = static_cast<Key *>(call.out_keys);
    const auto *values = static_cast<const Value *>(call.values);
    auto *out_values = static_cast<Value *>(call.out_values);
    if (call.descending)
        return Sort::SortPairsDescending(call.temporary, call.temporary_bytes, keys, out_keys,
                                         values, out_values, sizes...);
    return Sort::SortPairs(call.temporary, call.temporary_bytes, keys, out_keys, values, out_values,
                           sizes...);
}

template <class Sort, class Key, class... Sizes>
cudaError_t sort_any(Arguments &call, Sizes... sizes)
{
    if (call.value_bytes == 4)
        return sort_pairs<Sort, Key, uint32_t>(call, sizes...);
    if (call.value_bytes == 8)
        return sort_pairs<Sort, Key, uint64_t>(call, sizes...);
    const auto *keys = static_cast<const Key *>(call.keys);
    auto *out_keys = static_cast<Key *>(call.out_keys);
    if (call.descending)
        return Sort::SortKeysDescending(call.temporary, call.temporary_bytes, keys, out_keys,
                                        sizes...);
    return Sort::SortKeys(call.temporary, call.temporary_bytes, keys, out_keys, sizes...);
}

} // namespace sortbench::cub_peer
