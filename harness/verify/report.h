/* What a hunt found: for people, for the store, and for CI. */
#ifndef SB_VERIFY_REPORT_H
#define SB_VERIFY_REPORT_H

#include "verify/hunt.h"

/* Spellings, as sb_choose takes them, by sb_depth. */
extern const char *const sb_depth_names[];

/* The arguments give the flags that a replay needs. */
void sb_print_findings(const sb_hunt *hunt, const sb_arguments *arguments);
/* The failures that touch one class, as they are printed. The caller frees the text. */
char *sb_describe_failures(const sb_findings *findings, sb_class class,
                           const sb_arguments *arguments);

static inline uint64_t sb_count_all(const sb_counts *counts)
{
    return counts->passed + counts->failed + counts->unsupported + counts->not_run;
}

bool sb_store_findings(const sb_hunt *hunt, const sb_arguments *arguments, sb_store *store,
                       int64_t run_id, sb_error *error);
bool sb_write_findings_junit(const sb_hunt *hunt, const sb_arguments *arguments, const char *path,
                             sb_error *error);

#endif
