#include "indices.cuh"

namespace sortbench::cub_peer {
namespace {

constexpr unsigned kThreads = 256;
constexpr unsigned kItemsPerThread = 8;

template <class Element>
__device__ void copy_as(void *to, size_t place, const void *from, size_t source)
{
    static_cast<Element *>(to)[place] = static_cast<const Element *>(from)[source];
}

__device__ void copy_element(void *to, size_t place, const void *from, size_t source,
                             uint32_t bytes)
{
    if (bytes == 1)
        copy_as<uint8_t>(to, place, from, source);
    else if (bytes == 2)
        copy_as<uint16_t>(to, place, from, source);
    else if (bytes == 4)
        copy_as<uint32_t>(to, place, from, source);
    else
        copy_as<uint64_t>(to, place, from, source);
}

__device__ void store_index(void *indices, size_t place, int64_t index, uint32_t bytes)
{
    if (bytes == 4)
        static_cast<int32_t *>(indices)[place] = int32_t(index);
    else
        static_cast<int64_t *>(indices)[place] = index;
}

// The last row from `row` on that starts at or before `item`.
__device__ int find_row(const Arguments &call, int row, int item)
{
    if (call.row_start(row + 1) > item)
        return row;
    for (int end = call.rows; end - row > 1;) {
        const int middle = row + (end - row) / 2;
        if (call.row_start(middle) <= item)
            row = middle;
        else
            end = middle;
    }
    return row;
}

__global__ void number_items_kernel(const Arguments call, void *indices)
{
    const size_t first = size_t(blockIdx.x) * kThreads * kItemsPerThread + threadIdx.x;
    int row = 0;
    for (unsigned step = 0; step < kItemsPerThread; step++) {
        const size_t item = first + step * kThreads;
        if (item >= call.items)
            return;
        if (call.row_start.offsets) {
            row = find_row(call, row, int(item));
            store_index(indices, item, int(item) - call.row_start(row), call.value_bytes);
        } else {
            const uint32_t stride = call.row_start.stride;
            const int64_t start = call.windows.of(uint32_t(item) / stride, call.n).start;
            store_index(indices, item, uint32_t(item) % stride - start, call.value_bytes);
        }
    }
}

__global__ void cut_rows_kernel(const Arguments call, uint32_t key_bytes, void *top_keys,
                                void *top_indices)
{
    const size_t place = size_t(blockIdx.x) * kThreads + threadIdx.x;
    const size_t row = place / call.k;
    if (row >= size_t(call.rows))
        return;
    const size_t source = call.row_start(int(row)) + place % call.k;
    if (source < size_t(call.row_start(int(row) + 1))) {
        copy_element(top_keys, place, call.out_keys, source, key_bytes);
        copy_element(top_indices, place, call.out_values, source, call.value_bytes);
    }
}

unsigned count_blocks(size_t items, size_t items_per_block)
{
    return unsigned((items + items_per_block - 1) / items_per_block);
}

} // namespace

cudaError_t load_index_kernels()
{
    cudaFuncAttributes attributes;
    return cudaFuncGetAttributes(&attributes, number_items_kernel);
}

cudaError_t number_items(const Arguments &call, void *indices)
{
    const unsigned blocks = count_blocks(call.items, kThreads * kItemsPerThread);
    number_items_kernel<<<blocks, kThreads, 0, call.stream>>>(call, indices);
    return cudaGetLastError();
}

cudaError_t cut_rows(const Arguments &call, uint32_t key_bytes, void *top_keys, void *top_indices)
{
    const unsigned blocks = count_blocks(size_t(call.rows) * call.k, kThreads);
    cut_rows_kernel<<<blocks, kThreads, 0, call.stream>>>(call, key_bytes, top_keys, top_indices);
    return cudaGetLastError();
}

} // namespace sortbench::cub_peer
