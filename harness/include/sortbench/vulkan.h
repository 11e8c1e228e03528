/* Makes a kernel of Vulkan compute shaders: see sortbench/plan.h, and shaders.md in the manual. */
#ifndef SORTBENCH_VULKAN_H
#define SORTBENCH_VULKAN_H

#include "plan.h"

#include "detail/vulkan_status.h"

enum { SB_MOST_SETS = 4, SB_MOST_BINDINGS = 32 };

/* A specialization constant: an integer of any width, or a bool. */
typedef struct sb_constant {
    uint32_t id;
    int64_t value;
} sb_constant;

typedef struct sb_constants {
    const sb_constant *items;
    size_t count;
} sb_constants;

/* clang-format off */
/* `.constants = SB_CONSTANTS({0, 128}, {3, problem->descending})` */
#define SB_CONSTANTS(...) \
    {(const sb_constant[]){__VA_ARGS__}, \
     sizeof(const sb_constant[]){__VA_ARGS__} / sizeof(sb_constant)}
/* Leaves every constant at the shader's default. */
#define SB_NO_CONSTANTS {&(const sb_constant){0}, 0}
/* clang-format on */

typedef struct sb_dispatch {
    const sb_code *shader;
    /* One of these three. With none, or with 0 in x, nothing runs. An omitted y or z is 1. */
    uint64_t groups[3];
    uint64_t threads[3]; /* rounded up to whole groups */
    sb_buffer indirect;  /* three uint32 on the device */
    /* By binding number. The shader says which are storage buffers, and which uniform blocks. */
    union {
        sb_argument bindings[SB_MOST_BINDINGS]; /* set 0 */
        sb_argument sets[SB_MOST_SETS][SB_MOST_BINDINGS];
    };
    sb_argument push;
    /* If omitted, the kernel's parameters are constants 0, 1 and so on, in their table's order. */
    sb_constants constants;
    uint32_t subgroup_size; /* the one that the shader assumes; or 0 for any */
    bool overlaps;          /* it needs no barrier after the step before */
} sb_dispatch;

#include "detail/spirv.h"
#include "detail/vulkan_limits.h"
#include "detail/vulkan_objects.h"

/* Adds a dispatch to the plan, and copies all that it points to but the shader's code. */
static inline sb_status sb_vulkan_dispatch(sb_plan *plan, const sb_dispatch *dispatch)
{
    if (plan->status != SB_OK)
        return plan->status;
    if (!dispatch->shader)
        return sb_plan_fail(plan, SB_ERROR, "a dispatch has no .shader");
    if (!sb_writes_anything(plan->call->problem))
        return SB_OK;

    sb_constant parameters[SB_MOST_PARAMETERS];
    sb_constants constants = {parameters, 0};
    for (uint32_t id = 0; plan->call->parameters[id].name; id++)
        parameters[constants.count++] = (sb_constant){id, plan->call->parameters[id].value};
    if (dispatch->constants.items)
        constants = dispatch->constants;

    sb_spirv_needs needs;
    sb_vulkan_shape shape;
    if (sb_read_spirv(plan, dispatch->shader, constants, &needs) &&
        sb_vulkan_fit(plan, dispatch, &needs, &shape) && sb_keeps_steps(plan))
        sb_vulkan_add_dispatch(plan, dispatch, &needs, &shape);
    return plan->status;
}

/* A buffer's device address, for push constants and uniform blocks. It is valid even for an empty
 * buffer, since some drivers load from an address in a branch that no thread takes. */
static inline uint64_t sb_vulkan_address(sb_plan *plan, sb_buffer buffer)
{
    if (sb_keeps_steps(plan) && buffer.bytes == 0)
        buffer = sb_vulkan_store(plan, NULL, 0, 0);
    if (!sb_keeps_steps(plan))
        return 0;
    const VkBufferDeviceAddressInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                            .buffer = buffer.handle};
    return vkGetBufferDeviceAddress(sb_vulkan_device(plan->call->native), &info) + buffer.offset;
}

/* A kernel for SB_PLUGIN: its planner, then fields of sb_kernel such as `.name = "mine"`. */
#define SB_VULKAN_KERNEL(planner, ...)                                                             \
    SB_PLANNED_KERNEL("vulkan", sb_vulkan_enqueue, planner, __VA_ARGS__)

#endif
