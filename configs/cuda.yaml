# Every CUDA kernel beside CUB: all four operations, and sorts from 2^10 to 2^28 keys.
name: cuda
max-time: 100ms
defaults:
  kernels: [cuda/*]
sweeps:
  - {op: [sort, pairs], dtype: u32, n: "2^10..2^28:x4"}
  - {op: argsort, dtype: f32, dist: normal, n: "2^10..2^22:x16"}
  - {op: argsort, dtype: f32, dist: normal, rows: 1024, n: 1000}
  - {op: topk, dtype: f32, dist: normal, rows: [1, 64], n: [4096, 151936], k: [1, 16, 512]}
