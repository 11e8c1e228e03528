#include "import/import.h"

#include "base/files.h"
#include "base/memory.h"
#include "base/names.h"
#include "stats/summary.h"
#include "store/record.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_SAMPLES = 100000 };

typedef struct importer {
    sb_store *store;
    int64_t run_id;
    const char *device;
    const char *library;
    sb_import_counts *counts;

    /* Of the entry in hand. */
    int64_t device_id;
    int64_t case_id;
    double read_ns; /* one read of its keys from memory; 0 if that is unknown */
    bool is_warm;
    bool is_gpu;
    sb_traffic traffic;
} importer;

static void keep_target(sqlite3_stmt *row, void *context)
{
    importer *state = context;
    state->device_id = sqlite3_column_int64(row, 0);
    state->case_id = sqlite3_column_int64(row, 1);
    state->read_ns = sqlite3_column_double(row, 2);
    state->is_warm = sqlite3_column_int(row, 3);
    state->is_gpu = sqlite3_column_int(row, 4);
    state->traffic = (sb_traffic){(uint64_t)sqlite3_column_int64(row, 5),
                                  (uint64_t)sqlite3_column_int64(row, 6)};
}

static bool find_target(importer *state, const char *kernel, const char *case_name, sb_error *error)
{
    int64_t namesakes = 0;
    state->case_id = 0;
    if (!sb_store_each(state->store, sb_sql_find_import_target,
                       SB_BINDINGS(SB_INTEGER(":run_id", state->run_id),
                                   SB_TEXT(":case_name", case_name),
                                   SB_TEXT(":device", state->device)),
                       keep_target, state, error) ||
        !sb_store_integer(
            state->store, sb_sql_count_measured_namesakes,
            SB_BINDINGS(SB_INTEGER(":run_id", state->run_id), SB_TEXT(":kernel", kernel)),
            &namesakes, error))
        return false;
    if (namesakes > 0)
        return sb_reject(error, "the run measured %s itself; give the import another name", kernel);
    return state->case_id != 0 ||
           sb_reject(
               error,
               "run %lld has no case '%s' on %s; `sortbench show` gives its devices and cases",
               (long long)state->run_id, case_name, state->device);
}

static bool read_samples(const json_t *list, sb_result *result, sb_error *error)
{
    const size_t count = json_array_size(list);
    if (count == 0 || count > MOST_SAMPLES)
        return sb_reject(error, "nanoseconds must be a list of 1 to %d times", MOST_SAMPLES);

    result->samples = sb_allocate_zeroed(count, sizeof *result->samples);
    for (size_t i = 0; i < count; i++) {
        result->samples[i] = json_number_value(json_array_get(list, i));
        if (result->samples[i] <= 0)
            return sb_reject(error, "nanoseconds[%zu] is not a number above 0", i);
    }
    result->measurement.sample_count = count;
    result->measurement.summary = sb_summarise_unsorted(result->samples, count);
    return true;
}

/* A time in the wrong unit is out by 1000, and one that did not wait for the device by more. */
static bool check_possible(const importer *state, sb_result *result, sb_error *error)
{
    const sb_summary *times = &result->measurement.summary;
    const double day_ns = 86400e9;
    const double cache_advantage = state->is_warm ? 40 : 4;
    const double launch_ns = state->is_gpu && state->read_ns > 0 ? 200 : 0;
    const double least_ns = fmax(state->read_ns / cache_advantage, launch_ns);
    if (times->least < least_ns)
        return sb_reject(
            error,
            "%g ns is impossible: on this device, %s takes about %s. Give "
            "nanoseconds, and wait for the device before reading the clock",
            times->least, least_ns > launch_ns ? "reading the keys once" : "the shortest launch",
            sb_duration_text(least_ns > launch_ns ? state->read_ns : 5 * launch_ns).text);
    if (!state->is_warm && times->median < 0.7 * state->read_ns)
        sb_add_note(&result->message, "suspect: one cold read of the keys takes %s",
                    sb_duration_text(state->read_ns).text);
    return times->p90 < day_ns ||
           sb_reject(error, "%g ns is over a day; give nanoseconds", times->p90);
}

/* How the other program's work differs from what the case asks. */
static bool read_work(json_t *entry, sb_result *result, const char **index, sb_error *error)
{
    int index_bytes = 0;
    int threads = 0;
    int is_sorted = true;
    int is_stable = true;
    json_error_t problem;
    if (json_unpack_ex(entry, &problem, 0, "{s?i, s?i, s?b, s?b}", "index_bytes", &index_bytes,
                       "threads", &threads, "sorted", &is_sorted, "stable", &is_stable) != 0)
        return sb_reject(error, "%s", problem.text);
    if (index_bytes != 0 && index_bytes != 4 && index_bytes != 8)
        return sb_reject(error, "index_bytes must be 4 or 8");
    if (threads < 0 || threads > UINT16_MAX)
        return sb_reject(error, "threads must be from 1 to %d", UINT16_MAX);
    *index = index_bytes ? sb_intern_format("index=i%d", 8 * index_bytes) : NULL;
    result->measurement.threads = (uint32_t)threads;
    result->measurement.traits.flags = is_sorted ? 0 : SB_TOPK_UNSORTED;
    result->measurement.traits.tie_rule = is_stable ? SB_TIES_STABLE : SB_TIES_ANY;
    return true;
}

/* An earlier import of the same kernel and case gives way. */
static bool store_entry(importer *state, int64_t kernel_id, const sb_result *result,
                        const char *index, sb_error *error)
{
    sb_store *store = state->store;
    const sb_binding *keys =
        SB_BINDINGS(SB_INTEGER(":kernel_id", kernel_id), SB_INTEGER(":case_id", state->case_id),
                    SB_INTEGER(":run_id", state->run_id));
    int64_t is_first = 0;
    int64_t replaced = 0;
    if (!sb_store_integer(store, sb_sql_note_import, keys, &is_first, error))
        return false;
    if (!is_first)
        return sb_reject(error, "the file has this kernel and case twice");
    if (!sb_store_execute(store, sb_sql_drop_imported_samples, keys, error) ||
        !sb_store_integer(store, sb_sql_drop_imported_result, keys, &replaced, error))
        return false;
    state->counts->imported++;
    state->counts->replaced += replaced != 0;
    return sb_record_measurement(store, state->run_id, kernel_id, state->case_id, result, error) &&
           (!index || sb_store_execute(
                          store, sb_sql_add_imported_trait,
                          SB_BINDINGS(keys[0], keys[1], keys[2], SB_TEXT(":trait", index)), error));
}

static bool import_entry(importer *state, json_t *entry, sb_error *error)
{
    /* A kernel with no plugin is what marks its results as unverified. */
    sb_known_kernel kernel = {.plugin = "", .offered.is_peer = true};
    const char *case_name = NULL;
    json_t *samples = NULL;
    json_error_t problem;
    if (json_unpack_ex(entry, &problem, 0, "{s:s, s:s, s:o}", "kernel", &kernel.name, "case",
                       &case_name, "nanoseconds", &samples) != 0)
        return sb_reject(error, "%s", problem.text);
    snprintf(kernel.offered.library, sizeof kernel.offered.library, "%s", state->library);

    sb_result result = {SB_OUTCOME_OK, {"imported: timed by another program, and unverified"}};
    const char *index = NULL;
    int64_t kernel_id = 0;
    bool ok = sb_check_plain_name(kernel.name, true, error) &&
              read_samples(samples, &result, error) && read_work(entry, &result, &index, error) &&
              find_target(state, kernel.name, case_name, error);
    result.measurement.traffic = state->traffic;
    ok = ok && check_possible(state, &result, error) &&
         sb_record_kernel(state->store, state->device_id, &kernel, &kernel_id, error) &&
         store_entry(state, kernel_id, &result, index, error);
    free(result.samples);
    return ok;
}

/* A kernel has one library in a run. */
static bool settle_library(const importer *state, sb_error *error)
{
    const sb_binding *library = SB_BINDINGS(SB_TEXT(":library", state->library));
    sb_query others = sb_store_query(state->store, sb_sql_list_other_libraries, library, error);
    while (sb_fetch(&others))
        others.ok =
            sb_reject(error,
                      "the run has times of %s from '%s' that this file does not replace; give "
                      "the kernel another name",
                      sb_column_text(others.row, 0), sb_column_text(others.row, 1));
    return others.ok && sb_store_execute(state->store, sb_sql_set_imported_library, library, error);
}

static bool import_entries(importer *state, json_t *root, sb_error *error)
{
    json_t *entries = NULL;
    json_error_t problem;
    if (json_unpack_ex(root, &problem, 0, "{s:s, s:s, s:o}", "device", &state->device, "library",
                       &state->library, "results", &entries) != 0)
        return sb_reject(
            error, "%s; import takes export's CSV, or JSON with a device, a library and results",
            problem.text);
    if (json_array_size(entries) == 0)
        return sb_reject(error, "results must be a list with something in it");

    for (size_t i = 0; i < json_array_size(entries); i++) {
        if (!import_entry(state, json_array_get(entries, i), error))
            return sb_raise_at(error, "results[%zu]", i);
    }
    return settle_library(state, error);
}

bool sb_import_timings(sb_store *store, int64_t run_id, const char *path, sb_import_counts *counts,
                       sb_error *error)
{
    char *text = NULL;
    size_t length = 0;
    if (!sb_read_file(path, 256 * SB_MIB, &text, &length, error))
        return false;
    json_error_t problem;
    const char *start = sb_skip_byte_order_mark(text);
    json_t *root = json_loadb(start, length - (size_t)(start - text), 0, &problem);
    free(text);
    if (!root)
        return sb_reject(error, "%s:%d: %s", path, problem.line, problem.text);

    importer state = {store, run_id, .counts = counts};
    const bool ok =
        sb_store_script(store, sb_sql_start_importing, error) && sb_store_begin(store, error) &&
        sb_store_end(store, import_entries(&state, root, error) || sb_raise_at(error, "%s", path),
                     error);
    json_decref(root);
    return ok;
}
