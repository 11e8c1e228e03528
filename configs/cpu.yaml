# cpu/auto against vqsort and std::partial_sort, which use one thread. Threads 0 is every core.
# The Python package adds NumPy: `--kernel cpu/numpy`.
name: cpu
max-time: 0.2s
defaults:
  kernels: [cpu/auto, cpu/vqsort]
  op: sort
  dist: uniform
  threads: 1
sweeps:
  - {dtype: [u32, u64], n: 2^24, threads: 0, kernels: cpu/auto}
  - {op: topk, dtype: f32, dist: normal, rows: 64, n: 151936, k: 50,
     kernels: [cpu/auto, cpu/std-partial-sort]}
  - {dtype: [u32, u64], n: 2^24}

  # Floats, and keys that repeat or come in order, at the sizes of L1 and L2.
  - {dtype: f32, n: [2^10, 2^18], dist: normal}
  - dtype: u32
    n: [2^10, 2^18]
    dist: [uniform, sorted, zipf, "entropy:0.201", "few:1000", "few:16", masked, equal]

  # Larger arrays, and the keys of applications.
  - {dtype: [u32, f64], n: 2^20, dist: [uniform, "few:1000", organ-pipe, prices, tokens]}
  - {dtype: f64, n: [2^10, 2^14], dist: [normal, foreign-keys]}
  - {op: argsort, dtype: [f32, i64], n: [2^10, 2^18], dist: [normal, tokens], kernels: cpu/auto}
