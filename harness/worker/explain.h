/* Shows a wrong output beside the right one. The verdict never depends on this. */
#ifndef SB_WORKER_EXPLAIN_H
#define SB_WORKER_EXPLAIN_H

#include "worker/launcher.h"

/* Adds lines to the message, after sb_inspect has failed. A very long row gets none. */
void sb_explain_output(const sb_launcher *launcher, sb_message *message);

#endif
