/* Shares the segments among the cores: short ones go to one thread each, long ones to all. */
#include "checker/check.h"

#include "base/memory.h"
#include "checker/multiset.h"
#include "checker/segment_check.h"

#include <inttypes.h>
#include <omp.h>

/* Below this many keys, waking the other threads costs more than they save. */
enum { LEAST_PARALLEL_ITEMS = 1 << 14, LEAST_SHARED_SEGMENT = 1 << 15 };

bool sb_wrong(sb_verdict *verdict, sb_fault fault, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    verdict->fault = fault;
    vsnprintf(verdict->text, sizeof verdict->text, format, arguments);
    va_end(arguments);
    return false;
}

uint64_t sb_check_bytes(const sb_problem *problem)
{
    if (!sb_has_values(problem->op))
        return sb_same_keys_bytes(problem->items, problem->key_bytes);
    return problem->items / 8;
}

static void check_segment_and_keep_first(const sb_judge *judge, uint64_t number, sb_segment segment,
                                         bool in_parallel, sb_verdict *first)
{
    sb_verdict verdict;
    if (sb_check_segment(judge, segment, in_parallel, &verdict))
        return;
    verdict.segment = number;
#pragma omp critical
    if (first->fault == SB_FAULT_NONE || number < first->segment)
        *first = verdict;
}

static void check_segments(const sb_judge *judge, sb_verdict *verdict)
{
    const sb_problem *problem = judge->answer.problem;
    const uint64_t segments = sb_segment_count(problem);
    const uint64_t threads = (uint64_t)omp_get_max_threads();
    /* A segment past this would leave the other threads waiting, and need too large a table. */
    const uint64_t long_segment =
        SB_MAX(LEAST_SHARED_SEGMENT, SB_MIN(problem->items / (32 * threads), 1 << 20));

#pragma omp parallel for schedule(                                                                 \
    dynamic,                                                                                       \
    1 + segments / (64 * threads)) if (problem->items > LEAST_PARALLEL_ITEMS && segments > 1)
    for (uint64_t number = 0; number < segments; number++) {
        const sb_segment segment = sb_segment_at(problem, judge->answer.offsets, number);
        if (segment.length <= long_segment)
            check_segment_and_keep_first(judge, number, segment, false, verdict);
    }
    for (uint64_t number = 0; problem->n > long_segment && number < segments; number++) {
        const sb_segment segment = sb_segment_at(problem, judge->answer.offsets, number);
        if (segment.length > long_segment)
            check_segment_and_keep_first(judge, number, segment, true, verdict);
    }
}

static void name_the_segment(const sb_problem *problem, sb_verdict *verdict)
{
    const sb_verdict plain = *verdict;
    if (problem->inner > 1)
        sb_wrong(verdict, plain.fault, "row %" PRIu64 ", column %" PRIu64 ": %s",
                 plain.segment / problem->inner, plain.segment % problem->inner, plain.text);
    else if (problem->rows > 1)
        sb_wrong(verdict, plain.fault, "row %" PRIu64 ": %s", plain.segment, plain.text);
}

bool sb_check(const sb_answer *answer, const sb_traits *traits, sb_verdict *verdict)
{
    const sb_problem *problem = answer->problem;
    const bool has_indices = sb_has_values(problem->op);
    sb_judge judge = {
        .answer = *answer,
        .order = sb_order_of(problem, traits),
        .must_be_sorted =
            !sb_selects(problem->op) || (problem->sorted && !(traits->flags & SB_TOPK_UNSORTED)),
        .must_be_stable = has_indices && traits->tie_rule == SB_TIES_STABLE,
        .has_stable_bare_keys = sb_has_bit_range(problem) && traits->tie_rule == SB_TIES_STABLE,
    };
    if (sb_is_judged_on_indices(problem, traits))
        judge.answer.out_keys = NULL;

    *verdict = (sb_verdict){SB_FAULT_NONE};
    check_segments(&judge, verdict);
    if (verdict->fault == SB_FAULT_NONE)
        return true;
    name_the_segment(problem, verdict);
    return false;
}
