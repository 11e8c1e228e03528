/* The selected results as one table, with their notes and counts. */
#ifndef SB_SHOW_LISTING_H
#define SB_SHOW_LISTING_H

#include "base/table.h"
#include "base/text.h"
#include "results/result.h"
#include "show/show.h"

enum { SB_LISTING_COLUMNS = 13 };

/* The table points into it, so it must not move. */
typedef struct sb_listing {
    const char *headings[SB_LISTING_COLUMNS + 1];
    sb_table table;
    sb_strings notes; /* the numbered messages, then a line for each reason for `unsupported` */
    size_t counts[SB_OUTCOME_COUNT];
} sb_listing;

/* Free the listing whether or not this succeeds. */
bool sb_list_results(sb_store *store, sb_show_options options, sb_listing *listing,
                     sb_error *error);
void sb_listing_free(sb_listing *listing);

#endif
