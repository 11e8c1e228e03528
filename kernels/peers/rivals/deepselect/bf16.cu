// The tunings, and the choice among them, are those that SGLang gives DeepSelect.
#include "arguments.cuh"

#include <cuda_kernels/v3/topk_select.cuh>
#include <cuda_kernels/v3_cluster/topk_select.cuh>

namespace sortbench::rivals::deepselect {
namespace {

__global__ void occupy_multiprocessor()
{
}

// How many clusters run at once, with one block on each multiprocessor.
int resident_clusters(unsigned size)
{
    cudaLaunchAttribute cluster{cudaLaunchAttributeClusterDimension};
    cluster.val.clusterDim = {size, 1, 1};
    const cudaLaunchConfig_t launch{size, 512, size_t(most_shared_bytes()), nullptr, &cluster, 1};
    int count = 0;
    KU_CUDA_CHECK(cudaFuncSetAttribute(
        occupy_multiprocessor, cudaFuncAttributeMaxDynamicSharedMemorySize, most_shared_bytes()));
    KU_CUDA_CHECK(cudaFuncSetAttribute(occupy_multiprocessor,
                                       cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
    KU_CUDA_CHECK(cudaOccupancyMaxActiveClusters(&count, occupy_multiprocessor, &launch));
    return count;
}

// False if the rows would need too many waves of such clusters, or are too long for them.
template <class Form, uint32_t kSize>
bool select_in_clusters(const Selection &selection, Waves allowed = Waves::kOne)
{
    using Config = typename Form::template Tuned<1024, 512, 1, 4096, 5, kSize>;
    using Kernel = topk_select_bf16_cluster::TopkSelectKernelBF16Cluster<Config>;
    static const int most_rows = resident_clusters(kSize);
    const uint32_t slice = (selection.n + kSize - 1) / kSize;
    if ((selection.rows > most_rows && allowed == Waves::kOne) ||
        (Config::sorted_index && slice + 63 > Kernel::SORTED_MAX_SLICE))
        return false;
    topk_select_bf16_cluster::run_topk_select_kernel<Config>(arguments_of(selection));
    return true;
}

template <class Form, uint32_t kMostWinners, uint32_t kThreads, uint32_t kBlocks,
          uint32_t kMostCandidates, uint32_t kBuffers>
void select_in_blocks(const Selection &selection)
{
    using Config =
        typename Form::template Tuned<kMostWinners, kThreads, kBlocks, kMostCandidates, kBuffers>;
    topk_select_bf16_normal::run_topk_select_kernel<Config>(arguments_of(selection));
}

int waves(const Selection &selection, int blocks_per_multiprocessor)
{
    return (selection.rows - 1) / (selection.multiprocessors * blocks_per_multiprocessor) + 1;
}

template <Order kOrder, bool kWritesValues>
void select_as(const Selection &selection, Waves allowed)
{
    using As = Form<nv_bfloat16, kOrder, kWritesValues>;
    if (selection.k > kMostClusteredWinners)
        return select_in_blocks<As, 4096, 512, 1, 4096, 3>(selection);
    if (selection.n > kLongestUnclusteredRow &&
        (select_in_clusters<As, 16>(selection) || select_in_clusters<As, 8>(selection) ||
         select_in_clusters<As, 4>(selection) || select_in_clusters<As, 3>(selection) ||
         select_in_clusters<As, 2>(selection, allowed)))
        return;
    const bool is_one_wave = waves(selection, 1) == 1;
    if (selection.k > 512)
        return is_one_wave ? select_in_blocks<As, 1024, 512, 1, 4096, 5>(selection)
                           : select_in_blocks<As, 1024, 256, 2, 4096, 3>(selection);
    if (is_one_wave)
        return select_in_blocks<As, 512, 512, 1, 4096, 5>(selection);
    if constexpr (kOrder == Order::kAny) {
        if (waves(selection, 3) < waves(selection, 2))
            return select_in_blocks<As, 512, 256, 3, 2048, 2>(selection);
    }
    select_in_blocks<As, 512, 256, 2, 4096, 4>(selection);
}

} // namespace

void select_bf16(const Selection &selection, Waves allowed)
{
    if (selection.order == Order::kByIndex)
        select_as<Order::kByIndex, false>(selection, allowed);
    else if (selection.writes_values)
        select_as<Order::kAny, true>(selection, allowed);
    else
        select_as<Order::kAny, false>(selection, allowed);
}

} // namespace sortbench::rivals::deepselect
