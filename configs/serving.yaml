# The top-k calls that inference servers make, against the libraries made for them (docs/peers.md).
# Run it again with `--cache warm`. `scripts/draw-shapes --serving SEED` draws others from its ranges.
# Drawing and proving keys takes most of a run, so the largest shapes come in few forms.
name: serving
max-time: 4ms
min-samples: 3
max-samples: 15
defaults:
  kernels: [cuda/auto, peers]
  op: topk
  dtype: [f32, bf16]
  dist: normal
  outputs: indices
  sorted: false
sweeps:
  # Decode with sparse attention: whole rows.
  - {rows: [1, 32, 128, 512], n: 4096, k: [512, 1024, 2048]}
  - {rows: [1, 32, 128], n: 16384, k: [512, 2048]}
  - {rows: [1, 8, 32, 128], n: 32768, k: [512, 1024, 2048]}
  - {rows: [1, 8, 32], n: 131072, k: [512, 2048]}
  - {rows: 1, n: 2^20, k: [512, 2048]}
  - {rows: 512, n: [16384, 32768], k: [512, 2048]}
  - {rows: 128, n: 131072, k: [512, 2048]}
  - {rows: 8, n: 2^20, k: 1024}
  - {rows: [1, 32], n: [4096, 32768, 131072], k: [512, 2048], dist: relu}
  # The same, with each row's length on the device.
  - {rows: [8, 128], n: [4096, 32768], k: [512, 2048], lengths: uniform, sorted: [false, index]}
  - {rows: [8, 32], n: 131072, k: [512, 2048], lengths: uniform, sorted: [false, index]}
  - {rows: 512, n: [4096, 32768], k: 1024, lengths: uniform}
  - {rows: 128, n: 131072, k: 2048, lengths: uniform}
  - {rows: 8, n: 2^20, k: 2048, lengths: uniform}
  - {rows: 32, n: [16384, 131072], k: 2048, lengths: uniform, dist: relu}
  - {rows: [1, 32], n: [4096, 131072], k: 2048, lengths: full, sorted: [false, index]}
  - {rows: 1, n: [32768, 2^20], k: 512, lengths: full, sorted: [false, index]}
  # The same, sorted and with values.
  - {rows: [1, 32], n: [4096, 32768, 131072], k: [512, 2048], outputs: both, sorted: true}
  - {rows: 512, n: 16384, k: 1024, outputs: both, sorted: true}
  # Prefill.
  - {rows: 2048, n: 8192, k: [512, 2048], lengths: causal}
  - {rows: 2048, n: 8192, k: 2048, lengths: causal, dist: relu}
  - {rows: 8192, n: 8192, k: 512, lengths: causal, dtype: bf16}
  - {rows: 2048, n: 32768, k: 2048, lengths: causal, dtype: f32}
  - {rows: 2048, n: 131072, k: 512, lengths: causal, dtype: bf16}
  # Sampling.
  - {rows: [1, 16], n: [32000, 151936, 262144], k: [20, 50, 256], outputs: both, sorted: true}
  - {rows: [1, 16], n: 151936, k: 1024, outputs: both, sorted: true, dist: [normal, relu]}
  - {rows: 64, n: 128256, k: 50, outputs: both, sorted: true}
  - {rows: 256, n: 32000, k: [20, 1024], outputs: both, sorted: true}
  # Expert routing.
  - {rows: [1, 64, 4096], n: [64, 128, 256, 512], k: 8, outputs: both, sorted: true}
  - {rows: [1, 4096], n: [64, 384], k: [1, 2, 16], outputs: both, sorted: true}
  - {rows: 16384, n: [128, 256], k: 8, outputs: both, sorted: true}
  - {rows: [64, 4096], n: 256, k: 8, outputs: both, sorted: true, dist: relu}
  # Neighbour search.
  - {rows: 10, n: [1e4, 1e5], k: [10, 100, 8192], outputs: both, sorted: [false, true]}
  - {rows: 10, n: 1e5, k: 32768, outputs: both, sorted: [false, true], dist: [normal, relu]}
  - {rows: 10, n: 1e6, k: [100, 32768], outputs: both, sorted: [false, true], dtype: f32}
  - {rows: 100, n: 1e5, k: [1000, 8192], outputs: both}
  - {rows: 1000, n: 1e4, k: [10, 1000], outputs: both, sorted: true, dtype: f32}
  - {rows: 10000, n: 1e4, k: 100, outputs: both, sorted: true, dtype: f32}
