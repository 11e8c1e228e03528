SELECT TRUE, command FROM runs WHERE config_text IS NOT NULL
{{files: UNION SELECT FALSE, $column FROM cases WHERE $column LIKE '/%'}}
UNION SELECT FALSE, plugin FROM kernels WHERE plugin LIKE '/%';
