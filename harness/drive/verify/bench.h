/* One device, ready to run any test on any of its kernels. */
#ifndef SB_VERIFY_BENCH_H
#define SB_VERIFY_BENCH_H

#include "verify/findings.h"

typedef struct sb_bench {
    sb_runner runner;
    double timeout_seconds; /* 0 fits it to the case and the kernel */
    bool against_contract;
    bool explains;
    struct sb_baseline *baseline; /* or NULL */
} sb_bench;

/* A kernel whose own failures excuse those of the kernel under test. */
typedef struct sb_baseline {
    sb_bench bench;
    sb_findings findings;
    sb_failure
        refusal; /* the first test that it passed and the other refused, if it has a message */
} sb_baseline;

/* False only for what must end the work on this device. The result holds nothing to free. */
bool sb_try_test(sb_bench *bench, const sb_findings *findings, const sb_test *test,
                 sb_result *result, sb_error *error);
/* After a hang: whether the kernel's times on parts of the case account for it. */
bool sb_is_merely_slow(sb_bench *bench, const sb_findings *findings, const sb_test *test,
                       bool *is_slow, sb_error *error);
/* Whether the bench has a baseline, and that fails the test in one of at least `launches`. */
bool sb_try_baseline(const sb_bench *bench, sb_test test, uint32_t launches, bool *fails,
                     sb_error *error);
/* Keeps the refusal, if it is the first of a test that the baseline passes. */
bool sb_weigh_refusal(const sb_bench *bench, const sb_test *test, const sb_result *refusal,
                      sb_error *error);
/* Changes the test, within its leeway, to one that the kernel takes, if there is one. */
bool sb_fit_test(sb_bench *bench, const sb_findings *findings, sb_test *test, bool *found,
                 sb_error *error);

#endif
