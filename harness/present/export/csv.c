/* CSV as RFC 4180 quotes it, with the column names first. */
#include "export/export.h"

#include <string.h>

/* A spreadsheet would run such a cell, and takes it as text after an apostrophe. */
static bool looks_like_formula(const char *text)
{
    const char first = text[strspn(text, " \t\r\n")];
    return text[0] == '\t' || text[0] == '\r' || (first && strchr("=+-@", first));
}

static void write_text(const char *text, FILE *stream)
{
    const bool is_formula = looks_like_formula(text);
    /* Spreadsheets in some languages part cells at semicolons. */
    if (!is_formula && !strpbrk(text, "\",;\t\r\n")) {
        fputs_unlocked(text, stream);
        return;
    }
    fputs_unlocked(is_formula ? "\"'" : "\"", stream);
    for (; *text; text++) {
        if (*text == '"')
            putc_unlocked('"', stream);
        putc_unlocked(*text, stream);
    }
    putc_unlocked('"', stream);
}

bool sb_export_csv(sb_store *store, FILE *stream, sb_error *error)
{
    sb_query query = sb_store_query(store, sb_sql_export_results, NULL, error);
    const int count = sqlite3_column_count(query.row);
    for (int column = 0; column < count; column++)
        fprintf(stream, "%s%c", sqlite3_column_name(query.row, column),
                column + 1 < count ? ',' : '\n');
    while (sb_fetch(&query)) {
        for (int column = 0; column < count; column++) {
            if (sqlite3_column_type(query.row, column) == SQLITE_TEXT)
                write_text(sb_column_text(query.row, column), stream);
            else
                fputs_unlocked(sb_column_text(query.row, column), stream);
            putc_unlocked(column + 1 < count ? ',' : '\n', stream);
        }
    }
    return query.ok;
}
