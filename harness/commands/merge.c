/* sortbench merge: join stores. */
#include "commands/commands.h"

#include "base/files.h"
#include "base/memory.h"
#include "store/store.h"

#include <inttypes.h>

typedef struct holdings {
    int64_t runs;
    int64_t results;
} holdings;

static bool count_holdings(sb_store *store, holdings *held, sb_error *error)
{
    return sb_store_integer(store, "SELECT count(*) FROM runs", NULL, &held->runs, error) &&
           sb_store_integer(store, "SELECT count(*) FROM measurements", NULL, &held->results,
                            error);
}

static bool check_input(const char *path, sb_error *error)
{
    sb_store store;
    const char *damage = NULL;
    const bool ok = sb_store_open(path, SB_STORE_READ, &store, error) &&
                    sb_store_text(&store, sb_sql_find_damage, NULL, &damage, error) &&
                    (!damage || sb_reject(error, "%s is damaged: %s", path, damage));
    sb_store_close(&store);
    if (!ok)
        SB_ADD_TEXT(error->text, ". Nothing was merged");
    return ok;
}

/* Each comes after those that it refers to. See merge_table.sql. */
static const struct {
    const char *name;
    const char *key;
    const char *on_conflict;
    const char *agreement; /* between rows with one key, for them to count as the same */
    const char *first;     /* a script to run before */
} tables[] = {
    {"runs", "uuid", "UPDATE SET finished_at = excluded.finished_at WHERE finished_at IS NULL",
     .first = "DELETE FROM new_ids"},
    {"devices", "run_id, backend, name",
     .first = "INSERT OR IGNORE INTO merged_runs SELECT new FROM new_ids"},
    {"kernels", "device_id, name, plugin"},
    {"cases", "identity",
     "UPDATE SET keys = excluded.keys, moved_bytes = excluded.moved_bytes WHERE keys IS NULL"},
    {"measurements", "run_id, case_id, kernel_id",
     .agreement = "ours.status = theirs.status AND ours.median_ns IS theirs.median_ns"},
    {"sample_lists"},
    {"verdicts", "kernel_id, fault_class"},
    {"gates"},
    {"gate_verdicts", .first = sb_sql_number_gate_verdicts},
    {"gate_trials"},
};

static bool merge_tables(sb_store *store, int64_t *rivals, sb_error *error)
{
    for (size_t i = 0; i < SB_COUNT(tables); i++) {
        if ((tables[i].first && !sb_store_script(store, tables[i].first, error)) ||
            !sb_store_generated(store, sb_sql_merge_table,
                                SB_BINDINGS(SB_TEXT(":name", tables[i].name),
                                            SB_TEXT(":key", tables[i].key),
                                            SB_TEXT(":on_conflict", tables[i].on_conflict),
                                            SB_TEXT(":agreement", tables[i].agreement)),
                                error))
            return false;
    }
    return sb_store_integer(store, sb_sql_count_rival_results, NULL, rivals, error);
}

/* A snapshot is in today's format, and does not lock out a run that is writing the input. */
static bool attach_snapshot(sb_store *store, const char *path, sb_error *error)
{
    sb_store input;
    const bool ok = sb_store_open(path, SB_STORE_READ, &input, error) &&
                    sb_store_script(store, "ATTACH '' AS input", error) &&
                    sb_store_copy(&input, store, "input", error);
    sb_store_close(&input);
    return ok;
}

static bool merge_input(sb_store *store, const char *path, sb_error *error)
{
    int64_t rivals = 0;
    const bool ok = (attach_snapshot(store, path, error) && sb_store_begin(store, error) &&
                     sb_store_end(store, merge_tables(store, &rivals, error), error)) ||
                    sb_raise_at(error, "merging %s", path);
    sqlite3_exec(store->database, "DETACH input", NULL, NULL, NULL);
    if (ok && rivals > 0)
        sb_note("%s: a run was resumed in two copies of its store, so %" PRId64
                " result%s here had been measured already; %s keeps the first",
                path, rivals, sb_plural((uint64_t)rivals), store->path);
    return ok;
}

static void note_incomplete_sweep(sqlite3_stmt *row, void *is_complete)
{
    enum { RUN, TITLE, MISSING, UNFINISHED };
    for (int column = MISSING; column <= UNFINISHED; column++) {
        if (!sb_column_is_null(row, column))
            sb_note("%s shards in the sweep of run %s (%s): %s",
                    column == MISSING ? "missing" : "unfinished", sb_column_text(row, RUN),
                    sb_column_text(row, TITLE), sb_column_text(row, column));
    }
    *(bool *)is_complete = false;
}

static bool merge_inputs(sb_store *store, const sb_strings *inputs, bool *is_complete,
                         sb_error *error)
{
    holdings before;
    holdings after;
    if (!count_holdings(store, &before, error) ||
        !sb_store_script(store, sb_sql_start_merging, error))
        return false;
    for (size_t i = 0; i < inputs->count; i++) {
        /* A glob such as *.db also matches the output, the second time round. */
        if (!sb_same_file(inputs->items[i], store->path) &&
            !merge_input(store, inputs->items[i], error))
            return false;
    }
    if (!count_holdings(store, &after, error))
        return false;

    const uint64_t runs = (uint64_t)(after.runs - before.runs);
    const uint64_t results = (uint64_t)(after.results - before.results);
    printf("Added %" PRIu64 " run%s and %" PRIu64 " result%s to %s\n", runs, sb_plural(runs),
           results, sb_plural(results), store->path);
    return sb_store_each(store, sb_sql_list_incomplete_sweeps, NULL, note_incomplete_sweep,
                         is_complete, error);
}

static bool merge(const sb_arguments *arguments, sb_error *error)
{
    const sb_strings *inputs = &arguments->operands;
    for (size_t i = 0; i < inputs->count; i++) {
        if (!check_input(inputs->items[i], error))
            return false;
    }

    sb_store store;
    bool is_complete = true;
    const bool ok = sb_store_open(sb_store_path(arguments), SB_STORE_WRITE, &store, error) &&
                    merge_inputs(&store, inputs, &is_complete, error);
    sb_store_close(&store);
    return ok &&
           (is_complete || !sb_flag_given(arguments, "complete") ||
            sb_raise(error, SB_EXIT_MACHINE,
                     "a sweep is incomplete; run those shards with --resume, then merge again"));
}

static const sb_flag flags[] = {
    {"db", "FILE", "the store to add to (default " SB_DEFAULT_STORE ")"},
    {"complete", NULL, "exit with 4 if a shard is missing or unfinished"},
    {0},
};

const sb_command sb_merge_command = {
    .name = "merge",
    .operands = "STORE...",
    .summary = "Add other stores' runs to a store",
    .example = "sortbench merge --db all.db shard-*.db",
    .flags = flags,
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .run = merge,
};
