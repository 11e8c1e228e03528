/* sortbench verify: hunt for wrong results. */
#include "commands/commands.h"

#include "base/output.h"
#include "gate/report.h"
#include "verify/json.h"
#include "verify/report.h"
#include "verify/setup.h"

#include <inttypes.h>
#include <stdlib.h>

#define NO_GROUNDS "no case with real keys could run"

static void print_plan(const sb_hunt *hunt)
{
    for (size_t backend = 0; backend < hunt->catalog.backend_count; backend++) {
        if (!sb_hunts_on(hunt, backend))
            continue;
        const sb_suite suite = sb_plan_hunt(hunt, backend, hunt->settings.seed);
        uint64_t items = 0;
        for (size_t i = 0; i < suite.count; i++) {
            sb_case_name name = sb_name_test(&suite.tests[i]);
            printf("%-18s %s\n", sb_class_names[suite.tests[i].class],
                   sb_make_printable(name.text));
            items += suite.tests[i].subject.items;
        }
        const sb_coverage coverage = sb_coverage_of_plan(hunt, backend, &suite);
        printf("%zu case%s with %" PRIu64 " keys in all, on %s, which cover %" PRIu64
               " of the %" PRIu64 " pairs of features\n",
               suite.count, sb_plural(suite.count), items, hunt->catalog.backends[backend].name,
               coverage.met, coverage.possible);
        free(suite.tests);
    }
}

static bool any_passed(const sb_hunt *hunt, const char *glob)
{
    for (size_t i = 0; i < hunt->kernel_count; i++) {
        if (sb_has_grounds(&hunt->findings[i]) &&
            sb_kernel_matches(glob, hunt->findings[i].kernel->name,
                              hunt->findings[i].kernel->offered.is_peer))
            return true;
    }
    return false;
}

/*
 * Part of the suite may hold nothing for one kernel of several, and an installed kernel may not
 * suit this device at all. A kernel may refuse some of its settings outright. Any other must pass
 * on its own grounds.
 */
static bool check_each_kernel(const sb_hunt *hunt, const sb_strings *plugins, sb_error *error)
{
    const bool is_whole = hunt->filters.count + hunt->given_count == 0 && hunt->shard.count == 1;
    for (size_t i = 0; is_whole && i < hunt->kernel_count; i++) {
        const sb_findings *findings = &hunt->findings[i];
        const bool is_refused_setting =
            findings->total.passed == 0 && any_passed(hunt, findings->kernel->offered.name);
        if (!sb_has_grounds(findings) && !is_refused_setting &&
            (findings->total.passed > 0 || sb_plugin_lies_in(findings->kernel->plugin, plugins)))
            return sb_raise(error, SB_EXIT_MACHINE, "nothing was verified for %s: " NO_GROUNDS,
                            findings->kernel->name);
    }
    return true;
}

static bool conclude(const sb_hunt *hunt, const sb_arguments *arguments, sb_error *error)
{
    const sb_values *globs = &arguments->options.of[SB_OPTION_KERNELS];
    size_t failed = 0;
    for (size_t i = 0; i < hunt->kernel_count; i++)
        failed += hunt->findings[i].total.failed > 0;
    if (failed > 0)
        return sb_raise(error, SB_EXIT_KERNEL_FAILED, "%zu kernel%s failed", failed,
                        sb_plural(failed));
    if (hunt->lost_devices > 0)
        return sb_raise(error, SB_EXIT_MACHINE,
                        "the kernels of %zu device%s were not fully verified", hunt->lost_devices,
                        sb_plural(hunt->lost_devices));
    for (size_t i = 0; i < globs->count; i++) {
        if (!any_passed(hunt, globs->items[i].text))
            return sb_raise(error, SB_EXIT_MACHINE,
                            "nothing was verified for --kernel %s: " NO_GROUNDS,
                            globs->items[i].text);
    }
    return check_each_kernel(hunt, sb_flag_values(arguments, "plugin"), error) &&
           (any_passed(hunt, "*") ||
            sb_raise(error, SB_EXIT_MACHINE, "nothing was verified: " NO_GROUNDS));
}

/* A store that was asked for must work. The default one is a convenience, which a replay skips. */
static bool open_store(const sb_hunt *hunt, const char *path, const sb_run_facts *facts,
                       sb_store *store, int64_t *run_id, sb_error *error)
{
    if (!path && hunt->given_count > 0)
        return true;
    if (sb_store_open(path ? path : SB_DEFAULT_STORE, SB_STORE_WRITE, store, error) &&
        sb_record_run(store, facts, run_id, error))
        return true;
    if (!path)
        sb_note("%s; going on without a store", error->text);
    return !path;
}

static bool keep_findings(const sb_hunt *hunt, const sb_arguments *arguments, bool as_json,
                          sb_store *store, int64_t run_id, sb_error *error)
{
    const char *junit = sb_flag_value(arguments, "junit", NULL);
    const char *markdown = sb_flag_value(arguments, "markdown", NULL);
    if (run_id && (!sb_store_findings(hunt, store, run_id, error) ||
                   (hunt->lost_devices == 0 && !sb_record_finish(store, run_id, error))))
        return false;
    if (run_id && !as_json)
        printf("Run %" PRId64 " is in %s\n", run_id, store->path);

    sb_error conclusion;
    const char *objection = conclude(hunt, arguments, &conclusion) ? NULL : conclusion.text;
    if (as_json)
        sb_print_findings_json(hunt, objection, run_id);
    return (!junit || sb_write_findings_junit(hunt, objection, junit, error)) &&
           (!markdown || sb_write_findings_markdown(hunt, objection, markdown, error));
}

static bool hunt_and_report(sb_hunt *hunt, const sb_arguments *arguments, const sb_config *config,
                            bool as_json, sb_error *error)
{
    sb_run_facts facts = sb_facts_of(arguments, config, &hunt->settings);
    facts.shard = hunt->shard;
    sb_store store = {0};
    int64_t run_id = 0;
    bool ok =
        sb_protect_file("the store", sb_store_path(arguments), error) &&
        sb_check_report_files(arguments, error) &&
        open_store(hunt, sb_flag_value(arguments, "db", NULL), &facts, &store, &run_id, error);
    if (ok) {
        ok = sb_run_hunt(hunt, error);
        if (!as_json)
            sb_write_findings(hunt, stdout);
        else if (!ok)
            sb_print_findings_json(hunt, error->text, 0);
    }
    ok = ok && keep_findings(hunt, arguments, as_json, &store, run_id, error) &&
         conclude(hunt, arguments, error);
    sb_store_close(&store);
    return ok;
}

static bool verify(const sb_arguments *arguments, sb_error *error)
{
    /* For the workers. Threads that spin for long starve a busy machine, but a wake-up takes longer
     * than many a loop, so they spin briefly. */
    if (!getenv("OMP_WAIT_POLICY"))
        setenv("GOMP_SPINCOUNT", "5000", false);
    setenv("OMP_WAIT_POLICY", "passive", false);
    /* Each case frees what the next needs, and fresh pages would cost more than filling them. */
    setenv("MALLOC_MMAP_THRESHOLD_", "33554432", false);
    setenv("MALLOC_TRIM_THRESHOLD_", "268435456", false);
    enum { TEXT, JSON };
    static const char *const formats[] = {[TEXT] = "text|table", [JSON] = "json", NULL};
    size_t format = TEXT;
    if (!sb_flag_choice(arguments, "format", formats, &format, error))
        return false;
    if (format == JSON && sb_flag_given(arguments, "dry-run"))
        return sb_reject(error, "--format json gives verdicts, and --dry-run has none");

    sb_config config;
    sb_hunt hunt = {0};
    bool ok = sb_load_config(NULL, &arguments->options, &config, error) &&
              sb_set_up_hunt(arguments, &config, &hunt, error);
    hunt.is_quiet |= format == JSON;
    if (ok && sb_flag_given(arguments, "dry-run"))
        print_plan(&hunt);
    else if (ok)
        ok = hunt_and_report(&hunt, arguments, &config, format == JSON, error);
    sb_hunt_free(&hunt);
    sb_config_free(&config);
    return ok;
}

static const sb_flag flags[] = {
    {"level", "LEVEL", "quick (default), full, or huge, which goes past 2^32 keys"},
    {"case|cases", "NAME", "only this case, this fault class, or the cases that match a glob"},
    {"time", "TIME", "after the level, go on with fresh seeds until this much has passed"},
    {"budget", "TIME",
     "the most for each kernel's level (default 2m, 30m at full; or 0 for no limit)"},
    {"against-contract", NULL, "judge by sortbench's order, not by the kernel's own traits"},
    {"fail-fast", NULL, "leave a kernel at its first failure"},
    {"shard", "I/N", "run only part I of N of the cases, counting from 0"},
    {"shrink-time", "TIME",
     "the most to spend on shrinking a kernel's failures (default 20s; or 0)"},
    {"failures", "DIR", "where the inputs of failures are saved (default failures)"},
    {"format", "FORMAT", "text (default), or json: the verdicts and shrunk failures"},
    {"junit", "FILE", "also write the verdicts as JUnit XML"},
    {"markdown", "FILE", "also write the verdicts and failures as Markdown"},
    {"build", "PATH", "take the kernels from this build, folder or plugin, as `check` does"},
    {"dry-run", NULL, "list the cases, and run nothing"},
    SB_FLAG_PLUGIN,
    SB_FLAG_DEVICE,
    SB_FLAG_DB,
    SB_FLAG_LABEL,
    SB_FLAG_COMMIT,
    {0},
};

const sb_command sb_verify_command = {
    .name = "verify",
    .operands = "",
    .summary = "Hunt for wrong results, with cases that aim at each known kind of bug",
    .example = "sortbench verify --plugin ./mine.so --level full",
    .flags = flags,
    .options = SB_OPTION(SB_OPTION_KERNELS) | SB_OPTION(SB_OPTION_PARAMETERS) |
               SB_OPTION(SB_OPTION_SEED) | SB_OPTION(SB_OPTION_TIMEOUT),
    .run = verify,
};
