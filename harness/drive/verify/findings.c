#include "verify/findings.h"

#include "base/memory.h"

/* A class is given up at its share of setbacks. The composed class is as large as all the rest. */
enum { MOST_SETBACKS = 3, MOST_COMPOSED_SETBACKS = 12 };

sb_failure sb_failure_of(const sb_test *test, const sb_result *result)
{
    return (sb_failure){*test, result->outcome, result->measurement.fault,
                        sb_intern(result->message.text), result->measurement.clues};
}

static bool is_stray(const sb_failure *failure)
{
    return failure->outcome == SB_OUTCOME_CRASH || failure->fault == SB_FAULT_BOUNDS ||
           failure->fault == SB_FAULT_INPUT;
}

static bool share_excuse(uint32_t left, uint32_t right)
{
    return left == right || (sb_leading_excuses(left) & sb_leading_excuses(right));
}

bool sb_same_kind(const sb_failure *left, const sb_failure *right)
{
    if (is_stray(left) && is_stray(right))
        return true;
    return left->outcome == right->outcome &&
           SB_MAX(left->fault, SB_FAULT_KEYS) == SB_MAX(right->fault, SB_FAULT_KEYS) &&
           share_excuse(left->clues.excuses, right->clues.excuses);
}

uint32_t sb_remedy_of(const sb_cause *cause)
{
    return cause->excuses & -cause->excuses & ~(1U << SB_EXCUSE_SEVERAL);
}

/* Whether one example will do for both. Composed cases aim at nothing, so they need more. */
static bool may_stand_for(const sb_cause *cause, const sb_failure *failure)
{
    const sb_test *example = &cause->example.test;
    const sb_test *test = &failure->test;
    if (cause->excuses)
        return share_excuse(cause->excuses, failure->clues.excuses);
    return example->class == test->class && cause->example.outcome == failure->outcome &&
           cause->example.clues.is_unwritten == failure->clues.is_unwritten &&
           (!sb_is_composed(test->class) || example->leeway.ops == test->leeway.ops);
}

static bool add_failure(sb_findings *findings, const sb_test *test, const sb_result *result)
{
    const sb_failure failure = {*test, result->outcome, result->measurement.fault,
                                .clues = result->measurement.clues};
    bool is_first = true;
    for (size_t i = 0; i < findings->cause_count; i++) {
        sb_cause *cause = &findings->causes[i];
        if (!sb_same_kind(&cause->example, &failure))
            continue;
        is_first = false;
        if (may_stand_for(cause, &failure)) {
            cause->count++;
            cause->classes |= 1U << test->class;
            cause->excuses &= failure.clues.excuses;
            return false;
        }
    }
    SB_APPEND(findings->causes, findings->cause_count,
              (sb_cause){sb_failure_of(test, result), 1, 1U << test->class,
                         .has_crashes = failure.outcome == SB_OUTCOME_CRASH ||
                                        failure.outcome == SB_OUTCOME_HANG,
                         .excuses = failure.clues.excuses});
    return is_first;
}

static void count_outcome(sb_counts *counts, sb_outcome outcome)
{
    counts->passed += outcome == SB_OUTCOME_OK;
    counts->unsupported += outcome == SB_OUTCOME_UNSUPPORTED;
    counts->failed += sb_is_kernel_failure(outcome);
}

static bool is_real(const sb_case *subject)
{
    /* The gaps round ragged rows take a few keys. */
    return sb_output_items(subject) > 0 && subject->n >= (subject->segments.name ? 8 : 2);
}

static void count_offer(sb_findings *findings, const sb_test *test)
{
    findings->real_cases += is_real(&test->subject);
    findings->keys_offered += (double)test->subject.items;
}

static void count_reach(sb_findings *findings, const sb_test *test, const sb_result *result)
{
    const sb_case *subject = &test->subject;
    count_offer(findings, test);
    findings->families[sb_selects(subject->op)].takes_some |=
        result->outcome != SB_OUTCOME_UNSUPPORTED;
    findings->families[sb_selects(subject->op)].refusals +=
        result->outcome == SB_OUTCOME_UNSUPPORTED;
    if (result->outcome != SB_OUTCOME_UNSUPPORTED)
        sb_add_pairs(&findings->pairs, test);
    if (result->outcome != SB_OUTCOME_UNSUPPORTED)
        findings->keys_met += (double)subject->items;
    else if (!findings->why_unsupported || (is_real(subject) && findings->real_cases == 1))
        findings->why_unsupported = sb_intern(result->message.text);
    if (result->outcome != SB_OUTCOME_OK || sb_output_items(subject) == 0)
        return;
    findings->real_passes += result->measurement.longest_row >= 2;
    findings->longest_pass = SB_MAX(findings->longest_pass, result->measurement.longest_row);
}

bool sb_may_take_substitute(const sb_findings *findings, const sb_test *test)
{
    enum { FIRST_SEARCHES = 200, THINNING = 16, MOST_THINNED_ITEMS = 1 << 16 };
    const bool selects = sb_selects(test->subject.op);
    const uint64_t refusals = findings->families[selects].refusals;
    return findings->families[selects].takes_some || refusals < FIRST_SEARCHES ||
           refusals % THINNING == 0 || test->subject.items > MOST_THINNED_ITEMS;
}

static bool is_setback(const sb_result *result)
{
    return result->outcome != SB_OUTCOME_WRONG || result->measurement.fault == SB_FAULT_BOUNDS;
}

/* False unless a guard page may be to blame. */
static bool count_guard_setback(sb_findings *findings, const sb_test *test, const sb_result *result)
{
    const sb_conditions *conditions = &test->conditions;
    if (result->outcome != SB_OUTCOME_CRASH ||
        !(conditions->guard_page || conditions->is_read_only))
        return false;
    findings
        ->guard_setbacks[conditions->is_read_only ? SB_GUARD_PAGE_APART : conditions->guard_page]++;
    return true;
}

void sb_drop_fatal_guards(sb_findings *findings, sb_test *test)
{
    sb_conditions *conditions = &test->conditions;
    const bool drops_page = findings->guard_setbacks[conditions->guard_page] >= MOST_SETBACKS;
    const bool drops_protection =
        conditions->is_read_only && findings->guard_setbacks[SB_GUARD_PAGE_APART] >= MOST_SETBACKS;
    if (test->class == SB_GIVEN_CASE || (!drops_page && !drops_protection))
        return;
    conditions->guard_page = drops_page ? SB_GUARD_PAGE_NONE : conditions->guard_page;
    conditions->is_read_only &= !drops_protection;
    findings->unguarded++;
}

static void count_speed(sb_findings *findings, const sb_test *test, double seconds)
{
    const double fading = 0.9;
    findings->slowest_pass = SB_MAX(findings->slowest_pass, seconds);
    /* The first may have compiled for long. */
    if (findings->total.passed < 50)
        return;
    findings->recent_seconds = fading * findings->recent_seconds + seconds;
    findings->recent_cost = fading * findings->recent_cost + sb_test_cost(test);
}

double sb_expected_seconds(const sb_findings *findings, double cost)
{
    /* One short case says too little about a long one. */
    return cost * findings->recent_seconds / SB_MAX(findings->recent_cost, cost / 16);
}

static void count_setback(sb_findings *findings, const sb_test *test, const sb_result *result)
{
    const bool is_hang = result->outcome == SB_OUTCOME_HANG;
    if (is_setback(result) && !count_guard_setback(findings, test, result))
        findings->of[test->class].setbacks += is_hang ? MOST_SETBACKS : 1;
    findings->has_hung |= is_hang;
}

void sb_count_not_run(sb_findings *findings, const sb_test *test)
{
    count_offer(findings, test);
    findings->of[test->class].counts.not_run++;
    findings->total.not_run++;
}

void sb_count_shared(sb_findings *findings, const sb_test *test, const sb_result *result,
                     bool is_time_short)
{
    sb_count_not_run(findings, test);
    if (is_time_short)
        count_setback(findings, test, result);
    else if (is_setback(result) && !count_guard_setback(findings, test, result))
        findings->of[test->class].shared_setbacks[test->subject.dtype] |= 1U << test->subject.op;
    findings->has_hung |= result->outcome == SB_OUTCOME_HANG;
    findings->shared++;
}

bool sb_count_result(sb_findings *findings, const sb_test *test, const sb_result *result,
                     double seconds)
{
    const sb_outcome outcome = result->outcome;
    sb_class_findings *class = &findings->of[test->class];
    count_outcome(&findings->total, outcome);
    count_outcome(&class->counts, outcome);
    count_reach(findings, test, result);
    class->seconds += seconds;
    findings->seconds += seconds;
    if (outcome == SB_OUTCOME_OK)
        count_speed(findings, test, seconds);
    if (outcome == SB_OUTCOME_UNSUPPORTED && !class->why_unsupported)
        class->why_unsupported = sb_intern(result->message.text);
    if (!sb_is_kernel_failure(outcome))
        return false;

    count_setback(findings, test, result);
    if ((outcome == SB_OUTCOME_CRASH || outcome == SB_OUTCOME_HANG) && test->class != SB_CRASH_HANG)
        findings->of[SB_CRASH_HANG].counts.failed++;
    return add_failure(findings, test, result);
}

bool sb_has_given_up(const sb_findings *findings, const sb_test *test)
{
    const sb_class_findings *class = &findings->of[test->class];
    return class->setbacks >=
               (sb_is_composed(test->class) ? MOST_COMPOSED_SETBACKS : MOST_SETBACKS) ||
           (class->shared_setbacks[test->subject.dtype] >> test->subject.op & 1);
}
