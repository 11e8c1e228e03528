# Fifty small cases for `sortbench check` and scripts/check-against. Add `--kernel 'vulkan/auto'`
# to gate another backend.
name: gate
defaults:
  kernels: [cpu/auto, cuda/auto]
sweeps:
  - {op: sort, dtype: [u32, f32, u64, bf16], n: [2^12, 2^16, 2^20]}
  - {op: sort, dtype: u32, dist: [sorted, "few:16", "entropy:0.544", zipf], n: 2^18}
  - {op: pairs, dtype: u32, payload: [4, 8], n: [2^12, 2^16, 2^19]}
  - {op: argsort, dtype: [f32, i64], n: [2^12, 2^16, 2^19]}
  - {op: [sort, argsort], dtype: f32, rows: 128, n: [32, 256, 2000]}
  - {op: sort, dtype: f32, segments: [uniform, powerlaw], rows: 512, n: 300}
  - {op: topk, dtype: [f32, bf16], dist: normal, rows: [1, 8], n: [32000, 151936], k: 50}
  - {op: topk, dtype: f32, n: 2^20, k: [1, 32, 1024, 16384]}
  - {op: topk, dtype: f32, rows: 2048, n: [64, 256], k: 8}
