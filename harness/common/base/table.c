#include "base/table.h"

#include "base/memory.h"
#include "base/text.h"

#include <obstack.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

void sb_table_cell(sb_table *table, const char *format, ...)
{
    if (!table->texts) {
        table->texts = sb_allocate_zeroed(1, sizeof *table->texts);
        obstack_specify_allocation(table->texts, 0, 1, malloc, free);
    }
    va_list arguments;
    va_start(arguments, format);
    /* Most cells are plain text, which printf is slow to copy. */
    if (strcmp(format, "%s") == 0) {
        const char *text = va_arg(arguments, const char *);
        obstack_grow(table->texts, text, strlen(text));
    } else {
        obstack_vprintf(table->texts, format, arguments);
    }
    va_end(arguments);
    obstack_1grow(table->texts, '\0');
    SB_APPEND(table->cells, table->cell_count, sb_make_printable(obstack_finish(table->texts)));
}

static size_t width_of(const char *text)
{
    size_t width = 0;
    for (; *text; text++)
        width += ((unsigned char)*text & 0xc0) != 0x80;
    return width;
}

static const char *heading_text(const char *heading)
{
    return heading + (heading[0] == '>');
}

static void print_row(const sb_table *table, const char *const *cells, const size_t *widths,
                      FILE *stream)
{
    size_t owed_spaces = 0;
    for (size_t column = 0; table->headings[column]; column++) {
        if (widths[column] == 0)
            continue;
        const char *text = cells ? cells[column] : heading_text(table->headings[column]);
        const size_t padding = widths[column] - width_of(text);
        const size_t leading = table->headings[column][0] == '>' ? padding : 0;
        owed_spaces += leading;
        if (text[0]) {
            for (; owed_spaces > 0; owed_spaces--)
                putc_unlocked(' ', stream);
            fputs_unlocked(text, stream);
        }
        owed_spaces += padding - leading + 2;
    }
    putc_unlocked('\n', stream);
}

void sb_table_print(const sb_table *table, FILE *stream)
{
    size_t columns = 0;
    while (table->headings[columns])
        columns++;
    if (columns == 0 || table->cell_count == 0)
        return;

    size_t *widths = sb_allocate_zeroed(columns, sizeof *widths);
    for (size_t cell = 0; cell < table->cell_count; cell++) {
        const size_t width = width_of(table->cells[cell]);
        widths[cell % columns] = SB_MAX(widths[cell % columns], width);
    }
    for (size_t column = 0; column < columns; column++) {
        const size_t width = width_of(heading_text(table->headings[column]));
        if (widths[column] > 0)
            widths[column] = SB_MAX(widths[column], width);
    }

    print_row(table, NULL, widths, stream);
    for (size_t first = 0; first + columns <= table->cell_count; first += columns)
        print_row(table, (const char *const *)table->cells + first, widths, stream);
    free(widths);
}

void sb_table_free(sb_table *table)
{
    if (table->texts)
        obstack_free(table->texts, NULL);
    free(table->texts);
    free(table->cells);
    *table = (sb_table){table->headings};
}
