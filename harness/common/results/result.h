/* What became of one kernel on one case. */
#ifndef SB_RESULTS_RESULT_H
#define SB_RESULTS_RESULT_H

#include "base/error.h"
#include "cases/segment.h"
#include "stats/summary.h"

#include <sortbench/plugin.h>

typedef enum sb_outcome {
    SB_OUTCOME_OK,
    SB_OUTCOME_WRONG,
    SB_OUTCOME_CRASH,
    SB_OUTCOME_HANG,
    SB_OUTCOME_ERROR,
    SB_OUTCOME_UNSUPPORTED,
    SB_OUTCOME_COUNT
} sb_outcome;

/* As the store's `status` column has them. */
extern const char *const sb_outcome_names[SB_OUTCOME_COUNT];

/* SB_OUTCOME_COUNT for NULL or any other text. */
sb_outcome sb_outcome_named(const char *status);

static inline bool sb_is_kernel_failure(sb_outcome outcome)
{
    return outcome != SB_OUTCOME_OK && outcome != SB_OUTCOME_UNSUPPORTED;
}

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

typedef struct sb_clues {
    uint32_t excuses;  /* a bit for each sb_excuse */
    bool is_unwritten; /* part of the wrong row's output still holds what was put there before */
} sb_clues;

/* In bytes a second. A copy counts the bytes that it reads and those that it writes. */
typedef struct sb_roof {
    double read;
    double copy;
} sb_roof;

typedef struct sb_measurement {
    sb_fault fault;
    sb_clues clues;
    uint64_t longest_row;
    sb_traits traits; /* as the kernel declared them for this case */
    uint32_t threads;
    sb_traffic traffic;
    uint64_t scratch_bytes;
    double upload_ns;
    double download_ns;
    double host_ns; /* the median time that the host spent in `enqueue` */
    sb_summary summary;
    uint64_t sample_count; /* 0 for a right result if the device's timer failed */
    uint64_t proven_count; /* the samples whose output was proven right */
} sb_measurement;

typedef struct sb_result {
    sb_outcome outcome;
    sb_message message;         /* the cause of a failure, or notes on a right result */
    sb_measurement measurement; /* zero after a crash or hang */
    double *samples;            /* in nanoseconds, as taken; the caller frees them */
} sb_result;

SB_PRINTF(2) void sb_add_note(sb_message *notes, const char *format, ...);

#endif
