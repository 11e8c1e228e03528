/* Reads the keys of a sweep file into a config. */
#ifndef SB_CONFIG_SWEEP_FILE_H
#define SB_CONFIG_SWEEP_FILE_H

#include "config/config.h"

bool sb_read_sweep_file(const char *path, sb_config *config, sb_error *error);

#endif
