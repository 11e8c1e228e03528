/* Writes a hunt's findings to the store and to JUnit's XML: one entry for each kernel and class. */
#include "verify/report.h"

#include "base/junit.h"
#include "base/memory.h"

#include <inttypes.h>
#include <stdlib.h>

static bool store_kernel(const sb_hunt *hunt, const sb_findings *findings,
                         const sb_arguments *arguments, sb_store *store, int64_t run_id,
                         sb_error *error)
{
    int64_t device_id = 0;
    int64_t kernel_id = 0;
    bool ok = sb_record_device(store, run_id, &hunt->catalog.backends[findings->kernel->backend],
                               &(sb_roof){0}, &device_id, error) &&
              sb_record_kernel(store, device_id, findings->kernel, &kernel_id, error);
    for (sb_class class = 0; ok && class < SB_CLASS_COUNT; class ++) {
        const sb_counts *counts = &findings->of[class].counts;
        if (sb_count_all(counts) == 0)
            continue;
        char *report = sb_describe_failures(findings, class, arguments);
        ok = sb_store_execute(
            store, sb_sql_add_verdict,
            SB_BINDINGS(SB_INTEGER(":run_id", run_id), SB_INTEGER(":kernel_id", kernel_id),
                        SB_TEXT(":level", sb_depth_names[hunt->depth]),
                        SB_INTEGER(":against_contract", hunt->against_contract),
                        SB_TEXT(":fault_class", sb_class_names[class]),
                        SB_INTEGER(":passed", counts->passed),
                        SB_INTEGER(":failed", counts->failed),
                        SB_INTEGER(":unsupported", counts->unsupported),
                        SB_INTEGER(":not_run", counts->not_run), SB_TEXT(":report", report)),
            error);
        free(report);
    }
    return ok;
}

bool sb_store_findings(const sb_hunt *hunt, const sb_arguments *arguments, sb_store *store,
                       int64_t run_id, sb_error *error)
{
    if (!sb_store_begin(store, error))
        return false;
    bool ok = true;
    for (size_t i = 0; ok && i < hunt->kernel_count; i++)
        ok = store_kernel(hunt, &hunt->findings[i], arguments, store, run_id, error);
    return sb_store_end(store, ok, error);
}

static sb_junit_test junit_test(const sb_findings *findings, sb_class class,
                                const sb_arguments *arguments)
{
    const sb_counts *counts = &findings->of[class].counts;
    sb_junit_test test = {findings->kernel->name, sb_class_names[class], SB_JUNIT_PASSED,
                          sb_intern_format("%" PRIu64 " passed, %" PRIu64 " failed, %" PRIu64
                                           " unsupported, %" PRIu64 " not run",
                                           counts->passed, counts->failed, counts->unsupported,
                                           counts->not_run),
                          .seconds = findings->of[class].seconds};
    if (counts->failed > 0) {
        char *report = sb_describe_failures(findings, class, arguments);
        test.state = SB_JUNIT_FAILED;
        test.details = sb_intern(report);
        free(report);
    } else if (counts->passed == 0 || counts->not_run > 0) {
        test.state = SB_JUNIT_SKIPPED;
        test.details = findings->of[class].why_unsupported;
    }
    return test;
}

bool sb_write_findings_junit(const sb_hunt *hunt, const sb_arguments *arguments, const char *path,
                             sb_error *error)
{
    sb_junit_test *tests = NULL;
    size_t count = 0;
    for (size_t i = 0; i < hunt->kernel_count; i++) {
        for (sb_class class = 0; class < SB_CLASS_COUNT; class ++) {
            if (sb_count_all(&hunt->findings[i].of[class].counts) > 0)
                SB_APPEND(tests, count, junit_test(&hunt->findings[i], class, arguments));
        }
    }
    const bool ok = sb_write_junit(path, "sortbench verify", tests, count, error);
    free(tests);
    return ok;
}
