#pragma once

#include "kernels/cuda/common/job.cuh"

namespace sortbench {

// Describes the calling thread's current device.
cudaError_t read_device_limits(DeviceLimits &limits);

} // namespace sortbench
