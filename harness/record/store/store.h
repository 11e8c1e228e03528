/* The SQLite store: opening it safely, and running statements with named values. */
#ifndef SB_STORE_STORE_H
#define SB_STORE_STORE_H

#include "base/text.h"

#include <sqlite3.h>
#include <stddef.h>
#include <stdint.h>

/* Declares sb_sql_NAME for each NAME.sql in the harness. */
#include "embedded_sql.h"

typedef struct sb_prepared {
    const char *sql;
    sqlite3_stmt *statement;
} sb_prepared;

typedef struct sb_store {
    const char *path;
    sqlite3 *database;
    bool is_writable;
    sb_prepared *prepared;
    size_t prepared_count;
} sb_store;

typedef enum sb_store_access { SB_STORE_READ, SB_STORE_WRITE } sb_store_access;

/*
 * Writing creates or upgrades the store if need be; reading never changes it. A file that is not a
 * store, or is from a newer release, is refused and left untouched. Close the store whether or not
 * this succeeds.
 */
bool sb_store_open(const char *path, sb_store_access access, sb_store *store, sb_error *error);
void sb_store_close(sb_store *store);

/* On a local disk, turns to a write-ahead log: a commit then survives kill -9 with no wait. */
bool sb_store_start_logging(sb_store *store, sb_error *error);
/* Replaces the database that `to` has attached as `schema` with a snapshot of `from`. */
bool sb_store_copy(const sb_store *from, const sb_store *to, const char *schema, sb_error *error);

typedef struct sb_binding {
    const char *name; /* with its colon */
    int type;         /* SQLITE_TEXT and so on */
    const char *text;
    int64_t integer;
    double real;
} sb_binding;

// clang-format off
#define SB_TEXT(name, value) {name, SQLITE_TEXT, .text = (value)} /* NULL binds as NULL */
#define SB_INTEGER(name, value) {name, SQLITE_INTEGER, .integer = (int64_t)(value)}
#define SB_REAL(name, value) {name, SQLITE_FLOAT, .real = (value)} /* NAN binds as NULL */
#define SB_BINDINGS(...) (const sb_binding[]){__VA_ARGS__, {0}}
// clang-format on

/* A statement that is giving its rows. To give up on it, clear `ok` and fetch once more. */
typedef struct sb_query {
    sb_store *store;
    sb_error *error;
    sqlite3_stmt *row;
    bool ok;
} sb_query;

/* `sql` is one statement, and lasts as long as the store. `bindings` may be NULL. */
sb_query sb_store_query(sb_store *store, const char *sql, const sb_binding *bindings,
                        sb_error *error);
/* Moves on to the next row. Call it until it is false, and then `ok` says whether all were read. */
bool sb_fetch(sb_query *query);

/* These run a statement to its end. */
bool sb_store_each(sb_store *store, const char *sql, const sb_binding *bindings,
                   void (*handler)(sqlite3_stmt *row, void *context), void *context,
                   sb_error *error);
bool sb_store_execute(sb_store *store, const char *sql, const sb_binding *bindings,
                      sb_error *error);
/* Gives the first column of the last row, or 0 if there is no row. */
bool sb_store_integer(sb_store *store, const char *sql, const sb_binding *bindings, int64_t *value,
                      sb_error *error);
/* The same as interned text, or NULL. */
bool sb_store_text(sb_store *store, const char *sql, const sb_binding *bindings, const char **text,
                   sb_error *error);
/* Adds the first column of every row, interned. */
bool sb_store_texts(sb_store *store, const char *sql, const sb_binding *bindings, sb_strings *texts,
                    sb_error *error);
/* Adds a row, with each value in the column of its name. `id` takes its rowid, and may be NULL. */
bool sb_store_insert(sb_store *store, const char *table, const sb_binding *values, int64_t *id,
                     sb_error *error);
/* Several statements, with no values. */
bool sb_store_script(sb_store *store, const char *sql, sb_error *error);
/* Runs the scripts that the rows of `writer` hold. */
bool sb_store_generated(sb_store *store, const char *writer, const sb_binding *bindings,
                        sb_error *error);

bool sb_store_begin(sb_store *store, sb_error *error);
/* Commits if `ok`, and otherwise rolls back and keeps the error. */
bool sb_store_end(sb_store *store, bool ok, sb_error *error);

/* From the connection's last error. Always false. */
bool sb_raise_store(const sb_store *store, sb_error *error);

/* "" for NULL. */
const char *sb_column_text(sqlite3_stmt *row, int column);
/* Interned, and NULL for NULL. */
const char *sb_column_interned(sqlite3_stmt *row, int column);
/* NAN for NULL. */
double sb_column_number(sqlite3_stmt *row, int column);

static inline bool sb_column_is_null(sqlite3_stmt *row, int column)
{
    return sqlite3_column_type(row, column) == SQLITE_NULL;
}

#endif
