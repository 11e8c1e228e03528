#include "faulty.h"

enum { MOST_KERNELS = 96 };

sb_status takes_top_k(sb_call *call, sb_message *message)
{
    return require(call->problem->op == SB_OP_TOPK, "top-k", message);
}

const sb_plugin *sortbench_plugin(void)
{
    static const sb_kernel *const lists[] = {order_faults,    size_faults,   state_faults,
                                             batch_faults,    memory_faults, padded_faults,
                                             sequence_faults, device_faults, NULL};
    static const sb_kernel *kernels[MOST_KERNELS + 1];
    static const sb_backend *const backends[] = {&toy_backend, NULL};
    static const sb_plugin plugin = {SB_TABLE(sb_plugin), .kernels = kernels, .backends = backends};
    size_t count = 0;
    for (const sb_kernel *const *list = lists; *list; list++) {
        for (const sb_kernel *kernel = *list; kernel->name && count < MOST_KERNELS; kernel++)
            kernels[count++] = kernel;
    }
    return &plugin;
}
