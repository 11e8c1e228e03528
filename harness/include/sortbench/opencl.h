/* Makes a kernel of OpenCL programs: see sortbench/plan.h, and shaders.md in the manual. */
#ifndef SORTBENCH_OPENCL_H
#define SORTBENCH_OPENCL_H

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif

#include "plan.h"

#include "detail/opencl_status.h"

enum { SB_MOST_ARGUMENTS = 32 };

/* clang-format off */
/* The whole cl_mem that a buffer lies in, for a kernel that is also given the buffer's `offset`. */
#define SB_ALLOCATION(range) {.kind = SB_ARGUMENT_ALLOCATION, .buffer = (range)}
/* For a `local` pointer. */
#define SB_LOCAL(size) {.kind = SB_ARGUMENT_LOCAL, .bytes = (size)}
/* clang-format on */

typedef struct sb_launch {
    const sb_code *source;
    const char *kernel;
    /* One of these two. With neither, or with 0 in x, nothing runs. An omitted y or z is 1. */
    uint64_t groups[3];
    uint64_t threads[3];    /* rounded up to whole groups */
    uint64_t group_size[3]; /* may be omitted with `threads`, for the driver to choose */
    sb_argument arguments[SB_MOST_ARGUMENTS];
    /* For the compiler, after the build's defines and a -DNAME=VALUE for each parameter. */
    const char *options;
} sb_launch;

#include "detail/opencl_objects.h"

/* Adds a launch to the plan, and copies all that it points to but the source. */
static inline sb_status sb_opencl_launch(sb_plan *plan, const sb_launch *launch)
{
    if (plan->status != SB_OK)
        return plan->status;
    if (!launch->source || !launch->kernel)
        return sb_plan_fail(plan, SB_ERROR, "a launch needs a .source and a .kernel");
    sb_opencl_step step = {0};
    if (sb_writes_anything(plan->call->problem) && sb_opencl_fit(plan, launch, &step) &&
        sb_keeps_steps(plan))
        sb_opencl_add_launch(plan, launch, &step);
    return plan->status;
}

/* A kernel for SB_PLUGIN: its planner, then fields of sb_kernel such as `.name = "mine"`. */
#define SB_OPENCL_KERNEL(planner, ...)                                                             \
    SB_PLANNED_KERNEL("opencl", sb_opencl_enqueue, planner, __VA_ARGS__)

#endif
