#include "v2.cuh"

namespace sortbench::rivals::sglang_calls {

template cudaError_t plan<SB_F32>(const Selection &);
template cudaError_t paged<SB_F32>(const Selection &);
template cudaError_t ragged<SB_F32>(const Selection &);

} // namespace sortbench::rivals::sglang_calls
