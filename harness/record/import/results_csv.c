/* Brings the CSV of `export`, from this release or an earlier one, back into a store. */
#include "import/import.h"

#include "axes/identity.h"
#include "base/memory.h"
#include "base/names.h"
#include "import/sheet.h"
#include "results/parameters.h"
#include "store/record.h"

#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef enum cell_kind { TEXT, WHOLE, REAL } cell_kind;

static const struct column {
    const char *name;
    cell_kind kind;
    bool is_required;
} columns[] = {
    {"run_uuid", TEXT, true},
    {"started_at", TEXT, true},
    {"device", TEXT, true},
    {"backend", TEXT, true},
    {"device_kind", TEXT, true},
    {"kernel", TEXT, true},
    {"status", TEXT, true},
    {"cache", TEXT, true},
    {"verified", WHOLE, true},
    {"label", TEXT},
    {"git_commit", TEXT},
    {"git_dirty", WHOLE},
    {"run_kind", TEXT},
    {"host", TEXT},
    {"driver", TEXT},
    {"peer", WHOLE},
    {"library", TEXT},
    {"message", TEXT},
    {"samples", WHOLE},
    {"median_ns", REAL},
    {"min_ns", REAL},
    {"p10_ns", REAL},
    {"p90_ns", REAL},
    {"noise", REAL},
    {"keys_per_second", REAL},
    {"roof_share", REAL},
    {"upload_ns", REAL},
    {"download_ns", REAL},
    {"scratch_bytes", WHOLE},
    {"threads_used", WHOLE},
    {"traits", TEXT},
    {"trait_flags", WHOLE},
    {"alignment", WHOLE},
    {"proven", WHOLE},
    {"keys", WHOLE},
    {"seed", WHOLE},
    {"host_ns", REAL},
};

static bool read_axis(const sb_sheet *sheet, const sb_axis *axis, sb_case *subject, sb_error *error)
{
    const char *text = sb_cell(sheet, axis->column);
    sb_value value = {0};
    double number = 0;
    if (!text) {
        value = sb_usual_value(subject, axis);
    } else if (axis->kind == SB_FIELD_FILE || axis->kind == SB_FIELD_TEXT) {
        /* A column of sizes with gaps may have come back as 100.0. */
        if (axis->option.takes_sizes && sb_cell_number(sheet, axis->column, true, &number, error))
            text = sb_intern_format("%.0f", number);
        const bool is_file = axis->kind == SB_FIELD_FILE && !sb_is_kind(&axis->option, text);
        value = (sb_value){.text = sb_intern(text), .path = is_file ? sb_intern(text) : NULL};
    } else if (sb_is_size_axis(axis)) {
        if (!sb_cell_number(sheet, axis->column, true, &number, error))
            return false;
        value.number = (uint64_t)number;
        if (!sb_check_size(axis, value.number, error))
            return sb_raise_at(error, "%s", axis->column);
    } else {
        /* A column with gaps may have come back as 4.0. */
        if (sb_cell_number(sheet, axis->column, true, &number, error))
            text = sb_intern_format("%.0f", number);
        if (!axis->option.parse(&axis->option, text, NULL, &value, error))
            return sb_raise_at(error, "%s", axis->column);
    }
    sb_set_axis(subject, axis, value);
    return true;
}

static bool read_case(const sb_sheet *sheet, sb_case *subject, sb_error *error)
{
    *subject = (sb_case){0};
    double items = 0;
    double keys = 0;
    if (!sb_cell_number(sheet, "items", true, &items, error) ||
        !sb_cell_number(sheet, "keys", true, &keys, error))
        return false;
    /* Twice, since some defaults depend on the shape. */
    for (int pass = 0; pass < 2; pass++) {
        SB_FOR_EACH_AXIS (axis) {
            if (!read_axis(sheet, axis, subject, error))
                return false;
        }
        subject->items =
            isnan(items) ? subject->rows * subject->n * subject->inner : (uint64_t)items;
    }
    if (subject->input.name)
        subject->dist = NULL;
    const char *digest = sb_cell(sheet, "input_digest");
    subject->files_digest = digest ? strtoull(digest, NULL, 16) : 0;
    if (subject->segments.name && keys <= (double)subject->items)
        subject->gap_items = subject->items - (uint64_t)keys;

    const char *stated = sb_cell(sheet, "case_name");
    const sb_case_name name = sb_name_case(subject);
    return (stated && strcmp(stated, name.text) == 0) ||
           sb_reject(error,
                     "case_name is '%.300s', but the other columns make '%.300s'. If a spreadsheet "
                     "rounded a number, use the file as it was exported",
                     stated ? stated : "", name.text);
}

/* The columns repeat one another, which shows up a number that was rounded or misread. */
static bool check_times(const sb_sheet *sheet, const sb_case *subject, sb_error *error)
{
    enum { MEDIAN, LEAST, P10, P90, RATE, KEYS, COUNT };
    static const char *const names[] = {"median_ns", "min_ns",          "p10_ns",
                                        "p90_ns",    "keys_per_second", "keys"};
    const double slack = 1.02;
    double at[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        if (!sb_cell_number(sheet, names[i], i == KEYS, &at[i], error))
            return false;
    }
    const char *status = sb_cell(sheet, "status");
    if (!isnan(at[MEDIAN]) && strcmp(status, "ok") != 0)
        return sb_reject(error, "a result that is %.40s can have no time", status);
    if (isnan(at[MEDIAN]) && !(isnan(at[LEAST]) && isnan(at[RATE])))
        return sb_reject(error, "median_ns is empty, though the row has other times");
    if (at[LEAST] > slack * at[P10] || at[P10] > slack * at[MEDIAN] || at[MEDIAN] > slack * at[P90])
        return sb_reject(error, "min_ns, p10_ns, median_ns and p90_ns do not rise; write numbers "
                                "with no marks between groups of digits");
    const double keys = isnan(at[KEYS]) ? (double)subject->items : at[KEYS];
    const double implied = at[RATE] * at[MEDIAN] / 1e9;
    if (implied > slack * keys || keys > slack * implied)
        return sb_reject(error,
                         "median_ns %.40s does not agree with keys_per_second %.40s; write numbers "
                         "in full, with no marks between groups of digits",
                         sb_cell(sheet, "median_ns"), sb_cell(sheet, "keys_per_second"));
    return true;
}

static bool check_word(const sb_sheet *sheet, const char *column, const char *const *words,
                       size_t count, sb_error *error)
{
    const char *typed = sb_cell(sheet, column);
    for (size_t i = 0; i < count; i++) {
        if (strcmp(words[i], typed) == 0)
            return true;
    }
    return sb_reject_among(typed, (sb_strings){(const char **)words, count}, column, error);
}

static bool read_params(const sb_sheet *sheet, const char **params, sb_error *error)
{
    const char *text = sb_cell(sheet, "params");
    json_t *object = text ? json_loads(text, JSON_REJECT_DUPLICATES, NULL) : json_object();
    sb_parameters parameters = {0};
    bool ok = json_is_object(object) && json_object_size(object) <= SB_MOST_PARAMETERS;
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (object, name, value) {
        ok = ok && json_is_integer(value) && sb_check_parameter_name(name, error);
        if (!ok)
            break;
        sb_known_parameter *next = &parameters.items[parameters.count++];
        next->value = json_integer_value(value);
        SB_ADD_TEXT(next->name, "%s", name);
    }
    json_decref(object);
    *params = sb_parameters_json(&parameters);
    return ok || sb_reject(error, "params: '%.80s' is not an object such as {\"block\":128}", text);
}

/* Release 0.1 did not export how many of a ragged case's keys lie in rows. */
static bool find_case(sb_store *store, const sb_case *subject, bool has_keys, int64_t *case_id,
                      sb_error *error)
{
    const sb_case_name identity = sb_identify_case(subject);
    if (!sb_store_integer(store, "SELECT id FROM cases WHERE identity = :identity",
                          SB_BINDINGS(SB_TEXT(":identity", identity.text)), case_id, error))
        return false;
    if (*case_id != 0)
        return true;
    const char *segments = subject->segments.name;
    const bool is_known = has_keys || !segments || sb_is_spelling(segments, "uniform|powerlaw");
    return sb_record_case(store, subject, case_id, error) &&
           (is_known ||
            sb_store_execute(store,
                             "UPDATE cases SET keys = NULL, moved_bytes = NULL WHERE id = :id",
                             SB_BINDINGS(SB_INTEGER(":id", *case_id)), error));
}

static bool bind_cell(const sb_sheet *sheet, const struct column *column, sb_binding *binding,
                      sb_error *error)
{
    const char *name = sb_intern_format(":%s", column->name);
    const char *text = sb_cell(sheet, column->name);
    double number = NAN;
    if (!text && column->is_required)
        return sb_reject(error, "%s is empty", column->name);
    /* SQLite reads plain digits exactly, where a double would round a long seed. */
    const bool is_digits = text && sb_is_digits(text) && strlen(text) < 20;
    if (column->kind == TEXT || !text || (column->kind == WHOLE && is_digits)) {
        *binding = (sb_binding)SB_TEXT(name, text);
        return true;
    }
    const bool ok = sb_cell_number(sheet, column->name, column->kind == WHOLE, &number, error);
    *binding = (sb_binding)SB_REAL(name, number);
    return ok;
}

static bool stage_row(sb_store *store, const sb_sheet *sheet, sb_error *error)
{
    static const char *const cache_modes[] = {"cold", "warm"};
    enum { OTHERS = 4 };
    sb_binding bindings[OTHERS + SB_COUNT(columns) + 1] = {{0}};
    for (size_t i = 0; i < SB_COUNT(columns); i++) {
        if (!bind_cell(sheet, &columns[i], &bindings[OTHERS + i], error))
            return false;
    }
    sb_case subject;
    int64_t case_id = 0;
    int64_t has_time = 0;
    const char *params = NULL;
    if (!check_word(sheet, "status", sb_outcome_names, SB_OUTCOME_COUNT, error) ||
        !check_word(sheet, "cache", cache_modes, SB_COUNT(cache_modes), error) ||
        !check_word(sheet, "device_kind", sb_device_kind_names, SB_DEVICE_SOFTWARE + 1, error) ||
        !read_params(sheet, &params, error) || !read_case(sheet, &subject, error) ||
        !check_times(sheet, &subject, error) ||
        !find_case(store, &subject, sb_cell(sheet, "keys") != NULL, &case_id, error))
        return false;
    bindings[0] = (sb_binding)SB_INTEGER(":line", sheet->lines.number);
    bindings[1] = (sb_binding)SB_INTEGER(":case_id", case_id);
    bindings[2] = (sb_binding)SB_TEXT(":params", params);
    bindings[3] = (sb_binding)SB_INTEGER(":has_windows", sb_case_has_windows(&subject));
    return sb_store_integer(store, sb_sql_stage_row, bindings, &has_time, error) &&
           (has_time ||
            sb_reject(error, "started_at: '%.60s' is not a time such as 2026-12-29T17:41:19Z",
                      sb_cell(sheet, "started_at")));
}

static bool stage_rows(sb_store *store, sb_sheet *sheet, const char *path, sb_error *error)
{
    static const char *const also_required[] = {"median_ns", "op", "dtype", "rows", "n", "dist"};
    char missing[512] = "";
    for (size_t i = 0; i < SB_COUNT(columns) + SB_COUNT(also_required); i++) {
        const bool is_listed = i < SB_COUNT(columns);
        const char *name = is_listed ? columns[i].name : also_required[i - SB_COUNT(columns)];
        if ((!is_listed || columns[i].is_required) && !sb_has_column(sheet, name))
            SB_ADD_TEXT(missing, "%s%s", missing[0] ? ", " : "", name);
    }
    if (missing[0])
        return sb_reject(error, "%s lacks columns that `sortbench export` writes: %s", path,
                         missing);

    for (bool has_row = true; has_row;) {
        if (!sb_next_row(sheet, &has_row, error) || (has_row && !stage_row(store, sheet, error)))
            return sb_raise_at(error, "%s:%" PRIu64, path, sheet->lines.number);
    }
    return true;
}

static bool check_clashes(sb_store *store, const char *path, sb_error *error)
{
    sb_query clashes = sb_store_query(store, sb_sql_find_staged_clash, NULL, error);
    while (sb_fetch(&clashes))
        clashes.ok =
            sb_reject(error, "%s:%s: this run, kernel and case has another result %s", path,
                      sb_column_text(clashes.row, 0), sb_column_text(clashes.row, 1));
    return clashes.ok;
}

static bool add_staged(sb_store *store, const char *path, sb_import_counts *counts, sb_error *error)
{
    static const char count_results[] = "SELECT count(*) FROM measurements";
    const char *slash = strrchr(path, '/');
    int64_t staged = 0;
    int64_t before = 0;
    int64_t after = 0;
    const bool ok =
        sb_store_integer(store, "SELECT count(*) FROM sheet", NULL, &staged, error) &&
        (staged > 0 || sb_reject(error, "%s has no results", path)) &&
        sb_store_integer(store, count_results, NULL, &before, error) &&
        sb_store_execute(store, sb_sql_add_staged_runs,
                         SB_BINDINGS(SB_TEXT(":file", slash ? slash + 1 : path)), error) &&
        sb_store_script(store, sb_sql_add_staged_results, error) &&
        check_clashes(store, path, error) &&
        sb_store_integer(store, count_results, NULL, &after, error);
    counts->imported = (size_t)(after - before);
    counts->repeated = (size_t)staged - counts->imported;
    return ok;
}

bool sb_import_results(sb_store *store, const char *path, sb_import_counts *counts, sb_error *error)
{
    sb_sheet sheet;
    const bool ok =
        sb_open_sheet(path, "case_name", &sheet, error) &&
        sb_store_script(store, sb_sql_start_staging, error) && sb_store_begin(store, error) &&
        sb_store_end(
            store, stage_rows(store, &sheet, path, error) && add_staged(store, path, counts, error),
            error);
    sb_close_sheet(&sheet);
    return ok;
}
