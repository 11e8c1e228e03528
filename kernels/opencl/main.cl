// Follows each portable kernel. A buffer is an allocation and a byte offset, since sub-buffers
// cannot start at every element.
//
// What dense calls read of the arguments comes first, since each cache line of them costs time.

STRUCT(ByteOffsets)
{
    u64 of[STARTS];
};

// NVIDIA's compiler ignores a limit on registers if it is told the group's size.
#ifndef LIMITS_REGISTERS
__attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))
#endif
#ifdef INTEL_SUBGROUPS
__attribute__((intel_reqd_sub_group_size(LANES)))
#endif
kernel void
run_pass(Address source_keys, Address source_values, Address target_keys, Address target_values,
         Address offsets, Address table, ByteOffsets starts, OWN_ARGUMENTS own, Pass rows,
         Address window_starts, u64 first_start)
{
    local OnChip memory __attribute__((aligned(16))); // which allows wide loads
    GroupState group;
    group.addresses[SOURCE_KEYS] = source_keys + starts.of[SOURCE_KEYS];
    group.addresses[SOURCE_VALUES] = source_values + starts.of[SOURCE_VALUES];
    group.addresses[TARGET_KEYS] = target_keys + starts.of[TARGET_KEYS];
    group.addresses[TARGET_VALUES] = target_values + starts.of[TARGET_VALUES];
    group.addresses[OFFSETS] = offsets + starts.of[OFFSETS];
    group.addresses[STARTS] = window_starts + first_start;
    group.addresses[TABLE] = table + starts.of[TABLE];
    group.rows = rows;
    group.own = own;
    group.memory = &memory;
#ifdef INTEL_SUBGROUPS
    group.thread = get_sub_group_id() * LANES + get_sub_group_local_id();
#elif INLINES
    group.thread = u32(get_local_id(0));
#endif
    run(&group);
}
