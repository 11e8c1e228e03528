#include "store/selection.h"

#include "base/names.h"
#include "results/kernels.h"
#include "store/axis_columns.h"
#include "store/work.h"

#include <stdlib.h>
#include <string.h>

static void kernel_matches(sqlite3_context *context, int count, sqlite3_value **values)
{
    (void)count;
    const char *glob = (const char *)sqlite3_value_text(values[0]);
    const char *name = (const char *)sqlite3_value_text(values[1]);
    sqlite3_result_int(context,
                       glob && name && sb_kernel_matches(glob, name, sqlite3_value_int(values[2])));
}

static bool create_selection(sb_store *store, sb_error *error)
{
    sqlite3_create_function(store->database, "kernel_matches", 3,
                            SQLITE_UTF8 | SQLITE_DETERMINISTIC, NULL, kernel_matches, NULL, NULL);
    return sb_store_script(store, "PRAGMA temp_store = MEMORY", error) &&
           sb_store_script(store, sb_sql_create_selection, error) &&
           sb_add_work_views(store, error);
}

bool sb_find_run(sb_store *store, const char *name, int64_t *run_id, sb_error *error)
{
    if (!sb_store_integer(store, sb_sql_find_run, SB_BINDINGS(SB_TEXT(":name", name)), run_id,
                          error))
        return false;
    if (*run_id == 0 && !name)
        return sb_reject(error, "%s holds no results yet; `sortbench run` adds some", store->path);
    return *run_id != 0 ||
           sb_reject(error, "%s has no run '%s'; `sortbench show --runs` lists its runs",
                     store->path, name);
}

static bool want_run(sb_store *store, int64_t run_id, bool with_shards, sb_error *error)
{
    return sb_store_execute(
        store, sb_sql_want_run,
        SB_BINDINGS(SB_INTEGER(":run_id", run_id), SB_INTEGER(":with_shards", with_shards)), error);
}

static bool want_named_run(sb_store *store, const char *name, sb_error *error)
{
    int64_t run_id = 0;
    const bool is_all = name && strcmp(name, "all") == 0;
    return (is_all || sb_find_run(store, name, &run_id, error)) &&
           want_run(store, run_id, true, error);
}

static bool want_runs(sb_store *store, const sb_strings *names, sb_error *error)
{
    for (size_t i = 0; i < names->count; i++) {
        if (!want_named_run(store, names->items[i], error))
            return false;
    }
    return true;
}

static bool want_value(sb_store *store, const char *axis, sb_binding value, sb_error *error)
{
    return sb_store_execute(store, sb_sql_want_value, SB_BINDINGS(SB_TEXT(":axis", axis), value),
                            error);
}

static bool check_parameter_names(sb_store *store, const sb_values *parameters, sb_error *error)
{
    sb_strings names = {0};
    bool ok = parameters->count == 0 ||
              sb_store_texts(store, sb_sql_list_parameter_names, NULL, &names, error);
    for (size_t i = 0; ok && i < parameters->count; i++)
        ok = sb_require_among(parameters->items[i].text, names, "parameter", error) ||
             sb_raise_at(error, "%s", parameters->place);
    free((void *)names.items);
    return ok;
}

static void note_unmatched_kernel(sqlite3_stmt *row, void *context)
{
    (void)context;
    sb_note("--kernel: the store has no kernel that matches '%.200s'", sb_column_text(row, 0));
}

static bool want_values(sb_store *store, sb_filters filters, sb_error *error)
{
    bool ok = check_parameter_names(store, &filters.options->of[SB_OPTION_PARAMETERS], error);
    for (size_t i = 0; ok && i < filters.devices->count; i++)
        ok = want_value(store, "device", (sb_binding)SB_TEXT(":value", filters.devices->items[i]),
                        error);
    return ok && sb_want_options(store, filters.options, error) &&
           sb_store_each(store, sb_sql_list_unmatched_kernels, NULL, note_unmatched_kernel, NULL,
                         error);
}

static bool list_implied_values(sb_store *store, const sb_axis *axis, sb_error *error)
{
    sb_query cases = sb_store_query(store, "SELECT id {{all: , $column}} FROM cases", NULL, error);
    while (sb_fetch(&cases)) {
        const sb_case subject = sb_column_case(cases.row, 1);
        if (sb_is_usual(&subject, axis))
            cases.ok =
                sb_store_execute(store, "INSERT OR IGNORE INTO implied VALUES (:id, :axis, :value)",
                                 SB_BINDINGS(SB_INTEGER(":id", sqlite3_column_int64(cases.row, 0)),
                                             SB_TEXT(":axis", sb_axis_name(axis)),
                                             SB_INTEGER(":value", axis->implied(&subject))),
                                 error);
    }
    return cases.ok;
}

bool sb_want_options(sb_store *store, const sb_option_set *options, sb_error *error)
{
    const sb_values *globs = &options->of[SB_OPTION_KERNELS];
    bool ok = true;
    for (size_t i = 0; ok && i < globs->count; i++)
        ok =
            want_value(store, "kernel", (sb_binding)SB_TEXT(":value", globs->items[i].text), error);
    const sb_values *parameters = &options->of[SB_OPTION_PARAMETERS];
    for (size_t i = 0; ok && i < parameters->count; i++)
        ok = want_value(store, sb_intern_format("param:%s", parameters->items[i].text),
                        (sb_binding)SB_INTEGER(":value", parameters->items[i].number), error);
    for (size_t id = 0; id < SB_AXIS_COUNT; id++) {
        const sb_axis *axis = &sb_axis_table[id];
        for (size_t i = 0; ok && i < options->of[id].count; i++)
            ok = want_value(store, sb_axis_name(axis),
                            sb_bind_axis(":value", axis, options->of[id].items[i]), error);
        if (ok && axis->implied && options->of[id].count > 0)
            ok = list_implied_values(store, axis, error);
    }
    return ok;
}

bool sb_select_run(sb_store *store, int64_t run_id, sb_error *error)
{
    return create_selection(store, error) && want_run(store, run_id, false, error);
}

bool sb_select(sb_store *store, sb_filters filters, const char *default_run, sb_error *error)
{
    return create_selection(store, error) && want_runs(store, filters.runs[0], error) &&
           want_runs(store, filters.runs[1], error) &&
           (filters.runs[0]->count + filters.runs[1]->count > 0 ||
            want_named_run(store, default_run, error)) &&
           want_values(store, filters, error);
}

bool sb_select_instead(sb_store *store, int64_t run_id, sb_error *error)
{
    return sb_store_execute(store, "DELETE FROM wanted_runs", NULL, error) &&
           want_run(store, run_id, true, error);
}

bool sb_select_newest(sb_store *store, bool by_run, sb_error *error)
{
    return sb_store_script(store, sb_sql_create_newest, error) &&
           sb_store_execute(store, sb_sql_fill_newest, SB_BINDINGS(SB_INTEGER(":by_run", by_run)),
                            error);
}
