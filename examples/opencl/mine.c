/* opencl/mine: sorts short rows of u32 keys with rank_sort.cl. */
#include <sortbench/plugin.h>

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

static const char source[] =
#include "rank_sort.inc"
    ;

static sb_status compile(sb_call *call, sb_message *message)
{
    const sb_opencl_handles *opencl = call->native;
    const char *text = source;
    cl_program program = clCreateProgramWithSource(opencl->context, 1, &text, NULL, NULL);
    if (clBuildProgram(program, 0, NULL, "", NULL, NULL) == CL_SUCCESS)
        call->device_state = clCreateKernel(program, "rank_sort", NULL);
    if (!call->device_state)
        clGetProgramBuildInfo(program, opencl->device, CL_PROGRAM_BUILD_LOG, sizeof message->text,
                              message->text, NULL);
    clReleaseProgram(program);
    return call->device_state ? SB_OK : SB_ERROR;
}

static sb_status supports(sb_call *call, sb_message *message)
{
    const sb_problem *problem = call->problem;
    if (problem->op != SB_OP_SORT || problem->dtype != SB_U32 || problem->ragged ||
        problem->inner != 1 || problem->n > 256)
        return sb_fail(message, SB_UNSUPPORTED, "it only sorts dense rows of up to 256 u32 keys");
    return SB_OK;
}

static sb_status enqueue(const sb_call *call, sb_message *message)
{
    const sb_opencl_handles *opencl = call->native;
    const size_t items = call->problem->items;
    if (items == 0)
        return SB_OK;
    const struct {
        cl_ulong keys_offset, sorted_offset, items;
        cl_uint n, flip;
    } arguments = {call->keys.offset, call->out_keys.offset, items, (cl_uint)call->problem->n,
                   call->problem->descending ? UINT32_MAX : 0};
    cl_kernel kernel = call->device_state;
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &call->keys.handle);
    clSetKernelArg(kernel, 1, sizeof(cl_mem), &call->out_keys.handle);
    clSetKernelArg(kernel, 2, sizeof arguments, &arguments);
    const size_t group = 64;
    const size_t total = (items + group - 1) / group * group;
    const cl_int error =
        clEnqueueNDRangeKernel(opencl->queue, kernel, 1, NULL, &total, &group, 0, NULL, NULL);
    return error ? sb_fail(message, SB_ERROR, "OpenCL error %d", error) : SB_OK;
}

static void discard(sb_call *call)
{
    clReleaseKernel(call->device_state);
}

const sb_plugin *sortbench_plugin(void)
{
    static const sb_kernel mine = {
        SB_TABLE(sb_kernel), .backend = "opencl",
        .name = "mine",      .description = "a work-item for each key, ranking by counting",
        .open = compile,     .supports = supports,
        .enqueue = enqueue,  .close = discard,
    };
    static const sb_kernel *const kernels[] = {&mine, NULL};
    static const sb_plugin plugin = {SB_TABLE(sb_plugin), .kernels = kernels};
    return &plugin;
}
