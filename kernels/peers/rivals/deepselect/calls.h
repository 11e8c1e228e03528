// DeepSelect compiles a kernel for each form of output and each tuning, so each dtype has a file.
#pragma once

#include "../rival.h"

namespace sortbench::rivals::deepselect {

void select_f32(const Selection &selection);
void select_bf16(const Selection &selection);

} // namespace sortbench::rivals::deepselect
