// FlashInfer's three top-k kernels. Its own dispatch picks among them and CUB by shape.
#pragma once

#include "../rival.h"

namespace sortbench::rivals::flashinfer_calls {

cudaError_t filtered(const Selection &selection);
cudaError_t radix(const Selection &selection);
cudaError_t clusters(const Selection &selection);

// The settings of FlashInfer's Python wrapper for its cluster kernel.
struct ClusterSettings {
    int size;
    int cached_keys;  // in each block's shared memory
    int spilled_keys; // for each block, in scratch
};

ClusterSettings cluster_settings(const Selection &selection);

} // namespace sortbench::rivals::flashinfer_calls
