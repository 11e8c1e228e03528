/* A worker process, as the program sees it. */
#ifndef SB_PLUGINS_PROCESS_H
#define SB_PLUGINS_PROCESS_H

#include "worker/protocol.h"

#include <sys/types.h>

/* All zero is a process that has not started. */
typedef struct sb_process {
    pid_t id;
    int channel;
    sb_step *step;
    const char *script; /* if set, it runs inside Python, made ready for this plugin */
} sb_process;

typedef struct sb_deadlines {
    double kernel_seconds;  /* for one hook or launch of a kernel */
    double harness_seconds; /* for any other step */
} sb_deadlines;

#define SB_USUAL_DEADLINES ((sb_deadlines){60, 120})

typedef struct sb_response {
    sb_reply reply;
    void *body; /* the caller frees it */
    size_t body_size;
} sb_response;

/*
 * Starts the process if need be. A crash or hang is an outcome in the reply, and ends the process.
 * False only for what must end the command: an interrupt, or a fault that is not the plugin's.
 */
bool sb_ask(sb_process *process, const sb_request *request, sb_deadlines deadlines,
            sb_response *response, sb_error *error);
/* The two halves of sb_ask, so that several processes can work at once. */
bool sb_begin_asking(sb_process *process, const sb_request *request, sb_error *error);
bool sb_finish_asking(sb_process *process, sb_deadlines deadlines, sb_response *response,
                      sb_error *error);

/* Has it run inside Python if the plugin is a script, and not otherwise. That may end it. */
void sb_suit_process(sb_process *process, const char *plugin);

/* Tells the process to close its device and end, and does not wait. */
void sb_dismiss_process(const sb_process *process);
/* Lets the process close its device, then ends it. */
void sb_stop_process(sb_process *process);

#endif
