# The sorts that applications run, against CUB. Needs a GPU with 4 GiB.
name: applications
max-time: 3ms
defaults:
  kernels: [cuda/auto, cuda/cub*, vulkan/auto, opencl/auto]
  n: [1e5, 1e6, 1e7, 3e7]
sweeps:
  # Ordered by all their bits.
  - {op: pairs, dtype: f32, dist: splat-depth}
  - {op: pairs, dtype: u64, dist: splat-tile}
  - {op: pairs, dtype: [u32, u64], dist: morton}
  - {op: sort, dtype: u64, dist: graph-edges}
  - {op: argsort, dtype: i64, dist: timestamps}
  - {op: argsort, dtype: f64, dist: prices}
  - {op: argsort, dtype: [i32, i64], dist: [tokens, experts, foreign-keys]}
  - {op: argsort, dtype: f32, dist: probabilities, direction: desc, rows: [1, 8, 64, 256], n: 151936}

  # Ordered by the bits that vary. A bit range needs an unsigned dtype.
  - {op: pairs, dtype: u32, dist: splat-depth, end-bit: 31}
  - {op: pairs, dtype: u64, dist: splat-tile, end-bit: 45}
  - {op: pairs, dtype: u32, dist: morton, end-bit: 30}
  - {op: pairs, dtype: u64, dist: morton, end-bit: 63}
  - {op: sort, dtype: u64, dist: graph-edges, end-bit: 54}
  - {op: argsort, dtype: u64, dist: timestamps, begin-bit: 3, end-bit: 47}
  - {op: argsort, dtype: u32, dist: tokens, end-bit: 18}
  - {op: argsort, dtype: u32, dist: experts, end-bit: 8}
  - {op: argsort, dtype: u32, dist: foreign-keys, n: 1e5, end-bit: 15}
  - {op: argsort, dtype: u32, dist: foreign-keys, n: 1e6, end-bit: 18}
  - {op: argsort, dtype: u32, dist: foreign-keys, n: 1e7, end-bit: 22}
  - {op: argsort, dtype: u32, dist: foreign-keys, n: 3e7, end-bit: 23}
