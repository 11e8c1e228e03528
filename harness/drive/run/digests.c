/* What a run is known by, so that it is resumed only by the same work and build. */
#include "run/schedule.h"

#include "base/files.h"
#include "base/memory.h"
#include "base/random.h"

#include <inttypes.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

/* Of the plugin, and of every library that the process has loaded by then. */
static bool digest_plugin(sb_process *process, const char *plugin, uint64_t *digest,
                          sb_error *error)
{
    sb_response response;
    sb_suit_process(process, plugin);
    if (!sb_ask(process, &(sb_request){SB_ASK_LIBRARIES, plugin}, SB_USUAL_DEADLINES, &response,
                error))
        return false;
    const char *paths = response.body;
    for (size_t at = 0; at < response.body_size; at += strlen(paths + at) + 1)
        *digest = sb_random_at(*digest, sb_digest_file(sb_intern(paths + at)));
    free(response.body);
    return true;
}

bool sb_digest_build(const sb_schedule *schedule, const char **text, sb_error *error)
{
    const sb_catalog *catalog = &schedule->catalog;
    sb_process process = {0};
    uint64_t digest = sb_digest_file(sb_program_path());
    bool ok = true;
    for (size_t kernel = 0; ok && kernel < catalog->kernel_count; kernel++) {
        const sb_known_backend *backend = &catalog->backends[catalog->kernels[kernel].backend];
        bool has_jobs = false;
        bool takes_all_threads = false;
        for (size_t number = 0; number < schedule->plan.case_count; number++) {
            const bool is_job = *sb_job(schedule, number, kernel);
            has_jobs |= is_job;
            takes_all_threads |= is_job && schedule->plan.cases[number].threads == 0;
        }
        if (!has_jobs)
            continue;
        const sb_device_info *device = sb_chosen_device(backend);
        digest = sb_digest_text(digest, device->driver);
        if (takes_all_threads &&
            (device->kind == SB_DEVICE_CPU || device->kind == SB_DEVICE_SOFTWARE))
            digest = sb_random_at(digest, (uint64_t)omp_get_max_threads());
        ok = digest_plugin(&process, backend->plugin, &digest, error) &&
             digest_plugin(&process, catalog->kernels[kernel].plugin, &digest, error);
    }
    sb_stop_process(&process);
    *text = sb_intern_format("%016" PRIx64, digest);
    return ok;
}

const char *sb_schedule_digest(const sb_schedule *schedule)
{
    const sb_catalog *catalog = &schedule->catalog;
    uint64_t *kernel_digests = sb_allocate_zeroed(catalog->kernel_count, sizeof *kernel_digests);
    for (size_t kernel = 0; kernel < catalog->kernel_count; kernel++) {
        const sb_known_backend *backend = &catalog->backends[catalog->kernels[kernel].backend];
        kernel_digests[kernel] =
            sb_digest_text(sb_digest_text(0, catalog->kernels[kernel].name),
                           backend->device_count ? sb_chosen_device(backend)->name : "");
    }

    uint64_t digest = sb_random_at(schedule->settings.seed, schedule->settings.sampling.warm_cache);
    for (size_t number = 0; number < schedule->plan.case_count; number++) {
        const sb_case *subject = &schedule->plan.cases[number];
        digest = sb_digest_text(digest, sb_identify_case(subject).text);
        for (size_t kernel = 0; kernel < catalog->kernel_count; kernel++) {
            if (*sb_job(schedule, number, kernel))
                digest = sb_random_at(digest, kernel_digests[kernel]);
        }
    }
    free(kernel_digests);
    return sb_intern_format("%016" PRIx64, digest);
}
