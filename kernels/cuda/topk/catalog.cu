#include "kernels/cuda/common/catalog.cuh"
#include "kernels/cuda/topk/strategies.cuh"

namespace sortbench {

std::vector<NamedStrategy> topk_strategies()
{
    using namespace topk;
    return {
        {"auto",
         "picks a strategy by shape",
         {nullptr, run_auto},
         {32, 256, 512, 1024, 4000, 8192}},
        {"bitonic",
         "candidates merged by a bitonic network, k up to 1024",
         {bitonic_refusal, run_bitonic},
         {64, 1024, 8192}},
        {"radix", "sort, then keep k", {nullptr, run_radix_sort_then_keep}, {}},
        {"select", "radix select, for any k", {nullptr, run_select}, {10240, 20480, 65536}},
        {"argmax", "k = 1 as a reduction", {argmax_refusal, run_argmax}, {2048, 16384}},
        {"heap", "a heap for each thread, k up to 64", {heap_refusal, run_heap}, {16, 64, 8192}},
        {"warp",
         "a warp or less for each short row, k up to 32",
         {warp_refusal, run_warp},
         {32, 512, 1024}},
        {"cluster",
         "a cluster of blocks for each of a few rows, k up to 64",
         {cluster_refusal, run_cluster},
         {64, 32768, 81920}},
        {"network",
         "sorting networks in registers for many short rows, k up to 256",
         {network_refusal, run_network},
         {8, 256, 32768}},
        {"sieve",
         "one read, then only the groups whose best keys are best, k up to 8192",
         {sieve_refusal, run_sieve},
         {64, 128, 4000, 8192}},
    };
}

} // namespace sortbench
