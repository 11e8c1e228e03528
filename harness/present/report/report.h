/* The sections of the report. Each fills the slot of its name in page.html. */
#ifndef SB_REPORT_REPORT_H
#define SB_REPORT_REPORT_H

#include "plot/pages.h"

#include "report/paths.h"

#include <stdio.h>

typedef struct sb_report {
    sb_easel *easel;
    FILE *stream;
    const char *title;
    sb_known_folders folders;
    size_t figures_left_out;
    sb_error figure_error; /* the page is still written without its figures */
} sb_report;

bool sb_write_report(sb_report *report, sb_error *error);

bool sb_report_findings(sb_report *report, sb_error *error);
bool sb_report_figures(sb_report *report, sb_error *error);
bool sb_report_results(sb_report *report, sb_error *error);
bool sb_report_conformance(sb_report *report, sb_error *error);
bool sb_report_runs(sb_report *report, sb_error *error);

void sb_report_settings(const sb_report *report);
/* Each kernel against the baseline, for one device and op. `swept` are the axes that vary. */
void sb_report_speed_ups(const sb_report *report, sb_points points, sb_axes swept);
const char *sb_case_text(const sb_point *point, sb_axes swept);
/* A kernel's name, with what a reader must know before trusting its time. */
void sb_html_kernel(const sb_report *report, const sb_point *point);

/* Each %s takes the next string, escaped for an element or attribute, with no absolute paths. */
SB_PRINTF(2) void sb_html(const sb_report *report, const char *markup, ...);
/* A query's rows under its column names. `before` is markup, written only if there are rows. */
bool sb_html_query(sb_report *report, const char *before, const char *sql,
                   const sb_binding *bindings, sb_error *error);

#endif
