#include "import/sheet.h"

#include "base/memory.h"
#include "base/names.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Undoes the doubling of quotes, and the apostrophe that keeps a cell from being a formula. */
static char *next_text(char **rest, char separator)
{
    char *cell = sb_next_cell(rest, separator);
    if (!cell)
        return NULL;
    char *to = cell;
    for (const char *from = cell; *from; from += from[0] == '"' && from[1] == '"' ? 2 : 1)
        *to++ = *from;
    *to = '\0';
    return cell + (cell[0] == '\'' && cell[1] && strchr("=+-@\t\r", cell[1]));
}

static size_t find_column(const sb_sheet *sheet, const char *column)
{
    size_t place = 0;
    while (place < sheet->columns.count && strcmp(sheet->columns.items[place], column) != 0)
        place++;
    return place;
}

bool sb_has_column(const sb_sheet *sheet, const char *column)
{
    return find_column(sheet, column) < sheet->columns.count;
}

static void read_header(sb_sheet *sheet)
{
    free((void *)sheet->columns.items);
    sheet->columns = (sb_strings){0};
    sheet->separator = sb_separator_in(sheet->lines.line);
    for (char *rest = sheet->lines.line, *name; (name = next_text(&rest, sheet->separator));) {
        for (char *letter = name; *letter; letter++)
            *letter = (char)(strchr(" -", *letter) ? '_' : tolower((unsigned char)*letter));
        sb_add_string(&sheet->columns, sb_intern(name));
    }
}

bool sb_open_sheet(const char *path, const char *key_column, sb_sheet *sheet, sb_error *error)
{
    enum { MOST_TITLE_LINES = 20 };
    *sheet = (sb_sheet){0};
    if (!sb_open_lines(path, &sheet->lines, error))
        return false;
    sheet->lines.is_verbatim = true;
    while (!sb_has_column(sheet, key_column)) {
        if (!sb_read_line(&sheet->lines, error))
            return sb_raise_at(error, "%s", path);
        if (!sheet->lines.line || sheet->lines.number > MOST_TITLE_LINES)
            return sb_reject(error,
                             "%s is neither a JSON object of timings nor the CSV of `sortbench "
                             "export`, whose header has the column %s",
                             path, key_column);
        read_header(sheet);
    }
    for (size_t i = 0; i < sheet->columns.count; i++) {
        const char *name = sheet->columns.items[i];
        if (name[0] && find_column(sheet, name) < i)
            return sb_reject(error, "%s has two columns called %.80s", path, name);
    }
    sheet->cells = (const char **)sb_allocate_zeroed(sheet->columns.count, sizeof *sheet->cells);
    return true;
}

bool sb_next_row(sb_sheet *sheet, bool *has_row, sb_error *error)
{
    for (*has_row = false; !*has_row;) {
        if (!sb_read_line(&sheet->lines, error))
            return false;
        char *rest = sheet->lines.line;
        if (!rest)
            return true;
        size_t count = 0;
        for (const char *cell; (cell = next_text(&rest, sheet->separator)); count++) {
            if (count >= sheet->columns.count && cell[0])
                return sb_reject(error, "this row has more cells than the header; quote text "
                                        "that holds the separator");
            if (count >= sheet->columns.count)
                continue;
            sheet->cells[count] = cell[0] ? cell : NULL;
            *has_row |= cell[0] && !sb_same_name(cell, sheet->columns.items[count]);
        }
        for (; count < sheet->columns.count; count++)
            sheet->cells[count] = NULL;
    }
    return true;
}

void sb_close_sheet(sb_sheet *sheet)
{
    sb_close_lines(&sheet->lines);
    free((void *)sheet->columns.items);
    free((void *)sheet->cells);
}

const char *sb_cell(const sb_sheet *sheet, const char *column)
{
    const size_t place = find_column(sheet, column);
    return place < sheet->columns.count ? sheet->cells[place] : NULL;
}

/* A lone mark is the decimal one, unless it stands before three digits of a whole number. */
static const char *find_decimal_mark(const char *text, bool is_whole)
{
    const char *last = NULL;
    for (const char *letter = text; *letter; letter++)
        last = strchr(".,", *letter) ? letter : last;
    if (!last || strchr(text, *last) != last)
        return NULL;
    const bool ends_in_group = strspn(last + 1, "0123456789") == 3 && !last[4];
    return is_whole && ends_in_group && last - text <= 3 && strpbrk(text, ".,") == last ? NULL
                                                                                        : last;
}

static bool parse_number(const char *text, bool is_whole, double *number)
{
    const char *decimal_mark = find_decimal_mark(text, is_whole);
    char plain[64] = "";
    size_t length = 0;
    for (const char *letter = text; *letter; letter++) {
        const size_t mark = strncmp(letter, "\u202f", 3) == 0   ? 3
                            : strncmp(letter, "\u00a0", 2) == 0 ? 2
                                                                : strchr(".,' ", *letter) != NULL;
        if (length + 1 == sizeof plain)
            return false;
        if (mark && letter != decimal_mark &&
            (strspn(letter + mark, "0123456789") == 3 || letter[mark] == '%'))
            letter += mark - 1;
        else
            plain[length++] = (char)(letter == decimal_mark ? '.' : *letter);
    }
    char *end = NULL;
    *number = strtod(plain, &end);
    if (end > plain && *end == '%') {
        *number /= 100;
        end++;
    }
    return end > plain && !*end && !strpbrk(plain, "xX") && *number >= 0 && *number < 0x1p63 &&
           (!is_whole || *number == floor(*number));
}

bool sb_cell_number(const sb_sheet *sheet, const char *column, bool is_whole, double *number,
                    sb_error *error)
{
    const char *text = sb_cell(sheet, column);
    *number = NAN;
    if (text && is_whole && sb_is_spelling(text, "true|false"))
        *number = sb_same_name(text, "true");
    else if (text && !parse_number(text, is_whole, number))
        return sb_reject(error, "%s: '%.60s' is not a %snumber of 0 or more", column, text,
                         is_whole ? "whole " : "");
    return true;
}
