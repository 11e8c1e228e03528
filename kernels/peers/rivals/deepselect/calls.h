// DeepSelect compiles a kernel for each form of output and each tuning, so each dtype has a file.
#pragma once

#include "../rival.h"

namespace sortbench::rivals::deepselect {

constexpr int kLongestUnclusteredRow = 16384;
constexpr int kMostClusteredWinners = 1024;

// How many waves of clusters the rows may need. Any more, and each row gets one block.
enum class Waves { kOne, kSeveral };

void select_f32(const Selection &selection);
void select_bf16(const Selection &selection, Waves allowed);

} // namespace sortbench::rivals::deepselect
