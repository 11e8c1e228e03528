/* A plan's record, and the hooks that are the same for every API. Part of sortbench/plan.h. */
#ifndef SORTBENCH_DETAIL_PLAN_H
#define SORTBENCH_DETAIL_PLAN_H

/* Enough for any descriptor, and for OpenCL's sub-buffers on NVIDIA's GPUs. */
enum { SB_SCRATCH_ALIGNMENT = 512 };

typedef void sb_destructor(const void *native, void *object);

/* A list of things to destroy, the newest first. */
typedef struct sb_owned {
    struct sb_owned *next;
    sb_destructor *destroy;
    void *object;
} sb_owned;

/* A pipeline or a program, found again by its code and by the bytes of what specialised it. */
typedef struct sb_compiled {
    struct sb_compiled *next;
    const void *code;
    const void *variant;
    size_t variant_bytes;
    void *object;
} sb_compiled;

/* The device_state of a setting. */
typedef struct sb_compiler {
    sb_compiled *compiled;
    sb_owned *owned;
} sb_compiler;

typedef struct sb_step {
    struct sb_step *next;
    enum { SB_STEP_DISPATCH, SB_STEP_FILL, SB_STEP_COPY } kind;
    const void *dispatch; /* the API's own record */
    bool overlaps;
    sb_buffer to;
    sb_buffer from;
    uint32_t word;
} sb_step;

struct sb_plan {
    sb_call *call;
    sb_message *message;
    sb_status status;
    bool has_memory; /* false while the plan is only being checked and measured */
    uint64_t scratch_bytes;
    uint32_t alignment; /* that the steps need of the case's buffers */
    sb_step *first_step;
    sb_step *last_step;
    sb_owned *owned;
    void *api_state;
};

/* A kernel table's `data`, which cannot point to a function itself. */
typedef struct sb_planned_kernel {
    sb_planner *planner;
} sb_planned_kernel;

static inline uint64_t sb_round_up(uint64_t count, uint64_t multiple)
{
    return (count + multiple - 1) / multiple * multiple;
}

__attribute__((format(printf, 3, 4))) static inline sb_status
sb_plan_fail(sb_plan *plan, sb_status status, const char *format, ...)
{
    if (plan->status != SB_OK)
        return plan->status;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(plan->message->text, sizeof plan->message->text, format, arguments);
    va_end(arguments);
    return plan->status = status;
}

static inline void sb_need_at_most(sb_plan *plan, const char *name, uint64_t count,
                                   const char *things, uint64_t limit)
{
    if (count > limit)
        sb_plan_fail(plan, SB_UNSUPPORTED,
                     "%s needs %" PRIu64 " %s, and the device allows %" PRIu64, name, count, things,
                     limit);
}

/* Asks the harness to align the case's buffers, as far as it can, and checks this one's start. */
static inline void sb_need_alignment(sb_plan *plan, const char *name, sb_buffer buffer,
                                     uint32_t alignment)
{
    enum { LARGEST_TRAIT = 256 };
    if (plan->alignment < alignment)
        plan->alignment = alignment < LARGEST_TRAIT ? alignment : LARGEST_TRAIT;
    if (buffer.offset % alignment != 0)
        sb_plan_fail(plan, SB_UNSUPPORTED,
                     "%s is given a buffer that does not start at a multiple of %u bytes, which "
                     "the device needs",
                     name, alignment);
}

/* With no memory to note it down, it destroys the object at once and gives false. */
static inline bool sb_own(sb_plan *plan, sb_owned **list, sb_destructor *destroy, void *object)
{
    sb_owned *owned = object ? malloc(sizeof *owned) : NULL;
    if (!owned) {
        if (object)
            destroy(plan->call->native, object);
        sb_plan_fail(plan, SB_OUT_OF_MEMORY, "out of host memory");
        return false;
    }
    *owned = (sb_owned){*list, destroy, object};
    *list = owned;
    return true;
}

static inline void sb_destroy_owned(const void *native, sb_owned *list)
{
    while (list) {
        sb_owned *next = list->next;
        list->destroy(native, list->object);
        free(list);
        list = next;
    }
}

static inline void sb_free_host_memory(const void *native, void *memory)
{
    (void)native;
    free(memory);
}

/* A copy that lasts as long as the list; or NULL, and the plan has failed. */
static inline void *sb_own_copy(sb_plan *plan, sb_owned **list, const void *from, size_t bytes)
{
    void *copy = malloc(bytes);
    return sb_own(plan, list, sb_free_host_memory, copy) ? memcpy(copy, from, bytes) : NULL;
}

static inline sb_owned **sb_device_owned(const sb_plan *plan)
{
    return &((sb_compiler *)plan->call->device_state)->owned;
}

static inline void *sb_find_compiled(const sb_plan *plan, const sb_code *code, const void *variant,
                                     size_t variant_bytes)
{
    const sb_compiler *compiler = plan->call->device_state;
    for (const sb_compiled *known = compiler->compiled; known; known = known->next) {
        if (known->code == code->data && known->variant_bytes == variant_bytes &&
            memcmp(known->variant, variant, variant_bytes) == 0)
            return known->object;
    }
    return NULL;
}

static inline void sb_add_compiled(sb_plan *plan, const sb_code *code, const void *variant,
                                   size_t variant_bytes, void *object)
{
    sb_compiler *compiler = plan->call->device_state;
    const sb_compiled compiled = {compiler->compiled, code->data,
                                  sb_own_copy(plan, &compiler->owned, variant, variant_bytes),
                                  variant_bytes, object};
    sb_compiled *kept = sb_own_copy(plan, &compiler->owned, &compiled, sizeof compiled);
    if (kept && compiled.variant)
        compiler->compiled = kept;
}

/* With an out-stride or gaps, the outputs can have elements and yet nothing to write. */
static inline bool sb_writes_anything(const sb_problem *problem)
{
    return problem->rows > 0 && problem->k > 0 && problem->inner > 0;
}

/* A case with nothing to write keeps no steps, so a shader never meets one. */
static inline bool sb_keeps_steps(const sb_plan *plan)
{
    return plan->status == SB_OK && plan->has_memory && sb_writes_anything(plan->call->problem);
}

static inline void sb_add_step(sb_plan *plan, sb_step step)
{
    sb_step *kept =
        sb_keeps_steps(plan) ? sb_own_copy(plan, &plan->owned, &step, sizeof step) : NULL;
    if (!kept)
        return;
    *(plan->last_step ? &plan->last_step->next : &plan->first_step) = kept;
    plan->last_step = kept;
}

/* Turns `groups` or `threads` into groups. False if there are none. An omitted y or z is 1. */
static inline bool sb_count_groups(sb_plan *plan, const uint64_t groups[3],
                                   const uint64_t threads[3], const uint64_t group_size[3],
                                   uint64_t counts[3])
{
    if (groups[0] && threads[0])
        sb_plan_fail(plan, SB_ERROR, "a step gives both .groups and .threads");
    for (int axis = 0; axis < 3; axis++) {
        const uint64_t size = group_size[axis] ? group_size[axis] : 1;
        counts[axis] = threads[0] ? sb_round_up(threads[axis], size) / size : groups[axis];
        if (axis > 0 && counts[axis] == 0)
            counts[axis] = 1;
    }
    return counts[0] > 0;
}

static inline void sb_run_planner(sb_plan *plan)
{
    const sb_planned_kernel *kernel = plan->call->data;
    const sb_status status = kernel->planner(plan, plan->call);
    if (plan->status == SB_OK)
        plan->status = status;
}

/* Gives a call's buffers the sizes that they will have. */
static inline void sb_size_buffers(sb_call *call)
{
    const sb_problem *problem = call->problem;
    const uint64_t outputs = problem->output_items;
    call->keys.bytes = problem->items * problem->key_bytes;
    call->payload.bytes = problem->items * problem->payload_bytes;
    call->offsets.bytes = problem->ragged ? (problem->rows + 1) * sizeof(int64_t) : 0;
    call->lengths.bytes = problem->has_lengths ? problem->rows * sizeof(int32_t) : 0;
    call->starts.bytes = problem->has_starts ? problem->rows * sizeof(int32_t) : 0;
    call->out_keys.bytes = problem->indices_only ? 0 : outputs * problem->key_bytes;
    call->out_payload.bytes = outputs * problem->payload_bytes;
    call->out_indices.bytes = outputs * problem->index_bytes;
}

static inline sb_status sb_measure_plan(const sb_call *call, sb_traits *traits,
                                        uint64_t *scratch_bytes, sb_message *message)
{
    sb_call sized = *call;
    sb_size_buffers(&sized);
    sb_plan plan = {.call = &sized, .message = message};
    sb_run_planner(&plan);
    sb_destroy_owned(call->native, plan.owned);
    *traits = sized.traits;
    if (traits->alignment < plan.alignment)
        traits->alignment = plan.alignment;
    *scratch_bytes = plan.scratch_bytes;
    return plan.status;
}

static inline sb_status sb_plan_open(sb_call *call, sb_message *message)
{
    call->device_state = calloc(1, sizeof(sb_compiler));
    return call->device_state ? SB_OK : sb_fail(message, SB_OUT_OF_MEMORY, "out of host memory");
}

static inline sb_status sb_plan_supports(sb_call *call, sb_message *message)
{
    uint64_t scratch_bytes = 0;
    return sb_measure_plan(call, &call->traits, &scratch_bytes, message);
}

static inline sb_status sb_plan_scratch_bytes(const sb_call *call, uint64_t *bytes,
                                              sb_message *message)
{
    sb_traits traits;
    return sb_measure_plan(call, &traits, bytes, message);
}

static inline void sb_plan_release(sb_call *call)
{
    sb_plan *plan = call->case_state;
    sb_destroy_owned(call->native, plan->owned);
    free(plan);
    call->case_state = NULL;
}

static inline sb_status sb_plan_prepare(sb_call *call, sb_message *message)
{
    sb_plan *plan = malloc(sizeof *plan);
    if (!plan)
        return sb_fail(message, SB_OUT_OF_MEMORY, "out of host memory");
    sb_call own = *call; /* the traits are settled by now */
    *plan = (sb_plan){.call = &own, .message = message, .has_memory = true};
    sb_run_planner(plan);
    plan->call = NULL;
    plan->message = NULL;

    const sb_status status = plan->status;
    call->case_state = plan;
    if (status != SB_OK)
        sb_plan_release(call);
    return status;
}

static inline void sb_plan_close(sb_call *call)
{
    sb_compiler *compiler = call->device_state;
    sb_destroy_owned(call->native, compiler->owned);
    free(compiler);
}

#define SB_PLANNED_KERNEL(api, enqueue_hook, planner, ...)                                         \
    (&(const sb_kernel){SB_TABLE(sb_kernel), .backend = (api),                                     \
                        .data = &(const sb_planned_kernel){planner}, .open = sb_plan_open,         \
                        .supports = sb_plan_supports, .scratch_bytes = sb_plan_scratch_bytes,      \
                        .prepare = sb_plan_prepare, .enqueue = (enqueue_hook),                     \
                        .release = sb_plan_release, .close = sb_plan_close, __VA_ARGS__})

#endif
