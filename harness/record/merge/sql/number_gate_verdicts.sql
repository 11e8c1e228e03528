-- A run only ever appends verdicts, so each is known by its place in its run. Those that the
-- output lacks take the next free ids.
INSERT INTO new_ids
WITH
    theirs AS MATERIALIZED (
        SELECT id, new AS run_id, row_number() OVER (PARTITION BY run_id ORDER BY id) AS place
        FROM input.gate_verdicts
        JOIN new_ids ON (owner, old) = ('runs', run_id)
    ),
    ours AS MATERIALIZED (
        SELECT id, run_id, row_number() OVER (PARTITION BY run_id ORDER BY id) AS place
        FROM main.gate_verdicts
        WHERE run_id IN (SELECT new FROM new_ids WHERE owner = 'runs')
    )
SELECT
    'gate_verdicts',
    theirs.id,
    ifnull(ours.id, (SELECT ifnull(max(id), 0) FROM main.gate_verdicts)
        + count(*) FILTER (WHERE ours.id IS NULL) OVER (ORDER BY theirs.id))
FROM theirs
LEFT JOIN ours USING (run_id, place);
