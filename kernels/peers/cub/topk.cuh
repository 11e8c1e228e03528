// cub::DeviceTopK on one row (CCCL 3.2), and cub::DeviceBatchedTopK on short rows (CCCL 3.5).
#pragma once

#include "types.cuh"

#include <cub/device/device_topk.cuh>
#include <cuda/iterator>

#if __has_include(<cub/device/device_batched_topk.cuh>)
#define SB_HAS_BATCHED_TOPK
#include <cub/device/device_batched_topk.cuh>
#endif

namespace sortbench::cub_peer {

// CUB carries 32-bit indices, and they are widened only as the winners are stored.
struct StoreIndex {
    void *indices;
    size_t first;
    uint32_t index_bytes;

    __host__ __device__ void operator()(ptrdiff_t place, uint32_t index) const
    {
        if (index_bytes == 4)
            static_cast<uint32_t *>(indices)[first + place] = index;
        else
            static_cast<uint64_t *>(indices)[first + place] = index;
    }
};

template <class Key>
cudaError_t topk(Arguments &call)
{
    namespace execution = cuda::execution;
    const auto environment = cuda::std::execution::env{
        cuda::stream_ref{call.stream}, execution::require(execution::determinism::not_guaranteed,
                                                          execution::output_ordering::unsorted)};
    const auto *keys = static_cast<const Key *>(call.keys);
    auto *out_keys = static_cast<Key *>(call.out_keys);
    const cuda::counting_iterator<uint32_t> indices(0);
    const auto out_indices =
        cuda::make_tabulate_output_iterator(StoreIndex{call.out_values, 0, call.value_bytes});
    if (call.descending)
        return cub::DeviceTopK::MaxPairs(call.temporary, call.temporary_bytes, keys, out_keys,
                                         indices, out_indices, call.n, call.k, environment);
    return cub::DeviceTopK::MinPairs(call.temporary, call.temporary_bytes, keys, out_keys, indices,
                                     out_indices, call.n, call.k, environment);
}

#ifdef SB_HAS_BATCHED_TOPK

// CUB turns keys into ordered bits as it loads them. Doing that in its iterators instead is the
// same work, and lets every dtype of a width, in both directions, share one kernel.
template <class Bits>
struct BitOrder {
    static constexpr Bits kSign = Bits(Bits(1) << (8 * sizeof(Bits) - 1));

    Bits always;
    Bits if_negative;

    static BitOrder of(const Arguments &call)
    {
        const Bits sign = call.key_kind == SB_KEY_UNSIGNED ? Bits(0) : kSign;
        return {call.descending ? sign : Bits(~sign),
                call.key_kind == SB_KEY_FLOAT ? Bits(~kSign) : Bits(0)};
    }

    __host__ __device__ Bits flip_negative(Bits bits) const
    {
        return (bits & kSign) ? Bits(bits ^ if_negative) : bits;
    }
};

template <class Bits>
struct Encode {
    BitOrder<Bits> order;

    __host__ __device__ Bits operator()(Bits key) const
    {
        return Bits(order.flip_negative(key) ^ order.always);
    }
};

template <class Bits>
struct Decode {
    BitOrder<Bits> order;

    __host__ __device__ Bits operator()(Bits code) const
    {
        return order.flip_negative(Bits(code ^ order.always));
    }
};

template <class Bits>
struct RowOfKeys {
    const Bits *keys;
    RowStart row_start;
    BitOrder<Bits> order;

    __host__ __device__ auto operator()(int row) const
    {
        return cuda::make_transform_iterator(keys + row_start(row), Encode<Bits>{order});
    }
};

template <class Bits>
struct RowOfWinners {
    Bits *keys;
    size_t k;
    BitOrder<Bits> order;

    __host__ __device__ auto operator()(int row) const
    {
        return cuda::make_transform_output_iterator(keys + row * k, Decode<Bits>{order});
    }
};

struct RowOfIndices {
    void *indices;
    size_t k;
    uint32_t index_bytes;

    __host__ __device__ auto operator()(int row) const
    {
        return cuda::make_tabulate_output_iterator(StoreIndex{indices, row * k, index_bytes});
    }
};

struct RowLength {
    RowStart row_start;

    __host__ __device__ int operator()(int row) const
    {
        return row_start(row + 1) - row_start(row);
    }
};

template <class Function>
auto for_each_row(Function function)
{
    return cuda::make_transform_iterator(cuda::counting_iterator<int>(0), function);
}

template <class Bits, int kLongest>
cudaError_t batched_topk_up_to(Arguments &call)
{
    namespace execution = cuda::execution;
    const auto environment = cuda::std::execution::env{
        cuda::stream_ref{call.stream}, execution::require(execution::determinism::not_guaranteed,
                                                          execution::tie_break::unspecified,
                                                          execution::output_ordering::unsorted)};
    const auto order = BitOrder<Bits>::of(call);
    const auto bounds = cuda::args::bounds<0, kLongest>();
    return cub::DeviceBatchedTopK::MaxPairs(
        call.temporary, call.temporary_bytes,
        for_each_row(RowOfKeys<Bits>{static_cast<const Bits *>(call.keys), call.row_start, order}),
        for_each_row(RowOfWinners<Bits>{static_cast<Bits *>(call.out_keys), call.k, order}),
        cuda::make_constant_iterator(cuda::counting_iterator<uint32_t>(0)),
        for_each_row(RowOfIndices{call.out_values, call.k, call.value_bytes}),
        cuda::args::deferred_sequence{for_each_row(RowLength{call.row_start}), bounds},
        cuda::args::immediate{int(call.k < call.n ? call.k : call.n), bounds},
        cuda::args::immediate{call.rows}, environment);
}

// One bound for each of CUB's tile sizes.
template <class Bits>
cudaError_t batched_topk(Arguments &call)
{
    if (call.n <= 256)
        return batched_topk_up_to<Bits, 256>(call);
    if (call.n <= 1024)
        return batched_topk_up_to<Bits, 1024>(call);
    if (call.n <= 2048)
        return batched_topk_up_to<Bits, 2048>(call);
    if (call.n <= 4096)
        return batched_topk_up_to<Bits, 4096>(call);
    return batched_topk_up_to<Bits, longest_batched_row(sizeof(Bits))>(call);
}

#endif

template <sb_dtype Dtype>
struct TopkFamily {
    static void add_to(Call (&calls)[kAlgorithms][kDtypes])
    {
        calls[kTopK][Dtype] = topk<RadixKeyOf<Dtype>>;
#ifdef SB_HAS_BATCHED_TOPK
        calls[kBatchedTopK][Dtype] = batched_topk<typename cub::Traits<KeyOf<Dtype>>::UnsignedBits>;
#endif
    }
};

} // namespace sortbench::cub_peer
