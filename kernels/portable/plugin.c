/* The kernels that Vulkan and OpenCL both offer. Their hooks plan a case, compile it and launch it.
 */
#include "api.h"
#include "strategies.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

enum {
    ALL_CAPABILITIES = SB_TAKES_LENGTHS | SB_TAKES_STARTS | SB_TAKES_STRIDE | SB_TAKES_OUT_STRIDE |
                       SB_TAKES_INDICES_ONLY | SB_TAKES_INDEX_ORDER | SB_TAKES_BIT_RANGE
};

static const portable_strategy strategies[] = {
    {"auto", "Picks a strategy by shape and device", plan_auto},
    {"argmax", "Top-k for k = 1, as a reduction", plan_argmax, &argmax_tunable, argmax_takes,
     "it does top-k with k = 1 only"},
    {"bitonic", "Bitonic network: sorts any n, and merges candidates for k up to 1024",
     plan_bitonic, &bitonic_tunable, bitonic_takes,
     "k is over 1024, the most that the on-chip network merges", ALL_CAPABILITIES},
    {"filter", "Top-k in one read, by a bound guessed from a sample", plan_filter, &filter_tunable,
     filter_takes,
     "it does top-k only, where k fits its list on chip: up to 4096, by device and key width"},
    {"partition", "Partitions one long row, in three passes for any key width", plan_partition,
     &partition_tunable, partition_takes,
     "it only sorts one dense row of 4- or 8-byte keys, which fills 16 to 65536 buckets on chip"},
    {"radix", "Stable 8-bit LSD radix sort; as top-k it sorts and keeps k", plan_radix,
     &radix_tunable, .declined = SB_TAKES_INDEX_ORDER},
    {"sample", "Sample sort by splitters, whatever the keys; as top-k it sorts and keeps k",
     plan_sample, &sample_tunable, sample_takes,
     "a ragged row may be a few lists long; a dense one, a billion keys or less by device",
     SB_TAKES_INDEX_ORDER},
    {"select", "Radix-select top-k for any k", plan_select, &select_tunable, select_takes,
     "it does top-k only"},
    {"shortlist", "Top-k of few keys, bounded by the best of strided groups", plan_shortlist,
     &shortlist_tunable, shortlist_takes,
     "it does top-k of dense rows only, with k up to 128 on a GPU and 32 on a software device"},
    {"subwarp", "Top-k of short rows, with 8 to 64 threads for each", plan_subwarp,
     &subwarp_tunable, subwarp_takes,
     "it does top-k only, with k up to 44 and rows that 64 threads read in a few loads"}};
enum { KERNEL_COUNT = sizeof strategies / sizeof *strategies };

/* Kernels count rows and positions in 32 bits, and look up to a tile past the end. */
static const uint64_t largest_count = UINT32_MAX - 65535;
/* For GPUs whose driver does not say. */
static const uint32_t assumed_compute_units = 64;

typedef struct compiled_program {
    struct compiled_program *next;
    portable_program program;
    portable_constants constants;
    void *compiled;
} compiled_program;

/* Shared by all kernels on a device, since they use the same programs. */
typedef struct shared_state {
    struct shared_state *next;
    const void *native;
    uint32_t users;
    portable_device device;
    compiled_program *programs;
} shared_state;

/* One kernel's own, with its setting in the tuning table. */
typedef struct device_state {
    shared_state *shared;
    portable_device device;
    uint64_t thresholds[MOST_THRESHOLDS + 1];
} device_state;

static shared_state *open_devices;

static sb_status no_memory(sb_message *message)
{
    return sb_fail(message, SB_OUT_OF_MEMORY, "out of host memory");
}

static sb_status override_ranking(portable_device *device, sb_message *message)
{
    const char *name = getenv("SORTBENCH_RANKING");
    if (!name || device->lanes == 1)
        return SB_OK;
    if (strcmp(name, "fenced") == 0)
        device->ranking = 0;
    else if (strcmp(name, "checked") == 0)
        device->ranking = METHOD_CHECKED;
    else if (strcmp(name, "skewed") == 0)
        device->ranking = METHOD_SKEWED;
    else if (strcmp(name, "backwards") == 0)
        device->ranking = METHOD_CHECKED | METHOD_BACKWARDS;
    else
        return sb_fail(message, SB_ERROR,
                       "SORTBENCH_RANKING is '%s', not fenced, checked, skewed or backwards", name);
    return SB_OK;
}

static sb_status inspect(const sb_call *call, portable_device *device, sb_message *message)
{
    device->software = call->device->kind == SB_DEVICE_SOFTWARE;
    device->tuning =
        tuning_for(device->software, device->software && !getenv("SORTBENCH_GPU_TILES"));
    device->compute_units = call->device->compute_units;
    if (device->compute_units == 0)
        device->compute_units = device->software ? 1 : assumed_compute_units;

    const char *lanes = getenv("SORTBENCH_SUBGROUP_SIZE");
    device->lanes = lanes ? (uint32_t)strtoul(lanes, NULL, 10) : 0;
    if (lanes && __builtin_popcount(device->lanes) != 1)
        return sb_fail(message, SB_ERROR, "SORTBENCH_SUBGROUP_SIZE is '%s', not a power of two",
                       lanes);

    const sb_status status = api_inspect(call, device, message);
    if (status != SB_OK)
        return status;
    if (device->largest_group < LEAST_GROUP_SIZE || device->on_chip_bytes < LEAST_ON_CHIP_BYTES)
        return sb_fail(message, SB_UNSUPPORTED,
                       "it needs groups of %d threads with %d bytes of shared memory, and the "
                       "device allows %u with %u",
                       LEAST_GROUP_SIZE, LEAST_ON_CHIP_BYTES, device->largest_group,
                       device->on_chip_bytes);
    device->largest_group = 1U << (log2_up((uint64_t)device->largest_group + 1) - 1);
    return override_ranking(device, message);
}

static sb_status share_device(const sb_call *call, shared_state **shared, sb_message *message)
{
    shared_state *state = open_devices;
    while (state && state->native != call->native)
        state = state->next;
    if (!state) {
        portable_device device = {0};
        const sb_status status = inspect(call, &device, message);
        if (status != SB_OK)
            return status;
        state = malloc(sizeof *state);
        if (!state)
            return no_memory(message);
        *state = (shared_state){.next = open_devices, .native = call->native, .device = device};
        open_devices = state;
    }
    state->users++;
    *shared = state;
    return SB_OK;
}

static void leave_device(shared_state *state)
{
    if (--state->users > 0)
        return;
    while (state->programs) {
        compiled_program *program = state->programs;
        state->programs = program->next;
        api_discard(state->native, program->compiled);
        free(program);
    }
    shared_state **link = &open_devices;
    while (*link != state)
        link = &(*link)->next;
    *link = state->next;
    free(state);
}

static void portable_close(sb_call *call)
{
    device_state *state = call->device_state;
    if (state->shared)
        leave_device(state->shared);
    free(state);
}

static sb_status portable_open(sb_call *call, sb_message *message)
{
    const portable_strategy *strategy = call->data;
    device_state *state = call->device_state = calloc(1, sizeof *state);
    if (!state)
        return no_memory(message);
    sb_status status = share_device(call, &state->shared, message);
    if (state->shared)
        state->device = state->shared->device;
    if (status == SB_OK && strategy->tunable)
        status = apply_setting(strategy->tunable, call->parameters, &state->device, message);
    if (status != SB_OK)
        portable_close(call);
    return status;
}

static const uint64_t *portable_thresholds(const sb_call *call)
{
    device_state *state = call->device_state;
    find_thresholds(&state->device, call->data, state->thresholds);
    return state->thresholds;
}

static portable_plan make_plan(const sb_call *call)
{
    const device_state *state = call->device_state;
    const portable_strategy *strategy = call->data;
    const sb_problem *problem = call->problem;
    portable_plan plan = {.device = &state->device, .scratch = call->scratch};
    /* With a stride, even rows of no outputs take room. */
    if (problem->output_items == 0 || problem->rows == 0 || problem->inner == 0 || problem->k == 0)
        return plan;

    const portable_step job = job_of_call(call);
    if (problem->ragged && job.top_k)
        plan_padding(&plan, &job);
    if (problem->n > 0)
        strategy->plan(&plan, &job);
    return plan;
}

static sb_status portable_supports(sb_call *call, sb_message *message)
{
    const device_state *state = call->device_state;
    const portable_strategy *strategy = call->data;
    const sb_problem *problem = call->problem;
    if (problem->output_items > 0 &&
        larger(larger(problem->n, problem->k), problem->rows * problem->inner) > largest_count)
        return sb_fail(message, SB_UNSUPPORTED,
                       "n, k and rows x inner are each limited to %" PRIu64, largest_count);
    if (larger(gap_in(problem, problem->stride, problem->n),
               gap_in(problem, problem->out_stride, problem->k)) > largest_count)
        return sb_fail(message, SB_UNSUPPORTED, "at most %" PRIu64 " elements may lie between rows",
                       largest_count);
    const portable_step job = job_of_call(call);
    if (problem->inner > 0 && strategy->takes && !strategy->takes(&state->device, &job))
        return sb_fail(message, SB_UNSUPPORTED, "%s", strategy->refusal);
    if (!strategy->tunable)
        return SB_OK;
    const portable_plan plan = make_plan(call);
    const sb_status status = check_setting(strategy->tunable, call->parameters, &plan, message);
    free(plan.steps);
    return status;
}

static sb_status portable_scratch_bytes(const sb_call *call, uint64_t *bytes, sb_message *message)
{
    (void)message;
    const portable_plan plan = make_plan(call);
    free(plan.steps);
    *bytes = plan.scratch_bytes;
    return SB_OK;
}

static sb_status compile(shared_state *state, portable_step *step, sb_message *message)
{
    for (const compiled_program *known = state->programs; known; known = known->next) {
        if (known->program == step->program &&
            memcmp(&known->constants, &step->constants, sizeof step->constants) == 0) {
            step->compiled = known->compiled;
            return SB_OK;
        }
    }
    compiled_program *program = malloc(sizeof *program);
    if (!program)
        return no_memory(message);
    const sb_status status =
        api_compile(state->native, &state->device, step, &step->compiled, message);
    if (status != SB_OK) {
        free(program);
        return status;
    }
    *program = (compiled_program){state->programs, step->program, step->constants, step->compiled};
    state->programs = program;
    return SB_OK;
}

static void portable_release(sb_call *call)
{
    portable_plan *plan = call->case_state;
    free(plan->steps);
    free(plan);
    call->case_state = NULL;
}

static sb_status portable_prepare(sb_call *call, sb_message *message)
{
    const device_state *state = call->device_state;
    portable_plan *plan = malloc(sizeof *plan);
    if (!plan)
        return no_memory(message);
    *plan = make_plan(call);
    call->case_state = plan;

    sb_status status = plan->out_of_memory ? no_memory(message) : SB_OK;
    for (size_t index = 0; index < plan->step_count && status == SB_OK; index++)
        status = compile(state->shared, &plan->steps[index], message);
    if (status != SB_OK)
        portable_release(call);
    return status;
}

static sb_status portable_enqueue(const sb_call *call, sb_message *message)
{
    const portable_plan *plan = call->case_state;
    for (size_t index = 0; index < plan->step_count; index++) {
        portable_step part = plan->steps[index];
        /* A sample's places are random, so that no input is slow. They never change the result. */
        if ((part.program == PROGRAM_sample_draw || part.program == PROGRAM_sample_tally) &&
            getentropy(&part.arguments.drawing.seed, sizeof(uint32_t)) != 0)
            return sb_fail(message, SB_ERROR, "the system gave no random number for a sample");
        const uint64_t groups = part.groups;
        for (uint64_t done = 0; done < groups; done += part.groups) {
            part.pass.first_group = (uint32_t)done;
            part.groups = smaller(groups - done, plan->device->most_groups);
            const sb_status status =
                api_launch(call->native, &part, index > 0 && done == 0, message);
            if (status != SB_OK)
                return status;
        }
    }
    return SB_OK;
}

const sb_plugin *sortbench_plugin(void)
{
    static sb_kernel tables[KERNEL_COUNT];
    static const sb_kernel *kernels[KERNEL_COUNT + 1];
    static const sb_plugin plugin = {SB_TABLE(sb_plugin), .kernels = kernels};
    for (size_t index = 0; index < KERNEL_COUNT; index++) {
        const portable_strategy *strategy = &strategies[index];
        tables[index] = (sb_kernel){SB_TABLE(sb_kernel),
                                    .backend = api_backend,
                                    .name = strategy->name,
                                    .description = strategy->description,
                                    .data = strategy,
                                    .open = portable_open,
                                    .device_thresholds = portable_thresholds,
                                    .supports = portable_supports,
                                    .scratch_bytes = portable_scratch_bytes,
                                    .prepare = portable_prepare,
                                    .enqueue = portable_enqueue,
                                    .release = portable_release,
                                    .close = portable_close,
                                    .capabilities = ALL_CAPABILITIES & ~strategy->declined,
                                    .parameters = strategy->tunable ? shape_parameters : NULL};
        kernels[index] = &tables[index];
    }
    return &plugin;
}
