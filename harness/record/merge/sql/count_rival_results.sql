SELECT (SELECT count(*) FROM input.measurements) - count(*) FROM new_ids WHERE owner = 'measurements';
