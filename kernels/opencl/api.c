/* Runs the portable kernels on OpenCL. */
#include "kernels/portable/api.h"

#include "apis/opencl.h"

#include <CL/cl_ext.h>

const char api_backend[] = "opencl";

#define DECLARE_SOURCE(name) extern const char name##_source[];
PORTABLE_PROGRAMS(DECLARE_SOURCE)

#define LIST_SOURCE(name) name##_source,
static const char *const sources[] = {PORTABLE_PROGRAMS(LIST_SOURCE)};

#define LIST_ARGUMENT_BYTES(name) sizeof(name##_arguments),
static const size_t argument_bytes[] = {PORTABLE_PROGRAMS(LIST_ARGUMENT_BYTES)};

/* Keeps a launch under 2^31 threads, which devices with 32-bit sizes can count. */
enum { MOST_GROUPS = 1 << 21 };

/* Intel's compilers take a subgroup size as an attribute. */
static bool can_require_lanes(cl_device_id device, uint32_t lanes)
{
    size_t sizes[8] = {0};
    (void)cl.GetDeviceInfo(device, CL_DEVICE_SUB_GROUP_SIZES_INTEL, sizeof sizes, sizes, NULL);
    for (size_t index = 0; index < sizeof sizes / sizeof *sizes; index++) {
        if (sizes[index] == lanes)
            return true;
    }
    return false;
}

sb_status api_inspect(const sb_call *call, portable_device *device, sb_message *message)
{
    const sb_status status = opencl_load(message);
    if (status != SB_OK)
        return status;
    const sb_opencl_handles *handles = call->native;
    const bool has_warps = opencl_device_number(handles->device, CL_DEVICE_WARP_SIZE_NV) == 32 &&
                           opencl_platform_is(handles->platform, "NVIDIA CUDA");
    const uint32_t own_lanes = has_warps ? 32 : 1;
    if (handles->subgroup_size)
        device->lanes = handles->subgroup_size == 1 ? 1 : own_lanes;
    if (device->lanes == 0)
        device->lanes = own_lanes;
    device->requires_lanes = device->lanes != 1 && device->lanes != own_lanes;
    if (device->requires_lanes && !can_require_lanes(handles->device, device->lanes))
        return lacks_lanes(device, message);
    device->needs_workaround = opencl_platform_is(handles->platform, "Portable Computing Language");
    device->largest_group =
        (uint32_t)opencl_device_number(handles->device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
    /* Its compiler, unlike Vulkan's, takes this at no cost to other keys. */
    device->ranking = has_warps && device->lanes > 1 ? METHOD_SKEWED : 0;
    device->most_groups = MOST_GROUPS;
    device->on_chip_bytes =
        (uint32_t)opencl_device_number(handles->device, CL_DEVICE_LOCAL_MEM_SIZE);
    return SB_OK;
}

/* What NVIDIA's compiler may spend on a thread, where its own choice is slower; or 0. */
static unsigned registers_for(const portable_step *step)
{
    const uint32_t method = step->constants.method;
    if (step->constants.group_size >= 512)
        return 64; /* two groups to a compute unit */
    if (step->program == PROGRAM_sample_sort || step->program == PROGRAM_sample_split)
        return step->constants.items > 8 ? 80 : 64;
    /* A bit range has narrower digits, and so longer runs. */
    if (step->program == PROGRAM_radix_rows ||
        (step->program == PROGRAM_partition_scatter && method & (METHOD_ZEROS | METHOD_PADDED)) ||
        (step->program == PROGRAM_radix_scatter && method & METHOD_BIT_RANGE))
        return 80; /* three */
    if (step->program == PROGRAM_radix_scatter && method & METHOD_VALUES &&
        !(method & METHOD_BUCKETS))
        return 128; /* two, since with more its many short runs take longer to write */
    return 0;
}

sb_status api_compile(const void *native, const portable_device *device, const portable_step *step,
                      void **compiled, sb_message *message)
{
    const portable_constants *constants = &step->constants;
    const unsigned limit = device->lanes > 1 && !device->requires_lanes ? registers_for(step) : 0;
    char registers[64] = "";
    if (limit)
        (void)snprintf(registers, sizeof registers, "-DLIMITS_REGISTERS -cl-nv-maxrregcount=%u",
                       limit);
    char options[256];
    (void)snprintf(options, sizeof options,
                   "-cl-std=CL%s -DWIDE_KEYS=%d -DFIXED_KEY_BYTES=%uu -DGROUP_SIZE=%uu -DITEMS=%uu "
                   "-DCAPACITY=%uu -DMETHOD=%uu -DLANES=%uu -DINLINES=%d -DUNROLLS=%d %s",
                   device->requires_lanes ? "3.0 -DINTEL_SUBGROUPS" : "1.2",
                   constants->fixed_key_bytes == 8, constants->fixed_key_bytes,
                   constants->group_size, constants->items, constants->capacity, constants->method,
                   constants->lanes, !device->needs_workaround, !device->software, registers);
    cl_program program = NULL;
    const sb_status status =
        opencl_build(native, sources[step->program], options, &program, message);
    if (status != SB_OK)
        return status;
    cl_int error = CL_SUCCESS;
    *compiled = cl.CreateKernel(program, "run_pass", &error);
    cl.ReleaseProgram(program); /* the kernel holds on to it */
    return sb_opencl_check(error, "create a kernel", message);
}

void api_discard(const void *native, void *compiled)
{
    (void)native;
    cl.ReleaseKernel(compiled);
}

_Static_assert(sizeof(Pass) == offsetof(Pass, padding) + sizeof(u32), "add or drop its padding");

sb_status api_launch(const void *native, const portable_step *step, bool dependent,
                     sb_message *message)
{
    (void)dependent; /* the queue runs in order */
    const sb_opencl_handles *handles = native;
    cl_ulong starts[STARTS];
    const sb_buffer *window_starts = &step->buffers[STARTS];
    opencl_argument arguments[STARTS + 6] = {[STARTS] = {sizeof starts, starts},
                                             {argument_bytes[step->program], &step->arguments},
                                             {sizeof step->pass, &step->pass},
                                             {sizeof(cl_mem), &window_starts->handle},
                                             {sizeof(cl_ulong), &window_starts->offset}};
    for (size_t index = 0; index < STARTS; index++) {
        arguments[index] = (opencl_argument){sizeof(cl_mem), &step->buffers[index].handle};
        starts[index] = step->buffers[index].offset;
    }
    const opencl_launch launch = {step->compiled, arguments, step->groups,
                                  step->constants.group_size};
    return sb_opencl_check(opencl_enqueue(handles->queue, &launch, NULL), "launch a kernel",
                           message);
}
