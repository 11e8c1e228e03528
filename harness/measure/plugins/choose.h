/* Choosing kernels by glob, and devices by --device. */
#ifndef SB_PLUGINS_CHOOSE_H
#define SB_PLUGINS_CHOOSE_H

#include "plugins/settings.h"

/*
 * Sets chosen[i] for each kernel that matches, or for all if there are no globs. A glob that
 * matches nothing is an error, unless it names a backend that this build or machine lacks.
 * The settings must have been added.
 */
bool sb_match_kernels(const sb_catalog *catalog, const sb_values *globs,
                      const sb_values *parameters, bool *chosen, sb_error *error);

/*
 * Probes the chosen kernels' backends, applies the --device selectors, and clears the kernels that
 * cannot run here, with a note for each backend. It is an error if none is left.
 */
bool sb_keep_available(sb_catalog *catalog, const sb_strings *device_selectors, bool *chosen,
                       sb_error *error);

/* The same for a dry run, which keeps kernels with no device: it may be for another machine. */
bool sb_keep_planned(sb_catalog *catalog, const sb_strings *device_selectors, bool *chosen,
                     sb_error *error);

/* The names of the backends that were chosen so far and cannot run here. */
sb_strings sb_skipped_backends(void);

/* The one available kernel that the glob names, in one setting. */
bool sb_choose_one_kernel(sb_catalog *catalog, const sb_values *globs, const sb_values *parameters,
                          const sb_strings *device_selectors, const sb_known_kernel **kernel,
                          sb_error *error);

#endif
