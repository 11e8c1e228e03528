/* Inside a worker, the reply carries a failure back as an sb_error does in the program. */
#ifndef SB_WORKER_REPLY_H
#define SB_WORKER_REPLY_H

#include "worker/protocol.h"

#define sb_reply_with(...) (sb_set_reply(__VA_ARGS__), false)

/* Takes the status of a hook that was given reply->message. True for SB_OK. */
bool sb_accept(sb_reply *reply, sb_status status);
/* For a fault that is not the plugin's, such as an unreadable file. Always false. */
bool sb_stop_with(sb_reply *reply, const sb_error *error);

/*
 * Undoes what one plugin may have done to the next: loading one built with -ffast-math flushes
 * subnormals to zero, and any can lower OpenMP's thread count. The first call notes that count.
 */
void sb_restore_process_state(void);

/* False if the program is gone. */
bool sb_start_reporting_steps(void);
/* After the last step of a request. */
void sb_end_steps(void);
/* Tell the program what is being done, which also restarts its deadline. */
void sb_enter_harness(const char *doing);
void sb_enter_kernel(const char *doing);
void sb_enter_compiling_kernel(const char *doing, double extra_seconds);

#endif
