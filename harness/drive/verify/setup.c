#include "verify/setup.h"

#include "base/files.h"
#include "base/memory.h"
#include "base/names.h"
#include "base/sizes.h"
#include "plugins/choose.h"
#include "run/schedule.h"
#include "verify/report.h"

#include <stdlib.h>
#include <string.h>

static bool read_case(const char *text, sb_hunt *hunt, sb_error *error)
{
    const bool is_glob = strpbrk(text, "*?") && !strstr(text, " input=");
    /* What looks like a glob may be a name with a * or ? in a file's path. */
    sb_test test;
    if (strchr(text, ' ') && sb_parse_test(text, &test, error)) {
        SB_APPEND(hunt->given, hunt->given_count, test);
        return true;
    }
    if (strchr(text, ' ') && !is_glob)
        return false;

    sb_suggestion suggestion = {.typed = text};
    bool is_class = false;
    for (sb_class class = 0; class < SB_GIVEN_CASE; class ++) {
        is_class |= sb_same_name(text, sb_class_names[class]);
        sb_offer(&suggestion, sb_class_names[class]);
    }
    SB_APPEND(hunt->filters.items, hunt->filters.count, text);
    return is_glob || is_class || sb_reject_unknown(&suggestion, "fault class", error);
}

static const char *replay_flags_of(const sb_arguments *arguments)
{
    static const char *const kept[] = {"build", "plugin", "device"};
    sb_draft draft;
    FILE *stream = sb_begin_draft(&draft);
    for (size_t i = 0; i < SB_COUNT(kept); i++)
        sb_print_flags(stream, kept[i], sb_flag_values(arguments, kept[i]));
    return sb_finish_draft(&draft);
}

static bool read_flags(const sb_arguments *arguments, sb_hunt *hunt, sb_error *error)
{
    static const double budgets[] = {[SB_QUICK] = 120, [SB_FULL] = 1800, [SB_HUGE] = 0};
    size_t depth = 0;
    hunt->replay_flags = replay_flags_of(arguments);
    hunt->shrink_seconds = 20;
    hunt->failures_folder = sb_flag_value(arguments, "failures", "failures");
    hunt->against_contract = sb_flag_given(arguments, "against-contract");
    hunt->stops_at_failure = sb_flag_given(arguments, "fail-fast");
    if (!sb_flag_choice(arguments, "level", sb_depth_names, &depth, error) ||
        !sb_flag_duration(arguments, "time", &hunt->seconds, error) ||
        !sb_flag_duration(arguments, "shrink-time", &hunt->shrink_seconds, error) ||
        !sb_parse_shard(sb_flag_value(arguments, "shard", "0/1"), &hunt->shard, error))
        return false;
    hunt->depth = (sb_depth)depth;
    hunt->budget_seconds = budgets[depth];
    if (!sb_flag_duration(arguments, "budget", &hunt->budget_seconds, error))
        return false;

    const sb_strings *cases = sb_flag_values(arguments, "case");
    for (size_t i = 0; i < cases->count; i++) {
        if (!read_case(cases->items[i], hunt, error))
            return sb_raise_at(error, "--case");
    }
    return true;
}

bool sb_plugin_lies_in(const char *plugin, const sb_strings *paths)
{
    for (size_t i = 0; i < paths->count; i++) {
        if (sb_same_file(plugin, paths->items[i]) ||
            sb_same_file(sb_folder_of(plugin), paths->items[i]))
            return true;
    }
    return false;
}

/* Someone who names a plugin and no kernel means that plugin's kernels, if it has any. */
static void keep_given_plugins(const sb_catalog *catalog, const sb_strings *paths, bool *chosen)
{
    bool any = false;
    for (size_t i = 0; i < catalog->kernel_count; i++)
        any |= sb_plugin_lies_in(catalog->kernels[i].plugin, paths);
    for (size_t i = 0; any && i < catalog->kernel_count; i++)
        chosen[i] &= sb_plugin_lies_in(catalog->kernels[i].plugin, paths);
}

static bool choose_kernels(const sb_arguments *arguments, const sb_config *config, sb_hunt *hunt,
                           sb_error *error)
{
    sb_catalog *catalog = &hunt->catalog;
    const sb_strings *plugins = sb_flag_values(arguments, "plugin");
    const sb_values *globs = &arguments->options.of[SB_OPTION_KERNELS];
    const char *build = sb_flag_value(arguments, "build", NULL);
    if (!(build ? sb_load_build : sb_load_catalog)(build, plugins, catalog, error) ||
        !sb_check_load_failures(catalog, error) || !sb_set_up_settings(catalog, config, error))
        return false;

    bool *chosen = sb_allocate_zeroed(catalog->kernel_count, sizeof *chosen);
    bool ok = sb_match_kernels(catalog, globs, &arguments->options.of[SB_OPTION_PARAMETERS], chosen,
                               error);
    if (globs->count == 0)
        keep_given_plugins(catalog, plugins, chosen);
    ok = ok && sb_keep_available(catalog, sb_flag_values(arguments, "device"), chosen, error);
    for (size_t i = 0; ok && i < catalog->kernel_count; i++) {
        if (chosen[i])
            SB_APPEND(hunt->findings, hunt->kernel_count, (sb_findings){&catalog->kernels[i]});
    }
    free(chosen);
    return ok;
}

static bool check_filters(const sb_hunt *hunt, sb_error *error)
{
    sb_hunt whole = *hunt;
    whole.filters.count = whole.given_count = 0;
    whole.shard = (sb_shard){0, 1};
    bool *matches = sb_allocate_zeroed(hunt->filters.count + 1, sizeof *matches);
    for (size_t backend = 0; hunt->filters.count > 0 && backend < hunt->catalog.backend_count;
         backend++) {
        if (!sb_hunts_on(hunt, backend))
            continue;
        const sb_suite suite = sb_plan_hunt(&whole, backend, hunt->settings.seed);
        for (size_t i = 0; i < hunt->filters.count; i++) {
            for (size_t test = 0; !matches[i] && test < suite.count; test++)
                matches[i] = sb_filter_matches(hunt->filters.items[i], &suite.tests[test]);
        }
        free(suite.tests);
    }
    size_t first = 0;
    while (matches[first])
        first++;
    free(matches);
    return first == hunt->filters.count ||
           sb_reject(error, "--case: no case of level %s matches '%s'; --dry-run lists them",
                     sb_depth_names[hunt->depth], hunt->filters.items[first]);
}

static bool ask_for_thresholds(sb_hunt *hunt, sb_error *error)
{
    bool ok = true;
    for (size_t backend = 0; ok && backend < hunt->catalog.backend_count; backend++) {
        sb_runner runner = {&hunt->catalog.backends[backend]};
        ok = sb_ask_for_thresholds(hunt, backend, &runner, error);
        sb_runner_stop(&runner);
    }
    return ok;
}

bool sb_set_up_hunt(const sb_arguments *arguments, const sb_config *config, sb_hunt *hunt,
                    sb_error *error)
{
    if (!sb_settings_of(config, &hunt->settings, error) || !read_flags(arguments, hunt, error) ||
        !choose_kernels(arguments, config, hunt, error))
        return false;
    const bool plans_early = hunt->filters.count > 0 || sb_flag_given(arguments, "dry-run");
    return !plans_early || (ask_for_thresholds(hunt, error) && check_filters(hunt, error));
}
