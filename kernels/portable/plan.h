/*
 * A plan is the list of launches that solves one case. It is a function of the problem, the
 * device's limits and the tuning table alone, and Vulkan and OpenCL carry out the same one.
 */
#ifndef SORTBENCH_PORTABLE_PLAN_H
#define SORTBENCH_PORTABLE_PLAN_H

#include "tuning.h"

#include <sortbench/plugin.h>

#include <stddef.h>

typedef uint32_t u32;
typedef uint64_t u64;
#define STRUCT(name)                                                                               \
    typedef struct name name;                                                                      \
    struct name
#include "device/arguments.h"

/* One for each file device/NAME.kernel. */
/* clang-format off */
#define PORTABLE_PROGRAMS(X) \
    X(argmax) X(bitonic_rows) X(bitonic_step) X(bitonic_tiles) X(fill) X(filter) X(pad) \
    X(partition_count) X(partition_finish) X(partition_map) X(partition_place) \
    X(partition_restore) X(partition_sample) X(partition_scatter) X(partition_search) \
    X(radix_count) X(radix_rows) X(radix_scan) X(radix_scatter) \
    X(sample_draw) X(sample_scan) X(sample_sort) X(sample_split) X(sample_tally) \
    X(select_collect) X(select_count) X(select_rows) X(shortlist) X(subwarp) X(transpose)
/* clang-format on */

#define PORTABLE_PROGRAM_NAME(name) PROGRAM_##name,
typedef enum portable_program { PORTABLE_PROGRAMS(PORTABLE_PROGRAM_NAME) } portable_program;

#define PORTABLE_ARGUMENTS(name) name##_arguments name;
typedef union portable_arguments {
    uint64_t all;
    packed_arguments packed;
    collect_arguments collect;
    drawing_arguments drawing;
    sample_arguments sample;
    PORTABLE_PROGRAMS(PORTABLE_ARGUMENTS)
} portable_arguments;

_Static_assert(sizeof(portable_arguments) == sizeof(uint64_t),
               "push constants have room for 8 bytes");

/* What every device must offer. */
enum { LEAST_GROUP_SIZE = 64, LEAST_ON_CHIP_BYTES = 32768 };

typedef struct portable_device {
    bool software;
    bool needs_workaround; /* the driver is the one that this API's dialect works around */
    bool requires_lanes;   /* `lanes` was asked for, and is not just the device's own */
    uint32_t ranking;      /* the METHOD_ flags by which keys are ranked */
    uint32_t compute_units;
    uint32_t lanes; /* the subgroup size; 1 without subgroups */
    uint32_t largest_group;
    uint32_t most_groups; /* in one launch */
    uint32_t on_chip_bytes;
    portable_tuning tuning;
} portable_device;

/* What a program is compiled for. */
typedef struct portable_constants {
    uint32_t fixed_key_bytes; /* 0 serves 1, 2 and 4 */
    uint32_t group_size;
    uint32_t items;    /* keys that a thread holds at a time */
    uint32_t capacity; /* of an on-chip buffer that is not a tile */
    uint32_t method;
    uint32_t lanes;
} portable_constants;

/* One launch. A job is a step without a program: all rows, from the source to the target. */
typedef struct portable_step {
    portable_program program;
    portable_constants constants;
    Pass pass;
    portable_arguments arguments;
    sb_buffer buffers[BUFFER_COUNT];
    uint64_t input_items; /* what the offsets count in */
    bool top_k;
    bool sorted;
    bool in_index_order;
    bool is_fallback; /* its row is usually empty */
    uint64_t groups;
    void *compiled; /* the API's, from `prepare` on */
} portable_step;

typedef struct portable_plan {
    const portable_device *device;
    sb_buffer scratch;     /* empty while the plan is only being measured */
    uint64_t scratch_used; /* lower it to use scratch again */
    uint64_t scratch_bytes;
    portable_step *steps;
    size_t step_count;
    bool out_of_memory;
} portable_plan;

/* The elements that lie between one row of the problem and the next. */
uint64_t gap_in(const sb_problem *problem, uint64_t stride, uint64_t length);
portable_step job_of_call(const sb_call *call);
portable_step job_step(const portable_step *job, portable_program program,
                       portable_constants constants);
/* The most elements that the job's rows can hold. */
uint64_t job_items(const portable_step *job);
/* The most places that a row's result has. */
uint32_t job_kept(const portable_step *job);
bool job_has_windows(const portable_step *job);
bool job_has_bit_range(const portable_step *job);
/* The bytes of an ordinal that can differ. */
uint32_t job_digits(const portable_step *job);
/* The size of an entry in memory, and of a key on chip. */
uint32_t job_entry_bytes(const portable_step *job);
uint64_t job_word_bytes(const portable_step *job);
/* The slots that the job's long rows need, if cut into pieces of this length. */
uint64_t job_slots(const portable_step *job, uint32_t piece_length);

/* The nearest shape that the device allows. */
portable_constants fit_shape(const portable_device *device, uint32_t key_bytes, tile_shape shape);
/* An upper bound on `partial_sums` and a few single words, which most programs keep on chip. */
uint32_t sundry_bytes(portable_constants constants);
/* Compute units, but the same for all software devices, so that they take the same paths. */
uint64_t steady_units(const portable_device *device);
/*
 * The length at which to cut rows so that the device has about `groups_per_unit` groups for each
 * compute unit: a multiple of `granule`, and at least `least`.
 */
uint32_t fit_piece(const portable_device *device, const portable_step *job, uint32_t granule,
                   uint32_t least, uint32_t groups_per_unit);

/* Sets a step to the rows that fit a piece, one to a group. False if there can be none. */
bool take_short_rows(portable_step *step, uint32_t piece_length);
/* Sets a step to the pieces of the longer rows, `span` to a group. */
void take_pieces(portable_step *step, uint32_t piece_length, uint32_t span);
/* Sets a step to the tiles of its one row, which fewer groups take in a grid-stride loop. */
void take_grid_stride(portable_step *step, const portable_device *device);

/* Also gives the step the methods that its pass needs. */
void plan_add(portable_plan *plan, const portable_step *step);
sb_buffer plan_scratch(portable_plan *plan, uint64_t bytes);
/* Zeroes a table in scratch. */
portable_step fill_step(const portable_device *device, sb_buffer table);
/* Pads all of a ragged top-k's outputs, before the winners are written. */
void plan_padding(portable_plan *plan, const portable_step *job);
/* A row of n keys that shares a tile is padded to 2 to this power. */
uint32_t packed_row_bits(uint32_t n, uint32_t tile);
/* Adds `step` for the rows that fit its tile, packed several to a group. */
void plan_packed_rows(portable_plan *plan, portable_step step);
/* Copies a top-k job's strided rows to scratch, and returns the job that reads them there. */
portable_step plan_transpose(portable_plan *plan, const portable_step *job);

static inline uint64_t divide_up(uint64_t count, uint64_t size)
{
    return (count + size - 1) / size;
}

static inline uint64_t smaller(uint64_t first, uint64_t second)
{
    return first < second ? first : second;
}

static inline uint64_t larger(uint64_t first, uint64_t second)
{
    return first > second ? first : second;
}

static inline uint32_t log2_up(uint64_t count)
{
    return count <= 1 ? 0 : 64 - (uint32_t)__builtin_clzll(count - 1);
}

static inline uint32_t tile_of(portable_constants constants)
{
    return constants.group_size * constants.items;
}

#endif
