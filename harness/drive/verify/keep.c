/* Writes a hunt's findings to the store, to JUnit's XML and to Markdown. */
#include "verify/report.h"

#include "base/files.h"
#include "base/junit.h"
#include "base/markdown.h"
#include "base/memory.h"
#include "base/output.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool store_kernel(const sb_hunt *hunt, const sb_findings *findings, sb_store *store,
                         int64_t run_id, sb_error *error)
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
        const char *report = sb_describe_failures(hunt, findings, class);
        ok = sb_store_insert(store, "verdicts",
                             SB_BINDINGS(SB_INTEGER(":run_id", run_id),
                                         SB_INTEGER(":kernel_id", kernel_id),
                                         SB_TEXT(":level", sb_depth_names[hunt->depth]),
                                         SB_INTEGER(":against_contract", hunt->against_contract),
                                         SB_TEXT(":fault_class", sb_class_names[class]),
                                         SB_INTEGER(":passed", counts->passed),
                                         SB_INTEGER(":failed", counts->failed),
                                         SB_INTEGER(":unsupported", counts->unsupported),
                                         SB_INTEGER(":not_run", counts->not_run),
                                         SB_TEXT(":report", report[0] ? report : NULL)),
                             NULL, error);
    }
    return ok;
}

bool sb_store_findings(const sb_hunt *hunt, sb_store *store, int64_t run_id, sb_error *error)
{
    if (!sb_store_begin(store, error))
        return false;
    bool ok = true;
    for (size_t i = 0; ok && i < hunt->kernel_count; i++)
        ok = store_kernel(hunt, &hunt->findings[i], store, run_id, error);
    return sb_store_end(store, ok, error);
}

static sb_junit_test junit_test(const sb_hunt *hunt, const sb_findings *findings, sb_class class)
{
    const sb_counts *counts = &findings->of[class].counts;
    sb_junit_test test = {findings->kernel->name, sb_class_names[class], SB_JUNIT_PASSED,
                          sb_intern_format("%" PRIu64 " passed, %" PRIu64 " failed, %" PRIu64
                                           " unsupported, %" PRIu64 " not run",
                                           counts->passed, counts->failed, counts->unsupported,
                                           counts->not_run),
                          .seconds = findings->of[class].seconds};
    if (counts->failed > 0) {
        test.state = SB_JUNIT_FAILED;
        test.details = sb_describe_failures(hunt, findings, class);
    } else if (counts->passed == 0 || counts->not_run > 0) {
        test.state = SB_JUNIT_SKIPPED;
        test.details = findings->of[class].why_unsupported;
    }
    return test;
}

bool sb_write_findings_junit(const sb_hunt *hunt, const char *objection, const char *path,
                             sb_error *error)
{
    sb_junit_test *tests = NULL;
    size_t count = 0;
    bool any_failed = false;
    for (size_t i = 0; i < hunt->kernel_count; i++) {
        any_failed |= hunt->findings[i].total.failed > 0;
        for (sb_class class = 0; class < SB_CLASS_COUNT; class ++) {
            if (sb_count_all(&hunt->findings[i].of[class].counts) > 0)
                SB_APPEND(tests, count, junit_test(hunt, &hunt->findings[i], class));
        }
    }
    if (objection && !any_failed)
        SB_APPEND(tests, count,
                  (sb_junit_test){"verify", "has grounds", SB_JUNIT_ERROR, objection});
    const bool ok = sb_write_junit(path, "sortbench verify", tests, count, error);
    free(tests);
    return ok;
}

/* Indented, since no text can close such a block as it can a fence. */
static void write_code_block(const char *text, FILE *stream)
{
    for (size_t length; *text; text += length + (text[length] != '\0')) {
        length = strcspn(text, "\n\r");
        fprintf(stream, "    %.*s\n", (int)length, text);
    }
    fputc('\n', stream);
}

bool sb_write_findings_markdown(const sb_hunt *hunt, const char *objection, const char *path,
                                sb_error *error)
{
    sb_output_file file;
    if (!sb_output_open(&file, path, error))
        return false;
    fputs("### sortbench verify: ", file.stream);
    sb_markdown_text(objection ? objection : "passed", file.stream);
    fprintf(file.stream, "\n\nLevel %s, seed %" PRIu64 "%s.\n\n", sb_depth_names[hunt->depth],
            hunt->settings.seed, hunt->against_contract ? ", against the contract" : "");
    for (size_t i = 0; i < hunt->kernel_count; i++) {
        const sb_findings *findings = &hunt->findings[i];
        write_code_block(sb_summarise_kernel(findings), file.stream);
        for (size_t cause = 0; cause < findings->cause_count; cause++)
            write_code_block(sb_describe_cause(hunt, findings, &findings->causes[cause]),
                             file.stream);
    }
    sb_write_conformance(hunt, sb_markdown_table, file.stream);
    return sb_output_finish(&file, error);
}
