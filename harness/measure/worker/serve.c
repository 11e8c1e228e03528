#include "worker/serve.h"

#include "base/memory.h"
#include "worker/launcher.h"
#include "worker/stress_buffers.h"
#include "worker/substitute.h"
#include "worker/timer.h"
#include "worker/trial.h"

#include <fcntl.h>
#include <link.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

typedef struct worker_state {
    sb_loaded_plugin *plugins;
    sb_open_device device;
    sb_workload workload;
} worker_state;

#define COPY_TEXT(to, from) snprintf(to, sizeof(to), "%s", (from) ? (from) : "")

static void offer_kernel(const sb_loaded_kernel *kernel, FILE *body)
{
    const sb_kernel *table = &kernel->table;
    sb_offered offered = {
        .is_kernel = true, .is_peer = table->flags & SB_KERNEL_PEER, .traits = table->traits};
    offered.capabilities = table->capabilities;
    COPY_TEXT(offered.name, kernel->name);
    COPY_TEXT(offered.backend, table->backend);
    COPY_TEXT(offered.description, table->description);
    COPY_TEXT(offered.library, table->library);
    for (size_t i = 0; table->thresholds && table->thresholds[i] && i < SB_MOST_THRESHOLDS; i++)
        offered.thresholds[i] = table->thresholds[i];
    for (const sb_parameter *parameter = kernel->parameters; parameter->name; parameter++) {
        sb_known_parameter *known = &offered.parameters.items[offered.parameters.count++];
        COPY_TEXT(known->name, parameter->name);
        COPY_TEXT(known->description, parameter->description);
        known->value = parameter->value;
    }
    fwrite(&offered, sizeof offered, 1, body);
}

static void serve_offers(worker_state *state, const sb_request *request, FILE *body,
                         sb_reply *reply)
{
    const sb_loaded_plugin *plugin = sb_load_plugin(&state->plugins, request->plugin, reply);
    for (size_t i = 0; plugin && i < plugin->backend_count; i++) {
        sb_offered offered = {0};
        COPY_TEXT(offered.name, plugin->backends[i].name);
        COPY_TEXT(offered.description, plugin->backends[i].description);
        fwrite(&offered, sizeof offered, 1, body);
    }
    for (size_t i = 0; plugin && i < plugin->kernel_count; i++)
        offer_kernel(&plugin->kernels[i], body);
}

static int list_library(struct dl_phdr_info *library, size_t size, void *body)
{
    (void)size;
    fwrite(library->dlpi_name, 1, strlen(library->dlpi_name) + 1, body);
    return 0;
}

static void serve_libraries(worker_state *state, const sb_request *request, FILE *body,
                            sb_reply *reply)
{
    if (!sb_load_plugin(&state->plugins, request->plugin, reply))
        return;
    if (sb_is_script(request->plugin))
        sb_worker_interpreter->list_sources(request->plugin, body);
    else
        dl_iterate_phdr(list_library, body);
}

static void serve_devices(worker_state *state, const sb_request *request, FILE *body,
                          sb_reply *reply)
{
    const sb_backend *backend =
        sb_load_backend(&state->plugins, request->plugin, request->name, reply);
    sb_enter_harness("listing the devices");
    uint32_t count = 0;
    if (!backend || !sb_accept(reply, backend->count_devices(&count, &reply->message)))
        return;
    sb_device_info info;
    for (uint32_t index = 0; index < count && sb_describe_device(backend, index, &info, reply);
         index++)
        fwrite(&info, sizeof info, 1, body);
}

static void serve_open(worker_state *state, const sb_request *request, FILE *body, sb_reply *reply)
{
    (void)body;
    const sb_backend *backend =
        sb_load_backend(&state->plugins, request->plugin, request->name, reply);
    sb_enter_harness("opening the device");
    if (backend)
        sb_device_open(backend, &request->device, &state->device, reply);
}

static void serve_roof(worker_state *state, const sb_request *request, FILE *body, sb_reply *reply)
{
    (void)request;
    sb_roof roof;
    const char *timer_fault = sb_timer_fault(&state->device);
    sb_enter_harness("measuring the bandwidth");
    if (timer_fault)
        sb_set_reply(reply, SB_OUTCOME_ERROR, "%s", timer_fault);
    else if (sb_measure_roof(&state->device, &roof, reply))
        fwrite(&roof, sizeof roof, 1, body);
}

static void serve_trial(worker_state *state, const sb_request *request, FILE *body, sb_reply *reply)
{
    sb_loaded_kernel *kernel =
        sb_load_kernel(&state->plugins, request->plugin, request->name, reply);
    sb_restore_process_state();
    const sb_trial *trial = &request->trial;
    if (kernel && (!trial->stress.launches ||
                   sb_prepare_stress_buffers(&state->device, trial->settings.seed, reply)))
        sb_serve_trial(&state->device, &state->workload, kernel, trial, body, reply);
}

static void serve_thresholds(worker_state *state, const sb_request *request, FILE *body,
                             sb_reply *reply)
{
    sb_loaded_kernel *kernel =
        sb_load_kernel(&state->plugins, request->plugin, request->name, reply);
    sb_call call;
    if (!kernel || !kernel->table.device_thresholds ||
        !sb_open_kernel(&state->device, kernel, &call, reply))
        return;
    sb_enter_kernel("asking the kernel for its thresholds");
    const uint64_t *thresholds = kernel->table.device_thresholds(&call);
    for (size_t i = 0; thresholds && i < SB_MOST_THRESHOLDS && thresholds[i]; i++)
        fwrite(&thresholds[i], sizeof *thresholds, 1, body);
}

static void serve_substitute(worker_state *state, const sb_request *request, FILE *body,
                             sb_reply *reply)
{
    sb_loaded_kernel *kernel =
        sb_load_kernel(&state->plugins, request->plugin, request->name, reply);
    sb_case substitute;
    if (kernel && sb_find_substitute(&state->device, kernel, &request->trial, &substitute, reply))
        fwrite(&substitute, sizeof substitute, 1, body);
}

static void serve_traits(worker_state *state, const sb_request *request, FILE *body,
                         sb_reply *reply)
{
    sb_loaded_kernel *kernel =
        sb_load_kernel(&state->plugins, request->plugin, request->name, reply);
    sb_traits traits;
    if (kernel && sb_ask_traits(&state->device, kernel, &request->trial.subject, &traits, reply))
        fwrite(&traits, sizeof traits, 1, body);
}

static bool answer(worker_state *state, const sb_request *request)
{
    static void (*const handlers[])(worker_state *, const sb_request *, FILE *, sb_reply *) = {
        [SB_ASK_OFFERS] = serve_offers,
        [SB_ASK_DEVICES] = serve_devices,
        [SB_ASK_OPEN] = serve_open,
        [SB_ASK_ROOF] = serve_roof,
        [SB_ASK_TRIAL] = serve_trial,
        [SB_ASK_SUBSTITUTE] = serve_substitute,
        [SB_ASK_THRESHOLDS] = serve_thresholds,
        [SB_ASK_TRAITS] = serve_traits,
        [SB_ASK_LIBRARIES] = serve_libraries,
    };
    sb_reply reply = {SB_OUTCOME_OK};
    char *bytes = NULL;
    size_t size = 0;
    FILE *body = sb_allocated(open_memstream(&bytes, &size));
    sb_restore_process_state();
    handlers[request->kind](state, request, body, &reply);
    sb_end_steps();
    fclose(body);
    fflush(stdout);
    const bool sent = sb_send_frame(SB_WORKER_CHANNEL, &reply, sizeof reply, bytes, size);
    free(bytes);
    return sent;
}

static void close_device(worker_state *state)
{
    if (!state->device.backend)
        return;
    sb_workload_release(&state->device, &state->workload);
    sb_release_stress_buffers(&state->device);
    for (const sb_loaded_plugin *plugin = state->plugins; plugin; plugin = plugin->next) {
        for (size_t i = 0; i < plugin->kernel_count; i++)
            sb_close_kernel(&state->device, &plugin->kernels[i]);
    }
    state->device.backend->close(state->device.handle);
}

int sb_serve(const char *parent_id)
{
    /* Even a hung worker dies with the program. The program may have died already. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != strtol(parent_id, NULL, 10) || !sb_start_reporting_steps())
        return SB_EXIT_BAD_INPUT;
    prctl(PR_SET_NAME, "sortbench");
    fcntl(SB_WORKER_CHANNEL, F_SETFD, FD_CLOEXEC);
    /* It is in a process group of its own, and may still write to the terminal. */
    signal(SIGTTOU, SIG_IGN);

    static worker_state state; /* plugins stay loaded until the process ends */
    sb_request request;
    while (sb_receive_request(SB_WORKER_CHANNEL, &request) && answer(&state, &request))
        continue;
    close_device(&state);
    return SB_EXIT_OK;
}
