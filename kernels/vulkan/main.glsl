// Follows each portable kernel.

#define field(first_bit, bits) (pushed_fields >> (first_bit) & ((1u << (bits)) - 1u))

void main()
{
    pass = Pass(pushed_flip, pushed_words[0], pushed_words[1], pushed_words[2], pushed_words[3],
                pushed_words[4], pushed_words[5], pushed_words[6], pushed_words[7], pushed_words[8],
                pushed_words[9], u64(pushed_infinity) << FINE_BITS, field(10, 2),
                1u << field(12, 2), 4u * field(14, 2), 4u * field(16, 2), field(0, 10),
                field(18, 6), field(24, 7), pushed_words[10], pushed_words[11], 0u);
    // Vulkan does not promise that subgroups follow the order of gl_LocalInvocationIndex.
    own_thread = gl_SubgroupID * LANES + gl_SubgroupInvocationID;
    run(0u);
}
