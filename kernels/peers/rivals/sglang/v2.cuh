// Fills in the arguments of SGLang's kernels, as its entry points do from tensors.
#pragma once

#include "calls.h"

#include <deepseek_v4/topk_v2.cuh>

namespace sortbench::rivals::sglang_calls {
namespace {

// With programmatic dependent launch, as SGLang has it on Hopper.
using Launcher = sglang::TopKKernel<true>;

DLDevice enter_device(const Selection &selection)
{
    current_stream = selection.stream;
    int ordinal = 0;
    (void)cudaGetDevice(&ordinal);
    return {kDLCUDA, ordinal};
}

} // namespace

template <sb_dtype Dtype>
cudaError_t plan(const Selection &selection)
{
    const uint32_t rows = selection.rows;
    if (rows <= sglang::kNumPersistentClusters || rows > sglang::kClusterMaxBatch ||
        uint32_t(selection.n) <= Launcher::get_static_cluster_floor(rows))
        return cudaSuccess;
    const int32_t choose_threshold = -1;
    sglang::topk_plan_cluster<<<1, sglang::kBlockSize, 0, selection.stream>>>(
        reinterpret_cast<const uint32_t *>(selection.lengths),
        static_cast<sglang::PlanItem *>(selection.workspace), rows, choose_threshold);
    return cudaGetLastError();
}

template <sb_dtype Dtype>
cudaError_t paged(const Selection &selection)
{
    sglang::TopKPagedParams arguments{};
    arguments.scores = static_cast<const sglang::score_t *>(selection.keys);
    arguments.seq_lens = selection.lengths;
    arguments.page_indices = selection.indices;
    arguments.metadata = static_cast<const sglang::PlanItem *>(selection.workspace);
    arguments.score_stride = selection.stride;
    arguments.topk = arguments.out_cols = selection.k;
    arguments.static_cluster_floor = Launcher::get_static_cluster_floor(selection.rows);
    arguments.batch_size = selection.rows;
    arguments.out_stride = selection.out_stride;
    const DLDevice device = enter_device(selection);
    if (!selection.writes_values) {
        Launcher::launch<sglang::TopKMode::INDICES>(arguments, selection.n, device);
    } else if constexpr (Dtype == SB_F32) {
        // The keys serve as a table of one-key pages, so its gather writes the values.
        arguments.page_table = static_cast<const int32_t *>(selection.keys);
        arguments.page_table_stride = selection.stride;
        arguments.page_indices = static_cast<int32_t *>(selection.values);
        arguments.raw_indices = selection.indices;
        Launcher::launch<sglang::TopKMode::DUAL_OUTPUT>(arguments, selection.n, device);
    }
    return cudaGetLastError();
}

template <sb_dtype Dtype>
cudaError_t ragged(const Selection &selection)
{
    sglang::TopKRaggedParams arguments{};
    arguments.scores = static_cast<sglang::score_t *>(const_cast<void *>(selection.keys));
    arguments.seq_lens = selection.lengths;
    arguments.row_starts = selection.starts;
    arguments.out_offsets = selection.zeros;
    arguments.topk_indices = selection.indices;
    arguments.score_stride = selection.stride;
    arguments.topk = selection.k;
    sglang::host::LaunchKernel(selection.rows, sglang::kBlockSize, selection.stream)
        .enable_pdl()(sglang::topk_ragged_kernel<true>, arguments);
    return cudaGetLastError();
}

} // namespace sortbench::rivals::sglang_calls
