# cpu/auto against vqsort and std::partial_sort, which use one thread. Threads 0 is every core.
name: cpu
max-time: 0.02s
defaults:
  kernels: [cpu/auto, cpu/vqsort]
  op: sort
  dist: uniform
  threads: 1
sweeps:
  - {dtype: [u32, u64, f32], n: 2^24}
  - {dtype: [u32, u64], n: 2^24, threads: 0, kernels: cpu/auto}
  - {op: topk, dtype: f32, dist: normal, rows: 64, n: 151936, k: 50,
     kernels: [cpu/auto, cpu/std-partial-sort]}

  # Keys that repeat or come in order, from L1's size to beyond L2's.
  - dtype: u32
    n: [2^10, 2^14, 2^20]
    dist: [uniform, sorted, zipf, "entropy:0.544", "entropy:0.201", "few:1000", "few:16", masked,
           equal]
