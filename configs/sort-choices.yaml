# Both sides of each boundary in the table of cuda/auto's sorts, with the strategies that can take
# the case. Even and skewed keys are both timed, since a choice by shape must serve both.
name: sort-choices
max-time: 5ms
defaults:
  op: [sort, pairs]
  dtype: u32
  dist: [uniform, "entropy:0.544"]
sweeps:
  # A warp or a block for each row.
  - {rows: 2^13, n: [128, 256], kernels: [cuda/auto, cuda/warp, cuda/block, cuda/team, cuda/radix]}
  - {rows: 2^13, n: 257, kernels: [cuda/auto, cuda/block, cuda/team, cuda/radix]}

  # The tally, or a block or a team.
  - rows: [32, 64]
    n: 1000
    kernels: &few_keys [cuda/auto, cuda/tally, cuda/block, cuda/team, cuda/hybrid, cuda/radix]
  - {dtype: [f16, u32, u64], n: [2^14, 20Ki, 32Ki, 48Ki], kernels: *few_keys}

  # A block or a team for each row.
  - rows: [8, 32, 256]
    n: [8704, 17408, 17409]
    kernels: [cuda/auto, cuda/block, cuda/team, cuda/radix]

  # A team or counting.
  - op: sort
    dtype: [u8, f16]
    n: 2^19..2^22
    kernels: [cuda/auto, cuda/team, cuda/counting, cuda/radix]

  # A team, the sample sort or the hybrid.
  - dtype: [u32, u64]
    n: [1536Ki, 2Mi, 2Mi+1, 3Mi, 4Mi]
    kernels: &long_rows [cuda/auto, cuda/team, cuda/sample, cuda/hybrid, cuda/radix]
  - {dtype: f32, dist: normal, n: [1536Ki, 2Mi, 2560Ki, 3Mi, 4Mi], kernels: *long_rows}
  - {op: pairs, dtype: f16, dist: normal, n: [1536Ki, 2Mi, 3Mi], kernels: *long_rows}
  - {op: pairs, dtype: f32, dist: normal, n: [3e7, 32Mi], kernels: *long_rows}

  # The sample sort, for a batch or one row.
  - op: pairs
    dtype: [u32, u64]
    rows: [7, 8, 32]
    n: [2^17, 2^20]
    kernels: &sampled [cuda/auto, cuda/team, cuda/sample, cuda/hybrid, cuda/radix]
  - {op: pairs, dtype: u64, n: [1Mi, 1536Ki, 4Mi], kernels: *sampled}
