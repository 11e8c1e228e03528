/* A case's input and outputs on the device. It is kept while kernel after kernel runs on it. */
#ifndef SB_WORKER_WORKLOAD_H
#define SB_WORKER_WORKLOAD_H

#include "input/changes.h"
#include "input/offsets.h"
#include "input/variation.h"
#include "worker/array.h"

typedef struct sb_workload {
    bool is_described;
    sb_case subject;
    uint64_t seed;
    sb_problem problem;
    sb_offsets host_offsets;
    uint64_t longest_window; /* of all that it has sent to the device */

    bool is_placed;
    sb_placement placement;
    bool is_varied; /* the keys are no longer the case's own */
    sb_array keys;
    sb_array payload;
    sb_array offsets;
    sb_array lengths;
    sb_array starts;
    sb_array out_keys;
    sb_array out_values;
    uint64_t key_under_decoy;
    double upload_ns;
    double download_ns;

    /* The host's copies of the outputs were proven right under these traits. */
    bool is_proven;
    sb_traits proven_traits;
} sb_workload;

/* Sets `problem`, which is enough to ask a kernel whether it takes the case. */
bool sb_workload_describe(const sb_open_device *device, sb_workload *workload,
                          const sb_case *subject, uint64_t seed, sb_reply *reply);

/* Makes the input and puts it on the device, after checking that it fits with `extra_bytes`. */
bool sb_workload_place(const sb_open_device *device, sb_workload *workload, sb_placement placement,
                       uint64_t extra_bytes, sb_reply *reply);

/* Puts new keys on the device, at the same addresses. Placing it again brings back its own. */
bool sb_workload_vary(const sb_open_device *device, sb_workload *workload,
                      sb_variations *variations, bool leaves_in_cache, sb_reply *reply);

/* The input must be writable. Placing it again brings back its own. */
bool sb_workload_change(const sb_open_device *device, sb_workload *workload, sb_change change,
                        const sb_traits *traits, sb_reply *reply);

void sb_workload_release(const sb_open_device *device, sb_workload *workload);

/* Changes one input key on the device so that the answer differs, and changes it back. */
bool sb_plant_decoy(const sb_open_device *device, sb_workload *workload, sb_reply *reply);
bool sb_remove_decoy(const sb_open_device *device, const sb_workload *workload, sb_reply *reply);

bool sb_workload_has_nan(const sb_workload *workload);

#endif
