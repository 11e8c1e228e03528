# Where the CUDA kernels are furthest from the memory's speed, or closest to CUB.
name: hard
max-time: 20ms
defaults:
  kernels: [cuda/auto]
  dtype: f32
  dist: normal
sweeps:
  - {op: topk, n: 1, k: 1} # a launch alone
  - {op: topk, rows: 16384, n: 2048, k: 512}
  - {op: topk, rows: 4, n: [2^16, 2^20], k: 4096}
  - {op: topk, rows: 64, n: 1024, inner: 256, k: 128}
  - {op: topk, rows: 2^20, n: 8, segments: powerlaw, k: 4}
  - {op: topk, rows: 64, n: 2^18, k: 16384}
  - {op: topk, rows: 1024, n: 32768, k: 2048, dist: [normal, "bm-sawtooth:64"]}
  - {op: topk, dtype: [f32, bf16], rows: 65536, n: 256, k: 64, kernels: cuda/network}

  # Skewed keys, on which the block sort merges and the hybrid sort gives way to the radix sort.
  - op: pairs
    rows: [342, 4096]
    n: 5800
    dist: [uniform, "entropy:0.337", special]
    kernels: [cuda/auto, cuda/merge, cuda/cub]
  - {op: sort, dtype: u32, n: 2^24, dist: "entropy:0.337", kernels: [cuda/hybrid, cuda/radix]}
