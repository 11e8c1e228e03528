#include "store/axis_columns.h"

#include <inttypes.h>
#include <string.h>

/* The default is what the cases of an older store get when the axis is added. */
static const char *column_type(const sb_axis *axis)
{
    const char *type = axis->kind == SB_FIELD_NUMBER ? "INTEGER" : "TEXT";
    if (axis->is_fixed || axis->usual_for || axis->implied || axis->kind == SB_FIELD_FILE)
        return type;
    const sb_binding usual = sb_bind_axis(NULL, axis, sb_usual_value(NULL, axis));
    return usual.text ? sb_intern_format("%s DEFAULT '%s'", type, usual.text)
                      : sb_intern_format("%s DEFAULT %" PRId64, type, usual.integer);
}

static bool take_word(const char **text, const char *word)
{
    const bool matches = sb_starts_with(*text, word);
    *text += matches ? strlen(word) : 0;
    return matches;
}

static void write_for_axis(const char *text, const char *end, const sb_axis *axis, FILE *stream)
{
    while (text < end) {
        if (take_word(&text, "$column"))
            fprintf(stream, "\"%s\"", axis->column);
        else if (take_word(&text, "$type"))
            fputs(column_type(axis), stream);
        else if (take_word(&text, "$name"))
            fputs(sb_axis_name(axis), stream);
        else if (take_word(&text, "$number"))
            fprintf(stream, "%td", axis - sb_axis_table);
        else
            fputc(*text++, stream);
    }
}

const char *sb_expand_axes(const char *sql)
{
    if (!strstr(sql, "{{"))
        return sql;
    sb_draft draft;
    FILE *stream = sb_begin_draft(&draft);
    for (const char *start; (start = strstr(sql, "{{")); sql = strstr(start, "}}") + 2) {
        fwrite(sql, 1, (size_t)(start - sql), stream);
        const bool wants_all = take_word(&start, "{{all:");
        const bool wants_files = take_word(&start, "{{files:");
        const bool wants_optional = take_word(&start, "{{optional:");
        SB_FOR_EACH_AXIS (axis) {
            if (wants_all || (wants_files && axis->kind == SB_FIELD_FILE) ||
                (wants_optional && !axis->is_fixed))
                write_for_axis(start, strstr(start, "}}"), axis, stream);
        }
    }
    fputs(sql, stream);
    return sb_finish_draft(&draft);
}

sb_binding sb_bind_axis(const char *name, const sb_axis *axis, sb_value value)
{
    const sb_choice *choice = sb_find_choice(&axis->option, value.number);
    if (axis->implied && value.number == 0)
        return (sb_binding)SB_TEXT(name, NULL);
    if (axis->kind == SB_FIELD_NUMBER && !(choice && choice->is_stored_by_name))
        return (sb_binding)SB_INTEGER(name, value.number);
    const char *text = sb_value_name(axis, value);
    return (sb_binding)SB_TEXT(name, !text && axis->is_generated ? "file" : text);
}

sb_case sb_column_case(sqlite3_stmt *row, int first)
{
    sb_case subject = {0};
    SB_FOR_EACH_AXIS (axis) {
        const int column = first++;
        sb_value value = {0};
        sb_error ignored;
        const bool is_text = sqlite3_column_type(row, column) == SQLITE_TEXT;
        if (axis->kind == SB_FIELD_NUMBER && !is_text)
            value.number = (uint64_t)sqlite3_column_int64(row, column);
        else if (axis->kind == SB_FIELD_NUMBER || axis->kind == SB_FIELD_NAMED_NUMBER)
            axis->option.parse(&axis->option, sb_column_text(row, column), NULL, &value, &ignored);
        else
            value.text = sb_column_interned(row, column);
        sb_set_axis(&subject, axis, value);
    }
    return subject;
}
