#include "worker/launcher.h"

#include "base/clock.h"
#include "base/memory.h"

static sb_call call_for(const sb_open_device *device, const sb_loaded_kernel *kernel)
{
    return (sb_call){SB_TABLE(sb_call),
                     .data = kernel->table.data,
                     .native = device->native,
                     .device = &device->info,
                     .device_state = kernel->device_state,
                     .parameters = kernel->parameters};
}

bool sb_open_kernel(const sb_open_device *device, sb_loaded_kernel *kernel, sb_call *call,
                    sb_reply *reply)
{
    if (!kernel->is_open && kernel->table.open) {
        sb_enter_kernel("opening the kernel");
        *call = call_for(device, kernel);
        if (!sb_accept(reply, kernel->table.open(call, &reply->message)))
            return false;
        kernel->device_state = call->device_state;
    }
    kernel->is_open = true;
    *call = call_for(device, kernel);
    return true;
}

void sb_close_kernel(const sb_open_device *device, sb_loaded_kernel *kernel)
{
    sb_call call = call_for(device, kernel);
    if (kernel->is_open && kernel->table.close)
        kernel->table.close(&call);
    kernel->is_open = false;
}

typedef struct wanted_bytes {
    uint64_t scratch;
    uint64_t workspace;
} wanted_bytes;

static bool ask_kernel(sb_launcher *launcher, wanted_bytes *wanted, sb_reply *reply)
{
    const sb_kernel *table = &launcher->kernel->table;
    sb_call *call = &launcher->call;
    call->problem = &launcher->workload->problem;
    call->traits = table->traits;

    if (!sb_may_offer(launcher->kernel, &launcher->workload->subject, reply))
        return false;
    sb_enter_kernel("asking the kernel about the case");
    if ((table->supports && !sb_accept(reply, table->supports(call, &reply->message))) ||
        !sb_check_traits(&call->traits, reply))
        return false;
    if (sb_selects(call->problem->op) && (call->traits.flags & SB_IN_PLACE))
        call->traits.flags = (call->traits.flags & ~(uint32_t)SB_IN_PLACE) | SB_OVERWRITES_INPUT;
    if (!sb_has_indices(call->problem->op))
        call->traits.flags &= ~(uint32_t)SB_WRITES_ONLY_INDICES;
    if ((call->traits.flags & SB_IN_PLACE) &&
        (call->problem->indices_only || call->problem->stride != call->problem->out_stride))
        return sb_reply_with(
            reply, SB_OUTCOME_UNSUPPORTED,
            "it works in place, so it needs `outputs` both, and `out-stride` equal to `stride`");
    launcher->judged_by = launcher->against_contract ? (sb_traits){0} : call->traits;
    return (!table->scratch_bytes ||
            sb_accept(reply, table->scratch_bytes(call, &wanted->scratch, &reply->message))) &&
           (!table->workspace_bytes ||
            sb_accept(reply, table->workspace_bytes(call, &wanted->workspace, &reply->message)));
}

bool sb_ask_traits(const sb_open_device *device, sb_loaded_kernel *kernel, const sb_case *subject,
                   sb_traits *traits, sb_reply *reply)
{
    sb_workload workload = {.subject = *subject, .problem = sb_problem_of(subject)};
    sb_launcher launcher = {.device = device, .workload = &workload, .kernel = kernel};
    wanted_bytes wanted = {0};
    const bool ok = sb_open_kernel(device, kernel, &launcher.call, reply) &&
                    ask_kernel(&launcher, &wanted, reply);
    *traits = launcher.call.traits;
    return ok;
}

static bool needs_spare_input(const sb_traits *traits)
{
    return (traits->flags & (SB_OVERWRITES_INPUT | SB_IN_PLACE)) == SB_OVERWRITES_INPUT;
}

static bool allocate_spare(const sb_launcher *launcher, const sb_array *original,
                           uint32_t element_bytes, sb_array *spare, sb_reply *reply)
{
    if (!sb_array_allocate(launcher->device, original->name, original->data.bytes, element_bytes,
                           launcher->workload->placement, spare, reply))
        return false;
    spare->guard_word = original->guard_word;
    return true;
}

static bool allocate_buffers(sb_launcher *launcher, sb_placement placement, wanted_bytes wanted,
                             sb_reply *reply)
{
    sb_workload *workload = launcher->workload;
    const sb_traits *traits = &launcher->call.traits;
    const bool needs_spare = needs_spare_input(traits);
    const uint64_t extra_bytes = SB_MIN(wanted.scratch, (uint64_t)1 << 62) +
                                 SB_MIN(wanted.workspace, (uint64_t)1 << 62) +
                                 (needs_spare ? sb_input_bytes(&workload->subject) : 0);
    const sb_placement scratch_placement = {.guard_page = placement.guard_page, .alignment = 256};
    placement.alignment = traits->alignment;
    if (!sb_workload_place(launcher->device, workload, placement, extra_bytes, reply))
        return false;
    if (launcher->judged_by.nan_rule == SB_NAN_UNDEFINED && sb_workload_has_nan(workload))
        return sb_reply_with(reply, SB_OUTCOME_UNSUPPORTED,
                             "the input holds NaNs, which this kernel does not order");

    return sb_array_allocate(launcher->device, "the scratch", wanted.scratch, 1, scratch_placement,
                             &launcher->scratch, reply) &&
           sb_array_allocate(launcher->device, "the workspace", wanted.workspace, 1,
                             scratch_placement, &launcher->workspace, reply) &&
           sb_array_zero(launcher->device, &launcher->workspace, reply) &&
           (!needs_spare ||
            (allocate_spare(launcher, &workload->keys, workload->problem.key_bytes,
                            &launcher->spare_keys, reply) &&
             allocate_spare(launcher, &workload->payload, workload->problem.payload_bytes,
                            &launcher->spare_payload, reply)));
}

static void hand_over_buffers(sb_launcher *launcher)
{
    const sb_workload *workload = launcher->workload;
    sb_call *call = &launcher->call;
    const bool is_pairs = sb_has_payload(workload->problem.op);
    call->offsets = workload->offsets.data;
    call->lengths = workload->lengths.data;
    call->starts = workload->starts.data;
    call->out_keys = workload->out_keys.data;
    call->out_payload = is_pairs ? workload->out_values.data : (sb_buffer){0};
    call->out_indices = is_pairs ? (sb_buffer){0} : workload->out_values.data;
    call->scratch = launcher->scratch.data;
    call->workspace = launcher->workspace.data;
    if (call->traits.flags & SB_IN_PLACE) {
        call->keys = call->out_keys;
        call->payload = call->out_payload;
    } else if (needs_spare_input(&call->traits)) {
        call->keys = launcher->spare_keys.data;
        call->payload = launcher->spare_payload.data;
    } else {
        call->keys = workload->keys.data;
        call->payload = workload->payload.data;
    }
}

static double compile_seconds(const sb_launcher *launcher)
{
    const sb_interpreter *interpreter = launcher->kernel->interpreter;
    return interpreter && !launcher->has_launched ? interpreter->compile_seconds(&launcher->call)
                                                  : 0;
}

bool sb_bind(sb_launcher *launcher, sb_placement placement, sb_reply *reply)
{
    const sb_kernel *table = &launcher->kernel->table;
    wanted_bytes wanted = {0};
    if (!sb_open_kernel(launcher->device, launcher->kernel, &launcher->call, reply) ||
        !ask_kernel(launcher, &wanted, reply) ||
        !allocate_buffers(launcher, placement, wanted, reply))
        return false;

    hand_over_buffers(launcher);
    if (!table->prepare)
        return launcher->is_prepared = true;

    /* An answer worked out here, outside the timer, is then wrong. */
    if (!sb_plant_decoy(launcher->device, launcher->workload, reply))
        return false;
    sb_enter_compiling_kernel("preparing the kernel", compile_seconds(launcher));
    sb_message cause = {{0}};
    const sb_status status = table->prepare(&launcher->call, &cause);
    launcher->is_prepared = status == SB_OK;
    if (!sb_remove_decoy(launcher->device, launcher->workload, reply) && status == SB_OK)
        return false;
    reply->message = cause;
    return sb_accept(reply, status);
}

void sb_unbind(sb_launcher *launcher, const sb_reply *reply)
{
    /* A tainted worker is about to be replaced, and a crash here would hide the real cause. */
    if (reply->is_tainted)
        return;
    if (launcher->is_captured)
        launcher->device->backend->drop_capture(launcher->device->handle);
    if (launcher->is_prepared && launcher->kernel->table.release) {
        sb_enter_kernel("releasing the kernel");
        launcher->kernel->table.release(&launcher->call);
    }
    sb_array_release(launcher->device, &launcher->scratch);
    sb_array_release(launcher->device, &launcher->workspace);
    sb_array_release(launcher->device, &launcher->spare_keys);
    sb_array_release(launcher->device, &launcher->spare_payload);
}

static bool restore_input(const sb_launcher *launcher, sb_reply *reply)
{
    const sb_open_device *device = launcher->device;
    const sb_workload *workload = launcher->workload;
    if (launcher->call.traits.flags & SB_IN_PLACE)
        return sb_device_copy(device, launcher->call.keys, workload->keys.data, reply) &&
               sb_device_copy(device, launcher->call.payload, workload->payload.data, reply);
    return sb_device_copy(device, launcher->spare_keys.allocation, workload->keys.allocation,
                          reply) &&
           sb_device_copy(device, launcher->spare_payload.allocation, workload->payload.allocation,
                          reply);
}

typedef struct launch {
    sb_launcher *launcher;
    sb_reply failure; /* of set_up or enqueue, kept in case the backend loses it */
} launch;

static sb_status pass_on(const launch *current, bool ok, sb_message *message)
{
    return ok ? SB_OK : sb_fail(message, SB_ERROR, "%s", current->failure.message.text);
}

static bool poison_buffers(sb_launcher *launcher, sb_reply *reply)
{
    const sb_open_device *device = launcher->device;
    /* Host memory costs nothing until it is touched, and kernels size scratch for their worst. */
    const uint64_t most_scratch = sb_has_host_pointers(device) ? 4 * SB_MIB : UINT64_MAX;
    const uint8_t poison = launcher->poison;
    return sb_array_poison(device, &launcher->workload->out_keys, poison, UINT64_MAX, reply) &&
           sb_array_poison(device, &launcher->workload->out_values, poison, UINT64_MAX, reply) &&
           sb_array_poison(device, &launcher->scratch, poison, most_scratch, reply);
}

static sb_status set_up(void *context, sb_message *message)
{
    launch *current = context;
    sb_launcher *launcher = current->launcher;
    sb_reply *reply = &current->failure;
    return pass_on(current,
                   (launcher->is_poisoned || poison_buffers(launcher, reply)) &&
                       restore_input(launcher, reply) &&
                       (!launcher->flushes_cache || sb_device_flush(launcher->device, reply)),
                   message);
}

static sb_status enqueue(void *context, sb_message *message)
{
    launch *current = context;
    const sb_launcher *launcher = current->launcher;
    sb_reply *reply = &current->failure;
    const sb_open_device *device = launcher->device;
    const sb_status status =
        launcher->is_captured ? device->backend->replay(device->handle, &reply->message)
                              : launcher->kernel->table.enqueue(&launcher->call, &reply->message);
    return pass_on(current, sb_accept(reply, status), message);
}

static sb_status enqueue_by_host_clock(void *context, sb_message *message)
{
    const double start = sb_seconds_now();
    const sb_status status = enqueue(context, message);
    ((launch *)context)->launcher->host_ns = 1e9 * (sb_seconds_now() - start);
    return status;
}

/* A script's results may show only now that they are indices alone. */
static bool collect(sb_launcher *launcher, sb_reply *reply)
{
    const sb_interpreter *interpreter = launcher->kernel->interpreter;
    const bool ok = !interpreter || interpreter->collect(launcher->device, &launcher->call, reply);
    launcher->judged_by.flags |= launcher->call.traits.flags & SB_WRITES_ONLY_INDICES;
    return ok;
}

bool sb_launch(sb_launcher *launcher, double *nanoseconds, sb_reply *reply)
{
    const sb_open_device *device = launcher->device;
    /* There the host's time is the launch's, which reading the clock would only add to. */
    const bool is_host = device->info.kind == SB_DEVICE_CPU && !device->native;
    launch current = {launcher};
    sb_work work = {SB_TABLE(sb_work), .context = &current, .set_up = set_up,
                    .enqueue = is_host ? enqueue : enqueue_by_host_clock,
                    .flags = launcher->uses_blocker ? SB_WORK_USE_BLOCKER : 0};

    sb_enter_compiling_kernel("running the kernel", compile_seconds(launcher));
    launcher->has_launched = true;
    const sb_status status = device->backend->time(device->handle, &work, &reply->message);
    if (current.failure.outcome != SB_OUTCOME_OK && status != SB_DEVICE_LOST) {
        *reply = current.failure;
        return false;
    }
    if (work.blocker_expired) {
        launcher->blocker_expired = true;
        launcher->uses_blocker = false;
    }
    *nanoseconds = work.nanoseconds;
    launcher->host_ns = is_host ? work.nanoseconds : launcher->host_ns;
    return sb_accept(reply, status) && collect(launcher, reply);
}

bool sb_can_capture(const sb_launcher *launcher, sb_reply *reply)
{
    const sb_backend *backend = launcher->device->backend;
    if (!backend->capture || !backend->replay || !backend->drop_capture)
        return sb_reply_with(reply, SB_OUTCOME_UNSUPPORTED, "the backend cannot capture a launch");
    return (launcher->call.traits.flags & SB_CAPTURABLE) ||
           sb_reply_with(reply, SB_OUTCOME_UNSUPPORTED, "%s",
                         launcher->kernel->interpreter ? "a Python kernel is not captured"
                                                       : "it does not declare SB_CAPTURABLE");
}

bool sb_capture(sb_launcher *launcher, sb_reply *reply)
{
    const sb_open_device *device = launcher->device;
    launch current = {launcher};
    const sb_work work = {SB_TABLE(sb_work), .context = &current, .enqueue = enqueue};
    sb_enter_kernel("capturing the kernel");
    launcher->is_captured =
        sb_accept(reply, device->backend->capture(device->handle, &work, &reply->message));
    if (!launcher->is_captured)
        SB_ADD_TEXT(reply->message.text,
                    "\nit declares SB_CAPTURABLE, but cannot be captured: look for a wait, an "
                    "allocation or another stream in `enqueue`");
    return launcher->is_captured;
}
