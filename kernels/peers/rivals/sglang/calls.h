// SGLang's calls. Its header takes the key type from a macro, so each has a file of its own.
#pragma once

#include "../rival.h"

namespace sortbench::rivals::sglang_calls {

// Routes long rows to the pool of clusters, in the workspace. It often has nothing to launch.
template <sb_dtype Dtype>
cudaError_t plan(const Selection &selection);

template <sb_dtype Dtype>
cudaError_t paged(const Selection &selection);

template <sb_dtype Dtype>
cudaError_t ragged(const Selection &selection);

cudaError_t bf16_small(const Selection &selection);

// SGLang asks TVM for the stream, and plugin.cpp answers with this.
inline cudaStream_t current_stream;

} // namespace sortbench::rivals::sglang_calls
