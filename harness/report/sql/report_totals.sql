SELECT
    printf('%,d', total(status = 'ok')),
    printf('%,d', total(status NOT IN ('ok', 'unsupported'))),
    printf('%,d', total(status = 'unsupported')),
    printf('%,d', total(status = 'ok' AND message != ''))
FROM newest;
