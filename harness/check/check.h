/* Proves an output right or wrong: exactly, in O(n), on all cores, and without sorting. */
#ifndef SB_CHECK_CHECK_H
#define SB_CHECK_CHECK_H

#include "base/error.h"

#include <sortbench/plugin.h>

/* A problem's arrays in host memory. */
typedef struct sb_answer {
    const sb_problem *problem;
    const int64_t *offsets;
    const void *keys;
    const void *out_keys;
    const void *out_values; /* the payload or the indices */
} sb_answer;

typedef enum sb_fault {
    SB_FAULT_NONE,
    SB_FAULT_INDEX,     /* an index or payload from outside its row, or bad padding */
    SB_FAULT_MISMATCH,  /* a key that is not the one its index points at */
    SB_FAULT_REPEAT,    /* an index or payload given twice */
    SB_FAULT_ORDER,     /* keys out of order */
    SB_FAULT_TIE,       /* equal keys out of input order */
    SB_FAULT_SELECTION, /* top-k left out a better key */
    SB_FAULT_KEYS,      /* a sort lost or invented a key */
    SB_FAULT_BOUNDS,    /* a write outside the outputs */
    SB_FAULT_INPUT,     /* the input was changed */
    SB_FAULT_TIME       /* work that the timer did not see */
} sb_fault;

typedef struct sb_verdict {
    sb_fault fault;
    uint64_t lane;
    char text[512];
} sb_verdict;

/* Sets the verdict, and is false. */
SB_PRINTF(3) bool sb_wrong(sb_verdict *verdict, sb_fault fault, const char *format, ...);

/* Judges by the traits' rules. Of several wrong lanes, the verdict is about the first. */
bool sb_check(const sb_answer *answer, const sb_traits *traits, sb_verdict *verdict);

/* The most working memory that sb_check takes. */
uint64_t sb_check_bytes(const sb_problem *problem);

#endif
