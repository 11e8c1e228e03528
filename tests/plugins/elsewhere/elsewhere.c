/* A kernel for a GPU that the machine need not have. */
#include <sortbench/plugin.h>

static sb_status enqueue(const sb_call *call, sb_message *message)
{
    (void)call;
    return sb_fail(message, SB_ERROR, "it is only ever listed");
}

const sb_plugin *sortbench_plugin(void)
{
    static const sb_kernel kernel = {SB_TABLE(sb_kernel), "cuda", "elsewhere", .enqueue = enqueue};
    static const sb_kernel *const kernels[] = {&kernel, NULL};
    static const sb_plugin plugin = {SB_TABLE(sb_plugin), .kernels = kernels};
    return &plugin;
}
