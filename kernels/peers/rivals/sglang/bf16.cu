#define SGL_TOPK_SCORE_BF16
#include "v2.cuh"

#include <deepseek_v4/topk_bf16_small.cuh>

namespace sortbench::rivals::sglang_calls {

template cudaError_t plan<SB_BF16>(const Selection &);
template cudaError_t paged<SB_BF16>(const Selection &);
template cudaError_t ragged<SB_BF16>(const Selection &);

cudaError_t bf16_small(const Selection &selection)
{
    using Config = sglang::TopKBF16Config;
    sglang::TopKBF16Params arguments{};
    arguments.scores = static_cast<const sglang::bf16_t *>(selection.keys);
    arguments.seq_lens = selection.lengths;
    // It always maps indices through a table. One page, numbered 0, leaves them as they are.
    arguments.page_table = selection.zeros;
    arguments.page_bits = std::countr_zero(Config::kMaxSeqLen);
    arguments.page_indices = selection.indices;
    arguments.score_stride = selection.stride;
    arguments.page_indices_stride = selection.out_stride;
    arguments.topk = selection.k;
    sglang::host::LaunchKernel(selection.rows, Config::kBlockSize, selection.stream)
        .enable_pdl()(sglang::topk_bf16_small_kernel<true>, arguments);
    return cudaGetLastError();
}

} // namespace sortbench::rivals::sglang_calls
