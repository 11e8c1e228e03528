# What scripts/run does: a first look at every device, in under a minute on two cores.
name: quick
max-time: 100ms
defaults:
  kernels: [auto, peers]
sweeps:
  - {op: sort, dtype: u32, n: "2^10..2^18:x4"}
  - {op: topk, dtype: f32, dist: normal, rows: 8, n: "2^10..2^16:x4", k: 50}
