/* A kernel bound to a workload: launches it, and judges what the launch left behind. */
#ifndef SB_WORKER_LAUNCHER_H
#define SB_WORKER_LAUNCHER_H

#include "worker/loader.h"
#include "worker/workload.h"

typedef struct sb_launcher {
    const sb_open_device *device;
    sb_workload *workload;
    sb_loaded_kernel *kernel;
    sb_call call;
    bool against_contract;
    sb_traits judged_by; /* the kernel's traits, or the contract's order in their place */
    bool is_prepared;
    sb_array scratch;
    sb_array workspace;
    sb_array spare_keys; /* what a kernel that overwrites its input is given instead */
    sb_array spare_payload;

    /* For the next launch. */
    uint8_t poison;
    bool is_poisoned; /* already, by the caller */
    bool flushes_cache;
    bool uses_blocker;

    bool is_captured; /* so a launch is a replay */
    bool has_launched;
    double host_ns; /* what the last launch's `enqueue` took */
    bool blocker_expired;
    sb_verdict verdict;
    sb_clues clues;
} sb_launcher;

/* Opens the kernel if need be, and gives a call with no problem yet. */
bool sb_open_kernel(const sb_open_device *device, sb_loaded_kernel *kernel, sb_call *call,
                    sb_reply *reply);

/* Whether the kernel takes the problem, and with what traits. Nothing is allocated. */
bool sb_ask_traits(const sb_open_device *device, sb_loaded_kernel *kernel, const sb_case *subject,
                   sb_traits *traits, sb_reply *reply);

/* Takes the kernel from `open` to `prepare`. Unbind it whether or not this succeeds. */
bool sb_bind(sb_launcher *launcher, sb_placement placement, sb_reply *reply);
void sb_unbind(sb_launcher *launcher, const sb_reply *reply);
void sb_close_kernel(const sb_open_device *device, sb_loaded_kernel *kernel);

/* Poisons the outputs and scratch, restores the input, and times one launch. */
bool sb_launch(sb_launcher *launcher, double *nanoseconds, sb_reply *reply);

/* Whether the kernel and its backend both offer captures. */
bool sb_can_capture(const sb_launcher *launcher, sb_reply *reply);
/* Records a launch without running it. Every later launch replays that. */
bool sb_capture(sb_launcher *launcher, sb_reply *reply);

/* Every buffer of a launch, whether or not it is empty. */
typedef struct sb_arrays {
    sb_array *of[11];
} sb_arrays;

sb_arrays sb_arrays_of(sb_launcher *launcher);

/* Checks the guards, the input and the output. A wrong launch is false, with the verdict set. */
bool sb_inspect(sb_launcher *launcher, sb_reply *reply);

#endif
