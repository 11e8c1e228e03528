// The peers trtllm/warp and trtllm/prefilter. TensorRT-LLM's expert routing selects in device
// functions, so a kernel of ours gives each warp a row, calls them and stores the result.
#include "../rival.h"

#include <cuda_bf16.h>
#include <flashinfer/trtllm/fused_moe/RoutingKernelTopK.cuh>

namespace sortbench::rivals {
namespace {

namespace routing = moe::dev::routing::topk;
namespace groups = cooperative_groups;

constexpr int kWarps = 4;
constexpr int kLongestRow = 512;
constexpr int kMostWinners = 16;
constexpr uint64_t kThresholds[] = {8, 16, 64, 128, 256, 384, 512, 0};

// Their filler must lose to every key, -inf included. This is the NaN with the lowest bits.
template <class Key>
__device__ Key filler()
{
    if constexpr (sizeof(Key) == 4)
        return __uint_as_float(0xffffffff);
    else
        return __ushort_as_bfloat16(0xffff);
}

template <class Key, int kKeysPerLane, int kWinners, bool kPrefilters>
__global__ void __launch_bounds__(32 * kWarps) route(const Selection selection)
{
    using Packed = typename routing::TopKRedType<Key>::TypeCmp;
    __shared__ Packed candidates[kWarps][routing::PrefilterTopKMaxCandidates];
    const auto warp = groups::tiled_partition<32>(groups::this_thread_block());
    const int lane = threadIdx.x % 32;
    const int row = blockIdx.x * kWarps + threadIdx.x / 32;
    if (row >= selection.rows)
        return;

    const Key *row_keys = static_cast<const Key *>(selection.keys) + row * selection.stride;
    Key keys[kKeysPerLane];
    int32_t indices[kKeysPerLane];
#pragma unroll
    for (int slot = 0; slot < kKeysPerLane; slot++) {
        indices[slot] = 32 * slot + lane;
        keys[slot] = indices[slot] < selection.n ? row_keys[indices[slot]] : filler<Key>();
    }

    Key winner;
    int32_t winner_index;
    if (!kPrefilters || !routing::reduceTopKPrefilteredForLane(warp, winner, winner_index, keys,
                                                               indices, filler<Key>(), selection.k,
                                                               candidates[threadIdx.x / 32]))
        routing::reduceTopKForLane<kWinners>(warp, winner, winner_index, keys, indices,
                                             filler<Key>(), lane);
    if (lane >= selection.k)
        return;
    selection.indices[row * selection.out_stride + lane] = winner_index;
    if (selection.writes_values)
        static_cast<Key *>(selection.values)[row * selection.out_stride + lane] = winner;
}

using Kernel = void (*)(Selection);

// The first of these counts of winners that is at least k.
template <class Key, int kKeysPerLane, bool kPrefilters, int... kWinners>
Kernel kernel_for_k(int k)
{
    Kernel kernel = nullptr;
    ((kernel = !kernel && k <= kWinners ? route<Key, kKeysPerLane, kWinners, kPrefilters> : kernel),
     ...);
    return kernel;
}

template <class Key, int kKeysPerLane, bool kPrefilters>
Kernel kernel_for_width(int k)
{
    if constexpr (kPrefilters)
        return kernel_for_k<Key, kKeysPerLane, true, 8, kMostWinners>(k);
    else
        return kernel_for_k<Key, kKeysPerLane, false, 1, 2, 4, 6, 8, 12, kMostWinners>(k);
}

template <class Key, bool kPrefilters>
Kernel kernel_for(int n, int k)
{
    return n <= 64    ? kernel_for_width<Key, 2, kPrefilters>(k)
           : n <= 128 ? kernel_for_width<Key, 4, kPrefilters>(k)
           : n <= 256 ? kernel_for_width<Key, 8, kPrefilters>(k)
           : n <= 384 ? kernel_for_width<Key, 12, kPrefilters>(k)
                      : kernel_for_width<Key, kLongestRow / 32, kPrefilters>(k);
}

template <bool kPrefilters>
cudaError_t select(const Selection &selection)
{
    const Kernel kernel = selection.dtype == SB_F32
                              ? kernel_for<float, kPrefilters>(selection.n, selection.k)
                              : kernel_for<nv_bfloat16, kPrefilters>(selection.n, selection.k);
    kernel<<<(selection.rows - 1) / kWarps + 1, 32 * kWarps, 0, selection.stream>>>(selection);
    return cudaGetLastError();
}

const char *refusal(const Selection &selection)
{
    return selection.n > kLongestRow || selection.k > kMostWinners
               ? "it is compiled for n up to 512 and k up to 16"
               : nullptr;
}

bool gives_order(const Selection &selection)
{
    return selection.order == Order::kByValue;
}

template <bool kPrefilters>
const Rival kRouting{
    .name = kPrefilters ? "trtllm/prefilter" : "trtllm/warp",
    .description = kPrefilters ? "TensorRT-LLM's routing, which ranks the keys above a bound"
                               : "TensorRT-LLM's routing, by k reductions over a warp",
    .library = RIVAL_LIBRARY,
    .traits = {SB_NAN_UNDEFINED, SB_ZEROS_SIGNED, SB_TIES_STABLE, SB_CAPTURABLE},
    .capabilities = SB_TAKES_STRIDE | SB_TAKES_OUT_STRIDE,
    .thresholds = kThresholds,
    .gives_order = gives_order,
    .refusal = refusal,
    .select = select<kPrefilters>,
};

} // namespace
} // namespace sortbench::rivals

const sb_plugin *sortbench_plugin(void)
{
    using namespace sortbench::rivals;
    return plugin_of({&kRouting<false>, &kRouting<true>});
}
