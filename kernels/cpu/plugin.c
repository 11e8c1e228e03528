#include "kernels.h"

#include <stddef.h>

const sb_plugin *sortbench_plugin(void)
{
    static const sb_kernel *const kernels[] = {&cpu_reference_kernel, NULL};
    static const sb_plugin plugin = {SB_TABLE(sb_plugin), .kernels = kernels};
    return &plugin;
}
