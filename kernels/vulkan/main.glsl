// Follows each portable kernel.
void main()
{
    // Vulkan does not promise that subgroups follow the order of gl_LocalInvocationIndex.
    own_thread = gl_SubgroupID * LANES + gl_SubgroupInvocationID;
    run(0u);
}
