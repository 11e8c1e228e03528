// The key order as data, so that kernels are instantiated by key width alone.
#pragma once

#include <sortbench/plugin.h>

#include <cstdint>

namespace sortbench {

// Maps a key's bits to an unsigned rank. A smaller rank comes first in the output.
template <class Key>
struct KeyOrder {
    static constexpr Key kSign = Key(Key(1) << (8 * sizeof(Key) - 1));
    static constexpr Key kAll = Key(~Key(0));

    Key flip;     // the sign bit of signed integers, and every bit again if descending
    Key infinity; // 0 for integers

    static KeyOrder of(const sb_problem &problem)
    {
        const Key sign = problem.key_kind == SB_KEY_SIGNED ? kSign : Key(0);
        return {Key(sign ^ (problem.descending ? kAll : Key(0))), Key(problem.key_infinity)};
    }

    // Equal keys share a rank.
    __host__ __device__ Key rank(Key bits) const
    {
        if (infinity == 0)
            return Key(bits ^ flip);
        const Key magnitude = Key(bits & ~kSign);
        const Key number = (bits & kSign) ? Key(kSign - magnitude) : Key(kSign + magnitude);
        return Key((magnitude > infinity ? kAll : number) ^ flip);
    }

    // The inverse. False for zeros and NaNs, whose bits the rank does not keep.
    __device__ bool recover(Key rank, Key &bits) const
    {
        const Key number = Key(rank ^ flip);
        bits = infinity == 0 ? number : number > kSign ? Key(number - kSign) : Key(Key(0) - number);
        return infinity == 0 || Key((bits & ~kSign) - 1) < infinity;
    }
};

} // namespace sortbench
