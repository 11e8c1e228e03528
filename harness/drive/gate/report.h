/* Findings for people and for CI: a table, Markdown, JUnit and the exit code. */
#ifndef SB_GATE_REPORT_H
#define SB_GATE_REPORT_H

#include "cli/command.h"
#include "gate/finding.h"

// clang-format off
#define SB_FLAG_GATE_MARKDOWN {"markdown", "FILE", "also write the verdicts for a pull request"}
#define SB_FLAG_GATE_JUNIT {"junit", "FILE", "also write them as JUnit XML"}
#define SB_FLAG_ACCEPT_WEAKER \
    {"accept-weaker", NULL, "pass a candidate that promises less, or refuses more cases"}
// clang-format on

typedef struct sb_gate_report {
    const char *title;
    sb_finding *findings;
    size_t finding_count;
    sb_strings remarks; /* a line each, under the table */
    const char *remedy; /* for a gate that cannot decide; NULL if none would help */
    bool accepts_weaker;
    bool is_only_advice; /* no verdict fails the command */
} sb_gate_report;

SB_PRINTF(2) void sb_add_remark(sb_gate_report *report, const char *format, ...);
void sb_remark_on_margins(sb_gate_report *report);
void sb_remark_on_promises(sb_gate_report *report);
size_t sb_count_verdicts(const sb_gate_report *report, sb_gate_verdict verdict);

/* Before any work: refuses a --markdown or --junit that cannot be written, or is an input. */
bool sb_check_report_files(const sb_arguments *arguments, sb_error *error);
/* Prints the report and writes those files. False with the exit code if the findings fail. */
bool sb_deliver_report(const sb_gate_report *report, const sb_arguments *arguments,
                       sb_error *error);
void sb_gate_report_free(sb_gate_report *report);

#endif
