/*
 * Every upgrade is the same: the old tables are set aside, today's are made, and the columns that
 * both have are copied. So a new column, such as an axis's, needs only a default. Only a
 * change of meaning needs a new format, and a statement of its own.
 */
#include "store/schema.h"

#include "axes/identity.h"
#include "base/files.h"
#include "base/memory.h"
#include "base/text.h"
#include "input/offsets.h"
#include "store/axis_columns.h"

#include <stdlib.h>

static bool create_schema(sb_store *store, sb_error *error)
{
    return sb_store_script(store, sb_sql_schema_results, error) &&
           sb_store_script(store, sb_sql_schema_gate, error) &&
           sb_store_script(store, sb_sql_schema_verdicts, error) &&
           sb_store_script(store,
                           sb_intern_format("PRAGMA application_id = %d; PRAGMA user_version = %d",
                                            SB_APPLICATION_ID, SB_STORE_FORMAT),
                           error);
}

/* Sortbench's own tables and views. A user's others are left alone. */
typedef struct schema {
    sb_strings names;
    sb_strings definitions;
} schema;

static bool describe_schema(const char *path, schema *today, sb_error *error)
{
    sb_store model = {.path = path};
    const bool ok =
        (sqlite3_open(":memory:", &model.database) == SQLITE_OK || sb_raise_store(&model, error)) &&
        create_schema(&model, error) &&
        sb_store_texts(&model, "SELECT name FROM sqlite_schema WHERE sql NOT NULL", NULL,
                       &today->names, error) &&
        sb_store_texts(&model, "SELECT sql FROM sqlite_schema WHERE sql NOT NULL", NULL,
                       &today->definitions, error);
    sb_store_close(&model);
    return ok;
}

static void free_schema(schema *today)
{
    free((void *)today->names.items);
    free((void *)today->definitions.items);
}

/* Runs, for each name, the statements that `writer` gives for it. */
static bool run_for_each(sb_store *store, const char *writer, const sb_strings *names,
                         sb_error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < names->count; i++)
        ok = sb_store_generated(store, writer, SB_BINDINGS(SB_TEXT(":name", names->items[i])),
                                error);
    return ok;
}

/* A column's own default cannot depend on the rest of the case. */
static bool fill_in_defaults(sb_store *store, sqlite3_stmt *row, sb_error *error)
{
    enum { ID, ITEMS, FIRST_AXIS };
    sb_case subject = sb_column_case(row, FIRST_AXIS);
    subject.items = (uint64_t)sqlite3_column_int64(row, ITEMS);
    SB_FOR_EACH_AXIS (axis) {
        if (axis->usual_for && sb_axis_applies(axis, subject.op) &&
            sb_column_is_null(row, FIRST_AXIS + (int)(axis - sb_axis_table)) &&
            !sb_store_execute(
                store,
                sb_intern_format("UPDATE cases SET \"%s\" = :usual WHERE id = :id", axis->column),
                SB_BINDINGS(sb_bind_axis(":usual", axis, sb_usual_value(&subject, axis)),
                            SB_INTEGER(":id", sqlite3_column_int64(row, ID))),
                error))
            return false;
    }
    return true;
}

static const char *path_from(const char *folder, sqlite3_stmt *row, int column)
{
    const char *name = sb_column_text(row, column);
    if (sb_column_is_null(row, column))
        return NULL;
    return name[0] == '/' ? sb_intern(name) : sb_intern_format("%s/%s", folder, name);
}

/* Format 1 did not keep what a file's offsets span, so the file is asked, if it is still there. */
static bool count_keys_from_offsets(sb_store *store, sqlite3_stmt *row, sb_error *error)
{
    enum { ID, INPUT, SEGMENTS, DIGEST };
    const char *const folders[] = {".", sb_folder_of(store->path)};
    for (size_t i = 0; i < SB_COUNT(folders); i++) {
        const sb_case subject = {.input.path = path_from(folders[i], row, INPUT),
                                 .segments.path = path_from(folders[i], row, SEGMENTS)};
        sb_offsets offsets;
        sb_error ignored;
        if (sb_digest_case_files(&subject) != strtoull(sb_column_text(row, DIGEST), NULL, 16) ||
            !sb_read_offsets(subject.segments.path, &offsets, &ignored))
            continue;
        const int64_t keys = offsets.values[offsets.count - 1] - offsets.values[0];
        free(offsets.values);
        return sb_store_execute(store, "UPDATE cases SET keys = :keys WHERE id = :id",
                                SB_BINDINGS(SB_INTEGER(":keys", keys),
                                            SB_INTEGER(":id", sqlite3_column_int64(row, ID))),
                                error);
    }
    return true;
}

static bool upgrade_from_format_1(sb_store *store, sb_error *error)
{
    sb_query cases = sb_store_query(store, sb_sql_list_cases_with_offsets_files, NULL, error);
    while (sb_fetch(&cases))
        cases.ok = count_keys_from_offsets(store, cases.row, error);
    return cases.ok && sb_store_script(store, sb_sql_upgrade_from_format_1, error);
}

static bool read_format(sb_store *store, int64_t *format, sb_error *error)
{
    return sb_store_integer(store, "PRAGMA user_version", NULL, format, error);
}

bool sb_is_schema_current(sb_store *store, bool *is_current, sb_error *error)
{
    schema today = {0};
    int64_t format = 0;
    bool ok = read_format(store, &format, error) && describe_schema(store->path, &today, error);
    int64_t found = format == SB_STORE_FORMAT;
    for (size_t i = 0; ok && found && i < today.definitions.count; i++)
        ok = sb_store_integer(store, "SELECT count(*) FROM sqlite_schema WHERE sql = :sql",
                              SB_BINDINGS(SB_TEXT(":sql", today.definitions.items[i])), &found,
                              error);
    *is_current = found;
    free_schema(&today);
    return ok;
}

bool sb_update_schema(sb_store *store, sb_error *error)
{
    int64_t format = 0;
    if (!read_format(store, &format, error))
        return false;
    if (format == 0)
        return create_schema(store, error);

    /* The pragma keeps a rename from rewriting whatever refers to the table. */
    schema today = {0};
    const char *unknown = NULL;
    const bool ok =
        describe_schema(store->path, &today, error) &&
        sb_store_script(store, "PRAGMA legacy_alter_table = ON", error) &&
        run_for_each(store, sb_sql_set_object_aside, &today.names, error) &&
        create_schema(store, error) &&
        sb_store_text(store, sb_sql_list_unknown_columns, NULL, &unknown, error) &&
        (!unknown ||
         sb_reject(error,
                   "%s has a column '%s', from a newer sortbench. Upgrade, or give another --db",
                   store->path, unknown)) &&
        run_for_each(store, sb_sql_copy_table_back, &today.names, error);
    free_schema(&today);
    if (!ok)
        return false;

    sb_query cases =
        sb_store_query(store, "SELECT id, items {{all: , $column}} FROM cases", NULL, error);
    while (sb_fetch(&cases))
        cases.ok = fill_in_defaults(store, cases.row, error);
    return cases.ok && (format > 1 || upgrade_from_format_1(store, error));
}
