/* The report's tables: every result, conformance, and how to reproduce each run. */
#include "report/report.h"

#include "results/result.h"

#include <stdlib.h>

/* Later rows wait in a template, where the browser need not lay them out. */
enum { ROWS_AT_FIRST = 100 };

static sb_short_text percent_text(double share)
{
    sb_short_text result;
    snprintf(result.text, sizeof result.text, "%.1f%%", 100 * share);
    return result;
}

static void write_number(FILE *stream, sqlite3_stmt *row, int column,
                         sb_short_text (*as_text)(double), const char *aside)
{
    const double value = sqlite3_column_double(row, column);
    if (sb_column_is_null(row, column))
        fputs_unlocked("<td></td>", stream);
    else
        fprintf(stream, "<td data-v=\"%.6g\">%s%s%s%s</td>", value, as_text(value).text,
                aside ? " <small>(" : "", aside ? aside : "", aside ? ")</small>" : "");
}

static void write_result(const sb_report *report, sqlite3_stmt *row)
{
    enum { CASE, KERNEL, STATUS, MEDIAN, RATE, SPEED_UP, ROOF_SHARE, NOISE, DEVICE, RUN, MESSAGE };
    enum { WORK = MESSAGE + 1, PEER_WORK };
    FILE *stream = report->stream;
    const char *status = sb_column_text(row, STATUS);
    const bool is_failure = sb_is_kernel_failure(sb_outcome_named(status));
    fputs_unlocked(is_failure ? "<tr class=\"bad\">" : "<tr>", stream);
    sb_html(report, "<td>%s</td><td>%s</td><td>%s</td>", sb_column_text(row, CASE),
            sb_column_text(row, KERNEL), status);
    write_number(stream, row, MEDIAN, sb_duration_text, NULL);
    write_number(stream, row, RATE, sb_rate_text, NULL);
    write_number(stream, row, SPEED_UP, sb_ratio_text,
                 sb_work_difference(sb_column_work(row, WORK), sb_column_work(row, PEER_WORK)));
    write_number(stream, row, ROOF_SHARE, percent_text, NULL);
    write_number(stream, row, NOISE, percent_text, NULL);
    sb_html(report, "<td>%s</td><td>%s</td><td>%s</td></tr>\n", sb_column_text(row, DEVICE),
            sb_column_text(row, RUN), sb_column_text(row, MESSAGE));
}

bool sb_report_results(sb_report *report, sb_error *error)
{
    size_t count = 0;
    sb_query results = sb_store_query(report->easel->store, sb_sql_report_results, NULL, error);
    while (sb_fetch(&results)) {
        if (count++ == ROWS_AT_FIRST)
            fputs("<template>", report->stream);
        write_result(report, results.row);
    }
    if (count > ROWS_AT_FIRST)
        fputs("</template>", report->stream);
    return results.ok;
}

static bool write_matrix(const sb_report *report, sb_strings classes, sb_error *error)
{
    enum { KERNEL, ORIGIN, STATUS, SIGN, DETAIL };
    fputs("<p class=\"aside\">✓ passed, ✗ failed, – unsupported, ? not run. Each column is a class "
          "of fault.</p>\n<div class=\"scroll\"><table class=\"matrix\"><thead><tr><th>kernel</th>",
          report->stream);
    for (size_t i = 0; i < classes.count; i++)
        sb_html(report, "<th><span>%s</span></th>", classes.items[i]);
    fputs("</tr></thead><tbody>\n", report->stream);
    sb_query cells = sb_store_query(report->easel->store, sb_sql_report_conformance, NULL, error);
    for (size_t column = 0; sb_fetch(&cells); column = (column + 1) % classes.count) {
        if (column == 0)
            sb_html(report, "<tr><th>%s <small>%s</small></th>", sb_column_text(cells.row, KERNEL),
                    sb_column_text(cells.row, ORIGIN));
        sb_html(report, "<td class=\"%s\" title=\"%s\">%s</td>", sb_column_text(cells.row, STATUS),
                sb_column_text(cells.row, DETAIL), sb_column_text(cells.row, SIGN));
        if (column + 1 == classes.count)
            fputs("</tr>\n", report->stream);
    }
    fputs("</tbody></table></div>\n", report->stream);
    return cells.ok;
}

bool sb_report_conformance(sb_report *report, sb_error *error)
{
    sb_strings classes = {0};
    bool ok =
        sb_store_texts(report->easel->store, "SELECT fault_class FROM fault_classes ORDER BY place",
                       NULL, &classes, error);
    if (classes.count > 0)
        ok = ok && write_matrix(report, classes, error);
    else
        fputs("<p>No kernel here has been through <code>sortbench verify</code> with this store as "
              "its <code>--db</code>. Each timed output was still checked.</p>\n",
              report->stream);
    free(classes.items);
    return ok;
}

static bool write_run(sb_report *report, sqlite3_stmt *row, sb_error *error)
{
    enum { ID, HEADING, COMMAND, CONFIG, IS_NEWEST, FIRST_FACT };
    FILE *stream = report->stream;
    sb_html(report, "<details %s><summary>%s</summary>\n<pre>%s</pre>\n<dl>",
            sqlite3_column_int(row, IS_NEWEST) ? "open" : "", sb_column_text(row, HEADING),
            sb_column_text(row, COMMAND));
    for (int column = FIRST_FACT; column < sqlite3_column_count(row); column++) {
        if (!sb_column_is_null(row, column))
            sb_html(report, "<dt>%s</dt><dd>%s</dd>", sqlite3_column_name(row, column),
                    sb_column_text(row, column));
    }
    fputs("</dl>\n", stream);
    const bool ok =
        sb_html_query(report, "", sb_sql_report_devices,
                      SB_BINDINGS(SB_INTEGER(":run_id", sqlite3_column_int64(row, ID))), error);
    if (!sb_column_is_null(row, CONFIG))
        sb_html(report, "<h4>Sweep file</h4><pre>%s</pre>\n", sb_column_text(row, CONFIG));
    fputs("</details>\n", stream);
    return ok;
}

bool sb_report_runs(sb_report *report, sb_error *error)
{
    sb_query runs = sb_store_query(report->easel->store, sb_sql_report_runs, NULL, error);
    while (sb_fetch(&runs))
        runs.ok = write_run(report, runs.row, error);
    return runs.ok;
}
