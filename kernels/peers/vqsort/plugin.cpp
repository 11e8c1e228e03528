// Highway's vectorised quicksort: bare keys, in place, on one thread.
#include "kernels/peers/host_peer.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <array>

namespace sortbench {
namespace {

// It holds a buffer, which is allocated outside the time.
const hwy::Sorter &shared_sorter()
{
    static const hwy::Sorter sorter;
    return sorter;
}

sb_status supports(sb_call *call, sb_message *message)
{
    const sb_problem &problem = *call->problem;
    if (problem.op != SB_OP_SORT)
        return sb_fail(message, SB_UNSUPPORTED, "vqsort has no separate payloads or indices");
    if (problem.key_bytes == 1 || !with_native_key(problem.dtype, [](auto) {}))
        return sb_fail(message, SB_UNSUPPORTED, "vqsort takes integers from 16 bits, f32 and f64");
    if (problem.inner > 1)
        return sb_fail(message, SB_UNSUPPORTED,
                       "vqsort sorts contiguous keys, and inner is above 1");
    shared_sorter();
    return SB_OK;
}

template <class Key>
void sort_rows(const sb_call *call)
{
    if constexpr (sizeof(Key) > 1) {
        sort_rows_in_place<Key>(call, [call](Key *first, size_t count) {
            if (call->problem->descending)
                shared_sorter()(first, count, hwy::SortDescending());
            else
                shared_sorter()(first, count, hwy::SortAscending());
        });
    }
}

sb_status enqueue(const sb_call *call, sb_message * /*message*/)
{
    with_native_key(call->problem->dtype, [call](auto key) { sort_rows<decltype(key)>(call); });
    return SB_OK;
}

sb_kernel describe()
{
    sb_kernel kernel = host_peer("vqsort", "Highway's vectorised quicksort, on one thread",
                                 "Highway " HIGHWAY_RELEASE);
    kernel.traits.flags = SB_IN_PLACE;
    kernel.supports = supports;
    kernel.enqueue = enqueue;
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
