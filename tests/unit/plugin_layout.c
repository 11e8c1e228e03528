/* Built plugins depend on these offsets and values. Lines may be added here, and never changed. */
#include "unit.h"

#include <sortbench/plugin.h>

#define AT(type, field, offset) assert_int_equal(offsetof(type, field), offset)

TEST(sb_message_keeps_its_layout)
{
    AT(sb_message, text, 0);
    assert_int_equal(sizeof(sb_message), 4096);
}

TEST(sb_problem_keeps_its_layout)
{
    AT(sb_problem, version, 0);
    AT(sb_problem, size, 4);
    AT(sb_problem, op, 8);
    AT(sb_problem, dtype, 12);
    AT(sb_problem, key_kind, 16);
    AT(sb_problem, key_bytes, 20);
    AT(sb_problem, key_infinity, 24);
    AT(sb_problem, payload_bytes, 32);
    AT(sb_problem, index_bytes, 36);
    AT(sb_problem, descending, 40);
    AT(sb_problem, sorted, 44);
    AT(sb_problem, ragged, 48);
    AT(sb_problem, threads, 52);
    AT(sb_problem, rows, 56);
    AT(sb_problem, n, 64);
    AT(sb_problem, inner, 72);
    AT(sb_problem, k, 80);
    AT(sb_problem, items, 88);
    AT(sb_problem, output_items, 96);
    AT(sb_problem, stride, 104);
    AT(sb_problem, out_stride, 112);
    AT(sb_problem, has_lengths, 120);
    AT(sb_problem, has_starts, 124);
    AT(sb_problem, indices_only, 128);
    AT(sb_problem, in_index_order, 132);
    AT(sb_problem, begin_bit, 136);
    AT(sb_problem, end_bit, 140);
}

TEST(sb_traits_keeps_its_layout)
{
    AT(sb_traits, nan_rule, 0);
    AT(sb_traits, zero_rule, 4);
    AT(sb_traits, tie_rule, 8);
    AT(sb_traits, flags, 12);
    AT(sb_traits, alignment, 16);
    AT(sb_traits, reserved, 20);
    assert_int_equal(sizeof(sb_traits), 32);
}

TEST(sb_buffer_keeps_its_layout)
{
    AT(sb_buffer, data, 0);
    AT(sb_buffer, handle, 8);
    AT(sb_buffer, offset, 16);
    AT(sb_buffer, bytes, 24);
    assert_int_equal(sizeof(sb_buffer), 32);
}

TEST(sb_device_info_keeps_its_layout)
{
    AT(sb_device_info, version, 0);
    AT(sb_device_info, size, 4);
    AT(sb_device_info, name, 8);
    AT(sb_device_info, driver, 264);
    AT(sb_device_info, kind, 520);
    AT(sb_device_info, flags, 524);
    AT(sb_device_info, compute_units, 528);
    AT(sb_device_info, subgroup_sizes, 532);
    AT(sb_device_info, memory_bytes, 536);
    AT(sb_device_info, largest_allocation, 544);
    AT(sb_device_info, cache_bytes, 552);
}

TEST(sb_device_options_keeps_its_layout)
{
    AT(sb_device_options, version, 0);
    AT(sb_device_options, size, 4);
    AT(sb_device_options, index, 8);
    AT(sb_device_options, subgroup_size, 12);
    AT(sb_device_options, cache_directory, 16);
}

TEST(sb_cuda_handles_keeps_its_layout)
{
    AT(sb_cuda_handles, version, 0);
    AT(sb_cuda_handles, size, 4);
    AT(sb_cuda_handles, stream, 8);
    AT(sb_cuda_handles, ordinal, 16);
}

TEST(sb_vulkan_handles_keeps_its_layout)
{
    AT(sb_vulkan_handles, version, 0);
    AT(sb_vulkan_handles, size, 4);
    AT(sb_vulkan_handles, instance, 8);
    AT(sb_vulkan_handles, physical_device, 16);
    AT(sb_vulkan_handles, device, 24);
    AT(sb_vulkan_handles, command_buffer, 32);
    AT(sb_vulkan_handles, pipeline_cache, 40);
    AT(sb_vulkan_handles, queue_family, 48);
    AT(sb_vulkan_handles, subgroup_size, 52);
}

TEST(sb_opencl_handles_keeps_its_layout)
{
    AT(sb_opencl_handles, version, 0);
    AT(sb_opencl_handles, size, 4);
    AT(sb_opencl_handles, platform, 8);
    AT(sb_opencl_handles, device, 16);
    AT(sb_opencl_handles, context, 24);
    AT(sb_opencl_handles, queue, 32);
    AT(sb_opencl_handles, cache_directory, 40);
    AT(sb_opencl_handles, subgroup_size, 48);
}

TEST(sb_call_keeps_its_layout)
{
    AT(sb_call, version, 0);
    AT(sb_call, size, 4);
    AT(sb_call, data, 8);
    AT(sb_call, native, 16);
    AT(sb_call, device, 24);
    AT(sb_call, problem, 32);
    AT(sb_call, device_state, 40);
    AT(sb_call, case_state, 48);
    AT(sb_call, traits, 56);
    AT(sb_call, keys, 88);
    AT(sb_call, payload, 120);
    AT(sb_call, offsets, 152);
    AT(sb_call, out_keys, 184);
    AT(sb_call, out_payload, 216);
    AT(sb_call, out_indices, 248);
    AT(sb_call, scratch, 280);
    AT(sb_call, lengths, 312);
    AT(sb_call, starts, 344);
    AT(sb_call, parameters, 376);
    AT(sb_call, workspace, 384);
}

TEST(sb_kernel_keeps_its_layout)
{
    AT(sb_kernel, version, 0);
    AT(sb_kernel, size, 4);
    AT(sb_kernel, backend, 8);
    AT(sb_kernel, name, 16);
    AT(sb_kernel, description, 24);
    AT(sb_kernel, library, 32);
    AT(sb_kernel, flags, 40);
    AT(sb_kernel, traits, 48);
    AT(sb_kernel, thresholds, 80);
    AT(sb_kernel, data, 88);
    AT(sb_kernel, open, 96);
    AT(sb_kernel, supports, 104);
    AT(sb_kernel, scratch_bytes, 112);
    AT(sb_kernel, prepare, 120);
    AT(sb_kernel, enqueue, 128);
    AT(sb_kernel, release, 136);
    AT(sb_kernel, close, 144);
    AT(sb_kernel, capabilities, 152);
    AT(sb_kernel, device_thresholds, 160);
    AT(sb_kernel, parameters, 168);
    AT(sb_kernel, workspace_bytes, 176);
}

TEST(sb_work_keeps_its_layout)
{
    AT(sb_work, version, 0);
    AT(sb_work, size, 4);
    AT(sb_work, context, 8);
    AT(sb_work, set_up, 16);
    AT(sb_work, enqueue, 24);
    AT(sb_work, flags, 32);
    AT(sb_work, blocker_expired, 36);
    AT(sb_work, nanoseconds, 40);
}

TEST(sb_backend_keeps_its_layout)
{
    AT(sb_backend, version, 0);
    AT(sb_backend, size, 4);
    AT(sb_backend, name, 8);
    AT(sb_backend, description, 16);
    AT(sb_backend, count_devices, 24);
    AT(sb_backend, describe_device, 32);
    AT(sb_backend, open, 40);
    AT(sb_backend, close, 48);
    AT(sb_backend, native, 56);
    AT(sb_backend, allocate, 64);
    AT(sb_backend, release, 72);
    AT(sb_backend, upload, 80);
    AT(sb_backend, download, 88);
    AT(sb_backend, copy, 96);
    AT(sb_backend, fill, 104);
    AT(sb_backend, read, 112);
    AT(sb_backend, flush_cache, 120);
    AT(sb_backend, time, 128);
    AT(sb_backend, throttling, 136);
    AT(sb_backend, allocate_guarded, 144);
    AT(sb_backend, release_guarded, 152);
    AT(sb_backend, protect, 160);
    AT(sb_backend, capture, 168);
    AT(sb_backend, replay, 176);
    AT(sb_backend, drop_capture, 184);
}

TEST(sb_plugin_keeps_its_layout)
{
    AT(sb_plugin, version, 0);
    AT(sb_plugin, size, 4);
    AT(sb_plugin, kernels, 8);
    AT(sb_plugin, backends, 16);
}

#define ENDS_WITH(type, field)                                                                     \
    assert_int_equal(offsetof(type, field) + sizeof(__typeof__(((type *)0)->field)), sizeof(type))

/* Unlike the rest, these lines follow the tables as they grow. */
TEST(no_table_ends_in_padding)
{
    ENDS_WITH(sb_problem, end_bit);
    ENDS_WITH(sb_device_info, cache_bytes);
    ENDS_WITH(sb_device_options, cache_directory);
    ENDS_WITH(sb_cuda_handles, reserved);
    ENDS_WITH(sb_vulkan_handles, subgroup_size);
    ENDS_WITH(sb_opencl_handles, reserved);
    ENDS_WITH(sb_call, workspace);
    ENDS_WITH(sb_kernel, workspace_bytes);
    ENDS_WITH(sb_work, nanoseconds);
    ENDS_WITH(sb_backend, drop_capture);
    ENDS_WITH(sb_plugin, backends);
}

TEST(constants_keep_their_values)
{
    assert_int_equal(SB_OK, 0);
    assert_int_equal(SB_UNSUPPORTED, 1);
    assert_int_equal(SB_OUT_OF_MEMORY, 2);
    assert_int_equal(SB_ERROR, 3);
    assert_int_equal(SB_DEVICE_LOST, 4);
    assert_int_equal(SB_OP_SORT, 0);
    assert_int_equal(SB_OP_PAIRS, 1);
    assert_int_equal(SB_OP_ARGSORT, 2);
    assert_int_equal(SB_OP_TOPK, 3);
    assert_int_equal(SB_U8, 0);
    assert_int_equal(SB_I8, 1);
    assert_int_equal(SB_U16, 2);
    assert_int_equal(SB_I16, 3);
    assert_int_equal(SB_U32, 4);
    assert_int_equal(SB_I32, 5);
    assert_int_equal(SB_U64, 6);
    assert_int_equal(SB_I64, 7);
    assert_int_equal(SB_F16, 8);
    assert_int_equal(SB_BF16, 9);
    assert_int_equal(SB_F32, 10);
    assert_int_equal(SB_F64, 11);
    assert_int_equal(SB_KEY_UNSIGNED, 0);
    assert_int_equal(SB_KEY_SIGNED, 1);
    assert_int_equal(SB_KEY_FLOAT, 2);
    assert_int_equal(SB_NAN_LARGEST, 0);
    assert_int_equal(SB_NAN_SMALLEST, 1);
    assert_int_equal(SB_NAN_LAST, 2);
    assert_int_equal(SB_NAN_BY_BITS, 3);
    assert_int_equal(SB_NAN_UNDEFINED, 4);
    assert_int_equal(SB_ZEROS_EQUAL, 0);
    assert_int_equal(SB_ZEROS_SIGNED, 1);
    assert_int_equal(SB_TIES_STABLE, 0);
    assert_int_equal(SB_TIES_ANY, 1);
    assert_int_equal(SB_IN_PLACE, 1);
    assert_int_equal(SB_OVERWRITES_INPUT, 2);
    assert_int_equal(SB_SYNCHRONISES, 4);
    assert_int_equal(SB_LAUNCHES_OFTEN, 8);
    assert_int_equal(SB_TOPK_UNSORTED, 16);
    assert_int_equal(SB_ONE_THREAD, 32);
    assert_int_equal(SB_DEVICE_CPU, 0);
    assert_int_equal(SB_DEVICE_GPU, 1);
    assert_int_equal(SB_DEVICE_INTEGRATED, 2);
    assert_int_equal(SB_DEVICE_SOFTWARE, 3);
    assert_int_equal(SB_DEVICE_HOST_POINTERS, 1);
    assert_int_equal(SB_DEVICE_GUARD_PAGES, 2);
    assert_int_equal(SB_KERNEL_PEER, 1);
    assert_int_equal(SB_WORK_USE_BLOCKER, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sb_message_keeps_its_layout),
        cmocka_unit_test(sb_problem_keeps_its_layout),
        cmocka_unit_test(sb_traits_keeps_its_layout),
        cmocka_unit_test(sb_buffer_keeps_its_layout),
        cmocka_unit_test(sb_device_info_keeps_its_layout),
        cmocka_unit_test(sb_device_options_keeps_its_layout),
        cmocka_unit_test(sb_cuda_handles_keeps_its_layout),
        cmocka_unit_test(sb_vulkan_handles_keeps_its_layout),
        cmocka_unit_test(sb_opencl_handles_keeps_its_layout),
        cmocka_unit_test(sb_call_keeps_its_layout),
        cmocka_unit_test(sb_kernel_keeps_its_layout),
        cmocka_unit_test(sb_work_keeps_its_layout),
        cmocka_unit_test(sb_backend_keeps_its_layout),
        cmocka_unit_test(sb_plugin_keeps_its_layout),
        cmocka_unit_test(no_table_ends_in_padding),
        cmocka_unit_test(constants_keep_their_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
