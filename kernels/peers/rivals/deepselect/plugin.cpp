// The peers deepselect/topk and deepselect/multiwave.
#include "calls.h"

namespace sortbench::rivals {
namespace {

using namespace deepselect;

constexpr int kRowAlignment = 128;
constexpr int kMostMultiwaveRows = 512;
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

// Elsewhere it would make the same call as deepselect/topk.
const char *refuse_multiwave(const Selection &selection)
{
    if (selection.dtype != SB_BF16 || selection.n <= kLongestUnclusteredRow ||
        selection.k > kMostClusteredWinners)
        return "it takes bf16 rows of over 16384 keys, and k up to 1024";
    if (selection.rows <= selection.multiprocessors / 2 || selection.rows > kMostMultiwaveRows)
        return "it takes over half as many rows as multiprocessors, and up to 512";
    return refusal(selection);
}

template <Waves kAllowed>
cudaError_t select(const Selection &selection)
{
    if (selection.dtype == SB_F32)
        select_f32(selection);
    else
        select_bf16(selection, kAllowed);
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
    .select = select<Waves::kOne>,
};

const Rival kMultiwave = [] {
    Rival rival = kDeepSelect;
    rival.name = "deepselect/multiwave";
    rival.description = "DeepSelect's top-k, with several waves of clusters for uneven rows";
    rival.refusal = refuse_multiwave;
    rival.select = select<Waves::kSeveral>;
    return rival;
}();

} // namespace
} // namespace sortbench::rivals

const sb_plugin *sortbench_plugin(void)
{
    using namespace sortbench::rivals;
    return plugin_of({&kDeepSelect, &kMultiwave});
}
