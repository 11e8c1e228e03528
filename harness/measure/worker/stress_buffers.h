/*
 * Two buffers that `verify` keeps on the device, since its launches are many and each transfer
 * waits: noise to copy from, and room to gather what a launch left for one download.
 */
#ifndef SB_WORKER_STRESS_BUFFERS_H
#define SB_WORKER_STRESS_BUFFERS_H

#include "worker/launcher.h"

/* Makes them if need be, and draws the noise for this seed. */
bool sb_prepare_stress_buffers(sb_open_device *device, uint64_t seed, sb_reply *reply);
void sb_release_stress_buffers(sb_open_device *device);

/* Covers up to `most_bytes` of the data with noise. `turn` chooses where the noise begins. */
bool sb_scramble(const sb_open_device *device, const sb_array *array, uint64_t turn,
                 uint64_t most_bytes, sb_reply *reply);
/* Whether the host's view of these bytes still holds that noise or, with a turn of 0, the poison.
 */
bool sb_is_unwritten(const sb_open_device *device, const sb_array *array, uint64_t turn,
                     uint64_t start, uint64_t bytes);

/* Of each array's guards, and of its data if it is small. They last until the next are taken. */
bool sb_take_snapshots(const sb_open_device *device, const sb_arrays *arrays, sb_reply *reply);

#endif
