#include "store/store.h"

#include "base/json.h"
#include "base/memory.h"
#include "store/axis_columns.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool sb_raise_store(const sb_store *store, sb_error *error)
{
    const int code = sqlite3_errcode(store->database);
    const char *cause = sqlite3_errmsg(store->database);
    if (code == SQLITE_FULL || code == SQLITE_IOERR)
        return sb_raise(error, SB_EXIT_MACHINE,
                        "%s: %s; is the disk full? Results stored so far are kept", store->path,
                        cause);
    const bool is_machine = code == SQLITE_BUSY || code == SQLITE_NOMEM;
    return sb_raise(error, is_machine ? SB_EXIT_MACHINE : SB_EXIT_BAD_INPUT, "%s: %s", store->path,
                    cause);
}

static sqlite3_stmt *prepare(sb_store *store, const char *sql)
{
    for (size_t i = 0; i < store->prepared_count; i++) {
        if (store->prepared[i].sql == sql && !sqlite3_stmt_busy(store->prepared[i].statement))
            return store->prepared[i].statement;
    }
    sqlite3_stmt *statement = NULL;
    if (sqlite3_prepare_v2(store->database, sb_expand_axes(sql), -1, &statement, NULL) != SQLITE_OK)
        return NULL;
    SB_APPEND(store->prepared, store->prepared_count, (sb_prepared){sql, statement});
    return statement;
}

static int bind_value(sqlite3_stmt *statement, const sb_binding *binding)
{
    const int place = sqlite3_bind_parameter_index(statement, binding->name);
    /* One name that is not UTF-8 would stop other programs from reading the whole store. */
    if (binding->type == SQLITE_TEXT)
        return sqlite3_bind_text(statement, place, sb_as_utf8(binding->text), -1, SQLITE_TRANSIENT);
    if (binding->type == SQLITE_INTEGER)
        return sqlite3_bind_int64(statement, place, binding->integer);
    return sqlite3_bind_double(statement, place, binding->real);
}

sb_query sb_store_query(sb_store *store, const char *sql, const sb_binding *bindings,
                        sb_error *error)
{
    sb_query query = {store, error, prepare(store, sql)};
    query.ok = query.row != NULL;
    for (; query.ok && bindings && bindings->name; bindings++)
        query.ok = bind_value(query.row, bindings) == SQLITE_OK;
    if (!query.ok)
        sb_raise_store(store, error);
    return query;
}

bool sb_fetch(sb_query *query)
{
    const int status = query->ok ? sqlite3_step(query->row) : SQLITE_DONE;
    if (status == SQLITE_ROW)
        return true;
    if (status != SQLITE_DONE)
        query->ok = sb_raise_store(query->store, query->error);
    if (query->row) {
        sqlite3_reset(query->row);
        sqlite3_clear_bindings(query->row);
    }
    return false;
}

bool sb_store_each(sb_store *store, const char *sql, const sb_binding *bindings,
                   void (*handler)(sqlite3_stmt *row, void *context), void *context,
                   sb_error *error)
{
    sb_query query = sb_store_query(store, sql, bindings, error);
    while (sb_fetch(&query))
        handler(query.row, context);
    return query.ok;
}

bool sb_store_execute(sb_store *store, const char *sql, const sb_binding *bindings, sb_error *error)
{
    int64_t ignored = 0;
    return sb_store_integer(store, sql, bindings, &ignored, error);
}

bool sb_store_integer(sb_store *store, const char *sql, const sb_binding *bindings, int64_t *value,
                      sb_error *error)
{
    *value = 0;
    sb_query query = sb_store_query(store, sql, bindings, error);
    while (sb_fetch(&query))
        *value = sqlite3_column_int64(query.row, 0);
    return query.ok;
}

bool sb_store_text(sb_store *store, const char *sql, const sb_binding *bindings, const char **text,
                   sb_error *error)
{
    *text = NULL;
    sb_query query = sb_store_query(store, sql, bindings, error);
    while (sb_fetch(&query))
        *text = sb_column_interned(query.row, 0);
    return query.ok;
}

bool sb_store_texts(sb_store *store, const char *sql, const sb_binding *bindings, sb_strings *texts,
                    sb_error *error)
{
    sb_query query = sb_store_query(store, sql, bindings, error);
    while (sb_fetch(&query))
        sb_add_string(texts, sb_column_interned(query.row, 0));
    return query.ok;
}

bool sb_store_insert(sb_store *store, const char *table, const sb_binding *values, int64_t *id,
                     sb_error *error)
{
    sb_draft draft;
    FILE *stream = sb_begin_draft(&draft);
    fprintf(stream, "INSERT INTO %s (", table);
    for (const sb_binding *value = values; value->name; value++)
        fprintf(stream, "%s%s", value->name + strlen(":"), value[1].name ? ", " : ") VALUES (");
    for (const sb_binding *value = values; value->name; value++)
        fprintf(stream, "%s%s", value->name, value[1].name ? ", " : ")");
    const bool ok = sb_store_execute(store, sb_finish_draft(&draft), values, error);
    if (id)
        *id = ok ? sqlite3_last_insert_rowid(store->database) : 0;
    return ok;
}

bool sb_store_script(sb_store *store, const char *sql, sb_error *error)
{
    return sqlite3_exec(store->database, sb_expand_axes(sql), NULL, NULL, NULL) == SQLITE_OK ||
           sb_raise_store(store, error);
}

bool sb_store_generated(sb_store *store, const char *writer, const sb_binding *bindings,
                        sb_error *error)
{
    sb_strings scripts = {0};
    bool ok = sb_store_texts(store, writer, bindings, &scripts, error);
    for (size_t i = 0; ok && i < scripts.count; i++)
        ok = sb_store_script(store, scripts.items[i], error);
    free((void *)scripts.items);
    return ok;
}

bool sb_store_begin(sb_store *store, sb_error *error)
{
    return sb_store_execute(store, "BEGIN IMMEDIATE", NULL, error);
}

bool sb_store_end(sb_store *store, bool ok, sb_error *error)
{
    if (ok && sb_store_execute(store, "COMMIT", NULL, error))
        return true;
    sqlite3_exec(store->database, "ROLLBACK", NULL, NULL, NULL);
    return false;
}

const char *sb_column_text(sqlite3_stmt *row, int column)
{
    const unsigned char *text = sqlite3_column_text(row, column);
    return text ? (const char *)text : "";
}

const char *sb_column_interned(sqlite3_stmt *row, int column)
{
    return sb_intern((const char *)sqlite3_column_text(row, column));
}

double sb_column_number(sqlite3_stmt *row, int column)
{
    return sb_column_is_null(row, column) ? NAN : sqlite3_column_double(row, column);
}
