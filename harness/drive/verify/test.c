#include "verify/test.h"

#include "base/memory.h"
#include "base/names.h"
#include "base/sizes.h"
#include "plan/named_case.h"

#include <stdlib.h>
#include <string.h>

enum { REUSE_LAUNCHES = 5, CHANGING_LAUNCHES = 6, CAPTURED_LAUNCHES = 3 };
enum { WALK_LAUNCHES = 12, SPIKE_LAUNCHES = 770, MOST_REPEATS = 1000000 };

const char *const sb_class_names[SB_CLASS_COUNT] = {
    [SB_NAN_ORDER] = "nan-order",
    [SB_ZEROS_SUBNORMALS] = "zeros-subnormals",
    [SB_PADDING] = "padding",
    [SB_KEY_TRANSFORM] = "key-transform",
    [SB_TIES_AT_K] = "ties-at-k",
    [SB_LOST_PAYLOAD] = "lost-payload",
    [SB_DESCENDING_TIES] = "descending-ties",
    [SB_CANDIDATE_BUFFER] = "candidate-buffer",
    [SB_THREAD_QUEUE] = "thread-queue",
    [SB_TAILS_THRESHOLDS] = "tails-thresholds",
    [SB_EMPTY_INPUT] = "empty-input",
    [SB_LAUNCH_LIMITS] = "launch-limits",
    [SB_INDEX_WIDTH] = "index-width",
    [SB_SUBGROUP_SIZE] = "subgroup-size",
    [SB_RACES] = "races",
    [SB_STALE_STATE] = "stale-state",
    [SB_OUT_OF_BOUNDS] = "out-of-bounds",
    [SB_ALIGNMENT_OFFSETS] = "alignment-offsets",
    [SB_CRASH_HANG] = "crash-hang",
    [SB_OUTSIDE_TIMER] = "outside-timer",
    [SB_PATTERNS] = "patterns",
    [SB_COMPOSED] = "composed",
    [SB_LARGE_EXTENTS] = "large-extents",
    [SB_REAL_SHAPES] = "real-shapes",
    [SB_LONG_RUNS] = "long-runs",
    [SB_PADDED_CALLS] = "padded-calls",
    [SB_GRAPH_REPLAY] = "graph-replay",
    [SB_GIVEN_CASE] = "given-case",
};

typedef struct condition {
    const char *name;
    size_t field;
    enum { SWITCH, GUARD_PAGE, NUMBER } kind;
    sb_guard_page guard_page;
} condition;

/* In the order in which a name lists them. */
static const condition known_conditions[] = {
    {"misaligned", offsetof(sb_conditions, misaligned)},
    {"guard-before", offsetof(sb_conditions, guard_page), GUARD_PAGE, SB_GUARD_PAGE_BEFORE},
    {"guard-after", offsetof(sb_conditions, guard_page), GUARD_PAGE, SB_GUARD_PAGE_AFTER},
    {"read-only", offsetof(sb_conditions, is_read_only)},
    {"reuse", offsetof(sb_conditions, reuses)},
    {"changing", offsetof(sb_conditions, changes)},
    {"walk", offsetof(sb_conditions, walk), NUMBER},
    {"spikes", offsetof(sb_conditions, spikes)},
    {"captured", offsetof(sb_conditions, is_captured)},
    {"timed", offsetof(sb_conditions, is_timed)},
    {"repeats", offsetof(sb_conditions, repeats), NUMBER},
    {"subgroup", offsetof(sb_conditions, subgroup_size), NUMBER},
};
_Static_assert(SB_COUNT(known_conditions) == SB_CONDITIONS, "the header must count them");

uint32_t sb_condition_value(const sb_conditions *conditions, size_t which)
{
    const condition *known = &known_conditions[which];
    const void *field = (const char *)conditions + known->field;
    if (known->kind == GUARD_PAGE)
        return conditions->guard_page == known->guard_page;
    return known->kind == SWITCH ? *(const bool *)field : *(const uint32_t *)field;
}

void sb_set_condition(sb_conditions *conditions, size_t which, uint32_t value)
{
    const condition *known = &known_conditions[which];
    void *field = (char *)conditions + known->field;
    if (known->kind == GUARD_PAGE)
        conditions->guard_page = value ? known->guard_page : SB_GUARD_PAGE_NONE;
    else if (known->kind == SWITCH)
        *(bool *)field = value;
    else
        *(uint32_t *)field = value;
}

sb_case_name sb_name_test(const sb_test *test)
{
    sb_case_name name = sb_name_case(&test->subject);
    for (size_t i = 0; i < SB_CONDITIONS; i++) {
        const uint32_t value = sb_condition_value(&test->conditions, i);
        if (value)
            SB_ADD_TEXT(name.text, " +%s", known_conditions[i].name);
        if (value && known_conditions[i].kind == NUMBER)
            SB_ADD_TEXT(name.text, "=%u", value);
    }
    return name;
}

uint32_t sb_launches_of(const sb_conditions *conditions)
{
    const uint32_t least = conditions->reuses        ? REUSE_LAUNCHES
                           : conditions->is_captured ? CAPTURED_LAUNCHES
                                                     : 1;
    const uint32_t usual = conditions->changes  ? CHANGING_LAUNCHES
                           : conditions->walk   ? WALK_LAUNCHES
                           : conditions->spikes ? SPIKE_LAUNCHES
                                                : least;
    return conditions->repeats ? SB_MAX(conditions->repeats, conditions->spikes ? usual : least)
                               : usual;
}

sb_trial sb_trial_of(const sb_test *test)
{
    const sb_conditions *conditions = &test->conditions;
    const bool needs_own_pages = conditions->is_read_only && !conditions->guard_page;
    return (sb_trial){
        .subject = test->subject,
        .settings.seed = test->seed,
        .placement = {conditions->misaligned,
                      needs_own_pages ? SB_GUARD_PAGE_APART : conditions->guard_page},
        .stress = {.launches = sb_launches_of(conditions),
                   .reuses = conditions->reuses,
                   .changes = conditions->changes,
                   .spikes = conditions->spikes,
                   .walk = conditions->walk,
                   .is_read_only = conditions->is_read_only,
                   .is_captured = conditions->is_captured,
                   .is_timed = conditions->is_timed},
        .leeway = test->leeway,
    };
}

double sb_test_cost(const sb_test *test)
{
    /* Setting up and checking a launch takes about as long as this many keys. */
    const double fixed_items = 4000;
    return (fixed_items + (double)test->subject.items) *
           (sb_launches_of(&test->conditions) + 7 * test->conditions.is_timed);
}

static bool parse_condition(char *word, sb_conditions *conditions, sb_error *error)
{
    const char *names[SB_CONDITIONS + 1] = {0};
    for (size_t i = 0; i < SB_CONDITIONS; i++)
        names[i] = known_conditions[i].name;
    size_t chosen = 0;
    uint64_t number = 1;
    if (!sb_choose(strsep(&word, "="), names, "condition", &chosen, error))
        return false;
    if (known_conditions[chosen].kind == NUMBER &&
        (!word || !sb_parse_size(word, &number, error) || number > MOST_REPEATS))
        return sb_reject(error, "write +%s=N, with N up to %d", names[chosen], MOST_REPEATS);

    const sb_guard_page earlier = conditions->guard_page;
    sb_set_condition(conditions, chosen, (uint32_t)number);
    if ((earlier && earlier != conditions->guard_page) ||
        (conditions->misaligned && conditions->guard_page == SB_GUARD_PAGE_AFTER))
        return sb_reject(error, "+guard-after fixes where a buffer starts, so it cannot go with "
                                "+guard-before or +misaligned");
    return conditions->reuses + conditions->changes + conditions->spikes + (conditions->walk > 0) <=
               1 ||
           sb_reject(error, "no two of +reuse, +changing, +walk and +spikes can go together");
}

static bool cut_conditions(char *text, sb_conditions *conditions, sb_error *error)
{
    for (char *space; (space = strrchr(sb_trim(text), ' ')) && space[1] == '+'; *space = '\0') {
        if (!parse_condition(space + 2, conditions, error))
            return false;
    }
    return true;
}

bool sb_parse_test(const char *name, sb_test *test, sb_error *error)
{
    char *text = sb_format("%s", name);
    *test = (sb_test){SB_GIVEN_CASE};
    const bool ok = cut_conditions(text, &test->conditions, error) &&
                    sb_parse_case(text, &test->subject, error);
    free(text);
    return ok;
}
