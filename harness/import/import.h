/* Brings timings that another program took into a run, as peers that are marked unverified. */
#ifndef SB_IMPORT_IMPORT_H
#define SB_IMPORT_IMPORT_H

#include "store/store.h"

/* All of the file or none of it. docs/peers.md has the format. */
bool sb_import_timings(sb_store *store, int64_t run_id, const char *path, size_t *count,
                       sb_error *error);

#endif
