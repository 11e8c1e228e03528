// A rival is a library's top-k call for the largest keys of f32 or bf16 rows. An adapter describes
// the call, and hooks.cpp makes a kernel of it, adding what a case needs and the call lacks.
#pragma once

#include <cuda_runtime.h>
#include <sortbench/plugin.h>

#include <cstddef>
#include <cstdint>
#include <initializer_list>

namespace sortbench::rivals {

enum class Order { kAny, kByValue, kByIndex };

// One call. Until `prepare`, the pointers are null.
struct Selection {
    sb_dtype dtype;
    int rows;
    int n;
    int k;
    int stride;
    int out_stride;
    bool has_windows;
    bool has_starts;
    bool writes_values;
    Order order;
    int multiprocessors;

    const void *keys;
    const int32_t *lengths; // n for each row if there are no windows
    const int32_t *starts;  // or null
    const int32_t *zeros;   // one for each row, for the calls that add an offset to each index
    void *values;           // or null
    int32_t *indices;
    void *scratch;
    size_t scratch_bytes;
    void *workspace;
    cudaStream_t stream;
};

// Only `select` is a required function. Any of them may throw.
struct Rival {
    const char *name;
    const char *description;
    const char *library;
    sb_traits traits;
    uint64_t capabilities; // of lengths, starts and the strides
    const uint64_t *thresholds;
    bool always_writes_values;
    bool sorts_with_values; // it must write values to give their order
    int output_multiple;    // k must be a multiple of this many bytes of each output; or 0

    // Whether the call itself can give this order, which is not kAny.
    bool (*gives_order)(const Selection &);
    // The limit that the call meets, or null.
    const char *(*refusal)(const Selection &);
    bool (*overwrites_input)(const Selection &);
    size_t (*scratch_bytes)(const Selection &);
    size_t (*workspace_bytes)(const Selection &);
    cudaError_t (*prepare)(const Selection &);
    cudaError_t (*select)(const Selection &);
};

// No NaNs, and any of equal keys.
constexpr sb_traits weakest_traits(uint32_t alignment)
{
    return {SB_NAN_UNDEFINED, SB_ZEROS_EQUAL, SB_TIES_ANY, SB_CAPTURABLE, alignment};
}

inline int key_bytes(const Selection &selection)
{
    return selection.dtype == SB_F32 ? 4 : 2;
}

// The rivals must outlive the plugin.
const sb_plugin *plugin_of(std::initializer_list<const Rival *> rivals);

} // namespace sortbench::rivals
