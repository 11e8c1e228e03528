/* A table of text, filled cell by cell and printed in aligned columns. */
#ifndef SB_BASE_TABLE_H
#define SB_BASE_TABLE_H

#include "base/error.h"

#include <stddef.h>
#include <stdio.h>

typedef struct sb_table {
    const char *const *headings; /* ends in NULL; a leading '>' aligns the column to the right */
    char **cells;
    size_t cell_count;
    struct obstack *texts; /* one allocation for each cell would take longer than printing them */
} sb_table;

SB_PRINTF(2) void sb_table_cell(sb_table *table, const char *format, ...);
/* Columns with nothing in them are left out. */
void sb_table_print(const sb_table *table, FILE *stream);
void sb_table_free(sb_table *table);

#endif
