/*
 * What the program and its workers say to each other. Both are the same executable, so structs
 * travel as they are, with a request's strings after it.
 */
#ifndef SB_WORKER_PROTOCOL_H
#define SB_WORKER_PROTOCOL_H

#include "axes/identity.h"
#include "base/random.h"
#include "checker/check.h"
#include "input/npy.h"
#include "results/kernels.h"
#include "results/result.h"
#include "results/run.h"
#include "worker/clues.h"
#include "worker/placement.h"

#define SB_WORKER_FLAG "--serve-as-worker"
enum { SB_WORKER_CHANNEL = 3, SB_LONGEST_EXPLAINED = 1 << 22 };

/* Where `apply` wants a right output written. */
typedef struct sb_output_files {
    const char *values;
    const char *indices;
    sb_shape shape;
} sb_output_files;

/* What `verify` does in place of timing. */
typedef struct sb_stress {
    uint32_t launches;     /* each one is checked; 0 for a trial that is not under stress */
    bool reuses;           /* inputs A, B, A at the same addresses */
    bool changes;          /* the input, in many ways, early and late */
    bool spikes;           /* rare launches have better keys and longer windows than the rest */
    uint32_t walk;         /* if not 0, the seed of a random change before each launch */
    bool is_read_only;     /* the input is, which needs a guard page */
    bool is_captured;      /* launches after the first replay a capture of it */
    bool is_timed;         /* a cold launch must take about as long as reading the input */
    bool against_contract; /* judge by sortbench's order, whatever the kernel declares */
    bool explains;         /* show expected beside actual, which takes a reference sort */
} sb_stress;

/* How a case may be changed to suit a kernel, and still expose what it is meant to. k may change.
 */
typedef struct sb_leeway {
    uint32_t ops;    /* a bit for each sb_op; 0 for no leeway at all */
    uint32_t dtypes; /* a bit for each sb_dtype */
    bool in_direction;
    bool in_rows;     /* down to one */
    bool in_n;        /* up to a power of two */
    bool in_form;     /* between dense and ragged rows, and down to an `inner` of 1 */
    bool is_reformed; /* that was done, so the case as it stands is an answer too */
} sb_leeway;

/* One kernel on one case. */
typedef struct sb_trial {
    sb_case subject;
    sb_settings settings;
    sb_placement placement; /* its alignment is left to the kernel's traits */
    sb_output_files save;
    sb_stress stress;
    sb_leeway leeway;
} sb_trial;

typedef enum sb_request_kind {
    SB_ASK_OFFERS,     /* of `plugin`; the body is sb_offered[] */
    SB_ASK_LIBRARIES,  /* all that are loaded, with `plugin`; the body is their paths */
    SB_ASK_DEVICES,    /* of backend `name`; the body is sb_device_info[] */
    SB_ASK_OPEN,       /* a device of backend `name`, for all the requests that follow */
    SB_ASK_ROOF,       /* the body is an sb_roof */
    SB_ASK_THRESHOLDS, /* of kernel `name` on this device; the body is uint64_t[] */
    SB_ASK_SUBSTITUTE, /* the nearest case that kernel `name` takes; the body is an sb_case */
    SB_ASK_TRAITS,     /* of kernel `name` on a case, with no launch; the body is an sb_traits */
    SB_ASK_TRIAL       /* of kernel `name`; the body is an sb_measurement, then the samples */
} sb_request_kind;

typedef struct sb_request {
    sb_request_kind kind;
    const char *plugin;
    const char *name;
    sb_device_options device;
    sb_trial trial;
} sb_request;

typedef struct sb_reply {
    sb_outcome outcome;
    sb_exit_code stop_with; /* nonzero for a fault that is not the plugin's and ends the command */
    bool is_tainted;        /* the worker's memory or device may be damaged */
    sb_message message;
} sb_reply;

SB_PRINTF(3) void sb_set_reply(sb_reply *reply, sb_outcome outcome, const char *format, ...);

/*
 * What the worker is doing. It lies in memory that the two share, so that a launch costs no message
 * and never wakes the program.
 */
typedef struct sb_step {
    _Atomic uint64_t number;      /* goes up first, whenever the worker starts on something */
    _Atomic bool is_kernel_code;  /* so the trial's timeout applies */
    _Atomic double extra_seconds; /* beyond the deadline, for compiling */
    char doing[64];
} sb_step;

/* The program makes it and sends it, ahead of any request. Both give NULL on failure. */
sb_step *sb_share_step(int channel);
sb_step *sb_receive_step(int channel);
void sb_set_step(sb_step *step, const char *doing, bool is_kernel_code, double extra_seconds);

/* Sends `text`, which must not be empty, and an open file with it. */
bool sb_send_descriptor(int channel, const char *text, int descriptor);

typedef struct sb_frame {
    size_t size;
    char *bytes; /* the receiver frees them */
} sb_frame;

/* These are false once the other side is gone. The frame's bytes are `head` and then `body`. */
bool sb_send_frame(int channel, const void *head, size_t head_size, const void *body,
                   size_t body_size);
bool sb_receive_frame(int channel, sb_frame *frame);
bool sb_send_request(int channel, const sb_request *request);
bool sb_receive_request(int channel, sb_request *request);

#endif
