/* What a comparison of two sides says about one case. */
#ifndef SB_GATE_FINDING_H
#define SB_GATE_FINDING_H

#include "base/error.h"
#include "results/result.h"

typedef enum sb_side { SB_BASELINE, SB_CANDIDATE, SB_SIDE_COUNT } sb_side;

extern const char *const sb_side_names[SB_SIDE_COUNT];

/* From the most serious. */
typedef enum sb_gate_verdict {
    SB_GATE_WRONG,
    SB_GATE_CRASHED, /* or hung, or returned an error */
    SB_GATE_MISSING, /* only the baseline runs the case */
    SB_GATE_WEAKER,  /* the candidate promises less */
    SB_GATE_SLOWER,
    SB_GATE_INCONCLUSIVE,
    SB_GATE_FASTER,
    SB_GATE_SAME,
    SB_GATE_FIXED,   /* the baseline failed, and the candidate is right */
    SB_GATE_NEW,     /* only the candidate runs the case */
    SB_GATE_SKIPPED, /* neither does */
    SB_GATE_VERDICT_COUNT
} sb_gate_verdict;

extern const char *const sb_gate_verdict_names[SB_GATE_VERDICT_COUNT];

static inline bool sb_compares_times(sb_gate_verdict verdict)
{
    return verdict >= SB_GATE_SLOWER && verdict <= SB_GATE_SAME;
}

/* Strings are interned. A figure that is not known is NAN. */
typedef struct sb_finding {
    const char *case_name;
    const char *kernel;
    const char *message;
    const char *details; /* lines that show a fault and how to replay it, or NULL */
    sb_gate_verdict verdict;
    bool promises_less; /* the candidate does, whatever the verdict */
    bool may_be_slower; /* inconclusive, with evidence of a slowdown or with no time at all */
    size_t pairs;
    double margin;
    double nanoseconds[SB_SIDE_COUNT];
    double ratio; /* the candidate's time over the baseline's */
    double ratio_low;
    double ratio_high;
    double p_value;    /* of being slower by more than the margin, corrected */
    double detectable; /* the smallest slowdown that would be caught 9 times in 10 */
} sb_finding;

/* Inconclusive, with no figures. */
sb_finding sb_open_finding(const char *case_name, const char *kernel, double margin);

/* Adds to its message. */
SB_PRINTF(2) void sb_note_on_finding(sb_finding *finding, const char *format, ...);

/* For a case whose outputs were right, and whose device gave no time. */
void sb_leave_untimed(sb_finding *finding);

/* Notes it if the sides used different numbers of host threads. 0 is unknown. */
void sb_note_threads(uint32_t baseline, uint32_t candidate, sb_finding *finding);

/* Gives the verdict and message if either side has no time. False if both have one. */
bool sb_judge_outcomes(const sb_outcome outcomes[SB_SIDE_COUNT],
                       const char *const messages[SB_SIDE_COUNT], sb_finding *finding);

#endif
