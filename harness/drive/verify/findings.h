/* What is known about one kernel: counts by fault class, and its failures grouped by cause. */
#ifndef SB_VERIFY_FINDINGS_H
#define SB_VERIFY_FINDINGS_H

#include "plugins/runner.h"
#include "verify/pairwise.h"

typedef struct sb_counts {
    uint64_t passed;
    uint64_t failed;
    uint64_t unsupported;
    uint64_t not_run;
} sb_counts;

static inline uint64_t sb_count_all(const sb_counts *counts)
{
    return counts->passed + counts->failed + counts->unsupported + counts->not_run;
}

typedef struct sb_class_findings {
    sb_counts counts;
    double seconds;
    uint32_t setbacks; /* crashes and hangs, weighted by the time that they cost */
    uint32_t shared_setbacks[SB_DTYPE_COUNT]; /* a bit for each op */
    const char *why_unsupported;
} sb_class_findings;

typedef struct sb_failure {
    sb_test test;
    sb_outcome outcome;
    sb_fault fault;
    const char *message; /* interned */
    sb_clues clues;
} sb_failure;

/* At first, one kind of failure in one class. Shrinking shows which of these are the same. */
typedef struct sb_cause {
    sb_failure example;
    uint64_t count;
    uint32_t classes;      /* a bit for each */
    uint64_t signature;    /* what the shrunk example still needs in order to fail */
    const char *remark;    /* or NULL */
    bool has_crashes;      /* or hangs, which also count in the class of their own */
    uint32_t excuses;      /* those that all its cases share, but for `needing_more` */
    uint64_t needing_more; /* cases that pass only with several traits changed */
} sb_cause;

_Static_assert(SB_CLASS_COUNT <= 32, "a cause has a bit for each class");

/* The bit of the one excuse to recommend, or 0. */
uint32_t sb_remedy_of(const sb_cause *cause);

typedef struct sb_findings {
    const sb_known_kernel *kernel;
    sb_counts total;
    sb_class_findings of[SB_CLASS_COUNT];
    sb_cause *causes;
    size_t cause_count;
    bool has_hung;
    double slowest_pass;   /* in seconds */
    double recent_seconds; /* these two fade, so their ratio is the speed on cases like the next */
    double recent_cost;
    uint32_t guard_setbacks[SB_GUARD_PAGE_AFTER + 1];
    uint64_t thresholds[SB_MOST_THRESHOLDS + 1]; /* on its device, ending in 0 */

    struct {
        bool takes_some;
        uint64_t refusals;
    } families[2]; /* of ops: the sorts, and top-k */

    /* How much of the suite it met. A real case has a row of two keys or more, and an output. */
    uint64_t real_cases;
    uint64_t real_passes;
    uint64_t longest_pass;
    sb_pairs pairs;
    sb_coverage coverage; /* all zero unless the composed cases were offered */
    double keys_offered;
    double keys_met;
    const char *why_unsupported; /* of the first real case, or else of the first of all */

    double seconds; /* charged to its budget */
    uint64_t over_budget;
    const char *first_over_budget;
    uint64_t shared; /* failures that a baseline has too, which count as not run */
    double shared_seconds;
    uint64_t too_slow; /* cases that passed their deadline, as the kernel's speed said they would */
    const char *first_too_slow;
    uint64_t unguarded; /* cases that ran without their guard page */
    bool was_cut_short; /* so the counts leave out the cases that were still to come */
} sb_findings;

/* Someone who asks for empty cases alone needs no keys for a pass. */
static inline bool sb_has_grounds(const sb_findings *findings)
{
    return findings->real_cases > 0 ? findings->real_passes > 0 : findings->total.passed > 0;
}

sb_failure sb_failure_of(const sb_test *test, const sb_result *result);
/* Which of the checker's rules a wrong output breaks first is chance, and so is whether a stray
 * write crashes. Outputs that a trait would excuse are a kind of their own. */
bool sb_same_kind(const sb_failure *left, const sb_failure *right);

/* True for the kernel's first failure of this kind. */
bool sb_count_result(sb_findings *findings, const sb_test *test, const sb_result *result,
                     double seconds);
void sb_count_not_run(sb_findings *findings, const sb_test *test);
/*
 * To give up its class could hide a new fault there. So unless time is short, a shared setback
 * gives up only the class's tests of that op and dtype.
 */
void sb_count_shared(sb_findings *findings, const sb_test *test, const sb_result *result,
                     bool is_time_short);
/* Each crash or hang costs a new worker, so a class is given up after a few. */
bool sb_has_given_up(const sb_findings *findings, const sb_test *test);
/* Takes a guard page off the test once the kernel has met it too often, so that the rest is tried.
 */
void sb_drop_fatal_guards(sb_findings *findings, sb_test *test);
/* The search for a substitute is dear, so it thins out for ops that the kernel has never taken. */
bool sb_may_take_substitute(const sb_findings *findings, const sb_test *test);
/* From its speed so far. */
double sb_expected_seconds(const sb_findings *findings, double cost);

#endif
