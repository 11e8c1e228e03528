/* A strategy is what tells one portable kernel from another: it is the table's `data`. */
#ifndef SORTBENCH_PORTABLE_STRATEGIES_H
#define SORTBENCH_PORTABLE_STRATEGIES_H

#include "plan.h"

typedef struct portable_strategy {
    /* Why it cannot take a problem, or NULL. May itself be NULL. */
    const char *(*refusal)(const sb_problem *problem);
    void (*plan)(portable_plan *plan, const portable_step *job, const sb_problem *problem);
} portable_strategy;

/* The hooks that all share. */
sb_status portable_open(sb_call *call, sb_message *message);
sb_status portable_supports(sb_call *call, sb_message *message);
sb_status portable_scratch_bytes(const sb_call *call, uint64_t *bytes, sb_message *message);
sb_status portable_prepare(sb_call *call, sb_message *message);
sb_status portable_enqueue(const sb_call *call, sb_message *message);
void portable_release(sb_call *call);
void portable_close(sb_call *call);

#endif
