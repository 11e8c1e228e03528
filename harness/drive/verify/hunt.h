/* Runs the suite on every chosen kernel. */
#ifndef SB_VERIFY_HUNT_H
#define SB_VERIFY_HUNT_H

#include "cli/command.h"
#include "config/config.h"
#include "store/record.h"
#include "verify/bench.h"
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
    sb_case *focus; /* their ops and dtypes get more of the suite */
    size_t focus_count;
    double seconds;        /* to go on for, with fresh seeds */
    double budget_seconds; /* for each kernel's first round; 0 for no limit */
    double shrink_seconds;
    const char *failures_folder;
    const char *replay_flags; /* those that find the kernel and its device, quoted for a shell */
    sb_baseline *baseline;    /* or NULL */
    bool against_contract;
    bool stops_at_failure;
    bool is_quiet;

    size_t lost_devices;
} sb_hunt;

bool sb_passes_filters(const sb_hunt *hunt, const sb_test *test);
bool sb_filter_matches(const char *glob, const sb_test *test);
/* A test with no padded axis left says nothing of padded calls. True if its class changed. */
bool sb_reclass_if_unpadded(sb_test *test);
bool sb_applies_to(const sb_test *test, const sb_findings *findings);
/* The kernel's capabilities for padded calls. */
uint64_t sb_padding_of(const sb_findings *findings);

/* Of the kernels on one device. The hunt asks by itself; a plan that is made before it needs this.
 */
bool sb_ask_for_thresholds(sb_hunt *hunt, size_t backend, sb_runner *runner, sb_error *error);
/* The tests that the hunt wants on one device, in order. The caller frees them. */
sb_suite sb_plan_hunt(const sb_hunt *hunt, size_t backend, uint64_t seed);
sb_coverage sb_coverage_of_plan(const sb_hunt *hunt, size_t backend, const sb_suite *suite);
bool sb_hunts_on(const sb_hunt *hunt, size_t backend);

/* The findings are fit to report even if this fails. */
bool sb_run_hunt(sb_hunt *hunt, sb_error *error);
void sb_hunt_free(sb_hunt *hunt);

#endif
