#version 460
// Reads memory once, for the read roof and to flush caches.
#extension GL_EXT_buffer_reference : require

// read.c sizes its dispatches by the same two numbers.
const uint GROUP_SIZE = 256;
const uint VECTORS_PER_THREAD = 8;

layout(local_size_x = GROUP_SIZE) in;

layout(buffer_reference, std430, buffer_reference_align = 16) buffer Vectors
{
    uvec4 at[];
};

layout(push_constant) uniform Arguments
{
    Vectors source;
    uint count;
    uint never; // 0, which the compiler cannot know, so it must keep the loads
};

void main()
{
    const uint first = gl_WorkGroupID.x * GROUP_SIZE * VECTORS_PER_THREAD + gl_LocalInvocationID.x;
    uvec4 folded = uvec4(0);
    for (uint item = 0; item < VECTORS_PER_THREAD; item++)
        folded ^= source.at[min(first + item * GROUP_SIZE, count - 1)];
    if (((folded.x ^ folded.y ^ folded.z ^ folded.w) & never) != 0)
        source.at[0] = folded;
}
