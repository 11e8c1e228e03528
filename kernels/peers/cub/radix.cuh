// cub::DeviceRadixSort on one row.
#pragma once

#include "types.cuh"

#include <cub/device/device_radix_sort.cuh>

namespace sortbench::cub_peer {

template <class Key>
cudaError_t radix_sort(Arguments &call)
{
    return sort_any<cub::DeviceRadixSort, Key>(call, call.n, call.begin_bit, call.end_bit,
                                               call.stream);
}

template <sb_dtype Dtype>
struct RadixFamily {
    static void add_to(Call (&calls)[kAlgorithms][kDtypes])
    {
        calls[kRadixSort][Dtype] = radix_sort<RadixKeyOf<Dtype>>;
    }
};

} // namespace sortbench::cub_peer
