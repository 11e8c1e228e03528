/* Fills the page's slots, and keeps users' text from becoming markup. */
#include "report/report.h"

#include "base/json.h"
#include "base/memory.h"

#include <stdarg.h>
#include <string.h>

extern const char sb_report_html[], sb_report_css[], sb_report_js[];

static void write_text(const sb_report *report, const char *text)
{
    FILE *stream = report->stream;
    for (const char *letter = sb_as_utf8(sb_shorten_paths(&report->folders, text)); *letter;
         letter++) {
        if (strchr("<>&\"'", *letter))
            fprintf(stream, "&#%d;", *letter);
        else
            putc_unlocked(*letter, stream);
    }
}

void sb_html(const sb_report *report, const char *markup, ...)
{
    FILE *stream = report->stream;
    va_list texts;
    va_start(texts, markup);
    for (const char *slot; (slot = strstr(markup, "%s")); markup = slot + 2) {
        fwrite_unlocked(markup, 1, (size_t)(slot - markup), stream);
        write_text(report, va_arg(texts, const char *));
    }
    fputs_unlocked(markup, stream);
    va_end(texts);
}

bool sb_html_query(sb_report *report, const char *before, const char *sql,
                   const sb_binding *bindings, sb_error *error)
{
    sb_query query = sb_store_query(report->easel->store, sql, bindings, error);
    if (!sb_fetch(&query))
        return query.ok;
    const int count = sqlite3_column_count(query.row);
    fprintf(report->stream, "%s<div class=\"scroll\"><table><thead><tr>", before);
    for (int column = 0; column < count; column++)
        sb_html(report, "<th>%s</th>", sqlite3_column_name(query.row, column));
    fputs("</tr></thead><tbody>\n", report->stream);
    do {
        fputs("<tr>", report->stream);
        for (int column = 0; column < count; column++) {
            const char *text = sb_column_text(query.row, column);
            sb_html(report, "<td class=\"%s\">%s</td>", strlen(text) > 48 ? "long" : "", text);
        }
        fputs("</tr>\n", report->stream);
    } while (sb_fetch(&query));
    fputs("</tbody></table></div>\n", report->stream);
    return query.ok;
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
        write_text(report, report->title);
    return true;
}

static bool fill_page(sb_report *report, sb_error *error)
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

bool sb_write_report(sb_report *report, sb_error *error)
{
    const bool ok = sb_load_known_folders(report->easel->store, &report->folders, error) &&
                    fill_page(report, error);
    sb_known_folders_free(&report->folders);
    return ok;
}
