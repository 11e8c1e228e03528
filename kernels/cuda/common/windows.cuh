// The part of each padded row that counts. Only the device knows it.
#pragma once

#include <cstdint>

namespace sortbench {

struct Window {
    uint64_t start; // in its row
    uint64_t length;
};

// Either array may be null. With one of them, n is below 2^31.
struct Windows {
    const int32_t *lengths;
    const int32_t *starts;

    __device__ Window of(uint64_t row, uint64_t n) const
    {
        const uint64_t start = starts ? min(max(starts[row], 0), int32_t(n)) : 0;
        return {start, lengths ? min(max(lengths[row], 0), int32_t(n - start)) : n - start};
    }
};

} // namespace sortbench
