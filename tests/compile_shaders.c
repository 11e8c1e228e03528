/*
 * compile_shaders PLUGIN SUBGROUP-SIZE has a plugin's Vulkan kernels prepare cases on the first
 * device, which need not be able to run anything. No backend is loaded: the handles are made here.
 *
 * Each line of input is a case: kernel, sb_op, key bytes, rows, n, inner, k. A k over n makes the
 * rows ragged. Each shader that is compiled is written to the file N.spv.
 */
#include <sortbench/plugin.h>

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan.h>

static sb_message message;

static void require(int holds, const char *what)
{
    if (holds)
        return;
    (void)fprintf(stderr, "could not %s: %s\n", what, message.text);
    exit(EXIT_FAILURE);
}

/* The plugin finds this one before the loader's. */
__attribute__((visibility("default"))) VkResult
vkCreateShaderModule(VkDevice device, const VkShaderModuleCreateInfo *pCreateInfo,
                     const VkAllocationCallbacks *pAllocator, VkShaderModule *pShaderModule)
{
    static unsigned count;
    char name[32];
    (void)snprintf(name, sizeof name, "%u.spv", count++);
    FILE *file = fopen(name, "wb");
    require(file && fwrite(pCreateInfo->pCode, pCreateInfo->codeSize, 1, file) && fclose(file) == 0,
            "write a shader");
    const PFN_vkCreateShaderModule create =
        (PFN_vkCreateShaderModule)vkGetDeviceProcAddr(device, "vkCreateShaderModule");
    return create(device, pCreateInfo, pAllocator, pShaderModule);
}

static sb_vulkan_handles open_device(uint32_t subgroup_size)
{
    const VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                           .apiVersion = VK_API_VERSION_1_3};
    const VkInstanceCreateInfo wish = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                       .pApplicationInfo = &application};
    VkInstance instance = VK_NULL_HANDLE;
    require(vkCreateInstance(&wish, NULL, &instance) == VK_SUCCESS, "create an instance");
    VkPhysicalDevice physical = VK_NULL_HANDLE;
    require(vkEnumeratePhysicalDevices(instance, &(uint32_t){1}, &physical) >= 0 && physical,
            "find a device");

    VkPhysicalDeviceVulkan13Features v13 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES};
    VkPhysicalDeviceVulkan12Features v12 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                            &v13};
    VkPhysicalDeviceVulkan11Features v11 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES,
                                            &v12};
    VkPhysicalDeviceFeatures2 features = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &v11};
    vkGetPhysicalDeviceFeatures2(physical, &features);
    features.features.robustBufferAccess = VK_FALSE;
    const VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                           .queueCount = 1, .pQueuePriorities = &(float){1}};
    const VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &features,
                                     .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue};
    VkDevice device = VK_NULL_HANDLE;
    require(vkCreateDevice(physical, &info, NULL, &device) == VK_SUCCESS, "open the device");
    return (sb_vulkan_handles){SB_TABLE(sb_vulkan_handles), .instance = instance,
                               .physical_device = physical, .device = device,
                               .subgroup_size = subgroup_size};
}

static sb_problem read_problem(char *text)
{
    sb_problem problem = {SB_TABLE(sb_problem), .key_kind = SB_KEY_FLOAT, .sorted = 1};
    problem.op = (sb_op)strtoul(text, &text, 10);
    problem.key_bytes = (uint32_t)strtoul(text, &text, 10);
    problem.rows = strtoull(text, &text, 10);
    problem.n = strtoull(text, &text, 10);
    problem.inner = strtoull(text, &text, 10);
    problem.k = strtoull(text, &text, 10);
    problem.ragged = problem.k > problem.n;
    problem.key_infinity = 1; /* only whether there is one shapes the plan */
    problem.index_bytes = problem.op == SB_OP_SORT ? 0 : 4;
    problem.items = problem.rows * problem.n * problem.inner;
    problem.output_items = problem.rows * problem.k * problem.inner;
    return problem;
}

int main(int count, char **words)
{
    require(count == 3, "find a plugin and a subgroup size among the arguments");
    const sb_vulkan_handles handles = open_device((uint32_t)strtoul(words[2], NULL, 10));
    const sb_device_info device = {SB_TABLE(sb_device_info), .kind = SB_DEVICE_GPU,
                                   .subgroup_sizes = handles.subgroup_size};
    void *library = dlopen(words[1], RTLD_NOW);
    require(library != NULL, "load the plugin");
    __typeof__(sortbench_plugin) *plugin = NULL;
    *(void **)&plugin = dlsym(library, "sortbench_plugin");

    char name[32];
    char line[256];
    while (scanf("%31s", name) == 1 && fgets(line, sizeof line, stdin)) {
        const sb_kernel *const *kernel = plugin()->kernels;
        while (*kernel && strcmp((*kernel)->name, name) != 0)
            kernel++;
        require(*kernel != NULL, "find the kernel");
        const sb_problem problem = read_problem(line);
        sb_call call = {SB_TABLE(sb_call),
                        (*kernel)->data,
                        &handles,
                        &device,
                        &problem,
                        .parameters =
                            (*kernel)->parameters ? (*kernel)->parameters : &(sb_parameter){0}};
        /* It stays open, so that later cases find their programs compiled. */
        require((*kernel)->open(&call, &message) == SB_OK, "open the kernel");
        require((*kernel)->supports(&call, &message) == SB_OK, line);
        require((*kernel)->prepare(&call, &message) == SB_OK, line);
        (*kernel)->release(&call);
    }
    return EXIT_SUCCESS;
}
