/* JSON, written a row at a time so that memory does not grow with the store. */
#include "export/export.h"

#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"
#include "store/selection.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_COLUMNS = 128 };

/* Most text repeats from one row to the next, and encoding it is the slowest step. */
typedef struct last_text {
    char *plain;
    char *encoded;
} last_text;

static const char *encode(last_text *last, const char *text)
{
    if (!last->plain || strcmp(last->plain, text) != 0) {
        json_t *value = sb_json_text(text);
        free(last->plain);
        free(last->encoded);
        last->plain = sb_allocated(strdup(text));
        last->encoded = sb_allocated(json_dumps(value, JSON_ENCODE_ANY));
        json_decref(value);
    }
    return last->encoded;
}

static void forget_texts(last_text *last)
{
    for (size_t i = 0; i < MOST_COLUMNS; i++) {
        free(last[i].plain);
        free(last[i].encoded);
    }
}

static void write_members(sqlite3_stmt *row, last_text *last, FILE *stream)
{
    for (int column = 0; column < sqlite3_column_count(row); column++) {
        const int type = sqlite3_column_type(row, column);
        const char *text = type == SQLITE_NULL ? "null" : sb_column_text(row, column);
        fputs_unlocked(column ? ",\"" : "\"", stream);
        fputs_unlocked(sqlite3_column_name(row, column), stream);
        fputs_unlocked("\":", stream);
        fputs_unlocked(type == SQLITE_TEXT ? encode(&last[column % MOST_COLUMNS], text) : text,
                       stream);
    }
}

static bool write_array(sb_store *store, const char *sql, FILE *stream, sb_error *error)
{
    last_text last[MOST_COLUMNS] = {0};
    sb_query query = sb_store_query(store, sql, NULL, error);
    putc('[', stream);
    for (const char *opening = "\n{"; sb_fetch(&query); opening = ",\n{") {
        fputs_unlocked(opening, stream);
        write_members(query.row, last, stream);
        putc_unlocked('}', stream);
    }
    fputs("\n]", stream);
    forget_texts(last);
    return query.ok;
}

bool sb_export_json(sb_store *store, FILE *stream, sb_error *error)
{
    const bool ok = write_array(store, sb_sql_export_results, stream, error);
    putc('\n', stream);
    return ok;
}

bool sb_export_gbench(sb_store *store, FILE *stream, sb_error *error)
{
    int64_t failures = 0;
    if (!sb_select_newest(store, false, error) ||
        !sb_store_integer(store,
                          "SELECT count(*) FROM newest WHERE status NOT IN ('ok', 'unsupported')",
                          NULL, &failures, error))
        return false;
    /* Readers of this format take every entry for a time. */
    if (failures > 0)
        sb_note("%lld failed result%s left out, for having no time", (long long)failures,
                sb_plural((uint64_t)failures));

    fputs("{\"context\":{", stream);
    last_text last[MOST_COLUMNS] = {0};
    sb_query context = sb_store_query(store, sb_sql_gbench_context, NULL, error);
    while (sb_fetch(&context)) {
        write_members(context.row, last, stream);
        putc(',', stream);
    }
    forget_texts(last);
    fputs("\"caches\":", stream);
    bool ok = context.ok && write_array(store, sb_sql_gbench_caches, stream, error);
    fputs("},\n\"benchmarks\":", stream);
    ok = ok && write_array(store, sb_sql_gbench_benchmarks, stream, error);
    fputs("}\n", stream);
    return ok;
}
