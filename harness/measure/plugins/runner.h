/* Runs trials on one device, in a worker that is replaced whenever it crashes or hangs. */
#ifndef SB_PLUGINS_RUNNER_H
#define SB_PLUGINS_RUNNER_H

#include "plugins/catalog.h"
#include "plugins/process.h"

/* Start with {.backend = ...}, which must have been probed. It uses the chosen device. */
typedef struct sb_runner {
    const sb_known_backend *backend;
    uint32_t subgroup_size; /* 0 for the device's own */
    sb_process process;
} sb_runner;

/* Optional, since a trial starts the worker. Here a device that fails to open is an error. */
bool sb_runner_start(sb_runner *runner, sb_error *error);
/* A roof that cannot be measured is left zero, with a note. */
bool sb_runner_measure_roof(sb_runner *runner, sb_roof *roof, sb_error *error);
/* The kernel's thresholds on this device, ending in 0. */
bool sb_runner_thresholds(sb_runner *runner, const sb_known_kernel *kernel,
                          uint64_t thresholds[SB_MOST_THRESHOLDS + 1], sb_error *error);
/* Whatever the kernel does is an outcome. False only for what must end the command. */
bool sb_runner_try(sb_runner *runner, const sb_known_kernel *kernel, const sb_trial *trial,
                   sb_result *result, sb_error *error);
/* Changes the trial's case, within its leeway, to one that the kernel takes, if there is one. */
bool sb_runner_substitute(sb_runner *runner, const sb_known_kernel *kernel, sb_trial *trial,
                          bool *found, sb_error *error);
/* Asks only whether the kernel takes the case. The result has an outcome, a message and traits. */
bool sb_runner_ask_traits(sb_runner *runner, const sb_known_kernel *kernel, const sb_trial *trial,
                          sb_result *result, sb_error *error);
/* The next trial, if there is one, gets a fresh process. */
void sb_runner_stop(sb_runner *runner);

/* Starts runners that have no worker yet, side by side. Stop them whether or not this succeeds. */
bool sb_runners_start(sb_runner *runners, size_t count, sb_error *error);
void sb_runners_stop(sb_runner *runners, size_t count);

#endif
