/* Brings another program's timings, or exported results, into a store. */
#ifndef SB_IMPORT_IMPORT_H
#define SB_IMPORT_IMPORT_H

#include "store/store.h"

typedef struct sb_import_counts {
    size_t imported;
    size_t replaced; /* those of them that took an earlier import's place */
    size_t repeated; /* rows that the store already had */
} sb_import_counts;

/* As unverified peers. All of the file or none of it. docs/peers.md has the format. */
bool sb_import_timings(sb_store *store, int64_t run_id, const char *path, sb_import_counts *counts,
                       sb_error *error);
/* The CSV of `export`, as runs of their own. All of the file or none of it. */
bool sb_import_results(sb_store *store, const char *path, sb_import_counts *counts,
                       sb_error *error);

#endif
