/* The regression gate, stage by stage. docs/gate.md gives the method and its reasons. */
#ifndef SB_GATE_GATE_H
#define SB_GATE_GATE_H

#include "cli/command.h"
#include "gate/promises.h"
#include "plan/plan.h"
#include "plugins/runner.h"
#include "store/record.h"

/* One of the two things compared. */
typedef struct sb_contender {
    const char *name;
    sb_catalog *catalog;
    const sb_known_kernel *only_kernel; /* NULL for a build, whose kernels the config chooses */
    const char *glob;                   /* that named that kernel */
    const char *replay_flags; /* by which `verify` finds its kernels, quoted for a shell */
} sb_contender;

typedef enum sb_stage { SB_SCREEN, SB_DECIDE } sb_stage;

/* Both sides on one case, one straight after the other, each in a process of its own. */
typedef struct sb_pair {
    sb_stage stage;
    sb_side first;
    double median_ns[SB_SIDE_COUNT];
    double *samples[SB_SIDE_COUNT];
    size_t sample_count[SB_SIDE_COUNT];
    bool is_proven[SB_SIDE_COUNT]; /* every sample's output was */
} sb_pair;

/* How a side has done on a case so far. */
typedef struct sb_side_state {
    const sb_known_kernel *kernel; /* NULL, as is the backend, if this side cannot run it here */
    const sb_known_backend *backend;
    sb_outcome outcome;
    const char *message;
    sb_measurement measurement; /* the latest */
} sb_side_state;

typedef struct sb_comparison {
    sb_case subject;
    sb_side_state sides[SB_SIDE_COUNT];
    size_t deciding_pairs; /* at the first look; each later look doubles them */
    size_t most_pairs;     /* at the last look */
    size_t looks;          /* taken so far */
    /* The least over those looks of the p-value divided by the look's share of alpha. */
    double p_slower;
    double p_faster;
    sb_pair *pairs;
    size_t pair_count;
    bool is_settled; /* it needs no more pairs */
    bool is_extra;   /* a case from outside the sweep, which is not timed */
    sb_promises lost;
    sb_finding finding;
} sb_comparison;

typedef struct sb_gate_rules {
    double margin; /* or SB_DEVICE_MARGIN */
    double alpha;
    size_t screen_pairs;
    size_t deciding_pairs; /* 0 leaves it to the device */
    size_t most_pairs;     /* 0 leaves it to those */
    bool accepts_weaker;
    double verify_seconds; /* for all the kernels together; 0 leaves the verifier out */
    const char *failures_folder;
} sb_gate_rules;

typedef struct sb_gate {
    sb_gate_rules rules;
    bool is_self;
    sb_config config;
    sb_settings settings;
    sb_plan plan;
    sb_catalog installed;
    sb_catalog builds[SB_SIDE_COUNT];
    sb_contender contenders[SB_SIDE_COUNT];
    sb_comparison *comparisons; /* a case's kernels follow one another */
    size_t comparison_count;
    sb_strings remarks; /* for the report */
} sb_gate;

/* Reads --baseline, --candidate, --self, --plugin and --device. */
bool sb_load_contenders(sb_gate *gate, const sb_arguments *arguments, sb_error *error);
/* Joins the plan with the contenders, and refuses too few pairs ever to find a slowdown. */
bool sb_list_comparisons(sb_gate *gate, const sb_strings *device_selectors, sb_error *error);
void sb_gate_free(sb_gate *gate);

/* Takes the screen's or the next look's pairs for the unsettled comparisons, and settles those
 * where a side fails. */
bool sb_take_pairs(sb_gate *gate, sb_stage stage, sb_error *error);

/* Settles the comparisons that the screen shows to be the same. */
void sb_judge_screen(sb_gate *gate);
/* Judges the others on their deciding pairs alone. True if any is worth another look. */
bool sb_judge_suspects(sb_gate *gate);
/* How many deciding pairs the comparison has had by the end of that many looks. */
size_t sb_pairs_after(const sb_comparison *comparison, size_t looks);
/* Compares the traits that the two sides declared on each timed case. */
void sb_judge_sweep_promises(sb_gate *gate);
/* Fills in each finding's `detectable`, with more pairs for the cases that the screen settled. */
bool sb_estimate_sensitivity(sb_gate *gate, sb_error *error);

/* Adds a comparison for each fault and lost promise that only other cases show. */
bool sb_look_beyond_sweep(sb_gate *gate, sb_error *error);
/* Its parts, for the two kernels of `model`. They move the gate's comparisons. */
bool sb_survey_promises(sb_gate *gate, sb_comparison model, sb_error *error);
bool sb_verify_candidate(sb_gate *gate, sb_comparison model, double seconds, sb_error *error);
void sb_add_refusal(sb_gate *gate, const sb_comparison *model, const sb_case *subject,
                    const char *reason);
sb_comparison *sb_add_extra_comparison(sb_gate *gate, const sb_comparison *model,
                                       const sb_case *subject, sb_gate_verdict verdict);
/* The kinds of lost promise that the two kernels have a row for already. */
sb_promises sb_losses_shown(const sb_gate *gate, const sb_comparison *model);

/* Stores the verdicts and every sample, and finishes the run. */
bool sb_record_gate(const sb_gate *gate, sb_store *store, int64_t run_id, sb_error *error);

static inline bool sb_same_kernels(const sb_comparison *left, const sb_comparison *right)
{
    return left->sides[SB_BASELINE].kernel == right->sides[SB_BASELINE].kernel &&
           left->sides[SB_CANDIDATE].kernel == right->sides[SB_CANDIDATE].kernel;
}

/* A kernel owes its own earlier version every case, and a rival only those of the sweep. */
static inline bool sb_is_new_version(const sb_comparison *comparison)
{
    const sb_known_kernel *baseline = comparison->sides[SB_BASELINE].kernel;
    return baseline && baseline->name == comparison->sides[SB_CANDIDATE].kernel->name;
}

/* The candidate's side, unless only the baseline has the kernel. */
static inline const sb_side_state *sb_leading_side(const sb_comparison *comparison)
{
    return &comparison->sides[comparison->sides[SB_CANDIDATE].kernel ? SB_CANDIDATE : SB_BASELINE];
}

#endif
