/* A test is a case and the conditions that it runs under. Its name and seed are enough to replay
 * it. */
#ifndef SB_VERIFY_TEST_H
#define SB_VERIFY_TEST_H

#include "verify/classes.h"
#include "worker/protocol.h"

/* Those that sb_stress has too are explained there. */
typedef struct sb_conditions {
    bool misaligned;
    bool reuses;
    bool is_timed;
    uint32_t repeats;       /* 0 for a single launch */
    uint32_t subgroup_size; /* 0 for the device's own */
    bool changes;
    bool is_read_only;
    sb_guard_page guard_page;
    bool is_captured;
    bool spikes;
    uint32_t walk;
} sb_conditions;

#define SB_PADDING_CAPABILITIES                                                                    \
    (SB_TAKES_LENGTHS | SB_TAKES_STARTS | SB_TAKES_STRIDE | SB_TAKES_OUT_STRIDE |                  \
     SB_TAKES_BIT_RANGE)

/* Each level holds all of the one before. */
typedef enum sb_depth { SB_QUICK, SB_FULL, SB_HUGE } sb_depth;

typedef struct sb_test {
    sb_class class;
    sb_case subject;
    uint64_t seed;
    sb_conditions conditions;
    sb_leeway leeway;
    uint64_t threshold;    /* if set, the test is only for kernels that declare it */
    uint64_t capabilities; /* if set, it is only for kernels with just these, of those above */
    double delay;          /* it runs as late as if it cost this much more */
    sb_depth depth;        /* the level that added it */
    bool has_stand_in;     /* a kernel that takes lengths gets a padded copy in its place */
} sb_test;

/* The case's name, then its conditions: "sort u32 3x1001 asc uniform +misaligned +repeats=8". */
sb_case_name sb_name_test(const sb_test *test);
/* Reads such a name back. It leaves the seed 0. */
bool sb_parse_test(const char *name, sb_test *test, sb_error *error);

/* Whether a file says where its rows lie, so that its shape cannot change. */
static inline bool sb_has_row_files(const sb_case *subject)
{
    return subject->segments.path || subject->lengths.path || subject->starts.path;
}

/* The conditions by number. A value is 0 where the condition is absent. */
enum { SB_CONDITIONS = 12 };
uint32_t sb_condition_value(const sb_conditions *conditions, size_t which);
void sb_set_condition(sb_conditions *conditions, size_t which, uint32_t value);
uint32_t sb_launches_of(const sb_conditions *conditions);

static inline uint32_t sb_draw_walk(uint64_t *state)
{
    return 1 + (uint32_t)sb_draw_below(999999, state);
}

sb_trial sb_trial_of(const sb_test *test);
/* A guess at how long it takes, in keys. */
double sb_test_cost(const sb_test *test);

#endif
