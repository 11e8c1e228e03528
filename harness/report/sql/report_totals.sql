SELECT
    printf('%,d', total(status = 'ok' AND verified)),
    printf('%,d', total(status NOT IN ('ok', 'unsupported'))),
    printf('%,d', total(status = 'unsupported')),
    printf('%,d', total(status = 'ok' AND verified AND message != '')),
    printf('%,d', total(NOT verified))
FROM newest;
