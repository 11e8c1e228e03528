// The peers raft/select-k and raft/radix. They call the selections behind raft::matrix::select_k,
// whose own sort of the winners is slower than the helpers'.
#include "../rival.h"

#include <raft/core/resource/cuda_stream.hpp>
#include <raft/matrix/detail/select_k.cuh>
#include <rmm/mr/callback_memory_resource.hpp>

namespace sortbench::rivals {
namespace {

namespace selections = raft::matrix::detail::select;
using Algorithm = raft::matrix::SelectAlgo;
using Dense = selections::dense_layout<int32_t>;

constexpr uint64_t kThresholds[] = {2, 32, 198, 256, 1020, 16384, 22061, 0};

// RAFT allocates as it goes. This serves it from the scratch, and its dry run gives the size.
struct Arena {
    uintptr_t start;
    size_t used;
};

void *allocate(size_t bytes, cuda::stream_ref, void *context)
{
    Arena &arena = *static_cast<Arena *>(context);
    const size_t offset = (arena.used + 255) / 256 * 256;
    arena.used = offset + bytes;
    return reinterpret_cast<void *>(arena.start + offset);
}

// It lasts, since RAFT keeps the device's properties in it.
struct Session {
    Arena arena{};
    raft::resources resources;

    Session()
    {
        const auto keep = [](void *, size_t, cuda::stream_ref, void *) {};
        raft::resource::set_workspace_resource(
            resources,
            raft::mr::device_resource{rmm::mr::callback_memory_resource(allocate, keep, &arena)});
    }
};

template <bool kOnlyRadix>
Algorithm algorithm_of(const Selection &selection)
{
    const Algorithm chosen =
        raft::matrix::detail::choose_select_k_algorithm(selection.rows, selection.n, selection.k);
    if (!kOnlyRadix)
        return chosen;
    return chosen == Algorithm::kRadix11bits ? Algorithm::kRadix11bitsExtraPass
                                             : Algorithm::kRadix11bits;
}

template <template <int, bool, class, class> class Queue>
void select_in_warps(const raft::resources &resources, const Selection &selection)
{
    selections::warpsort::select_k_impl<float, int32_t, Queue, Dense>(
        resources, static_cast<const float *>(selection.keys), nullptr, selection.rows, selection.n,
        selection.k, static_cast<float *>(selection.values), selection.indices, false);
}

void select_by_radix(const raft::resources &resources, const Selection &selection,
                     bool fuses_last_filter)
{
    selections::radix::select_k<float, int32_t, 11, 512, Dense>(
        resources, static_cast<const float *>(selection.keys), nullptr, selection.rows, selection.n,
        selection.k, static_cast<float *>(selection.values), selection.indices, false,
        fuses_last_filter, nullptr);
}

// Gives the bytes that it allocated.
size_t run(const Selection &selection, Algorithm algorithm, bool is_dry_run)
{
    static Session session;
    // A dry run's addresses are never used, but must not be null.
    session.arena = {is_dry_run ? 256 : reinterpret_cast<uintptr_t>(selection.scratch), 0};
    raft::resource::set_cuda_stream(session.resources, selection.stream);
    raft::resource::set_dry_run_flag(session.resources, is_dry_run);
    if (algorithm == Algorithm::kWarpImmediate)
        select_in_warps<selections::warpsort::warp_sort_immediate>(session.resources, selection);
    else if (algorithm == Algorithm::kWarpDistributedShm)
        select_in_warps<selections::warpsort::warp_sort_distributed_ext>(session.resources,
                                                                         selection);
    else
        select_by_radix(session.resources, selection, algorithm == Algorithm::kRadix11bits);
    return session.arena.used;
}

template <bool kOnlyRadix>
bool gives_order(const Selection &selection)
{
    const Algorithm algorithm = algorithm_of<kOnlyRadix>(selection);
    return selection.order == Order::kByValue &&
           (algorithm == Algorithm::kWarpImmediate || algorithm == Algorithm::kWarpDistributedShm);
}

template <bool kOnlyRadix>
size_t scratch_bytes(const Selection &selection)
{
    return run(selection, algorithm_of<kOnlyRadix>(selection), true);
}

template <bool kOnlyRadix>
cudaError_t select(const Selection &selection)
{
    run(selection, algorithm_of<kOnlyRadix>(selection), false);
    return cudaGetLastError();
}

const char *refusal(const Selection &selection)
{
    return selection.dtype == SB_F32 ? nullptr : "it is compiled for f32";
}

template <bool kOnlyRadix>
const Rival kSelectK{
    .name = kOnlyRadix ? "raft/radix" : "raft/select-k",
    .description = kOnlyRadix ? "RAFT's radix select, in a form that select_k does not choose"
                              : "The algorithm that RAFT's select_k chooses",
    .library = RIVAL_LIBRARY,
    .traits = weakest_traits(0),
    .thresholds = kThresholds,
    .always_writes_values = true,
    .gives_order = gives_order<kOnlyRadix>,
    .refusal = refusal,
    .scratch_bytes = scratch_bytes<kOnlyRadix>,
    .select = select<kOnlyRadix>,
};

} // namespace
} // namespace sortbench::rivals

const sb_plugin *sortbench_plugin(void)
{
    using namespace sortbench::rivals;
    return plugin_of({&kSelectK<false>, &kSelectK<true>});
}
