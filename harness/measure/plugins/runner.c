#include "plugins/runner.h"

#include "axes/axes.h"
#include "base/files.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

/* NULL where it cannot be made: compiled kernels are then not kept. */
static const char *cache_directory(void)
{
    const char *cache_home = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    const char *folder = NULL;
    if (cache_home && cache_home[0] == '/')
        folder = sb_intern_format("%s/sortbench", cache_home);
    else if (home && home[0] == '/')
        folder = sb_intern_format("%s/.cache/sortbench", home);
    sb_error ignored;
    return folder && sb_make_folders(folder, &ignored) ? folder : NULL;
}

static bool begin_opening(sb_runner *runner, sb_error *error)
{
    const sb_known_backend *backend = runner->backend;
    const sb_request request = {
        .kind = SB_ASK_OPEN,
        .plugin = backend->plugin,
        .name = backend->name,
        .device = {SB_TABLE(sb_device_options), backend->chosen_device, runner->subgroup_size,
                   cache_directory()},
    };
    return sb_begin_asking(&runner->process, &request, error);
}

static bool finish_opening(sb_runner *runner, sb_reply *reply, sb_error *error)
{
    const sb_known_backend *backend = runner->backend;
    sb_response response;
    *reply = (sb_reply){SB_OUTCOME_OK};
    if (!sb_finish_asking(&runner->process, SB_USUAL_DEADLINES, &response, error))
        return false;
    free(response.body);
    if (response.reply.outcome != SB_OUTCOME_OK) {
        sb_runner_stop(runner);
        reply->outcome = SB_OUTCOME_ERROR;
        sb_fail(&reply->message, SB_ERROR, "cannot open %s:%u (%s): %s", backend->name,
                backend->chosen_device, sb_chosen_device(backend)->name,
                response.reply.message.text);
    }
    return true;
}

static bool open_device(sb_runner *runner, sb_reply *reply, sb_error *error)
{
    *reply = (sb_reply){SB_OUTCOME_OK};
    return runner->process.id ||
           (begin_opening(runner, error) && finish_opening(runner, reply, error));
}

bool sb_runners_start(sb_runner *runners, size_t count, sb_error *error)
{
    for (size_t i = 0; i < count; i++) {
        if (!begin_opening(&runners[i], error))
            return false;
    }
    for (size_t i = 0; i < count; i++) {
        sb_reply reply;
        if (!finish_opening(&runners[i], &reply, error))
            return false;
        if (reply.outcome != SB_OUTCOME_OK)
            return sb_raise(error, SB_EXIT_MACHINE, "%s", reply.message.text);
    }
    return true;
}

bool sb_runner_start(sb_runner *runner, sb_error *error)
{
    return runner->process.id || sb_runners_start(runner, 1, error);
}

bool sb_runner_measure_roof(sb_runner *runner, sb_roof *roof, sb_error *error)
{
    sb_response response;
    if (!sb_runner_start(runner, error) ||
        !sb_ask(&runner->process, &(sb_request){SB_ASK_ROOF}, SB_USUAL_DEADLINES, &response, error))
        return false;
    *roof = (sb_roof){0};
    if (response.body_size == sizeof *roof)
        memcpy(roof, response.body, sizeof *roof);
    else
        sb_note("cannot measure the bandwidth of %s: %s", sb_chosen_device(runner->backend)->name,
                response.reply.message.text);
    free(response.body);
    return true;
}

static sb_deadlines deadlines_for(const sb_trial *trial)
{
    const double usual = SB_USUAL_DEADLINES.kernel_seconds + (double)trial->subject.items / 0x1p20;
    const double asked = trial->settings.timeout_seconds;
    return (sb_deadlines){asked > 0 ? asked : usual, SB_MAX(2 * usual, asked)};
}

/* A device that fails to open is the response. */
static bool ask_kernel(sb_runner *runner, sb_request_kind kind, const sb_known_kernel *kernel,
                       const sb_trial *trial, sb_response *response, sb_error *error)
{
    const sb_request request = {kind, kernel->plugin, kernel->name, .trial = *trial};
    *response = (sb_response){0};
    /* A worker inside Python runs C kernels too, and so keeps the case's buffers for them. */
    if (sb_is_script(kernel->plugin))
        sb_suit_process(&runner->process, kernel->plugin);
    return open_device(runner, &response->reply, error) &&
           (response->reply.outcome != SB_OUTCOME_OK ||
            sb_ask(&runner->process, &request, deadlines_for(trial), response, error));
}

bool sb_runner_thresholds(sb_runner *runner, const sb_known_kernel *kernel,
                          uint64_t thresholds[SB_MOST_THRESHOLDS + 1], sb_error *error)
{
    sb_response response;
    if (!ask_kernel(runner, SB_ASK_THRESHOLDS, kernel, &(sb_trial){0}, &response, error))
        return false;
    memcpy(thresholds, kernel->offered.thresholds, sizeof kernel->offered.thresholds);
    const size_t count = SB_MIN(response.body_size / sizeof *thresholds, SB_MOST_THRESHOLDS);
    if (count > 0) {
        memcpy(thresholds, response.body, count * sizeof *thresholds);
        thresholds[count] = 0;
    }
    free(response.body);
    return true;
}

bool sb_runner_try(sb_runner *runner, const sb_known_kernel *kernel, const sb_trial *trial,
                   sb_result *result, sb_error *error)
{
    sb_response response;
    *result = (sb_result){0};
    if (!ask_kernel(runner, SB_ASK_TRIAL, kernel, trial, &response, error))
        return false;

    result->outcome = response.reply.outcome;
    result->message = response.reply.message;
    result->samples = response.body;
    if (response.body_size >= sizeof result->measurement) {
        const size_t sample_bytes = response.body_size - sizeof result->measurement;
        memcpy(&result->measurement, response.body, sizeof result->measurement);
        memmove(response.body, (char *)response.body + sizeof result->measurement, sample_bytes);
        result->measurement.sample_count = sample_bytes / sizeof *result->samples;
    }
    return true;
}

bool sb_runner_substitute(sb_runner *runner, const sb_known_kernel *kernel, sb_trial *trial,
                          bool *found, sb_error *error)
{
    sb_response response;
    if (!ask_kernel(runner, SB_ASK_SUBSTITUTE, kernel, trial, &response, error))
        return false;

    *found = response.body_size == sizeof trial->subject;
    if (*found) {
        /* The strings in the reply are the worker's. */
        const sb_case asked = trial->subject;
        memcpy(&trial->subject, response.body, sizeof trial->subject);
        SB_FOR_EACH_AXIS (axis) {
            if (sb_get_axis(&trial->subject, axis).text)
                sb_set_axis(&trial->subject, axis, sb_get_axis(&asked, axis));
        }
    }
    free(response.body);
    return true;
}

bool sb_runner_ask_traits(sb_runner *runner, const sb_known_kernel *kernel, const sb_trial *trial,
                          sb_result *result, sb_error *error)
{
    sb_response response;
    if (!ask_kernel(runner, SB_ASK_TRAITS, kernel, trial, &response, error))
        return false;
    *result = (sb_result){response.reply.outcome, response.reply.message};
    if (response.body_size == sizeof(sb_traits))
        memcpy(&result->measurement.traits, response.body, sizeof(sb_traits));
    free(response.body);
    return true;
}

void sb_runner_stop(sb_runner *runner)
{
    sb_stop_process(&runner->process);
}

void sb_runners_stop(sb_runner *runners, size_t count)
{
    for (size_t i = 0; i < count; i++)
        sb_dismiss_process(&runners[i].process);
    for (size_t i = 0; i < count; i++)
        sb_runner_stop(&runners[i]);
}
