/* Runs the portable kernels on Vulkan. */
#include "kernels/portable/api.h"

#include "apis/vulkan.h"

#include <stdlib.h>
#include <string.h>

const char api_backend[] = "vulkan";

#define DECLARE_SHADERS(name)                                                                      \
    extern const char name##_narrow[], name##_wide[];                                              \
    extern const size_t name##_narrow_size, name##_wide_size;
PORTABLE_PROGRAMS(DECLARE_SHADERS)

typedef struct embedded_shader {
    const char *code;
    const size_t *bytes;
} embedded_shader;

#define LIST_SHADERS(name) {{name##_narrow, &name##_narrow_size}, {name##_wide, &name##_wide_size}},
static const embedded_shader shaders[][2] = {PORTABLE_PROGRAMS(LIST_SHADERS)};

typedef struct push_constants {
    VkDeviceAddress buffers[BUFFER_COUNT];
    unsigned char whole_members[offsetof(Pass, key_infinity)];
    uint32_t source_gap, target_gap;
    uint32_t key_infinity; /* the upper half of a double's */
    uint32_t fields;       /* the other members of the pass, as main.glsl unpacks them */
    portable_arguments arguments;
} push_constants;
_Static_assert(sizeof(push_constants) <= 128, "Vulkan promises 128 bytes of push constants");

static const char *missing_feature(VkPhysicalDevice physical_device,
                                   const vulkan_properties *properties)
{
    const VkSubgroupFeatureFlags operations = VK_SUBGROUP_FEATURE_ARITHMETIC_BIT |
                                              VK_SUBGROUP_FEATURE_BALLOT_BIT |
                                              VK_SUBGROUP_FEATURE_SHUFFLE_BIT;
    vulkan_features features;
    vulkan_read_features(physical_device, &features);
    if (!features.core.features.shaderInt64)
        return "shaderInt64";
    if (!features.core.features.shaderInt16)
        return "shaderInt16";
    if (!features.v11.storageBuffer16BitAccess)
        return "storageBuffer16BitAccess";
    if (!features.v12.storageBuffer8BitAccess)
        return "storageBuffer8BitAccess";
    if ((properties->v11.subgroupSupportedOperations & operations) != operations ||
        properties->v11.subgroupSize < 4)
        return "subgroups of 4 or more with ballots, shuffles and arithmetic";
    return NULL;
}

sb_status api_inspect(const sb_call *call, portable_device *device, sb_message *message)
{
    const sb_status status = vulkan_load(message);
    if (status != SB_OK)
        return status;
    const sb_vulkan_handles *handles = call->native;
    const vulkan_properties properties = vulkan_properties_of(handles->physical_device);
    const char *missing = missing_feature(handles->physical_device, &properties);
    if (missing)
        return sb_fail(message, SB_UNSUPPORTED, "the device lacks %s", missing);

    const VkPhysicalDeviceLimits *limits = &properties.core.limits;
    if (handles->subgroup_size)
        device->lanes = handles->subgroup_size;
    if (device->lanes & ~call->device->subgroup_sizes)
        return lacks_lanes(device, message);
    device->requires_lanes = device->lanes != 0;
    if (!device->requires_lanes)
        device->lanes = properties.v11.subgroupSize;
    device->largest_group = (uint32_t)smaller(
        smaller(limits->maxComputeWorkGroupInvocations, limits->maxComputeWorkGroupSize[0]),
        (uint64_t)properties.v13.maxComputeWorkgroupSubgroups * device->lanes);
    device->most_groups = limits->maxComputeWorkGroupCount[0];
    device->needs_workaround = properties.v12.driverID == VK_DRIVER_ID_MESA_LLVMPIPE;
    if (properties.v12.driverID == VK_DRIVER_ID_NVIDIA_PROPRIETARY) {
        /* Its fence in a subgroup waits for all of a thread's loads and stores. */
        device->ranking = METHOD_CHECKED;
        device->tuning.sample.usual_list = 3072; /* or its registers fit a group fewer */
        device->tuning.bitonic.fewest_unrolled_keys = UINT64_MAX; /* which gains nothing here */
        /* Its idle launches and its half-empty long lists cost more. */
        device->tuning.sample.longest_tallied_bound = 40960;
        device->tuning.sample.quick_bucket = 1024;
    }
    device->on_chip_bytes = limits->maxComputeSharedMemorySize;
    return SB_OK;
}

sb_status api_compile(const void *native, const portable_device *device, const portable_step *step,
                      void **compiled, sb_message *message)
{
    const sb_vulkan_handles *handles = native;
    const struct {
        portable_constants program;
        uint32_t local_size;
        VkBool32 masks_loads;
    } values = {step->constants, step->constants.group_size, device->needs_workaround};
    enum { MEMBERS = sizeof values / sizeof(uint32_t) };
    VkSpecializationMapEntry entries[MEMBERS];
    for (uint32_t id = 0; id < MEMBERS; id++)
        entries[id] = (VkSpecializationMapEntry){id, id * sizeof(uint32_t), sizeof(uint32_t)};

    const VkSpecializationInfo constants = {MEMBERS, entries, sizeof values, &values};
    const embedded_shader code = shaders[step->program][step->constants.fixed_key_bytes == 8];
    const vulkan_shader shader = {.code = code.code,
                                  .code_bytes = *code.bytes,
                                  .push_constant_bytes = sizeof(push_constants),
                                  .constants = &constants,
                                  .full_subgroups = true,
                                  .required_subgroup_size =
                                      device->requires_lanes ? device->lanes : 0};
    vulkan_pipeline *pipeline = malloc(sizeof *pipeline);
    if (!pipeline)
        return sb_fail(message, SB_OUT_OF_MEMORY, "out of host memory");
    const sb_status status = vulkan_create_pipeline(handles, &shader, pipeline, message);
    if (status == SB_OK)
        *compiled = pipeline;
    else
        free(pipeline);
    return status;
}

void api_discard(const void *native, void *compiled)
{
    vulkan_destroy_pipeline(native, compiled);
    free(compiled);
}

static void await_earlier_dispatches(VkCommandBuffer commands)
{
    const VkMemoryBarrier barrier = {
        VK_STRUCTURE_TYPE_MEMORY_BARRIER, .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT};
    vk.CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                          VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, 0, 1, &barrier, 0, NULL, 0, NULL);
}

static push_constants pack_pass(const Pass *pass)
{
    push_constants packed = {
        .source_gap = pass->source_gap,
        .target_gap = pass->target_gap,
        .key_infinity = (uint32_t)(pass->key_infinity >> (pass->key_bytes == 8 ? 32 : 0)),
        .fields = pass->flags | pass->mode << 10 | log2_up(pass->key_bytes) << 12 |
                  pass->source_value_bytes / 4 << 14 | pass->target_value_bytes / 4 << 16 |
                  pass->begin_bit << 18 | pass->key_bits << 24};
    memcpy(packed.whole_members, pass, sizeof packed.whole_members);
    return packed;
}

sb_status api_launch(const void *native, const portable_step *step, bool dependent,
                     sb_message *message)
{
    (void)message;
    const sb_vulkan_handles *handles = native;
    const vulkan_pipeline *pipeline = step->compiled;
    VkCommandBuffer commands = handles->command_buffer;
    push_constants arguments = pack_pass(&step->pass);
    arguments.arguments = step->arguments;
    for (size_t index = 0; index < BUFFER_COUNT; index++)
        arguments.buffers[index] = vulkan_address(handles, &step->buffers[index]);

    if (dependent)
        await_earlier_dispatches(commands);
    vk.CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline->handle);
    vk.CmdPushConstants(commands, pipeline->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                        sizeof arguments, &arguments);
    vk.CmdDispatch(commands, (uint32_t)step->groups, 1, 1);
    return SB_OK;
}
