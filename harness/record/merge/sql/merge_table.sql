-- Gives the statements that add what `main` lacks of one table of the store attached as `input`.
-- Ids differ between stores, so each reference goes through new_ids, and a row is known by :key.
-- Without a key, a row's own id must be in new_ids already.
WITH columns AS (
    SELECT
        printf('"%w"', name) AS name,
        iif(name = 'id', :name, (
            SELECT "table" FROM pragma_foreign_key_list(:name) WHERE "from" = name)) AS owner
    FROM pragma_table_info(:name)
    WHERE name != 'id' OR :key IS NULL
)
SELECT
    printf(
        'CREATE TEMP VIEW theirs AS SELECT %s AS old, %s FROM input.%s AS given;
        INSERT INTO main.%s (%s) SELECT %s FROM theirs WHERE %s ORDER BY old ON CONFLICT DO %s;',
        iif(:key IS NULL, 'NULL', 'id'),
        group_concat(iif(owner IS NULL, name, printf(
            '(SELECT new FROM new_ids WHERE (owner, old) = (%Q, given.%s)) AS %s', owner, name, name))),
        :name, :name, group_concat(name), group_concat(name),
        ifnull(group_concat(name || ' NOT NULL', ' AND ') FILTER (WHERE owner NOT NULL), 'TRUE'),
        ifnull(:on_conflict, 'NOTHING'))
    || iif(:key IS NULL, '', printf(
        'INSERT INTO new_ids
        SELECT %Q, old, ours.id FROM theirs CROSS JOIN main.%s AS ours USING (%s) WHERE %s;',
        :name, :name, :key, ifnull(:agreement, 'TRUE')))
    || 'DROP VIEW theirs'
FROM columns;
