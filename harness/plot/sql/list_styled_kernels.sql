-- The whole store, oldest first, so that neither a filter nor a later run moves a colour.
SELECT kernels.name, devices.name, max(peer)
FROM kernels
JOIN devices ON devices.id = device_id
GROUP BY kernels.name, devices.name
ORDER BY min(run_id), max(peer) OR kernels.name LIKE '%/auto' DESC, kernels.name;
