/* The kernels of the `cpu` backend. */
#ifndef SORTBENCH_KERNELS_CPU_KERNELS_H
#define SORTBENCH_KERNELS_CPU_KERNELS_H

#include <sortbench/plugin.h>

extern const sb_kernel cpu_reference_kernel;

#endif
