# What a length on the device costs, beside a dense call on as many keys. Needs a GPU with 2 GiB.
name: windows
max-time: 10ms
defaults:
  kernels: [cuda/auto, vulkan/auto, opencl/auto]
  op: topk
  dtype: f32
  dist: normal
sweeps:
  # Whole rows.
  - {rows: [1, 32], n: [4096, 131072], k: 2048, lengths: [none, full], outputs: indices, sorted: false,
     dtype: [f32, bf16]}
  - {rows: [1, 64], n: 151936, k: 50, lengths: [none, full]}
  - {rows: 1, n: [2^20, 2^24], k: 512, lengths: [none, full]}
  - {rows: [64, 16384], n: 256, k: 8, lengths: [none, full]}
  - {rows: 512, n: 32768, k: 2048, lengths: [none, full], outputs: indices, sorted: false}

  # Short windows. Each dense n is just under the mean length that seed 1 draws.
  - {rows: [1, 8, 32, 128], n: 2^20, k: [50, 2048], lengths: short}
  - {rows: 1, n: 61632, k: [50, 2048]}
  - {rows: 8, n: 48640, k: [50, 2048]}
  - {rows: 32, n: 35968, k: [50, 2048]}
  - {rows: 128, n: 34688, k: [50, 2048]}

  # A sort of a count that only the device knows, under bounds of up to twice that.
  - {op: [sort, pairs], dtype: u32, dist: uniform, n: [1e5, 1e6, 2e6, 4e6, 1e7]}
  - {op: [sort, pairs], dtype: u32, dist: uniform, lengths: 1e5, n: [1e5, 1.5e5, 2e5]}
  - {op: [sort, pairs], dtype: u32, dist: uniform, lengths: 1e6, n: [1e6, 1.5e6, 2e6]}
  - {op: [sort, pairs], dtype: u32, dist: uniform, lengths: 2e6, n: [2e6, 3e6, 4e6]}
  - {op: [sort, pairs], dtype: u32, dist: uniform, lengths: 4e6, n: [4e6, 6e6, 8e6]}
  - {op: [sort, pairs], dtype: u32, dist: uniform, lengths: 1e7, n: [1e7, 1.5e7, 2e7]}
