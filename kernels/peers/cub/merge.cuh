// cub::DeviceMergeSort on one row. SortPairsCopy is the code behind StableSortPairs, which works
// only in place, so it is judged as stable.
#pragma once

#include "types.cuh"

#include <cub/device/device_merge_sort.cuh>
#include <cuda/std/functional>

namespace sortbench::cub_peer {

template <class Key>
struct LessInRange {
    Key range;
    Key flip;

    __host__ __device__ bool operator()(Key left, Key right) const
    {
        return ((left ^ flip) & range) < ((right ^ flip) & range);
    }
};

template <class Key, class Compare>
cudaError_t merge_sort_by(Arguments &call, Compare compare)
{
    auto *keys = static_cast<Key *>(const_cast<void *>(call.keys));
    auto *out_keys = static_cast<Key *>(call.out_keys);
    const auto sort_pairs = [&](auto value) {
        using Value = decltype(value);
        return cub::DeviceMergeSort::SortPairsCopy(
            call.temporary, call.temporary_bytes, keys,
            static_cast<Value *>(const_cast<void *>(call.values)), out_keys,
            static_cast<Value *>(call.out_values), call.n, compare, call.stream);
    };
    if (call.value_bytes != 0)
        return call.value_bytes == 4 ? sort_pairs(uint32_t{}) : sort_pairs(uint64_t{});
    return cub::DeviceMergeSort::StableSortKeysCopy(call.temporary, call.temporary_bytes, keys,
                                                    out_keys, call.n, compare, call.stream);
}

template <class Key>
cudaError_t merge_sort(Arguments &call)
{
    if constexpr (std::is_unsigned_v<Key>) {
        constexpr Key kAll = Key(~Key(0));
        const int unused_bits = 8 * int(sizeof(Key)) - (call.end_bit - call.begin_bit);
        if (unused_bits > 0)
            return merge_sort_by<Key>(call,
                                      LessInRange<Key>{Key(kAll >> unused_bits << call.begin_bit),
                                                       call.descending ? kAll : Key(0)});
    }
    return call.descending ? merge_sort_by<Key>(call, cuda::std::greater<Key>{})
                           : merge_sort_by<Key>(call, cuda::std::less<Key>{});
}

template <sb_dtype Dtype>
struct MergeFamily {
    static void add_to(Call (&calls)[kAlgorithms][kDtypes])
    {
        calls[kMergeSort][Dtype] = merge_sort<KeyOf<Dtype>>;
    }
};

} // namespace sortbench::cub_peer
