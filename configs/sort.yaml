# One long array against CUB's radix sort. Needs a CUDA device with 16 GiB.
name: sort
max-time: 3ms
defaults:
  kernels: [cuda/auto, cuda/cub]
  dist: uniform
sweeps:
  # CUB sorts i32 faster than u32, which cuda.yaml has.
  - {op: sort, dtype: i32, n: [2^24, 2^28]}
  - {op: sort, dtype: u64, n: [2^24, 2^26]}
  - {op: sort, dtype: f32, n: 2^26, dist: normal}
  - {op: pairs, dtype: u64, n: 2^24}
  - {op: pairs, dtype: u32, n: 2^28}

  # Every distribution, at sizes that include odd ones.
  - op: [sort, pairs]
    dtype: [u32, u64, f32, f16]
    n: [2^10, 12345, 2^17, 1000003, 2^22+1]
    dist: [uniform, normal, zipf, "entropy:0.811", "entropy:0.544", "entropy:0.337",
           "entropy:0.201", "few:16", "few:1000", equal, sorted, reversed, nearly-sorted,
           organ-pipe, sawtooth, narrow, masked, relu, special]

  # Proving long outputs takes most of the time. So only pairs of 32 bits, on which the lead is least, go
  # on to this size, and each distribution gets one dtype.
  - op: pairs
    dtype: u32
    n: 2^24
    dist: [uniform, zipf, "entropy:0.544", "entropy:0.201", "few:16", equal, reversed, sawtooth,
           narrow, special]
  - op: pairs
    dtype: f32
    n: 2^24
    dist: [normal, "entropy:0.811", "entropy:0.337", "few:1000", sorted, nearly-sorted, organ-pipe,
           masked, relu]
