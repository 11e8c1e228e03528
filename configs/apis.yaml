# The same work on CUDA, Vulkan and OpenCL. Needs a GPU with 16 GiB.
name: apis
defaults:
  kernels: [cuda/auto, cuda/cub, vulkan/auto, opencl/auto]
sweeps:
  - op: [sort, pairs]
    dtype: u32
    n: "2^12..2^24:x4"
    kernels: [cuda/auto, cuda/cub, vulkan/auto, vulkan/radix, opencl/auto, opencl/radix]
  - {op: [sort, pairs], dtype: u32, n: 2^26}
  # Long arrays whose leading digits are uneven, or whose keys are wide.
  - {op: sort, dtype: f32, n: 9e7, dist: [nearly-sorted, relu]}
  - {op: sort, dtype: i64, n: 2e8}
  # Every OpenCL kernel, and so Boost.Compute where it is built.
  - {op: [sort, pairs], dtype: u32, n: 2^22, kernels: [opencl/*]}
  - {op: topk, dtype: f32, dist: normal, rows: 64, n: "2^12..2^16:x4", k: 50}
