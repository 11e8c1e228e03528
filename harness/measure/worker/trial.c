#include "worker/trial.h"

#include "base/memory.h"
#include "worker/sampling.h"
#include "worker/saving.h"
#include "worker/stress.h"

#include <stdlib.h>

static bool can_save(const sb_launcher *launcher, const sb_output_files *files, sb_reply *reply)
{
    return !files->values || !(launcher->call.traits.flags & SB_WRITES_ONLY_INDICES) ||
           sb_reply_with(reply, SB_OUTCOME_UNSUPPORTED,
                         "it writes only indices; leave out --values");
}

static void note_less_work(const sb_launcher *launcher, sb_message *notes)
{
    const sb_problem *problem = &launcher->workload->problem;
    const uint32_t flags = launcher->call.traits.flags;
    if (sb_selects(problem->op) && problem->sorted && problem->k > 1 && (flags & SB_TOPK_UNSORTED))
        sb_add_note(notes, "its top-k output is unsorted, which is less work");
    if (!problem->indices_only && (flags & SB_WRITES_ONLY_INDICES))
        sb_add_note(notes, "it writes only indices, which is less work");
}

void sb_serve_trial(const sb_open_device *device, sb_workload *workload, sb_loaded_kernel *kernel,
                    const sb_trial *trial, FILE *body, sb_reply *reply)
{
    const sb_sampling *sampling = &trial->settings.sampling;
    sb_launcher launcher = {.device = device,
                            .workload = workload,
                            .kernel = kernel,
                            .against_contract = trial->stress.against_contract};
    sb_measurement measurement = {0};
    double *samples = sb_allocate_zeroed(sampling->max_samples, sizeof *samples);
    /* Shrinking rewrites one file again and again. */
    if (trial->stress.launches && trial->subject.input.path)
        sb_workload_release(device, workload);
    bool ok =
        sb_workload_describe(device, workload, &trial->subject, trial->settings.seed, reply) &&
        sb_bind(&launcher, trial->placement, reply) && can_save(&launcher, &trial->save, reply);
    /* Before the launches change the windows. */
    if (ok && !trial->stress.launches)
        measurement.traffic = sb_traffic_of(&workload->problem, workload->host_offsets.values);
    ok = ok &&
         (trial->stress.launches ? sb_run_stress(&launcher, &trial->stress, reply)
                                 : sb_sample(&launcher, sampling, samples, &measurement, reply)) &&
         /* Again, since a script shows only by its results that it gives no values. */
         can_save(&launcher, &trial->save, reply) &&
         (!(trial->save.values || trial->save.indices) ||
          sb_save_outputs(workload, &trial->save, reply));

    if (!ok)
        measurement = (sb_measurement){launcher.verdict.fault};
    else
        note_less_work(&launcher, &reply->message);
    measurement.longest_row =
        sb_has_windows(&workload->problem) ? workload->longest_window : workload->problem.n;
    measurement.clues = launcher.clues;
    measurement.traits = launcher.call.traits;
    measurement.threads = workload->problem.threads;
    measurement.scratch_bytes = launcher.scratch.data.bytes + launcher.workspace.data.bytes;
    measurement.upload_ns = workload->upload_ns;
    measurement.download_ns = workload->download_ns;
    fwrite(&measurement, sizeof measurement, 1, body);
    fwrite(samples, sizeof *samples, measurement.sample_count, body);
    free(samples);

    sb_unbind(&launcher, reply);
    /* A failed launch may have left the decoy, or its own damage, in the input. */
    if (!ok && launcher.is_prepared && !reply->is_tainted)
        sb_workload_release(device, workload);
}
