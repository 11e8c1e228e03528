#include "kernels/cuda/common/catalog.cuh"

namespace sortbench {

std::vector<NamedStrategy> topk_strategies()
{
    return {};
}

} // namespace sortbench
