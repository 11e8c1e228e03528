# One long array against CUB's radix sort. Needs a CUDA device with 16 GiB.
name: sort
max-time: 10ms
defaults:
  kernels: [cuda/auto, cuda/cub]
  dist: uniform
sweeps:
  - {op: sort, dtype: u32, n: [2^14, 2^16, 2^20, 2^22, 2^24]}
  - {op: sort, dtype: u64, n: [2^24, 2^28]}
  - {op: sort, dtype: f32, n: 2^26, dist: normal}
  - {op: pairs, dtype: u64, n: 2^28}
  - {op: [sort, pairs], dtype: u32, n: 2^28}

  # Every distribution, at sizes that include odd ones.
  - op: [sort, pairs]
    dtype: [u32, u64, f32, f16]
    n: [2^10, 12345, 2^17, 1000003, 2^22+1, 2^24]
    dist: [uniform, normal, zipf, "entropy:0.811", "entropy:0.544", "entropy:0.337",
           "entropy:0.201", "few:16", "few:1000", equal, sorted, reversed, nearly-sorted,
           organ-pipe, sawtooth, narrow, masked, relu, special]

  # Proving an output this long takes seconds, so each distribution gets one operation and dtype.
  - {op: sort, dtype: u32, n: 2^28-1, dist: [zipf, "entropy:0.811", nearly-sorted]}
  - {op: sort, dtype: f32, n: 2^28-1, dist: [normal, "entropy:0.337", special]}
  - {op: sort, dtype: u64, n: 2^28-1, dist: ["entropy:0.544", sawtooth]}
  - {op: sort, dtype: f16, n: 2^28-1, dist: [uniform, sorted]}
  - {op: pairs, dtype: u32, n: 2^28-1, dist: ["entropy:0.201", "few:16", reversed]}
  - {op: pairs, dtype: f32, n: 2^28-1, dist: ["few:1000", masked, organ-pipe]}
  - {op: pairs, dtype: u64, n: 2^28-1, dist: [narrow]}
  - {op: pairs, dtype: f16, n: 2^28-1, dist: [equal, relu]}
