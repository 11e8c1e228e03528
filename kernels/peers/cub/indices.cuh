// The two small kernels that a user of CUB must write to get an argsort or a top-k from a sort.
#pragma once

#include "calls.cuh"

namespace sortbench::cub_peer {

// Fails where the plugin holds no code for the current device.
cudaError_t load_index_kernels();

// Writes each item's place in its row, from the window's start.
cudaError_t number_items(const Arguments &call, void *indices);

// Copies the first k of each row of `call`'s outputs.
cudaError_t cut_rows(const Arguments &call, uint32_t key_bytes, void *top_keys, void *top_indices);

} // namespace sortbench::cub_peer
