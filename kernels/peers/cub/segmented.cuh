// cub::DeviceSegmentedSort and cub::DeviceSegmentedRadixSort.
#pragma once

#include "types.cuh"

#include <cub/device/device_segmented_radix_sort.cuh>
#include <cub/device/device_segmented_sort.cuh>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

namespace sortbench::cub_peer {

// The stable calls, under the names that the radix sorts use.
struct StableSegmentedSort {
    template <class... All>
    static cudaError_t SortKeys(All &&...all)
    {
        return cub::DeviceSegmentedSort::StableSortKeys(all...);
    }

    template <class... All>
    static cudaError_t SortKeysDescending(All &&...all)
    {
        return cub::DeviceSegmentedSort::StableSortKeysDescending(all...);
    }

    template <class... All>
    static cudaError_t SortPairs(All &&...all)
    {
        return cub::DeviceSegmentedSort::StableSortPairs(all...);
    }

    template <class... All>
    static cudaError_t SortPairsDescending(All &&...all)
    {
        return cub::DeviceSegmentedSort::StableSortPairsDescending(all...);
    }
};

inline auto row_starts(const Arguments &call)
{
    return thrust::make_transform_iterator(thrust::counting_iterator<int>(0), call.row_start);
}

template <class Key>
cudaError_t segmented_sort(Arguments &call)
{
    const auto starts = row_starts(call);
    return sort_any<StableSegmentedSort, Key>(call, int(call.items), call.rows, starts, starts + 1,
                                              call.stream);
}

template <class Key>
cudaError_t segmented_radix_sort(Arguments &call)
{
    const auto starts = row_starts(call);
    return sort_any<cub::DeviceSegmentedRadixSort, Key>(
        call, int(call.items), call.rows, starts, starts + 1, 0, int(8 * sizeof(Key)), call.stream);
}

template <sb_dtype Dtype>
struct SegmentedFamily {
    static void add_to(Call (&calls)[kAlgorithms][kDtypes])
    {
        calls[kSegmentedSort][Dtype] = segmented_sort<KeyOf<Dtype>>;
        calls[kSegmentedRadixSort][Dtype] = segmented_radix_sort<KeyOf<Dtype>>;
    }
};

} // namespace sortbench::cub_peer
