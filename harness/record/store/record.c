#include "store/record.h"

#include "base/json.h"
#include "base/memory.h"
#include "results/traits.h"
#include "store/axis_columns.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/utsname.h>

bool sb_record_run(sb_store *store, const sb_run_facts *facts, int64_t *run_id, sb_error *error)
{
    struct utsname host;
    uname(&host);

    return sb_store_insert(
        store, "runs",
        SB_BINDINGS(SB_TEXT(":kind", facts->kind), SB_TEXT(":label", facts->label),
                    SB_TEXT(":name", facts->config_name), SB_TEXT(":command", facts->command_line),
                    SB_TEXT(":config_text", facts->config_text),
                    SB_INTEGER(":seed", facts->settings.seed),
                    SB_TEXT(":cache", facts->settings.sampling.warm_cache ? "warm" : "cold"),
                    SB_TEXT(":git_commit", facts->commit),
                    SB_INTEGER(":git_dirty", facts->is_dirty), SB_TEXT(":host", host.nodename),
                    SB_TEXT(":version", SB_VERSION), SB_TEXT(":plan_digest", facts->plan_digest),
                    SB_TEXT(":plugins_digest", facts->plugins_digest),
                    SB_INTEGER(":shard_index", facts->shard.index),
                    SB_INTEGER(":shard_count", SB_MAX(facts->shard.count, 1))),
        run_id, error);
}

bool sb_find_run_to_resume(sb_store *store, const sb_run_facts *facts, int64_t *run_id,
                           sb_error *error)
{
    return sb_store_integer(store, sb_sql_find_run_to_resume,
                            SB_BINDINGS(SB_TEXT(":plan_digest", facts->plan_digest),
                                        SB_TEXT(":plugins_digest", facts->plugins_digest),
                                        SB_INTEGER(":shard_index", facts->shard.index),
                                        SB_INTEGER(":shard_count", SB_MAX(facts->shard.count, 1)),
                                        SB_TEXT(":git_commit", facts->commit),
                                        SB_TEXT(":label", facts->label)),
                            run_id, error);
}

bool sb_record_finish(sb_store *store, int64_t run_id, sb_error *error)
{
    return sb_store_execute(store, sb_sql_finish_run, SB_BINDINGS(SB_INTEGER(":run_id", run_id)),
                            error);
}

bool sb_record_device(sb_store *store, int64_t run_id, const sb_known_backend *backend,
                      const sb_roof *roof, int64_t *device_id, sb_error *error)
{
    const sb_device_info *device = sb_chosen_device(backend);
    return sb_store_integer(
        store, sb_sql_add_device,
        SB_BINDINGS(
            SB_INTEGER(":run_id", run_id), SB_TEXT(":backend", backend->name),
            SB_TEXT(":name", device->name), SB_TEXT(":kind", sb_device_kind_names[device->kind]),
            SB_TEXT(":driver", device->driver), SB_INTEGER(":compute_units", device->compute_units),
            SB_INTEGER(":memory_bytes", device->memory_bytes),
            SB_INTEGER(":cache_bytes", device->cache_bytes), SB_REAL(":read", roof->read),
            SB_REAL(":copy", roof->copy)),
        device_id, error);
}

bool sb_record_kernel(sb_store *store, int64_t device_id, const sb_known_kernel *kernel,
                      int64_t *kernel_id, sb_error *error)
{
    return sb_store_integer(
        store, sb_sql_add_kernel,
        SB_BINDINGS(SB_INTEGER(":device_id", device_id), SB_TEXT(":name", kernel->name),
                    SB_TEXT(":plugin", kernel->plugin),
                    SB_INTEGER(":peer", kernel->offered.is_peer),
                    SB_TEXT(":library", kernel->offered.library),
                    SB_TEXT(":params", sb_parameters_json(&kernel->offered.parameters))),
        kernel_id, error);
}

bool sb_record_case(sb_store *store, const sb_case *subject, int64_t *case_id, sb_error *error)
{
    const sb_case_name name = sb_name_case(subject);
    const sb_case_name identity = sb_identify_case(subject);
    const char *digest =
        subject->files_digest ? sb_intern_format("%016" PRIx64, subject->files_digest) : NULL;
    enum { OTHERS = 6 };
    sb_binding bindings[OTHERS + SB_AXIS_COUNT + 1] = {
        SB_TEXT(":name", name.text),
        SB_TEXT(":identity", identity.text),
        SB_TEXT(":input_digest", digest),
        SB_INTEGER(":items", subject->items),
        SB_INTEGER(":keys", sb_case_has_windows(subject) ? -1 : (int64_t)sb_keys_in_rows(subject)),
        SB_INTEGER(":moved_bytes", sb_moved_bytes(subject)),
    };
    for (size_t id = 0; id < SB_AXIS_COUNT; id++) {
        const sb_axis *axis = &sb_axis_table[id];
        const char *parameter = sb_intern_format(":axis_%zu", id);
        const sb_value value = sb_get_axis(subject, axis);
        const bool is_absent =
            !sb_axis_applies(axis, subject->op) && axis->kind == SB_FIELD_NUMBER && !value.number;
        bindings[OTHERS + id] =
            is_absent ? (sb_binding)SB_TEXT(parameter, NULL) : sb_bind_axis(parameter, axis, value);
    }
    return sb_store_integer(store, sb_sql_add_case, bindings, case_id, error);
}

static bool record_samples(sb_store *store, int64_t measurement_id, const sb_result *result,
                           sb_error *error)
{
    char *text = sb_json_numbers(result->samples, result->measurement.sample_count);
    const bool ok = sb_store_insert(
        store, "sample_lists",
        SB_BINDINGS(SB_INTEGER(":measurement_id", measurement_id), SB_TEXT(":nanoseconds", text)),
        NULL, error);
    free(text);
    return ok;
}

bool sb_record_measurement(sb_store *store, int64_t run_id, int64_t kernel_id, int64_t case_id,
                           const sb_result *result, sb_error *error)
{
    const sb_measurement *measured = &result->measurement;
    const bool is_timed = result->outcome == SB_OUTCOME_OK && measured->sample_count > 0;
    const sb_summary summary = is_timed ? measured->summary : (sb_summary){NAN, NAN, NAN, NAN, NAN};
    const sb_traits_text traits = sb_describe_order_traits(&measured->traits);
    int64_t id = 0;
    return sb_store_integer(
               store, sb_sql_add_measurement,
               SB_BINDINGS(SB_INTEGER(":run_id", run_id), SB_INTEGER(":case_id", case_id),
                           SB_INTEGER(":kernel_id", kernel_id),
                           SB_TEXT(":status", sb_outcome_names[result->outcome]),
                           SB_TEXT(":message", result->message.text),
                           SB_INTEGER(":samples", is_timed ? measured->sample_count : 0),
                           SB_REAL(":median_ns", summary.median), SB_REAL(":min_ns", summary.least),
                           SB_REAL(":p10_ns", summary.p10), SB_REAL(":p90_ns", summary.p90),
                           SB_REAL(":noise", summary.noise),
                           SB_REAL(":upload_ns", is_timed ? measured->upload_ns : 0),
                           SB_REAL(":download_ns", is_timed ? measured->download_ns : 0),
                           SB_INTEGER(":scratch_bytes", measured->scratch_bytes),
                           SB_INTEGER(":threads_used", measured->threads),
                           SB_TEXT(":traits", traits.text[0] ? traits.text : NULL),
                           SB_INTEGER(":trait_flags", measured->traits.flags),
                           SB_INTEGER(":alignment", measured->traits.alignment),
                           SB_REAL(":host_ns", is_timed ? measured->host_ns : 0),
                           SB_INTEGER(":proven", measured->proven_count),
                           SB_INTEGER(":keys", measured->traffic.keys),
                           SB_INTEGER(":moved_bytes", measured->traffic.read_bytes +
                                                          measured->traffic.written_bytes)),
               &id, error) &&
           (!id || !is_timed || record_samples(store, id, result, error));
}

bool sb_record_result(sb_store *store, int64_t run_id, int64_t kernel_id, const sb_case *subject,
                      const sb_result *result, sb_error *error)
{
    int64_t case_id = 0;
    return sb_store_begin(store, error) &&
           sb_store_end(store,
                        sb_record_case(store, subject, &case_id, error) &&
                            sb_record_measurement(store, run_id, kernel_id, case_id, result, error),
                        error);
}

bool sb_find_outcome(sb_store *store, int64_t run_id, const char *kernel, const sb_case *subject,
                     sb_outcome *outcome, sb_error *error)
{
    const sb_case_name identity = sb_identify_case(subject);
    const char *status = NULL;
    const bool ok =
        sb_store_text(store, sb_sql_find_status,
                      SB_BINDINGS(SB_INTEGER(":run_id", run_id), SB_TEXT(":kernel", kernel),
                                  SB_TEXT(":identity", identity.text)),
                      &status, error);
    *outcome = sb_outcome_named(status);
    return ok;
}
