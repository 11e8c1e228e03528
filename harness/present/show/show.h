/* Prints the selected part of a store as tables. */
#ifndef SB_SHOW_SHOW_H
#define SB_SHOW_SHOW_H

#include "store/store.h"

#include <stdio.h>

typedef struct sb_show_options {
    const char *baseline;        /* a glob; NULL for the fastest peer */
    bool baseline_may_be_absent; /* since it was checked, but this machine or shard may lack it */
    bool lists_unsupported;      /* row by row, and not as a line for each reason */
} sb_show_options;

// clang-format off
#define SB_FLAG_BASELINE {"baseline", "KERNEL", "for speed-ups (default: the fastest peer)"}
// clang-format on

bool sb_show_runs(sb_store *store, sb_error *error);
/* The devices, the results with their notes, a count of each status, and the best settings. */
bool sb_show_results(sb_store *store, sb_show_options options, sb_error *error);

/* The runs and their results, as Markdown tables. */
bool sb_show_markdown(sb_store *store, sb_show_options options, FILE *stream, sb_error *error);

#endif
