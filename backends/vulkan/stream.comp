#version 460
// Reads memory once, and copies it if asked to: for the roofs, and to flush caches.
#extension GL_EXT_buffer_reference : require

// stream.c sizes its dispatches by the same two numbers.
const uint GROUP_SIZE = 256;
const uint VECTORS_PER_THREAD = 4;

layout(local_size_x = GROUP_SIZE) in;

layout(buffer_reference, std430, buffer_reference_align = 16) buffer Vectors
{
    uvec4 at[];
};

layout(push_constant) uniform Arguments
{
    Vectors source;
    Vectors target;
    uint count;
    uint copies;
};

void main()
{
    const uint first = gl_WorkGroupID.x * GROUP_SIZE * VECTORS_PER_THREAD + gl_LocalInvocationID.x;
    uvec4 vectors[VECTORS_PER_THREAD];
    uvec4 folded = uvec4(0);
    for (uint item = 0; item < VECTORS_PER_THREAD; item++) {
        vectors[item] = source.at[min(first + item * GROUP_SIZE, count - 1)];
        folded ^= vectors[item];
    }
    // The stores seem to depend on the loads, so the compiler cannot skip those when not copying.
    const uint stores = copies * ((folded.x ^ folded.y ^ folded.z ^ folded.w) | 1);
    for (uint item = 0; item < VECTORS_PER_THREAD; item++) {
        if (stores != 0 && first + item * GROUP_SIZE < count)
            target.at[first + item * GROUP_SIZE] = vectors[item];
    }
}
