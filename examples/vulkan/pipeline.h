/* Plain Vulkan: a compute pipeline whose only inputs are push constants. */
#ifndef PIPELINE_H
#define PIPELINE_H

#include <vulkan/vulkan.h>

typedef struct compute_pipeline {
    VkPipelineLayout layout;
    VkPipeline handle;
} compute_pipeline;

static inline void destroy_pipeline(VkDevice device, const compute_pipeline *pipeline)
{
    vkDestroyPipeline(device, pipeline->handle, NULL);
    vkDestroyPipelineLayout(device, pipeline->layout, NULL);
}

/* `subgroup_size` is the backend's, so that `sortbench verify` can try each that the device has. */
static inline VkResult create_pipeline(VkDevice device, uint32_t subgroup_size,
                                       const uint32_t *code, size_t code_bytes,
                                       uint32_t constant_bytes, compute_pipeline *pipeline)
{
    const VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0, constant_bytes};
    const VkPipelineLayoutCreateInfo layout = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                               .pushConstantRangeCount = 1,
                                               .pPushConstantRanges = &range};
    const VkShaderModuleCreateInfo shader = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                             .codeSize = code_bytes, .pCode = code};
    const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo subgroups = {
        VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
        .requiredSubgroupSize = subgroup_size};
    VkComputePipelineCreateInfo compute = {
        VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .pNext = subgroup_size ? &subgroups : NULL, .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .pName = "main"}};

    *pipeline = (compute_pipeline){0};
    VkResult result = vkCreatePipelineLayout(device, &layout, NULL, &pipeline->layout);
    compute.layout = pipeline->layout;
    if (result == VK_SUCCESS)
        result = vkCreateShaderModule(device, &shader, NULL, &compute.stage.module);
    if (result == VK_SUCCESS)
        result = vkCreateComputePipelines(device, NULL, 1, &compute, NULL, &pipeline->handle);
    vkDestroyShaderModule(device, compute.stage.module, NULL);
    if (result != VK_SUCCESS)
        destroy_pipeline(device, pipeline);
    return result;
}

static inline VkDeviceAddress address_of(VkDevice device, VkBuffer buffer)
{
    const VkBufferDeviceAddressInfo info = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                            .buffer = buffer};
    return vkGetBufferDeviceAddress(device, &info);
}

static inline void dispatch(VkCommandBuffer commands, const compute_pipeline *pipeline,
                            const void *constants, uint32_t constant_bytes, uint32_t groups)
{
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline->handle);
    vkCmdPushConstants(commands, pipeline->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, constant_bytes,
                       constants);
    vkCmdDispatch(commands, groups, 1, 1);
}

#endif
