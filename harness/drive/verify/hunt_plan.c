/* Which tests a hunt wants, and which of its kernels each is for. */
#include "verify/hunt.h"

#include "axes/axes.h"
#include "base/memory.h"
#include "base/names.h"

#include <fnmatch.h>
#include <string.h>

bool sb_filter_matches(const char *glob, const sb_test *test)
{
    return sb_same_name(glob, sb_class_names[test->class]) ||
           (strpbrk(glob, "*?") && fnmatch(glob, sb_name_test(test).text, FNM_CASEFOLD) == 0);
}

bool sb_passes_filters(const sb_hunt *hunt, const sb_test *test)
{
    bool matches = hunt->filters.count == 0;
    for (size_t i = 0; !matches && i < hunt->filters.count; i++)
        matches = sb_filter_matches(hunt->filters.items[i], test);
    return matches;
}

bool sb_reclass_if_unpadded(sb_test *test)
{
    if (test->class != SB_PADDED_CALLS ||
        sb_lacking_capability(&test->subject, ~(uint64_t)SB_PADDING_CAPABILITIES))
        return false;
    test->class = SB_COMPOSED;
    return true;
}

static bool is_wanted(const sb_hunt *hunt, const sb_test *test)
{
    return sb_passes_filters(hunt, test) &&
           (hunt->shard.count == 1 ||
            sb_digest_text(test->seed, sb_name_test(test).text) % hunt->shard.count ==
                hunt->shard.index);
}

uint64_t sb_padding_of(const sb_findings *findings)
{
    return findings->kernel->offered.capabilities & SB_PADDING_CAPABILITIES;
}

static bool is_capturable(const sb_findings *findings)
{
    return findings->kernel->offered.traits.flags & SB_CAPTURABLE;
}

bool sb_applies_to(const sb_test *test, const sb_findings *findings)
{
    const uint64_t *next = findings->thresholds;
    while (*next && *next != test->threshold)
        next++;
    return *next == test->threshold &&
           (test->class != SB_GRAPH_REPLAY || is_capturable(findings)) &&
           !(test->has_stand_in && (sb_padding_of(findings) & SB_TAKES_LENGTHS)) &&
           (!test->capabilities || test->capabilities == sb_padding_of(findings));
}

static bool applies_to_any(const sb_hunt *hunt, size_t backend, const sb_test *test)
{
    for (size_t i = 0; i < hunt->kernel_count; i++) {
        if (hunt->findings[i].kernel->backend == backend && sb_applies_to(test, &hunt->findings[i]))
            return true;
    }
    return false;
}

sb_coverage sb_coverage_of_plan(const sb_hunt *hunt, size_t backend, const sb_suite *suite)
{
    sb_pairs pairs = {0};
    uint64_t capabilities = 0;
    for (size_t i = 0; i < suite->count; i++)
        sb_add_pairs(&pairs, &suite->tests[i]);
    for (size_t i = 0; i < hunt->kernel_count; i++)
        capabilities |=
            hunt->findings[i].kernel->backend == backend ? sb_padding_of(&hunt->findings[i]) : 0;
    return sb_measure_coverage(&pairs, suite->device, hunt->depth, capabilities);
}

static bool may_want_covers(const sb_hunt *hunt)
{
    bool may = hunt->filters.count == 0 || hunt->focus_count > 0;
    for (size_t i = 0; i < hunt->filters.count; i++) {
        const char *glob = hunt->filters.items[i];
        may = may || strpbrk(glob, "*?");
        for (sb_class class = 0; class < SB_CLASS_COUNT; class ++)
            may = may || (sb_is_composed(class) && sb_same_name(glob, sb_class_names[class]));
    }
    return may;
}

sb_suite sb_plan_hunt(const sb_hunt *hunt, size_t backend, uint64_t seed)
{
    sb_suite suite = {hunt->depth, seed, sb_chosen_device(&hunt->catalog.backends[backend]),
                      .skips_covers = !may_want_covers(hunt)};
    const bool wants_suite = hunt->given_count == 0 || hunt->filters.count > 0;
    if (wants_suite)
        sb_add_suite_tests(&suite, 0);
    for (size_t i = 0; wants_suite && i < hunt->kernel_count; i++) {
        const sb_known_kernel *kernel = hunt->findings[i].kernel;
        for (const uint64_t *next = hunt->findings[i].thresholds;
             kernel->backend == backend && *next; next++)
            sb_add_suite_tests(&suite, *next);
    }

    for (size_t i = 0; wants_suite && i < hunt->kernel_count; i++) {
        const uint64_t capabilities = sb_padding_of(&hunt->findings[i]);
        bool is_new = capabilities && hunt->findings[i].kernel->backend == backend;
        for (size_t earlier = 0; earlier < i; earlier++)
            is_new &= sb_padding_of(&hunt->findings[earlier]) != capabilities ||
                      hunt->findings[earlier].kernel->backend != backend;
        if (is_new) {
            sb_add_padded_copies(&suite, capabilities);
            sb_add_padded_tests(&suite, capabilities);
        }
    }
    sb_add_focused_tests(&suite, hunt->focus, hunt->focus_count);
    bool wants_captures = false;
    for (size_t i = 0; i < hunt->kernel_count; i++)
        wants_captures |=
            hunt->findings[i].kernel->backend == backend && is_capturable(&hunt->findings[i]);
    if (wants_suite && wants_captures)
        sb_add_captured_tests(&suite);

    size_t kept = 0;
    for (size_t i = 0; i < suite.count; i++) {
        sb_reclass_if_unpadded(&suite.tests[i]);
        if (applies_to_any(hunt, backend, &suite.tests[i]) && is_wanted(hunt, &suite.tests[i]))
            suite.tests[kept++] = suite.tests[i];
    }
    suite.count = kept;
    for (size_t i = 0; i < hunt->given_count; i++) {
        SB_APPEND(suite.tests, suite.count, hunt->given[i]);
        suite.tests[suite.count - 1].seed = seed;
    }
    sb_order_suite(&suite);
    return suite;
}

bool sb_hunts_on(const sb_hunt *hunt, size_t backend)
{
    for (size_t i = 0; i < hunt->kernel_count; i++) {
        if (hunt->findings[i].kernel->backend == backend)
            return true;
    }
    return false;
}

bool sb_ask_for_thresholds(sb_hunt *hunt, size_t backend, sb_runner *runner, sb_error *error)
{
    for (size_t i = 0; i < hunt->kernel_count; i++) {
        sb_findings *findings = &hunt->findings[i];
        if (findings->kernel->backend == backend &&
            !sb_runner_thresholds(runner, findings->kernel, findings->thresholds, error))
            return false;
    }
    return true;
}
