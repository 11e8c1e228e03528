/* A CSV file with named columns, as `export` writes it or a spreadsheet saves it again. */
#ifndef SB_IMPORT_SHEET_H
#define SB_IMPORT_SHEET_H

#include "base/text.h"
#include "input/text_lines.h"

typedef struct sb_sheet {
    sb_line_reader lines;
    char separator;
    sb_strings columns; /* in lower case, and interned */
    const char **cells; /* of the row in hand, until the next is read */
} sb_sheet;

/* The header is the first line with this column. Close the sheet whether or not this succeeds. */
bool sb_open_sheet(const char *path, const char *key_column, sb_sheet *sheet, sb_error *error);
/* Skips empty rows and repeats of the header. */
bool sb_next_row(sb_sheet *sheet, bool *has_row, sb_error *error);
void sb_close_sheet(sb_sheet *sheet);

bool sb_has_column(const sb_sheet *sheet, const char *column);
/* NULL if it is empty, or there is no such column. */
const char *sb_cell(const sb_sheet *sheet, const char *column);
/* NAN for those. It takes a decimal comma, groups of digits, a percent sign, TRUE and FALSE. */
bool sb_cell_number(const sb_sheet *sheet, const char *column, bool is_whole, double *number,
                    sb_error *error);

#endif
