/*
 * The `scripted` backend has no clock: its times come from PLUGIN.script, beside the plugin.
 *
 *   device KIND NAME     cpu or gpu; it comes first
 *   KERNEL N STEP...     what the kernel does on sorts of N u32 keys
 *
 * Each trial takes the next step, round and round: a time in nanoseconds, or one of wrong, crash,
 * hang, error and unsupported. A kernel supports only the sizes that it has a line for. Each trial
 * adds "PID PLUGIN KERNEL N" to the file that SCRIPTED_LOG names.
 */
#ifndef SCRIPTED_SCRIPT_H
#define SCRIPTED_SCRIPT_H

#include <sortbench/plugin.h>

#include <stdbool.h>

typedef struct scripted_machine {
    bool is_gpu;
    char name[64];
    double launch_nanoseconds;
} scripted_machine;

extern scripted_machine machine;
extern const sb_backend scripted_backend;

#endif
