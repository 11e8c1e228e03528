// Boost.Compute's sort and sort_by_key: one array, in place, on the backend's queue and buffers.
// The library compiles its programs in a case's first launch, which is the warm-up, and keeps them.
#include <sortbench/plugin.h>

#include <boost/compute/algorithm/sort.hpp>
#include <boost/compute/algorithm/sort_by_key.hpp>

#include <array>
#include <limits>

namespace sortbench {
namespace {

namespace compute = boost::compute;

// On a GPU, longer arrays get a radix sort. All else is sorted by comparing with `<`.
constexpr uint64_t kMostComparedKeys = 32;
constexpr uint64_t kMostComparedPairs = 31;

// Its kernels index with 32-bit integers, some of them signed.
constexpr uint64_t kMostKeys = std::numeric_limits<int32_t>::max();

const sb_opencl_handles &handles_of(const sb_call *call)
{
    return *static_cast<const sb_opencl_handles *>(call->native);
}

template <class Element>
compute::buffer_iterator<Element> start_of(const sb_buffer &range)
{
    return {compute::buffer(static_cast<cl_mem>(range.handle)), range.offset / sizeof(Element)};
}

template <class Key, class Compare>
void sort_by(const sb_call *call, Compare compare)
{
    compute::command_queue queue(static_cast<cl_command_queue>(handles_of(call).queue));
    const auto first = start_of<Key>(call->out_keys);
    const auto last = first + static_cast<ptrdiff_t>(call->problem->n);
    if (call->problem->op == SB_OP_SORT)
        compute::sort(first, last, compare, queue);
    else if (call->problem->payload_bytes == sizeof(cl_uint))
        compute::sort_by_key(first, last, start_of<cl_uint>(call->out_payload), compare, queue);
    else
        compute::sort_by_key(first, last, start_of<cl_ulong>(call->out_payload), compare, queue);
}

template <class Key>
void sort_as(const sb_call *call)
{
    if (call->problem->descending)
        sort_by<Key>(call, compute::greater<Key>());
    else
        sort_by<Key>(call, compute::less<Key>());
}

using Sort = void (*)(const sb_call *);

// Each dtype takes seconds to compile.
Sort sort_for(sb_dtype dtype)
{
    switch (dtype) {
    case SB_U32:
        return sort_as<cl_uint>;
    case SB_U64:
        return sort_as<cl_ulong>;
    case SB_F32:
        return sort_as<cl_float>;
    default:
        return nullptr;
    }
}

bool uses_radix_sort(const sb_call *call)
{
    const bool is_gpu =
        call->device->kind == SB_DEVICE_GPU || call->device->kind == SB_DEVICE_INTEGRATED;
    return is_gpu && call->problem->n >
                         (call->problem->op == SB_OP_SORT ? kMostComparedKeys : kMostComparedPairs);
}

sb_status supports(sb_call *call, sb_message *message)
{
    const sb_problem &problem = *call->problem;
    if (problem.op != SB_OP_SORT && problem.op != SB_OP_PAIRS)
        return sb_fail(message, SB_UNSUPPORTED, "Boost.Compute has no argsort or top-k");
    if (problem.ragged || problem.rows != 1 || problem.inner != 1)
        return sb_fail(message, SB_UNSUPPORTED, "Boost.Compute sorts one contiguous array");
    if (!sort_for(problem.dtype))
        return sb_fail(message, SB_UNSUPPORTED, "Boost.Compute is built for u32, u64 and f32");
    if (problem.n > kMostKeys)
        return sb_fail(message, SB_UNSUPPORTED, "Boost.Compute takes up to 2^31 - 1 keys");
    if (!uses_radix_sort(call))
        return SB_OK;
    if (problem.descending && problem.key_kind == SB_KEY_FLOAT)
        return sb_fail(message, SB_UNSUPPORTED,
                       "Boost.Compute's descending radix sort ties each zero with a subnormal");
    call->traits.nan_rule = SB_NAN_BY_BITS;
    call->traits.zero_rule = SB_ZEROS_SIGNED;
    return SB_OK;
}

sb_status enqueue(const sb_call *call, sb_message *message)
{
    try {
        if (call->problem->n > 1)
            sort_for(call->problem->dtype)(call);
        return SB_OK;
    } catch (const compute::opencl_error &error) {
        const bool is_full = error.error_code() == CL_MEM_OBJECT_ALLOCATION_FAILURE ||
                             error.error_code() == CL_OUT_OF_HOST_MEMORY;
        return sb_fail(message, is_full ? SB_OUT_OF_MEMORY : SB_ERROR, "Boost.Compute: %s",
                       error.what());
    } catch (const std::exception &error) {
        return sb_fail(message, SB_ERROR, "Boost.Compute: %s", error.what());
    }
}

// The library's cache is global, and would keep the context alive.
void release_programs(sb_call *call)
{
    const compute::context context(static_cast<cl_context>(handles_of(call).context));
    compute::program_cache::get_global_cache(context)->clear();
}

sb_kernel describe()
{
    static const std::array<uint64_t, 2> thresholds = {kMostComparedKeys, 0};
    sb_kernel kernel{SB_PLUGIN_VERSION,
                     sizeof(sb_kernel),
                     "opencl",
                     "boost-compute",
                     "Boost.Compute's sort and sort_by_key",
                     "Boost " BOOST_RELEASE};
    kernel.flags = SB_KERNEL_PEER;
    kernel.traits.nan_rule = SB_NAN_UNDEFINED;
    kernel.traits.tie_rule = SB_TIES_ANY;
    // Each call allocates and frees buffers, which may wait for the device.
    kernel.traits.flags = SB_IN_PLACE | SB_SYNCHRONISES;
    kernel.thresholds = thresholds.data();
    kernel.supports = supports;
    kernel.enqueue = enqueue;
    kernel.close = release_programs;
    return kernel;
}

} // namespace
} // namespace sortbench

const sb_plugin *sortbench_plugin()
{
    static const sb_kernel kernel = sortbench::describe();
    static const std::array<const sb_kernel *, 2> kernels = {&kernel, nullptr};
    static const sb_plugin plugin{SB_PLUGIN_VERSION, sizeof(sb_plugin), kernels.data(), nullptr};
    return &plugin;
}
