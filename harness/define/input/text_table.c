#include "input/text_table.h"

#include "base/names.h"
#include "base/sizes.h"
#include "input/decimal.h"
#include "input/text_lines.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
enum { MOST_HEADINGS = 8 };

bool sb_is_text_table(const char *path, const char *start, size_t length)
{
    const bool is_wide = sb_has_utf16_mark(start, length);
    size_t digits = 0;
    size_t numeric = 0;
    bool is_printable = true;
    for (size_t i = 0; i < length; i++) {
        const unsigned char byte = (unsigned char)start[i];
        digits += isdigit(byte) != 0;
        numeric += byte && strchr(DIGITS "+-.,;|\" \t\r\n", byte);
        is_printable &= byte >= ' ' || isspace(byte) || byte == '\x1a' || (is_wide && !byte);
    }
    const bool is_numeric = digits > 0 && 3 * numeric >= length;
    if (sb_has_ending(path, "csv|tsv|tab|txt"))
        return is_printable || is_wide || is_numeric;
    return is_printable && is_numeric && !sb_has_ending(path, "bin|raw");
}

/* The first number that has a point, or a comma. */
typedef struct mark_use {
    uint64_t line;
    sb_short_text number;
    bool is_decimal; /* some number has it where no thousands mark could be */
} mark_use;

typedef struct table_reader {
    const sb_type *type;
    void *keys;
    uint64_t room;
    sb_text_table *table;
    sb_line_reader lines;
    char separator;
    char *heading; /* the last one */
    bool follows_empty_cell;
    uint64_t first_line;
    uint64_t indent; /* empty cells before each row */
    uint64_t count;
    uint64_t integer_count; /* of those written as integers */
    mark_use points;
    mark_use commas;
    bool needs_float;
    bool needs_signed;
    bool needs_unsigned;
    bool starts_with_places; /* the first row is 0, 1, 2... */
    bool pads_first_column;  /* as 007 */
    uint64_t padded_line;    /* where a later column first does */
    uint64_t grouped_rows;   /* that could be one number, as 12,345.6 */
    bool has_short_group;    /* one of those starts with under three digits, or has a fraction */
} table_reader;

/* As 1,234 or 12.500. */
static bool could_mark_thousands(const char *cell, const char *mark)
{
    const char *start = cell + strspn(cell, "+-");
    return *start != '0' && mark > start && mark - start <= 3 && strlen(mark + 1) == 3 &&
           strspn(mark + 1, DIGITS) == 3;
}

static void note_mark(const table_reader *reader, const char *cell, const char *mark, mark_use *use)
{
    if (!mark)
        return;
    if (!use->line) {
        use->line = reader->lines.number;
        snprintf(use->number.text, sizeof use->number.text, "%s", cell);
    }
    use->is_decimal = use->is_decimal || !could_mark_thousands(cell, mark);
}

/* With a decimal point or a decimal comma. */
static bool is_number(char *cell)
{
    char *comma = strchr(cell, ',');
    if (comma)
        *comma = '.';
    const bool is_decimal = sb_is_decimal(cell);
    if (comma)
        *comma = ',';
    return is_decimal;
}

static bool is_missing_value(const char *cell)
{
    return cell[0] == '#' || sb_is_spelling(cell, "na|n/a|<na>|null|none|-|--|?|.");
}

static bool reject_cell(const char *cell, sb_error *error)
{
    const char *remedy = "put # before a line that holds no keys, and leave out columns of text";
    if (!cell[0] || is_missing_value(cell))
        remedy = "write nan for a missing value";
    else if (strpbrk(cell, DIGITS) && !cell[strspn(cell, DIGITS "+-.,' ")])
        remedy = "write numbers with no thousands marks, and one separator between them";
    else if (strpbrk(cell, DIGITS))
        remedy = "write plain decimal numbers with no units, and put # before any other line";
    return cell[0] ? sb_reject(error, "'%.40s' is not a number; %s", cell, remedy)
                   : sb_reject(error, "a cell is empty; %s", remedy);
}

static void survey_number(table_reader *reader, const char *number, uint64_t column)
{
    const char *digits = number + strspn(number, "+-");
    if (digits[strspn(digits, DIGITS)]) {
        reader->needs_float = true;
    } else {
        reader->integer_count++;
        reader->needs_signed |= number[0] == '-';
        reader->needs_unsigned |= strtoull(digits, NULL, 10) > INT64_MAX && number[0] != '-';
    }
    const bool is_padded = digits[0] == '0' && isdigit((unsigned char)digits[1]);
    reader->pads_first_column |= is_padded && column == 0;
    if (is_padded && column > 0 && !reader->padded_line)
        reader->padded_line = reader->lines.number;
    if (reader->table->rows == 0)
        reader->starts_with_places = (column == 0 || reader->starts_with_places) &&
                                     !reader->needs_float && strtod(number, NULL) == (double)column;
}

static bool read_cell(table_reader *reader, char *cell, uint64_t column, sb_error *error)
{
    if (!is_number(cell))
        return reject_cell(cell, error);
    char *comma = strchr(cell, ',');
    note_mark(reader, cell, strchr(cell, '.'), &reader->points);
    note_mark(reader, cell, comma, &reader->commas);
    if (comma && reader->type && reader->type->kind != SB_KEY_FLOAT &&
        could_mark_thousands(cell, comma))
        return reject_cell(cell, error);
    if (comma)
        *comma = '.';
    survey_number(reader, cell, column);

    uint64_t bits = 0;
    if (reader->type && !sb_key_from_decimal(cell, reader->type, &bits, error))
        return false;
    if (reader->type && reader->count < reader->room)
        sb_put(reader->keys, reader->count, reader->type->bytes, bits);
    reader->count++;
    return true;
}

static void note_groups(table_reader *reader)
{
    const char *line = reader->lines.line;
    const char *number = line + strspn(line, " +-");
    const char *rest = number + sb_thousands_span(number);
    if (rest == number || number[0] == '0')
        return;
    const bool has_fraction = rest[0] == '.';
    rest += has_fraction ? 1 + strspn(rest + 1, DIGITS) : 0;
    if (rest[strspn(rest, " ")])
        return;
    reader->grouped_rows++;
    reader->has_short_group |= strspn(number, DIGITS) < 3 || has_fraction;
}

/* A spreadsheet pads its rows with empty cells, on either side. */
static bool read_row(table_reader *reader, sb_error *error)
{
    sb_text_table *table = reader->table;
    uint64_t indent = 0;
    uint64_t columns = 0;
    bool has_gap = false;
    note_groups(reader);
    for (char *rest = reader->lines.line, *cell; (cell = sb_next_cell(&rest, reader->separator));) {
        if (!cell[0] && columns == 0)
            indent++;
        else if (!cell[0])
            has_gap = true;
        else if (has_gap)
            return reject_cell("", error);
        else if (!read_cell(reader, cell, columns++, error))
            return false;
    }
    if (table->rows++ == 0) {
        reader->first_line = reader->lines.number;
        reader->indent = indent;
        table->columns = columns;
    }
    if (columns != table->columns)
        return sb_reject(error,
                         "it has %" PRIu64 " number%s, but line %" PRIu64 " has %" PRIu64
                         "; rows must be alike, with no empty cells, row labels or thousands marks",
                         columns, sb_plural(columns), reader->first_line, table->columns);
    return indent == reader->indent || reject_cell("", error);
}

bool sb_is_heading(const char *line)
{
    char *copy = sb_format("%s", line);
    const char separator = sb_separator_in(line);
    size_t words = 0;
    size_t values = 0;
    bool starts_with_value = false;
    for (char *rest = copy, *cell; (cell = sb_next_cell(&rest, separator));) {
        const char *start = cell + strspn(cell, "+-.$'([ €£");
        const bool is_wide_digit = strncmp(start, "０", 3) >= 0 && strncmp(start, "９", 3) <= 0;
        const bool is_value = is_wide_digit || isdigit((unsigned char)*start) || is_number(cell) ||
                              is_missing_value(cell);
        starts_with_value |= is_value && words + values == 0;
        values += is_value;
        words += !is_value && cell[0];
    }
    free(copy);
    /* A title may hold a year, and a few columns may be named by numbers. */
    return words > 0 && (values == 0 || (!starts_with_value && words > values));
}

static bool add_heading(table_reader *reader, sb_error *error)
{
    reader->follows_empty_cell = false;
    free(reader->heading);
    reader->heading = sb_format("%s", reader->lines.line);
    return ++reader->table->heading_count <= MOST_HEADINGS ||
           sb_reject(error, "over %d lines of text come before any row of numbers", MOST_HEADINGS);
}

static bool read_line(table_reader *reader, sb_error *error)
{
    const char *line = reader->lines.line;
    /* pandas writes this for a missing value that is alone in its row. */
    const bool is_empty_cell = strcmp(line, "\"\"") == 0;
    if (is_empty_cell && reader->table->rows > 0)
        return reject_cell("", error);
    reader->follows_empty_cell |= is_empty_cell;
    if (!line[strspn(line, " \t\f\v,;|\"")])
        return true;
    if (reader->table->rows > 0)
        return read_row(reader, error);
    if (sb_is_heading(line))
        return add_heading(reader, error);
    if (reader->follows_empty_cell)
        return sb_reject(error, "an empty cell comes before this first number; remove it, or write "
                                "nan for a missing value");
    reader->separator = sb_separator_in(line);
    return read_row(reader, error);
}

static bool check_marks(const table_reader *reader, const char *path, sb_error *error)
{
    const mark_use *points = &reader->points;
    const mark_use *commas = &reader->commas;
    if (points->line && commas->line)
        return sb_reject(error,
                         "%s: line %" PRIu64 " has %s and line %" PRIu64
                         " has %s; use one decimal mark, and no thousands marks",
                         path, points->line, points->number.text, commas->line,
                         commas->number.text);
    /* Semicolons come from the countries that write a thousand as 1.000. */
    const mark_use *used = commas->line || reader->separator != ';' ? commas : points;
    return !used->line || used->is_decimal ||
           sb_reject(error,
                     "%s:%" PRIu64 ": the mark in %s could be for decimals or for thousands; save "
                     "the file with commas between cells, decimal points and no thousands marks",
                     path, used->line, used->number.text);
}

static bool check_heading(table_reader *reader, const char *path, sb_error *error)
{
    uint64_t cells = 0;
    uint64_t names = 0;
    uint64_t indent = 0;
    bool is_title = false;
    for (char *rest = reader->heading, *cell; (cell = sb_next_cell(&rest, reader->separator));) {
        indent += !cell[0] && names == 0;
        names += cell[0] != '\0';
        is_title = ++cells == 1 && !sb_starts_with(cell, "sep=");
    }
    if (indent > reader->indent && names + 1 == reader->table->columns)
        return sb_reject(error,
                         "%s: the first column has no name, so it looks like row labels; leave it "
                         "out, as pandas does with index=False",
                         path);
    /* One name over 3,25 is a column with decimal commas, or a title over two columns. */
    if (is_title && reader->separator == ',' && reader->table->columns == 2 && !reader->points.line)
        reader->table->doubt = "it has one heading over two columns, so its commas may be decimal";
    return true;
}

static bool conclude(table_reader *reader, const char *path, sb_error *error)
{
    sb_text_table *table = reader->table;
    if (table->rows == 0)
        return sb_reject(error, "%s holds no numbers", path);
    if (reader->separator == ',' && reader->padded_line && !reader->pads_first_column)
        table->doubt = sb_intern_format("line %" PRIu64 " has a 0 just after a comma, which may "
                                        "be a mark for decimals or thousands",
                                        reader->padded_line);
    if (table->rows > 1 && reader->grouped_rows == table->rows && reader->has_short_group &&
        !reader->heading)
        table->doubt = "each line is like 1,234, so its commas may mark thousands";
    if (reader->starts_with_places && reader->points.line && !reader->heading &&
        (table->columns > 1 || reader->integer_count == 1))
        table->doubt =
            sb_intern_format("its first row is %s, which may be the header that pandas writes",
                             table->columns > 1 ? "0, 1, 2..." : "0");
    table->dtype = reader->needs_float                               ? SB_F64
                   : reader->needs_unsigned && !reader->needs_signed ? SB_U64
                                                                     : SB_I64;
    return check_marks(reader, path, error) && check_heading(reader, path, error);
}

bool sb_read_text_table(const char *path, const sb_type *type, void *keys, uint64_t room,
                        sb_text_table *table, sb_error *error)
{
    *table = (sb_text_table){0};
    table_reader reader = {type, keys, room, table};
    bool ok = sb_open_lines(path, &reader.lines, error);
    while (ok) {
        ok = (sb_read_line(&reader.lines, error) &&
              (!reader.lines.line || read_line(&reader, error))) ||
             sb_raise_at(error, "%s:%" PRIu64, path, reader.lines.number);
        if (!reader.lines.line)
            break;
    }
    ok = ok && conclude(&reader, path, error);
    sb_close_lines(&reader.lines);
    free(reader.heading);
    return ok;
}
