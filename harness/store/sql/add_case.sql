INSERT INTO cases (
    name, op, dtype, rows, n, "inner", k, direction, dist, input, segments, sorted, index_bytes,
    payload_bytes, threads, items, moved_bytes, identity, input_digest
) VALUES (
    :name, :op, :dtype, :rows, :n, :inner, iif(:op = 'topk', :k, NULL), :direction,
    ifnull(:dist, 'file'), :input, :segments, :sorted, nullif(:index_bytes, 0),
    nullif(:payload_bytes, 0), :threads, :items, :moved_bytes, :identity, :input_digest
)
ON CONFLICT DO UPDATE SET op = op
RETURNING id;
