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

// Where each row's window begins or ends.
struct RowBound {
    RowStart row_start;
    Windows windows;
    int n;
    bool is_end;

    __device__ int operator()(int row) const
    {
        if (row_start.offsets)
            return row_start(row + is_end);
        const Window window = windows.of(row, n);
        return row_start(row) + int(window.start) + (is_end ? int(window.length) : 0);
    }
};

inline auto row_bounds(const Arguments &call, bool is_end)
{
    return thrust::make_transform_iterator(
        thrust::counting_iterator<int>(0),
        RowBound{call.row_start, call.windows, int(call.n), is_end});
}

template <class Key>
cudaError_t segmented_sort(Arguments &call)
{
    return sort_any<StableSegmentedSort, Key>(call, int(call.items), call.rows,
                                              row_bounds(call, false), row_bounds(call, true),
                                              call.stream);
}

template <class Key>
cudaError_t segmented_radix_sort(Arguments &call)
{
    return sort_any<cub::DeviceSegmentedRadixSort, Key>(
        call, int(call.items), call.rows, row_bounds(call, false), row_bounds(call, true),
        call.begin_bit, call.end_bit, call.stream);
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
