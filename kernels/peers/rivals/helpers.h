// The launches that come before or after a rival's own.
#pragma once

#include "rival.h"

namespace sortbench::rivals {

// The most winners in a row that FlashInfer's block sorts take.
constexpr int kLongestBlockSort = 2048;

// These order each row of the selection's dense outputs in place.
cudaError_t sort_by_value(const Selection &selection);
cudaError_t sort_by_index(const Selection &selection);

// For any k, from the selection's outputs to these. A null `temporary` asks for its size.
cudaError_t sort_by_value_into(const Selection &selection, void *values, int32_t *indices,
                               void *temporary, size_t &temporary_bytes);

// Copies the first k of each row of the selection's outputs to these. `values` may be null.
cudaError_t keep_first(const Selection &selection, int k, void *values, int32_t *indices);

// Writes windows that lie within the rows. The given lengths and starts may each be null.
cudaError_t clamp_windows(const Selection &selection, int32_t *lengths, int32_t *starts);

// Fails if the code was not compiled for this device.
cudaError_t load_helpers();

} // namespace sortbench::rivals
