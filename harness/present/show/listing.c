#include "show/listing.h"

#include "base/memory.h"
#include "base/names.h"
#include "show/noise.h"
#include "store/work.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

/* Strings are interned. */
typedef struct result_row {
    const char *kernel;
    const char *device;
    const char *message;
    const char *difference;
    const char *proven;
    sb_outcome outcome;
    sb_timing timing;
    double rate;
    double roof_share;
    double speed_up;
    bool is_baseline;
    bool is_faulty;
} result_row;

typedef struct lister {
    sb_listing *listing;
    sb_show_options options;
    json_t *note_numbers; /* by text, in order; messages are long and repeat */
    json_t *refusals;     /* by reason: the first case, and each kernel's count */

    /* The case in hand, in one run. */
    int64_t place;
    const char *run;
    const char *case_name;
    result_row *rows;
    size_t row_count;
} lister;

static void add_number(sb_table *table, double value, int decimals, const char *unit)
{
    /* SQLite formats fractions several times as fast as the C library. */
    sb_short_text number = {""};
    if (!isnan(value))
        sqlite3_snprintf(sizeof number.text, number.text, "%.*f%s", decimals, value, unit);
    sb_table_cell(table, "%s", number.text);
}

static void add_scaled(sb_table *table, double value, sb_short_text (*as_text)(double))
{
    sb_table_cell(table, "%s", isnan(value) ? "" : as_text(value).text);
}

static void add_note(lister *state, const char *message)
{
    sb_listing *listing = state->listing;
    if (!message[0]) {
        sb_table_cell(&listing->table, "%s", "");
        return;
    }
    if (!json_object_get(state->note_numbers, message)) {
        const size_t number = listing->notes.count + 1;
        json_object_set_new_nocheck(state->note_numbers, message, json_integer((json_int_t)number));
        sb_add_string(&listing->notes, sb_intern_format("[%zu] %s", number, message));
    }
    sb_table_cell(&listing->table, "[%lld]",
                  json_integer_value(json_object_get(state->note_numbers, message)));
}

/* Of one device's rows. A kernel that failed anywhere is never the best. */
typedef struct contest {
    const char *device;
    const result_row *best;
    size_t timed_count;
    size_t tie_count;
} contest;

static contest hold_contest(const lister *state, const char *device)
{
    contest held = {device};
    const result_row *const end = state->rows + state->row_count;
    for (const result_row *row = state->rows; row < end; row++) {
        if (row->device != device || isnan(row->timing.median_ns))
            continue;
        held.timed_count++;
        if (!row->is_faulty && (!held.best || row->timing.median_ns < held.best->timing.median_ns))
            held.best = row;
    }
    for (const result_row *row = state->rows; held.best && row < end; row++)
        held.tie_count += row != held.best && row->device == device && !row->is_faulty &&
                          sb_timings_tie(row->timing, held.best->timing);
    return held;
}

static const char *mark_of(const result_row *row, const contest *held)
{
    if (isnan(row->timing.median_ns))
        return "";
    if (row->is_faulty)
        return "failed elsewhere";
    if (held->timed_count < 2 || !held->best)
        return "";
    if (row == held->best)
        return held->tie_count > 0 ? "best (tie)" : "best";
    return sb_timings_tie(row->timing, held->best->timing) ? "tie" : "";
}

static int compare_rows(const void *left, const void *right)
{
    return strverscmp(((const result_row *)left)->kernel, ((const result_row *)right)->kernel);
}

static void list_case(lister *state)
{
    sb_table *table = &state->listing->table;
    contest held = {0};
    if (state->row_count > 1)
        qsort(state->rows, state->row_count, sizeof *state->rows, compare_rows);
    for (size_t i = 0; i < state->row_count; i++) {
        const result_row *row = &state->rows[i];
        if (held.device != row->device)
            held = hold_contest(state, row->device);
        sb_table_cell(table, "%s", state->run);
        sb_table_cell(table, "%s", state->case_name);
        sb_table_cell(table, "%s", row->kernel);
        sb_table_cell(table, "%s", sb_outcome_names[row->outcome]);
        sb_table_cell(table, "%s", row->proven);
        add_scaled(table, row->timing.median_ns, sb_duration_text);
        add_number(table, 100 * row->timing.noise, 1, "%");
        add_scaled(table, row->rate, sb_rate_text);
        add_number(table, 100 * row->roof_share, 1, "%");
        if (row->is_baseline)
            sb_table_cell(table, "%s", state->options.baseline ? "baseline" : "");
        else
            add_number(table, row->speed_up, 2, "x");
        sb_table_cell(table, "%s", row->difference ? row->difference : "");
        sb_table_cell(table, "%s", mark_of(row, &held));
        add_note(state, row->message);
    }
    free(state->rows);
    state->rows = NULL;
    state->row_count = 0;
}

static void fold_refusal(lister *state, const result_row *row)
{
    if (!json_object_get(state->refusals, row->message))
        json_object_set_new_nocheck(state->refusals, row->message,
                                    json_pack("[o{}]", json_string_nocheck(state->case_name)));
    json_t *counts = json_array_get(json_object_get(state->refusals, row->message), 1);
    json_object_set_new_nocheck(
        counts, row->kernel,
        json_integer(json_integer_value(json_object_get(counts, row->kernel)) + 1));
}

static const char *describe_refusals(const char *reason, json_t *entry)
{
    enum { MOST_NAMED = 4 };
    json_t *counts = json_array_get(entry, 1);
    char kernels[1024] = "";
    size_t named = 0;
    json_int_t total = 0;
    const char *kernel = NULL;
    json_t *count = NULL;
    json_object_foreach (counts, kernel, count) {
        total += json_integer_value(count);
        if (named++ < MOST_NAMED)
            SB_ADD_TEXT(kernels, "%s%s", named > 1 ? ", " : "", kernel);
    }
    if (named > MOST_NAMED)
        SB_ADD_TEXT(kernels, " and %zu more", named - MOST_NAMED);
    if (total == 1)
        SB_ADD_TEXT(kernels, " on %s", json_string_value(json_array_get(entry, 0)));
    return sb_intern_format("%lld unsupported by %s: %s", total, kernels, reason);
}

static void add_result(sqlite3_stmt *row, void *context)
{
    enum { PLACE, RUN, CASE, KERNEL, STATUS, MEDIAN, NOISE, LEAST, RATE, ROOF_SHARE, IS_BASELINE };
    enum { SPEED_UP = IS_BASELINE + 1, WORK, BASE_WORK, MESSAGE, DEVICE, IS_ON_GPU, FAULT, PROVEN };
    lister *state = context;
    if (state->place != sqlite3_column_int64(row, PLACE)) {
        list_case(state);
        state->place = sqlite3_column_int64(row, PLACE);
        state->run = sb_intern(sb_column_text(row, RUN));
        state->case_name = sb_column_interned(row, CASE);
    }
    result_row next = {
        .kernel = sb_column_interned(row, KERNEL),
        .device = sb_column_interned(row, DEVICE),
        .message = sb_intern(sb_column_text(row, MESSAGE)),
        .proven = sb_intern(sb_column_text(row, PROVEN)),
        .outcome = sb_outcome_named(sb_column_text(row, STATUS)),
        .timing = {sb_column_number(row, MEDIAN), sb_column_number(row, NOISE),
                   sqlite3_column_int(row, IS_ON_GPU), sb_column_number(row, LEAST)},
        .rate = sb_column_number(row, RATE),
        .roof_share = sb_column_number(row, ROOF_SHARE),
        .speed_up = sb_column_number(row, SPEED_UP),
        .is_baseline = sqlite3_column_int(row, IS_BASELINE),
        .is_faulty = !sb_column_is_null(row, FAULT),
    };
    if (!next.is_baseline && !isnan(next.speed_up))
        next.difference =
            sb_work_difference(sb_column_work(row, WORK), sb_column_work(row, BASE_WORK));

    state->listing->counts[next.outcome]++;
    if (next.outcome == SB_OUTCOME_UNSUPPORTED && !state->options.lists_unsupported)
        fold_refusal(state, &next);
    else
        SB_APPEND(state->rows, state->row_count, next);
}

/* The heading is the baseline's full name, if it is one kernel. */
static bool name_baselines(sb_store *store, sb_show_options options, const char **heading,
                           sb_error *error)
{
    sb_strings names = {0};
    bool ok = sb_store_execute(store, sb_sql_name_baselines,
                               SB_BINDINGS(SB_TEXT(":baseline", options.baseline)), error) &&
              sb_store_texts(store, "SELECT name FROM baseline_kernels", NULL, &names, error);
    *heading = sb_intern_format(">vs %s",
                                sb_printable(names.count == 1 ? names.items[0] : options.baseline));
    if (ok && names.count == 0 && !options.baseline_may_be_absent)
        ok =
            sb_store_texts(store, "SELECT DISTINCT kernel FROM results WHERE run_id IN wanted_runs",
                           NULL, &names, error) &&
            (sb_reject_among(options.baseline, names, "kernel", error) ||
             sb_raise_at(error, "--baseline must be in the run"));
    free((void *)names.items);
    return ok;
}

bool sb_list_results(sb_store *store, sb_show_options options, sb_listing *listing, sb_error *error)
{
    enum { SPEED_UP = 9 };
    *listing =
        (sb_listing){{">run", "case", "kernel", "status", ">proven", ">time", ">noise", ">keys/s",
                      ">roof", [SPEED_UP] = ">vs peer", "work differs", "fastest", "note"},
                     {listing->headings}};
    lister state = {listing, options, json_object(), json_object()};
    const bool ok =
        sb_store_script(store, sb_sql_order_results, error) &&
        sb_store_script(store, sb_sql_create_faults, error) &&
        (!options.baseline ||
         name_baselines(store, options, &listing->headings[SPEED_UP], error)) &&
        sb_store_execute(store, sb_sql_fill_baselines,
                         SB_BINDINGS(SB_INTEGER(":is_named", options.baseline != NULL)), error) &&
        sb_store_each(store, sb_sql_show_results, NULL, add_result, &state, error);
    list_case(&state);

    const char *reason = NULL;
    json_t *entry = NULL;
    json_object_foreach (state.refusals, reason, entry)
        sb_add_string(&listing->notes, describe_refusals(reason, entry));
    json_decref(state.note_numbers);
    json_decref(state.refusals);
    return ok;
}

void sb_listing_free(sb_listing *listing)
{
    sb_table_free(&listing->table);
    free((void *)listing->notes.items);
}
