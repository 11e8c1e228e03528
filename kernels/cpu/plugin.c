/* The table of CPU kernels, and the choice of vector code for the processor at hand. */
#include "kernels.h"
#include "sort.h"

typedef enum instruction_set { SCALAR, AVX2, AVX512, INSTRUCTION_SETS } instruction_set;

/* NULL where this processor cannot run it. */
static const vector_code *find_code(instruction_set set)
{
#ifdef SORTBENCH_X86_VECTORS
    const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
    const bool has_avx512 =
        __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
    if (set == AVX2 && has_avx2)
        return &avx2_code;
    if (set == AVX512 && has_avx2 && has_avx512)
        return &avx512_code;
#endif
    return set == SCALAR ? &scalar_code : NULL;
}

static sb_status open_widest(sb_call *call, sb_message *message)
{
    (void)message;
    for (instruction_set set = SCALAR; set < INSTRUCTION_SETS; set++)
        if (find_code(set))
            call->device_state = (void *)find_code(set);
    return SB_OK;
}

static sb_status open_named(sb_call *call, sb_message *message)
{
    const instruction_set set = *(const instruction_set *)call->data;
    call->device_state = (void *)find_code(set);
    if (!call->device_state)
        return sb_fail(message, SB_UNSUPPORTED, "this processor has no %s: use cpu/auto",
                       set == AVX2 ? "AVX2" : "AVX-512");
    return SB_OK;
}

static const instruction_set sets[] = {SCALAR, AVX2, AVX512};
static const uint64_t thresholds[] = {FEWEST_COUNTED_ITEMS, LEAF_GOAL, LEAF_ITEMS,
                                      FEWEST_TEAM_ITEMS, 0};

#define RADIX_KERNEL                                                                               \
    SB_TABLE(sb_kernel), .backend = "cpu", .thresholds = thresholds,                               \
                         .scratch_bytes = cpu_auto_scratch_bytes, .enqueue = cpu_auto_enqueue

static const sb_kernel tables[] = {
    {RADIX_KERNEL, .name = "auto", .open = open_widest,
     .description = "Threaded radix sort and one-read top-k, with the widest vectors at hand"},
    {RADIX_KERNEL, .name = "scalar", .open = open_named, .data = &sets[SCALAR],
     .description = "cpu/auto in plain C"},
    {RADIX_KERNEL, .name = "avx2", .open = open_named, .data = &sets[AVX2],
     .description = "cpu/auto with AVX2"},
    {RADIX_KERNEL, .name = "avx512", .open = open_named, .data = &sets[AVX512],
     .description = "cpu/auto with AVX-512"},
};

const sb_plugin *sortbench_plugin(void)
{
    static const sb_kernel *const kernels[] = {
        &tables[0], &tables[1], &tables[2], &tables[3], &cpu_reference_kernel, NULL};
    static const sb_plugin plugin = {SB_TABLE(sb_plugin), .kernels = kernels};
    return &plugin;
}
