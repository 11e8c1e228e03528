/* An array on the device, between two guard bands, with a view of it from the host. */
#ifndef SB_WORKER_ARRAY_H
#define SB_WORKER_ARRAY_H

#include "worker/device.h"

/* Up to this size, with its guards, an array moves to and from the device in one piece. */
enum { SB_SMALL_ARRAY_BYTES = 1 << 16 };

/* Copies on the host, which stand in for the device during one inspection. Each may be NULL. */
typedef struct sb_snapshot {
    const uint8_t *guards[2];
    const uint8_t *data;
} sb_snapshot;

typedef struct sb_array {
    const char *name;  /* for messages */
    sb_buffer mapping; /* the guarded pages that hold the allocation, if it has a guard page */
    bool is_read_only;
    sb_buffer allocation;
    sb_buffer data;      /* the part between the guards */
    uint64_t guard_word; /* the guards repeat these eight bytes */
    void *host;          /* the data itself where the device has host pointers, else a copy */
    uint64_t digest;     /* stands in for the copy, where there is none */
    sb_snapshot snapshot;
} sb_array;

static inline bool sb_array_is_small(const sb_array *array)
{
    return array->allocation.bytes <= SB_SMALL_ARRAY_BYTES;
}

sb_buffer sb_array_guard(const sb_array *array, bool is_after);

/* An empty array allocates nothing. */
bool sb_array_allocate(const sb_open_device *device, const char *name, uint64_t bytes,
                       uint32_t element_bytes, sb_placement placement, sb_array *array,
                       sb_reply *reply);
bool sb_array_add_host_view(const sb_open_device *device, sb_array *array, sb_reply *reply);
void sb_array_release(const sb_open_device *device, sb_array *array);
/* Needs a guard page. A read-only array cannot be published or poisoned. */
bool sb_array_protect(const sb_open_device *device, sb_array *array, bool is_read_only,
                      sb_reply *reply);

/* Sends the host's view to the device as input, and writes the guards. */
bool sb_array_publish(const sb_open_device *device, sb_array *array, uint64_t guard_word,
                      double *nanoseconds, sb_reply *reply);

/* Brings the host's view up to date. */
bool sb_array_fetch(const sb_open_device *device, sb_array *array, double *nanoseconds,
                    sb_reply *reply);
/* Whether the device still holds what was last published, or fetched into a copy. */
bool sb_array_is_unchanged(const sb_open_device *device, const sb_array *array, bool *unchanged,
                           sb_reply *reply);

/* Fills the guards, and up to `most_bytes` of the data, with one byte. It does not wait. */
bool sb_array_poison(const sb_open_device *device, sb_array *array, uint8_t byte,
                     uint64_t most_bytes, sb_reply *reply);
/* Zeroes the data, which must start at a multiple of 4, between guards that are not zero. */
bool sb_array_zero(const sb_open_device *device, sb_array *array, sb_reply *reply);
/* False only if the device fails. A damaged guard sets the verdict. */
bool sb_array_check_guards(const sb_open_device *device, const sb_array *array, sb_verdict *verdict,
                           sb_reply *reply);

#endif
