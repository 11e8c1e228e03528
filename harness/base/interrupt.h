/* Turns Ctrl-C and its kin into an error, so that workers are stopped and the store is closed. */
#ifndef SB_BASE_INTERRUPT_H
#define SB_BASE_INTERRUPT_H

#include "base/error.h"

/* From here on the first signal is only noted, and a second one ends the program. */
void sb_catch_interrupts(void);
bool sb_check_interrupt(sb_error *error);

#endif
