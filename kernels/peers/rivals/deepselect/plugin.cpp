// The peer deepselect/topk.
#include "calls.h"

namespace sortbench::rivals {
namespace {

constexpr int kRowAlignment = 128;
constexpr uint64_t kThresholds[] = {64, 512, 1024, 4096, 8192, 16384, 32768, 0};

bool gives_order(const Selection &selection)
{
    return selection.order == Order::kByValue ? selection.dtype == SB_F32
                                              : !selection.writes_values;
}

const char *refusal(const Selection &selection)
{
    if (selection.k > 4096 || selection.n >= 1 << 23)
        return "it takes k up to 4096, and n under 2^23";
    if (selection.stride % (kRowAlignment / key_bytes(selection)) != 0)
        return "it takes rows that are a multiple of 128 bytes apart";
    return nullptr;
}

cudaError_t select(const Selection &selection)
{
    (selection.dtype == SB_F32 ? deepselect::select_f32 : deepselect::select_bf16)(selection);
    return cudaGetLastError();
}

const Rival kDeepSelect{
    .name = "deepselect/topk",
    .description = "DeepSelect's top-k, which reads each row once",
    .library = RIVAL_LIBRARY,
    .traits = weakest_traits(kRowAlignment),
    .capabilities = SB_TAKES_LENGTHS | SB_TAKES_STRIDE | SB_TAKES_OUT_STRIDE,
    .thresholds = kThresholds,
    .sorts_with_values = true,
    .output_multiple = 32,
    .gives_order = gives_order,
    .refusal = refusal,
    .select = select,
};

} // namespace
} // namespace sortbench::rivals

const sb_plugin *sortbench_plugin(void)
{
    return sortbench::rivals::plugin_of({&sortbench::rivals::kDeepSelect});
}
