/* Runs the suite on every chosen kernel. */
#ifndef SB_VERIFY_HUNT_H
#define SB_VERIFY_HUNT_H

#include "store/record.h"
#include "verify/findings.h"
#include "verify/suite.h"

typedef struct sb_hunt {
    sb_catalog catalog;
    sb_findings *findings; /* for each chosen kernel */
    size_t kernel_count;

    sb_depth depth;
    sb_settings settings; /* the seed and the timeout */
    sb_shard shard;
    sb_strings filters; /* globs over classes and names; with none and no `given`, all are run */
    sb_test *given;
    size_t given_count;
    double seconds; /* to go on for, with fresh seeds */
    double shrink_seconds;
    const char *failures_folder;
    bool against_contract;
    bool stops_at_failure;

    size_t lost_devices;
} sb_hunt;

bool sb_filter_matches(const char *glob, const sb_test *test);

/* The tests that the hunt wants on one device, in order. The caller frees them. */
sb_suite sb_plan_hunt(const sb_hunt *hunt, size_t backend, uint64_t seed);
bool sb_hunts_on(const sb_hunt *hunt, size_t backend);

/* The findings are fit to report even if this fails. */
bool sb_run_hunt(sb_hunt *hunt, sb_error *error);
void sb_hunt_free(sb_hunt *hunt);

#endif
