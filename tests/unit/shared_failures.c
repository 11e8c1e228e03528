/* The gate's hunt beside a baseline, on real workers: this program serves as its own. */
#include "unit.h"

#include "base/files.h"
#include "base/memory.h"
#include "verify/report.h"
#include "worker/serve.h"

#include <stdlib.h>
#include <string.h>

static const sb_known_kernel *load(sb_catalog *catalog, const char *name)
{
    const char *here = sb_folder_of(sb_program_path());
    const char *faulty = sb_intern_format("%s/../plugins/faulty.so", here);
    sb_error error;
    assert_true(sb_load_catalog(sb_intern_format("%s/../../lib/sortbench", here),
                                &(sb_strings){&faulty, 1}, catalog, &error));
    const sb_known_kernel *kernel = catalog->kernels;
    while (strcmp(kernel->name, name) != 0)
        kernel++;
    assert_true(sb_probe_backend(&catalog->backends[kernel->backend], &error));
    return kernel;
}

/* The report of the one cause that the baseline does not excuse, or "". */
static const char *search(const char *candidate, const char *old, double seconds)
{
    sb_catalog old_catalog;
    sb_baseline baseline = {.findings = {load(&old_catalog, old)}};
    baseline.bench.runner.backend = &old_catalog.backends[baseline.findings.kernel->backend];
    sb_hunt hunt = {.findings = sb_allocate_zeroed(1, sizeof(sb_findings)),
                    .kernel_count = 1,
                    .settings.seed = 1,
                    .shard = {0, 1},
                    .budget_seconds = seconds,
                    .shrink_seconds = seconds,
                    .failures_folder = sb_intern_format("%s-failures", sb_program_path()),
                    .replay_flags = " --plugin x.so",
                    .baseline = &baseline,
                    .stops_at_failure = true,
                    .is_quiet = true};
    hunt.findings->kernel = load(&hunt.catalog, candidate);
    sb_error error;
    assert_true(sb_run_hunt(&hunt, &error));
    assert_true(hunt.findings->total.passed > 0);
    assert_true(hunt.findings->cause_count <= 1);
    /* The budget or the new fault ends it early. Shared failures count as not run. */
    assert_true(hunt.findings->total.not_run > hunt.findings->shared);
    const char *report = hunt.findings->cause_count
                             ? sb_describe_cause(&hunt, hunt.findings, hunt.findings->causes)
                             : "";
    sb_runner_stop(&baseline.bench.runner);
    sb_hunt_free(&hunt);
    sb_catalog_free(&old_catalog);
    return report;
}

TEST(a_new_failure_is_found_past_those_of_the_baseline)
{
    const char *report = search("faulty/ignores-low-bits", "faulty/crashes", 20);
    assert_non_null(strstr(report, "sort u32 1x2 "));
    assert_non_null(strstr(report, "verify --plugin x.so --kernel faulty/ignores-"));
}

TEST(a_shared_failure_is_excused_even_if_it_is_rare)
{
    assert_string_equal(search("faulty/reverses", "faulty/reverses", 0.3), "");
    assert_string_equal(search("faulty/races", "faulty/races", 0.3), "");
}

int main(int count, char **words)
{
    if (count == 3 && strcmp(words[1], SB_WORKER_FLAG) == 0)
        return sb_serve(words[2]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_new_failure_is_found_past_those_of_the_baseline),
        cmocka_unit_test(a_shared_failure_is_excused_even_if_it_is_rare),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
