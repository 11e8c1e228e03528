#include "import/import.h"

#include "base/files.h"
#include "base/memory.h"
#include "base/names.h"
#include "stats/median.h"
#include "store/record.h"

#include <jansson.h>
#include <stdlib.h>

enum { MOST_SAMPLES = 100000 };

typedef struct importer {
    sb_store *store;
    int64_t run_id;
    const char *device;
    const char *library;
    int64_t device_id; /* of the entry in hand, as is the case */
    int64_t case_id;
} importer;

static bool keep_target(sqlite3_stmt *row, void *context, sb_error *error)
{
    (void)error;
    importer *state = context;
    state->device_id = sqlite3_column_int64(row, 0);
    state->case_id = sqlite3_column_int64(row, 1);
    return true;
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
    return state->case_id != 0 || sb_reject(error, "run %lld has no case '%s' on %s",
                                            (long long)state->run_id, case_name, state->device);
}

static bool read_samples(const json_t *list, sb_result *result, sb_error *error)
{
    const size_t count = json_array_size(list);
    if (count == 0 || count > MOST_SAMPLES)
        return sb_reject(error, "nanoseconds must be a list of 1 to %d times", MOST_SAMPLES);

    result->samples = sb_allocate_zeroed(2 * count, sizeof *result->samples);
    double *sorted = result->samples + count;
    for (size_t i = 0; i < count; i++) {
        sorted[i] = result->samples[i] = json_number_value(json_array_get(list, i));
        if (sorted[i] <= 0)
            return sb_reject(error, "nanoseconds[%zu] is not a number above 0", i);
    }
    sb_sort_numbers(sorted, count);
    result->measurement.sample_count = count;
    result->measurement.summary = sb_summarise(sorted, count);
    return true;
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
    int64_t kernel_id = 0;
    const bool ok = sb_check_plain_name(kernel.name, true, error) &&
                    read_samples(samples, &result, error) &&
                    find_target(state, kernel.name, case_name, error) &&
                    sb_record_kernel(state->store, state->device_id, &kernel, &kernel_id, error) &&
                    sb_record_measurement(state->store, state->run_id, kernel_id, state->case_id,
                                          &result, error);
    free(result.samples);
    return ok;
}

static bool import_entries(importer *state, json_t *root, size_t *count, sb_error *error)
{
    json_t *entries = NULL;
    json_error_t problem;
    if (json_unpack_ex(root, &problem, 0, "{s:s, s:s, s:o}", "device", &state->device, "library",
                       &state->library, "results", &entries) != 0)
        return sb_reject(error, "%s", problem.text);
    if (json_array_size(entries) == 0)
        return sb_reject(error, "results must be a list with something in it");

    for (*count = 0; *count < json_array_size(entries); ++*count) {
        if (!import_entry(state, json_array_get(entries, *count), error))
            return sb_raise_at(error, "results[%zu]", *count);
    }
    return true;
}

bool sb_import_timings(sb_store *store, int64_t run_id, const char *path, size_t *count,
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

    importer state = {store, run_id};
    const bool ok =
        sb_store_begin(store, error) &&
        sb_store_end(store,
                     import_entries(&state, root, count, error) || sb_raise_at(error, "%s", path),
                     error);
    json_decref(root);
    return ok;
}
