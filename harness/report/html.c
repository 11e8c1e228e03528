/* Fills the page's slots, and keeps users' text from becoming markup. */
#include "report/report.h"

#include "base/json.h"
#include "base/memory.h"

#include <stdarg.h>
#include <string.h>

extern const char sb_report_html[], sb_report_css[], sb_report_js[];

void sb_html_text(FILE *stream, const char *text)
{
    json_t *valid = sb_json_text(text);
    for (const char *letter = json_string_value(valid); *letter; letter++) {
        if (strchr("<>&\"'", *letter))
            fprintf(stream, "&#%d;", *letter);
        else
            putc_unlocked(*letter, stream);
    }
    json_decref(valid);
}

void sb_html(FILE *stream, const char *markup, ...)
{
    va_list texts;
    va_start(texts, markup);
    for (const char *slot; (slot = strstr(markup, "%s")); markup = slot + 2) {
        fwrite_unlocked(markup, 1, (size_t)(slot - markup), stream);
        sb_html_text(stream, va_arg(texts, const char *));
    }
    fputs_unlocked(markup, stream);
    va_end(texts);
}

typedef struct query_table {
    FILE *stream;
    const char *before; /* NULL once the table has begun */
} query_table;

static bool write_query_row(sqlite3_stmt *row, void *context, sb_error *error)
{
    (void)error;
    query_table *table = context;
    const int count = sqlite3_column_count(row);
    if (table->before) {
        fprintf(table->stream, "%s<div class=\"scroll\"><table><thead><tr>", table->before);
        for (int column = 0; column < count; column++)
            sb_html(table->stream, "<th>%s</th>", sqlite3_column_name(row, column));
        fputs("</tr></thead><tbody>\n", table->stream);
        table->before = NULL;
    }
    fputs("<tr>", table->stream);
    for (int column = 0; column < count; column++) {
        const char *text = sb_column_text(row, column);
        sb_html(table->stream, "<td class=\"%s\">%s</td>", strlen(text) > 48 ? "long" : "", text);
    }
    fputs("</tr>\n", table->stream);
    return true;
}

bool sb_html_query(sb_report *report, const char *before, const char *sql,
                   const sb_binding *bindings, sb_error *error)
{
    query_table table = {report->stream, before};
    const bool ok =
        sb_store_each(report->easel->store, sql, bindings, write_query_row, &table, error);
    if (!table.before)
        fputs("</tbody></table></div>\n", report->stream);
    return ok;
}

static bool fill_slot(sb_report *report, const char *slot, sb_error *error)
{
    static const struct {
        const char *slot;
        const char *text;
        bool (*write)(sb_report *report, sb_error *error);
    } slots[] = {
        {"style", sb_report_css},
        {"script", sb_report_js},
        {"version", SB_VERSION},
        {"findings", .write = sb_report_findings},
        {"figures", .write = sb_report_figures},
        {"results", .write = sb_report_results},
        {"conformance", .write = sb_report_conformance},
        {"runs", .write = sb_report_runs},
    };
    for (size_t i = 0; i < SB_COUNT(slots); i++) {
        if (strcmp(slot, slots[i].slot) != 0)
            continue;
        if (slots[i].write)
            return slots[i].write(report, error);
        fputs(slots[i].text, report->stream);
    }
    if (strcmp(slot, "title") == 0)
        sb_html_text(report->stream, report->title);
    return true;
}

bool sb_write_report(sb_report *report, sb_error *error)
{
    const char *rest = sb_report_html;
    for (const char *start; (start = strstr(rest, "{{"));) {
        const int length = (int)strcspn(start + 2, "}");
        fwrite(rest, 1, (size_t)(start - rest), report->stream);
        if (!fill_slot(report, sb_intern_format("%.*s", length, start + 2), error))
            return false;
        rest = start + length + 4;
    }
    fputs(rest, report->stream);
    return true;
}
