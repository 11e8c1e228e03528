#version 460
// The words of the portable kernels' dialect, in GLSL. kernels/opencl/dialect.cl has the same.
//
// Memory is reached by device address, which no limit on a binding's size or alignment applies to.

#extension GL_EXT_buffer_reference : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_shader_explicit_arithmetic_types_int16 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require

#define u16 uint16_t
#define u32 uint
#define u64 uint64_t
#define f32 float
#define Address uint64_t
#define STRUCT(name) struct name
#define CONSTANT(name, value) const u32 name = (value) // can size an array parameter
#define FUNCTION
#define OUT out
#define INOUT inout
#define FOR_UNROLLED [[unroll]] for
#define FOR_FEW [[dont_unroll]] for

// In the order of portable_constants.
layout(constant_id = 0) const u32 FIXED_KEY_BYTES = 4u;
layout(constant_id = 1) const u32 GROUP_SIZE = 256u;
layout(constant_id = 2) const u32 ITEMS = 8u;
layout(constant_id = 3) const u32 CAPACITY = 1024u;
layout(constant_id = 4) const u32 METHOD = 0u;
layout(constant_id = 5) const u32 LANES = 32u;
layout(local_size_x_id = 6) in;
layout(constant_id = 7) const bool MASKS_LOADS = false;

#include "arguments.h"

// See push_constants in api.c. main() unpacks the pass.
layout(push_constant) uniform Launch
{
    Address buffers[BUFFER_COUNT];
    u64 pushed_flip;
    u32 pushed_words[12];
    u32 pushed_infinity;
    u32 pushed_fields;
    OWN_ARGUMENTS arguments;
};
Pass pass;
#define HIDDEN_ZERO (pushed_fields >> 31)

// GLSL has globals, so a group needs to carry nothing.
#define Group u32
#define DECLARE_ON_CHIP shared OnChip on_chip;
#define GROUP (pass.first_group + gl_WorkGroupID.x)
#define LAUNCHED_GROUPS gl_NumWorkGroups.x
u32 own_thread;
#define THREAD own_thread
#define renew_thread() renew(own_thread)

#define POINTER(Name, type, bytes)                                                                 \
    layout(buffer_reference, std430, buffer_reference_align = bytes) buffer Name                   \
    {                                                                                              \
        type value;                                                                                \
    }
POINTER(Pointer8, uint8_t, 1);
POINTER(Pointer16, uint16_t, 2);
POINTER(Pointer32, u32, 4);
POINTER(Pointer64, u64, 8);

// Newer lavapipes carry out a load whose address is the same in all lanes even in a branch that no
// lane takes, where the address may be anything. They mask other loads, so this adds a zero that
// seems to differ from lane to lane.
#define masked(address) ((address) + (MASKS_LOADS ? gl_SubgroupInvocationID & HIDDEN_ZERO : 0u))

#define load_u8(address) u32(Pointer8(masked(address)).value)
#define load_u16(address) u32(Pointer16(masked(address)).value)
#define load_u32(address) Pointer32(masked(address)).value
#define load_u64(address) Pointer64(masked(address)).value
#define store_u8(address, word) Pointer8(address).value = uint8_t(word)
#define store_u16(address, word) Pointer16(address).value = uint16_t(word)
#define store_u32(address, word) Pointer32(address).value = (word)
#define store_u64(address, word) Pointer64(address).value = (word)
#define add_in_memory(address, word) atomicAdd(Pointer32(address).value, word)
#define raise_in_memory(address, word) atomicMax(Pointer32(address).value, word)

#define add_on_chip atomicAdd
#define raise_on_chip atomicMax
#define join_on_chip atomicOr
#define group_barrier barrier
#define upper_product(first, second) u32(u64(first) * (second) >> 32)
#define count_bits(word) u32(bitCount(word))
#define bit_length(word) u32(findMSB(word) + 1)

void memory_barrier()
{
    controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup,
                   gl_StorageSemanticsShared | gl_StorageSemanticsBuffer,
                   gl_SemanticsAcquireRelease);
}

#define HAS_SUBGROUPS 1
#define Lanes uvec4
#define subgroup_inclusive_sum subgroupInclusiveAdd
#define subgroup_sum subgroupAdd
#define subgroup_max subgroupMax
#define subgroup_or subgroupOr
#define subgroup_shuffle subgroupShuffle
#define subgroup_any(vote) (subgroupBallot(vote) != uvec4(0u))

void subgroup_barrier()
{
    controlBarrier(gl_ScopeSubgroup, gl_ScopeSubgroup, gl_StorageSemanticsShared,
                   gl_SemanticsAcquireRelease);
}

// Bits beyond the subgroup may be set.
Lanes lanes_that_agree(u32 word, u32 bit)
{
    const bool vote = (word & bit) != 0u;
    return subgroupBallot(vote) ^ (vote ? 0u : ~0u);
}

u32 count_lanes_before(Lanes lanes)
{
    if (LANES <= 32u)
        return count_bits(lanes.x & gl_SubgroupLtMask.x);
    return subgroupBallotExclusiveBitCount(lanes);
}

u32 last_lane_of(Lanes lanes)
{
    if (LANES <= 32u)
        return u32(findMSB(lanes.x & ~0u >> (32u - min(LANES, 32u))));
    return subgroupBallotFindMSB(lanes);
}

bool is_last_lane_of(Lanes lanes)
{
    if (LANES <= 32u)
        return (lanes.x & gl_SubgroupGtMask.x & ~0u >> (32u - min(LANES, 32u))) == 0u;
    return subgroupBallotFindMSB(lanes) == gl_SubgroupInvocationID;
}
