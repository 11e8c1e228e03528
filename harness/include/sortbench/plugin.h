/*
 * The sortbench plugin interface. This header is its specification.
 *
 * A plugin is a shared library that exports sortbench_plugin(). It offers backends, kernels or
 * both. A backend owns devices, memory and the timer. A kernel names a backend and enqueues work
 * on that backend's native handles.
 *
 * Compatibility. Every table starts with `version` and `size` (SB_TABLE fills both) and only ever
 * grows at its end. A reader takes the fields beyond the writer's `size` as zero, and in a plugin's
 * tables zero is always the default. Constants keep their values. sb_message, sb_buffer, sb_traits
 * and sb_parameter are held by value and never change size. No table ends in padding, so a new
 * field always changes `size`. A plugin keeps working with every later sortbench.
 *
 * Hooks run in a worker process, on one thread. They return a status and, unless it is SB_OK, a
 * message. They never print, exit or throw. Tables and their strings stay valid while the plugin
 * is loaded.
 */
#ifndef SORTBENCH_PLUGIN_H
#define SORTBENCH_PLUGIN_H

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SB_PLUGIN_VERSION 2

/* The first two fields of a table: `sb_kernel kernel = {SB_TABLE(sb_kernel), .name = ...};` */
#define SB_TABLE(type) .version = SB_PLUGIN_VERSION, .size = sizeof(type)

/* ---- Status ------------------------------------------------------------------------------- */

typedef uint32_t sb_status;
enum {
    SB_OK = 0,
    SB_UNSUPPORTED = 1,   /* not a fault: the message says which limit was met */
    SB_OUT_OF_MEMORY = 2, /* recorded as `unsupported` */
    SB_ERROR = 3,
    SB_DEVICE_LOST = 4 /* recorded as `crash` */
};

typedef struct sb_message {
    char text[4096];
} sb_message;

/* Writes the message and returns the status: `return sb_fail(message, SB_ERROR, "...");` */
__attribute__((format(printf, 3, 4))) static inline sb_status
sb_fail(sb_message *message, sb_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message->text, sizeof message->text, format, arguments);
    va_end(arguments);
    return status;
}

/* ---- The problem -------------------------------------------------------------------------- */

typedef uint32_t sb_op;
enum {
    SB_OP_SORT = 0,    /* keys -> out_keys */
    SB_OP_PAIRS = 1,   /* keys, payload -> out_keys, out_payload */
    SB_OP_ARGSORT = 2, /* keys -> out_keys, out_indices */
    SB_OP_TOPK = 3     /* keys -> the first k of argsort's out_keys and out_indices */
};

typedef uint32_t sb_dtype;
enum {
    SB_U8 = 0,
    SB_I8 = 1,
    SB_U16 = 2,
    SB_I16 = 3,
    SB_U32 = 4,
    SB_I32 = 5,
    SB_U64 = 6,
    SB_I64 = 7,
    SB_F16 = 8,
    SB_BF16 = 9,
    SB_F32 = 10,
    SB_F64 = 11
};

typedef uint32_t sb_key_kind;
enum { SB_KEY_UNSIGNED = 0, SB_KEY_SIGNED = 1, SB_KEY_FLOAT = 2 };

/*
 * What to compute. Later releases may add operations and dtypes, and offer them only to kernels
 * that ask for them in sb_kernel.capabilities.
 *
 * Dense: the keys are a C-ordered (rows, n, inner) tensor, ordered along n. The outputs are
 * (rows, k, inner). k equals n except for top-k, where it is at most n, with windows too.
 *
 * Ragged: row r is keys[offsets[r]] up to keys[offsets[r + 1]]. The rows + 1 offsets are int64,
 * never fall, and need neither start at 0 nor reach `items`. inner is 1 and n is the longest row's
 * length. The offsets may change between launches, though n does not. A sort writes each row where
 * it stood and leaves the rest of the outputs untouched. Top-k writes (rows, k), where k may exceed
 * n, and pads a short row with index -1 and any key.
 *
 * An index counts from the start of its row, along n. Any of rows, n, inner and k may be 0.
 *
 * The fields from `stride` on keep their defaults unless the kernel asks for their capability. Each
 * holds its real value, so a default stride or end_bit is not 0.
 *
 * Garbage may be read, anywhere inside its buffer, if the result does not depend on it. It may hold
 * NaNs, even under SB_NAN_UNDEFINED. Untouched bytes must hold after a launch what they held
 * before.
 *
 * Strides: row r starts at r * stride in the input and the payload, and at r * out_stride in the
 * outputs. A stride is at least its row's size, and the last row has its whole stride too: `items`
 * is rows * stride. The input between rows is garbage, and the outputs between rows stay untouched.
 *
 * Windows: only a part of each row counts. It begins at starts[r], clamped to [0, n], and holds
 * lengths[r] keys, clamped to [0, n - start]; without starts it begins at 0, and without lengths it
 * reaches n. Both are int32 on the device, may hold any value, and change between launches. The
 * keys outside are garbage. An index counts from the window's start. Top-k writes a short window's
 * entries first, in every order, and pads with index -1 and any key. A sort writes the window where
 * it stood in its row, and leaves the rest untouched. inner is 1, and the rows are not ragged.
 *
 * A bit range: unsigned keys compare by their bits from begin_bit up to end_bit alone, and the
 * other bits travel along, under either tie rule. Ties then follow that rule in a sort of bare keys
 * too. The range is never empty, and signed and float keys always have the whole of it.
 */
typedef struct sb_problem {
    uint32_t version;
    uint32_t size;
    sb_op op;
    sb_dtype dtype;
    sb_key_kind key_kind;
    uint32_t key_bytes;     /* 1, 2, 4 or 8 */
    uint64_t key_infinity;  /* the bits of +inf; 0 for integers */
    uint32_t payload_bytes; /* 4 or 8 for pairs, else 0 */
    uint32_t index_bytes;   /* 4 or 8, signed, for argsort and top-k, else 0 */
    uint32_t descending;
    uint32_t sorted; /* 0 lets top-k write its winners in any order */
    uint32_t ragged;
    uint32_t threads; /* the most host threads to use, at least 1 */
    uint64_t rows;
    uint64_t n;
    uint64_t inner;
    uint64_t k;
    uint64_t items;        /* elements in the input */
    uint64_t output_items; /* elements in each output */

    uint64_t stride;     /* n * inner by default; 0 for ragged rows */
    uint64_t out_stride; /* k * inner by default; 0 for a ragged sort */
    uint32_t has_lengths;
    uint32_t has_starts;
    uint32_t indices_only;   /* there is no out_keys */
    uint32_t in_index_order; /* top-k writes its winners by rising index; `sorted` is then 0 */
    uint32_t begin_bit;
    uint32_t end_bit; /* 8 * key_bytes by default */
} sb_problem;

/* ---- Traits: what a kernel promises, and is judged by ------------------------------------- */

enum {
    SB_NAN_LARGEST = 0,  /* all NaNs are equal, and above +inf */
    SB_NAN_SMALLEST = 1, /* all NaNs are equal, and below -inf */
    SB_NAN_LAST = 2,     /* all NaNs are equal, and last in both directions */
    SB_NAN_BY_BITS = 3,  /* by sign, then payload; with SB_ZEROS_SIGNED, IEEE 754 totalOrder */
    SB_NAN_UNDEFINED = 4 /* input that holds a NaN is `unsupported` */
};

enum {
    SB_ZEROS_EQUAL = 0,
    SB_ZEROS_SIGNED = 1 /* -0 is below +0 */
};

enum {
    /* Equal keys keep input order, in both directions. The earliest win a top-k, sorted or not. */
    SB_TIES_STABLE = 0,
    SB_TIES_ANY = 1
};

enum {
    /* Not for top-k. The outputs arrive holding the input, and `keys` and `payload` are the same
     * memory as `out_keys` and `out_payload`. */
    SB_IN_PLACE = 1 << 0,
    SB_OVERWRITES_INPUT = 1 << 1, /* keys and payload are restored before each launch */
    SB_SYNCHRONISES = 1 << 2,     /* enqueue waits for the device, so no blocker is used */
    SB_LAUNCHES_OFTEN = 1 << 3,   /* enqueue may fill the driver's queue, so no blocker is used */
    SB_TOPK_UNSORTED = 1 << 4,    /* top-k ignores `sorted`, but not `in_index_order` */
    SB_ONE_THREAD = 1 << 5,       /* on `cpu`, it ignores `threads`; ratios against it say so */
    /* Argsort and top-k never write out_keys, and are judged on their indices; ratios say so. Cases
     * with `indices_only`, which have no such buffer, still need SB_TAKES_INDICES_ONLY. */
    SB_WRITES_ONLY_INDICES = 1 << 6,
    /* A launch may be recorded once, as in a CUDA graph, and replayed on other buffer contents. */
    SB_CAPTURABLE = 1 << 7
};

/* All zero is sortbench's own contract. */
typedef struct sb_traits {
    uint32_t nan_rule;
    uint32_t zero_rule;
    uint32_t tie_rule;
    uint32_t flags;
    /* The bytes that each buffer's start needs, up to 256; 0 is one element. Rows and windows may
     * still start at any element, though `supports` can refuse a stride. */
    uint32_t alignment;
    uint32_t reserved[3];
} sb_traits;

/* ---- Devices and memory ------------------------------------------------------------------- */

/* A range of device memory. An empty one is all zero. */
typedef struct sb_buffer {
    void *data;      /* the first byte's address on `cpu` and `cuda`; NULL without pointers */
    void *handle;    /* the allocation: a VkBuffer on `vulkan`, a cl_mem on `opencl` */
    uint64_t offset; /* the first byte's place in the allocation; `data` includes it */
    uint64_t bytes;
} sb_buffer;

enum {
    SB_DEVICE_CPU = 0,
    SB_DEVICE_GPU = 1,        /* has memory of its own */
    SB_DEVICE_INTEGRATED = 2, /* a GPU that shares the host's memory */
    SB_DEVICE_SOFTWARE = 3    /* a GPU API carried out by the CPU */
};

enum {
    SB_DEVICE_HOST_POINTERS = 1 << 0, /* the host may read and write sb_buffer.data directly */
    SB_DEVICE_GUARD_PAGES = 1 << 1    /* the backend's hooks for guarded memory work here */
};

/* The harness zeroes it and sets version and size; a backend fills the fields that fit. */
typedef struct sb_device_info {
    uint32_t version;
    uint32_t size;
    char name[256];
    char driver[256]; /* driver and API versions, for the record */
    uint32_t kind;
    uint32_t flags;
    uint32_t compute_units;
    uint32_t subgroup_sizes; /* the sizes that can be asked for, ORed together; 0 if no choice */
    uint64_t memory_bytes;
    uint64_t largest_allocation; /* 0 if only memory limits it */
    uint64_t cache_bytes;        /* the last level; 0 if unknown */
} sb_device_info;

typedef struct sb_device_options {
    uint32_t version;
    uint32_t size;
    uint32_t index;
    uint32_t subgroup_size;      /* one of subgroup_sizes, or 0 for the device's own */
    const char *cache_directory; /* exists, and keeps compiled kernels between runs; or NULL */
} sb_device_options;

/* ---- Native handles of the built-in backends (`cpu` has none) ----------------------------- */

/* The device is current in the calling thread, on its primary context. */
typedef struct sb_cuda_handles {
    uint32_t version;
    uint32_t size;
    void *stream; /* cudaStream_t, non-blocking: all work goes here */
    int32_t ordinal;
    uint32_t reserved;
} sb_cuda_handles;

/*
 * `enqueue` records into command_buffer, which is recording only then. The backend puts a full
 * memory barrier before and after the kernel's commands. Buffers have storage, transfer, indirect
 * and device address usage. The device has Vulkan 1.3, and every feature of 1.0 to 1.3 that it
 * offers is enabled, except robust access.
 */
typedef struct sb_vulkan_handles {
    uint32_t version;
    uint32_t size;
    void *instance;        /* VkInstance */
    void *physical_device; /* VkPhysicalDevice */
    void *device;          /* VkDevice */
    void *command_buffer;  /* VkCommandBuffer */
    void *pipeline_cache;  /* VkPipelineCache */
    uint32_t queue_family;
    uint32_t subgroup_size; /* the size that pipelines must require, or 0 for any */
} sb_vulkan_handles;

typedef struct sb_opencl_handles {
    uint32_t version;
    uint32_t size;
    void *platform;              /* cl_platform_id */
    void *device;                /* cl_device_id */
    void *context;               /* cl_context */
    void *queue;                 /* cl_command_queue, in order: all work goes here */
    const char *cache_directory; /* as in sb_device_options */
    uint32_t subgroup_size;      /* as in sb_device_options; 1 rules out subgroup operations */
    uint32_t reserved;
} sb_opencl_handles;

/* ---- Kernels ------------------------------------------------------------------------------ */

enum { SB_MOST_PARAMETERS = 16, SB_LONGEST_PARAMETER_NAME = 31 };

/*
 * An integer that users can set and sweep, such as a block size. Each setting, which is one value
 * for every parameter, is a kernel of its own, named as in "vulkan/mine:block=128". It has its own
 * `open` and `close`, and several may be open at once, so what depends on the values belongs in
 * device_state and not in a static variable. Any hook may refuse a setting with SB_UNSUPPORTED.
 */
typedef struct sb_parameter {
    const char *name;        /* a letter, then letters, digits, _ and - */
    int64_t value;           /* the default in a kernel's table, and the setting's in a call */
    const char *description; /* or NULL */
} sb_parameter;

/*
 * The argument of every kernel hook. `problem` and `traits` are set from `supports` on, and the
 * buffers from `prepare` on. Buffers stay where they are until `release`, but their contents
 * change between launches: outputs and scratch hold garbage at the start of each.
 */
typedef struct sb_call {
    uint32_t version;
    uint32_t size;
    const void *data;   /* the kernel table's own `data` */
    const void *native; /* the backend's handles, such as sb_cuda_handles */
    const sb_device_info *device;
    const sb_problem *problem;
    void *device_state; /* the kernel's own, from `open` to `close` */
    void *case_state;   /* the kernel's own, from `prepare` to `release` */
    sb_traits traits;   /* starts as the table's; `supports` may change it for this case */
    sb_buffer keys;
    sb_buffer payload;
    sb_buffer offsets;
    sb_buffer out_keys;
    sb_buffer out_payload;
    sb_buffer out_indices;
    sb_buffer scratch; /* aligned to 256 bytes */
    sb_buffer lengths;
    sb_buffer starts;
    /* For every hook, in the table's order. Ends in one with no name, and is never NULL. */
    const sb_parameter *parameters;
    /* Aligned to 256 bytes. All zero before each `prepare`, and from then on only the kernel writes
     * it: each launch, of any number, finds what the last one left, though the keys, offsets and
     * windows have changed. */
    sb_buffer workspace;
} sb_call;

enum {
    SB_KERNEL_PEER = 1 << 0 /* another library's kernel: speed-ups are given against it */
};

/* Capabilities: see sb_problem. They share no bit with the flags, so a misplaced one is refused. */
enum {
    SB_TAKES_LENGTHS = 1 << 16,
    SB_TAKES_STARTS = 1 << 17,
    SB_TAKES_STRIDE = 1 << 18,
    SB_TAKES_OUT_STRIDE = 1 << 19,
    SB_TAKES_INDICES_ONLY = 1 << 20,
    SB_TAKES_INDEX_ORDER = 1 << 21,
    SB_TAKES_BIT_RANGE = 1 << 22
};

/*
 * The hooks from `open` to `close` are called in the order listed, and the later ones say where
 * they come. Only `enqueue` is required, and only it is timed.
 */
typedef struct sb_kernel {
    uint32_t version;
    uint32_t size;
    const char *backend; /* such as "cuda" */
    const char *name;    /* "mine" is listed as "cuda/mine"; "team/mine" is listed as it is */
    const char *description;
    const char *library; /* name and version of the code behind it, for the record; or NULL */
    uint64_t flags;
    sb_traits traits;
    /* Sizes where its path changes, ending in 0. `verify` tries each, and one less and one more, as
     * n, k, rows and a window's length, so it does not matter which is meant, or which side. */
    const uint64_t *thresholds;
    const void *data; /* lets several tables share hooks */

    /* Once for each device, before its first case. */
    sb_status (*open)(sb_call *call, sb_message *message);
    /* SB_OK, or SB_UNSUPPORTED and why. */
    sb_status (*supports)(sb_call *call, sb_message *message);
    sb_status (*scratch_bytes)(const sb_call *call, uint64_t *bytes, sb_message *message);
    /* Once for each case: compiles, binds buffers. It must not read them. */
    sb_status (*prepare)(sb_call *call, sb_message *message);
    /* One launch. On `cpu` it does the work before it returns. */
    sb_status (*enqueue)(const sb_call *call, sb_message *message);
    /* After a `prepare` that succeeded, with the device idle. */
    void (*release)(sb_call *call);
    /* After an `open` that succeeded. */
    void (*close)(sb_call *call);

    /* SB_TAKES_ bits. It is offered no case that needs another. Unknown bits are ignored. */
    uint64_t capabilities;
    /* After `open`: in place of `thresholds`, where those depend on the device. Valid until
     * `close`. */
    const uint64_t *(*device_thresholds)(const sb_call *call);
    const sb_parameter *parameters; /* ends in one with no name; or NULL */
    /* After `scratch_bytes`: the size of sb_call.workspace. */
    sb_status (*workspace_bytes)(const sb_call *call, uint64_t *bytes, sb_message *message);
} sb_kernel;

/* ---- Backends ----------------------------------------------------------------------------- */

typedef struct sb_device sb_device; /* each backend's own */

enum { SB_WORK_USE_BLOCKER = 1 << 0 };

/*
 * One timed launch. `time` queues, in order: the blocker if asked for, `set_up`, a start mark,
 * `enqueue` and an end mark. Then it lifts the blocker, waits, and fills in the results. A blocker
 * holds the device so that host latency stays out of the time, and must give up after a timeout.
 */
typedef struct sb_work {
    uint32_t version;
    uint32_t size;
    void *context;
    /* May call fill, flush_cache and an untimed copy, which must not wait for the device here. */
    sb_status (*set_up)(void *context, sb_message *message);
    /* The kernel's launch; or fills, which test the timer against the host's clock. */
    sb_status (*enqueue)(void *context, sb_message *message);
    uint32_t flags;
    uint32_t blocker_expired; /* result: the blocker gave up before it was lifted */
    double nanoseconds;       /* result: from mark to mark, by the device's timer */
} sb_work;

/*
 * All work on a device happens in the order of the calls. The harness passes ranges at any byte
 * offset of an allocation, never empty ones. A hook given `nanoseconds` waits for its work and
 * stores the time by the device's timer. `native` and `throttling` may be NULL.
 */
typedef struct sb_backend {
    uint32_t version;
    uint32_t size;
    const char *name;
    const char *description;

    /* With no device: SB_UNSUPPORTED, and what is missing and how to get it. */
    sb_status (*count_devices)(uint32_t *count, sb_message *message);
    sb_status (*describe_device)(uint32_t index, sb_device_info *info, sb_message *message);
    sb_status (*open)(const sb_device_options *options, sb_device **device, sb_message *message);
    void (*close)(sb_device *device);
    /* The handles for kernels. The pointer stays the same until `close`. */
    const void *(*native)(sb_device *device);

    /* Aligned to 256 bytes; `bytes` is a multiple of 256. */
    sb_status (*allocate)(sb_device *device, uint64_t bytes, sb_buffer *buffer,
                          sb_message *message);
    void (*release)(sb_device *device, const sb_buffer *buffer);
    /* These two always wait. `nanoseconds` may be NULL. */
    sb_status (*upload)(sb_device *device, const sb_buffer *to, const void *from,
                        double *nanoseconds, sb_message *message);
    sb_status (*download)(sb_device *device, void *to, const sb_buffer *from, double *nanoseconds,
                          sb_message *message);
    /* As fast as the device can, since it gives the copy roof. `nanoseconds` may be NULL. */
    sb_status (*copy)(sb_device *device, const sb_buffer *to, const sb_buffer *from,
                      double *nanoseconds, sb_message *message);
    /* Offset and length are multiples of 4. */
    sb_status (*fill)(sb_device *device, const sb_buffer *to, uint8_t byte, sb_message *message);
    /* Reads a whole allocation once, as fast as the device can, for the read roof. */
    sb_status (*read)(sb_device *device, const sb_buffer *from, double *nanoseconds,
                      sb_message *message);

    /* Leaves none of the allocations in the device's caches. */
    sb_status (*flush_cache)(sb_device *device, sb_message *message);
    sb_status (*time)(sb_device *device, sb_work *work, sb_message *message);
    /* Nonzero if the device is being slowed now; the message gives the cause and a remedy. */
    uint32_t (*throttling)(sb_device *device, sb_message *message);

    /*
     * These three are needed only with SB_DEVICE_GUARD_PAGES. The buffer gets whole pages, at least
     * `bytes` of them, and any access just before or after it faults.
     */
    sb_status (*allocate_guarded)(sb_device *device, uint64_t bytes, sb_buffer *buffer,
                                  sb_message *message);
    /* The buffer is writable when it is released. */
    void (*release_guarded)(sb_device *device, const sb_buffer *buffer);
    /* After the work so far, makes a whole guarded buffer read-only, or writable again. */
    sb_status (*protect)(sb_device *device, const sb_buffer *buffer, uint32_t read_only,
                         sb_message *message);

    /*
     * All or none, for kernels with SB_CAPTURABLE. `capture` records what the work's `enqueue`
     * queues, without running it. `replay` queues the recording. `drop_capture` frees it, with the
     * device idle, after a `capture` that succeeded.
     */
    sb_status (*capture)(sb_device *device, const sb_work *work, sb_message *message);
    sb_status (*replay)(sb_device *device, sb_message *message);
    void (*drop_capture)(sb_device *device);
} sb_backend;

/* ---- The entry point ---------------------------------------------------------------------- */

typedef struct sb_plugin {
    uint32_t version;
    uint32_t size;
    const sb_kernel *const *kernels;   /* ends in NULL; or NULL */
    const sb_backend *const *backends; /* ends in NULL; or NULL */
} sb_plugin;

/* The one exported symbol. It must not touch a device. */
__attribute__((visibility("default"))) const sb_plugin *sortbench_plugin(void);

#ifdef __cplusplus
}
#endif

#endif
