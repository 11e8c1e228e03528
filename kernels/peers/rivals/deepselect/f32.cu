// The tunings are those that SGLang gives DeepSelect.
#include "arguments.cuh"

#include <cuda_kernels/v3_fp32/topk_select.cuh>

namespace sortbench::rivals::deepselect {
namespace {

template <class Form>
void select_as(const Selection &selection)
{
    using topk_select_fp32::run_topk_select_kernel;
    const TopkSelectArgs arguments = arguments_of(selection);
    if (selection.k <= 512)
        run_topk_select_kernel<typename Form::template Tuned<512, 512, 1, 4096, 3>>(arguments);
    else if (selection.k <= 1024)
        run_topk_select_kernel<typename Form::template Tuned<1024, 512, 1, 4096, 3>>(arguments);
    else
        run_topk_select_kernel<typename Form::template Tuned<4096, 256, 1, 4096, 3>>(arguments);
}

} // namespace

void select_f32(const Selection &selection)
{
    if (selection.order == Order::kByValue)
        select_as<Form<float, Order::kByValue, true>>(selection);
    else if (selection.order == Order::kByIndex)
        select_as<Form<float, Order::kByIndex, false>>(selection);
    else if (selection.writes_values)
        select_as<Form<float, Order::kAny, true>>(selection);
    else
        select_as<Form<float, Order::kAny, false>>(selection);
}

} // namespace sortbench::rivals::deepselect
