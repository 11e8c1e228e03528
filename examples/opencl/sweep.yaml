name: short rows
sweeps:
  - {op: sort, dtype: u32, rows: 16Ki, n: [32, 256]}
