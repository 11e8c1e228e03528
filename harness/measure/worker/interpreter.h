/*
 * A worker may run inside an interpreter, and then loads scripts as well as shared libraries. The
 * harness links to none: the interpreter's module links to the harness.
 */
#ifndef SB_WORKER_INTERPRETER_H
#define SB_WORKER_INTERPRETER_H

#include "worker/device.h"

typedef struct sb_interpreter {
    /* NULL on failure. */
    const sb_plugin *(*load)(const char *path, sb_message *message);
    /* The files that a loaded script depends on, each followed by a NUL. */
    void (*list_sources)(const char *path, FILE *paths);
    /* How much longer than the timeout a case's `prepare` and first launch may take. */
    double (*compile_seconds)(const sb_call *call);
    /* After each launch, outside its time: brings returned results to the outputs. */
    bool (*collect)(const sb_open_device *device, sb_call *call, sb_reply *reply);
    /* Why a kernel without that axis's capability is refused, in the language's own terms. */
    const char *(*explain_lack)(const char *axis);
} sb_interpreter;

/* Set before sb_serve, or NULL. */
extern const sb_interpreter *sb_worker_interpreter;

#endif
