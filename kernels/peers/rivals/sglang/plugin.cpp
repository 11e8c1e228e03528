// The peers sglang/v2, sglang/ragged and sglang/bf16-small.
#include "calls.h"

// The one function of TVM's library that SGLang's launches need.
extern "C" void *TVMFFIEnvGetStream(int32_t, int32_t)
{
    return sortbench::rivals::sglang_calls::current_stream;
}

namespace sortbench::rivals {
namespace {

using namespace sglang_calls;

constexpr int kLongestSmallRow = 16384;
constexpr int kLongestRowWithoutClusters = 32768;
constexpr uint64_t kThresholds[] = {30, 2048, 8192, 16384, 32768, 65536, 0};

const char *refuse_paged(const Selection &selection)
{
    if (selection.k > 2048)
        return "it takes k up to 2048";
    if (selection.stride % 4 != 0)
        return "it takes rows that are a multiple of 4 keys apart";
    if (selection.writes_values &&
        (selection.dtype != SB_F32 || selection.out_stride != selection.k))
        return "it can gather values only for f32, into dense outputs";
    return nullptr;
}

const char *refuse_ragged(const Selection &selection)
{
    return selection.writes_values ? "it writes no values" : refuse_paged(selection);
}

const char *refuse_small(const Selection &selection)
{
    if (selection.dtype != SB_BF16 || selection.n > kLongestSmallRow || selection.stride % 8 != 0)
        return "it takes bf16 rows of up to 16384 keys, a multiple of 8 keys apart";
    return refuse_ragged(selection);
}

// A cluster fills the rest of a row's last vector with NaNs.
bool pads_tail(const Selection &selection)
{
    return selection.n > kLongestRowWithoutClusters && (selection.has_windows || selection.n % 4);
}

cudaError_t plan_rows(const Selection &selection)
{
    return selection.dtype == SB_F32 ? plan<SB_F32>(selection) : plan<SB_BF16>(selection);
}

// The plan depends on the lengths alone, so it is timed only where they may change between
// launches.
cudaError_t prepare_paged(const Selection &selection)
{
    return selection.has_windows ? cudaSuccess : plan_rows(selection);
}

cudaError_t select_paged(const Selection &selection)
{
    if (const cudaError_t error = selection.has_windows ? plan_rows(selection) : cudaSuccess)
        return error;
    return selection.dtype == SB_F32 ? paged<SB_F32>(selection) : paged<SB_BF16>(selection);
}

cudaError_t select_ragged(const Selection &selection)
{
    return selection.dtype == SB_F32 ? ragged<SB_F32>(selection) : ragged<SB_BF16>(selection);
}

const Rival kPaged{
    .name = "sglang/v2",
    .description = "SGLang's exact top-k for decoding, with clusters for a few long rows",
    .library = RIVAL_LIBRARY,
    .traits = weakest_traits(16),
    .capabilities = SB_TAKES_LENGTHS | SB_TAKES_STRIDE | SB_TAKES_OUT_STRIDE,
    .thresholds = kThresholds,
    .refusal = refuse_paged,
    .overwrites_input = pads_tail,
    .workspace_bytes = [](const Selection &selection) { return 8 * (size_t(selection.rows) + 1); },
    .prepare = prepare_paged,
    .select = select_paged,
};

const Rival kRagged{
    .name = "sglang/ragged",
    .description = "SGLang's exact top-k for prefill, with a block for each row",
    .library = RIVAL_LIBRARY,
    .traits = weakest_traits(16),
    .capabilities = SB_TAKES_LENGTHS | SB_TAKES_STARTS | SB_TAKES_STRIDE,
    .thresholds = kThresholds,
    .refusal = refuse_ragged,
    // It masks the keys between a window's start and the vector that holds it.
    .overwrites_input = [](const Selection &selection) { return selection.has_starts; },
    .select = select_ragged,
};

const Rival kSmall{
    .name = "sglang/bf16-small",
    .description = "SGLang's top-k of bf16 rows that fit in a block's registers",
    .library = RIVAL_LIBRARY,
    .traits = weakest_traits(16),
    .capabilities = SB_TAKES_LENGTHS | SB_TAKES_STRIDE | SB_TAKES_OUT_STRIDE,
    .thresholds = kThresholds,
    .refusal = refuse_small,
    .select = bf16_small,
};

} // namespace
} // namespace sortbench::rivals

const sb_plugin *sortbench_plugin(void)
{
    using namespace sortbench::rivals;
    return plugin_of({&kPaged, &kRagged, &kSmall});
}
