// The words of the portable kernels' dialect, in OpenCL C 1.2. kernels/vulkan/dialect.glsl has the
// same. The host defines WIDE_KEYS and the members of portable_constants.

typedef ushort u16;
typedef uint u32;
typedef ulong u64;
typedef float f32;
typedef global uchar *Address;

// Casts are written as calls, as in GLSL.
#define u16(value) ((u16)(value))
#define u32(value) ((u32)(value))
#define u64(value) ((u64)(value))
#define f32(value) ((f32)(value))

#define STRUCT(name)                                                                               \
    typedef struct name name;                                                                      \
    struct name
#define CONSTANT(name, value) enum { name = (value) }
#define FOR_FEW _Pragma("nounroll") for
#define OUT
#define INOUT
#if INLINES
#define FUNCTION static inline __attribute__((always_inline))
#else // PoCL 3.1 miscompiles barriers in branches once the front end has inlined them
#define FUNCTION static __attribute__((noinline))
#endif
#if UNROLLS
#define FOR_UNROLLED _Pragma("unroll") for
#else // which only spares a software device's compiler
#define FOR_UNROLLED FOR_FEW
#endif

#include "arguments.h"

// OpenCL C has no variables outside a kernel, so functions reach them through their `group`.
STRUCT(GroupState)
{
    Address addresses[BUFFER_COUNT];
    Pass rows;
    OWN_ARGUMENTS own;
    local struct OnChip *memory;
    u32 thread;
};
typedef GroupState *Group;
#define buffers (group->addresses)
#define pass (group->rows)
#define arguments (group->own)
#define on_chip (*group->memory)
#define HIDDEN_ZERO (pass.key_bytes >> 4)
#define DECLARE_ON_CHIP
#define GROUP (pass.first_group + u32(get_group_id(0)))
#define LAUNCHED_GROUPS u32(get_num_groups(0))
#if INLINES
#define THREAD (group->thread)
#define renew_thread() renew(THREAD)
#else
#define THREAD u32(get_local_id(0))
#define renew_thread()
#endif

#define load_u8(address) u32(*(address))
#define load_u16(address) u32(*(global ushort *)(address))
#define load_u32(address) (*(global u32 *)(address))
#define load_u64(address) (*(global u64 *)(address))
#define store_u8(address, word) (*(address) = (uchar)(word))
#define store_u16(address, word) (*(global ushort *)(address) = (ushort)(word))
#define store_u32(address, word) (*(global u32 *)(address) = (word))
#define store_u64(address, word) (*(global u64 *)(address) = (word))
#define add_in_memory(address, word) atomic_add((global u32 *)(address), word)
#define raise_in_memory(address, word) atomic_max((global u32 *)(address), word)

#define add_on_chip(place, word) atomic_add(&(place), word)
#define raise_on_chip(place, word) atomic_max(&(place), word)
#define join_on_chip(place, word) atomic_or(&(place), word)
#define group_barrier() barrier(CLK_LOCAL_MEM_FENCE)
#define memory_barrier() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define upper_product mul_hi
#define count_bits popcount
#define bit_length(word) (32u - clz(word))

#if LANES == 1

#define HAS_SUBGROUPS 0
#define subgroup_sum(word) (word)
#define subgroup_max(word) (word)
#define subgroup_or(word) (word)
#define subgroup_any(vote) (vote)

#elif defined INTEL_SUBGROUPS

#define HAS_SUBGROUPS 1
typedef u64 Lanes;
#define subgroup_inclusive_sum sub_group_scan_inclusive_add
#define subgroup_sum sub_group_reduce_add
#define subgroup_max sub_group_reduce_max
#define subgroup_shuffle intel_sub_group_shuffle
#define subgroup_any(vote) (sub_group_any(vote) != 0)
#define subgroup_barrier() sub_group_barrier(CLK_LOCAL_MEM_FENCE)
#define count_lanes_before(lanes) u32(popcount((lanes) & ((u64(1) << THREAD % LANES) - 1u)))
#define last_lane_of(lanes) (63u - u32(clz((lanes) & ~u64(0) >> (64u - LANES))))
#define is_last_lane_of(lanes) (last_lane_of(lanes) == THREAD % LANES)

// Bits beyond the subgroup may be set.
FUNCTION Lanes lanes_that_agree(u32 word, u32 bit)
{
    const bool vote = (word & bit) != 0u;
    return as_ulong(sub_group_ballot(vote).xy) ^ (vote ? u64(0) : ~u64(0));
}

#else // NVIDIA's warps, through inline PTX

#define HAS_SUBGROUPS 1
typedef u32 Lanes;

FUNCTION void subgroup_barrier()
{
    __asm__ volatile("bar.warp.sync 0xffffffff;" ::: "memory");
}

FUNCTION Lanes lanes_that_agree(u32 word, u32 bit)
{
    Lanes lanes;
    __asm__ volatile("{ .reg .pred yes; and.b32 %0, %1, %2; setp.ne.u32 yes, %0, 0;"
                     "vote.sync.ballot.b32 %0, yes, 0xffffffff; @!yes not.b32 %0, %0; }"
                     : "=r"(lanes)
                     : "r"(word), "r"(bit));
    return lanes;
}

FUNCTION bool subgroup_any(bool vote)
{
    u32 lanes;
    __asm__ volatile("{ .reg .pred yes; setp.ne.u32 yes, %1, 0;"
                     "vote.sync.ballot.b32 %0, yes, 0xffffffff; }"
                     : "=r"(lanes)
                     : "r"(u32(vote)));
    return lanes != 0u;
}

FUNCTION u32 count_lanes_before(Lanes lanes)
{
    return popcount(lanes & ((1u << u32(get_local_id(0)) % LANES) - 1u));
}

#define last_lane_of(lanes) (31u - clz(lanes))
#define is_last_lane_of(lanes) (((lanes) & ~1u << u32(get_local_id(0)) % LANES) == 0u)

FUNCTION u32 subgroup_shuffle(u32 word, u32 lane)
{
    __asm__ volatile("shfl.sync.idx.b32 %0, %0, %1, 31, 0xffffffff;" : "+r"(word) : "r"(lane));
    return word;
}

FUNCTION u32 subgroup_inclusive_sum(u32 sum)
{
    FOR_UNROLLED (u32 level = 0u; level < 5u; level++)
        __asm__ volatile("{ .reg .pred inside; .reg .b32 other;"
                         "shfl.sync.up.b32 other|inside, %0, %1, 0, 0xffffffff;"
                         "@inside add.u32 %0, %0, other; }"
                         : "+r"(sum)
                         : "r"(1u << level));
    return sum;
}

FUNCTION u32 from_partner(u32 word, u32 lane_bit)
{
    __asm__ volatile("shfl.sync.bfly.b32 %0, %0, %1, 31, 0xffffffff;" : "+r"(word) : "r"(lane_bit));
    return word;
}

FUNCTION u32 subgroup_sum(u32 sum)
{
    FOR_UNROLLED (u32 level = 0u; level < 5u; level++)
        sum += from_partner(sum, 1u << level);
    return sum;
}

FUNCTION u32 subgroup_max(u32 greatest)
{
    FOR_UNROLLED (u32 level = 0u; level < 5u; level++)
        greatest = max(greatest, from_partner(greatest, 1u << level));
    return greatest;
}

#endif

#if HAS_SUBGROUPS
FUNCTION u32 or_over_lanes(u32 bits, u32 lane)
{
    FOR_UNROLLED (u32 lane_bit = 1u; lane_bit < LANES; lane_bit *= 2u)
        bits |= subgroup_shuffle(bits, lane ^ lane_bit);
    return bits;
}
#define subgroup_or(word) or_over_lanes(word, THREAD % LANES)
#endif
