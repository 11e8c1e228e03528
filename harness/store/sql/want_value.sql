-- A path also matches the stored paths that end with it, or that it ends with.
INSERT INTO wanted (axis, value)
SELECT :axis, ifnull(:text, :number)
UNION
SELECT :axis, path
FROM (
    SELECT path, '/' || ltrim(path, './') AS stored, '/' || ltrim(:text, './') AS typed
    FROM (SELECT iif(:axis = 'input', input, segments) AS path FROM cases)
)
WHERE :axis IN ('input', 'segments')
    AND (substr(stored, -length(typed)) = typed OR substr(typed, -length(stored)) = stored);
