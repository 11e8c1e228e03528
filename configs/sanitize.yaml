# Small cases that reach the paths of the CUDA kernels, for memcheck and racecheck:
#   compute-sanitizer --target-processes all --tool racecheck \
#       sortbench run --profile configs/sanitize.yaml
name: sanitize
timeout: 10m
defaults:
  kernels: ["cuda/[!c]*", cuda/cluster, cuda/counting] # all but CUB
  dist: [normal, special]
sweeps:
  - {op: [sort, argsort], dtype: [f16, f32], rows: 3, n: [29, 300, 2500]}
  - {op: pairs, dtype: [u8, f64], rows: 9, n: 700, segments: gaps, payload: 8}
  - {op: argsort, dtype: f32, rows: 2, n: 100, inner: 3}
  - {op: topk, dtype: [bf16, f32], rows: 5, n: [200, 3001], k: [1, 20]}
  - {op: topk, dtype: f32, rows: 9, n: 700, segments: gaps, k: [1, 30]}
  - {op: topk, dtype: f64, rows: 2, n: 1500, inner: 33, k: [1, 8], dist: normal}
  - {op: topk, dtype: f32, n: 60001, k: [1, 50, 600], dist: [normal, sorted]}
  - {op: [sort, argsort], dtype: [f16, f32], n: 40001}
  - {op: [sort, pairs], dtype: f64, n: 30001, dist: [masked, zipf], kernels: [cuda/team]}
  - {op: pairs, dtype: [u32, u64], n: [170001, 300001], dist: "few:20000", kernels: [cuda/team]}
  - {op: [sort, pairs], dtype: f32, n: 300001, kernels: [cuda/auto, cuda/hybrid]}
  - {op: pairs, dtype: u64, n: 40000, dist: [morton, "entropy:0.337"], kernels: [cuda/sample, cuda/team]}
  - {op: argsort, dtype: [f32, u64], rows: 2, n: [100, 700, 20000], lengths: uniform, starts: uniform,
     stride: 20011, out-stride: 20100, outputs: indices, dist: uniform}
  - {op: sort, dtype: u32, n: 30000, lengths: full, begin-bit: 3, end-bit: 29, dist: uniform}
  - {op: argsort, dtype: [u16, u64], n: 30000, begin-bit: [4, 8], end-bit: 12, dist: uniform}
  # Padded calls, and the filter's samples, clusters and ties.
  - {op: topk, dtype: [bf16, f32], rows: 3, n: [300, 40001], stride: 40010, k: [8, 200], lengths: uniform, starts: uniform}
  - {op: topk, dtype: [u8, f64], rows: 3, n: 20001, k: 700, lengths: edges, sorted: index, outputs: indices, dist: "few:3"}
  - {op: topk, dtype: f32, rows: 2, n: 4001, k: 2000, sorted: [true, index], dist: [normal, "few:16"], kernels: [cuda/resident]}
  - {op: topk, dtype: f32, rows: 4, n: 2^20, k: [8, 600], lengths: [uniform, short], dist: normal, kernels: [cuda/sieve]}
  - {op: topk, dtype: u32, rows: 2, n: 140001, k: 2000, out-stride: 2001, end-bit: 20, sorted: false, dist: uniform}
  - {op: sort, dtype: u64, n: 300001, lengths: full, begin-bit: 3, end-bit: 45, dist: uniform, kernels: [cuda/auto]}
  - {op: pairs, dtype: u32, n: 2^20, dist: uniform, kernels: [cuda/sample]}
  - {op: argsort, dtype: f64, n: 20000, dist: prices, kernels: [cuda/hybrid]}
