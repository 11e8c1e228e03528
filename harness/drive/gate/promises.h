/* The ways in which one kernel can promise less than another, and so have less work to do. */
#ifndef SB_GATE_PROMISES_H
#define SB_GATE_PROMISES_H

#include "cases/case.h"
#include "gate/finding.h"

typedef enum sb_promise {
    SB_PROMISE_NANS,
    SB_PROMISE_ZEROS,
    SB_PROMISE_TIES,
    SB_PROMISE_SORTED,
    SB_PROMISE_VALUES,
    SB_PROMISE_INPUT,
    SB_PROMISE_ALIGNMENT,
    SB_PROMISE_NO_WAIT,
    SB_PROMISE_CAPTURE,
    SB_PROMISE_SUPPORT, /* to take the case at all, which traits do not show */
    SB_PROMISE_COUNT
} sb_promise;

/* A bit for each sb_promise. */
typedef uint32_t sb_promises;

/* Those that `theirs` makes and `ours` does not, of the ones that bear on the case. */
sb_promises sb_lost_promises(const sb_case *subject, const sb_traits *theirs,
                             const sb_traits *ours);
/* What `ours` declares in their place, such as "ties=any topk=unsorted". Interned. */
const char *sb_describe_lost(sb_promises lost, const sb_traits *ours);

/*
 * Notes on a timed finding where either side promises less. If the candidate does and that is not
 * accepted, the verdict is at best `weaker`. Gives what the candidate lost.
 */
sb_promises sb_judge_promises(const sb_case *subject, const sb_traits traits[SB_SIDE_COUNT],
                              bool accepts_weaker, sb_finding *finding);

#endif
