#include "kernels/cuda/common/catalog.cuh"

namespace sortbench {

std::vector<NamedStrategy> sort_strategies()
{
    return {};
}

} // namespace sortbench
