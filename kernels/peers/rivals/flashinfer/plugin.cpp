// The peers flashinfer/filtered, flashinfer/radix and flashinfer/clusters.
#include "calls.h"

namespace sortbench::rivals {
namespace {

using namespace flashinfer_calls;

constexpr uint64_t kThresholds[] = {32, 128, 256, 2048, 8192, 16384, 0};

const char *refuse_filtered(const Selection &selection)
{
    if (selection.k > 2048)
        return "it takes k up to 2048";
    return selection.has_starts && selection.writes_values ? "it writes no values with starts"
                                                           : nullptr;
}

const char *refuse_values_of_windows(const Selection &selection)
{
    return selection.has_windows && selection.writes_values ? "it writes no values for windows"
                                                            : nullptr;
}

// A row's blocks wait for each other, and FlashInfer does not check that they can all run at once.
const char *refuse_radix(const Selection &selection)
{
    constexpr int64_t kRowBytesInBlock = 220 * 1024;
    if (int64_t(selection.n) * key_bytes(selection) > selection.multiprocessors * kRowBytesInBlock)
        return "it hangs on a row that does not fit in the device's shared memory";
    return refuse_values_of_windows(selection);
}

size_t spill_bytes(const Selection &selection)
{
    const ClusterSettings settings = cluster_settings(selection);
    return size_t(16) * selection.rows * settings.size * settings.spilled_keys;
}

const char *refuse_clusters(const Selection &selection)
{
    if (cluster_settings(selection).cached_keys <= 0)
        return "its k winners must fit in shared memory";
    if (spill_bytes(selection) / 4 > INT32_MAX)
        return "its offsets into scratch have 32 bits";
    if (selection.rows > 1 && selection.stride % 4 != 0)
        return "it crashes on rows that are not a multiple of 4 keys apart";
    return refuse_values_of_windows(selection);
}

const Rival kFiltered{
    .name = "flashinfer/filtered",
    .description = "FlashInfer's FilteredTopK, with a block for each row",
    .library = RIVAL_LIBRARY,
    .traits = weakest_traits(16),
    .capabilities = SB_TAKES_LENGTHS | SB_TAKES_STARTS,
    .thresholds = kThresholds,
    .refusal = refuse_filtered,
    .select = filtered,
};

const Rival kRadix{
    .name = "flashinfer/radix",
    .description = "FlashInfer's RadixTopKMultiCTA, which holds a row in several blocks",
    .library = RIVAL_LIBRARY,
    .traits = weakest_traits(16),
    .capabilities = SB_TAKES_LENGTHS | SB_TAKES_STARTS,
    .thresholds = kThresholds,
    .refusal = refuse_radix,
    .workspace_bytes = [](const Selection &) { return size_t(1) << 20; },
    .select = radix,
};

const Rival kClusters{
    .name = "flashinfer/clusters",
    .description = "FlashInfer's radix select in clusters",
    .library = RIVAL_LIBRARY,
    .traits = weakest_traits(16),
    .capabilities = SB_TAKES_LENGTHS | SB_TAKES_STRIDE | SB_TAKES_OUT_STRIDE,
    .thresholds = kThresholds,
    .refusal = refuse_clusters,
    .scratch_bytes = spill_bytes,
    .select = clusters,
};

} // namespace
} // namespace sortbench::rivals

const sb_plugin *sortbench_plugin(void)
{
    using namespace sortbench::rivals;
    return plugin_of({&kFiltered, &kRadix, &kClusters});
}
