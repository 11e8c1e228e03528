name: short rows
sweeps:
  - {op: sort, dtype: u32, rows: 1Ki, n: [32, 256]}
