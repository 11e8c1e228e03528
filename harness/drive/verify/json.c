#include "verify/json.h"

#include "base/json.h"
#include "base/memory.h"
#include "verify/report.h"

#include <stdlib.h>

static json_t *describe_counts(const sb_counts *counts)
{
    return json_pack("{s:I, s:I, s:I, s:I}", "passed", (json_int_t)counts->passed, "failed",
                     (json_int_t)counts->failed, "unsupported", (json_int_t)counts->unsupported,
                     "not_run", (json_int_t)counts->not_run);
}

static json_t *describe_cause(const sb_hunt *hunt, const sb_findings *findings,
                              const sb_cause *cause)
{
    const sb_failure *example = &cause->example;
    json_t *classes = json_array();
    for (sb_class class = 0; class < SB_CLASS_COUNT; class ++) {
        if (cause->classes >> class & 1)
            json_array_append_new(classes, json_string(sb_class_names[class]));
    }
    return json_pack("{s:s, s:o, s:o, s:I, s:o, s:o, s:o, s:o}", "status",
                     sb_outcome_names[example->outcome], "case",
                     sb_json_text(sb_name_test(&example->test).text), "message",
                     sb_json_text(example->message), "cases", (json_int_t)cause->count, "classes",
                     classes, "input", sb_json_text(example->test.subject.input.name), "replay",
                     sb_json_text(sb_replay_command(hunt, findings, &example->test)), "report",
                     sb_json_text(sb_describe_cause(hunt, findings, cause)));
}

static json_t *describe_kernel(const sb_hunt *hunt, const sb_findings *findings)
{
    json_t *classes = json_object();
    for (sb_class class = 0; class < SB_CLASS_COUNT; class ++) {
        if (sb_count_all(&findings->of[class].counts) > 0)
            json_object_set_new(classes, sb_class_names[class],
                                describe_counts(&findings->of[class].counts));
    }
    json_t *failures = json_array();
    for (size_t i = 0; i < findings->cause_count; i++)
        json_array_append_new(failures, describe_cause(hunt, findings, &findings->causes[i]));

    const char *verdict = findings->total.failed > 0 ? "failed"
                          : sb_has_grounds(findings) ? "passed"
                                                     : "unverified";
    return json_pack("{s:o, s:o, s:s, s:o, s:o, s:o}", "kernel",
                     sb_json_text(findings->kernel->name), "plugin",
                     sb_json_text(findings->kernel->plugin), "verdict", verdict, "counts",
                     describe_counts(&findings->total), "classes", classes, "failures", failures);
}

static json_t *whole_report(const sb_hunt *hunt, const char *objection)
{
    sb_draft draft;
    FILE *stream = sb_begin_draft(&draft);
    sb_write_findings(hunt, stream);
    if (objection)
        fprintf(stream, "%s\n", objection);
    return sb_json_text(sb_finish_draft(&draft));
}

void sb_print_findings_json(const sb_hunt *hunt, const char *objection, int64_t run_id)
{
    json_t *kernels = json_array();
    for (size_t i = 0; i < hunt->kernel_count; i++)
        json_array_append_new(kernels, describe_kernel(hunt, &hunt->findings[i]));
    json_t *all =
        json_pack("{s:b, s:o, s:s, s:b, s:o, s:o, s:o}", "passed", !objection, "reason",
                  sb_json_text(objection), "level", sb_depth_names[hunt->depth], "against_contract",
                  hunt->against_contract, "run", run_id ? json_integer(run_id) : json_null(),
                  "kernels", kernels, "report", whole_report(hunt, objection));
    json_dumpf(all, stdout, JSON_INDENT(2));
    putchar('\n');
    json_decref(all);
}
